"""The object that the `ocr` fixture gives."""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import filelock
import loky
import pytest

from ocrbench.errors import InputError, OcrbenchError
from ocrbench.hashing import digest
from ocrbench.pytest_plugin.cases import Case, case_id
from ocrbench.readers import create_readers
from ocrbench.regression.baselines import Baseline, CellName
from ocrbench.regression.gate import Tolerance
from ocrbench.regression.limits import Limit, breaches, check_limits
from ocrbench.regression.tallies import Tally
from ocrbench.run_folder import PathLike, open_run, write_run
from ocrbench.running.pool import PoolSettings
from ocrbench.scoring.cells import cell_figures
from ocrbench.scoring.scorecard import Scorecard
from ocrbench.workflows.guarding import gated, hold_to_baseline, stopped_engines
from ocrbench.workflows.reading import read_into


class OcrResult:
    """One engine, regime and subset. Its pages are read on first use, and afresh in each session."""

    def __init__(self, request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> None:
        case: Case = request.param
        self.engine, self.regime, self.subset = self._name = case.name
        self._suite, self._request, self._tmp = case.suite, request, tmp_path_factory
        self._other_parameters = _other_parameters(request.node)
        self._xdist = getattr(request.config, "workerinput", None)

    def __repr__(self) -> str:
        return f"<ocr {', '.join(self._name)}>"

    @cached_property
    def scores(self) -> dict[str, Any]:
        """The figures of a row of `summary.json`."""
        with self._scored() as (card, _):
            return cell_figures(card.rows)

    def assert_within(self, **limits: Limit) -> None:
        """Fail past a limit: `wer={"rotated": 0.15}, changed_doses=0`. `failures` is 0 unless given."""
        __tracebackhide__ = True
        with self._scored() as (_, tally):
            check_limits(limits, dict.fromkeys(each.subset for each in self._suite.dataset.documents))
            if faults := list(breaches(tally, limits)):
                errors = sorted({row.error for row in tally.rows.values() if row.error})[:1]
                pytest.fail(f"{self.subset}: {'; '.join(faults + errors)}", pytrace=False)

    def assert_no_regression(self, baseline: PathLike | None = None, **tolerances: float) -> None:
        """Fail if worse than the baseline, a path relative to the test. `--ocrbench-update` writes it."""
        __tracebackhide__ = True
        node = self._request.node
        test = [
            *(each.name for each in node.listchain() if isinstance(each, pytest.Class)),
            node.originalname,
        ]
        default_name = f"{node.path.stem}.{'.'.join(test)}{self._other_parameters}.baseline.json"
        file = node.path.parent / (baseline or default_name)
        with self._scored() as (card, tally):
            allowed = Tolerance.of(tolerances)
            if self._request.config.getoption("ocrbench_update"):
                self._update(file, tally)
                notes = [f"updated {file}"]
            else:
                module = os.path.relpath(node.path, self._request.config.invocation_params.dir)
                update = shlex.join(["pytest", "::".join([module, *test])])
                report = card.stores[0].folder / f"check-{digest(self._name, str(file))[:8]}.html"
                arguments = file, allowed, f"{update} --ocrbench-update", report, self._is_tested_elsewhere
                result = hold_to_baseline(card, {self._name: tally}, *arguments)
                if not result.passed:
                    pytest.fail(str(result), pytrace=False)
                notes = result.notes
        node.user_properties += [("ocrbench", note) for note in notes]

    def _is_tested_elsewhere(self, name: CellName) -> bool:
        """All but this engine's cells for a subset that the dataset has lost, which no test would notice."""
        subsets = {document.subset for document in self._suite.dataset.documents}
        return (name.engine, name.regime) != (self.engine, self.regime) or name.subset in subsets

    def _update(self, file: Path, tally: Tally) -> None:
        # The parent of xdist workers' temporary folders is the one that they share.
        shared = self._tmp.getbasetemp().parent if self._xdist else self._tmp.getbasetemp()
        with filelock.FileLock(shared / "ocrbench-baseline.lock"):
            profile = self._suite.profile
            stored = Baseline.read(file) if file.exists() else Baseline.of([], profile)
            others = [
                cell
                for cell in stored.cells
                if cell.name != self._name and self._is_tested_elsewhere(cell.name)
            ]
            Baseline.of([tally.cell, *(others if stored.is_scored_as(profile) else ())], profile).write(file)

    @contextmanager
    def _scored(self) -> Iterator[tuple[Scorecard, Tally]]:
        __tracebackhide__ = True
        try:
            with open_run(self._folder()) as store:
                card, tallies = gated(store, self._name)
                if stopped := stopped_engines(card):
                    raise InputError(stopped[0])
                yield card, tallies[self._name]
        except OcrbenchError as error:
            raise pytest.fail.Exception(f"ocrbench: {error}", pytrace=False) from None

    def _folder(self) -> Path:
        suite, here = self._suite, (self._name, self._other_parameters)
        if here not in suite.folders:
            cells = {self._name} if self._xdist else set(self._selected_siblings())
            members = {
                regime: [each for each in documents if CellName(self.engine, regime, each.subset) in cells]
                for regime, documents in suite.members.items()
            }
            workers = suite.workers or (
                self._xdist and max(1, loky.cpu_count() // self._xdist["workercount"])
            )
            settings = PoolSettings(workers, suite.timeout, suite.registry.plugin_files)
            readers = create_readers(
                [suite.engines[self.engine]], suite.registry, self._request.config.rootpath
            )
            with write_run(self._tmp.mktemp("ocrbench")) as store:
                store.set_note("profile", suite.profile)
                read_into(store, suite.dataset, members, readers, settings)
            suite.folders.update({(cell, self._other_parameters): store.folder for cell in cells})
        return suite.folders[here]

    def _selected_siblings(self) -> Iterator[CellName]:
        """This test's cells of this engine that will run: reading them together loads the engine once."""
        yield self._name
        for item in self._request.session.items:
            case = item.callspec.params.get("ocr") if hasattr(item, "callspec") else None
            same = isinstance(case, Case) and case.suite is self._suite and case.name.engine == self.engine
            if case and same and _other_parameters(item) == self._other_parameters:
                yield case.name


def _other_parameters(item: Any) -> str:
    """Tells apart the runs of a test that has parameters of its own."""
    params, ids = item.callspec.params, item.callspec.id
    own = ids.replace(case_id(params["ocr"].name), "", 1).strip("-") if len(params) > 1 else ""
    return own and "." + re.sub(r"[^\w.-]+", "_", own)
