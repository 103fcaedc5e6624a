import csv
import io
import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrbench
from ocrbench.datasets.exemplars import pair_with_exemplars
from ocrbench.datasets.selection import select_documents
from sample_pages import PLUGIN, coded_page, document_rows, note, write_folder, write_notes, write_templated

SUBSETS = ("normal", "poor")
# template, sample, then the homogeneous and the heterogeneous exemplar's template and sample
LOOKUP = [(1, 1), (1, 2, 1, 1, 2, 3), (2, 3), (2, 4, 2, 3, 1, 1)]


def pairings(dataset):
    return {each.doc_id: (each.is_exemplar, each.homo_id, each.hetero_id) for each in dataset.documents}


def jpeg(text):
    file = io.BytesIO()
    coded_page(text).save(file, "JPEG")
    return file.getvalue()


@pytest.fixture
def release(tmp_path):
    root = tmp_path / "unzipped/ClinOCR-Bench"
    lines = ["subset,template,sample,role,homo_template,homo_sample,hetero_template,hetero_sample"]
    for subset in SUBSETS:
        for folder in ("scans", "ground_truth"):
            (root / folder / subset).mkdir(parents=True)
        for template, sample, *exemplars in LOOKUP:
            stem = f"{subset}/template_{template}_sample_{sample}_{subset}"
            (root / f"scans/{stem}.jpg").write_bytes(jpeg(note(sample)))
            (root / f"ground_truth/{stem}.txt").write_text(note(sample))
            cells = [subset, template, sample, "eval" if exemplars else "exemplar", *(exemplars or [""] * 4)]
            lines.append(",".join(map(str, cells)))
    (root / "oneshot_lookup.csv").write_text("\n".join(lines))
    return root


def test_the_release_opens_as_zip_and_as_folder(release, tmp_path):
    archive = shutil.make_archive(tmp_path / "release", "zip", release.parent)
    for location in (archive, release, release.parent):
        dataset = ocrbench.open_dataset(location)
        assert pairings(dataset)["poor_t1_s2"] == (False, "poor_t1_s1", "poor_t2_s3")
        assert len(select_documents(dataset)) == 4
        assert dataset.documents[1].scan.read_bytes() == jpeg(note(2))


