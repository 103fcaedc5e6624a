"""One engine's worker processes on one machine: started on first use, and replaced when they die."""

import queue
import shutil
import threading
from pathlib import Path

import cloudpickle

from ocrbench.errors import OcrbenchError
from ocrbench.running.process import WorkerProcess
from ocrbench.running.worker import Failure, Load, WarmUp
from ocrbench.store import Attempt

# Loading may download a model.
LOAD_TIMEOUT = 3600.0


class EngineStopped(OcrbenchError):
    """An engine cannot go on. The run's other engines can."""


class Crew:
    """At most `size` pages are read at once. `scratch` is its own folder, and is removed at `close`."""

    def __init__(self, load: Load, size: int, timeout: float, scratch: Path, show_output: bool) -> None:
        self._load, self._timeout = load, timeout
        self._scratch, self._show_output = scratch, show_output
        self._workers: dict[int, WorkerProcess] = {}
        # Last in, first out: a seat whose engine is loaded comes before one that was never used.
        self._free_seats: queue.LifoQueue[int] = queue.LifoQueue()
        for seat in range(size):
            self._free_seats.put(seat)
        self._starting = threading.Lock()
        self._stopped: str | None = None
        self._warm_up_is_safe = True

    def read(self, request: bytes) -> Attempt | Failure:
        """The answer to a pickled `Read`. Safe from any thread. Raises EngineStopped."""
        seat = self._free_seats.get()
        try:
            while seat not in self._workers or not self._workers[seat].alive:
                self._start(seat)
            reply = self._workers[seat].ask(request, self._timeout)
        finally:
            self._free_seats.put(seat)
        assert reply is not None
        return reply

    def _start(self, seat: int) -> None:
        with self._starting:
            if self._stopped:
                raise EngineStopped(self._stopped)
            if seat in self._workers:
                self._workers[seat].close()
            self._scratch.mkdir(mode=0o700, exist_ok=True)
            worker = self._workers[seat] = WorkerProcess(self._load.threads, self._scratch, self._show_output)
        if isinstance(failure := worker.ask(cloudpickle.dumps(self._load), LOAD_TIMEOUT), Failure):
            raise EngineStopped(self.stop(f"could not be loaded: {failure.message}"))
        if self._warm_up_is_safe:
            # An engine is judged on the user's pages, so a failure on ours only ends warming up.
            worker.ask(cloudpickle.dumps(WarmUp()), self._timeout)
            self._warm_up_is_safe &= worker.alive

    def stop(self, reason: str = "was stopped") -> str:
        """Kill the workers, so that every `read` returns. Gives the first reason that there was to."""
        with self._starting:
            self._stopped = self._stopped or reason
            for worker in self._workers.values():
                worker.kill()
            return self._stopped

    def close(self) -> None:
        self.stop()
        for worker in self._workers.values():
            worker.close()
        shutil.rmtree(self._scratch, ignore_errors=True)
