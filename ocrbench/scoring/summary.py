"""`summary.json`: every figure that is shown anywhere, as plain data."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ocrbench.documents import ALL_SUBSETS, REGIMES, ZERO_SHOT
from ocrbench.grouping import grouped
from ocrbench.scoring.cells import Figures, cell_figures
from ocrbench.scoring.comparisons import filter_effects, loss_against, verdict
from ocrbench.scoring.curves import sweep_curves
from ocrbench.scoring.scorecard import Row, Scorecard
from ocrbench.scoring.slices import slices
from ocrbench.store import CONTROL

SUMMARY_FORMAT = 1
MOST_ERRORS = 3


def summarise(card: Scorecard) -> Figures:
    subsets = card.subsets
    results, losses, verdicts, filters = [], [], [], []
    for (engine, regime), rows in grouped(card.rows, lambda row: (row.engine, row.regime)).items():
        cells = dict(_by_subset(rows, subsets))
        normal = cells.get(subsets[0]) if subsets[0].casefold() == "normal" and engine != CONTROL else None
        for subset, members in cells.items():
            where = {"engine": engine, "regime": regime, "subset": subset}
            results.append(where | cell_figures(members))
            if regime != ZERO_SHOT:
                leaked = sum(bool(row.leaks) for row in members)
                results[-1] |= {"shots": card.engines[engine].details["shots"], "leaked_documents": leaked}
            if normal and subset not in (subsets[0], ALL_SUBSETS):
                losses.append(where | loss_against(members, normal))
    for regime in REGIMES:
        contenders = [row for row in card.rows if row.regime == regime and row.engine != CONTROL]
        for subset, members in _by_subset(contenders, subsets):
            where = {"regime": regime, "subset": subset}
            verdicts += [where | found] if (found := verdict(members)) else []
            filters += [where | effect for effect in filter_effects(members, card.engines)]
    documents = len({row.document.doc_id for row in card.rows})
    return {
        "format": SUMMARY_FORMAT,
        "signature": card.signature,
        "profile": card.profile,
        "dataset": card.stores[0].note("dataset", {}) | {"documents": documents, "subsets": subsets},
        "results": results,
        "verdicts": verdicts,
        "cautions": list(_cautions(card, results)),
        "losses": losses,
        "filters": filters,
        "slices": list(slices([row for row in card.rows if row.engine != CONTROL])),
        "sweeps": list(sweep_curves(card.degraded)),
        "engines": {label: record.details for label, record in card.engines.items() if label != CONTROL},
    }


def _by_subset(rows: Sequence[Row], subsets: Sequence[str]) -> Iterator[tuple[str, Sequence[Row]]]:
    groups = grouped(rows, lambda row: row.document.subset)
    yield from ((subset, groups[subset]) for subset in subsets if subset in groups)
    if rows:
        yield ALL_SUBSETS, rows


def _cautions(card: Scorecard, results: Sequence[Figures]) -> Iterator[Figures]:
    """What makes a score untrustworthy. `details` may quote pages and file names; `message` never does."""

    def caution(kind: str, engine: str, message: str, details: Sequence[str] = ()) -> Figures:
        return {"kind": kind, "engine": engine, "message": f"{engine} {message}", "details": list(details)}

    for label, record in card.engines.items():
        if record.stopped:
            yield caution("stopped", label, "stopped early", [record.stopped])
    failures = grouped((row for row in card.rows if row.status != "ok"), lambda row: (row.engine, row.regime))
    totals = [cell for cell in results if cell["subset"] == ALL_SUBSETS and cell["engine"] != CONTROL]
    for cell in totals:
        engine, regime = cell["engine"], cell["regime"]
        of = f"of {cell['documents']:,} documents in {regime}"
        unread = grouped(failures.get((engine, regime), ()), lambda row: row.status)
        if failed := unread.get("failed"):
            yield caution(
                "failed", engine, f"failed on {len(failed):,} {of}, scored as empty", _commonest(failed)
            )
        if missing := unread.get("missing"):
            names = [", ".join(row.document.doc_id for row in missing[:MOST_ERRORS])]
            names[0] += ", ..." * (len(missing) > MOST_ERRORS)
            yield caution(
                "missing", engine, f"has no reading for {len(missing):,} {of}, scored as empty", names
            )
        if leaked := cell.get("leaked_documents"):
            yield caution(
                "leak", engine, f"gave the exemplar's patient data in {leaked:,} {of}; CER rewards that"
            )
        if cell["cut_off"]:
            yield caution("cut-off", engine, f"was cut off in {cell['cut_off']:,} {of}")
        if cell["looping"]:
            yield caution("looping", engine, f"repeated itself in {cell['looping']:,} {of}")
        most = max(other["documents"] for other in totals if other["regime"] == regime)
        if cell["documents"] < most:
            partly = f"ran on only {cell['documents']:,} of {most:,} documents in {regime}"
            yield caution("coverage", engine, f"{partly}; verdicts use those that all engines share")
    swept = Counter(row.engine for row in card.degraded if row.variant and row.status != "ok")
    for engine, number in swept.items():
        yield caution("failed", engine, f"failed on {number:,} degraded documents, scored as empty")


def _commonest(failed: Sequence[Row]) -> list[str]:
    groups = sorted(grouped(failed, lambda row: row.error).values(), key=len, reverse=True)
    return [
        f"{first.document.doc_id}{f' and {len(rest):,} more' if rest else ''}: {first.error}"
        for first, *rest in groups[:MOST_ERRORS]
    ]
