import itertools
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrbench
from ocrbench import Mention
from ocrbench.training import loop
from ocrbench.training.augmentation import Noise, swap_synonyms
from sample_pages import PLUGIN, write_notes
from tiny_models import tiny_encoder

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

SIGNS = {"RASH": "1", "DRY COUGH": "2", "FEVER": "3"}


def case(seed):
    chance, text, mentions = Random(seed), "", []
    for _ in range(4):
        sign = chance.choice(list(SIGNS))
        text += chance.choice(["has ", "notes a ", "and then "])
        mentions.append(Mention(len(text), len(text) + len(sign), SIGNS[sign]))
        text += sign + chance.choice([" today\n", " now ", " since may "])
    return ocrbench.Document(f"case{seed}", text, "cases", labels=ocrbench.Labels(mentions=tuple(mentions)))


CORPUS = ocrbench.Dataset("cases", tuple(map(case, range(24))))


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    base = tiny_encoder(tmp_path_factory.mktemp("base"))
    return {"extractor": "symptom-tagger", "base": base, "epochs": 6, "learning_rate": 0.002, "hold_out": 4}


@pytest.fixture
def gazetteer(tmp_path):
    (tmp_path / "terms.csv").write_text("code,term\n1,rash\n1,RED SKIN\n2,dry cough\n3,fever\n3,PYREXIA\n")
    return tmp_path / "terms.csv"


@pytest.mark.parametrize(("bilstm", "crf"), [(True, True), (False, True), (True, False)])
def test_a_tiny_recogniser_learns_and_is_used_by_its_path(recipe, gazetteer, tmp_path, bilstm, crf):
    trained = ocrbench.train(CORPUS, tmp_path / "model", bilstm=bilstm, crf=crf, **recipe | {"epochs": 12})
    spec = f"symptom-tagger:model={trained.folder},kb={gazetteer},linker=ngrams"
    scores = ocrbench.score_symptoms(trained.held_out, extractor=spec)
    assert scores.counts.gold == 16
    assert min(scores.rates["strict_f1"], scores.rates["linking_accuracy"]) > 0.9
    assert {file.suffix for file in trained.folder.iterdir()} <= {".json", ".jsonl", ".safetensors", ""}


def test_augmented_training_costs_no_more_steps_and_resumes_exactly(recipe, gazetteer, tmp_path, monkeypatch):
    run = ocrbench.run(
        write_notes(tmp_path / "pages"), "pixels:swap=a>o", plugins=[PLUGIN], out=tmp_path / "run"
    )
    settings = recipe | {"synonyms": str(gazetteer), "noise": run.folder, "epochs": 2}
    steps = []
    whole = ocrbench.train(CORPUS, tmp_path / "whole", on_step=steps.append, **settings)
    assert (len(steps), whole.documents) == (10, 20)

    def stop(step):
        if step.done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    with pytest.raises(KeyboardInterrupt):
        ocrbench.train(CORPUS, tmp_path / "broken", on_step=stop, **settings)
    ocrbench.train(CORPUS, tmp_path / "broken", **settings)
    for name in ("model.safetensors", "layers.safetensors"):
        assert (tmp_path / "broken" / name).read_bytes() == (whole.folder / name).read_bytes()


def test_augmentation_that_would_change_nothing_is_refused(recipe, tmp_path):
    (tmp_path / "terms.csv").write_text("code,term\n9,limp\n")
    with pytest.raises(ocrbench.InputError, match="no synonym for any mention"):
        ocrbench.train(CORPUS, tmp_path / "model", synonyms=str(tmp_path / "terms.csv"), **recipe)
    with pytest.raises(ocrbench.InputError, match="can have no crf"):
        ocrbench.train(CORPUS, tmp_path / "model", "llm", crf=True)


@given(st.integers(0, 1000))
def test_spans_follow_their_text_through_synonyms_and_noise(seed):
    document, chance = case(seed), Random(seed)
    swapped = swap_synonyms((document.truth, document.labels.mentions), lambda *_: ["SORE EAR"], chance)
    assert {swapped[0][one.start : one.end] for one in swapped[1]} <= {*SIGNS, "SORE EAR"}
    noise = Noise([("the BREAD is home " * 40, "the BR3AD is horne " * 40)])
    assert set(noise.rates) == {"E", "m"}
    text, mentions = noise.apply(swapped, chance)
    assert [text[one.start : one.end].replace("3", "E") for one in mentions] == [
        swapped[0][one.start : one.end] for one in swapped[1]
    ]


def test_noise_comes_at_the_engines_own_rate():
    noise = Noise([("a cell a bell " * 300, "a cell a be1l " * 300)])
    text, _ = noise.apply(("l" * 4000, ()), Random(0))
    assert text.count("1") == pytest.approx(1000, rel=0.1)


def test_the_crf_loss_is_the_likelihood_over_all_paths():
    from ocrbench.training.sequence import crf_loss

    torch.manual_seed(0)
    logits, transitions = torch.randn(3, 5, 3), torch.randn(3, 3)
    skip = ocrbench.UNSCORED
    labels = torch.tensor([[skip, 1, skip, 2, 0], [skip, 2, skip, skip, skip], [skip] * 5])

    def path_score(scores, tags):
        steps = sum(transitions[pair] for pair in itertools.pairwise(tags))
        return sum(row[tag] for row, tag in zip(scores, tags, strict=True)) + steps

    expected = 0
    for scores, tags in ((logits[0, [1, 3, 4]], (1, 2, 0)), (logits[1, [1]], (2,))):
        paths = torch.stack(
            [path_score(scores, path) for path in itertools.product(range(3), repeat=len(tags))]
        )
        expected += paths.logsumexp(0) - path_score(scores, tags)
    assert crf_loss(logits, labels, transitions).item() == pytest.approx(expected.item() / 4, rel=1e-5)
