"""`report.html`: one file that loads nothing."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path

import jinja2

from ocrbench.datasets.selection import interleave
from ocrbench.documents import ALL_SUBSETS, REGIMES
from ocrbench.regression.baselines import CellName
from ocrbench.regression.gate import Finding
from ocrbench.reports import wording
from ocrbench.reports.brief import cells_by_regime, shown_subsets
from ocrbench.reports.charts import COLOURS, Plot, Point, Series
from ocrbench.reports.findings import findings_table
from ocrbench.reports.subsets import subset_details
from ocrbench.reports.viewer import MOST_DOCUMENTS, document_views, least_visible_changes
from ocrbench.scoring.cells import Figures
from ocrbench.scoring.scorecard import Row, Scorecard
from ocrbench.store import CONTROL

TEMPLATES = Path(__file__).with_name("templates")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    for name in (
        "percent",
        "points",
        "percent_range",
        "points_range",
        "seconds",
        "verdict_sentence",
        "contenders",
    ):
        environment.filters[name] = getattr(wording, name)
    environment.filters["thousands"] = "{:,}".format
    environment.globals |= {"ALL": ALL_SUBSETS, "CONTROL": CONTROL}
    return environment


def _render(template: str, card: Scorecard, **context: object) -> str:
    script = (TEMPLATES / "viewer.js").read_text("utf-8")
    shared = {
        "colours": _colours(card),
        "regimes": [regime for regime in REGIMES if any(row.regime == regime for row in card.rows)],
        "document_count": len({row.document.doc_id for row in card.rows}),
        "script": script,
        "script_hash": base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    }
    return _environment().get_template(template).render(shared | context)


def _colours(card: Scorecard) -> dict[str, int]:
    return {label: index % COLOURS for index, label in enumerate(card.engines)}


def render_report(
    card: Scorecard, summary: Figures, sections: Mapping[str, Sequence[object]], *, with_text: bool
) -> str:
    """Without text, nothing that came from a page, a file name or a metadata cell reaches the template."""
    subsets = shown_subsets(summary)
    views = document_views(card) if with_text else {}
    summary = summary if with_text else _without_text(summary)
    return _render(
        "report.html",
        card,
        summary=summary,
        with_text=with_text,
        subsets=subsets,
        grid=cells_by_regime(summary),
        losses=cells_by_regime(summary, "losses"),
        filter_effects=cells_by_regime(summary, "filters"),
        details=subset_details(card, subsets, with_text),
        views=views,
        changes=least_visible_changes(views.values()),
        slices=_slice_tables(summary["slices"]),
        speed=_speed_plot(summary, _colours(card)),
        sweeps=_sweep_plots(summary["sweeps"], _colours(card)),
        version=version("ocrbench"),
        **sections,
    )


def render_findings(
    card: Scorecard,
    findings: Sequence[Finding],
    rows: Mapping[CellName, Mapping[str, Row]],
    failures: Sequence[str],
) -> str:
    """The gate's before-and-after report. `rows` are each cell's, by page."""
    worse = ([(rows[each.name][page.key], page) for page in each.worse] for each in findings if each.faults)
    pages = interleave(worse)[:MOST_DOCUMENTS]
    views = document_views(card, list(dict.fromkeys(row.document.doc_id for row, _ in pages)))
    return _render(
        "findings.html", card, failures=failures, table=findings_table(findings), pages=pages, views=views
    )


def _without_text(summary: Figures) -> Figures:
    return summary | {
        "dataset": summary["dataset"] | {"name": ""},
        "cautions": [caution | {"details": []} for caution in summary["cautions"]],
        "slices": [],
    }


def _slice_tables(slices: Sequence[Figures]) -> list[tuple[str, list[tuple[str, str]], Figures]]:
    """For each column: its name, each engine and regime, and the cells by value."""
    columns: dict[str, Figures] = {}
    for cell in slices:
        columns.setdefault(cell["column"], {}).setdefault(cell["value"], {})[
            cell["engine"], cell["regime"]
        ] = cell
    systems = list(dict.fromkeys((cell["engine"], cell["regime"]) for cell in slices))
    return [(column, systems, values) for column, values in columns.items()]


def _speed_plot(summary: Figures, colours: dict[str, int]) -> Plot | None:
    by_engine: dict[str, list[Point]] = {}
    for cell in summary["results"]:
        if cell["subset"] == ALL_SUBSETS and None not in (cell["seconds_per_page"], cell["wer"]):
            tip = f"{cell['engine']}, {cell['regime']}: {wording.percent(cell['wer'])}"
            point = Point(cell["seconds_per_page"], cell["wer"], cell["wer_interval"], tip)
            by_engine.setdefault(cell["engine"], []).append(point)
    # One point an engine, in its first regime: the others would lie on top of it.
    series = [Series(engine, colours[engine], points[:1]) for engine, points in by_engine.items()]
    return Plot(series, "seconds per page, one worker", "WER") if series else None


def _sweep_plots(curves: Sequence[Figures], colours: dict[str, int]) -> list[tuple[list[Figures], Plot]]:
    plots = []
    for artifact in dict.fromkeys(curve["artifact"] for curve in curves):
        own = [curve for curve in curves if curve["artifact"] == artifact]
        series = [Series(each["engine"], colours[each["engine"]], _points(each), line=True) for each in own]
        thresholds = {curve["threshold"] for curve in own}
        rule = thresholds.pop() if len(thresholds) == 1 else None
        plots.append((own, Plot(series, own[0]["unit"], "WER", x_falls=own[0]["falling"], rule=rule)))
    return plots


def _points(curve: Figures) -> list[Point]:
    return [
        Point(at["level"], at["wer"], at["wer_interval"], f"{at['level']:g}: {wording.percent(at['wer'])}")
        for at in curve["points"]
    ]
