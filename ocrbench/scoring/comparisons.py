"""Differences between engines, between artifacts, and with and without a filter."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ocrbench.grouping import grouped
from ocrbench.intervals import ratio_interval
from ocrbench.rates import rate
from ocrbench.scoring.cells import Figures, counts_of, rate_interval, seconds_per_page
from ocrbench.scoring.scorecard import Row
from ocrbench.scoring.text import Score
from ocrbench.store import EngineRecord

# Longer "words" than this, on average, mean a script without spaces, where WER says little.
LONGEST_MEAN_WORD = 15


def paired_difference(pairs: Sequence[tuple[Row, Row]], metric: str = "wer") -> Figures:
    """The first row's rate less the second's, where each pair has the same truth."""
    errors, lengths = counts_of([first for first, _ in pairs], metric)
    other_errors, _ = counts_of([second for _, second in pairs], metric)
    gaps = [one - other for one, other in zip(errors, other_errors, strict=True)]
    interval = ratio_interval(gaps, lengths, [first.cluster for first, _ in pairs])
    # A few equal gaps give an interval of no width, so the errors must also be more than chance would split.
    beyond_chance = abs(sum(gaps)) > 2 * math.sqrt(sum(map(abs, gaps)))
    decided = bool(interval and (interval[0] > 0 or interval[1] < 0) and beyond_chance)
    return {"difference": rate(sum(gaps), sum(lengths)), "interval": interval, "decided": decided}


def _on_shared_documents(by_engine: Mapping[str, Sequence[Row]]) -> dict[str, list[Row]]:
    indexed = {engine: {row.document.doc_id: row for row in rows} for engine, rows in by_engine.items()}
    shared = sorted(set.intersection(*map(set, indexed.values())))
    return {engine: [rows[name] for name in shared] for engine, rows in indexed.items()}


def verdict(rows: Sequence[Row]) -> Figures | None:
    """Which engine leads on the documents that all have read, and whether it is clear of every rival."""
    by_engine = _on_shared_documents(grouped(rows, lambda row: row.engine)) if rows else {}
    total = Score.total(row.score for row in next(iter(by_engine.values()), ()))
    if len(by_engine) < 2 or not total.ref_words:
        return None
    metric = "cer" if total.ref_chars > LONGEST_MEAN_WORD * total.ref_words else "wer"
    leader, *others = sorted(by_engine, key=lambda engine: sum(counts_of(by_engine[engine], metric)[0]))
    rivals = [
        {"engine": other}
        | paired_difference(list(zip(by_engine[other], by_engine[leader], strict=True)), metric)
        for other in others
    ]
    decided = all(rival["decided"] for rival in rivals)
    return {
        "metric": metric,
        "documents": len(by_engine[leader]),
        "leader": leader,
        "decided": decided,
        "rivals": rivals,
    }


def loss_against(rows: Sequence[Row], normal: Sequence[Row]) -> Figures:
    """How much higher WER is than on normal scans: on the same texts, if half have a twin there."""
    twins = {" ".join(row.document.truth.split()): row for row in normal}
    pairs = [(row, twin) for row in rows if (twin := twins.get(" ".join(row.document.truth.split())))]
    if 2 * len(pairs) >= len(rows):
        failed = sum(row.status != "ok" for pair in pairs for row in pair)
        return {"paired": len(pairs), "failed": failed} | paired_difference(pairs)
    here, there = (Score.total(row.score for row in side).wer for side in (rows, normal))
    ours, theirs = rate_interval(rows, "wer"), rate_interval(normal, "wer")
    difference = interval = None
    if here is not None and there is not None:
        difference = here - there
        if ours and theirs:
            below, above = (
                math.hypot(here - ours[0], theirs[1] - there),
                math.hypot(ours[1] - here, there - theirs[0]),
            )
            interval = difference - below, difference + above
    return {
        "paired": 0,
        "failed": sum(row.status != "ok" for row in [*rows, *normal]),
        "difference": difference,
        "interval": interval,
        "decided": bool(interval and (interval[0] > 0 or interval[1] < 0)),
    }


def filter_effects(rows: Sequence[Row], engines: Mapping[str, EngineRecord]) -> Iterator[Figures]:
    """For each engine that ran both with filters and without: the change in WER and in time."""
    by_engine = grouped(rows, lambda row: row.engine)

    def bare(label: str) -> dict[str, Any]:
        return engines[label].details | {"filters": []}

    for label in (label for label in by_engine if engines[label].details.get("filters")):
        plain = next((other for other in by_engine if engines[other].details == bare(label)), None)
        if plain is None:
            continue
        filtered, unfiltered = _on_shared_documents(
            {name: by_engine[name] for name in (label, plain)}
        ).values()
        if filtered:
            times = seconds_per_page(filtered), seconds_per_page(unfiltered)
            yield {
                "engine": label,
                "against": plain,
                "failed": sum(row.status != "ok" for row in [*filtered, *unfiltered]),
                "time_ratio": times[0] and times[1] and times[0] / times[1],
                **paired_difference(list(zip(filtered, unfiltered, strict=True))),
            }
