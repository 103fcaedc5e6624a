import json
import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrbench
from ocrbench import KnowledgeBase, Linker
from ocrbench.knowledge.bases import Source
from ocrbench.knowledge.ngrams import NgramIndex
from ocrbench_symptoms.dictionary import Dictionary
from tiny_models import tiny_encoder

OBO = r"""format-version: 1.2

[Term]
id: X:1
name: Fever ! a remark
alt_id: X:11
synonym: "Pyrexia" EXACT []
synonym: "Feeling \"hot\"" RELATED []

[Term]
id: X:2
name: Chest pain
synonym: "Fever" BROAD []

[Term]
id: X:3
name: obsolete Ague
is_obsolete: true
replaced_by: X:1

[Typedef]
id: part_of
name: part of
"""


@pytest.fixture
def ontology(tmp_path):
    (tmp_path / "terms.obo").write_text(OBO)
    return tmp_path / "terms.obo"


def test_an_ontology_gives_its_live_terms_and_their_former_codes(ontology):
    base = KnowledgeBase.open(str(ontology))
    assert base.names_by_code == {
        "X:1": ["Fever", "Pyrexia", 'Feeling "hot"'],
        "X:2": ["Chest pain", "Fever"],
    }
    assert base.concept("X:1") == ocrbench.Concept("X:1", "Fever", ("X:11", "X:3"))
    assert [base.exact(name) for name in ("FEVER", "pains of the\nchest", "ague")] == ["X:1", "X:2", None]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("terms.tsv", 'code\tlanguage\tterm\n007\tes\t"Mal" de cabeza\nNA\tes\tnáusea\n'.encode()),
        (
            "terms.csv",
            'Symptoms\r\n\r\nName;ID\r\n"""Mal"" de cabeza";007\r\n;\r\nnáusea;NA'.encode("cp1252"),
        ),
        ("terms.txt", 'Code\tTerm\r\n007\t"""Mal"" de cabeza"\r\nNA\tnáusea\r\n'.encode("utf-16")),
    ],
)
def test_gazetteers_as_people_save_them_merge_with_an_ontology(tmp_path, ontology, name, content):
    (tmp_path / name).write_bytes(content)
    base = KnowledgeBase.open(f"{tmp_path / name}+{ontology}")
    assert base.names[:2] == ['"Mal" de cabeza', "náusea"]
    assert Linker(base).link(["mal de cabeza", "Nausea", "pyrexla", "zzz", ""]) == [
        "007",
        "NA",
        "X:1",
        None,
        None,
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("1,fever\n", "no header row"), ("code,term\n1,\n", "line 2: needs a code and a name")],
)
def test_a_bad_gazetteer_names_the_cause(tmp_path, content, cause):
    (tmp_path / "terms.csv").write_text(content)
    with pytest.raises(ocrbench.InputError, match=cause):
        KnowledgeBase.open(str(tmp_path / "terms.csv"))


def test_the_default_vocabulary_holds_findings_and_no_modifiers():
    base = KnowledgeBase.open("hpo")
    assert [base.exact(name) for name in ("headaches", "left", "mild")] == ["HP:0002315", None, None]


WORDS = st.text("abcñ ", min_size=1, max_size=12).map(lambda text: " ".join(text.replace("ñ", "β").split()))


