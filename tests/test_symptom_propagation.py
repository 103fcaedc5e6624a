import json

import pytest

import ocrbench
from sample_pages import PLUGIN, write_folder

TEXT = """Seen on the ward this morning.
She reports abdominal pain since Monday.
Known hypertension, and a headache at night.
"""
CODES = {"abdominal pain": "HP:0002027", "hypertension": "HP:0000822", "headache": "HP:0002315"}


def write_pages(root, is_labelled=True):
    write_folder(root, {"normal/a": TEXT, "poor/b": TEXT + "Signed."})
    mentions = [
        {"start": TEXT.index(name), "end": TEXT.index(name) + len(name), "code": code}
        for name, code in CODES.items()
    ]
    for name in ("normal/a", "poor/b") if is_labelled else ():
        (root / f"{name}.labels.json").write_text(json.dumps({"mentions": mentions}))
    return root


def followed(tmp_path, reading, is_labelled=True):
    (tmp_path / "read.jsonl").write_text(json.dumps({"doc_id": "normal/a", "text": reading}))
    pages = write_pages(tmp_path / "pages", is_labelled)
    ocrbench.score_predictions(pages, tmp_path / "read.jsonl", subsets="normal", out=tmp_path / "run")
    return ocrbench.extract(tmp_path / "run", "symptoms").summary["symptoms"][0]


def test_a_shifted_or_moved_mention_is_no_error(tmp_path):
    first, second, third = TEXT.splitlines()
    row = followed(tmp_path, f"FAX 12\n{third}\n{first} {second.replace('al pain', 'al  pain')}")
    assert row["outcomes"] == {"same concept": 3, "lost": 0, "other concept": 0}
    assert (row["reading"]["strict_f1"], row["reading"]["linking_accuracy"], row["loss"]) == (1, 1, 0)


@pytest.mark.parametrize("is_labelled", [True, False])
def test_each_mention_is_kept_lost_or_silently_relinked(tmp_path, is_labelled):
    reading = (
        TEXT.replace("hypertension", "hypotension").replace("headache", "h#4d@c#e").replace("minal", "mlnal")
    )
    row = followed(tmp_path, reading, is_labelled)
    assert row["basis"] == ("labels" if is_labelled else "agreement")
    assert row["outcomes"] == {"same concept": 1, "lost": 1, "other concept": 1}
    assert (row["relinked_by_ocr"], row["loss"]) == (1, pytest.approx(2 / 3))
    assert "Hypotension" in (tmp_path / "run" / "report.html").read_text()
    bare = ocrbench.report(tmp_path / "run", out=tmp_path / "bare", no_text=True).report_file.read_text()
    assert "Linked symptoms" in bare
    assert "potension" not in bare and "Headache" not in bare


def test_an_empty_reading_loses_every_mention(tmp_path):
    row = followed(tmp_path, "")
    assert (row["outcomes"]["lost"], row["reading"]["strict_recall"], row["truth"]["strict_f1"]) == (3, 0, 1)


def test_exported_tables_give_the_runs_own_scores(tmp_path, cli):
    engine = "pixels:swap=abdominal>ab##"
    ocrbench.run(write_pages(tmp_path / "pages"), engine, plugins=[PLUGIN], out=tmp_path / "run")
    assert "Symptoms against the labels" in cli("extract", "run").stdout
    row = json.loads((tmp_path / "run" / "summary.json").read_text())["symptoms"][0]
    truth, reading = ocrbench.export_symptoms(tmp_path / "run", tmp_path / "tables")
    for folder, rates in ((truth, row["truth"]), (reading, row["reading"])):
        assert ocrbench.score_symptoms(folder / "gold.tsv", folder / "predictions.tsv").rates == rates
    assert row["outcomes"]["other concept"] == 2


def test_a_changed_gazetteer_is_read_again(tmp_path):
    ocrbench.run(write_pages(tmp_path / "pages", False), "pixels", plugins=[PLUGIN], out=tmp_path / "run")
    counts = []
    for terms in ("1,ward\n", "1,ward\n2,night\n"):
        (tmp_path / "terms.csv").write_text("code,term\n" + terms)
        done = ocrbench.extract(tmp_path / "run", f"symptoms:kb={tmp_path / 'terms.csv'}")
        counts.append(done.summary["symptoms"][0]["mentions"])
    assert counts == [2, 4]


def test_a_printed_corpus_keeps_its_labels_under_a_real_engine(tmp_path, cli, require_engine):
    require_engine("tesseract")
    corpus = write_pages(tmp_path / "corpus")
    (corpus / "poor/b.txt").write_text(TEXT + "\n" * 60 + "The second page says 頭 once.")
    printed = cli("synth", "--corpus", corpus, "--out", "pages", "--dpi", 150)
    assert not (tmp_path / "pages").stat().st_mode & 0o077 and (tmp_path / "pages/.gitignore").exists()
    assert "1 characters that the font lacks" in printed.stderr
    assert sorted(file.suffix for file in (tmp_path / "pages/normal").glob("*[gf]")) == [".jpg", ".tif"]
    run = ocrbench.run(tmp_path / "pages", "tesseract", out=tmp_path / "run")
    assert run.result("tesseract")["cer"] < 0.05
    row = ocrbench.extract(run.folder).summary["symptoms"][0]
    assert (row["basis"], row["outcomes"]["same concept"]) == ("labels", 6)


def test_items_that_change_places_in_a_list_are_not_relinked(tmp_path):
    truth = "Past medical history includes:\nCough\nFever\nRash\nReviewed with the patient today."
    write_folder(tmp_path / "pages", {"a": truth})
    (tmp_path / "read.jsonl").write_text(
        json.dumps({"doc_id": "a", "text": truth.replace("Cough\nFever\nRash", "Rash\nCough")})
    )
    ocrbench.score_predictions(tmp_path / "pages", tmp_path / "read.jsonl", out=tmp_path / "run")
    row = ocrbench.extract(tmp_path / "run", "symptoms").summary["symptoms"][0]
    assert row["outcomes"] == {"same concept": 2, "lost": 1, "other concept": 0}
