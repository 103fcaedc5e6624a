"""The worker process: loads one engine, then reads the documents that the host sends it."""

import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

from PIL import Image, ImageDraw, ImageFont

from ocrbench.components import Filter
from ocrbench.errors import OcrbenchError, PageError
from ocrbench.pages import MAX_PIXELS, Example, Page, decode_pages
from ocrbench.plugin_files import import_file
from ocrbench.readers import Reader
from ocrbench.readings import MAX_CHARACTERS, Reading, join_pages, storable
from ocrbench.store import Attempt

LONGEST_ERROR = 2_000


@dataclass(frozen=True)
class Load:
    plugin_files: dict[str, Path]
    search_path: list[str]
    pickled_reader: bytes
    """Unpickled only once the plugin files, which may define its classes, are imported."""
    threads: int
    is_elsewhere: bool = False
    """Whether this may be another machine than the host's, with other versions installed."""


@dataclass(frozen=True)
class WarmUp:
    pass


@dataclass(frozen=True)
class Read:
    scan: bytes
    example: tuple[bytes, str] | None = None
    artifact: Filter | None = None


@dataclass(frozen=True)
class PageDone:
    """Sent between the pages of a document, so that each has its own time limit."""


@dataclass(frozen=True)
class Failure:
    message: str
    scan_at_fault: bool = False


def main() -> None:
    requests: queue.Queue[bytes] = queue.Queue()
    # The pipes move off stdin and stdout, where an engine's own reads and prints would corrupt them.
    inbox, outbox = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    threading.Thread(target=_listen, args=(inbox, requests), daemon=True).start()
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS

    def send(reply: object) -> None:
        pickle.dump(reply, outbox)
        outbox.flush()

    reader: Reader
    while True:
        pickled = requests.get()
        try:
            match pickle.loads(pickled):
                case Load() as load:
                    reader = _load(load)
                    send(None)
                case WarmUp():
                    reader.engine.warm_up(reader.prepare(_practice_page()))
                    send(None)
                case Read() as read:
                    send(_read(reader, read, lambda: send(PageDone())))
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            message = str(error) if isinstance(error, OcrbenchError) else f"{type(error).__name__}: {error}"
            send(Failure(storable(message[:LONGEST_ERROR]), isinstance(error, PageError)))


def _listen(inbox: BinaryIO, requests: queue.Queue[bytes]) -> None:
    """Pass requests on. When the host is gone, even by kill -9, leave no page and no process behind."""
    scratch = tempfile.gettempdir()
    try:
        while True:
            requests.put(pickle.load(inbox))
    finally:
        if scratch == os.environ["TMPDIR"]:
            shutil.rmtree(scratch, ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(1)


def _load(load: Load) -> Reader:
    sys.path[:] = load.search_path
    for name, file in load.plugin_files.items():
        import_file(file, name)
    reader: Reader = pickle.loads(load.pickled_reader)
    if load.is_elsewhere and (differences := list(_differences(reader.details, replace(reader).details))):
        # Its readings would be stored under the host's fingerprint.
        raise OcrbenchError(f"it is not the engine that the host has: {'; '.join(differences)}")
    reader.engine.load(load.threads)
    return reader


def _differences(hosts: object, own: object, name: str = "") -> Iterator[str]:
    if isinstance(hosts, dict) and isinstance(own, dict):
        for key in hosts | own:
            yield from _differences(hosts.get(key), own.get(key), key)
    elif hosts != own:
        yield f"{name} is {own} here and {hosts} on the host"


def _practice_page() -> Page:
    image = Image.new("RGB", (600, 200), "white")
    ImageDraw.Draw(image).text((30, 80), "Warming up 0123456789", "black", ImageFont.load_default(36))
    return Page(image, 200)


def _read(reader: Reader, request: Read, page_done: Callable[[], None]) -> Attempt:
    example = None
    if request.example:
        scan, truth = request.example
        try:
            example = Example(tuple(map(reader.prepare, decode_pages(scan))), truth)
        except PageError as error:
            raise PageError(f"has an exemplar that {error}") from error
    readings: list[Reading] = []
    seconds, length = 0.0, 0
    for page in decode_pages(request.scan):
        if readings:
            page_done()
        shown = request.artifact.apply(page) if request.artifact else page
        start = time.perf_counter()
        readings.append(reader.read(shown, example))
        seconds += time.perf_counter() - start
        if (length := length + len(readings[-1].text)) > MAX_CHARACTERS:
            raise OcrbenchError(f"the reading is longer than the limit of {MAX_CHARACTERS:,} characters")
    return Attempt(join_pages(readings), seconds, len(readings))
