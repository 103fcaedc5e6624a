"""Cuts a line that an engine ran across a gutter, so that each part can go to its own block."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from ocrbench.readings import Line

LABEL_AT_LINE_START = re.compile(r"(?m)^[ \t]*([A-Z][^:\n\d]{1,30}:)")
_LAST_WORD_OF_LABEL = re.compile(r"(?<!\S)[A-Z][A-Za-z#]{1,20}:")
_CAPITALS = re.compile(r"(?<!\S)[A-Z]{5,}(?![\S]| [A-Z]+:)")
_GUTTER_IN_CHARACTERS = 4


class Cutter:
    """Cuts before the form's labels and around its words in capitals, in lines too wide for their text."""

    def __init__(self, truth: str) -> None:
        labels = {*LABEL_AT_LINE_START.findall(truth), *_LAST_WORD_OF_LABEL.findall(truth)}
        self._titles = set(_CAPITALS.findall(truth))
        self._fixed = any_of(labels | self._titles)

    def cut(self, lines: Sequence[Line]) -> list[tuple[int, Line]]:
        """Each piece with the index of its line. Boxes of pieces are estimates."""
        widths = [(line.box[2] - line.box[0]) / len(line.text) for line in lines if line.box]
        width = median(widths) if widths else 0
        return [(index, piece) for index, line in enumerate(lines) for piece in self._pieces(line, width)]

    def _pieces(self, line: Line, width: float) -> list[Line]:
        if not line.box:
            return [line]
        left, top, right, bottom = line.box
        spare = right - left - width * len(line.text)
        if spare < _GUTTER_IN_CHARACTERS * width:
            return [line]
        cuts = {0, len(line.text)}
        for found in self._fixed.finditer(line.text):
            cuts |= {found.start(), found.end() if found[0] in self._titles else 0}
        spans = [(start, end) for start, end in pairwise(sorted(cuts)) if line.text[start:end].strip()]
        if len(spans) < 2:
            return [line]
        pieces = []
        for number, (start, end) in enumerate(spans):
            origin = left + spare * number / (len(spans) - 1)
            box = origin + start * width, top, origin + end * width, bottom
            pieces.append(replace(line, text=line.text[start:end].strip(), box=box))
        return pieces


def any_of(phrases: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of the phrases that stands between spaces."""
    longest_first = sorted(set(phrases), key=lambda text: (-len(text), text))
    return re.compile(rf"(?<!\S)(?:{'|'.join(map(re.escape, longest_first)) or '(?!)'})(?!\S)")


def rejoin(pieces: Sequence[tuple[int, Line]], lines: Sequence[Line]) -> list[Line]:
    """Pieces of one line that are still neighbours become one line again, with that line's box."""
    joined = []
    for index, group in groupby(pieces, key=lambda piece: piece[0]):
        text, line = " ".join(piece.text for _, piece in group), lines[index]
        joined.append(line if text.split() == line.text.split() else replace(line, text=text))
    return joined
