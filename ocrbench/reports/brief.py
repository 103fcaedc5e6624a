"""The short account of a run that ends a command and fits a pull request. It quotes no page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from ocrbench.documents import ALL_SUBSETS, REGIMES, ZERO_SHOT
from ocrbench.reports.wording import NONE, percent, percent_range, seconds, verdict_sentence

Figures = dict[str, Any]

MOST_SUBSETS = 12


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Note:
    text: str
    is_caution: bool = False
    details: Sequence[str] = ()
    """May quote file names and errors: for the terminal only."""


Block = Table | Note


def shown_subsets(summary: Figures) -> list[str]:
    """Every subset or, of very many, those with the highest WER."""
    worst = dict.fromkeys(
        cell["subset"] for cell in sorted(summary["results"], key=lambda cell: -(cell["wer"] or 0))
    )
    kept = [name for name in worst if name != ALL_SUBSETS][:MOST_SUBSETS]
    return [name for name in summary["dataset"]["subsets"] if name in kept]


def cells_by_regime(summary: Figures, key: str = "results") -> dict[str, dict[str, dict[str, Figures]]]:
    """A list of the summary, by regime, engine and subset."""
    nested: dict[str, dict[str, dict[str, Figures]]] = {}
    for cell in sorted(summary[key], key=lambda cell: REGIMES.index(cell["regime"])):
        nested.setdefault(cell["regime"], {}).setdefault(cell["engine"], {})[cell["subset"]] = cell
    return nested


def blocks(summary: Figures) -> Iterator[Block]:
    subsets = shown_subsets(summary)
    if note := summary["dataset"].get("note"):
        yield Note(note)
    for regime, engines in cells_by_regime(summary).items():
        if len(subsets) > 1:
            title = (
                "WER by subset" if subsets == summary["dataset"]["subsets"] else "WER on the worst subsets"
            )
            rows = [
                [engine, *(_wer(cells.get(name)) for name in subsets)] for engine, cells in engines.items()
            ]
            yield Table(f"{regime}: {title}", ["engine", *subsets], rows)
        overall = [_overall(cells[ALL_SUBSETS]) for cells in engines.values()]
        header = list(dict.fromkeys(name for row in overall for name in row))
        yield Table(
            f"{regime}: overall", header, [[row.get(name, NONE) for name in header] for row in overall]
        )
        for verdict in summary["verdicts"]:
            if (verdict["regime"], verdict["subset"]) == (regime, ALL_SUBSETS):
                yield Note(verdict_sentence(verdict))
    if curves := summary["sweeps"]:
        yield from _sweep_blocks(curves)
    for caution in summary["cautions"]:
        yield Note(f"{caution['message']}.", True, caution["details"])


def _wer(cell: Figures | None) -> str:
    if cell is None:
        return NONE
    return percent(cell["wer"]) + (f" ({cell['failed']} failed)" if cell["failed"] else "")


def _overall(cell: Figures) -> dict[str, str]:
    row = {
        "engine": cell["engine"],
        "docs": f"{cell['documents']:,}",
        "failed": f"{cell['failed']:,}",
        "CER": percent(cell["cer"]),
        "WER": percent(cell["wer"]),
        "95% interval": percent_range(cell["wer_interval"]) or NONE,
        "word F1": percent(cell["word_f1"]),
        "values kept": f"{cell['critical_kept']}/{cell['critical_total']}",
        "changed": str(cell["critical_changed"]),
        "s/page": seconds(cell["seconds_per_page"]),
    }
    if cell["regime"] != ZERO_SHOT:
        row |= {"shots": cell["shots"], "leaks": str(cell["leaked_documents"])}
    if "input_tokens" in cell:
        row["tokens in/out"] = f"{cell['input_tokens']:,}/{cell['output_tokens']:,}"
    if cell.get("cost") is not None:
        row["cost"] = f"{cell['cost']:.4g}"
    return row


def _sweep_blocks(curves: Sequence[Figures]) -> Iterator[Block]:
    for artifact in dict.fromkeys(curve["artifact"] for curve in curves):
        own = [curve for curve in curves if curve["artifact"] == artifact]
        points = [{point["level"]: point for point in curve["points"]} for curve in own]
        levels = sorted(set().union(*points), reverse=own[0]["falling"])
        rows = [
            [curve["engine"], _wer(curve["clean"]), *(_wer(found.get(level)) for level in levels)]
            for curve, found in zip(own, points, strict=True)
        ]
        yield Table(
            f"{artifact} ({own[0]['unit']}): WER",
            ["engine", "none", *(f"{level:g}" for level in levels)],
            rows,
        )
        yield from (Note(f"{curve['engine']}: {curve['sentence']}.") for curve in own)
