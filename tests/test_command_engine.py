import shlex
import shutil
import sys

import pytest

import ocrbench
from ocrbench.testing import SAMPLE_TEXT, check_engine, sample_page
from ocrbench_command import Command

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="needs the tesseract program")


def python(code, *arguments, **options):
    return Command(
        run=shlex.join([sys.executable, "-S", "-c", f"import os, sys; {code}", *arguments]), **options
    )


@needs_tesseract
def test_keeps_the_contract(monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    check_engine(Command(run="tesseract {image} stdout"))


@needs_tesseract
def test_the_page_can_go_to_standard_input_and_hocr_come_back(monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    reading = Command(run=["tesseract", "stdin", "stdout", "hocr"], stdin=True, markup="html").read(
        sample_page()
    )
    assert reading.text == SAMPLE_TEXT
    assert "ocrx_word" in reading.raw


def test_arguments_reach_the_program_as_typed_with_the_page_last():
    page = sample_page()
    reading = python("print(*sys.argv[1:], sep='|')", "$HOME", "a b;c", "*", "{x}").read(page)
    assert reading.text == f"$HOME|a b;c|*|{{x}}|{page.path}\n"
    assert python("print(*sys.argv[1:])", "--in={image}", "-q").read(page).text == f"--in={page.path} -q\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_output_is_decoded_and_left_as_text(encoding):
    engine = python(f"os.write(1, 'crème <b> 5 µg'.encode('{encoding}')); os.write(2, b'loading')")
    assert engine.read(sample_page()).text == "crème <b> 5 µg"


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("print('half'); sys.exit('licence expired')", "status 1: licence expired"),
        ("print('no model'); sys.exit(3)", "status 3: no model"),
        ("os.kill(os.getpid(), 9)", "status -9"),
        ("os.write(1, b'%PDF\\0\\0\\1')", "other than text"),
        ("[os.write(1, b'a' * 10**6) for _ in range(50)]", "more than 10 MB"),
    ],
)
def test_faults_fail_the_page(code, message):
    with pytest.raises(ocrbench.OcrbenchError, match=message):
        python(code).read(sample_page())


@pytest.mark.parametrize(
    ("run", "message"),
    [("", "run"), ("ocr 'open", "quotation"), ("ocr {image} | cat", "no shell"), ("./absent", "not on PATH")],
)
def test_commands_that_cannot_work_are_refused_before_any_page(run, message):
    with pytest.raises(ocrbench.InputError, match=message):
        Command(run=run).fingerprint()


def test_the_fingerprint_follows_what_the_command_names(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["ocr", "script.py", "settings.ini", "weights/model.bin", "package/module.py"]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("one")
    (tmp_path / "ocr").chmod(0o755)
    engine = Command(
        run=f"./ocr script.py --config=settings.ini -w weights -C . {'x' * 300}", watch="package"
    )
    seen = [engine.fingerprint()]
    (tmp_path / "run.db").write_text("a run in the working folder")
    assert engine.fingerprint() == seen[0]
    for name in names:
        (tmp_path / name).write_text("two")
        assert engine.fingerprint() not in seen, name
        seen.append(engine.fingerprint())
