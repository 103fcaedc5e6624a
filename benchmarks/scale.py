"""`score` on ten thousand and a hundred thousand documents, and the host's own cost for each page."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil

import ocrbench
from benchmarks.bench import OCRBENCH, Bench, Figure, command_seconds, fastest

IDLE_ENGINE = """import ocrbench
class Idle(ocrbench.Engine):
    name = "idle"
    def read(self, page, example=None):
        return ocrbench.Reading("")
@ocrbench.hookimpl
def ocrbench_engines():
    return [Idle]
"""
IDLE_PAGES = 2_000


def measure(bench: Bench) -> Iterator[Figure]:
    for count in (10_000, 100_000):
        folder = bench.scratch / f"scale-{count}"
        write_texts(folder, bench.text_pairs(), count)
        command = [*OCRBENCH, "score", folder / "truth.jsonl", folder / "read.jsonl", "--out", folder / "run"]
        seconds, megabytes = seconds_and_megabytes(command)
        yield Figure(f"score, {count:,} documents", seconds)
        yield Figure(f"score, {count:,} documents: memory of all processes", megabytes, "MB")
    yield from later_commands(bench.scratch / "scale-10000" / "run")
    yield _host_cost(bench)


def later_commands(run: Path) -> Iterator[Figure]:
    baseline = run.with_name("baseline.json")
    for name, options in {
        "baseline": ["--out", baseline],
        "check": ["--baseline", baseline],
        "extract": [],
    }.items():
        yield Figure(f"{name}, 10,000 documents", command_seconds(*OCRBENCH, name, run, *options))


def write_texts(folder: Path, pairs: list[tuple[str, str]], count: int) -> None:
    """Real truths and readings, each numbered so that no two documents are the same."""
    folder.mkdir()
    with (folder / "truth.jsonl").open("w") as truths, (folder / "read.jsonl").open("w") as readings:
        for number, (truth, reading) in enumerate(islice(cycle(pairs), count)):
            name, heading = f"d{number}", f"MRN {number:07}\n"
            row = {"doc_id": name, "subset": f"ward {number % 6}", "ground_truth": heading + truth}
            print(json.dumps(row), file=truths)
            print(json.dumps({"doc_id": name, "text": heading + reading}), file=readings)


def seconds_and_megabytes(command: list[object]) -> tuple[float, float]:
    """The peak is of the command and its children together, sampled five times a second."""
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
        time.sleep(0.2)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def _host_cost(bench: Bench) -> Figure:
    """Start-up, scoring and the report are all counted."""
    folder = bench.scratch / "idle"
    folder.mkdir()
    (folder / "idle.py").write_text(IDLE_ENGINE)
    scanned = [(one.scan.read_bytes(), one.truth) for one in bench.documents if one.scan]
    for number, (scan, truth) in enumerate(islice(cycle(scanned), IDLE_PAGES)):
        # What follows an image's end is ignored, but makes each page a different one.
        (folder / f"{number}.jpg").write_bytes(scan + b"%d" % number)
        (folder / f"{number}.txt").write_text(truth, "utf-8")

    decoding = fastest(lambda: [sum(1 for _ in ocrbench.decode_pages(scan)) for scan, _ in scanned], 1)
    command = [*OCRBENCH, "run", folder, "-e", "idle", "--plugin", folder / "idle.py", "--workers", 1]
    each = command_seconds(*command, "--out", bench.scratch / "idle-run") / IDLE_PAGES
    return Figure("an idle engine: a page, beyond decoding it", 1000 * (each - decoding / len(scanned)), "ms")
