"""Finds a vocabulary's names in text, allowing for plurals, word order and a misread letter."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

import ocrbench

MOST_WORDS = 8
# A shorter word is one letter away from too many others. Beside a word read right, it is still telling.
SHORTEST_MISREAD = 4
SHORTEST_MISREAD_ALONE = 9
LONGEST_ABBREVIATION = 5
LONGEST_WORD = 40

_IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
# Each character of an unspaced script is a word.
_WORD = re.compile(rf"[{_IDEOGRAPHS}]|(?:[^\W_{_IDEOGRAPHS}]+[\u0300-\u036f]*)+")
# No name is sought across the end of a sentence, a list's comma, a label's colon or a blank line.
_BREAK = re.compile(r"[.,;:!?()\[\]|•，。；：、]|\s[-/]\s|\n\s*\n")
_KEEPS_ITS_ORDER = re.compile(rf"[\n{_IDEOGRAPHS}]")


class Word(NamedTuple):
    start: int
    end: int
    stem: str
    is_misread: bool


class Dictionary:
    def __init__(self, names: Iterable[str]) -> None:
        self._abbreviations: set[str] = set()
        self._names: set[tuple[str, ...]] = set()
        for name in names:
            if name.isupper() and name.isalnum() and len(name) <= LONGEST_ABBREVIATION:
                self._abbreviations.add(name)
            else:
                self._names.add(tuple(filter(None, map(ocrbench.word_stem, _WORD.findall(name)))))
        self._bags = {tuple(sorted(name)) for name in self._names}
        self._stems = {stem for name in self._names for stem in name}
        self._neighbours: dict[str, list[str]] = defaultdict(list)
        for stem in sorted(self._stems):
            if SHORTEST_MISREAD <= len(stem) <= LONGEST_WORD and stem.isalpha():
                for variant in _with_a_letter_dropped(stem):
                    self._neighbours[variant].append(stem)
        # Most words of a page are in no name, and come again on the next.
        self._nearest = lru_cache(maxsize=100_000)(self._find_nearest)

    def find(self, text: str) -> list[tuple[int, int]]:
        """The longest name at each place, from left to right."""
        spans = []
        for phrase in self._phrases(text):
            index = 0
            while index < len(phrase):
                if size := self._longest(phrase[index : index + MOST_WORDS], text):
                    spans.append((phrase[index].start, phrase[index + size - 1].end))
                index += size or 1
        return spans

    def _phrases(self, text: str) -> Iterator[list[Word]]:
        """The unbroken runs of words that some name has."""
        phrase: list[Word] = []
        for found in _WORD.finditer(text):
            is_abbreviation = found[0] in self._abbreviations
            if not (stem := ocrbench.word_stem(found[0])) and not is_abbreviation:
                continue
            known = stem if stem in self._stems or is_abbreviation else self._nearest(stem)
            if phrase and (known is None or _BREAK.search(text, phrase[-1].end, found.start())):
                yield phrase
                phrase = []
            if known is not None:
                phrase.append(Word(*found.span(), known, known != stem))
        yield phrase

    def _find_nearest(self, stem: str) -> str | None:
        if not SHORTEST_MISREAD <= len(stem) <= LONGEST_WORD:
            return None
        near = (one for variant in _with_a_letter_dropped(stem) for one in self._neighbours.get(variant, ()))
        return next((one for one in near if Levenshtein.distance(one, stem) == 1), None)

    def _longest(self, words: Sequence[Word], text: str) -> int:
        for size in range(len(words), 0, -1):
            stems = tuple(word.stem for word in words[:size])
            if tuple(sorted(stems)) not in self._bags:
                continue
            written = text[words[0].start : words[size - 1].end]
            # The end of one list item and the start of the next may make a name, in another order.
            is_in_order = stems in self._names or not _KEEPS_ITS_ORDER.search(written)
            is_sure = len(written) >= SHORTEST_MISREAD_ALONE or not all(
                word.is_misread for word in words[:size]
            )
            if is_in_order and is_sure:
                return size
        return int(text[words[0].start : words[0].end] in self._abbreviations)


def _with_a_letter_dropped(stem: str) -> list[str]:
    """Two words that are one edit apart share one of these."""
    return [stem, *(stem[:index] + stem[index + 1 :] for index in range(len(stem)))]
