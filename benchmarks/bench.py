"""What the benchmarks share: the pages, and whole commands timed once each."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import loky

import ocrbench
from ocrbench.datasets.selection import select_documents

OCRBENCH = (sys.executable, "-m", "ocrbench")


@dataclass(frozen=True)
class Figure:
    """Our measurement and, where there is one, a peer's. Less is better in both."""

    what: str
    ours: float
    unit: str = "s"
    peer: float | None = None
    peer_name: str = ""

    def __str__(self) -> str:
        line = f"{self.what:58} {self.ours:9.3f} {self.unit}"
        if self.peer is None:
            return line
        return f"{line:74} {self.peer / self.ours:5.2f}x  {self.peer_name}: {self.peer:.3f} {self.unit}"


@dataclass(frozen=True)
class Timed:
    """A whole command's wall time, and what it read for each document."""

    seconds: float
    texts: dict[str, str]
    folder: Path


def fastest(action: Callable[[], object], repeats: int = 5) -> float:
    """The least wall time of several, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def command_seconds(*command: object, repeats: int = 1, cwd: Path | None = None) -> float:
    words = [str(word) for word in command]
    return fastest(lambda: subprocess.run(words, cwd=cwd, check=True, capture_output=True), repeats)


class Bench:
    def __init__(self, dataset: Path, limit: int | None, scratch: Path) -> None:
        self.dataset, self.limit, self.scratch = dataset, limit, scratch
        self.documents = select_documents(ocrbench.open_dataset(dataset), limit=limit)
        self.cores: int = loky.cpu_count()
        self._timed: dict[tuple[str, ...], Timed] = {}

    def run_command(self, engine: str, folder: Path, *options: str) -> list[object]:
        limit = ["--limit", self.limit] if self.limit else []
        return [*OCRBENCH, "run", self.dataset, "-e", engine, *limit, "--out", folder, *options]

    def ours(self, engine: str, options: tuple[str, ...] = ("--regime", "0-shot")) -> Timed:
        """`ocrbench run`, report included, into a new folder."""
        if (key := ("ours", engine, *options)) not in self._timed:
            folder = self.scratch / f"run-{len(self._timed)}"
            seconds = command_seconds(*self.run_command(engine, folder, *options))
            rows = map(json.loads, (folder / "documents.jsonl").read_text().splitlines())
            texts = {row["doc_id"]: row["text"] for row in rows if row["regime"] == "0-shot"}
            self._timed[key] = Timed(seconds, texts, folder)
        return self._timed[key]

    def peer(self, library: str) -> Timed:
        """The script an expert would write for "pytesseract" or "rapidocr"."""
        if (key := ("peer", library)) not in self._timed:
            pages, texts = self.scratch / "pages.json", self.scratch / f"{library}.json"
            scans = ((each.scan, each.truth) for each in self.documents)
            listed = [(str(scan.path), truth) for scan, truth in scans if isinstance(scan, ocrbench.ScanFile)]
            pages.write_text(json.dumps(listed))
            script = Path(__file__).with_name("expert_script.py")
            seconds = command_seconds(sys.executable, "-P", script, library, self.cores, pages, texts)
            read = zip((each.doc_id for each in self.documents), json.loads(texts.read_text()), strict=True)
            self._timed[key] = Timed(seconds, dict(read), self.scratch)
        return self._timed[key]

    def text_pairs(self) -> list[tuple[str, str]]:
        """Each truth with Tesseract's reading of it, for benchmarks of text alone."""
        texts = self.ours("tesserocr").texts
        return [(document.truth, texts[document.doc_id]) for document in self.documents]


def differing(ours: Timed, peer: Timed) -> int:
    return sum(text.split() != peer.texts[doc_id].split() for doc_id, text in ours.texts.items())
