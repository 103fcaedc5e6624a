"""Puts a page's lines in the order in which the form's truth takes its blocks."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ocrbench.alignment import Alignment
from ocrbench.reading_order import in_reading_order
from ocrbench.readings import Line
from ocrbench.running.adapter.pieces import Cutter, rejoin

_LABEL = re.compile(r"[^:：\d]{2,40}[:：]")
_LETTERS = re.compile(r"[^\W\d_]+")
_NAME_LENGTH = 14
_PAGE_HEIGHT = 1_000_000
# Distances are in line heights.
_SAME_ROW = 0.5
_SAME_PLACE = 2.0
_CLOSE_BELOW = 4.0


class _Spot(NamedTuple):
    """Where a line stands. Lines without boxes stand one under another, a unit apart."""

    left: float
    right: float
    middle: float
    height: float
    name: str


@dataclass(frozen=True)
class _Band:
    """A strip of the exemplar whose blocks stand side by side. `spots` pairs each line with its block."""

    spots: list[tuple[_Spot, int]]
    below: list[_Spot]


class BlockOrder:
    """Learned from the exemplar's lines and where each went in its truth."""

    def __init__(self, lines: Sequence[Line], truth: str) -> None:
        self._has_boxes = _have_boxes(lines)
        self._by_geometry = self._has_boxes and _errors(in_reading_order(lines), truth) <= 1.1 * _errors(
            lines, truth
        )
        self._cutter = Cutter(truth)
        pieces = [piece for _, piece in self._cutter.cut(lines)]
        spots = _spots(pieces)
        self._named = _named(spots)
        self._bands = list(_bands([spots[index] for index in _in_truth_order(pieces, truth)]))

    def arrange(self, lines: list[Line]) -> list[Line]:
        if _have_boxes(lines) != self._has_boxes:
            return lines
        named = _named(_spots([piece for _, piece in self._cutter.cut(lines)]))
        pairs = [(spot, named[name]) for name, spot in self._named.items() if name in named]
        scale = _scale(pairs) if self._has_boxes else 1.0
        if scale is None:
            return lines
        if self._by_geometry:
            lines = list(in_reading_order(lines))
        pieces = self._cutter.cut(lines)
        spots = _spots([piece for _, piece in pieces])
        order = list(range(len(pieces)))
        matches = dict(pairs)
        for band in self._bands:
            blocks = _assign(band, matches, spots, scale, self._has_boxes)
            if blocks:
                first = min(map(order.index, blocks))
                moved = sorted(blocks, key=lambda index: (blocks[index], index))
                order[first:] = moved + [index for index in order[first:] if index not in blocks]
        return rejoin([pieces[index] for index in order], lines)


def _have_boxes(lines: Sequence[Line]) -> bool:
    return all(line.box for line in lines)


def _errors(lines: Sequence[Line], truth: str) -> int:
    return Levenshtein.distance(" ".join(line.text for line in lines).split(), truth.split())


def _spots(lines: Sequence[Line]) -> list[_Spot]:
    spots = []
    has_boxes = _have_boxes(lines)
    for index, line in enumerate(lines):
        left, top, right, bottom = line.box if has_boxes and line.box else (0, index, 1, index + 1)
        middle = (top + bottom) / 2 + has_boxes * line.page * _PAGE_HEIGHT
        spots.append(_Spot(left, right, middle, max(bottom - top, 1e-6), _name(line.text)))
    return spots


def _name(text: str) -> str:
    """What tells a line of the form from the others: its label, with the colon, or its first letters."""
    label = _LABEL.match(text)
    letters = "".join(_LETTERS.findall(label[0] if label else text)).lower()
    return letters + ":" if label else letters[:_NAME_LENGTH]


def _named(spots: list[_Spot]) -> dict[str, _Spot]:
    """The lines by name. A name's repeats are numbered from the top."""
    seen: Counter[str] = Counter()
    totals = Counter(spot.name for spot in spots)
    named = {}
    for spot in sorted(spots, key=lambda spot: (spot.middle, spot.left)):
        seen[spot.name] += 1
        if len(spot.name) > 3 and (totals[spot.name] == 1 or spot.name.endswith(":")):
            named[f"{spot.name} {seen[spot.name]}/{totals[spot.name]}"] = spot
    return named


