import re
import textwrap
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrbench.scoring.critical import follow_values
from ocrbench.values import find_values

ROWS = [
    ("Warfarin", "5 mg", "Once daily"),
    ("Amlodipine", "5 mg", "Once daily"),
    ("Digoxin", "0.125 mg", "Once daily"),
    ("Metformin", "1,000 mg", "Twice daily"),
]
LABS = [("Glucose", "104", "mg/dL", "70-99"), ("Urea", "31", "mg/dL", "7-25"), ("LDL", "96", "mg/dL", "<100")]
HEAD = "Harbour Road Clinic, phone (415) 555-0142\nMRN: 4471902 Born: 03/11/1958\nSeen on 14 March 2024"
NOTE = "She denies chest pain. No fever. Effusion is present. Base excess -2.1 mmol/L.\n[X] Smoker [ ] Asthma"
FOOT = "MRN: 4471902 Printed 2024-03-15 at 09:40"


def table(rows, joint="\n"):
    return "\n".join(joint.join(row) for row in rows)


def blocks(joint="\n"):
    return [HEAD, table(ROWS, joint), NOTE, table(LABS, joint), FOOT]


TRUTH = "\n".join(blocks())


def troubles(truth, reading):
    return [
        (
            each.outcome,
            each.truth_span and truth[slice(*each.truth_span)],
            each.reading_span and reading[slice(*each.reading_span)],
        )
        for each in follow_values(truth, reading)
        if each.outcome != "kept"
    ]


FORMS = {
    "date": "03/11/1958; 2024-03-15; 15.03.2024; 3-11-58; 14 March 2024; March 14, 2024; 14-Mar-2024;"
    " 14MAR2024; 2nd of May 2024; 3 de marzo de 2024; 3. März 2024; 2024年3月5日; 03/2024; June 2019;"
    " 09:40; 9:40 PM",
    "identifier": "4471902; AB1234567; S24-11873; MRN-004417; 123-45-6789; 88120-C; E11.9",
    "phone": "(415) 555-0142; 415-555-0142; +1 415.555.0142; +44 20 7946 0958; 01 23 45 67 89; 020 7946 0958",
    "dose": "5 mg; 5mg; .5 mg; 0,5 mg; 50000 IU; 250/50 mcg; 1-2 tablets; 10 mg/kg/day; 250 mg/5 mL; ５ｍｇ;"
    " 20毫克",
    "lab": "<100 mg/dL; ≥60; -2.1 mmol/L; 120/80 mmHg; 98.6°F; 94%; 8.8 x10³/µL; 4.5 - 11.0;"
    " 52 mL/min/1.73m2",
    "negation": "no; Not; denies; without; NEGATIVE; 否认; sin; keine",
    "checkbox": "[X]; [ ]; []; (x); ☐; ☒",
}


@pytest.mark.parametrize("kind", FORMS)
def test_written_forms_are_found_whole(kind):
    for form in FORMS[kind].split("; "):
        text = f"see {form} here"
        assert [(text[each.start : each.end], each.kind) for each in find_values(text) if each.critical] == [
            (form, kind)
        ]


@pytest.mark.parametrize(
    "text",
    ["Vitamin B12 and HbA1c", "COVID-19", "12 Harbour Road", "Salem, OR 97301", "Account no:", "Note, now"],
)
def test_ordinary_text_holds_no_critical_value(text):
    assert [each for each in find_values(text) if each.critical] == []


def test_each_occurrence_counts():
    kinds = Counter(each.kind for each in follow_values(TRUTH, TRUTH))
    assert kinds == {
        "date": 4,
        "identifier": 2,
        "phone": 1,
        "dose": 4,
        "lab": 7,
        "negation": 2,
        "checkbox": 2,
    }
    assert troubles(TRUTH, TRUTH.removesuffix(FOOT) + "Printed 2024-03-15 at 09:40") == [
        ("lost", "4471902", None)
    ]
    assert {each.outcome for each in follow_values(TRUTH, "")} == {"lost"}


@st.composite
def layouts(draw):
    text = "\n".join(draw(st.permutations(blocks(draw(st.sampled_from(["\n", " ", "\t", " | "]))))))
    width = draw(st.none() | st.integers(12, 120))
    return textwrap.fill(text, width) if width else text


@settings(derandomize=True, max_examples=80, deadline=None)
@given(layouts(), layouts())
def test_a_perfect_reading_keeps_everything_in_any_layout(truth, reading):
    assert troubles(truth, reading) == []


