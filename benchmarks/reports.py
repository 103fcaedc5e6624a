"""`ocrbench report` for three engines in three regimes, at the dataset's size and at ten times that."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from playwright.sync_api import sync_playwright

import ocrbench
from benchmarks.bench import OCRBENCH, Bench, Figure, command_seconds, fastest
from ocrbench.datasets.selection import select_documents, select_regimes
from ocrbench.run_folder import write_run
from ocrbench.running.enrolment import enrol
from ocrbench.running.given_texts import store_control, store_predictions


def measure(bench: Bench) -> Iterator[Figure]:
    for times in (1, 10):
        folder = _stored_run(bench, times)
        what = f"report, {times * len(bench.documents):,} documents x 9"
        yield Figure(f"{what}: build", command_seconds(*OCRBENCH, "report", folder))
        yield Figure(f"{what}: size", (folder / "report.html").stat().st_size / 1e6, "MB")
        if chromium := shutil.which("chromium"):
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=chromium)
                url = (folder / "report.html").as_uri()
                yield Figure(f"{what}: open", fastest(lambda: browser.new_page().goto(url), 1))  # noqa: B023


def _stored_run(bench: Bench, times: int) -> Path:
    """Real readings, each altered a little so that no two results have the same text."""
    texts = bench.ours("tesserocr").texts
    dataset = ocrbench.open_dataset(bench.dataset)
    copies = [
        replace(each, doc_id=f"{each.doc_id}#{copy}") for copy in range(times) for each in bench.documents
    ]
    dataset = replace(dataset, documents=(*(each for each in dataset.documents if each.is_exemplar), *copies))
    regimes = select_regimes(select_documents(dataset))
    with write_run(bench.scratch / f"report-{times}") as store:
        enrol(store, dataset, copies)
        store_control(store, regimes)
        for engine in ("a", "b", "c"):
            for regime, documents in regimes.items():
                read = {
                    each.doc_id: f"{texts[each.doc_id.rpartition('#')[0]]} {engine}{regime}"
                    for each in documents
                }
                store_predictions(store, engine, regime, documents, read.items())
        return store.folder
