"""The tagger, the training loop and `train`, on models too small to need a download."""

import json
import random

import numpy as np
import pytest

import ocrbench
from ocrbench import Pair, Passage, Tagged
from ocrbench.training import loop
from ocrbench.training.split import held_out
from ocrbench.training.tagger import allowed_successions, best_tags
from ocrbench_llm import Llm
from ocrbench_tagger import Tagger
from ocrbench_tagger.pairing import pairs_of, spans_of
from tiny_models import tiny_decoder, tiny_encoder

pytest.importorskip("transformers")


def form(seed, lines=4):
    """Keys are in capitals, values are digits, and the rest is noise."""
    chance, text, pairs = random.Random(seed), "", []
    for _ in range(lines):
        key, value = chance.choice(["BED", "WARD", "AGE"]), str(chance.randrange(10, 999))
        text += f"{chance.choice(['note', 'from', 'stamp'])} "
        pairs.append(Pair(key, value, (len(text), len(text) + len(key))))
        text += f"{key} {value}\n"
    return text, tuple(pairs)


def dataset(forms):
    documents = (
        ocrbench.Document(f"form{index}", text, "forms", labels=ocrbench.Labels(pairs))
        for index, (text, pairs) in enumerate(forms)
    )
    return ocrbench.Dataset("forms", tuple(documents))


FORMS = dataset(map(form, range(24)))


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    return {"base": tiny_encoder(tmp_path_factory.mktemp("base")), "epochs": 12, "learning_rate": 0.01}


@pytest.fixture(scope="module")
def trained(recipe, tmp_path_factory):
    return ocrbench.train(FORMS, tmp_path_factory.mktemp("model"), hold_out=4, **recipe)


def test_the_tagger_learns_and_reads_a_text_of_many_windows(trained):
    tagger = Tagger(model=str(trained.folder))
    tagger.load()
    text, pairs = form("unseen", lines=80)
    found, blank = tagger.extract([Passage(text), Passage(" ")])
    assert len(set(pairs) & {Pair(pair.key, pair.value, pair.key_span) for pair in found.pairs}) >= 72
    assert len(found.pairs) <= 84
    assert blank.pairs == ()


def test_held_out_documents_are_listed_and_can_be_scored(trained):
    assert trained.documents == 20
    scores = ocrbench.score_fields(trained.held_out, extractor=f"tagger:model={trained.folder}")
    assert (scores.records, scores.failed) == (4, 0)
    assert scores.rates["key_f1"] > 0.9
    assert {file.suffix for file in trained.folder.iterdir()} <= {".json", ".jsonl", ".safetensors", ""}


def test_stopped_training_resumes_to_the_same_weights(recipe, trained, tmp_path, monkeypatch):
    def stop(step):
        if step.done == 7:
            raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
        ocrbench.train(FORMS, tmp_path, hold_out=4, on_step=stop, **recipe)
    with pytest.raises(ocrbench.InputError, match="other settings"):
        ocrbench.train(FORMS, tmp_path, hold_out=4, seed=1, **recipe)
    steps = []
    for _ in range(2):
        ocrbench.train(FORMS, tmp_path, hold_out=4, on_step=steps.append, **recipe)
    assert [step.done for step in steps] == list(range(8, 61))
    assert (tmp_path / "model.safetensors").read_bytes() == (
        trained.folder / "model.safetensors"
    ).read_bytes()
    assert not (tmp_path / loop.CHECKPOINT).exists()


def test_the_tagger_takes_any_labels(recipe, tmp_path):
    texts = [
        (text, [Tagged(*pair.key_span, "SIGN") for pair in pairs]) for text, pairs in map(form, range(12))
    ]
    tagger = ocrbench.SpanTagger.train(texts, ocrbench.Training(**recipe, batch_size=4, out=tmp_path))
    assert tagger.tag(["note WARD 12"]) == [[Tagged(5, 9, "SIGN")]]
    with pytest.raises(ocrbench.InputError, match="does not tag KEY and VALUE"):
        Tagger(model=str(tmp_path)).load()


