"""Follows docs/add-an-engine.md in a new environment that has ocrbench from its wheel."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import ocrbench
from small_forms import REGIMES, overall_rows

ROOT = Path(__file__).parents[1]


@pytest.fixture
def shell(tmp_path):
    """Runs a command in the new environment, which borrows third-party packages so as to need no network."""
    pytest.importorskip("editables")
    builders = pytest.importorskip("hatchling.builders.wheel")
    (wheel,) = builders.WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    home = tmp_path / "environment"
    venv.create(home, with_pip=True, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": str(home)}))
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "PYTEST"))
    }
    variables |= {
        "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "PIP_NO_INDEX": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one backwards
        "OMP_THREAD_LIMIT": "1",
    }

    def run(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=variables, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
        return done.stdout

    run("python", "-m", "pip", "install", "--no-deps", "--ignore-installed", "--no-compile", wheel)
    assert run("python", "-c", "import ocrbench; print(ocrbench.__file__)").startswith(str(site))
    return run


@pytest.mark.skipif(sys.platform == "win32" or not shutil.which("tesseract"), reason="needs tesseract")
def test_the_page_works_as_written(shell, tmp_path):
    page = (ROOT / "docs/add-an-engine.md").read_text("utf-8")
    printed = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.DOTALL | re.MULTILINE):
        if language == "python":
            file = tmp_path / block.partition("\n")[0].removeprefix("# ")
            assert len(file.read_text().splitlines()) < 25
            file.write_text(block)
        else:
            printed |= {line: shell(*shlex.split(line)) for line in block.splitlines()}
    assert "my-ocr" in printed["ocrbench plugins"]
    assert "1 passed" in printed["python -m pytest ocrbench-my-ocr"]
    assert overall_rows(tmp_path / "first-run", "my-ocr")["0-shot"]["word_f1"] > 0.8
    rows = overall_rows(tmp_path / "second-run", "my-ocr:psm=4")
    assert set(rows) == REGIMES
    assert rows["0-shot"]["word_f1"] > 0.8


@pytest.mark.parametrize("name", ["", "My OCR", "9lives", "../up", "a:b", 'a"b', "ocr-", "ocr\n", "a" * 41])
def test_unusable_names_are_refused(name, tmp_path):
    with pytest.raises(ocrbench.InputError, match="cannot name an engine"):
        ocrbench.create_engine_package(name, tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", ["tesseract", "rapidocr_tuned", "rules", "copy-exemplar"])
def test_names_in_use_are_refused(name, tmp_path):
    with pytest.raises(ocrbench.InputError, match="is taken"):
        ocrbench.create_engine_package(name, tmp_path)


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "pyproject.toml").write_text("mine")
    with pytest.raises(ocrbench.InputError, match="would be overwritten"):
        ocrbench.create_engine_package("my-ocr", tmp_path)
    with pytest.raises(ocrbench.InputError, match="cannot be written"):
        ocrbench.create_engine_package("my-ocr", tmp_path / "pyproject.toml")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"pyproject.toml": "mine"}
