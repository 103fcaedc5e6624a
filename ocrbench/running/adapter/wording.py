"""Respells the form's labels and boilerplate where the engine took a letter for its look-alike."""

import re
from collections import Counter, defaultdict

from rapidfuzz.distance import Levenshtein

from ocrbench.readings import Line
from ocrbench.values import find_values

# Most typefaces draw these alike, so no reader could have told them apart by sight.
_TWINS = str.maketrans("I|!’‘", "lll''")
# Other slips count only among these letters. Words that matter, such as ileum and ilium, differ in others.
_LOOK_ALIKES = ("ceo", "cr", "Iil")
_SHAPES = str.maketrans("ceoriI|!’‘", "ccccllll''")
_HABIT = 2
_CONFIDENT = 0.9
_WORD = re.compile(r"\W{0,2}[^\W\d_][^\d_]{1,30}")


class Wording:
    """A word is respelled only if it has the shape of the form's word, and the same neighbours."""

    def __init__(self, exemplar_text: str, exemplar_truth: str) -> None:
        self._words = ["", "", *exemplar_truth.split(), "", ""]
        self._known = set(self._words)
        self._places: defaultdict[str, list[int]] = defaultdict(list)
        for place, word in enumerate(self._words):
            if _WORD.fullmatch(word) and not find_values(word):
                self._places[_shape(word)].append(place)
        self._habits = _habits(exemplar_text, exemplar_truth)

    def mend(self, text: str, line: Line) -> str:
        is_doubtful = (line.confidence or 0) < _CONFIDENT
        words = ["", "", *text.split(), "", ""]
        mended = [
            word if word in self._known else self._respell(words, index, is_doubtful)
            for index, word in enumerate(words)
        ]
        return text if mended == words else " ".join(mended[2:-2])

    def _respell(self, words: list[str], index: int, is_doubtful: bool) -> str:
        word = words[index]
        for place in self._places.get(_shape(word), [])[:8]:
            fixed = self._words[place]
            agreed = sum(words[index + step] == self._words[place + step] != "" for step in (-2, -1, 1, 2))
            is_label = fixed.endswith(":") and len(fixed) > 5
            if word.translate(_TWINS) == fixed.translate(_TWINS) and (agreed or is_label):
                return fixed
            slips = {pair for pair in zip(fixed, word, strict=True) if pair[0] != pair[1]}
            if is_label and slips == {("I", "i")}:
                return fixed
            is_boilerplate = fixed.islower() and agreed >= 3
            if is_doubtful and slips <= self._habits and (is_label or is_boilerplate):
                return fixed
        return word


def _shape(word: str) -> str:
    return word.translate(_SHAPES)


def _habits(text: str, truth: str) -> set[tuple[str, str]]:
    """The look-alike letters that the engine confused more than once on the exemplar."""
    text, truth = " ".join(text.split()), " ".join(truth.split())
    slips = Counter(
        (truth[edit.src_pos], text[edit.dest_pos])
        for edit in Levenshtein.editops(truth, text)
        if edit.tag == "replace"
    )
    return {
        pair
        for pair, count in slips.items()
        if count >= _HABIT and any(set(pair) <= set(letters) for letters in _LOOK_ALIKES)
    }
