"""Turns an `ocrbench` mark into a test for each engine, regime and subset."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pytest

from ocrbench.datasets.opening import DatasetLike, open_dataset
from ocrbench.datasets.selection import select_documents, select_regimes
from ocrbench.defaults import PAGE_TIMEOUT, STRICT
from ocrbench.documents import Dataset, Document
from ocrbench.errors import InputError, OcrbenchError
from ocrbench.readers import EngineLike, label_of
from ocrbench.registry import Registry
from ocrbench.regression.baselines import CellName
from ocrbench.run_folder import PathLike
from ocrbench.specs import one_or_many


@dataclass(frozen=True, eq=False)
class Suite:
    """What one test function's mark asks for."""

    dataset: Dataset
    members: dict[str, list[Document]]
    engines: dict[str, EngineLike]
    registry: Registry
    profile: str
    workers: int | None
    timeout: float
    folders: dict[tuple[CellName, str], Path] = field(default_factory=dict)
    """Where each cell has been read in this pytest run, for each set of the test's other parameters."""


@dataclass(frozen=True)
class Case:
    suite: Suite
    name: CellName


def case_id(name: CellName) -> str:
    """In ASCII, which pytest leaves as it is."""
    return re.sub(r"[^ -~]|\\", "_", "-".join(name))


def parametrize(metafunc: pytest.Metafunc, mark: pytest.Mark) -> None:
    if "ocr" not in metafunc.fixturenames:
        return
    folders = metafunc.definition.path.parent, metafunc.config.rootpath
    try:
        suite = _suite(folders, *mark.args, **mark.kwargs)
    except (OcrbenchError, TypeError) as error:
        raise pytest.Collector.CollectError(f"{metafunc.definition.name}: ocrbench: {error}") from None
    cases = [
        Case(suite, CellName(engine, regime, subset))
        for engine in suite.engines
        for regime, documents in suite.members.items()
        for subset in dict.fromkeys(document.subset for document in documents)
    ]
    metafunc.parametrize("ocr", cases, indirect=True, ids=[case_id(case.name) for case in cases])


def _suite(
    folders: Sequence[Path],
    /,
    dataset: DatasetLike,
    engines: EngineLike | Iterable[EngineLike],
    *,
    regimes: str | Sequence[str] = (),
    subsets: str | Sequence[str] = (),
    limit: int | None = None,
    workers: int | None = None,
    timeout: float = PAGE_TIMEOUT,
    plugins: Iterable[PathLike] = (),
    profile: str = STRICT,
) -> Suite:
    def located(path: Any) -> Any:
        """Beside the test or in the project's root, wherever pytest was started."""
        candidates = () if isinstance(path, Dataset) else (folder / path for folder in folders)
        return next((found for found in candidates if found.exists()), path)

    registry = Registry.discover(map(located, one_or_many(plugins)))
    opened = open_dataset(located(dataset), registry)
    members = select_regimes(select_documents(opened, subsets, limit), regimes)
    given: list[EngineLike] = one_or_many(engines)
    labelled = {label_of(engine): engine for engine in given}
    if not given or len(labelled) < len(given):
        raise InputError("name at least one engine, and no two alike")
    return Suite(opened, members, labelled, registry, profile, workers, timeout)
