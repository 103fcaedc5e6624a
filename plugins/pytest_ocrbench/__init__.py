"""The pytest plugin. It stands outside `ocrbench`, so that suites which do not use it import none of that."""

from __future__ import annotations

from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from ocrbench.pytest_plugin.results import OcrResult


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("ocrbench").addoption(
        "--ocrbench-update", action="store_true", help="write OCR baselines instead of comparing with them"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", "ocrbench(dataset, engines, ...): a test for each engine, regime and subset, through `ocr`"
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if mark := metafunc.definition.get_closest_marker("ocrbench"):
        from ocrbench.pytest_plugin.cases import parametrize

        parametrize(metafunc, mark)


@pytest.fixture
def ocr(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> OcrResult:
    """What one engine read, in one regime, of one subset of the dataset in the test's `ocrbench` mark."""
    if not hasattr(request, "param"):
        pytest.fail("the `ocr` fixture needs @pytest.mark.ocrbench(DATASET, ENGINE)", pytrace=False)
    from ocrbench.pytest_plugin.results import OcrResult

    return OcrResult(request, tmp_path_factory)


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    passed = terminalreporter.stats.get("passed", ())
    notes = [note for report in passed for name, note in report.user_properties if name == "ocrbench"]
    for note in dict.fromkeys(notes):
        terminalreporter.write_line(f"ocrbench: {note}")
