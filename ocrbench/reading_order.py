"""The order in which a person reads the lines of an upright, left-to-right page, from their boxes.

Rows are read from the top and from the left, with three exceptions: columns of prose, blocks that stand side
by side, and table cells of several lines are each read to their end first.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median

from ocrbench.readings import Line

# Distances are in line heights.
LEAST_GUTTER = 0.2
SAME_ROW = 0.5
OVERLAPPING = 0.8
# From one row's middle to the next's, in a block with no blank line.
TIGHT_PITCH = 1.75
# A step this many times the last one begins another block.
UNEVEN_PITCH = 1.3
LEAST_PROSE_WIDTH = 9
LEAST_PROSE_LINES = 3
# Such as "Age: 54", and not "10:30".
FIELD = re.compile(r"[^\W\d][^:：]*[:：]\s*\S")


@dataclass(frozen=True)
class _Cell:
    """One line, or several that follow each other along a row."""

    lines: tuple[Line, ...]
    left: float
    right: float
    middle: float
    height: float

    @property
    def text(self) -> str:
        return " ".join(line.text.strip() for line in self.lines)

    @property
    def is_label(self) -> bool:
        return self.text.endswith((":", "："))


Row = list[_Cell]
Span = tuple[float, float]


def in_reading_order(lines: Sequence[Line]) -> tuple[Line, ...]:
    """The same lines, page by page. A page on which any line has no box keeps its order."""
    ordered: list[Line] = []
    for _, group in groupby(sorted(lines, key=lambda line: line.page), key=lambda line: line.page):
        page = list(group)
        cells = [
            _Cell((line,), box[0], box[2], (box[1] + box[3]) / 2, max(box[3] - box[1], 1e-6))
            for line in page
            if (box := line.box)
        ]
        if len(cells) == len(page):
            page = [line for cell in _page_order(_levelled(cells)) for line in cell.lines]
        ordered += page
    return tuple(ordered)


def _levelled(cells: list[_Cell]) -> list[_Cell]:
    """Takes out a slight skew, which shows in the step from each cell to its neighbour on the right."""
    cells = sorted(cells, key=lambda cell: (cell.middle, cell.left))
    slopes = []
    for at, cell in enumerate(cells):
        beside = [
            other
            for other in cells[max(0, at - 20) : at + 20]
            if other.left > max(cell.left, cell.right - cell.height)
            and abs(other.middle - cell.middle) < SAME_ROW * min(cell.height, other.height)
        ]
        if beside:
            other = min(beside, key=lambda other: other.left)
            run = (other.left + other.right - cell.left - cell.right) / 2
            slopes.append((other.middle - cell.middle) / max(run, cell.height))
    slope = median(slopes) if len(slopes) >= 6 else 0
    return [
        _Cell(
            cell.lines,
            cell.left + slope * cell.middle,
            cell.right + slope * cell.middle,
            cell.middle - slope * (cell.left + cell.right) / 2,
            cell.height,
        )
        for cell in cells
    ]


def _page_order(cells: list[_Cell]) -> Iterator[_Cell]:
    waiting: list[Row] = []
    for section in _sections(_rows(cells)):
        gutter = _gutter_of_prose(section)
        if gutter is None:
            waiting += section
            continue
        yield from _block_order(waiting)
        waiting = []
        yield from _page_order([cell for row in section for cell in row if cell.left < gutter])
        yield from _page_order([cell for row in section for cell in row if cell.left >= gutter])
    yield from _block_order(waiting)


def _rows(cells: Iterable[_Cell]) -> list[Row]:
    rows: list[Row] = []
    for cell in sorted(cells, key=lambda cell: (cell.middle, cell.left)):
        if rows and _fits(cell, rows[-1]):
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return [sorted(row, key=lambda cell: cell.left) for row in rows]


def _fits(cell: _Cell, row: Row) -> bool:
    stacked = any(min(cell.right, other.right) - max(cell.left, other.left) > cell.height for other in row)
    return not stacked and cell.middle - _middle(row) < SAME_ROW * (cell.height + _height(row)) / 2


def _middle(row: Row) -> float:
    return median(cell.middle for cell in row)


def _height(row: Row) -> float:
    return median(cell.height for cell in row)


def _spans(row: Row, known: Sequence[Span] = ()) -> list[Span]:
    """The stretches across the page that hold text."""
    spans: list[Span] = []
    least = LEAST_GUTTER * _height(row)
    for left, right in sorted([*known, *((cell.left, cell.right) for cell in row)]):
        if spans and left - spans[-1][1] < least:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((left, right))
    return spans


def _columns(rows: list[Row]) -> list[list[_Cell | None]]:
    """For each column between the gutters of `rows`, what each row has in it."""
    return [
        [_joined([cell for cell in row if left <= cell.left <= right]) for row in rows]
        for left, right in _spans([cell for row in rows for cell in row])
    ]


def _joined(row: Row) -> _Cell | None:
    if len(row) < 2:
        return row[0] if row else None
    lines = tuple(line for cell in row for line in cell.lines)
    return _Cell(lines, row[0].left, max(cell.right for cell in row), _middle(row), _height(row))


def _sections(rows: list[Row]) -> Iterator[list[Row]]:
    """Runs of rows that leave a gutter clear."""
    section: list[Row] = []
    spans: list[Span] = []
    for row in rows:
        spans = _spans(row, spans)
        if section and len(spans) == 1:
            yield section
            section, spans = [], _spans(row)
        section.append(row)
    if section:
        yield section


def _gutter_of_prose(section: list[Row]) -> float | None:
    columns = [[cell for cell in column if cell] for column in _columns(section)]
    for left, right in pairwise(columns):
        if _is_prose(left) and (_is_prose(right) or 4 * len(right) <= len(left)) and _is_prose(columns[0]):
            return min(cell.left for cell in right)
    return None


def _is_prose(column: list[_Cell]) -> bool:
    """Whether most of its lines are long, and end only because the column does."""
    left, right = min(cell.left for cell in column), max(cell.right for cell in column)
    wrapped = sum(
        above.right - above.left >= max(0.75 * (right - left), LEAST_PROSE_WIDTH * above.height)
        and not below.text[:1].isupper()
        and not below.text[:1].isdigit()
        for above, below in pairwise(column)
    )
    return wrapped >= max(LEAST_PROSE_LINES - 1, len(column) / 3)


def _block_order(rows: list[Row]) -> Iterator[_Cell]:
    for block in _blocks(rows):
        for record in [block] if _side_by_side(block) else _records(block):
            yield from (cell for column in _columns(record) for cell in column if cell)


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Runs of evenly set rows, in which no row bridges the columns of those above."""
    block: list[Row] = []
    spans: list[Span] = []
    for row in rows:
        merged = _spans(row, spans)
        if block and (_set_apart(block, row) or len(merged) < max(2, len(spans))):
            yield block
            block, merged = [], _spans(row)
        block.append(row)
        spans = merged
    if block:
        yield block


