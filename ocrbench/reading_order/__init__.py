"""The order in which a person reads the lines of an upright, left-to-right page, from their boxes.

Rows are read from the top and from the left, with three exceptions: columns of prose, blocks that stand side
by side, and table cells of several lines are each read to their end first.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from ocrbench.reading_order.cells import Cell, Row, Span, in_columns, in_rows, inked_spans, skew
from ocrbench.reading_order.rules import Rule, between_rules
from ocrbench.reading_order.tables import block_order
from ocrbench.readings import Line

Box = tuple[float, float, float, float]

# In line heights.
LEAST_PROSE_WIDTH = 9
LEAST_PROSE_LINES = 3


def in_reading_order(lines: Sequence[Line], rules: Sequence[Box] = ()) -> tuple[Line, ...]:
    """The same lines, page by page. A page on which any line has no box keeps its order.

    `rules` are the boxes of a single page's ruled lines, where they are known. They settle what the text
    alone cannot: whether fields that stand in rows and columns are a grid or separate panels.
    """
    ordered: list[Line] = []
    for _, group in groupby(sorted(lines, key=lambda line: line.page), key=lambda line: line.page):
        page = list(group)
        boxes = [line.box for line in page if line.box]
        if len(boxes) == len(page):
            slope = skew(_cells(page, boxes))
            cells = _cells(page, [_levelled(box, slope) for box in boxes])
            ruled = [Rule(*_levelled(box, slope)) for box in rules]
            page = [line for cell in _page_order(cells, ruled) for line in cell.lines]
        ordered += page
    return tuple(ordered)


def _cells(lines: list[Line], boxes: list[Box]) -> list[Cell]:
    return [
        Cell((line,), left, max(left, right), (top + bottom) / 2, max(bottom - top, 1e-6))
        for line, (left, top, right, bottom) in zip(lines, boxes, strict=True)
    ]


def _levelled(box: Box, slope: float) -> Box:
    left, top, right, bottom = box
    across, down = slope * (top + bottom) / 2, -slope * (left + right) / 2
    return left + across, top + down, right + across, bottom + down


def _page_order(cells: list[Cell], rules: list[Rule]) -> Iterator[Cell]:
    rows = in_rows(cells)
    # One row is read from the left, whatever rules it has.
    parts = between_rules(rows, rules) if len(rows) > 1 else [cells]
    if len(parts) == 1:
        parts = _around_prose(rows)
    if len(parts) == 1:
        yield from block_order(rows)
        return
    for part in parts:
        yield from _page_order(part, rules)


def _around_prose(rows: list[Row]) -> list[list[Cell]]:
    """Each column of prose, and what is above and below."""
    parts: list[list[Cell]] = [[]]
    for section in _sections(rows):
        cells = [cell for row in section for cell in row]
        gutter = _gutter_of_prose(section)
        if gutter is None:
            parts[-1] += cells
        else:
            left = [cell for cell in cells if cell.left < gutter]
            parts += [left, [cell for cell in cells if cell.left >= gutter], []]
    return [part for part in parts if part]


def _sections(rows: list[Row]) -> Iterator[list[Row]]:
    """Runs of rows that leave a gutter clear."""
    section: list[Row] = []
    spans: list[Span] = []
    for row in rows:
        spans = inked_spans(row, spans)
        if section and len(spans) == 1:
            yield section
            section, spans = [], inked_spans(row)
        section.append(row)
    if section:
        yield section


def _gutter_of_prose(section: list[Row]) -> float | None:
    columns = [[cell for cell in column if cell] for column in in_columns(section)]
    for left, right in pairwise(columns):
        if _is_prose(left) and (_is_prose(right) or 4 * len(right) <= len(left)) and _is_prose(columns[0]):
            return min(cell.left for cell in right)
    return None


def _is_prose(column: list[Cell]) -> bool:
    """Whether most of its lines are long, and end only because the column does."""
    left, right = min(cell.left for cell in column), max(cell.right for cell in column)
    wrapped = sum(
        above.right - above.left >= max(0.75 * (right - left), LEAST_PROSE_WIDTH * above.height)
        and not below.text[:1].isupper()
        and not below.text[:1].isdigit()
        for above, below in pairwise(column)
    )
    return wrapped >= max(LEAST_PROSE_LINES - 1, len(column) / 3)
