"""The host's handle on one worker process.

It is a plain subprocess, since process pools import the user's script again, set thread limits too late,
and leave an engine's own children running after a timeout.
"""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

from ocrbench.running.worker import Failure, PageDone
from ocrbench.store import Attempt

THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
    "RAYON_NUM_THREADS",
)
# glibc otherwise hands each page's big buffers back to the system, and faults them in again for the next.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**30)}


class WorkerProcess:
    def __init__(self, threads: int, scratch_parent: Path, show_output: bool) -> None:
        self._scratch = tempfile.mkdtemp(dir=scratch_parent.absolute())
        limits = dict.fromkeys(THREAD_VARIABLES, str(threads))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", "from ocrbench.running.worker import main; main()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if show_output else subprocess.DEVNULL,
            env=os.environ | KEEP_MEMORY | limits | {"TMPDIR": self._scratch},
            start_new_session=True,
        )
        self.alive = True

    def ask(self, request: bytes, timeout: float) -> Attempt | Failure | None:
        """The reply to a pickled request. A hang or death is a failure, and leaves it not `alive`."""
        inbox, outbox = self._process.stdin, self._process.stdout
        assert inbox and outbox
        timed_out = threading.Event()

        def expire() -> None:
            timed_out.set()
            self.kill()

        unsent: bytes | None = request
        while True:
            timer = threading.Timer(timeout, expire)
            timer.daemon = True
            timer.start()
            try:
                if unsent:
                    pickle.dump(unsent, inbox)
                    inbox.flush()
                    unsent = None
                reply: Attempt | Failure | PageDone | None = pickle.load(outbox)
            except (EOFError, OSError, pickle.UnpicklingError):
                self.kill()
                return Failure(
                    f"timed out after {timeout:g} s" if timed_out.is_set() else self._cause_of_death()
                )
            finally:
                timer.cancel()
            if not isinstance(reply, PageDone):
                return reply

    def _cause_of_death(self) -> str:
        status = self._process.wait()
        if status >= 0:
            return f"the engine ended its process with status {status}"
        if -status == signal.SIGKILL:
            return "the engine was killed, most likely for lack of memory: try fewer --workers"
        return f"the engine crashed: {signal.strsignal(-status)}"

    def kill(self) -> None:
        """End it, and whatever it started. Safe from any thread."""
        if not self.alive:
            return
        self.alive = False
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.pid, signal.SIGKILL)

    def close(self) -> None:
        self.kill()
        with suppress(OSError), self._process:  # closes the pipes and waits
            pass
        shutil.rmtree(self._scratch, ignore_errors=True)
