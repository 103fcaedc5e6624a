import re
import shutil
from pathlib import Path

import pytest

from sample_pages import PLUGIN, printed_page, write_folder, write_notes, write_templated

DOCS = Path(__file__).parents[1] / "docs/regression.md"
PRINTED = {"normal/a": "MRN: 4817263\nWarfarin 5 mg daily", "normal/b": "The wound is clean and dry"}


@pytest.fixture
def project(pytester):
    """Writes one marked test, and gives the function that runs pytest on it."""

    def project(body, mark=f"'pages', 'pixels', plugins=[{str(PLUGIN)!r}]"):
        pytester.makepyfile(
            test_ocr=f"import pytest\n@pytest.mark.ocrbench({mark})\ndef test_ocr(ocr):\n    {body}"
        )
        return pytester.runpytest_subprocess

    return project


def test_the_docs_page_leads_to_a_first_check(pytester):
    write_folder(pytester.path / "tests/pages", PRINTED, printed_page)
    (pytester.path / "tests/test_ocr.py").write_text(
        re.search(r"```python\n(.*?)```", DOCS.read_text(), re.S)[1]
    )
    pytester.runpytest_subprocess("--ocrbench-update").assert_outcomes(passed=1)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_a_real_engine_passes_ten_times_in_ten_and_fails_behind_a_blur(pytester, require_engine):
    require_engine("tesseract")
    write_folder(pytester.path / "pages", PRINTED, printed_page)
    config = pytester.path / "ocrbench.toml"
    config.write_text('[engines.ours]\nengine = "tesseract"\n')
    pytester.makepyfile(
        """
        import pytest
        @pytest.mark.parametrize("attempt", range(10))
        @pytest.mark.ocrbench("pages", "ours", workers=1)
        def test_ocr(ocr, attempt):
            ocr.assert_no_regression("baseline.json")
        """
    )
    pytester.runpytest_subprocess("--ocrbench-update", "-k", "7").assert_outcomes(passed=1)
    pytester.runpytest_subprocess().assert_outcomes(passed=10)
    config.write_text(config.read_text() + 'filter = "blur"\nblur.mm = 0.9\n')
    blurred = pytester.runpytest_subprocess("-k", "7")
    blurred.assert_outcomes(failed=1)
    blurred.stdout.fnmatch_lines(
        ["normal: WER 0.* -> * (+*, allowed 0.01); *kept 1/1 -> 0/1*; worst: normal/*"]
    )
    assert Path(re.search(r"Before and after: (.*)", blurred.stdout.str())[1]).is_file()


def test_each_cell_is_a_test_and_xdist_writes_one_whole_baseline(pytester, project):
    write_templated(pytester.path / "pages")
    run = project("ocr.assert_no_regression()")
    missing = run("-k", "0-shot and poor")
    missing.assert_outcomes(failed=1, deselected=5)
    missing.stdout.fnmatch_lines(["*no baseline*", "*run: pytest test_ocr.py::test_ocr --ocrbench-update"])
    run("--ocrbench-update", "-n", "2").assert_outcomes(passed=6)
    run("--junitxml=out.xml").assert_outcomes(passed=6)
    assert 'name="test_ocr[pixels-1-shot-homogeneous-poor]"' in (pytester.path / "out.xml").read_text()


def test_pages_are_read_afresh_so_one_mrn_digit_fails(pytester, project, monkeypatch):
    write_notes(pytester.path / "pages", ["poor"])
    run = project("ocr.assert_no_regression()")
    monkeypatch.setenv("PIXELS_SWAP", "dry>wry")
    run("--ocrbench-update").assert_outcomes(passed=1)
    monkeypatch.delenv("PIXELS_SWAP")
    run().stdout.fnmatch_lines(["ocrbench: Better than the baseline*--ocrbench-update", "*1 passed*"])
    monkeypatch.setenv("PIXELS_SWAP", "4817263>4817268")
    run().stdout.fnmatch_lines(
        ["poor: MRNs and other ids kept 4/4 -> 3/4*worst: poor/chart_0*", "*1 failed*"]
    )


def test_a_missing_page_or_cell_or_another_signature_fails(pytester, project):
    pages = write_notes(pytester.path / "pages", ["normal", "poor", "tables"])
    run = project("ocr.assert_no_regression()")
    run("--ocrbench-update").assert_outcomes(passed=3)
    for file in pages.glob("poor/chart_0.*"):
        file.unlink()
    shutil.move(pages / "tables", pages / "mixed")
    changed = run()
    changed.assert_outcomes(failed=3)
    for cause in (
        "poor: 1 of the baseline's 4 pages",
        "mixed: is not in the baseline",
        "tables: is in the baseline",
    ):
        assert cause in changed.stdout.str()
    run("--ocrbench-update")
    run().assert_outcomes(passed=3)
    project("ocr.assert_no_regression()", f"'pages', 'pixels', plugins=[{str(PLUGIN)!r}], profile='lenient'")
    run().stdout.fnmatch_lines(["*another signature*", "*--ocrbench-update"])


def test_absolute_limits_on_a_function(pytester):
    write_folder(pytester.path / "pages", {"normal/a": "Warfarin 50 mg", "rotated/a": "Warfarin 5 mg"})
    pytester.makepyfile(
        """
        import pytest
        def fifty(page):
            return "Warfarin 50 mg"
        def broken(page):
            raise OSError("no licence")
        @pytest.mark.ocrbench("pages", fifty)
        def test_limits(ocr):
            assert ocr.scores["documents"] == 1
            ocr.assert_within(wer={"rotated": 0.15}, changed_doses=0, leaks=0)
        @pytest.mark.ocrbench("pages", fifty, subsets="normal")
        def test_typo(ocr):
            ocr.assert_within(wer={"rotatd": 0.15})
        @pytest.mark.ocrbench("pages", broken, subsets="normal")
        def test_failure(ocr):
            ocr.assert_within(changed_doses=0)
        """
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(
        [
            "rotated: wer 0.333 (allowed 0.15), worst: rotated/a; changed_doses 1 (allowed 0)*",
            "*no subset 'rotatd'*",
            "normal: failures 1 (allowed 0)*no licence",
        ]
    )


def test_a_bad_dataset_is_a_plain_error(project):
    result = project("pass", "'nowhere', 'pixels'")()
    result.stdout.fnmatch_lines(["*no such dataset: nowhere*"])
    assert result.ret == pytest.ExitCode.INTERRUPTED and "Traceback" not in result.stdout.str()


def test_a_suite_that_does_not_use_it_imports_none_of_it(pytester):
    pytester.makepyfile(
        "import sys\ndef test_it(): assert 'pytest_ocrbench' in sys.modules and 'ocrbench' not in sys.modules"
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