def _in_truth_order(lines: Sequence[Line], truth: str) -> list[int]:
    """The indexes of the lines that the truth has, as it has them."""
    alignment = Alignment("\n".join(line.text for line in lines), truth)
    ends = accumulate(len(line.text) + 1 for line in lines)
    places = [
        alignment.carry((end - 1 - len(line.text), end - 1)) for line, end in zip(lines, ends, strict=True)
    ]
    return [index for _, index in sorted((place, index) for index, place in enumerate(places) if place)]


def _bands(spots: list[_Spot]) -> Iterator[_Band]:
    """From lines in the truth's order. A new block starts wherever that order goes back up the page."""
    if not spots:
        return
    slack = _SAME_ROW * median(spot.height for spot in spots)
    highest_after = [*reversed([*accumulate((spot.middle for spot in reversed(spots)), min)]), math.inf]
    start, lowest = 0, -math.inf
    for index, spot in enumerate(spots):
        lowest = max(lowest, spot.middle)
        if lowest < highest_after[index + 1] + slack:
            strip = spots[start : index + 1]
            blocks = [
                0,
                *accumulate(int(after.middle < before.middle - slack) for before, after in pairwise(strip)),
            ]
            if blocks[-1]:
                yield _Band(list(zip(strip, blocks, strict=True)), spots[index + 1 : index + 6])
            start = index + 1


def _scale(pairs: list[tuple[_Spot, _Spot]]) -> float | None:
    """How much larger the page is than the exemplar, or None if it does not lie the same way up."""
    pairs = sorted(pairs, key=lambda pair: pair[0].middle)
    steps = [
        below[1].middle - above[1].middle
        for above, below in zip(pairs, pairs[len(pairs) // 2 :], strict=False)
    ]
    if (
        len(pairs) < 2
        or median(steps) <= 0
        or median(there.right - there.left - there.height for _, there in pairs) < 0
    ):
        return None
    widths = [(there.right - there.left) / (here.right - here.left or 1) for here, there in pairs]
    heights = [there.height / here.height for here, there in pairs]
    scale = median(widths + heights)
    return 1.0 if 0.85 < scale < 1.18 else scale


def _assign(
    band: _Band, matches: dict[_Spot, _Spot], spots: list[_Spot], scale: float, has_boxes: bool
) -> dict[int, int]:
    """The block of each line of the page that lies in the band. Empty unless the page has this band too."""
    height = scale * median(spot.height for spot, _ in band.spots)
    shifts = {
        spot: (matches[spot].left - scale * spot.left, matches[spot].middle - scale * spot.middle)
        for spot, _ in band.spots
        if spot in matches
    }
    if not shifts:
        return {}
    across, down = (median(shift) for shift in zip(*shifts.values(), strict=True))
    reach = _SAME_PLACE * height if has_boxes else 0
    agreed = [spot for spot, (x, y) in shifts.items() if max(abs(x - across), abs(y - down)) <= reach]
    labels = sum(spot.name.endswith(":") for spot in agreed)
    # The wrapped cells of a table's row look like a band too, but another page's rows wrap differently.
    if not labels and 2 * len(agreed) <= len(band.spots):
        return {}
    top = scale * min(spot.middle for spot, _ in band.spots) + down - _SAME_ROW * height
    lowest = max(spot.middle for spot, _ in band.spots)
    bottom = scale * lowest + down + _SAME_ROW * height
    below = next((spot for spot in band.below if spot in matches), None)
    if below and scale * (below.middle - lowest) < _CLOSE_BELOW * height:
        limit = matches[below].middle - scale * (below.middle - lowest) + _SAME_ROW * height
        if abs(limit - bottom) > (_CLOSE_BELOW * height if has_boxes else 0):
            return {}
        bottom = min(max(limit, bottom), matches[below].middle - _SAME_ROW * height)

    def distance(spot: _Spot, model: _Spot) -> float:
        x, y = spot.left - across + min(height, (spot.right - spot.left) / 2), spot.middle - down
        aside = max(3 * (scale * model.left - x), x - scale * model.right, 0)
        return aside + abs(x - scale * model.left) / 4 + abs(y - scale * model.middle)

    known = {matches[spot]: block for spot, block in band.spots if spot in agreed}
    return {
        index: known[spot]
        if spot in known
        else min(band.spots, key=lambda model: distance(spot, model[0]))[1]
        for index, spot in enumerate(spots)
        if top <= spot.middle <= bottom
    }
