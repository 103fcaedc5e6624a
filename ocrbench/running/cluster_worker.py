"""What runs inside a Dask worker. The engine is in processes of its own there, as on one machine."""

import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

from ocrbench.running.crew import Crew, EngineStopped
from ocrbench.running.worker import Failure, Load
from ocrbench.store import Attempt

# A host that was killed cannot dismiss its engine, which may hold gigabytes.
IDLE_SECONDS = 300.0


@dataclass(frozen=True)
class Plan:
    """One engine in one run. `plugins` holds each plugin's files by relative path, its own file first."""

    name: str
    plugins: dict[str, dict[str, bytes]]
    pickled_reader: bytes
    uses_gpu: bool
    timeout: float
    show_output: bool

    def __repr__(self) -> str:
        return f"Plan({self.name})"


@dataclass
class _Engagement:
    crew: Crew
    pages_in_hand: int = 0
    idle_timer: threading.Timer | None = None


_engagements: dict[str, _Engagement] = {}
_lock = threading.RLock()


def read_page(plan: Plan, request: bytes) -> Attempt | Failure | EngineStopped:
    """Errors are returned: Dask logs the arguments of a task that raises, and these hold a page."""
    from distributed import get_worker

    worker = get_worker()
    try:
        with _lock:
            if plan.name not in _engagements:
                _engagements[plan.name] = _Engagement(
                    _crew(plan, worker.state.nthreads, worker.local_directory)
                )
            engagement = _engagements[plan.name]
            engagement.pages_in_hand += 1
        try:
            return engagement.crew.read(request)
        finally:
            _release(plan.name, engagement)
    except Exception as error:
        return EngineStopped(f"{error} (on the worker {worker.address})")


def dismiss(name: str, *, only_if_idle: bool = False) -> None:
    with _lock:
        if (engagement := _engagements.get(name)) and not (only_if_idle and engagement.pages_in_hand):
            _engagements.pop(name).crew.close()


def _release(name: str, engagement: _Engagement) -> None:
    with _lock:
        engagement.pages_in_hand -= 1
        if engagement.idle_timer:
            engagement.idle_timer.cancel()
        engagement.idle_timer = threading.Timer(IDLE_SECONDS, dismiss, [name], {"only_if_idle": True})
        engagement.idle_timer.daemon = True
        engagement.idle_timer.start()


def _crew(plan: Plan, cores: int, folder: str) -> Crew:
    scratch = Path(tempfile.mkdtemp(prefix="ocrbench-", dir=folder))
    for name, files in plan.plugins.items():
        for relative, source in files.items():
            (scratch / name / relative).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name / relative).write_bytes(source)
    plugin_files = {name: scratch / name / next(iter(files)) for name, files in plan.plugins.items()}
    size = 1 if plan.uses_gpu else cores
    load = Load(plugin_files, sys.path, plan.pickled_reader, cores // size, is_elsewhere=True)
    return Crew(load, size, plan.timeout, scratch, plan.show_output)
