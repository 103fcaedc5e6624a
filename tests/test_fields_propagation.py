"""What a lost field is put down to."""

import pytest

from ocrbench import Extraction, Labels, Pair, locate_pairs
from ocrbench.downstream.propagation import Reference, count_fields
from ocrbench_rules.values import find_pairs

HEAD = "Northgate Infirmary discharge letter\n"
TAIL = "\nPlease bring this letter to your next appointment."
TRUTH = f"{HEAD}Patient: Ann Lee Ward: East\nAnticoagulant: warfarin 5 mg\nAllergy: Penicillin{TAIL}"
GOLD = [
    ("Patient:", "Ann Lee"),
    ("Ward", "East"),
    ("Anticoagulant", "warfarin 5 mg"),
    ("Allergy", "Penicillin"),
]
LABELS = Labels(locate_pairs(TRUTH, [Pair(*pair) for pair in GOLD]))


def rules(text):
    return Extraction(find_pairs(text))


def lost(reading, labels=LABELS, on_reading=None):
    _, fields = Reference(TRUTH, rules(TRUTH), labels).follow(reading, on_reading or rules(reading))
    return {field.key: field.cause for field in fields if field.cause}


@pytest.mark.parametrize("labels", [LABELS, None, Labels(tuple(Pair(*pair) for pair in GOLD))])
@pytest.mark.parametrize(
    ("written", "read", "causes"),
    [
        ("", "", {}),
        (HEAD, "A long stamp that was not in the truth at all\n" * 3, {}),
        ("warfarin 5 mg", "warfarin 5\nmg", {}),
        ("5 mg", "50 mg", {"Anticoagulant": "value misread"}),
        ("Allergy", "A1lergy", {"Allergy": "key misread"}),
        ("Allergy:", "Allergy;", {"Allergy": "key misread"}),
        ("Ward:", "Ward;", {"Patient": "key misread", "Ward": "key misread"}),
        ("\nAllergy: Penicillin", "", {"Allergy": "text missing"}),
        (
            "Anticoagulant: warfarin 5 mg\nAllergy: Penicillin",
            "Anticoagulant:\nAllergy:\nwarfarin 5 mg\nPenicillin",
            {"Anticoagulant": "order or layout", "Allergy": "order or layout"},
        ),
        ("Penicillin\n", "Penicillin ", {"Allergy": "order or layout"}),
    ],
)
def test_causes(written, read, causes, labels):
    assert lost(TRUTH.replace(written, read), labels) == causes


def test_an_empty_reading_is_missing_text():
    assert set(lost("").values()) == {"text missing"}


def test_the_extractor_is_blamed_for_what_it_misses_in_the_truth_or_in_intact_text():
    unfindable = Labels((*LABELS.pairs, Pair("Northgate", "Infirmary", (0, 9), (10, 19))))
    assert lost(TRUTH.replace("Infirmary", "lnfirmary"), unfindable) == {"Northgate": "extractor"}
    assert set(lost(TRUTH + ".", on_reading=Extraction(error="invalid JSON")).values()) == {"extractor"}
    assert lost(TRUTH + ".", on_reading=Extraction(find_pairs(TRUTH)[1:])) == {"Patient": "extractor"}


def test_repeated_keys_are_told_apart_when_their_blocks_change_places():
    first, second = (
        "Sample taken from the left arm\nDate: 1 May\n",
        "Result sent to the surgery\nDate: 9 June\n",
    )
    assert count_fields(first + second, second + first, rules(first + second), rules(second + first)) == (
        2,
        2,
    )
    crossed = first.replace("1 May", "9 June") + second.replace("9 June", "1 May")
    assert count_fields(first + second, crossed, rules(first + second), rules(crossed)) == (2, 0)


def test_chinese_wrapped_in_the_reading_is_kept():
    truth, reading = "主诉：头痛三天，伴恶心。", "主诉:头痛三天，\n伴恶心。"
    assert count_fields(truth, reading, rules(truth), rules(reading)) == (1, 1)


def test_locating_takes_repeats_in_turn_and_whole_words():
    text = "Page 1 Age: 4 AGE: 5"
    first, second, absent = locate_pairs(text, [Pair("age", "4"), Pair("age", "5"), Pair("Bed", "")])
    assert (first.key_span, second.key_span, second.value_span) == ((7, 10), (14, 17), (19, 20))
    assert absent == Pair("Bed", "")
    assert locate_pairs(text, [Pair("age", "5", None, (19, 20))])[0].key_span == (14, 17)
