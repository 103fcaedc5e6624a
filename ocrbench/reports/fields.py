"""The report's section on extracted fields. Its size does not grow with the number of documents."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from statistics import fmean
from typing import NamedTuple

from ocrbench.documents import ALL_SUBSETS
from ocrbench.downstream.estimates import Trend, f1_gap_interval, trend
from ocrbench.downstream.field_summary import FieldResult
from ocrbench.downstream.propagation import CAUSES
from ocrbench.downstream.results import TaskSummary
from ocrbench.downstream.tasks import TaskCounts
from ocrbench.grouping import grouped
from ocrbench.intervals import Interval
from ocrbench.reports.charts import COLOURS, Plot, Point, Series
from ocrbench.reports.task_grids import TaskGrid, fragility, task_grids
from ocrbench.reports.wording import percent
from ocrbench.scoring.scorecard import Row, Scorecard
from ocrbench.scoring.text import Score
from ocrbench.store import Store

MOST_FRAGILE = 10
MOST_REVERSALS = 10
MOST_DOTS = 8
LONGEST_KEY = 60
NEUTRAL_COLOUR = COLOURS - 1


class Scored(NamedTuple):
    """A reading's fields beside its text scores."""

    fields: FieldResult
    row: Row


@dataclass(frozen=True)
class Fragile:
    key: str
    lost: int
    total: int
    cause: str


@dataclass(frozen=True)
class Reversal:
    """`by_fields` gives more of the fields although `by_cer` makes fewer character errors."""

    subset: str
    regime: str
    by_cer: str
    by_fields: str
    cers: tuple[float, float]
    f1s: tuple[float, float]
    interval: Interval | None

    @property
    def decided(self) -> bool:
        return self.interval is not None and self.interval[0] > 0


@dataclass(frozen=True)
class ExtractorView:
    """One extractor, on the documents with labels or on those without."""

    table: TaskGrid
    keys_given: bool
    trend: Trend | None
    plot: Plot | None
    fragile: list[Fragile]
    reversals: list[Reversal]
    compares_engines: bool


@dataclass(frozen=True)
class FieldsView:
    extractors: list[ExtractorView]
    pending: list[tuple[str, str]]
    causes: Sequence[str] = CAUSES


def fields_view(
    card: Scorecard, store: Store, fields: TaskSummary[FieldResult], with_text: bool
) -> FieldsView | None:
    """Of one of `card`'s runs. Without text it holds no key; it never holds a value or a file name."""
    rows = {
        (row.source.label, row.regime, row.variant, row.document.doc_id): row
        for row in [*card.rows, *card.degraded]
        if fields.results and row.source.store is store
    }
    scored = [
        Scored(result, row)
        for result in fields.results
        if (row := rows.get((result.engine, result.regime, result.variant, result.doc_id)))
    ]
    tables = task_grids(
        card, store, fields.rows, lambda row: -(row["fields_kept"] + 1) / (row["fields_total"] + 1)
    )
    views = [
        _extractor_view(card, table, own, with_text)
        for table in tables
        if (own := [one for one in scored if table.holds(one.fields)])
    ]
    return FieldsView(views, fields.pending) if views or fields.pending else None


def _extractor_view(card: Scorecard, table: TaskGrid, scored: list[Scored], with_text: bool) -> ExtractorView:
    first = scored[0].fields
    dots = {
        engine: [
            (min(one.row.score.cer, 1.0), _loss(one.fields), one.row.cluster)
            for one in own
            if one.row.score.cer is not None and one.fields.fields
        ]
        for engine, own in grouped(scored, lambda one: one.row.engine).items()
    }
    line = trend([dot for own in dots.values() for dot in own])
    y_label = "loss of F1" if first.is_labelled else "disagreement"
    return ExtractorView(
        table=table,
        keys_given=first.keys_given,
        trend=line,
        plot=_plot(dots, line, list(card.engines), y_label) if line else None,
        fragile=_fragile(scored) if with_text else [],
        reversals=sorted(_reversals(scored), key=lambda one: (not one.decided, one.subset != ALL_SUBSETS))[
            :MOST_REVERSALS
        ],
        compares_engines=len(dots) > 1,
    )


def _loss(result: FieldResult) -> float:
    return (result.on_truth.pair_f1 or 0) - (result.on_reading.pair_f1 or 0)


def _plot(
    dots: dict[str, list[tuple[float, float, str]]], line: Trend, engines: list[str], y_label: str
) -> Plot:
    series = []
    for engine, own in dots.items():
        ranked, count = sorted(own), min(len(own), MOST_DOTS)
        groups = (
            ranked[len(own) * index // count : len(own) * (index + 1) // count] for index in range(count)
        )
        means = (
            (fmean(dot[0] for dot in group), fmean(dot[1] for dot in group), len(group)) for group in groups
        )
        points = [
            Point(x, y, tip=f"CER {percent(x)}, {y_label} {percent(y)}: mean of {size:,}")
            for x, y, size in means
        ]
        series.append(Series(engine, engines.index(engine) % COLOURS, points))
    xs = [point.x for one in series for point in one.points]
    ends = [Point(x, line.intercept + line.slope * x) for x in (min(xs), max(xs))]
    return Plot(
        [Series("", NEUTRAL_COLOUR, ends, line=True, dots=False), *series], "CER", y_label, x_is_rate=True
    )


def _fragile(scored: Sequence[Scored]) -> list[Fragile]:
    """Of the fields that the extractor finds in the truth, those that it most often loses in a reading."""
    outcomes: dict[str, Counter[str | None]] = defaultdict(Counter)
    spellings: dict[str, str] = {}
    for one in scored:
        for field in one.fields.fields:
            if field.found_in_truth:
                outcomes[spellings.setdefault(field.key.lower(), field.key)][field.cause] += 1
    fragile = [
        Fragile(key[:LONGEST_KEY], lost, causes.total(), max(CAUSES, key=causes.__getitem__))
        for key, causes in outcomes.items()
        if (lost := causes.total() - causes[None])
    ]
    return sorted(fragile, key=lambda field: -fragility(field.lost, field.total))[:MOST_FRAGILE]


def _reversals(scored: Sequence[Scored]) -> Iterator[Reversal]:
    main = [one for one in scored if not one.row.variant]
    scopes = grouped(main, lambda one: (ALL_SUBSETS, one.row.regime))
    if len({one.fields.subset for one in main}) > 1:
        scopes |= grouped(main, lambda one: (one.fields.subset, one.row.regime))
    for (subset, regime), members in scopes.items():
        engines = {
            engine: {one.fields.doc_id: one for one in own}
            for engine, own in grouped(members, lambda one: one.row.engine).items()
        }
        for by_cer, by_fields in permutations(engines, 2):
            shared = [name for name in engines[by_cer] if name in engines[by_fields]]
            sides = [[engines[engine][name] for name in shared] for engine in (by_cer, by_fields)]
            low, high = (Score.total(one.row.score for one in side).cer or 0 for side in sides)
            if low >= high:
                continue
            worse, better = (
                TaskCounts.total(one.fields.on_reading for one in side).pair_f1 or 0 for side in sides
            )
            if worse < better:
                paired = [
                    (b.fields.on_reading, a.fields.on_reading, a.row.cluster)
                    for a, b in zip(*sides, strict=True)
                ]
                yield Reversal(
                    subset, regime, by_cer, by_fields, (low, high), (worse, better), f1_gap_interval(paired)
                )
