"""A real plugin whose engine reads text that `sample_pages` wrote into pixels, and misbehaves on request."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import ocrbench


def hidden_text(page):
    return page.image.convert("L").tobytes().partition(b"\xff")[0].decode(errors="replace")


class Pixels(ocrbench.Engine):
    """Reads each page's pixels as UTF-8."""

    name = "pixels"

    class Options(ocrbench.Options):
        swap: str = ""
        pause: float = 0

    def fingerprint(self):
        return {"pixels": os.environ.get("PIXELS_VERSION", "1.0")}

    def load(self, threads):
        self._log(f"load {threads} {os.environ['OMP_NUM_THREADS']}")

    def warm_up(self, page):
        self._log("warm")

    def _log(self, line):
        if log := os.environ.get("PIXELS_LOG"):
            with Path(log).open("a") as file:
                file.write(line + "\n")

    def read(self, page, example=None):
        text = hidden_text(page)
        time.sleep(self.options.pause)
        if not os.environ.get("PIXELS_MENDED"):
            self._misbehave(text)
        self._log(f"read {text!r}")
        # From the environment too: a change that no fingerprint can see.
        for swap in filter(None, (self.options.swap, os.environ.get("PIXELS_SWAP"))):
            text = text.replace(*swap.split(">", 1))
        return ocrbench.Reading(text)

    def _misbehave(self, text):
        if "HANG" in text:
            child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"])
            self._log(f"child {child.pid}")
            child.wait()
        if "SEGFAULT" in text:
            ctypes.string_at(0)
        if "OUT-OF-MEMORY" in text:
            os.kill(os.getpid(), signal.SIGKILL)
        if os.environ.get("PIXELS_RAISE", "RAISE") in text:
            raise RuntimeError("the licence server is down")
        if "FLOOD" in text:
            os.write(1, b"noise" * 2_000_000)


class Parrot(Pixels):
    """Takes an example and, given one, returns it."""

    name = "parrot"
    takes_example = True

    def read(self, page, example=None):
        if example and not os.environ.get("PIXELS_MENDED"):
            assert hidden_text(example.pages[0]) == example.truth
            return ocrbench.Reading(
                example.truth, flags=(ocrbench.CUT_OFF,), usage=ocrbench.Usage(10, 5, 0.5)
            )
        return super().read(page)


class Unloadable(Pixels):
    name = "unloadable"

    def load(self, threads):
        raise FileNotFoundError("weights.bin")


class Erase(ocrbench.Artifact):
    """Overwrites the first characters."""

    name = "erase"
    severity = ocrbench.Severity("characters", "characters", (0, 4, 20))

    class Options(ocrbench.Options):
        characters: int = 4

    def apply(self, page):
        image = page.image.copy()
        image.paste(ord("#"), (0, 0, self.options.characters, 1))
        return ocrbench.Page(image, page.dpi)


@ocrbench.hookimpl
def ocrbench_engines():
    return [Pixels, Parrot, Unloadable]


@ocrbench.hookimpl
def ocrbench_filters():
    return [Erase]
