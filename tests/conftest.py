import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import ocrbench

pytest_plugins = ["pytester"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


def pytest_runtest_setup(item):
    if item.get_closest_marker("models") and os.environ.get("OCRBENCH_TEST_MODELS") != "1":
        pytest.skip("downloads a model: set OCRBENCH_TEST_MODELS=1")


@pytest.fixture(scope="session")
def shared():
    """Reference data that is kept beside the checkout, not in it."""
    if not SHARED.is_dir():
        pytest.skip("no reference data beside the checkout")
    return SHARED


@pytest.fixture
def cli(tmp_path):
    """Runs the real command in a scratch folder."""

    def run(*arguments, **options):
        command = [sys.executable, "-P", "-m", "ocrbench", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def unavailable():
    """Skips a test that needs a missing program. `.ci/run` installs them all, so there it fails."""
    return pytest.fail if os.environ.get("OCRBENCH_REQUIRE_PROGRAMS") else pytest.skip


@pytest.fixture(scope="session")
def require_engine(unavailable):
    def require(name):
        problem = ocrbench.Registry.discover().classes(ocrbench.Engine)[name].problem()
        if problem:
            unavailable(f"{name}: {problem.reason}")

    return require
