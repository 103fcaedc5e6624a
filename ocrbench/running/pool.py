"""Keeps a worker busy on each core, and replaces those that die."""

import os
import queue
import shutil
import sys
import threading
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cloudpickle

from ocrbench.components import Filter
from ocrbench.defaults import PAGE_TIMEOUT
from ocrbench.documents import Scan
from ocrbench.errors import InputError, OcrbenchError, PageError
from ocrbench.readers import Reader
from ocrbench.running.process import WorkerProcess
from ocrbench.running.worker import Failure, Load, Read, WarmUp
from ocrbench.store import Attempt

# Loading may download a model.
LOAD_TIMEOUT = 3600.0


class EngineStopped(OcrbenchError):
    """An engine cannot go on. The run's other engines can."""


@dataclass(frozen=True)
class PoolSettings:
    workers: int | None = None
    timeout: float = PAGE_TIMEOUT
    plugin_files: tuple[Path, ...] = ()
    show_output: bool = False
    fresh: bool = False
    """Whether to read again what the store holds."""

    def __post_init__(self) -> None:
        if self.workers is not None and self.workers < 1:
            raise InputError("workers must be at least 1")
        if not 0 < self.timeout <= threading.TIMEOUT_MAX:
            raise InputError("the timeout must be a number of seconds above 0")


@dataclass(frozen=True)
class Job:
    key: str
    scan: Scan
    example: tuple[Scan, str] | None = None
    artifact: Filter | None = None

    def request(self) -> Read:
        example = self.example and (self.example[0].read_bytes(), self.example[1])
        return Read(self.scan.read_bytes(), example, self.artifact)


Outcome = tuple[Job, Attempt | Failure]


class Pool:
    """One engine's workers. They start on first use, and stay loaded until `close`."""

    def __init__(self, reader: Reader, settings: PoolSettings, run_folder: Path) -> None:
        self._reader, self._settings = reader, settings
        self._scratch = run_folder / ".scratch"
        self._workers: dict[int, WorkerProcess] = {}
        self._starting = threading.Lock()
        self._closed = False
        self._warm_up_is_safe = True

    def run(self, jobs: Sequence[Job]) -> Generator[Outcome]:
        """Each job's outcome as it arrives. Leaving early kills the workers. Raises EngineStopped."""
        from loky import cpu_count  # knows of affinity and of a container's quota

        cores = cpu_count()
        count = min(len(jobs), self._settings.workers or max(1, self._reader.engine.workers(cores)))
        own_limit = os.environ.get("OMP_NUM_THREADS", "")
        threads = max(1, min(cores // count, int(own_limit) if own_limit.isdecimal() else cores))
        self._scratch.mkdir(mode=0o700, exist_ok=True)
        waiting: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        for job in [*jobs, *[None] * count]:
            waiting.put(job)
        done: queue.Queue[Outcome | BaseException] = queue.Queue()
        feeders = [
            threading.Thread(target=self._feed, args=(seat, threads, waiting, done), daemon=True)
            for seat in range(count)
        ]
        try:
            for feeder in feeders:
                feeder.start()
            for _ in jobs:
                outcome = done.get()
                if isinstance(outcome, BaseException):
                    raise outcome
                yield outcome
        except BaseException:
            self._kill()
            raise
        finally:
            for feeder in filter(threading.Thread.is_alive, feeders):
                feeder.join()

    def _feed(
        self,
        seat: int,
        threads: int,
        waiting: queue.SimpleQueue[Job | None],
        done: queue.Queue[Outcome | BaseException],
    ) -> None:
        try:
            while not self._closed and (job := waiting.get()):
                done.put((job, self._do(job, seat, threads)))
        except BaseException as error:
            done.put(error)

    def _do(self, job: Job, seat: int, threads: int) -> Attempt | Failure:
        try:
            request = job.request()
        except PageError as error:
            return Failure(str(error), scan_at_fault=True)
        while seat not in self._workers or not self._workers[seat].alive:
            self._start(seat, threads)
        reply = self._workers[seat].ask(request, self._settings.timeout)
        assert reply is not None
        return reply

    def _start(self, seat: int, threads: int) -> None:
        with self._starting:
            if self._closed:
                raise EngineStopped("was stopped")
            if seat in self._workers:
                self._workers[seat].close()
            worker = self._workers[seat] = WorkerProcess(threads, self._scratch, self._settings.show_output)
        load = Load(self._settings.plugin_files, sys.path, cloudpickle.dumps(self._reader), threads)
        if isinstance(failure := worker.ask(load, LOAD_TIMEOUT), Failure):
            raise EngineStopped(f"could not be loaded: {failure.message}")
        if self._warm_up_is_safe:
            # An engine is judged on the user's pages, so a failure on ours only ends warming up.
            worker.ask(WarmUp(), self._settings.timeout)
            self._warm_up_is_safe &= worker.alive

    def _kill(self) -> None:
        with self._starting:
            self._closed = True
            for worker in self._workers.values():
                worker.kill()

    def close(self) -> None:
        self._kill()
        for worker in self._workers.values():
            worker.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
