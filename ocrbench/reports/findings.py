"""The gate's findings in words."""

from collections.abc import Iterator, Mapping, Sequence

from ocrbench.regression.gate import Change, Finding
from ocrbench.reports.brief import Block, Note, Table
from ocrbench.scoring.scorecard import Row

MOST_NAMED = 3


def failure_line(finding: Finding, rows: Mapping[str, Row] | None = None) -> str:
    """Pages go by name if `rows` are given, and otherwise by their hash in the baseline."""
    parts = list(finding.faults)
    if finding.worse:
        named = (_page(page, rows[page.key] if rows else None) for page in finding.worse[:MOST_NAMED])
        parts.append(f"worst: {', '.join(named)}")
    engine, regime, subset = finding.name
    return f"{subset}: {'; '.join([*parts, *finding.version_changes])} [{engine}, {regime}]"


def _page(page: Change, row: Row | None) -> str:
    what = (row.error or row.status) if row and row.status != "ok" else f"WER {_arrow(page, 'wer')}"
    return f"{row.document.doc_id if row else page.key[:8]} ({what})"


def _arrow(change: Change | None, metric: str) -> str:
    return " -> ".join(f"{rate:.3f}" for rate in change.rates(metric)) if change else "–"


def outcome(finding: Finding) -> str:
    return "FAILED" if finding.faults else "improved" if finding.improved else "passed"


def findings_table(findings: Sequence[Finding]) -> Table:
    rows = [
        [*each.name, _arrow(each.whole, "wer"), _arrow(each.whole, "cer"), outcome(each)] for each in findings
    ]
    return Table("Against the baseline", ["engine", "regime", "subset", "WER", "CER", "result"], rows)


def check_blocks(
    findings: Sequence[Finding], failures: Sequence[str], notes: Sequence[str]
) -> Iterator[Block]:
    if findings:
        yield findings_table(findings)
    yield from map(Note, [*failures, *notes])
