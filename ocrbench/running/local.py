"""The back end that reads on this machine's cores."""

import os
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path

import cloudpickle

from ocrbench.plugin_files import module_name
from ocrbench.readers import Reader
from ocrbench.running.crew import Crew
from ocrbench.running.pool import PoolSettings
from ocrbench.running.worker import Failure, Load
from ocrbench.store import Attempt


class LocalBackEnd:
    def __init__(self, reader: Reader, settings: PoolSettings, run_folder: Path) -> None:
        self._reader, self._settings, self._scratch = reader, settings, run_folder / ".scratch"
        self._size = 0

    def capacity(self, unread: int) -> int:
        if unread > self._size and self._size < self._wanted_size():
            self._hire(min(unread, self._wanted_size()))
        return 2 * self._size  # so that no worker waits while a reading is saved

    def _wanted_size(self) -> int:
        return self._settings.workers or max(1, self._reader.engine.workers(_cores()))

    def _hire(self, size: int) -> None:
        """Fewer pages than cores are read by fewer workers, each with more threads."""
        self.close()
        settings, own_limit = self._settings, os.environ.get("OMP_NUM_THREADS", "")
        threads = max(1, min(_cores() // size, int(own_limit) if own_limit.isdecimal() else _cores()))
        plugin_files = {module_name(file): file for file in settings.plugin_files}
        load = Load(plugin_files, sys.path, cloudpickle.dumps(self._reader), threads)
        self._crew = Crew(load, size, settings.timeout, self._scratch, settings.show_output)
        self._threads, self._size = ThreadPoolExecutor(size), size

    def submit(self, request: bytes) -> Future[Attempt | Failure]:
        return self._threads.submit(self._crew.read, request)

    def outcome(self, finished: Future[Attempt | Failure]) -> Attempt | Failure:
        return finished.result()

    def close(self) -> None:
        if self._size:
            self._crew.stop()
            self._threads.shutdown(cancel_futures=True)
            self._crew.close()


@cache
def _cores() -> int:
    from loky import cpu_count  # knows of affinity and of a container's quota

    return int(cpu_count())
