"""`extract` on finished runs: what is stored, summed up, reported and exported."""

import json
from dataclasses import asdict

import pytest

import ocrbench
from ocrbench.downstream.estimates import f1_gap_interval, trend
from ocrbench.downstream.tasks import TaskCounts
from ocrbench_rules import Rules

FOOTER = "Please bring this letter with you to your next appointment at the clinic."


def truth(number):
    return f"Clinic letter {number}\nPatient: Ann Lee{number}\n<i>Dose</i>: {number + 5} mg\n\n{FOOTER}"


def make_run(folder, documents=6, labelled=False):
    """`careful` has the lower CER but changes every dose; `sloppy` drops only the footer."""
    texts = {
        f"{'normal' if number % 2 else 'poor'}/letter{number}": truth(number) for number in range(documents)
    }
    for name, text in texts.items():
        (folder / "set" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "set" / f"{name}.txt").write_text(text)
        if labelled:
            pairs = [*Rules().extract([ocrbench.Passage(text)])[0].pairs, ocrbench.Pair("Clinic", "letter")]
            (folder / "set" / f"{name}.labels.json").write_text(
                json.dumps({"pairs": list(map(asdict, pairs))})
            )
    add_engine(folder, "careful", lambda text: text.replace(" mg", "0 mg"))
    add_engine(folder, "sloppy", lambda text: text.removesuffix(FOOTER))
    return folder / "run"


