"""Puts a page's lines in the order in which the form's truth takes its blocks."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from statistics import median

from rapidfuzz.distance import LCSseq, Levenshtein

from ocrbench.alignment import Alignment
from ocrbench.reading_order import in_reading_order
from ocrbench.readings import Line
from ocrbench.running.adapter.bands import Placing, Spot, find_bands
from ocrbench.running.adapter.pieces import Cutter, rejoin

_LABEL = re.compile(r"[^:：\d]{2,40}[:：]")
_LETTERS = re.compile(r"[^\W\d_]+")
_NAME_LENGTH = 14
_PAGE_HEIGHT = 1_000_000
_CONTEXT_LINES = 12
_LONG_LINE = 20
# A line's height in character widths. Level print has about two.
_TILTED = 4.5
# Boxes vary this much between scans at one resolution.
_SAME_SCALE = 1.18
# Ordering by geometry also mends skewed rows, so it is used unless the exemplar speaks clearly against it.
_TOLERANCE = 1.1


class BlockOrder:
    """Learned from the exemplar's lines and where each went in its truth."""

    def __init__(self, lines: Sequence[Line], truth: str) -> None:
        self._words = truth.split()
        self._has_boxes, self._is_level = _have_boxes(lines), _is_level(lines)
        self._by_geometry = self._errors(in_reading_order(lines)) <= _TOLERANCE * self._errors(lines)
        self._cutter = Cutter(truth)
        pieces = [piece for _, piece in self._cutter.cut(lines)]
        spots = _spots(pieces)
        self._named = _named(spots)
        self._bands = list(find_bands([spots[index] for index in _in_truth_order(pieces, truth)]))

    def arrange(self, lines: list[Line]) -> list[Line] | None:
        """None if the page does not lie as the exemplar does: it is tilted, turned or unlike it."""
        if _have_boxes(lines) != self._has_boxes or not (self._is_level and _is_level(lines)):
            return None
        ordered = list(in_reading_order(lines)) if self._by_geometry else lines
        pieces = self._cutter.cut(ordered)
        spots = _spots([piece for _, piece in pieces])
        placing = self._place(spots)
        if placing is None:
            return None
        texts = [piece.text for _, piece in pieces]
        order = list(range(len(pieces)))
        for band in self._bands:
            if blocks := band.assign(spots, placing):
                order = self._moved(order, blocks, texts)
        return rejoin([pieces[index] for index in order], ordered)

    def _errors(self, lines: Sequence[Line]) -> int:
        return Levenshtein.distance(" ".join(line.text for line in lines).split(), self._words)

    def _place(self, spots: list[Spot]) -> Placing | None:
        """None if the page does not lie the same way up as the exemplar."""
        named = _named(spots)
        matches = {spot: named[name] for name, spot in self._named.items() if name in named}
        theres = list(matches.values())
        steps = zip(theres, theres[len(theres) // 2 :], strict=False)
        if len(theres) < 2 or median(below.middle - above.middle for above, below in steps) <= 0:
            return None
        widths = [(there.right - there.left) / (here.right - here.left) for here, there in matches.items()]
        scale = median(widths + [there.height / here.height for here, there in matches.items()])
        if self._has_boxes and median(there.right - there.left - there.height for there in theres) < 0:
            return None
        return Placing(matches, 1.0 if 1 / _SAME_SCALE < scale < _SAME_SCALE else scale, self._has_boxes)

    def _moved(self, order: list[int], blocks: dict[int, int], texts: list[str]) -> list[int]:
        """A move after which fewer of the truth's words come in its order mistook the band."""
        slots = [slot for slot, index in enumerate(order) if index in blocks]
        first, end = slots[0], slots[-1] + 1
        moved = sorted(blocks, key=lambda index: (blocks[index], index))
        proposed = order[:first] + moved + [index for index in order[first:] if index not in blocks]
        window = slice(max(first - _CONTEXT_LINES, 0), end + _CONTEXT_LINES)
        return max(
            (proposed, order),
            key=lambda each: LCSseq.similarity(
                " ".join(texts[at] for at in each[window]).split(), self._words
            ),
        )


def _have_boxes(lines: Sequence[Line]) -> bool:
    return all(line.box for line in lines)


def _is_level(lines: Sequence[Line]) -> bool:
    """On a tilted page a long line has a tall box, and boxes no longer say what is above what."""
    tallness = [
        (box[3] - box[1]) * len(line.text) / max(box[2] - box[0], 1e-6)
        for line in lines
        if (box := line.box) and len(line.text) >= _LONG_LINE
    ]
    return not tallness or median(tallness) < _TILTED


def _spots(lines: Sequence[Line]) -> list[Spot]:
    """Lines without boxes stand one under another, a unit apart."""
    spots = []
    has_boxes = _have_boxes(lines)
    for index, line in enumerate(lines):
        left, top, right, bottom = line.box if has_boxes and line.box else (0, index, 1, index + 1)
        middle = (top + bottom) / 2 + has_boxes * line.page * _PAGE_HEIGHT
        spots.append(Spot(left, max(right, left + 1e-6), middle, max(bottom - top, 1e-6), _name(line.text)))
    return spots


def _name(text: str) -> str:
    """What tells a line of the form from the others: its label, with the colon, or its first letters."""
    label = _LABEL.match(text)
    letters = "".join(_LETTERS.findall(label[0] if label else text[: 3 * _NAME_LENGTH])).lower()
    return letters + ":" if label else letters[:_NAME_LENGTH]


def _named(spots: list[Spot]) -> dict[tuple[str, int, int], Spot]:
    """The lines that can be told apart, from the top. A repeated label is known by its turn."""
    seen: Counter[str] = Counter()
    totals = Counter(spot.name for spot in spots)
    named = {}
    for spot in sorted(spots, key=lambda spot: (spot.middle, spot.left)):
        seen[spot.name] += 1
        if len(spot.name.encode("utf-8", "replace")) > 3 and (totals[spot.name] == 1 or spot.name[-1] == ":"):
            named[spot.name, seen[spot.name], totals[spot.name]] = spot
    return named


def _in_truth_order(lines: Sequence[Line], truth: str) -> list[int]:
    """The indexes of the lines that the truth has, as it has them."""
    alignment = Alignment("\n".join(line.text for line in lines), truth)
    starts = accumulate((len(line.text) + 1 for line in lines), initial=0)
    places = [alignment.carry((at, at + len(line.text))) for line, at in zip(lines, starts, strict=False)]
    return [index for _, index in sorted((place, index) for index, place in enumerate(places) if place)]
