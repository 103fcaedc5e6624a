"""Strips of a form in which blocks stand side by side, and how to find the same strip on another page."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

# Distances are in line heights.
_SAME_ROW = 0.5
_SAME_PLACE = 2.0
_NEAR = 4.0
_LINES_BELOW = 5


class Spot(NamedTuple):
    """Where a line stands. The `name` of a line that starts with a label ends in a colon."""

    left: float
    right: float
    middle: float
    height: float
    name: str


@dataclass(frozen=True)
class Placing:
    """How a page lies on the exemplar. `matches` has the page's line for each exemplar line of its name."""

    matches: dict[Spot, Spot]
    scale: float
    has_boxes: bool


@dataclass(frozen=True)
class Band:
    """`blocks` numbers the block of each of the exemplar's lines. `below` are the lines that come next."""

    blocks: dict[Spot, int]
    below: list[Spot]

    def assign(self, spots: list[Spot], placing: Placing) -> dict[int, int]:
        """The block of each line of the page that lies in the band. Empty unless the page has the band."""
        scale, matches = placing.scale, placing.matches
        shifts = {
            spot: (matches[spot].left - scale * spot.left, matches[spot].middle - scale * spot.middle)
            for spot in self.blocks
            if spot in matches
        }
        if not shifts:
            return {}
        height = scale * median(spot.height for spot in self.blocks)
        across, down = (median(shift) for shift in zip(*shifts.values(), strict=True))
        reach = _SAME_PLACE * height * placing.has_boxes
        agreed = [spot for spot, (x, y) in shifts.items() if max(abs(x - across), abs(y - down)) <= reach]
        # The wrapped cells of a table's row look like a band too, but another page's rows wrap otherwise.
        if not any(spot.name.endswith(":") for spot in agreed) and 2 * len(agreed) <= len(self.blocks):
            return {}
        if not placing.has_boxes and len(agreed) < len(shifts):
            return {}

        def nearest(spot: Spot) -> int:
            x, y = spot.left - across + min(height, (spot.right - spot.left) / 2), spot.middle - down
            return self.blocks[min(self.blocks, key=lambda model: _distance(x / scale, y / scale, model))]

        known = {matches[spot]: self.blocks[spot] for spot in agreed}
        top, bottom = self._extent(placing, down, height)
        blocks = {
            index: known[spot] if spot in known else nearest(spot)
            for index, spot in enumerate(spots)
            if top <= spot.middle <= bottom
        }
        return _grown(blocks, spots) if placing.has_boxes else blocks

    def _extent(self, placing: Placing, down: float, height: float) -> tuple[float, float]:
        """The band's top and bottom on the page, where a line just below it may say that it is taller."""
        scale, slack = placing.scale, _SAME_ROW * height
        middles = [scale * spot.middle for spot in self.blocks]
        top, bottom = min(middles) + down - slack, max(middles) + down + slack
        below = next((spot for spot in self.below if spot in placing.matches), None)
        if below is None or (step := scale * below.middle - max(middles)) >= _NEAR * height:
            return top, bottom
        there = placing.matches[below].middle
        if abs(there - step + slack - bottom) > _NEAR * height * placing.has_boxes:
            return math.inf, -math.inf
        return top, min(max(there - step + slack, bottom), there - slack)


def find_bands(spots: list[Spot]) -> Iterator[Band]:
    """From lines in the truth's order. A new block starts wherever that order goes back up the page."""
    if not spots:
        return
    slack = _SAME_ROW * median(spot.height for spot in spots)
    highest_from = [*reversed([*accumulate((spot.middle for spot in reversed(spots)), min)]), math.inf]
    start, lowest = 0, -math.inf
    for end, spot in enumerate(spots, 1):
        lowest = max(lowest, spot.middle)
        if lowest < highest_from[end] + slack:
            strip = spots[start:end]
            jumps = (int(after.middle < before.middle - slack) for before, after in pairwise(strip))
            blocks = [0, *accumulate(jumps)]
            if blocks[-1]:
                yield Band(dict(zip(strip, blocks, strict=True)), spots[end : end + _LINES_BELOW])
            start = end


def _distance(x: float, y: float, model: Spot) -> float:
    """Text runs to the right, so a point left of a line is further from its block than one right of it."""
    aside = max(3 * (model.left - x), x - model.right, 0)
    return aside + abs(x - model.left) / 4 + abs(y - model.middle)


def _grown(blocks: dict[int, int], spots: list[Spot]) -> dict[int, int]:
    """Add to each indented block the lines that continue it, up or down: this page's may be longer."""
    margin = min(spot.left for spot in spots)
    is_indented = [spot.left - margin > _NEAR * spot.height for spot in spots]
    row_starts = [spot for index, spot in enumerate(spots) if not is_indented[index] and index not in blocks]
    edges = [index for index in blocks if is_indented[index]]
    while edges:
        edge = spots[known := edges.pop()]
        for index, spot in enumerate(spots):
            if (
                abs(spot.left - edge.left) < _SAME_ROW * edge.height
                and abs(spot.middle - edge.middle) < _SAME_PLACE * min(spot.height, edge.height)
                and index not in blocks
                # A table's cell stays with its row.
                and all(abs(spot.middle - start.middle) > _SAME_ROW * spot.height for start in row_starts)
            ):
                blocks[index] = blocks[known]
                edges.append(index)
    return blocks
