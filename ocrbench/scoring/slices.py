"""Scores by the values of each metadata column."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from ocrbench.datasets.exemplars import natural_key
from ocrbench.documents import Document
from ocrbench.grouping import grouped
from ocrbench.scoring.cells import Figures, rate_figures
from ocrbench.scoring.scorecard import Row

MOST_VALUES = 20
NUMERIC_BINS = 5
BLANK, OTHER = "(blank)", "(other)"


def slices(rows: Sequence[Row]) -> Iterator[Figures]:
    """A row for each column, value, engine and regime."""
    cells = {row.document.doc_id: _columns(row.document) for row in rows}
    for column in dict.fromkeys(name for columns in cells.values() for name in columns):
        groups = _groups(Counter(columns.get(column, BLANK) for columns in cells.values()))
        if len(set(groups.values())) < 2:
            continue
        members = grouped(rows, lambda row: groups[cells[row.document.doc_id].get(column, BLANK)])  # noqa: B023
        for value in dict.fromkeys(groups.values()):
            for (engine, regime), own in grouped(
                members[value], lambda row: (row.engine, row.regime)
            ).items():
                yield {"column": column, "value": value, "engine": engine, "regime": regime} | rate_figures(
                    own
                )


def _columns(document: Document) -> Mapping[str, str]:
    return {**document.metadata, "template": document.template} if document.template else document.metadata


def _groups(counts: Counter[str]) -> dict[str, str]:
    """The group of each value, in the order to show: ranges for many numbers, the commonest of many words."""
    numbers = {value: _number(value) for value in counts if value != BLANK}
    blank = {BLANK: BLANK} if BLANK in counts else {}
    if any(map(math.isnan, numbers.values())):
        common = {
            value for value, n in counts.most_common(MOST_VALUES) if n > 1 or len(counts) <= MOST_VALUES
        }
        ordered = sorted(numbers, key=lambda value: (value not in common, natural_key(value)))
        return {value: value if value in common else OTHER for value in ordered} | blank
    ordered = sorted(numbers, key=numbers.__getitem__)
    size = 1 if len(ordered) <= MOST_VALUES else math.ceil(len(ordered) / NUMERIC_BINS)
    bins = (ordered[start : start + size] for start in range(0, len(ordered), size))
    return {
        value: f"{span[0]} to {span[-1]}" if size > 1 else value for span in bins for value in span
    } | blank


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
