"""Figures and verdicts in words, the same in the terminal, in Markdown and in the report."""

from collections.abc import Sequence
from typing import Any

from ocrbench.documents import ALL_SUBSETS

NONE = "–"


def percent(value: float | None) -> str:
    return NONE if value is None else f"{value:.1%}"


def points(value: float | None) -> str:
    """A difference of rates, in percentage points."""
    return NONE if value is None else f"{round(100 * value, 1) + 0:+.1f}".replace("-", "−")


def percent_range(interval: Sequence[float] | None) -> str:
    return f"{100 * interval[0]:.1f}–{100 * interval[1]:.1f}" if interval else ""


def points_range(interval: Sequence[float] | None) -> str:
    return f"{points(interval[0])} to {points(interval[1])}" if interval else ""


def seconds(value: float | None) -> str:
    return NONE if value is None else f"{value:.2f}"


def verdict_sentence(verdict: dict[str, Any]) -> str:
    leader, metric = verdict["leader"], verdict["metric"].upper()
    scope = "overall" if verdict["subset"] == ALL_SUBSETS else f"on {verdict['subset']}"
    if verdict["decided"]:
        nearest = verdict["rivals"][0]
        low, high = (f"{100 * edge:.1f}" for edge in nearest["interval"])
        gap = f"{100 * nearest['difference']:.1f} points lower than that of {nearest['engine']}"
        return f"{leader} is best {scope}: its {metric} is {gap} (95% interval {low} to {high})."
    *most, last = contenders(verdict)
    return f"Too close to call {scope} between {', '.join(most)} and {last}."


def contenders(verdict: dict[str, Any]) -> list[str]:
    """The leader, and the engines that it is not clear of."""
    return [verdict["leader"], *(rival["engine"] for rival in verdict["rivals"] if not rival["decided"])]
