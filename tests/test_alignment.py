import random
import re
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrbench.alignment import Alignment, fold

BLOCKS = [
    "Harbour Road Clinic\nReferral to cardiology",
    "Patient: Imke Voss\nRecord number: 4471902\nBorn: 03/11/1958",
    "Reason: breathless on stairs for three weeks, worse when lying flat.",
    "Current treatment\nFurosemide 40 mg each morning\nBisoprolol 2.5 mg at night",
]
TRUTH = "\n".join(BLOCKS)


def carried(truth, reading, text):
    start = truth.index(text)
    span = Alignment(truth, reading).carry((start, start + len(text)))
    return span and reading[span[0] : span[1]]


@pytest.mark.parametrize(
    ("wanted", "read_as"),
    [
        ("4471902", "4471902"),
        ("4471902", "4477902"),
        ("4471902", "44719020"),
        ("4471902", "471902"),
        ("Imke Voss", "lmke Vass"),
        ("Imke Voss", "ImkeVoss"),
        ("40 mg", "400 mg"),
        ("Furosemide", "Furosernide"),
        ("Harbour", "Hurbour"),
        ("night", "nighl"),
    ],
)
@pytest.mark.parametrize("order", [(0, 1, 2, 3), (3, 1, 0, 2), (2, 3, 1, 0)])
def test_a_span_is_carried_to_its_misreading_wherever_its_block_went(wanted, read_as, order):
    reading = "\n\n".join(BLOCKS[index] for index in order).replace(wanted, read_as)
    assert carried(TRUTH, reading, wanted) == read_as


@pytest.mark.parametrize("filler", ["", "zq xw vvk ppj qqz xx kkw zzj wq vz jjx qk"])
def test_text_that_was_not_read_is_carried_nowhere(filler):
    assert carried(TRUTH, TRUTH.replace(BLOCKS[1], filler), "Imke Voss") is None


def test_empty_texts_and_spans_are_carried_nowhere():
    assert Alignment(TRUTH, "").carry((0, 7)) is None
    assert Alignment("", TRUTH).carry((0, 0)) is None
    assert Alignment(TRUTH, TRUTH).carry((7, 8)) is None


def test_unspaced_chinese_is_carried_through_a_move_and_a_misreading():
    first, second = "姓名：王小梅性别：女年龄：四十六岁", "主诉：反复咳嗽三天伴发热诊断：急性支气管炎"
    reading = (second + "\n" + first).replace("咳嗽", "咳漱").replace("：", ":")
    assert carried(first + second, reading, "反复咳嗽三天") == "反复咳漱三天"
    assert carried(first + second, reading, "王小梅") == "王小梅"


def test_each_repeat_of_a_line_goes_to_its_own_place():
    text = "Record number: 4471902\n" * 5
    alignment = Alignment(text, text)
    spans = [found.span() for found in re.finditer("4471902", text)]
    assert [alignment.carry(span) for span in spans] == spans


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.permutations(BLOCKS), st.integers(15, 90))
def test_every_word_of_a_perfect_reading_is_found(blocks, width):
    reading = textwrap.fill(" | ".join(blocks), width)
    alignment = Alignment(TRUTH, reading)
    for word in re.finditer(r"\S+", TRUTH):
        start, end = alignment.carry(word.span())
        assert reading[start:end] == word[0]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.text("ab1 \n|İß无\u00a0", max_size=14), max_size=8), st.randoms(use_true_random=False))
def test_any_result_is_a_span_of_the_reading(parts, rng):
    truth = "".join(parts)
    reading = "".join(rng.choices(parts, k=len(parts)))
    alignment = Alignment(truth, reading)
    for start in range(0, len(truth), 3):
        span = alignment.carry((start, start + rng.randint(0, 20)))
        assert span is None or 0 <= span[0] < span[1] <= len(reading)


def test_folding_keeps_every_position_even_in_lower_case():
    text = "".join(map(chr, range(0x20000)))
    assert len(fold(text).lower()) == len(text)


def test_a_document_of_a_hundred_pages_is_aligned():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghiklmnoprstu", k=6)) for _ in range(25_000)]
    truth = " ".join(words)
    reading = " ".join(word if index % 9 else "zz" for index, word in enumerate(words[9000:] + words[:9000]))
    assert carried(truth, reading, words[20_000]) == words[20_000]
