"""`run` and `score`: from a dataset and its readers, or its predictions, to a run folder."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ocrbench.datasets.opening import DatasetLike, open_dataset
from ocrbench.datasets.predictions import read_predictions
from ocrbench.datasets.selection import select_documents, select_regimes
from ocrbench.defaults import PAGE_TIMEOUT, STRICT
from ocrbench.documents import ZERO_SHOT, Dataset, Document
from ocrbench.errors import InputError
from ocrbench.readers import EngineLike, Reader, create_readers
from ocrbench.registry import Registry
from ocrbench.run_folder import DEFAULT_PARENT, PathLike, write_run
from ocrbench.running.cluster import require_reachable
from ocrbench.running.enrolment import enrol
from ocrbench.running.given_texts import GIVEN, store_control, store_predictions
from ocrbench.running.pool import PoolSettings
from ocrbench.running.runner import start_engine
from ocrbench.scoring.profiles import word_splitter
from ocrbench.store import CONTROL, Store
from ocrbench.workflows.publishing import Run, publish


def default_folder(dataset: Dataset, suffix: str = "") -> Path:
    return DEFAULT_PARENT / ((re.sub(r"[^\w-]+", "-", dataset.name).strip("-") or "run") + suffix)


def run(
    dataset: DatasetLike,
    engines: EngineLike | Iterable[EngineLike],
    *,
    regimes: str | Sequence[str] = (),
    subsets: str | Sequence[str] = (),
    limit: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float = PAGE_TIMEOUT,
    plugins: Iterable[PathLike] = (),
    profile: str = STRICT,
    out: PathLike | None = None,
    fresh: bool = False,
    verbose: bool = False,
) -> Run:
    """Have each engine read the dataset, and score it. What `out` holds is read again only if `fresh`.

    An engine is a spec such as `"tesseract:psm=6"`, an `Engine`, or a callable from a `Page` to text.
    `scheduler` is the address of a Dask cluster to read on.
    """
    word_splitter(profile)
    registry = Registry.discover(plugins)
    settings = PoolSettings(workers, timeout, registry.plugin_files, verbose, fresh, scheduler)
    readers = create_readers(engines, registry)
    require_reachable(scheduler)
    opened = open_dataset(dataset, registry)
    members = select_regimes(select_documents(opened, subsets, limit), regimes)
    with write_run(out or default_folder(opened)) as store:
        read_into(store, opened, members, readers, settings)
        return publish(store, [reader.label for reader in readers], profile)


def read_into(
    store: Store,
    dataset: Dataset,
    members: Mapping[str, Sequence[Document]],
    readers: Sequence[Reader],
    settings: PoolSettings,
) -> None:
    """Have each reader read the documents of each regime."""
    enrol(store, dataset, [document for documents in members.values() for document in documents])
    store_control(store, members)
    for reader in readers:
        with start_engine(store, reader, settings) as runner:
            runner.read_regimes(members)


def score_predictions(
    dataset: DatasetLike,
    predictions: PathLike,
    *,
    name: str | None = None,
    regime: str = ZERO_SHOT,
    subsets: str | Sequence[str] = (),
    limit: int | None = None,
    plugins: Iterable[PathLike] = (),
    profile: str = STRICT,
    out: PathLike | None = None,
) -> Run:
    """Score text that was read elsewhere: a folder of files, or a table with `doc_id` and `text`."""
    word_splitter(profile)
    path = Path(predictions)
    label = name or (path.resolve().name if path.is_dir() else path.stem)
    if label == CONTROL:
        raise InputError(f"{CONTROL} is the control's name: give another --name")
    opened = open_dataset(dataset, Registry.discover(plugins), need_scans=False)
    members = select_regimes(select_documents(opened, subsets, limit), regime)
    texts = read_predictions(path, opened)
    with write_run(out or default_folder(opened)) as store:
        if (held := store.engines().get(label)) and held.fingerprint != GIVEN:
            raise InputError(
                f"{store.folder} has an engine's own readings under {label!r}: give another --name"
            )
        enrol(store, opened, members[regime], need_scans=False)
        store_control(store, members)
        store_predictions(store, label, regime, members[regime], texts)
        return publish(store, [label], profile)
