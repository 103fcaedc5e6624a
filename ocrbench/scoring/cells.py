"""The figures for a group of rows: one line of `summary.json`."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from ocrbench.intervals import Interval, ratio_interval
from ocrbench.rates import rate
from ocrbench.readings import CUT_OFF, LOOPING, total_usage
from ocrbench.scoring.critical import OUTCOMES
from ocrbench.scoring.measuring import VALUE_COLUMNS
from ocrbench.scoring.scorecard import Row
from ocrbench.scoring.text import Score

Figures = dict[str, Any]

METRICS = {"wer": ("word_errors", "ref_words"), "cer": ("char_errors", "ref_chars")}


def counts_of(rows: Sequence[Row], metric: str) -> tuple[list[int], list[int]]:
    """Each row's errors, and each row's length."""
    errors, length = METRICS[metric]
    return [getattr(row.score, errors) for row in rows], [getattr(row.score, length) for row in rows]


def rate_interval(rows: Sequence[Row], metric: str) -> Interval | None:
    interval = ratio_interval(*counts_of(rows, metric), [row.cluster for row in rows])
    return interval and (max(0.0, interval[0]), interval[1])


def seconds_per_page(rows: Sequence[Row]) -> float | None:
    timed = [row for row in rows if row.seconds is not None]
    return rate(sum(row.seconds or 0 for row in timed), sum(row.pages for row in timed))


def score_figures(score: Score) -> Figures:
    names = "cer wer word_f1 char_errors ref_chars word_errors ref_words substitutions deletions insertions"
    return {name: getattr(score, name) for name in [*names.split(), "unordered_errors"]}


def value_figures(rows: Sequence[Row]) -> Figures:
    counts = {f"critical_{outcome}": 0 for outcome in OUTCOMES}
    for (_, outcome), number in _value_counts(rows):
        counts[f"critical_{outcome}"] += number
    total = sum(counts.values()) - counts["critical_invented"]
    return {"critical_total": total, **counts, "critical_detached": sum(row.detached for row in rows)}


def rate_figures(rows: Sequence[Row]) -> Figures:
    return {
        "documents": len(rows),
        "failed": sum(row.status != "ok" for row in rows),
        **score_figures(Score.total(row.score for row in rows)),
        "wer_interval": rate_interval(rows, "wer"),
        "cer_interval": rate_interval(rows, "cer"),
    }


def cell_figures(rows: Sequence[Row]) -> Figures:
    figures = rate_figures(rows)
    for metric in METRICS:
        rates = [found for row in rows if (found := getattr(row.score, metric)) is not None]
        figures[f"{metric}_mean"] = statistics.fmean(rates) if rates else None
        figures[f"{metric}_median"] = statistics.median(rates) if rates else None
    figures |= {
        "missing": sum(row.status == "missing" for row in rows),
        "cut_off": sum(CUT_OFF in row.flags for row in rows),
        "looping": sum(LOOPING in row.flags for row in rows),
        "seconds_per_page": seconds_per_page(rows),
        **value_figures(rows),
        "critical_by_kind": _by_kind(rows),
    }
    if usage := total_usage([row.usage for row in rows]):
        figures |= asdict(usage)
    return figures


def _by_kind(rows: Sequence[Row]) -> dict[str, dict[str, int]]:
    kinds: dict[str, dict[str, int]] = {}
    for (kind, outcome), number in sorted(_value_counts(rows)):
        kinds.setdefault(kind, dict.fromkeys(OUTCOMES, 0))[outcome] = number
    return kinds


def _value_counts(rows: Sequence[Row]) -> list[tuple[tuple[str, str], int]]:
    sums = map(sum, zip(*(row.values for row in rows), strict=True))
    return [(column, number) for column, number in zip(VALUE_COLUMNS, sums, strict=False) if number]
