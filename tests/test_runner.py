import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import ocrbench
from sample_pages import PLUGIN, coded_page, document_rows, write_folder, write_notes, write_templated
from waiting import wait_until


@pytest.fixture
def log(tmp_path, monkeypatch):
    """What the plugin has done since the last look."""
    file = tmp_path / "log"
    file.touch()
    monkeypatch.setenv("PIXELS_LOG", str(file))

    def take(kind):
        lines = [line.partition(" ")[2] for line in file.read_text().splitlines() if line.startswith(kind)]
        file.write_text("")
        return lines

    return take


@pytest.fixture
def run(tmp_path):
    def run(dataset, engines="pixels", **settings):
        return ocrbench.run(dataset, engines, **{"plugins": [PLUGIN], "out": tmp_path / "run"} | settings)

    return run


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return bool(state.strip()) and "Z" not in state


def test_a_fault_costs_that_page_only_and_is_retried(tmp_path, run, log, monkeypatch):
    faults = ["HANG", "SEGFAULT", "OUT-OF-MEMORY", "RAISE"]
    pages = write_folder(
        tmp_path / "pages", {name: f"{name} ink" for name in [*faults, "FLOOD", "a", "cut"]} | {"blank": ""}
    )
    (pages / "cut.png").write_bytes((pages / "cut.png").read_bytes()[:70])
    first = run(pages, timeout=3)
    rows = {row["doc_id"]: row for row in document_rows(first.folder)}
    causes = dict(
        zip(faults, ["timed out after 3 s", "Segmentation", "memory", "licence server"], strict=True)
    )
    for name, cause in (causes | {"cut": "cut.png cannot be decoded"}).items():
        assert (rows[name]["status"], rows[name]["wer"]) == ("failed", 1) and cause in rows[name]["error"]
    assert [rows[name]["status"] for name in ("FLOOD", "a", "blank")] == ["ok"] * 3
    assert not first.complete and first.result("pixels")["failed"] == 5
    (child,) = log("child")
    wait_until(lambda: not is_running(child))

    monkeypatch.setenv("PIXELS_MENDED", "1")
    assert run(pages).result("pixels")["failed"] == 1
    assert sorted(log("read")) == sorted(repr(f"{name} ink") for name in faults)


def test_each_page_of_a_document_has_its_own_time_limit(tmp_path, run):
    pages = write_folder(tmp_path / "pages", {"fax": "a b c d e f"})
    (pages / "fax.png").unlink()
    coded_page("a").save(
        pages / "fax.tif", save_all=True, append_images=[coded_page(text) for text in "bcdef"]
    )
    result = run(pages, "pixels:pause=0.5", timeout=2.5).result("pixels:pause=0.5")
    assert (result["failed"], result["wer"]) == (0, 0) and 0.5 <= result["seconds_per_page"] < 2.5


