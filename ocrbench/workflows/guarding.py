"""`baseline` and `check`: the regression gate, on a finished run."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ocrbench.defaults import STRICT
from ocrbench.errors import InputError
from ocrbench.registry import Registry
from ocrbench.regression.baselines import Baseline, CellName
from ocrbench.regression.gate import Finding, Tolerance, compare
from ocrbench.regression.tallies import Tally, tally
from ocrbench.reports.brief import Block
from ocrbench.reports.findings import check_blocks, failure_line
from ocrbench.reports.markdown import to_markdown
from ocrbench.run_folder import PathLike, open_run, writing
from ocrbench.scoring.scorecard import Scorecard
from ocrbench.store import Store
from ocrbench.workflows.extracting import FIELD_EXTRACTOR


@dataclass(frozen=True)
class Check:
    """The gate's answer. `failures` name pages; the Markdown summary does not."""

    failures: list[str]
    notes: list[str]
    findings: list[Finding] = field(default_factory=list, repr=False)

    @property
    def passed(self) -> bool:
        return not self.failures

    def blocks(self) -> list[Block]:
        return list(check_blocks(self.findings, self.failures, self.notes))

    def __str__(self) -> str:
        return "\n".join([*self.failures, *self.notes])


def gated(store: Store, only: CellName | None = None) -> tuple[Scorecard, dict[CellName, Tally]]:
    card = Scorecard.of(store, store.note("profile", STRICT), only)
    return card, tally(card, Registry.discover().extractor(FIELD_EXTRACTOR))


def stopped_engines(card: Scorecard) -> list[str]:
    return [f"{label} {engine.stopped}" for label, engine in card.engines.items() if engine.stopped]


def baseline(run: PathLike, out: PathLike) -> Path:
    """Write a run's counts to `out`. The file holds no page text, file name or value."""
    file = Path(out)
    if file.exists() and file.stat().st_size and b'"cells"' not in file.read_bytes():
        raise InputError(f"{file} is not a baseline, and would be overwritten: use another --out")
    with open_run(run) as store:
        card, tallies = gated(store)
    unread = sum(row.status == "missing" for row in card.rows)
    if faults := [*stopped_engines(card), *[f"{unread} documents have no reading"] * bool(unread)]:
        raise InputError.listing(
            f"{run} is not finished, so it would make a baseline that is too easy", faults
        )
    if not tallies:
        raise InputError(f"{run} has no results")
    Baseline.of((each.cell for each in tallies.values()), card.profile).write(file)
    return file


def check(run: PathLike, baseline: PathLike, **tolerances: float | str) -> Check:
    """Compare a run with a baseline, and write `check.md` into its folder, with `check.html` on failure."""
    allowed = Tolerance.of(tolerances)
    update = shlex.join(["ocrbench", "baseline", str(run), "--out", str(baseline)])
    with open_run(run) as store:
        card, tallies = gated(store)
        result = hold_to_baseline(card, tallies, Path(baseline), allowed, update, store.folder / "check.html")
        if any(store.note("reused", {}).values()):
            result.notes.append(
                "Some readings were kept from an earlier command. `run --fresh` reads all anew."
            )
        anonymous = [failure_line(finding) for finding in result.findings if finding.faults]
        summary = check_blocks(result.findings, anonymous or result.failures[-1:], [])
        with writing(store.folder / "check.md") as file:
            file.write(to_markdown(f"OCR check {'passed' if result.passed else 'failed'}", summary))
        return result


def hold_to_baseline(
    card: Scorecard,
    tallies: Mapping[CellName, Tally],
    file: Path,
    tolerance: Tolerance,
    update_command: str,
    report_file: Path,
    tested_elsewhere: Callable[[CellName], bool] = lambda name: False,
) -> Check:
    """Every cell of the run and of the baseline must be in both, bar those `tested_elsewhere`."""
    from ocrbench.reports.page import render_findings

    report_file.unlink(missing_ok=True)
    accept = f"If this is as it should be, run: {update_command}"
    if not file.exists():
        return Check([f"There is no baseline at {file}."], [f"To write it, run: {update_command}"])
    stored = Baseline.read(file)
    if not stored.is_scored_as(card.profile):
        return Check(
            [f"The baseline has another signature: {stored.signature}, not {card.signature}."], [accept]
        )
    before = {cell.name: cell for cell in stored.cells}
    names = dict.fromkeys([*tallies, *(name for name in before if not tested_elsewhere(name))])
    findings = [
        compare(before.get(name), tallies[name].cell if name in tallies else None, tolerance)
        for name in names
    ]
    rows = {name: each.rows for name, each in tallies.items()}
    failures = stopped_engines(card) + [
        failure_line(each, rows.get(each.name)) for each in findings if each.faults
    ]
    if not findings:
        failures.append("Neither the run nor the baseline has a result.")
    if not failures:
        improved = any(finding.improved for finding in findings)
        return Check(
            [], [f"Better than the baseline. To keep the gain, run: {update_command}"] * improved, findings
        )
    with writing(report_file) as report:
        report.write(render_findings(card, findings, rows, failures))
    return Check(failures, [f"Before and after: {report_file}", accept], findings)
