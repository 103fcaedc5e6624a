import csv
import json

import pytest

import ocrbench
from sample_pages import PLUGIN, note, write_folder, write_notes


@pytest.fixture
def scored(tmp_path):
    """Scores each system's texts against `truths`, all into one folder."""

    def scored(truths, out="run", **systems):
        root = write_folder(tmp_path / f"{out}-pages", truths)
        for name, texts in systems.items():
            file = tmp_path / f"{name}.jsonl"
            file.write_text(
                "\n".join(json.dumps({"doc_id": key, "text": text}) for key, text in texts.items())
            )
            run = ocrbench.score_predictions(root, file, out=tmp_path / out)
        return run

    return scored


def spoil(truths, words):
    return {key: text.replace("dry", "wry", words(n)) for n, (key, text) in enumerate(truths.items())}


TRUTHS = {f"normal/{n}": note(n) for n in range(10)}


def test_rates_are_totals_and_a_blank_page_counts_its_insertions(scored):
    run = scored(
        {"a": "one two three", "b": "four", "c": ""}, x={"a": "one two three", "b": "for", "c": "ink"}
    )
    result = run.result("x")
    assert (result["wer"], result["wer_mean"], result["insertions"], result["substitutions"]) == (
        0.5,
        0.5,
        1,
        1,
    )


@pytest.mark.parametrize(
    ("truths", "words", "decided"),
    [
        (TRUTHS, lambda n: 3, False),
        (TRUTHS, lambda n: 6 + n % 3, True),
        (TRUTHS, lambda n: 7 * (n % 2), False),
        (dict(list(TRUTHS.items())[:3]), lambda n: 4, False),
    ],
    ids=["identical", "always-worse", "each-wins-some", "too-few-errors"],
)
def test_a_winner_is_named_only_on_evidence(scored, truths, words, decided):
    run = scored(truths, rival=spoil(truths, words), ours=spoil(truths, lambda n: 3))
    verdict = run.summary["verdicts"][-1]
    assert verdict["decided"] == decided
    assert ("ours is best overall" if decided else "Too close to call") in (
        run.folder / "summary.md"
    ).read_text()


def test_losses_are_paired_where_texts_repeat(scored):
    truths = (
        TRUTHS | {f"poor/{n}": note(n) for n in range(5)} | {f"tables/{n}": note(20 + n) for n in range(4)}
    )
    run = scored(truths, x=spoil(truths, lambda n: 0 if n < 5 else 4))
    poor, tables = run.summary["losses"]
    assert (poor["paired"], tables["paired"]) == (5, 0)
    assert poor["difference"] == pytest.approx(4 / len(note(0).split()))
    assert tables["difference"] == pytest.approx(2 / len(note(0).split()))


def test_runs_are_joined_only_on_the_same_pages(scored, tmp_path):
    first, second = scored(TRUTHS, "a", x=TRUTHS), scored(TRUTHS, "b", x=spoil(TRUTHS, lambda n: 5))
    joined = ocrbench.report(first.folder, second.folder, out=tmp_path / "joined")
    assert joined.summary["verdicts"][-1]["rivals"][0]["engine"] == "x (run 2)"
    other = scored({"a": "ink"}, "c", x={"a": "ink"})
    with pytest.raises(ocrbench.InputError, match="different pages"):
        ocrbench.report(first.folder, other.folder, out=tmp_path / "joined")


def test_a_formula_stays_text_in_the_csv(scored):
    texts = {"=a": "=SUM(A1:A9)", "b": "-5 mg", "c": "\t@cmd"}
    with (scored(texts, x=texts).folder / "documents.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts.values()]
    assert rows[0]["doc_id"] == "'=a"


def test_a_sweep_finds_the_breaking_point_and_joins_a_run(tmp_path, cli):
    pages = write_folder(tmp_path / "pages", {name: f"{name}a bb cc dd ee ff gg hh ii jj" for name in "xyz"})
    common = [pages, "-e", "pixels", "--plugin", PLUGIN]
    done = cli(
        "sweep", *common, "--artifact", "erase:characters=0,5,11", "--threshold", "0.3", "--out", "sweep"
    )
    assert done.returncode == 0 and "WER passes 30% above 8 characters" in done.stdout
    other = ocrbench.run(write_notes(tmp_path / "notes"), "pixels", plugins=[PLUGIN], out=tmp_path / "run")
    joined = ocrbench.report(tmp_path / "sweep", other.folder, out=tmp_path / "joined").summary
    assert [point["wer"] for point in joined["sweeps"][0]["points"]] == [0, 0.2, 0.4]
    assert joined["signature"] == other.summary["signature"]


def test_a_filter_is_set_against_the_same_engine_without_it(tmp_path):
    engines = ["pixels", "pixels:swap=a>b", "pixels:filter=erase"]
    run = ocrbench.run(
        write_notes(tmp_path / "pages", count=6), engines, plugins=[PLUGIN], out=tmp_path / "run"
    )
    effect = run.summary["filters"][-1]
    assert (effect["engine"], effect["against"]) == ("pixels:filter=erase", "pixels")
    assert effect["difference"] == pytest.approx(1 / len(note(0).split()))
