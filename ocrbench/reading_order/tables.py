"""The order within tables and forms, where only the text shows what belongs together."""

import math
import re
from collections.abc import Iterable, Iterator

from ocrbench.reading_order.cells import Cell, Row, Span, in_columns, inked_spans, row_height, row_middle

# Steps from one row's middle to the next's, in line heights.
OVERLAPPING = 0.8
TIGHT_PITCH = 1.75
# A step this many times the last one begins another block.
UNEVEN_PITCH = 1.3
LEAST_TABLE_ROWS = 3
# Such as "<0.5" and "20 mg", and not "12 High Street".
QUANTITY = re.compile(r"\W?\d\S{0,9}( \S{1,6})?")
# Such as "Age: 54", and not "10:30".
FIELD = re.compile(r"[^\W\d][^:：]*[:：]\s*\S")


def block_order(rows: list[Row]) -> Iterator[Cell]:
    for block in _blocks(rows):
        for record in _panels(block) if _side_by_side(block) else _records(block):
            yield from (cell for column in in_columns(record) for cell in column if cell)


def _blocks(rows: list[Row]) -> Iterator[list[Row]]:
    """Runs of evenly set rows, in which no row bridges the columns of those above."""
    block: list[Row] = []
    spans: list[Span] = []
    for row in rows:
        merged = inked_spans(row, spans)
        if block and (_set_apart(block, row) or len(merged) < max(2, len(spans))):
            yield block
            block, merged = [], inked_spans(row)
        block.append(row)
        spans = merged
    if block:
        yield block


def _set_apart(block: list[Row], row: Row) -> bool:
    step = row_middle(row) - row_middle(block[-1])
    height = row_height(block[-1] + row)
    usual = row_middle(block[-1]) - row_middle(block[-2]) if len(block) > 1 else 0
    return step > TIGHT_PITCH * height or (usual > height and step > UNEVEN_PITCH * usual)


def _side_by_side(block: list[Row]) -> bool:
    """Whether each column makes sense alone, unlike a table's: it has a heading, or fields of its own."""
    first, *others = columns = in_columns(block)
    if any(map(_mostly_quantities, others)):
        return False
    labels = [[bool(cell and cell.is_label) for cell in column] for column in columns]
    if all(column[0] and not any(column[1:]) for column in labels) and not _count_fields(block[-1]):
        return len(columns) <= 3
    return not _mostly_labels(first) and any(map(_mostly_fields, others))


def _mostly_labels(column: Iterable[Cell | None]) -> bool:
    labels = [cell.is_label for cell in column if cell]
    return 2 * sum(labels) > len(labels)


def _mostly_quantities(column: Iterable[Cell | None]) -> bool:
    quantities = [bool(QUANTITY.fullmatch(cell.text)) for cell in column if cell]
    return sum(quantities) >= max(2, len(quantities) / 2)


def _mostly_fields(column: Iterable[Cell | None]) -> bool:
    beginnings = [cell for cell in column if cell and not cell.is_label and not cell.text[:1].islower()]
    return _count_fields(beginnings) >= max(2, len(beginnings) / 2)


def _panels(block: list[Row]) -> list[list[Row]]:
    """Where the first column ends and later begins again below the others, that is something new."""
    first, *others = in_columns(block)
    end = max((at for column in others for at, cell in enumerate(column) if cell), default=len(block) - 1)
    return [block] if first[end] or end + 1 == len(block) else [block[: end + 1], block[end + 1 :]]


def _count_fields(cells: Iterable[Cell | None]) -> int:
    return sum(1 for cell in cells if cell and FIELD.search(cell.text))


def _records(block: list[Row]) -> Iterator[list[Row]]:
    """A table's rows, each with the further lines of its cells."""
    columns = in_columns(block)
    limits = [min(cell.left for cell in column if cell) for column in columns[1:]] + [math.inf]
    start = 0
    last: dict[float, Cell] = {}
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
    above, here, below = map(row_middle, block[at - 1 : at + 2])
    return below - here < OVERLAPPING * row_height(block[at]) < here - above


def _continues(last: dict[float, Cell], row: dict[float, Cell], first: float) -> bool:
    """Cells are keyed by where the next column begins. `last` has the record's lowest in each column."""
    stacked = [(last[limit], cell, limit) for limit, cell in row.items() if limit in last]
    if not stacked:
        step = row_middle(list(row.values())) - max(cell.middle for cell in last.values())
        return first not in row or step < row_height(list(row.values()))
    if first not in row and len(stacked) == 1:
        return True
    if all(upper.is_label and not lower.is_label and ":" not in lower.text for upper, lower, _ in stacked):
        return True
    return len(row) < len(last) and all(_wraps(*pair) for pair in stacked)


def _wraps(upper: Cell, lower: Cell, limit: float) -> bool:
    """Whether `lower` goes on in mid-sentence, or with a word that had no room on the line above."""
    word, *_ = lower.text.split() or [""]
    needed = (lower.right - lower.left) * (len(word) + 1) / max(1, len(lower.text))
    return word[:1].islower() or word.startswith("(") or (" " in upper.text and upper.right + needed > limit)


def is_table(rows: list[Row]) -> bool:
    """Whether rows belong together even where only their columns are ruled, as on an invoice."""
    first, *others = columns = in_columns(rows)
    if _mostly_labels(first) or any(map(_mostly_quantities, others)):
        return True
    if sum(len(row) > 1 for row in rows) < LEAST_TABLE_ROWS or _side_by_side(rows):
        return False
    filled = [at for at, cell in enumerate(first) if cell]
    has_holes = filled[-1] - filled[0] >= len(filled)
    return has_holes or len({sum(map(bool, column)) for column in columns}) == 1
