"""What goes wrong around a run: each fault is named, and nothing that was read is lost."""

import ctypes
import io
import json
import resource
import sqlite3
import struct
import zipfile
import zlib
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

import ocrbench
from ocrbench.run_folder import write_run
from sample_pages import PLUGIN, document_rows, note, printed_page, write_folder, write_notes, write_templated

RUN = ("run", "pages", "-e", "pixels", "--plugin", PLUGIN, "--out", "run")


def saved_readings(folder):
    with closing(sqlite3.connect(folder / "run.db")) as store:
        return store.execute("SELECT count(*) FROM readings WHERE error IS NULL").fetchone()[0]


def with_room_for(size):
    """No file may grow past `size`, as on a disk that fills up."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def bound_by_permissions():
    """Root ignores them, unless it gives up CAP_DAC_OVERRIDE."""
    getattr(ctypes.CDLL(None), "prctl", lambda *_: None)(24, 1)


def test_a_full_disk_keeps_what_was_read_and_the_run_resumes(tmp_path, cli):
    write_notes(tmp_path / "pages", ["poor"], 60)
    full = cli(*RUN, **with_room_for(160_000))
    assert full.returncode == 1 and "run.db" in full.stderr and "full" in full.stderr
    assert 0 < (saved := saved_readings(tmp_path / "run")) < 60
    resumed = cli(*RUN)
    assert resumed.returncode == 0 and f"({saved} already read)" in resumed.stderr


def test_a_full_disk_leaves_the_last_report_whole(tmp_path, cli):
    write_notes(tmp_path / "pages")
    cli(*RUN)
    report = (tmp_path / "run/report.html").read_bytes()
    full = cli("report", "run", **with_room_for(len(report) // 2))
    assert full.returncode == 1 and "report.html" in full.stderr
    assert (tmp_path / "run/report.html").read_bytes() == report and not list(tmp_path.glob("run/*partial"))


def test_a_read_only_folder_is_refused_and_can_still_be_reported_on(tmp_path, cli):
    write_notes(tmp_path / "pages")
    cli(*RUN)
    for path in [*(tmp_path / "run").iterdir(), tmp_path / "run"]:
        path.chmod(0o500)
    for out in ("run", "run/inner"):
        refused = cli(*RUN[:-1], out, preexec_fn=bound_by_permissions)
        assert refused.returncode == 2 and f"{out} cannot be" in refused.stderr
    assert cli("report", "run", "--out", "copy", preexec_fn=bound_by_permissions).returncode == 0
    (tmp_path / "run").chmod(0o700)


def test_a_second_run_into_one_folder_is_refused(tmp_path, cli):
    write_notes(tmp_path / "pages")
    with write_run(tmp_path / "run"):
        refused = cli(*RUN)
    assert refused.returncode == 2 and "another ocrbench is writing to run" in refused.stderr


def test_a_run_from_a_newer_version_is_left_alone(tmp_path, cli):
    write_notes(tmp_path / "pages")
    cli(*RUN)
    with closing(sqlite3.connect(tmp_path / "run/run.db")) as store:
        store.execute("PRAGMA user_version = 99")
    before = (tmp_path / "run/run.db").read_bytes()
    for command in (RUN, ("report", "run"), ("extract", "run"), ("baseline", "run", "--out", "b.json")):
        refused = cli(*command)
        assert refused.returncode == 2 and "newer ocrbench" in refused.stderr
    assert (tmp_path / "run/run.db").read_bytes() == before


def pixel_bomb(side):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6))) + chunk(b"IEND", b"")


def encrypted_pdf():
    """Its keys are not those of the empty password."""
    keys = b"/O <%s> /U <%s>" % (b"ab" * 32, b"cd" * 32)
    printed_page("secret").save(file := io.BytesIO(), "PDF")
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 %s >> /ID [<00> <00>] /Root" % keys
    return file.getvalue().replace(b"/Root", lock)


def test_each_bad_scan_is_named_and_costs_only_itself(tmp_path, cli):
    printed_page("half of a page").save(jpeg := io.BytesIO(), "JPEG")
    scans = {
        "cut.jpg": (jpeg.getvalue()[:2000], "truncated"),
        "empty.png": (b"", "is empty"),
        "locked.pdf": (encrypted_pdf(), "is encrypted"),
        "large.png": (pixel_bomb(13_000), "the limit is 150,000,000"),
        "bomb.png": (pixel_bomb(200_000), "the limit of 150,000,000"),
    }
    pages = write_folder(tmp_path / "pages", {"good": "fine"})
    for name, (data, _) in scans.items():
        (pages / name).write_bytes(data)
        (pages / name).with_suffix(".txt").write_text("text")
    assert cli(*RUN).returncode == 1
    errors = {row["doc_id"]: row["error"] for row in document_rows(tmp_path / "run")}
    assert errors.pop("good") is None
    for name, (_, cause) in scans.items():
        assert errors[Path(name).stem].startswith(name) and cause in errors[Path(name).stem]
    # With no engine to try them first, the report meets them itself.
    scored = cli("score", pages, pages, "--out", "scored")
    assert (scored.returncode, scored.stderr) == (0, "")


@pytest.mark.parametrize("member", ["../escape.txt", "Release/scans/..\\..\\..\\escape.txt", "/escape.txt"])
def test_a_zip_that_points_outside_itself_is_refused(tmp_path, cli, member):
    with zipfile.ZipFile(tmp_path / "release.zip", "w") as archive:
        archive.writestr("Release/oneshot_lookup.csv", "subset,template,sample,role\n")
        archive.writestr(member, "out")
    refused = cli("run", "release.zip", "-e", "rapidocr")
    assert refused.returncode == 2 and f"outside the archive: {member}" in refused.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["release.zip"]


def test_xml_entities_neither_read_files_nor_multiply(tmp_path, cli):
    (tmp_path / "own.txt").write_text("private")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    region = "<TextRegion><TextEquiv><Unicode>&e9;</Unicode></TextEquiv></TextRegion>"
    page = "<!DOCTYPE PcGts [{}]><PcGts>" + region + "</PcGts>"
    (pages := tmp_path / "pages").mkdir()
    (pages / "outside.xml").write_text(
        page.format(f'<!ENTITY e9 SYSTEM "{(tmp_path / "own.txt").as_uri()}">')
    )
    (pages / "laughs.xml").write_text(page.format('<!ENTITY e0 "ha">' + laughs))
    refused = cli("score", pages, pages)
    assert refused.returncode == 2 and "private" not in refused.stderr
    assert "outside.xml uses an external entity" in refused.stderr and "laughs.xml is not" in refused.stderr


def test_a_million_looping_characters_are_scored_and_more_than_the_limit_fail(tmp_path):
    def looping(page):
        return "Warfarin 5 mg daily on 2031-03-04. " * 30_000

    def endless(page):
        return "again " * 2_000_000

    pages = write_templated(tmp_path / "pages", ["poor"], templates=1, samples=2)
    ocrbench.run(pages, [looping, endless], out=tmp_path / "run")
    run = ocrbench.extract(tmp_path / "run")
    assert run.result("looping")["failed"] == 0 and run.result("looping")["cer"] > 1000
    assert run.report_file.stat().st_size < 1_000_000
    errors = {row["error"] for row in document_rows(run.folder) if row["engine"] == "endless"}
    assert errors == {"the reading is longer than the limit of 10,000,000 characters"}


def test_a_worker_that_floods_its_output_is_not_heard(tmp_path, cli):
    write_folder(tmp_path / "pages", {f"p{n}": f"FLOOD {n}" for n in range(4)})
    done = cli(*RUN)
    assert done.returncode == 0 and "noise" not in done.stdout + done.stderr
    assert sum(file.stat().st_size for file in (tmp_path / "run").rglob("*")) < 1_000_000


def test_a_large_run_is_counted_by_several_processes_as_by_one(tmp_path, monkeypatch):
    from ocrbench.scoring import measuring

    chance = Random(0)
    pages = write_templated(tmp_path / "pages")
    rows = (
        {"doc_id": one.doc_id, "text": note(chance.randrange(9)).replace("e", "c", chance.randrange(40))}
        for one in ocrbench.open_dataset(pages).documents
    )
    (tmp_path / "read.jsonl").write_text("\n".join(map(json.dumps, rows)))
    settings = {"predictions": tmp_path / "read.jsonl", "regime": "1-shot-homogeneous"}
    ocrbench.score_predictions(pages, out=tmp_path / "one", **settings)
    monkeypatch.setattr(measuring, "BATCH_CHARACTERS", 1)
    ocrbench.score_predictions(pages, out=tmp_path / "several", **settings)
    assert document_rows(tmp_path / "several") == document_rows(tmp_path / "one")
