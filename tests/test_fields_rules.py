"""The `rules` extractor on the layouts that forms and notes use."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrbench_rules.values import find_pairs


def found(text):
    return [(pair.key, " ".join(pair.value.split())) for pair in find_pairs(text)]


@pytest.mark.parametrize(
    ("text", "pairs"),
    [
        ("Name: Ann Lee", {"Name": "Ann Lee"}),
        ("Name : Ann Lee\r\nWard:7B\r\n", {"Name": "Ann Lee", "Ward": "7B"}),
        ("Name: Ann Lee DOB: 3/4/1950 Bed: 12", {"Name": "Ann Lee", "DOB": "3/4/1950", "Bed": "12"}),
        ("Name: Ann Lee Next of Kin: Bo Lee", {"Name": "Ann Lee", "Next of Kin": "Bo Lee"}),
        ("Name: Ann Lee Policy Number: 88", {"Name": "Ann Lee", "Policy Number": "88"}),
        ("Sex: Female Case ID: 7", {"Sex": "Female", "Case ID": "7"}),
        ("Seen: 10:30 AM Triage Nurse: Kim", {"Seen": "10:30 AM", "Triage Nurse": "Kim"}),
        ("Weight: 70 kg Blood pressure: 120/80", {"Weight": "70 kg", "Blood pressure": "120/80"}),
        ("ward: east bed: 4", {"ward": "east", "bed": "4"}),
        ("Ward: North Wing    Usual Home Carer: none", {"Ward": "North Wing", "Usual Home Carer": "none"}),
        ("| Ward: East | Bed: 4 |", {"Ward": "East", "Bed": "4"}),
        ("Ward: East; Bed: 4", {"Ward": "East", "Bed": "4"}),
        ("Ward: Bed: 4", {"Ward": "", "Bed": "4"}),
        ("Ward:\nBed: 4", {"Ward": "", "Bed": "4"}),
        ("Ward:\n\nEast\nDischarge Notes", {"Ward": "East"}),
        ("Signed: ______\nPage 2", {"Signed": ""}),
        (
            "Plan: rest and drink,\nReview in a week\nBed: 4",
            {"Plan": "rest and drink, Review in a week", "Bed": "4"},
        ),
        ("Plan: rest and drink\nplenty of water.\nThank you", {"Plan": "rest and drink plenty of water."}),
        ("Address: 4 Mill Lane\n         Leeds\nThank you", {"Address": "4 Mill Lane Leeds"}),
        ("Drugs:\n- aspirin\n- Statin\nThank you", {"Drugs": "- aspirin - Statin"}),
        (
            "1. Titre: 1:160\n• Link: https://example.org/a",
            {"Titre": "1:160", "Link": "https://example.org/a"},
        ),
        ("Note: The results were as follows: clear", {"Note": "The results were as follows: clear"}),
        ("Ward\tEast\nBed ....... 4\nDrug  Dose  Route", {"Ward": "East", "Bed": "4"}),
        ("Arrived at 10:30 and left.", {}),
        ("姓名：张三 性别：男，年龄：45岁", {"姓名": "张三", "性别": "男", "年龄": "45岁"}),
        ("年龄：45岁科室：内科住院号：123", {"年龄": "45岁", "科室": "内科", "住院号": "123"}),
        ("主诉：\n头痛三天，\n伴恶心。\n诊断：感冒", {"主诉": "头痛三天， 伴恶心。", "诊断": "感冒"}),
    ],
)
def test_layouts(text, pairs):
    assert found(text) == list(pairs.items())


def test_a_value_wrapped_at_the_margin_goes_on_but_a_heading_does_not():
    value = (
        "The wound is clean and dry, with no redness around it.\n"
        "Stitches come out on Monday at the clinic on the first floor."
    )
    assert found(f"Course: {value}\nDischarge Advice") == [("Course", " ".join(value.split()))]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from([*":：\n\t\r _|;(.)-1号", "Name", "of", "ID", "mg", "年龄", "  "]), max_size=25)
)
def test_spans_index_the_text_in_order(pieces):
    text, end = "".join(pieces), 0
    for pair in find_pairs(text):
        assert pair.key.strip()
        for span, words in ((pair.key_span, pair.key), (pair.value_span, pair.value)):
            assert (text[slice(*span)] if span else "") == words
            if span:
                assert span[0] >= end
                end = span[1]


@pytest.mark.parametrize("unit", ["Bed: 4 ", "Bed:\n", "word ", "a:", " ", "字", "and\n", "(", "_"])
def test_a_looping_text_still_gives_its_last_pair(unit):
    assert find_pairs("Note: " + unit * 10_000 + "\n\nWard: 12")[-1].value == "12"
