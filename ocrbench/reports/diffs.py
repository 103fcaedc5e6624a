"""A reading against its truth, word by word."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import groupby

from rapidfuzz.distance import Indel

LONGEST_SHOWN = 12_000

# Unspaced scripts are compared a character at a time.
_TOKEN = re.compile(r"([\u2e80-\u9fff]|[^\s\u2e80-\u9fff]+)(\s*)")


def _tokens(text: str) -> tuple[list[str], list[str]]:
    """Words, and the gap after each."""
    found = _TOKEN.findall(unicodedata.normalize("NFC", text[:LONGEST_SHOWN]) + " ")
    return [word for word, _ in found], ["\n" if "\n" in gap else gap and " " for _, gap in found]


def diff(truth: str, reading: str) -> list[tuple[str, str]]:
    """Runs of text in the reading's order, each "same", "moved", "wrong" or, from the truth, "lost"."""
    pieces = _pieces(_tokens(truth)[0], *_tokens(reading))
    return [(kind, "".join(text for _, text in run)) for kind, run in groupby(pieces, lambda piece: piece[0])]


def _pieces(truth: list[str], words: list[str], gaps: list[str]) -> Iterator[tuple[str, str]]:
    lost, added = Counter(truth) - Counter(words), Counter(words) - Counter(truth)
    for same, run in groupby(Indel.opcodes(truth, words), lambda step: step.tag == "equal"):
        steps = list(run)
        for word in () if same else truth[steps[0].src_start : steps[-1].src_end]:
            if lost[word] > 0:
                lost[word] -= 1
                yield "lost", f"{word} "
        for index in range(steps[0].dest_start, steps[-1].dest_end):
            word = words[index]
            kind = "same" if same else "wrong" if added[word] > 0 else "moved"
            added[word] -= kind == "wrong"
            yield kind, word + gaps[index]
