"""Decides whether a cell got worse, page against page."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields
from typing import Self

from ocrbench.errors import InputError
from ocrbench.regression.baselines import Cell, CellName, Counts, total
from ocrbench.scoring.cells import METRICS
from ocrbench.values import KINDS

VALUE_NAMES = {
    "identifier": "MRNs and other ids",
    "phone": "phone numbers",
    "lab": "lab values",
    "checkbox": "tick boxes",
} | {kind: f"{kind}s" for kind in ("date", "dose", "negation")}
# So that a change of exactly the tolerance passes, whatever floating point makes of it.
_SLACK = 1e-9


@dataclass(frozen=True)
class Tolerance:
    """How much worse is still a pass, in absolute points: 0.01 lets a WER of 0.14 become 0.15."""

    wer: float = 0.01
    cer: float = 0.01
    page: float = 0.25
    """For the WER and CER of any one page."""
    values: float = 0.0
    fields: float = 0.01
    failures: float = 0.0
    leaks: float = 0.0

    @classmethod
    def of(cls, given: Mapping[str, float | str]) -> Self:
        names = [each.name for each in fields(cls)]
        if unknown := given.keys() - set(names):
            raise InputError(f"no tolerance is named {min(unknown)!r}. The tolerances: {', '.join(names)}")
        try:
            numbers = {name: float(value) for name, value in given.items()}
        except ValueError as error:
            raise InputError(f"a tolerance is a number, such as wer=0.02: {error}") from None
        if not all(number >= 0 for number in numbers.values()):
            raise InputError("a tolerance cannot be below 0")
        return cls(**numbers)


@dataclass(frozen=True)
class Change:
    """One page, before and after."""

    key: str
    before: Counts
    after: Counts

    def rise(self, count: str) -> int:
        return self.after[count] - self.before[count]

    def rates(self, metric: str) -> tuple[float, float]:
        return error_rate(self.before, metric), error_rate(self.after, metric)

    @property
    def values_lost(self) -> int:
        return sum(max(0, -self.rise(f"{kind}_kept"), _newly_wrong(self, kind)) for kind in KINDS)

    @property
    def harm(self) -> tuple[float, ...]:
        """For ranking: above all zeros if the page got worse in any way."""
        rise = max(after - before for before, after in map(self.rates, METRICS))
        grave = self.rise("failed") > 0 or self.rise("leaked") > 0
        return grave, max(0, rise) + 0.1 * self.values_lost, max(0, -self.rise("fields_kept"))


@dataclass(frozen=True)
class Finding:
    """What became of a cell. It passes if it has no `faults`."""

    name: CellName
    faults: list[str]
    whole: Change | None = None
    """The totals over the pages that both sides have."""
    worse: list[Change] = field(default_factory=list)
    version_changes: list[str] = field(default_factory=list)

    @property
    def improved(self) -> bool:
        if self.faults or not self.whole:
            return False
        gains = ["fields_kept", *(f"{kind}_kept" for kind in KINDS)]
        errors = ["word_errors", "char_errors", "failed", "leaked"]
        return any(self.whole.rise(name) > 0 for name in gains) or any(
            self.whole.rise(name) < 0 for name in errors
        )


def error_rate(counts: Counts, metric: str) -> float:
    """Text invented for blank pages counts as if they had one word."""
    errors, length = METRICS[metric]
    return counts[errors] / max(1, counts[length])


def value_total(counts: Counts, kind: str) -> int:
    return sum(counts[f"{kind}_{outcome}"] for outcome in ("kept", "changed", "lost"))


def compare(before: Cell | None, after: Cell | None, tolerance: Tolerance) -> Finding:
    if before is None or after is None:
        present = before or after
        assert present
        return Finding(
            present.name, ["is not in the baseline" if after else "is in the baseline, but was not run"]
        )
    faults = []
    if gone := len(before.pages.keys() - after.pages.keys()):
        faults.append(
            f"{gone} of the baseline's {len(before.pages)} pages are missing, or their scan or truth changed"
        )
    if new := len(after.pages.keys() - before.pages.keys()):
        faults.append(f"{new} of its {len(after.pages)} pages are not in the baseline")
    pages = [
        Change(key, counts, after.pages[key]) for key, counts in before.pages.items() if key in after.pages
    ]
    whole = Change("", total(page.before for page in pages), total(page.after for page in pages))
    for check in (_text_faults, _value_faults, _field_faults, _page_faults):
        faults += check(whole, pages, tolerance)
    versions = [
        f"{name} {before.versions.get(name, 'none')} -> {after.versions.get(name, 'none')}"
        for name in sorted(before.versions | after.versions)
        if before.versions.get(name) != after.versions.get(name)
    ]
    worse = sorted((page for page in pages if any(page.harm)), key=lambda page: page.harm, reverse=True)
    return Finding(after.name, faults, whole, worse, versions)


def _text_faults(whole: Change, pages: list[Change], tolerance: Tolerance) -> Iterator[str]:
    for metric in METRICS:
        (before, after), allowed = whole.rates(metric), getattr(tolerance, metric)
        if after - before > allowed + _SLACK:
            yield f"{metric.upper()} {before:.3f} -> {after:.3f} ({after - before:+.3f}, allowed {allowed:g})"
    if collapsed := sum(
        any(after - before > tolerance.page + _SLACK for before, after in map(page.rates, METRICS))
        for page in pages
    ):
        yield f"{collapsed} of {len(pages)} pages collapsed (allowed +{tolerance.page:g} on one page)"


def _newly_wrong(change: Change, kind: str) -> int:
    """More values that look valid but are not on the page, less any gain in values kept."""
    wrong = change.rise(f"{kind}_changed") + change.rise(f"{kind}_invented")
    return wrong - max(0, change.rise(f"{kind}_kept"))


def _value_faults(whole: Change, pages: list[Change], tolerance: Tolerance) -> Iterator[str]:
    harm, faults = 0, []
    for kind in KINDS:
        kept, changed, name = f"{kind}_kept", f"{kind}_changed", VALUE_NAMES[kind]
        lost, wrong = -whole.rise(kept), _newly_wrong(whole, kind)
        # A right value that turned silently wrong is not made up for by a gain on another page.
        turned = sum(max(0, min(-page.rise(kept), page.rise(changed))) for page in pages)
        harm += max(0, lost, wrong, turned)
        if lost > 0:
            before, after = (
                f"{side[kept]}/{value_total(side, kind)}" for side in (whole.before, whole.after)
            )
            faults.append(
                f"{name} kept {before} -> {after}" + (f" ({turned} silently changed)" if turned else "")
            )
        elif turned or wrong > 0:
            faults.append(f"{name}: {max(turned, wrong)} newly changed or invented")
    if harm > tolerance.values * sum(value_total(whole.before, kind) for kind in KINDS) + _SLACK:
        yield from faults


def _field_faults(whole: Change, pages: list[Change], tolerance: Tolerance) -> Iterator[str]:
    before, after = (side["fields_kept"] / max(1, side["fields"]) for side in (whole.before, whole.after))
    if before - after > tolerance.fields + _SLACK:
        kept = " -> ".join(f"{side['fields_kept']}/{side['fields']}" for side in (whole.before, whole.after))
        yield f"fields kept {kept} (allowed -{tolerance.fields:g})"


def _page_faults(whole: Change, pages: list[Change], tolerance: Tolerance) -> Iterator[str]:
    for count, allowed in (("failed", tolerance.failures), ("leaked", tolerance.leaks)):
        if (newly := sum(page.rise(count) > 0 for page in pages)) > allowed * len(pages) + _SLACK:
            yield f"{newly} of {len(pages)} pages newly {count}"
