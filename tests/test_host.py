import os
import subprocess
import sys

import pytest

import ocrbench
from sample_pages import PLUGIN, document_rows, write_folder


@pytest.fixture
def pages(tmp_path):
    return write_folder(tmp_path / "pages", {"a": "red door, blue gate"})


def test_a_broken_plugin_is_reported_and_the_others_work(tmp_path, pages, cli):
    site = tmp_path / "site"
    (site / "aaa-1.dist-info").mkdir(parents=True)
    (site / "aaa-1.dist-info/METADATA").write_text("Name: aaa\nVersion: 1\n")
    (site / "aaa-1.dist-info/entry_points.txt").write_text("[ocrbench]\naaa = not_installed\n")
    (tmp_path / "bad.py").write_text("import ocrbench\n@ocrbench.hookimpl\ndef ocrbench_engines(): 1 / 0\n")
    (tmp_path / "worse.py").write_text("def (")
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = cli(
        "run",
        pages,
        "-e",
        "pixels",
        "--plugin=bad.py",
        "--plugin=worse.py",
        "--plugin",
        PLUGIN,
        env=environment,
    )
    assert done.returncode == 0 and "not_installed" in done.stderr and "ZeroDivisionError" in done.stderr
    assert "uninstall the package aaa" in cli("plugins", env=environment).stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "import ocrbench\n@ocrbench.hookimpl\ndef ocrbench_engine(): return []",
            "unknown hook 'ocrbench_engine'",
        ),
        ("def ocrbench_engines(): return []", "lacks @ocrbench.hookimpl"),
        (PLUGIN.read_text().replace('"pixels"', '"rapidocr"'), "two engines are named 'rapidocr'"),
    ],
    ids=["misspelt", "undecorated", "duplicate"],
)
def test_a_plugin_that_breaks_the_rules_is_an_error(tmp_path, source, cause):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(ocrbench.PluginError, match=cause):
        ocrbench.Registry.discover([tmp_path / "mine.py"])


def test_an_engine_that_is_not_ready_gives_the_fix(pages, cli):
    no_programs = os.environ | {"PATH": ""}
    assert "install tesseract" in cli("plugins", env=no_programs).stdout
    done = cli("run", pages, "-e", "tesseract", env=no_programs)
    assert done.returncode == 2 and "install tesseract" in done.stderr


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"engines": "pixel"}, "Did you mean pixels"),
        ({"engines": "pixels:speed=2"}, "unknown option 'speed'"),
        ({"engines": "pixels:pause=soon"}, "pause: Input should be a valid number"),
        ({"engines": "pixels:filter=polish"}, "no filter is named 'polish'"),
        ({"engines": "pixels:erase.characters=2"}, "unknown option"),
        ({"regimes": "1-shot-homogeneous"}, "needs exemplars"),
        ({"subsets": "poor"}, "no subset 'poor'"),
        ({"limit": 0}, "at least 1"),
        ({"workers": 0}, "at least 1"),
        ({"profile": "kind"}, "no profile"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(tmp_path, pages, settings, cause):
    with pytest.raises(ocrbench.InputError, match=cause):
        ocrbench.run(pages, **{"engines": "pixels"} | settings, plugins=[PLUGIN], out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_missing_tesseract_language_is_refused(tmp_path, pages, require_engine):
    require_engine("tesseract")
    with pytest.raises(ocrbench.InputError, match="tesseract-ocr-zzz"):
        ocrbench.run(pages, "tesseract:lang=eng+zzz", out=tmp_path / "run")


def test_specs_filters_and_named_engines(tmp_path, pages, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ocrbench.toml").write_text(
        '[engines.mine]\nengine = "pixels"\nfilter = "erase"\nerase.characters = 2'
    )
    specs = ["mine", "mine:swap=, blue>,,pause=0", "pixels:filter=erase,erase.characters=1"]
    run = ocrbench.run(pages, specs, plugins=[PLUGIN])
    texts = {row["engine"]: row["text"] for row in document_rows(run.folder)}
    assert [texts[spec] for spec in specs] == ["##d door, blue gate", "##d door, gate", "#ed door, blue gate"]


def test_a_plugin_file_is_known_by_the_modules_beside_it_too(tmp_path, pages, cli):
    source = PLUGIN.read_text().replace("Reading(text)", "Reading(answer())")
    (tmp_path / "mine.py").write_text(f"{source}\ndef answer():\n    from words import TEXT\n    return TEXT")
    for text in ("one", "and two"):
        (tmp_path / "words.py").write_text(f"TEXT = {text!r}")
        assert cli("run", pages, "-e", "pixels", "--plugin", "mine.py", "--out", "run").returncode == 0
        assert document_rows(tmp_path / "run")[0]["text"] == text


def test_a_script_with_no_main_guard_can_run_a_function(tmp_path, pages):
    script = (
        "import ocrbench\nprint(ocrbench.run('pages', lambda page: 'red door,').result('<lambda>')['wer'])"
    )
    (tmp_path / "script.py").write_text(script)
    assert subprocess.check_output([sys.executable, "script.py"], cwd=tmp_path, text=True) == "0.5\n"


def test_help_and_listing_load_no_heavy_library():
    def loaded(code):
        return set(
            subprocess.check_output(
                [sys.executable, "-c", f"import sys; {code}; print(*sys.modules)"], text=True
            ).split()
        )

    assert not loaded("import ocrbench.cli") & {"numpy", "pydantic", "PIL", "rich"}
    listing = loaded("import ocrbench; ocrbench.Registry.discover().statuses()")
    assert not listing & {"torch", "onnxruntime", "datasets", "openai", "transformers"}


def test_every_public_name_exists():
    assert all(getattr(ocrbench, name) is not None for name in ocrbench.__all__)
