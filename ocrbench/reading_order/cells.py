"""Text boxes sorted into rows and columns. Distances are in line heights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from ocrbench.readings import Line

LEAST_GUTTER = 0.2
SAME_ROW = 0.5


@dataclass(frozen=True)
class Cell:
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


Row = list[Cell]
Span = tuple[float, float]


def skew(cells: list[Cell]) -> float:
    """The slope of the rows, which shows in the step from each cell to its neighbour on the right."""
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
    return median(slopes) if len(slopes) >= 6 else 0


def in_rows(cells: Iterable[Cell]) -> list[Row]:
    rows: list[Row] = []
    for cell in sorted(cells, key=lambda cell: (cell.middle, cell.left)):
        if rows and _fits(cell, rows[-1]):
            rows[-1].append(cell)
        else:
            rows.append([cell])
    return [sorted(row, key=lambda cell: cell.left) for row in rows]


def _fits(cell: Cell, row: Row) -> bool:
    stacked = any(other.left < (cell.left + cell.right) / 2 < other.right for other in row)
    return not stacked and cell.middle - row_middle(row) < SAME_ROW * (cell.height + row_height(row)) / 2


def row_middle(row: Row) -> float:
    return median(cell.middle for cell in row)


def row_height(row: Row) -> float:
    return median(cell.height for cell in row)


def inked_spans(row: Row, known: Sequence[Span] = ()) -> list[Span]:
    """The stretches across the page that hold text."""
    spans: list[Span] = []
    least = LEAST_GUTTER * row_height(row)
    for left, right in sorted([*known, *((cell.left, cell.right) for cell in row)]):
        if spans and left - spans[-1][1] < least:
            spans[-1] = spans[-1][0], max(right, spans[-1][1])
        else:
            spans.append((left, right))
    return spans


def in_columns(rows: list[Row]) -> list[list[Cell | None]]:
    """For each column between the gutters of `rows`, what each row has in it."""
    return [
        [_joined([cell for cell in row if left <= cell.left <= right]) for row in rows]
        for left, right in inked_spans([cell for row in rows for cell in row])
    ]


def _joined(row: Row) -> Cell | None:
    if len(row) < 2:
        return row[0] if row else None
    lines = tuple(line for cell in row for line in cell.lines)
    return Cell(lines, row[0].left, max(cell.right for cell in row), row_middle(row), row_height(row))
