"""Keeps a back end busy with a bounded number of pages."""

import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cloudpickle

from ocrbench.components import Filter
from ocrbench.defaults import PAGE_TIMEOUT
from ocrbench.documents import Scan
from ocrbench.errors import InputError, PageError
from ocrbench.running.worker import Failure, Read
from ocrbench.store import Attempt

# How often to ask again how much a back end can take, while nothing finishes.
SECONDS_BETWEEN_LOOKS = 2.0


@dataclass(frozen=True)
class PoolSettings:
    workers: int | None = None
    timeout: float = PAGE_TIMEOUT
    plugin_files: tuple[Path, ...] = ()
    show_output: bool = False
    fresh: bool = False
    """Whether to read again what the store holds."""
    scheduler: str | None = None
    """The address of a Dask cluster to read on, in place of this machine."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError("workers must be at least 1")
        if not 0 < self.timeout <= threading.TIMEOUT_MAX:
            raise InputError("the timeout must be a number of seconds above 0")


@dataclass(frozen=True, slots=True)
class Job:
    key: str
    scan: Scan
    example: tuple[Scan, str] | None = None
    artifact: Filter | None = None

    def request(self) -> bytes:
        example = self.example and (self.example[0].read_bytes(), self.example[1])
        pickled: bytes = cloudpickle.dumps(Read(self.scan.read_bytes(), example, self.artifact))
        return pickled


class BackEnd(Protocol):
    """Where one engine's pages are read. Its workers start on first use, and stay loaded until `close`."""

    def capacity(self, unread: int) -> int:
        """How many pages may be on their way now, given how many are left."""

    def submit(self, request: bytes) -> Future[Attempt | Failure]: ...

    def outcome(self, finished: Future[Attempt | Failure]) -> Attempt | Failure:
        """Raises EngineStopped."""

    def close(self) -> None:
        """Also ends the pages that are on their way."""


def read_all(back_end: BackEnd, jobs: Sequence[Job]) -> Generator[tuple[Job, Attempt | Failure]]:
    """Each job's outcome as it arrives. Raises EngineStopped."""
    waiting = deque(jobs)
    sent: dict[Future[Attempt | Failure], Job] = {}
    while waiting or sent:
        room = back_end.capacity(len(waiting) + len(sent))
        while waiting and len(sent) < room:
            job = waiting.popleft()
            try:
                sent[back_end.submit(job.request())] = job
            except PageError as error:
                yield job, Failure(str(error), scan_at_fault=True)
        for finished in wait(sent, SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
            yield sent.pop(finished), back_end.outcome(finished)
