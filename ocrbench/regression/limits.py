"""Absolute limits, which need no baseline."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial

from ocrbench.errors import InputError
from ocrbench.regression.baselines import Counts, total
from ocrbench.regression.gate import error_rate
from ocrbench.regression.tallies import Tally
from ocrbench.values import KINDS

Limit = float | Mapping[str, float]

MOST_NAMED = 3


def _sum_of(*names: str) -> Callable[[Counts], float]:
    return lambda counts: sum(counts[name] for name in names)


MEASURES: dict[str, Callable[[Counts], float]] = {
    "wer": partial(error_rate, metric="wer"),
    "cer": partial(error_rate, metric="cer"),
    "failures": _sum_of("failed"),
    "leaks": _sum_of("leaked"),
    "lost_fields": lambda counts: counts["fields"] - counts["fields_kept"],
}
for _outcome in ("changed", "lost", "invented"):
    MEASURES[f"{_outcome}_values"] = _sum_of(*(f"{kind}_{_outcome}" for kind in KINDS))
    for _kind in KINDS:
        MEASURES[f"{_outcome}_{_kind}{'es' if _kind.endswith('x') else 's'}"] = _sum_of(f"{_kind}_{_outcome}")


def check_limits(limits: Mapping[str, Limit], subsets: Collection[str]) -> None:
    """Refuse a misspelt name, which would otherwise pass for ever."""
    if not limits:
        raise InputError("give at least one limit, such as wer=0.15")
    for name, limit in limits.items():
        if name not in MEASURES:
            raise InputError(f"no limit is named {name!r}. The limits: {', '.join(MEASURES)}")
        if isinstance(limit, Mapping) and (unknown := limit.keys() - set(subsets)):
            raise InputError(
                f"{name}: there is no subset {min(unknown)!r}. The subsets: {', '.join(subsets)}"
            )


def breaches(tally: Tally, limits: Mapping[str, Limit]) -> Iterator[str]:
    """A limit is a number, or a number for each subset that has one. `failures` is 0 unless given."""
    pages = tally.cell.pages
    for name, limit in {"failures": 0, **limits}.items():
        allowed = limit.get(tally.cell.subset) if isinstance(limit, Mapping) else limit
        measure = MEASURES[name]
        if allowed is not None and not (found := measure(total(pages.values()))) <= allowed:
            worst = sorted(((measure(counts), key) for key, counts in pages.items()), reverse=True)[
                :MOST_NAMED
            ]
            named = ", ".join(tally.rows[key].document.doc_id for amount, key in worst if amount)
            yield f"{name} {round(found, 3):g} (allowed {allowed:g}), worst: {named}"