@pytest.fixture
def datasets(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_DATASETS_CACHE", str(tmp_path / "cache"))
    return pytest.importorskip("datasets")


def test_the_hub_layout_scores_like_the_release(release, datasets, tmp_path, cli):
    hub, card = tmp_path / "hub", ["---", "configs:"]
    documents = ocrbench.open_dataset(release).documents
    for subset in SUBSETS:
        card += [f"- config_name: {subset}", "  data_files:"]
        for split in ("train", "test"):
            card += [f"  - split: {split}", f"    path: {subset}/{split}-*"]
            rows = [
                {"doc_id": each.doc_id, "image": {"bytes": each.scan.read_bytes(), "path": each.scan.name}}
                | {"ground_truth": each.truth, "subset": subset, "template": int(each.template)}
                | {
                    "sample": int(each.sample),
                    "homo_id": each.homo_id or "",
                    "hetero_id": each.hetero_id or "",
                }
                for each in documents
                if each.subset == subset and each.is_exemplar == (split == "train")
            ]
            table = datasets.Dataset.from_list(rows).cast_column("image", datasets.Image())
            table.to_parquet(hub / subset / f"{split}-00000-of-00001.parquet")
    (hub / "README.md").write_text("\n".join([*card, "---"]))
    from_release = ocrbench.run(release, "pixels", plugins=[PLUGIN], out=tmp_path / "a")
    assert cli("run", f"clinocr:repo={hub}", "-e", "pixels", "--plugin", PLUGIN, "--out", "b").returncode == 0
    assert (
        json.loads((tmp_path / "b/summary.json").read_text())["signature"]
        == from_release.summary["signature"]
    )
    ours, theirs = ([row | {"seconds": 0} for row in document_rows(tmp_path / name)] for name in "ab")
    assert ours == theirs and len(ours) == 4 * 5


def test_any_hub_dataset_with_columns_named_by_option(datasets, tmp_path, cli):
    columns = {
        "scan": [coded_page("007"), coded_page("NA")],
        "words": ["007", "NA"],
        "clinic": ["east", "west"],
    }
    datasets.Dataset.from_dict(columns).to_parquet(tmp_path / "own/train.parquet")
    refused = cli("run", "hf:own", "-e", "pixels", "--plugin", PLUGIN)
    assert refused.returncode == 2 and "=COLUMN, one of scan, words, clinic" in refused.stderr
    assert (
        cli(
            "run", "hf:own:image=scan,truth=words", "-e", "pixels", "--plugin", PLUGIN, "--out", "r"
        ).returncode
        == 0
    )
    rows = document_rows(tmp_path / "r")
    assert [(row["text"], row["char_errors"], row["metadata"]["clinic"]) for row in rows] == [
        ("007", 0, "east"),
        ("NA", 0, "west"),
    ]


def test_derived_pairings_are_the_benchmarks_own(shared):
    dataset = ocrbench.open_dataset(shared / "data/clinocr-replica")
    bare = [replace(each, homo_id=None, hetero_id=None, is_exemplar=False) for each in dataset.documents]
    assert tuple(pair_with_exemplars(bare)) == dataset.documents
    assert len(select_documents(dataset)) == 328


def test_real_page_truth_and_pdfs_through_a_manifest(shared, tmp_path, require_engine):
    require_engine("tesseract")
    stem = shared / "data/page-alto/lorem-ipsum/lorem-ipsum-scan"
    (tmp_path / "m.csv").write_text(f"doc_id,image,ground_truth_file\nscan,{stem}.pdf,{stem}.gt.page.xml\n")
    assert (
        ocrbench.run(tmp_path / "m.csv", "tesseract", out=tmp_path / "run").result("tesseract")["cer"] < 0.03
    )


@given(st.lists(st.integers(1, 9), min_size=1, max_size=5))
def test_exemplars_are_held_out_and_of_the_right_template(sizes):
    documents = [
        ocrbench.Document(f"{template}.{sample}", "", "s", template=str(template), sample=str(sample))
        for template, size in enumerate(sizes)
        for sample in range(8, 8 + size)
    ]
    paired = {each.doc_id: each for each in pair_with_exemplars(documents)}
    assert sum(each.is_exemplar for each in paired.values()) == sum(size > 1 for size in sizes)
    for each in paired.values():
        assert each.homo_id in (None, f"{each.template}.8")
        if each.hetero_id:
            assert paired[each.hetero_id].is_exemplar and paired[each.hetero_id].template != each.template


def test_a_limit_is_spread_over_templates(tmp_path):
    dataset = ocrbench.open_dataset(write_templated(tmp_path, templates=3))
    assert [each.doc_id for each in select_documents(dataset, ["POOR"], 3)] == [
        f"poor/t{n}s2" for n in (1, 2, 3)
    ]


def test_a_folder_as_people_keep_it(tmp_path):
    write_folder(tmp_path, {"poor/2031/fax.v2": "one", "Loose": "two"})
    (tmp_path / "Loose.txt").rename(tmp_path / "loose.GT.TXT")
    (tmp_path / "poor/2031/fax.v2.labels.json").write_text(
        '{"pairs": [{"key": "o", "value": "", "key_span": [0, 1]}]}'
    )
    for clutter in ("README.md", "._Loose.png", "Thumbs.db"):
        (tmp_path / clutter).write_text("x")
    loose, fax = ocrbench.open_dataset(tmp_path).documents
    assert (loose.doc_id, loose.truth, fax.doc_id, fax.subset) == ("Loose", "two", "poor/2031/fax.v2", "poor")
    assert fax.labels.pairs == (ocrbench.Pair("o", "", (0, 1)),)


def test_subsets_are_one_in_any_letter_case(tmp_path):
    (tmp_path / "m.csv").write_text("doc_id,ground_truth,subset\na,x,poor\nb,x,POOR\nc,x,all")
    documents = ocrbench.open_dataset(tmp_path / "m.csv", need_scans=False).documents
    assert [each.subset for each in documents] == ["poor", "poor", "all (subset)"]


def test_every_problem_is_listed_before_any_ocr(tmp_path, cli):
    root = write_folder(tmp_path / "pages", dict.fromkeys("abcde", "ink"))
    (root / "a.txt").unlink()
    (root / "b.png").unlink()
    shutil.copy(root / "c.png", root / "c.jpg")
    (root / "d.txt").rename(root / "d.xml")
    done = cli("run", root, "-e", "pixels", "--plugin", PLUGIN, "--out", "run")
    assert done.returncode == 2 and not (tmp_path / "run").exists()
    for problem in (
        "a.png has no truth",
        "b has a truth but no image",
        "duplicate id c",
        "d.xml is not well-formed",
    ):
        assert problem in done.stderr


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("a,a.png,ink,\na,a.png,ink,", "the id a is used 2 times"),
        ("a,a.png,a.txt,", "name that column ground_truth_file"),
        ("a,a.png,ink,\nEnd of export", "line 3: has no ground_truth"),
        ("a,a.png,ink,z", "names the exemplar z"),
        ("a,gone.png,ink,", "gone.png cannot be read"),
    ],
)
def test_manifest_mistakes(tmp_path, rows, cause):
    write_folder(tmp_path, {"a": "ink"})
    (tmp_path / "m.csv").write_text(f"doc_id,image,ground_truth,homo_id\n{rows}")
    with pytest.raises(ocrbench.InputError, match=cause):
        ocrbench.run(tmp_path / "m.csv", "pixels", plugins=[PLUGIN], out=tmp_path / "run")


def test_score_needs_no_images_and_counts_what_is_missing(tmp_path, cli):
    root = write_notes(tmp_path / "pages", ["poor"], 3)
    for image in root.rglob("*.png"):
        image.unlink()
    (tmp_path / "model/poor").mkdir(parents=True)
    (tmp_path / "model/poor/chart_0.md").write_text(f"**{note(0).strip()}**")
    (tmp_path / "model/CHART_1.png.txt").write_text("")
    (tmp_path / "model/stray.txt").write_text("x")
    done = cli("score", root, "model", "--out", "run")
    assert done.returncode == 1 and "stray.txt" in done.stderr and "no reading for 1 of 3" in done.stdout
    rows = document_rows(tmp_path / "run")
    assert [(row["engine"], row["status"], row["wer"]) for row in rows] == [
        ("model", "ok", 0),
        ("model", "ok", 1),
        ("model", "missing", 1),
    ]


def test_new_predictions_replace_the_old_and_ambiguous_ones_are_refused(tmp_path):
    root, table = write_folder(tmp_path / "pages", {"a/007": "NA", "b/007": "x y"}), tmp_path / "p.csv"

    def scored(*rows):
        with table.open("w", newline="") as file:
            csv.writer(file).writerows([("doc_id", "text"), *rows])
        return ocrbench.score_predictions(root, table, out=tmp_path / "run").result("p")["word_errors"]

    assert scored(("a/007", "NA"), ("b/007", "x z")) == 1
    assert scored(("a/007", "NA"), ("b/007", "x y")) == 0
    with pytest.raises(ocrbench.InputError, match="could be for a/007 or b/007"):
        scored(("007", "NA"))