def _set_apart(block: list[Row], row: Row) -> bool:
    step = _middle(row) - _middle(block[-1])
    height = _height(block[-1] + row)
    usual = _middle(block[-1]) - _middle(block[-2]) if len(block) > 1 else 0
    return step > TIGHT_PITCH * height or (usual > height and step > UNEVEN_PITCH * usual)


def _side_by_side(block: list[Row]) -> bool:
    """Whether each column makes sense alone, unlike a table's: it has a heading, or fields of its own."""
    first, *others = columns = _columns(block)
    labels = [[bool(cell and cell.is_label) for cell in column] for column in columns]
    if all(column[0] and not any(column[1:]) for column in labels) and not _fields(block[-1]):
        return len(columns) <= 3
    if 2 * sum(labels[0]) > sum(map(bool, first)):
        return False
    return any(_fields(column) >= max(2, sum(map(bool, column)) / 2) for column in others)


def _fields(cells: Iterable[_Cell | None]) -> int:
    return sum(1 for cell in cells if cell and FIELD.search(cell.text))


def _records(block: list[Row]) -> Iterator[list[Row]]:
    """A table's rows, each with the further lines of its cells."""
    columns = _columns(block)
    limits = [min(cell.left for cell in column if cell) for column in columns[1:]] + [math.inf]
    start = 0
    last: dict[float, _Cell] = {}
    for at, cells in enumerate(zip(*columns, strict=True)):
        row = {limit: cell for limit, cell in zip(limits, cells, strict=True) if cell}
        if at and (_starts_centred_row(block, at) or not _continues(last, row, limits[0])):
            yield block[start:at]
            start, last = at, {}
        last |= row
    yield block[start:]


def _starts_centred_row(block: list[Row], at: int) -> bool:
    """Whether it is the top line of a cell that stands out above the rest of its row."""
    if at + 1 == len(block):
        return False
    above, here, below = map(_middle, block[at - 1 : at + 2])
    return below - here < OVERLAPPING * _height(block[at]) < here - above


def _continues(last: dict[float, _Cell], row: dict[float, _Cell], first: float) -> bool:
    """Cells are keyed by where the next column begins. `last` has the record's lowest in each column."""
    stacked = [(last[limit], cell, limit) for limit, cell in row.items() if limit in last]
    if not stacked:
        step = _middle(list(row.values())) - max(cell.middle for cell in last.values())
        return first not in row or step < _height(list(row.values()))
    if first not in row and len(stacked) == 1:
        return True
    if all(upper.is_label and not lower.is_label and ":" not in lower.text for upper, lower, _ in stacked):
        return True
    return len(row) < len(last) and all(_wraps(*pair) for pair in stacked)


def _wraps(upper: _Cell, lower: _Cell, limit: float) -> bool:
    """Whether `lower` goes on in mid-sentence, or with a word that had no room on the line above."""
    word, *_ = lower.text.split() or [""]
    needed = (lower.right - lower.left) * (len(word) + 1) / max(1, len(lower.text))
    return word[:1].islower() or word.startswith("(") or (" " in upper.text and upper.right + needed > limit)
