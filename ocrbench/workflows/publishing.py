"""Writes a run's summary, tables and report from its store."""

import json
from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ocrbench.defaults import STRICT
from ocrbench.documents import ALL_SUBSETS, ZERO_SHOT
from ocrbench.errors import InputError
from ocrbench.extractors import FIELDS, SYMPTOMS
from ocrbench.fingerprints import source_digest
from ocrbench.hashing import digest
from ocrbench.reports.brief import Note, blocks
from ocrbench.reports.markdown import to_markdown
from ocrbench.reports.task_tables import task_blocks
from ocrbench.run_folder import (
    DATABASE,
    DEFAULT_PARENT,
    OUTPUTS,
    PathLike,
    make_private_folder,
    open_run,
    writing,
)
from ocrbench.store import Store

if TYPE_CHECKING:
    from ocrbench.scoring.scorecard import Scorecard

INCOMPLETE = ("stopped", "failed", "missing")


@dataclass(frozen=True)
class Run:
    """A finished command's folder, and the content of its `summary.json`."""

    folder: Path
    summary: dict[str, Any] = field(repr=False)
    complete: bool = True
    """False if a document of the command's engines failed or is missing."""

    @property
    def report_file(self) -> Path:
        return self.folder / "report.html"

    def result(self, engine: str, regime: str = ZERO_SHOT, subset: str = ALL_SUBSETS) -> dict[str, Any]:
        """One row of the summary."""
        for row in self.summary["results"]:
            if (row["engine"], row["regime"], row["subset"]) == (engine, regime, subset):
                return dict(row)
        raise KeyError(f"no result for {engine} in {regime} on {subset}")


def publish(store: Store, engines: Collection[str] = (), profile: str | None = None) -> Run:
    """Bring the run folder's files up to date. `engines` are those whose failures make it incomplete."""
    if profile:
        store.set_note("profile", profile)
    store.commit()
    folder = store.folder
    state = digest(store.state(), source_digest("ocrbench"))
    if store.note("written") != [state, _stamps(folder)]:
        from ocrbench.reports.exports import write_documents
        from ocrbench.scoring.scorecard import Scorecard

        card = Scorecard.of(store, store.note("profile", STRICT))
        write_documents(card, folder)
        _write_reports(card, folder, with_text=True, with_json=True)
        store.set_note("written", [state, _stamps(folder)])
        store.commit()
    summary = json.loads((folder / "summary.json").read_bytes())
    faults = [
        each for each in summary["cautions"] if each["kind"] in INCOMPLETE and each["engine"] in engines
    ]
    return Run(folder, summary, not faults)


def report(
    *runs: PathLike, out: PathLike | None = None, no_text: bool = False, profile: str | None = None
) -> Run:
    """Write `report.html` and `summary.md` for one run, or for several on the same pages.

    With `no_text` neither holds a page image, a page's text or a file name.
    """
    from ocrbench.scoring.scorecard import Scorecard, join

    if not runs:
        raise InputError("name at least one run folder")
    with ExitStack() as stack:
        stores = [
            stack.enter_context(open_run(run)) for run in {Path(run).resolve(): run for run in runs}.values()
        ]
        folder = Path(out) if out else stores[0].folder if len(stores) == 1 else DEFAULT_PARENT / "joined"
        in_a_run = (folder / DATABASE).exists()
        if in_a_run and [store.folder.resolve() for store in stores] != [folder.resolve()]:
            raise InputError(f"{folder} has a run's own report, which this would replace: use another --out")
        profile = profile or stores[0].note("profile", STRICT)
        card = join([Scorecard.of(store, profile) for store in stores])
        make_private_folder(folder)
        return Run(
            folder, _write_reports(card, folder, with_text=not no_text, with_json=not (no_text or in_a_run))
        )


def _stamps(folder: Path) -> list[int | None]:
    return [file.stat().st_mtime_ns if (file := folder / name).exists() else None for name in OUTPUTS]


def _write_reports(card: "Scorecard", folder: Path, *, with_text: bool, with_json: bool) -> dict[str, Any]:
    from ocrbench.reports.page import render_report
    from ocrbench.scoring.summary import summarise

    rows, sections = _downstream(card, with_text)
    summary = summarise(card) | rows
    if with_json:
        with writing(folder / "summary.json") as file:
            json.dump(summary, file, indent=1)
    with writing(folder / "summary.md") as file:
        file.write(
            to_markdown(
                "OCR benchmark",
                [*blocks(summary), *task_blocks(summary), Note(f"Signature: {card.signature}")],
            )
        )
    with writing(folder / "report.html") as file:
        file.write(render_report(card, summary, sections, with_text=with_text))
    return summary


def _downstream(card: "Scorecard", with_text: bool) -> tuple[dict[str, list[Any]], dict[str, list[Any]]]:
    """For each task, its rows of the summary and its sections of the report."""
    rows: dict[str, list[Any]] = {FIELDS: [], SYMPTOMS: []}
    sections: dict[str, list[Any]] = {FIELDS: [], SYMPTOMS: []}
    for store in (store for store in card.stores if store.extractors()):
        from ocrbench.downstream.field_summary import summarise_fields
        from ocrbench.downstream.symptom_summary import summarise_symptoms
        from ocrbench.reports.fields import fields_view
        from ocrbench.reports.symptoms import symptoms_view

        fields, symptoms = summarise_fields(store), summarise_symptoms(store)
        rows[FIELDS] += fields.rows
        rows[SYMPTOMS] += symptoms.rows
        sections[FIELDS] += filter(None, [fields_view(card, store, fields, with_text)])
        sections[SYMPTOMS] += filter(None, [symptoms_view(card, store, symptoms, with_text)])
    return rows, sections
