import json
import re
import unicodedata
from pathlib import Path

import jiwer
import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

import ocrbench
from ocrbench.intervals import ratio_interval
from ocrbench.scoring.profiles import word_splitter
from ocrbench.scoring.text import characters

CASES = [json.loads(line) for line in (Path(__file__).parent / "cases/text.jsonl").read_text().splitlines()]
SENTENCES = st.lists(st.text("abc1.", min_size=1, max_size=3), min_size=1, max_size=30).map(" ".join)


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_known_counts(case):
    score = ocrbench.score(case["reference"], case["hypothesis"])
    counts = ["char_errors", "ref_chars", "word_errors", "ref_words"]
    assert [getattr(score, name) for name in counts] == [case[name] for name in counts]


@given(SENTENCES, SENTENCES)
def test_agrees_with_jiwer(reference, hypothesis):
    ours, theirs = ocrbench.score(reference, hypothesis), jiwer.process_words(reference, hypothesis)
    assert (ours.substitutions, ours.deletions, ours.insertions) == (
        theirs.substitutions,
        theirs.deletions,
        theirs.insertions,
    )
    assert ours.cer == pytest.approx(jiwer.cer(reference, hypothesis))
    assert ours.unordered_errors <= ours.word_errors


@given(st.text(st.one_of(st.characters(), st.sampled_from("é\u0301\u200d🇫🇷क्षा각\u1100\u1161👩"))))
def test_the_quick_path_finds_the_same_characters(text):
    text = " ".join(text.split())
    assert list(characters(text)) == regex.findall(r"\X", text)


def test_a_blank_reference_has_no_rate_and_rates_are_not_capped():
    assert ocrbench.score("", "ink").wer is None
    assert ocrbench.score("a", "b c d").wer == 3


def test_word_f1_ignores_order():
    score = ocrbench.score("one two three four", "three four one two")
    assert (score.wer, score.word_f1, score.unordered_errors) == (1, 1, 0)
    assert ocrbench.score("a b c d", "a b").word_f1 == pytest.approx(2 / 3)


def test_lenient_folds_typography():
    reference, hypothesis = "“It’s” ﬁne — ☒ YES ☐ no ware-\r\nhouse", '"it\'s" fine - [X] yes [] no warehouse'
    assert ocrbench.score(reference, hypothesis, "lenient").char_errors == 0


@given(st.text("aB5 0.-+<>\n²½,"))
def test_lenient_erases_no_digit_sign_or_point(text):
    def kept(string):
        return re.findall(r"[\d.+<>²½]|-(?=\s*\d)|(?<=\d)-", unicodedata.normalize("NFC", string))

    assert kept(" ".join(word_splitter("lenient")(text))) == kept(text)


@pytest.mark.parametrize("templates", [3, 8, 40])
def test_intervals_cover_the_true_rate(templates):
    random = np.random.default_rng(1)
    clusters = [template for template in range(templates) for _ in range(5)]
    covered = 0
    for _ in range(200):
        errors = np.repeat(random.normal(30, 6, templates), 5) + random.normal(0, 2, len(clusters))
        low, high = ratio_interval(errors, [100] * len(clusters), clusters)
        covered += low <= 0.3 <= high
    assert 182 <= covered < 200


def test_one_template_gives_no_interval():
    assert ratio_interval([1, 5], [10, 10], ["a", "a"]) is None
