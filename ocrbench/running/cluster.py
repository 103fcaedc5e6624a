"""The back end that reads on a Dask cluster. It shares no file with it: all travels with each page."""

import logging
import time
import uuid
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from functools import cached_property
from typing import Any

import cloudpickle

from ocrbench.components import pip_install
from ocrbench.errors import InputError
from ocrbench.plugin_files import module_name, with_local_imports
from ocrbench.readers import Reader
from ocrbench.running import cluster_worker
from ocrbench.running.crew import EngineStopped
from ocrbench.running.pool import SECONDS_BETWEEN_LOOKS, PoolSettings
from ocrbench.running.worker import Failure
from ocrbench.store import Attempt

log = logging.getLogger("ocrbench")

GPU = "GPU"
CONNECT_TIMEOUT = 10


def connect(address: str) -> Any:
    """A Dask client. Certificates for `tls://` come from Dask's own configuration."""
    try:
        import distributed
    except ImportError:
        raise InputError(f"--scheduler needs Dask. To fix it: {pip_install('distributed')}") from None
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("give the scheduler's address, such as tls://HOST:8786")
    # In two steps: a client that failed to start must be closed, or it holds up Python's exit.
    client = distributed.Client.__new__(distributed.Client)
    try:
        distributed.Client.__init__(
            client, address, timeout=CONNECT_TIMEOUT, set_as_default=False, direct_to_workers=False
        )
    except Exception as error:  # a bad address, a closed port and a refused certificate have no common class
        with suppress(Exception):
            client.close()
        raise InputError(f"the Dask scheduler at {address} cannot be reached: {error}") from error
    return client


def require_reachable(address: str | None) -> None:
    if address is not None:
        connect(address).close()


class ClusterBackEnd:
    def __init__(self, reader: Reader, settings: PoolSettings, address: str) -> None:
        self._engine, self._limit, self._address = reader.engine, settings.workers, address
        self._plan = cluster_worker.Plan(
            name=uuid.uuid4().hex,
            plugins={
                module_name(file): {
                    source.relative_to(file.parent).as_posix(): source.read_bytes()
                    for source in with_local_imports(file)
                }
                for file in settings.plugin_files
            },
            pickled_reader=cloudpickle.dumps(reader),
            uses_gpu=reader.engine.uses_gpu,
            timeout=settings.timeout,
            show_output=settings.show_output,
        )
        self._cleanup = ExitStack()
        self._resources: dict[str, int] = {}
        self._capacity, self._looked_at, self._is_waiting = 0, -SECONDS_BETWEEN_LOOKS, False

    @cached_property
    def _client(self) -> Any:
        import dask

        client = self._cleanup.enter_context(connect(self._address))
        self._cleanup.callback(client.run, cluster_worker.dismiss, self._plan.name, on_error="ignore")
        # A scan is meant to be inside its task.
        self._cleanup.enter_context(
            dask.config.set({"distributed.admin.large-graph-warning-threshold": "2GB"})
        )
        return client

    def capacity(self, unread: int) -> int:
        # Workers come and go, as on a batch queue.
        if time.monotonic() - self._looked_at >= SECONDS_BETWEEN_LOOKS:
            self._capacity, self._looked_at = self._capacity_of(self._workers()), time.monotonic()
        return self._capacity

    def _workers(self) -> list[dict[str, Any]]:
        try:
            workers = self._client.sync(self._client.scheduler.identity, n_workers=-1)["workers"]
        except Exception as error:
            raise self._lost(error) from error
        if not workers and not self._is_waiting:
            log.warning("waiting for a worker to join %s", self._address)
        self._is_waiting = not workers
        return list(workers.values())

    def _capacity_of(self, workers: list[dict[str, Any]]) -> int:
        if self._engine.uses_gpu:
            with_gpu = [worker for worker in workers if worker["resources"].get(GPU, 0) >= 1]
            self._resources = {GPU: 1} if with_gpu else {}
            room = copies = len(with_gpu or workers)
        else:
            room = sum(worker["nthreads"] for worker in workers)
            copies = self._engine.workers(room)
        limit = self._limit or copies
        # Where only the cluster limits it, a second page waits at each worker while the first is read.
        return max(1, limit if self._limit or limit != room else 2 * limit)

    def submit(self, request: bytes) -> Future[Attempt | Failure]:
        executor = self._client.get_executor(pure=False, resources=self._resources or None)
        try:
            future: Future[Attempt | Failure] = executor.submit(cluster_worker.read_page, self._plan, request)
        except Exception as error:
            raise self._lost(error) from error
        return future

    def outcome(self, finished: Future[Attempt | Failure]) -> Attempt | Failure:
        from distributed import KilledWorker

        try:
            outcome = finished.result()
        except KilledWorker:
            return Failure("several of the cluster's workers died while reading it")
        except Exception as error:
            raise self._lost(error) from error
        if isinstance(outcome, EngineStopped):
            raise outcome
        return outcome

    def _lost(self, error: Exception) -> EngineStopped:
        return EngineStopped(f"cannot go on at {self._address} ({type(error).__name__}: {error})")

    def close(self) -> None:
        with suppress(Exception):  # the scheduler may be gone, and then its workers tidy up by themselves
            self._cleanup.close()
