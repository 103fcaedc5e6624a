"""Start-up costs, the demo, and the pytest gate."""

import sys
from collections.abc import Iterator

from benchmarks.bench import OCRBENCH, Bench, Figure, command_seconds

PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider")
GATE = """import pytest
@pytest.mark.ocrbench("demo", "tesserocr")
def test_ocr(ocr):
    ocr.assert_no_regression()
"""


def measure(bench: Bench) -> Iterator[Figure]:
    yield Figure("ocrbench --help", command_seconds(*OCRBENCH, "--help", repeats=5))
    yield Figure("ocrbench demo", command_seconds(*OCRBENCH, "demo", "--out", bench.scratch / "demo"))

    project = bench.scratch / "project"
    project.mkdir()
    (project / "test_plain.py").write_text("def test_plain(): pass\n")
    loaded, absent = (
        command_seconds(*PYTEST, *flag, repeats=9, cwd=project) for flag in ([], ["-p", "no:ocrbench"])
    )
    yield Figure("pytest on one plain test", loaded, "s", absent, "without the plugin")

    (project / "test_gate.py").write_text(GATE)
    command_seconds(*PYTEST, "--ocrbench-update", cwd=project)
    same = command_seconds(*OCRBENCH, "run", "demo", "-e", "tesserocr", "--out", bench.scratch / "gate")
    yield Figure(
        "pytest gate on the demo suite", command_seconds(*PYTEST, cwd=project), "s", same, "ocrbench run"
    )