def add_engine(folder, name, read):
    files = sorted((folder / "set").rglob("*.txt"))
    rows = ({"doc_id": f"{file.parent.name}/{file.stem}", "text": read(file.read_text())} for file in files)
    (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return ocrbench.score_predictions(folder / "set", folder / f"{name}.jsonl", out=folder / "run")


def overall(run):
    return {row["engine"]: row for row in run.summary["fields"] if row["subset"] == "all"}


class Watched(Rules):
    name = "watched"

    def __init__(self, fault=lambda text: None):
        super().__init__()
        self.fault, self.batches, self.loads = fault, [], 0

    def batch_size(self):
        return 4

    def load(self):
        self.loads += 1

    def extract(self, passages):
        self.batches.append([passage.text for passage in passages])
        found = super().extract(passages)
        return [self.fault(passage.text) or one for passage, one in zip(passages, found, strict=True)]


def test_without_labels_it_is_agreement(tmp_path):
    rows = overall(ocrbench.extract(make_run(tmp_path)))
    assert (rows["careful"]["agreement"], rows["sloppy"]["agreement"]) == (0.5, 1.0)
    assert rows["careful"]["causes"]["value misread"] == 6
    assert not {"f1", "loss"} & rows["careful"].keys()


def test_with_labels_the_truth_is_the_ceiling(tmp_path):
    careful = overall(ocrbench.extract(make_run(tmp_path, labelled=True)))["careful"]
    assert (careful["f1_truth"], careful["f1"], careful["loss"]) == pytest.approx((0.8, 0.4, 0.4))
    assert careful["loss_interval"] == pytest.approx([0.4, 0.4])
    assert careful["reading"]["key_f1"] == 0.8
    assert (careful["fields_total"], careful["fields_kept"], careful["causes"]["extractor"]) == (18, 6, 6)


def test_each_text_is_read_once_and_a_stopped_run_resumes(tmp_path):
    run = make_run(tmp_path)
    add_engine(tmp_path, "perfect", str)

    def stop(text):
        if len(first.batches) == 3:
            raise KeyboardInterrupt

    first, second, third = Watched(stop), Watched(), Watched()
    with pytest.raises(KeyboardInterrupt):
        ocrbench.extract(run, first)
    assert ocrbench.extract(run, second).complete
    assert [len(batch) for batch in second.batches] == [4, 4, 2]
    assert len({text for batch in first.batches[:2] + second.batches for text in batch}) == 18
    ocrbench.extract(run, third)
    assert (third.loads, third.batches) == (0, [])


def test_an_exception_is_counted_and_retried_but_a_bad_answer_is_final(tmp_path):
    def fault(text):
        if "50 mg" in text:
            raise RuntimeError("out of memory")
        return ocrbench.Extraction(error="invalid JSON") if "60 mg" in text else None

    run = ocrbench.extract(make_run(tmp_path), Watched(fault))
    assert not run.complete
    assert (overall(run)["careful"]["extractor_failed"], overall(run)["sloppy"]["extractor_failed"]) == (2, 0)
    again = Watched()
    assert overall(ocrbench.extract(run.folder, again))["careful"]["extractor_failed"] == 1
    assert again.batches == [[truth(0).replace("5 mg", "50 mg")]]


@pytest.mark.parametrize("answer", ["text", ocrbench.Extraction((ocrbench.Pair("a", "b", (0, 9999)),))])
def test_an_extractor_that_always_fails_is_stopped(tmp_path, answer, caplog):
    broken = Watched(lambda text: answer)
    run = ocrbench.extract(make_run(tmp_path), broken)
    assert (run.complete, len(broken.batches), run.summary["fields"]) == (False, 3, [])
    assert "stopped after 12 errors in a row" in caplog.text


def test_an_engine_added_later_has_no_figures_until_it_is_extracted(tmp_path):
    ocrbench.extract(make_run(tmp_path))
    run = add_engine(tmp_path, "late", str.upper)
    assert overall(run).keys() == {"careful", "sloppy"}
    assert "has not read all of late" in run.report_file.read_text()
    assert overall(ocrbench.extract(run.folder))["late"]["agreement"] == 1


class Asked(ocrbench.Extractor):
    name = "asked"
    needs_keys = True

    def extract(self, passages):
        self.keys |= {query.key for passage in passages for query in passage.queries}
        return [
            ocrbench.Extraction(tuple(ocrbench.Pair(query.key, "") for query in one.queries))
            for one in passages
        ]


@pytest.mark.parametrize(
    ("labelled", "query_set", "keys"),
    [
        (False, None, {"Patient", "<i>Dose</i>"}),
        (True, None, {"Patient", "<i>Dose</i>", "Clinic"}),
        (True, {"letters": {"Ward": {}}}, {"Ward"}),
    ],
)
def test_keys_come_from_the_query_set_or_the_labels_or_the_truth(tmp_path, labelled, query_set, keys):
    (tmp_path / "queries.json").write_text(json.dumps(query_set))
    asked = Asked()
    asked.keys = set()
    run = ocrbench.extract(
        make_run(tmp_path, 2, labelled), asked, queries=query_set and tmp_path / "queries.json"
    )
    assert asked.keys == keys
    assert {row["extractor"] for row in run.summary["fields"]} == {"asked"}
    if labelled:
        assert overall(run)["sloppy"]["reading"]["key_f1"] is None
        assert overall(run)["sloppy"]["reading"]["qa_accuracy"] == (1 if query_set else 0)


def test_the_report_names_the_reversal_and_keeps_keys_as_text(tmp_path):
    run = ocrbench.extract(make_run(tmp_path))
    page = run.report_file.read_text()
    assert "careful has the lower CER" in page
    assert "Slope: " in page
    assert "&lt;i&gt;Dose" in page
    assert "<i>Dose" not in page
    bare = ocrbench.report(run.folder, out=tmp_path / "bare", no_text=True).report_file.read_text()
    assert "Value misread" in bare
    assert not any(word in bare for word in ("Dose", "Patient", "Ann Lee", "letter0"))


def test_the_section_does_not_grow_with_the_documents(tmp_path):
    def size(documents):
        page = ocrbench.extract(make_run(tmp_path / str(documents), documents)).report_file.read_text()
        return len(page.partition('id="downstream"')[2].partition("</section>")[0])

    assert 0 < size(100) < 1.1 * size(10)


def test_exported_files_score_as_the_run_did(tmp_path):
    run = ocrbench.extract(make_run(tmp_path, labelled=True))
    folders = {folder.name: folder for folder in ocrbench.export_fields(run.folder, tmp_path / "export")}
    assert folders.keys() == {"truth", "careful_0-shot", "sloppy_0-shot"}
    gold, predictions, queries = (
        folders["careful_0-shot"] / name for name in ("gold.jsonl", "predictions.jsonl", "queries.json")
    )
    assert (
        ocrbench.score_fields(gold, predictions, queries=queries).rates == overall(run)["careful"]["reading"]
    )


def test_commands(tmp_path, cli):
    make_run(tmp_path, 2)
    done = cli("extract", "run")
    assert (done.returncode, "agreement" in done.stdout, "50.0%" in done.stdout) == (0, True, True)
    refused = cli("extract", "run", "-x", "tagger")
    assert refused.returncode == 2
    assert "tagger" in refused.stderr
    assert cli("export-fields", "run", "--out", "files").returncode == 0
    scored = cli(
        "score-fields", *(f"files/rules/careful_0-shot/{name}.jsonl" for name in ("gold", "predictions"))
    )
    assert json.loads(scored.stdout)["rates"]["pair_f1"] == 0.5


def test_the_slope_is_least_squares_and_its_interval_covers_it():
    line = trend([(x / 20, 0.1 + 2 * x / 20 + (-1) ** x * 0.05, str(x)) for x in range(21)])
    assert line.slope == pytest.approx(2)
    assert 1.8 < line.interval[0] < 2 < line.interval[1] < 2.2
    assert trend([(0.1, 0.2, "a"), (0.1, 0.5, "b")]) is None


def test_equal_systems_have_no_gap_and_one_cluster_no_interval():
    counts = [TaskCounts(predicted=4, gold=4, pairs_exact=kept) for kept in range(4)]
    assert f1_gap_interval([(one, one, str(one)) for one in counts]) == (0, 0)
    assert f1_gap_interval([(one, one, "template") for one in counts]) is None