def test_chinese_records_are_trained_on(recipe, tmp_path):
    pairs = [
        {"key": "姓名", "value": "张三", "key_span": [0, 2]},
        {"key": "年龄", "value": "45岁", "key_span": [5, 7]},
    ]
    records = tmp_path / "records.jsonl"
    records.write_text(json.dumps({"id": 1, "ocr_text": "姓名：张三年龄：45岁", "pairs": pairs}))
    ocrbench.train(records, tmp_path / "model", **recipe | {"epochs": 40})
    assert (
        ocrbench.score_fields(records, extractor=f"tagger:model={tmp_path / 'model'}").rates["pair_f1"] == 1
    )


def test_a_decoder_learns_to_write_the_json(tmp_path):
    forms = [("Bed 4", (Pair("Bed", "4"),)), ("Ward East 2", (Pair("Ward", "East 2"),))]
    base = tiny_decoder(tmp_path / "base")
    ocrbench.train(dataset(forms), tmp_path / "model", "llm", base=base, epochs=120, learning_rate=0.01)
    found = []
    for model in (base, str(tmp_path / "model")):
        llm = Llm(model=model, max_tokens=50)
        llm.load()
        found.append(llm.extract([Passage(text) for text, _ in forms]))
    assert all(extraction.error.startswith("invalid JSON") for extraction in found[0])
    assert [extraction.pairs for extraction in found[1]] == [ocrbench.locate_pairs(*one) for one in forms]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"extractor": "rules"}, "choose llm or symptom-tagger or tagger"),
        ({"epochs": 0}, "epochs must be above 0"),
        ({"hold_out": 24}, "24 cannot be held out"),
        ({"dataset": dataset([("Bed 4", ())])}, "no key and value"),
        (
            {"dataset": ocrbench.Dataset("bare", (ocrbench.Document("a", "text", "s"),))},
            "no document has labels",
        ),
    ],
)
def test_bad_jobs_are_refused(options, message, tmp_path):
    with pytest.raises(ocrbench.InputError, match=message):
        ocrbench.train(**{"dataset": FORMS, "out": tmp_path, **options})


def test_a_folder_of_other_files_is_left_alone(recipe, tmp_path):
    (tmp_path / "config.json").write_text("mine")
    with pytest.raises(ocrbench.InputError, match="holds other files"):
        ocrbench.train(FORMS, tmp_path, **recipe)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_scans_of_one_text_are_held_out_together():
    documents = dataset([form(index // 2) for index in range(20)]).documents
    assert len(held_out(documents, 1, seed=0)) == 2
    assert (
        held_out(documents, 5, seed=0)
        == held_out(documents[::-1], 5, seed=0)
        != held_out(documents, 5, seed=1)
    )


def test_no_span_starts_with_an_inside_tag():
    scores = np.log([[0.1, 0.3, 0.6], [0.1, 0.1, 0.8], [0.9, 0.05, 0.05]])
    tags = ["O", "B-X", "I-X"]
    assert best_tags(scores, tags, np.where(allowed_successions(tags), 0, -np.inf)) == ["B-X", "I-X", "O"]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Bed:\nWard:\nEast", [("Bed:", ""), ("Ward:", "East")]),
        ("Drugs:\naspirin\nstatin", [("Drugs:", "aspirin"), ("Drugs:", "statin")]),
        ("Drug\nDose\nA\n5\nB\n9", [("Drug", "A"), ("Drug", "B"), ("Dose", "5"), ("Dose", "9")]),
    ],
)
def test_pairing_undoes_tagging(text, pairs):
    spans = sorted(set(spans_of(text, [Pair(*pair) for pair in pairs])), key=lambda span: span.start)
    assert [(pair.key, pair.value) for pair in pairs_of(text, spans)] == pairs
