import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrbench
from ocrbench.regression.baselines import Cell
from ocrbench.regression.gate import Tolerance, compare
from sample_pages import NAMES, PLUGIN, note, write_folder, write_notes, write_templated

ONE_DIGIT = "4817263>4817268"


@pytest.fixture
def gate(tmp_path, monkeypatch):
    """Checks a run in which the engine makes the swap `after`, against one in which it made `before`."""
    pages = write_notes(tmp_path / "pages", ["poor"], 40)

    def gate(before="", after="", settings=None, **tolerances):
        for name, swap in (("before", before), ("after", after)):
            monkeypatch.setenv("PIXELS_SWAP", swap)
            own = settings if name == "after" and settings else {}
            ocrbench.run(pages, **{"engines": "pixels"} | own, plugins=[PLUGIN], out=tmp_path / name)
        return ocrbench.check(
            tmp_path / "after", ocrbench.baseline(tmp_path / "before", tmp_path / "b.json"), **tolerances
        )

    return gate


def test_one_digit_of_one_mrn_fails(gate, tmp_path, cli):
    assert "MRNs and other ids kept 40/40 -> 39/40 (1 silently changed); " in str(gate(after=ONE_DIGIT))
    done = cli("check", "after", "--baseline", "b.json")
    assert done.returncode == 1 and "worst: poor/chart_0" in done.stdout and "check.html" in done.stdout
    assert "4817268" in (tmp_path / "after/check.html").read_text()
    summary = (tmp_path / "after/check.md").read_text()
    assert "39/40" in summary and "chart" not in summary
    assert cli("check", "after", "--baseline", "b.json", "--tolerance", "values=0.02").returncode == 0
    assert cli("check", "after", "--baseline", "b.json", "--tolerance", "value=0.02").returncode == 2


def test_zero_against_zero_passes(gate):
    result = gate(wer=0, cer=0, fields=0, page=0)
    assert result.passed and not result.notes


def test_an_improvement_passes_and_suggests_an_update(gate):
    result = gate(before="dry>wry")
    assert result.passed and "ocrbench baseline" in result.notes[0]


def test_a_rise_in_wer_fails(gate):
    assert "poor: WER 0.000 -> 0.084 (+0.084, allowed 0.01)" in str(gate(after="dry>wry"))


def test_a_gain_on_one_page_does_not_hide_a_wrong_mrn_on_another(gate):
    assert "1 newly changed" in str(gate(before="4827270>4827271", after=ONE_DIGIT))


def test_a_lost_field_fails(gate):
    assert "fields kept" in str(gate(after="Patient:>Patient"))


def test_one_page_that_collapses_is_not_hidden_by_the_average(gate):
    passage = note(7)[note(7).index("Warfarin") :][:280]
    result = gate(after=f"{passage}>Warfarin 8 mg daily ")
    assert "1 of 40 pages collapsed" in str(result) and "allowed 0.01" not in str(result)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"limit": 39}, "1 of the baseline's 40 pages are missing"),
        ({"engines": "parrot"}, "is in the baseline, but was not run [pixels"),
        ({"engines": ["pixels", "parrot"]}, "is not in the baseline"),
        ({"engines": ["pixels", "unloadable"]}, "weights.bin"),
        ({"profile": "lenient"}, "another signature"),
    ],
)
def test_what_cannot_be_compared_fails_with_the_command_to_run(gate, settings, cause):
    result = gate(settings=settings)
    assert not result.passed and cause in str(result) and "ocrbench baseline" in str(result)


def test_new_failures_and_leaks_fail(tmp_path, monkeypatch):
    pages = write_templated(tmp_path / "pages")
    with monkeypatch.context() as mended:
        mended.setenv("PIXELS_MENDED", "1")
        ocrbench.run(pages, "parrot", plugins=[PLUGIN], out=tmp_path / "a")
    monkeypatch.setenv("PIXELS_RAISE", "Warfarin 6 mg")
    ocrbench.run(pages, "parrot", plugins=[PLUGIN], out=tmp_path / "b")
    lax = dict.fromkeys(["wer", "cer", "page", "values", "fields"], 9)
    result = str(
        ocrbench.check(tmp_path / "b", ocrbench.baseline(tmp_path / "a", tmp_path / "b.json"), **lax)
    )
    assert "1 of 4 pages newly failed" in result and "4 of 4 pages newly leaked" in result


def test_a_baseline_is_stable_and_holds_nothing_of_the_pages(tmp_path, cli):
    written = []
    for prefix in ("chart", "renamed"):
        pages = write_folder(tmp_path / prefix, {f"poor/{prefix}_{n}": note(n) for n in range(3)})
        ocrbench.run(pages, "pixels", plugins=[PLUGIN], out=tmp_path / f"{prefix}-run")
        assert cli("baseline", f"{prefix}-run", "--out", "b.json").returncode == 0
        written.append((tmp_path / "b.json").read_text())
    assert written[0] == written[1] and written[0].count('"ref_words"') == 3
    assert not any(secret in written[0] for secret in [*NAMES, "chart", "4817263", "Warfarin"])
    assert all(
        type(n) is int for page in json.loads(written[0])["cells"][0]["pages"].values() for n in page.values()
    )
    missing = cli("check", "chart-run", "--baseline", "none.json")
    assert missing.returncode == 1 and "ocrbench baseline chart-run --out none.json" in missing.stdout
    (tmp_path / "b.json").write_text("<<<<<<< HEAD")
    assert cli("check", "chart-run", "--baseline", "b.json").returncode == 2


COUNTS = st.dictionaries(
    st.sampled_from(
        ["word_errors", "ref_words", "dose_kept", "dose_changed", "fields", "fields_kept", "failed"]
    ),
    st.integers(0, 50),
).map(Counter)


@given(st.dictionaries(st.text("ab", min_size=1), COUNTS))
def test_a_cell_never_fails_against_itself(pages):
    cell = Cell("e", "0-shot", "s", {}, pages)
    finding = compare(cell, cell, Tolerance(0, 0, 0, 0, 0, 0, 0))
    assert not (finding.faults or finding.worse or finding.improved)