@settings(derandomize=True, max_examples=150, deadline=None)
@given(layouts(), st.data())
def test_one_changed_digit_is_never_kept(reading, data):
    before = follow_values(TRUTH, reading)
    victim = data.draw(
        st.sampled_from([each for each in before if each.kind not in ("negation", "checkbox")])
    )
    at = data.draw(st.sampled_from([at for at in range(*victim.reading_span) if reading[at].isdigit()]))
    digit = data.draw(st.sampled_from(sorted(set("0123456789") - {reading[at]})))
    after = follow_values(TRUTH, reading[:at] + digit + reading[at + 1 :])
    assert [each.truth_span for each in after if each.outcome != "kept"] == [victim.truth_span]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("5 mg", "50 mg", "changed"),
        ("5 mg", "15 mg", "changed"),
        ("5 mg", ".5 mg", "changed"),
        ("5 mg", "5 mcg", "changed"),
        ("5 mg", "5 mg/kg", "changed"),
        ("5 mg", "S mg", "lost"),
        ("5 mg", "5 rng", "lost"),
        ("0.125 mg", "0125 mg", "changed"),
        ("<100", ">100", "changed"),
        ("<100", "100", "changed"),
        ("-2.1 mmol/L", "2.1 mmol/L", "changed"),
        ("03/11/1958", "08/11/1958", "changed"),
        ("03/11/1958", "03/41/1958", "lost"),
        ("14 March 2024", "34 March 2024", "lost"),
        ("2024-03-15", "2024-13-15", "lost"),
        ("09:40", "09:70", "lost"),
        ("4471902", "4471802", "changed"),
        ("4471902", "44719021", "changed"),
        ("4471902", "44719O2", "lost"),
        ("4471902", "447 1902", "lost"),
        ("(415) 555-0142", "(415) 555-0742", "changed"),
        ("[X]", "[ ]", "changed"),
        ("[ ]", "☒", "changed"),
        ("No", "Now", "lost"),
    ],
)
def test_a_misread_value_is_changed_if_it_still_looks_valid(old, new, outcome):
    [(found, was, became)] = troubles(TRUTH, TRUTH.replace(old, new, 1))
    assert (found, was) == (outcome, old)
    assert outcome == "lost" or became == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("5 mg", "5MG"),
        ("[X]", "☒"),
        ("[ ]", "[]"),
        ("70-99", "70 – 99"),
        (") 555", ")555"),
        (": 447", ":447"),
    ],
)
def test_spacing_case_and_glyphs_change_no_value(old, new):
    assert troubles(TRUTH, TRUTH.replace(old, new)) == []


def test_values_that_changed_places_are_both_changed():
    truth = "Admitted to the ward on 03/11/2023 and sent home again on 19/12/2024 in good health."
    reading = "Admitted to the ward on 19/12/2024 and sent home again on 03/11/2023 in good health."
    assert [each[0] for each in troubles(truth, reading)] == ["changed", "changed"]
    ticks = TRUTH.replace("[X] Smoker [ ]", "[ ] Smoker [X]")
    assert troubles(TRUTH, ticks) == [("changed", "[X]", "[ ]"), ("changed", "[ ]", "[X]")]


def test_a_negation_that_moved_to_another_finding_is_not_kept():
    reading = TRUTH.replace("No fever. Effusion", "Fever. No effusion")
    assert [each[0] for each in troubles(TRUTH, reading)] == ["lost", "invented"]


def test_a_negation_before_a_misread_word_is_kept():
    assert troubles(TRUTH, TRUTH.replace("No fever", "No lcuci")) == []


def test_a_spare_copy_does_not_hide_a_changed_identifier():
    reading = TRUTH.replace("4471902", "4471802", 1) + "\n4471902"
    assert troubles(TRUTH, reading) == [("changed", "4471902", "4471802"), ("invented", None, "4471902")]


def test_a_value_found_only_in_the_reading_is_invented():
    assert troubles(TRUTH, TRUTH + "\nAspirin 81 mg") == [("invented", None, "81 mg")]


def test_a_table_read_by_columns_keeps_its_values_but_detaches_them():
    by_columns = TRUTH.replace(table(ROWS), table(zip(*ROWS, strict=True)))
    doses = [each for each in follow_values(TRUTH, by_columns) if each.kind == "dose"]
    assert [(each.outcome, each.detached) for each in doses] == [("kept", True)] * 4
    assert not any(each.detached for each in follow_values(TRUTH, "\n".join(blocks(" | "))))


@pytest.mark.parametrize(
    "unit", ["1", "1 ", "1-", "1.", "A", "A1", "[", "[ ", " ", "no ", "5 mg ", "May ", "<"]
)
def test_a_looping_reading_accounts_for_every_value(unit):
    outcomes = follow_values(TRUTH, TRUTH[:200] + unit * (15_000 // len(unit)))
    followed = [each.truth_span for each in outcomes if each.outcome != "invented"]
    assert followed == [each.truth_span for each in follow_values(TRUTH, TRUTH)]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(
    *[st.lists(st.sampled_from(re.findall(r"\d+|\w+|\W", TRUTH + str(FORMS))), max_size=25).map("".join)] * 2
)
def test_no_part_of_a_reading_counts_twice(truth, reading):
    assert troubles(truth, truth) == []
    spans = sorted(each.reading_span for each in follow_values(truth, reading) if each.reading_span)
    assert all(first[1] <= second[0] for first, second in pairwise(spans))


def test_the_replica_keeps_every_value_when_rewrapped_joined_or_swapped(shared):
    files = (shared / "data" / "clinocr-replica" / "ground_truth").glob("*/*.txt")
    truths = {file.read_text(encoding="utf-8-sig") for file in files}
    assert truths
    for truth in truths:
        lines = truth.splitlines()
        half = len(lines) // 2
        for reading in (textwrap.fill(truth, 43), " | ".join(lines), "\n".join(lines[half:] + lines[:half])):
            assert troubles(truth, reading) == []