@given(st.lists(WORDS, min_size=1, max_size=8), WORDS)
def test_the_index_gives_the_plain_tf_idf_cosine(names, mention):
    def grams(name):
        return {f" {name} "[at : at + 3] for at in range(len(name))}

    counts = Counter(gram for name in names for gram in grams(name))

    def weight(some):
        return sum((math.log((1 + len(names)) / (1 + counts[gram])) + 1) ** 2 for gram in some)

    expected = [
        weight(grams(name) & grams(mention)) / (math.sqrt(weight(grams(name)) * weight(grams(mention))) or 1)
        for name in names
    ]
    base = KnowledgeBase([Source([(name, "code") for name in names])])
    assert list(next(NgramIndex(base).similarities([mention]))) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Sharp chest\npain and fevers.", ["chest\npain", "fevers"]),
        ("pain of the chest", ["pain of the chest"]),
        ("Clear chest. Pain is gone", ["Pain"]),
        ("knee pain\nchest is clear", ["pain"]),
        ("chest paln, fewer falls", ["chest paln"]),
        ("palpitatlons", ["palpitatlons"]),
        ("MI in mi casa", ["MI"]),
        ("患者头痛两天，痛头", ["头痛"]),
        ("na\u0301usea", ["na\u0301usea"]),
    ],
)
def test_the_dictionary(text, found):
    dictionary = Dictionary(["Chest pain", "Pain", "Fever", "Palpitations", "MI", "头痛", "Náusea"])
    assert [text[start:end] for start, end in dictionary.find(text)] == found


def write_corpus(folder, mentions):
    folder.mkdir()
    for number, (text, code) in enumerate(mentions):
        (folder / f"{number}.txt").write_text(text)
        (folder / f"{number}.labels.json").write_text(
            json.dumps({"mentions": [{"start": 0, "end": len(text), "code": code}]})
        )
    return folder


def test_one_command_compares_bases_and_training_mentions_help(tmp_path, ontology, cli):
    seen = write_corpus(tmp_path / "train", [("burning up", "X:1"), ("tight", "NO_CODE")])
    test = write_corpus(
        tmp_path / "test", [("fever", "X:3"), ("Burning up", "X:1"), ("limp", "X:9"), ("wan", "NO_CODE")]
    )
    alone, merged = ocrbench.compare_kbs(test, [ontology, f"{ontology}+{seen}"])
    assert (alone.covered, alone.accuracy, alone.unlinked) == (0.75, 0.5, 0.75)
    assert (merged.names - alone.names, merged.accuracy) == (1, 0.75)
    assert "75.0%" in cli("compare-kbs", test, "--kb", ontology).stdout
    assert "no such knowledge base: 'hp0'" in cli("compare-kbs", test, "--kb", "hp0").stderr


def test_names_are_embedded_once_and_a_corpus_is_never_kept(tmp_path, ontology, monkeypatch):
    pytest.importorskip("transformers")
    monkeypatch.setenv("OCRBENCH_INDEXES", str(tmp_path / "indexes"))
    model = tiny_encoder(tmp_path / "model")
    base = KnowledgeBase.open(f"{ontology}+{write_corpus(tmp_path / 'train', [('burning up', 'X:7')])}")
    first = Linker(base, model, pooling="mean").candidates(["Pyrexiaa", "burning upp", "fever"], 2)
    assert [candidates[0].code for candidates in first] == ["X:1", "X:7", "X:1"]
    (kept,) = (tmp_path / "indexes").iterdir()
    written = kept.stat().st_mtime_ns
    assert Linker(base, model, pooling="mean").candidates(["Pyrexiaa", "burning upp", "fever"], 2) == first
    assert kept.stat().st_mtime_ns == written
    assert Linker(base, model, threshold=1, pooling="mean").link(["Pyrexiaa", "pyrexia"]) == [None, "X:1"]


@pytest.mark.models
def test_a_real_encoder_links_by_meaning(ontology, tmp_path, monkeypatch):
    monkeypatch.setenv("OCRBENCH_INDEXES", str(tmp_path))
    linker = Linker(KnowledgeBase.open(str(ontology)), "sentence-transformers/all-MiniLM-L6-v2", 0.5)
    ranked = linker.candidates(["aching thorax", "high temperature"], 2)
    assert [[candidate.code for candidate in own] for own in ranked] == [["X:2", "X:1"], ["X:1", "X:2"]]
    assert linker.link(["aching thorax", "parking permit"]) == ["X:2", None]
