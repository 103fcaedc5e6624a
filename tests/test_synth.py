import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest

import ocrbench
from ocrbench.datasets.exemplars import pair_with_exemplars
from ocrbench.synth import write_dataset
from ocrbench.synth.canvas import Canvas
from ocrbench.synth.forms import NOTICE, Form
from ocrbench.synth.handwriting import Hand
from ocrbench.synth.layouts import PROSE, TABLES
from ocrbench.synth.visits import Visit
from ocrbench.synth.vocabulary import ILLNESSES, SYMPTOMS
from ocrbench_demo import Demo, suite_folder
from ocrbench_folders import open_manifest

SUBSETS = {"normal", "handwriting", "poor", "rotated", "tables", "mixed"}
each_layout = pytest.mark.parametrize("layout", PROSE + TABLES, ids=lambda layout: layout.name)


class BoxCanvas(Canvas):
    """Notes where each run of text would fall, and draws none."""

    def __init__(self, size_mm):
        super().__init__(size_mm, 20, None)
        self.runs = []
        self._ruler = Canvas((1, 1), 300, None)

    def measure(self, text, type):
        return self._ruler.measure(text, type)

    def print(self, x, y, text, type):
        self.runs.append((text, x, y - 0.26 * type.points, x + self.measure(text, type), y))


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def synth_command(*arguments):
    program = shutil.which("ocrbench", path=Path(sys.executable).parent)
    return subprocess.run([program, "synth", *map(str, arguments)], capture_output=True, text=True)


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    dataset = open_manifest(write_dataset(tmp_path_factory.mktemp("synth"), 36, dpi=72))
    assert not dataset.problems
    return dataset.documents


@each_layout
def test_truth_and_labels_are_what_is_drawn_and_nothing_collides(layout):
    for seed in range(12):
        canvas = BoxCanvas(layout.size_mm)
        form = Form(canvas, layout.body, layout.accent, layout.margin_mm, layout.leading_mm)
        layout.fill(form, Visit(Random(seed)))
        truth, labels = form.finish()

        assert re.sub(r"\[[X ]\]", "", truth).split() == " ".join(run[0] for run in canvas.runs).split()
        assert truth.endswith(NOTICE + "\n")
        for index, (text, left, top, right, bottom) in enumerate(canvas.runs):
            assert left > 10 and right < canvas.width - 10 and bottom < canvas.height - 5, text
            for other, left2, top2, right2, bottom2 in canvas.runs[:index]:
                assert left >= right2 or left2 >= right or top >= bottom2 or top2 >= bottom, (text, other)

        assert len(labels.pairs) == len(re.findall(r":\s", truth)) >= 4
        for pair in labels.pairs:
            assert (truth[slice(*pair.key_span)], truth[slice(*pair.value_span)]) == (pair.key, pair.value)
        assert labels.mentions or layout.name == "statement"
        for mention in labels.mentions:
            assert SYMPTOMS[truth[mention.start : mention.end].lower().replace("\n", " ")] == mention.code
        assert all(line.startswith("555-01") for line in re.findall(r"(?<=\(\d{3}\) )\S+", truth))


@pytest.mark.skipif(not shutil.which("tesseract"), reason="needs Tesseract")
@each_layout
def test_tesseract_finds_the_truth_on_a_clean_page(layout, monkeypatch):
    import pytesseract

    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    page, truth, _ = layout.render(Visit(Random(1)), 150, False, Random(1))
    read = pytesseract.image_to_string(page.path, config="--psm 11")
    words, found = (Counter(re.findall(r"\w{2,}", text)) for text in (truth, read))
    assert (words & found).total() > 0.8 * words.total()


def test_every_symptom_of_an_illness_has_a_code():
    assert {symptom for illness in ILLNESSES for symptom in illness.symptoms} == set(SYMPTOMS)


def test_codes_are_those_of_the_ontology(shared):
    folder = shared / "data" / "hpo-gscplus"
    terms, primary = (
        json.loads((folder / name).read_text()) for name in ("id_word_map.json", "alt_hpoid.json")
    )
    for term, code in SYMPTOMS.items():
        assert term in terms[code]
        assert primary[code] == code


def test_no_word_is_written_the_same_way_twice_and_writers_differ():
    hand = Hand(0)
    assert len({hand.write("dose", 100, 10)[0].tobytes() for _ in range(10)}) == 10
    widths = [np.ptp(Hand(seed).write("every morning", 100, 10)[0].getbbox()[::2]) for seed in range(12)]
    assert max(widths) > 1.3 * min(widths)


def test_a_long_line_is_cramped_into_its_room():
    mask, (start, _) = Hand(0).write("take one tablet by mouth every morning", 30, 10)
    assert mask.getbbox()[2] - start <= 31 * 10


def test_four_subsets_share_their_texts_and_tables_has_its_own(documents):
    assert Counter(document.subset for document in documents) == dict.fromkeys(SUBSETS, 6)
    texts = {
        subset: {(each.template, each.sample): each.truth for each in documents if each.subset == subset}
        for subset in SUBSETS
    }
    assert texts["normal"] == texts["handwriting"] == texts["poor"] == texts["rotated"]
    assert len(set(texts["normal"].values())) == 6
    assert not texts["tables"].keys() & texts["normal"].keys()
    assert len({document.scan.read_bytes() for document in documents}) == 36


def test_a_seed_gives_the_same_files_and_another_seed_others(tmp_path):
    first, again, other = (
        contents(write_dataset(tmp_path / name, 5, seed, dpi=72).parent)
        for name, seed in (("first", 7), ("again", 7), ("other", 8))
    )
    assert first == again
    assert len(first) == 5 * 3 + 1
    assert [name for name in first if first[name] == other[name]] == [Path("manifest.csv")]


@pytest.mark.parametrize("target", [".", "notes.txt", "notes.txt/below"])
def test_nothing_is_overwritten(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(ocrbench.InputError, match=r"not empty|cannot write"):
        write_dataset(tmp_path / target, 1)
    assert contents(tmp_path) == {Path("notes.txt"): b"mine"}


@pytest.mark.parametrize("options", [{"count": 0}, {"dpi": 5}, {"dpi": 5000}])
def test_bad_numbers_are_refused_before_anything_is_made(tmp_path, options):
    with pytest.raises(ocrbench.InputError, match="must be"):
        write_dataset(tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


def test_the_command_writes_once_and_then_refuses(tmp_path):
    first, second = (synth_command("--out", tmp_path, "--count", 2, "--dpi", 72) for _ in range(2))
    assert (first.returncode, second.returncode) == (0, 2)
    assert len(list(tmp_path.glob("*/*.jpg"))) == 2
    assert "Traceback" not in second.stderr


def test_the_demo_suite_is_small_marked_and_runs_every_regime():
    dataset = Demo().open("demo")
    assert (dataset.name, dataset.problems) == ("demo", ())
    assert "synthetic" in dataset.note
    scored = [each for each in pair_with_exemplars(dataset.documents) if not each.is_exemplar]
    assert Counter(document.subset for document in scored) == dict.fromkeys(SUBSETS, 4)
    assert all(
        each.homo_id and each.hetero_id and each.labels.pairs and each.labels.mentions for each in scored
    )
    assert sum(map(len, contents(suite_folder()).values())) < 4_000_000


def test_the_demo_suite_holds_what_its_readme_command_writes(documents):
    # Pixels may differ between builds of OpenCV and FreeType; the text may not.
    shipped, fresh = (
        [(each.doc_id, each.truth, each.labels, each.metadata) for each in source]
        for source in (Demo().open("demo").documents, documents)
    )
    assert shipped == fresh