def test_each_worker_loads_once_and_shares_the_cores(tmp_path, run, log):
    run(write_notes(tmp_path / "pages", count=20), "pixels:pause=0.01", workers=1)
    (loaded,) = log("load")
    run(tmp_path / "pages", "pixels:pause=0.1", workers=2)
    halved = max(1, int(loaded.split()[0]) // 2)
    assert log("load") in ([f"{halved} {halved}"] * 2, [loaded] * 2 * ("OMP_NUM_THREADS" in os.environ))


def test_an_engine_that_cannot_read_stops_and_the_others_go_on(tmp_path, cli):
    pages = write_folder(tmp_path / "pages", {f"p{n}": f"RAISE {n}" for n in range(30)})
    (tmp_path / "fine.py").write_text(
        PLUGIN.read_text().replace("RAISE", "none").replace('name = "', 'name = "fine-')
    )
    engines = ["-e", "pixels", "-e", "unloadable", "-e", "fine-pixels"]
    done = cli("run", pages, *engines, "--plugin", PLUGIN, "--plugin", "fine.py", "--out", "run")
    assert done.returncode == 1 and "licence server is down" in done.stdout and "weights.bin" in done.stdout
    assert {row["engine"] for row in document_rows(tmp_path / "run")} == {"fine-pixels"}


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_resumes_where_it_was(tmp_path, run, log, stop):
    pages, engine = write_notes(tmp_path / "pages", ["poor"], 20), "pixels:pause=0.15,swap=dry>wry"
    arguments = ["run", pages, "-e", engine, "--plugin", PLUGIN, "--workers", "2", "--out", tmp_path / "run"]
    process = subprocess.Popen(
        [sys.executable, "-m", "ocrbench", *arguments],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: (tmp_path / "log").read_text().count("read ") >= 6)
    process.send_signal(stop)
    _, errors = process.communicate(timeout=60)
    if stop == signal.SIGINT:
        assert process.returncode == 130 and "same command resumes" in errors and "Traceback" not in errors
    wait_until(lambda: not list((tmp_path / "run").glob(".scratch/*")))
    with closing(sqlite3.connect(tmp_path / "run/run.db")) as store:
        (saved,) = store.execute("SELECT count(*) FROM readings").fetchone()
    log("read")

    resumed = run(pages, engine)
    assert 0 < saved < 20 and len(log("read")) == 20 - saved
    unbroken = run(pages, engine, out=tmp_path / "unbroken")
    assert resumed.result(engine) | {"seconds_per_page": 0} == unbroken.result(engine) | {
        "seconds_per_page": 0
    }


def test_a_reading_is_reused_only_while_nothing_that_shapes_it_changed(tmp_path, run, log):
    pages, plugin = (
        write_folder(tmp_path / "pages", {"a": "one", "b": "two"}),
        Path(shutil.copy(PLUGIN, tmp_path)),
    )

    def reads(**settings):
        result = run(pages, plugins=[plugin], **settings).result("pixels")
        return len(log("read")), result["word_errors"]

    assert reads() == (2, 0)
    assert reads() == (0, 0)
    (pages / "a.txt").write_text("won")
    assert reads() == (0, 1)
    coded_page("won").save(pages / "a.png")
    assert reads() == (1, 0)
    plugin.write_text(plugin.read_text().replace("Reading(text)", "Reading(text.upper())"))
    assert reads() == (2, 2)
    assert reads(profile="lenient") == (0, 0)
    assert reads(fresh=True) == (2, 2)


def test_engines_add_up_and_none_keeps_a_reading_of_an_older_scan(tmp_path, run):
    pages = write_folder(tmp_path / "pages", {"a": "one", "b": "two"})
    run(pages)
    write_folder(pages, {"b": "three"})
    both = run(pages, "parrot")
    assert both.complete and (both.result("pixels")["missing"], both.result("parrot")["wer"]) == (1, 0)


def test_a_run_folder_is_private_and_guards_what_it_holds(tmp_path, run):
    pages = write_folder(tmp_path / "pages", {"a": "one"})
    folder = run(pages).folder
    assert not any(path.stat().st_mode & 0o077 for path in [folder, *folder.iterdir()])
    with pytest.raises(ocrbench.InputError, match="another dataset"):
        run(write_folder(tmp_path / "other", {"a": "two"}))
    (pages / "documents.csv").write_text("mine")
    with pytest.raises(ocrbench.InputError, match="would be overwritten"):
        run(pages, out=pages)


def test_three_regimes_read_each_page_once_for_a_classical_engine(tmp_path, run, log):
    done = run(write_templated(tmp_path / "pages", ["normal"]))
    assert len(log("read")) == 6
    for regime in ("1-shot-homogeneous", "1-shot-heterogeneous"):
        ours, control = done.result("pixels", regime), done.result("copy-exemplar", regime)
        assert (ours["shots"], ours["documents"], ours["wer"], ours["leaked_documents"]) == (
            "adapter",
            4,
            0,
            0,
        )
        assert control["leaked_documents"] == 4
    assert done.complete and not done.summary["cautions"] and not done.summary["verdicts"]


def test_a_model_that_returns_the_exemplar_is_caught(tmp_path, run):
    done = run(write_templated(tmp_path / "pages", ["normal"]), "parrot")
    result = done.result("parrot", "1-shot-homogeneous")
    assert (result["shots"], result["leaked_documents"], result["cost"]) == ("native", 4, 2)
    assert {caution["kind"] for caution in done.summary["cautions"]} == {"leak", "cut-off"}


def test_a_0_shot_reading_is_not_passed_off_as_1_shot(tmp_path, run):
    pages = write_templated(tmp_path / "pages", ["normal"], templates=1)
    coded_page("RAISE").save(pages / "normal/t1s1.png")
    done = run(pages)
    assert (done.result("pixels")["failed"], done.result("pixels", "1-shot-homogeneous")["failed"]) == (0, 2)
