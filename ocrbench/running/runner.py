"""Has one engine read what it has not read yet, in each regime."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from ocrbench.components import Filter
from ocrbench.documents import ZERO_SHOT, Document, Scan
from ocrbench.fingerprints import describe
from ocrbench.hashing import digest
from ocrbench.progress import progress_bar
from ocrbench.readers import Reader
from ocrbench.running.adapting import Adaptation, adapt_all
from ocrbench.running.cluster import ClusterBackEnd
from ocrbench.running.crew import EngineStopped
from ocrbench.running.local import LocalBackEnd
from ocrbench.running.pool import BackEnd, Job, PoolSettings, read_all
from ocrbench.running.worker import Failure
from ocrbench.store import Attempt, EngineRecord, Slot, Store

log = logging.getLogger("ocrbench")

FAILURES_TO_STOP = 5


@contextmanager
def start_engine(store: Store, reader: Reader, settings: PoolSettings) -> Iterator["Runner"]:
    """A runner for the engine. If the engine has to stop, that is recorded and the block ends early."""
    shots = "native" if reader.engine.takes_example else "adapter"
    record = EngineRecord(reader.label, reader.fingerprint, reader.details | {"shots": shots})
    store.put_engine(record)
    back_end: BackEnd = (
        LocalBackEnd(reader, settings, store.folder)
        if settings.scheduler is None
        else ClusterBackEnd(reader, settings, settings.scheduler)
    )
    with closing(back_end):
        try:
            yield Runner(store, reader, back_end, settings.fresh)
        except EngineStopped as error:
            store.put_engine(replace(record, stopped=str(error)))
    store.commit()


class Runner:
    def __init__(self, store: Store, reader: Reader, back_end: BackEnd, fresh: bool) -> None:
        self._store, self._reader, self._back_end = store, reader, back_end
        self._fresh = fresh

    def read_regimes(self, regimes: Mapping[str, Sequence[Document]]) -> None:
        if not self._reader.engine.takes_example:
            self._read_and_adapt(regimes)
            return
        for regime, documents in regimes.items():
            jobs = [self._job(document, self._exemplar(document, regime)) for document in documents]
            self._read(
                jobs, [self._slot(each, regime, job.key) for each, job in zip(documents, jobs, strict=True)]
            )

    def read_degraded(self, documents: Sequence[Document], artifacts: Mapping[str, Filter]) -> None:
        """Read each document, in 0-shot, after each of `artifacts`, which are keyed by variant."""
        jobs, slots = [], []
        for variant, artifact in artifacts.items():
            mark = digest(describe(artifact))
            for document in documents:
                clean = self._job(document)
                jobs.append(replace(clean, key=digest(clean.key, mark), artifact=artifact))
                slots.append(Slot(document.doc_id, self._reader.label, ZERO_SHOT, variant, jobs[-1].key))
        self._read(jobs, slots)

    def _exemplar(self, document: Document, regime: str) -> Document | None:
        name = document.exemplar_id(regime)
        return self._store.documents[name] if name else None

    def _job(self, document: Document, exemplar: Document | None = None) -> Job:
        hashes = self._store.page_hashes
        key = digest(self._reader.fingerprint, hashes[document.doc_id])
        if exemplar is None:
            return Job(key, _scan(document))
        key = digest(key, hashes[exemplar.doc_id], exemplar.truth)
        return Job(key, _scan(document), (_scan(exemplar), exemplar.truth))

    def _slot(self, document: Document, regime: str, key: str) -> Slot:
        zero_shot_key = None if regime == ZERO_SHOT else self._job(document).key
        return Slot(document.doc_id, self._reader.label, regime, "", key, zero_shot_key)

    def _read(self, jobs: Sequence[Job], slots: Sequence[Slot]) -> None:
        store = self._store
        store.put_slots(slots)
        store.commit()
        distinct = {job.key: job for job in jobs}
        unread = [job for key, job in distinct.items() if self._fresh or not store.is_read(key)]
        store.set_note("reused", store.note("reused", {}) | {self._reader.label: len(distinct) - len(unread)})
        if not unread:
            return
        log.info(
            "%s: reading %d documents (%d already read)",
            self._reader.label,
            len(unread),
            len(distinct) - len(unread),
        )
        has_read = len(unread) < len(distinct)
        failures = 0
        try:
            with progress_bar(self._reader.label, len(unread)) as advance:
                for job, outcome in read_all(self._back_end, unread):
                    store.put_attempt(job.key, _stored(job, outcome))
                    store.commit()
                    advance()
                    if not isinstance(outcome, Failure):
                        has_read = True
                    elif not has_read and not outcome.scan_at_fault:
                        failures += 1
                        if failures == FAILURES_TO_STOP:
                            raise EngineStopped(
                                f"failed on its first {failures} documents: {outcome.message}"
                            )
        except EngineStopped:
            if not has_read:
                store.drop_slots(slots)  # a row of 100% would say nothing of how it reads
            raise

    def _read_and_adapt(self, regimes: Mapping[str, Sequence[Document]]) -> None:
        """One 0-shot reading of each page and exemplar serves every regime."""
        jobs, slots, adaptations = [], [], []
        for regime, documents in regimes.items():
            for document in documents:
                jobs.append(page := self._job(document))
                key = page.key
                if exemplar := self._exemplar(document, regime):
                    jobs.append(lesson := self._job(exemplar))
                    adaptations.append(Adaptation(lesson.key, exemplar.truth, page.key))
                    key = adaptations[-1].key
                slots.append(self._slot(document, regime, key))
        self._read(jobs, slots)
        adapt_all(
            self._store, [each for each in adaptations if self._fresh or not self._store.is_read(each.key)]
        )


def _scan(document: Document) -> Scan:
    assert document.scan, "a dataset without scans is refused when it is opened"
    return document.scan


def _stored(job: Job, outcome: Attempt | Failure) -> Attempt:
    if isinstance(outcome, Attempt):
        return outcome
    return Attempt(error=f"{job.scan.name} {outcome.message}" if outcome.scan_at_fault else outcome.message)
