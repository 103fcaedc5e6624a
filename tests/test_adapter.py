import random
from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ocrbench.readings import Line, Reading
from ocrbench.running.adapter import Adapter
from ocrbench.scoring.critical import follow_values
from ocrbench.scoring.leaks import leaked_values

# The exemplar has the first of each. The others are near misses of it, and mean something else.
CHOICES = {
    "name": ["Joan Carter", "John Carter", "Joan Carler", "Jean Corter", "Joan McCarter"],
    "mrn": ["4471902", "4471903", "447190"],
    "born": ["03/11/1958", "03/11/1953"],
    "doctor": ["Dr. Ian Moore", "Dr. Jan Moore", "Dr. Ian Moor"],
    "ticks": ["[X] Cleared [ ] Pending", "[ ] Cleared [X] Pending", "[X] Pending [ ] Cleared"],
    "negation": ["no", "now", "an", "not"],
    "side": ["left", "right"],
    "site": ["ileum", "ilium"],
    "state": ["a typical", "atypical"],
    "ability": ["not able", "notable"],
    "pressure": ["hypertension", "hypotension"],
    "drug": ["Hydralazine", "Hydroxyzine", "Hydralazine ER"],
    "dose": ["12.5 mg", "125 mg", "12.5mg", "12.5 mcg", "1 25 mg"],
    "frequency": ["Once daily", "Twice daily", "Once weekly"],
    "relative": ["Mother", "Brother", "Father"],
}
EXAMPLE = {name: choices[0] for name, choices in CHOICES.items()}
OTHER = {name: choices[1] for name, choices in CHOICES.items()}
NOTICE = "This page is for the named recipient only and must be stored securely."


def form(values):
    """The truth's lines, each with its column and row."""
    left = ["Patient: {name}", "Record: {mrn}", "Born: {born}"]
    right = ["Clinic: Harbour Road", "Physician: {doctor}", "Phone: (415) 555-0142"]
    body = [
        "Status: {ticks}",
        "Impression: there is {negation} lesion of the {side} {site} on this study.",
        "Course was {state} one and she is {ability} today, with known {pressure} as before.",
        "{relative}: well",
    ]
    cells = [(text, 0, row) for row, text in enumerate(left)]
    cells += [(text, 2, row) for row, text in enumerate(right)]
    cells += [(text, 0, row) for row, text in enumerate(body, 4)]
    for row, texts in enumerate([("Drug", "Dose", "How often"), ("{drug}", "{dose}", "{frequency}")], 9):
        cells += [(text, column, row) for column, text in enumerate(texts)]
    return [(text.format(**values), column, row) for text, column, row in [*cells, (NOTICE, 0, 12)]]


def truth_of(values):
    return "\n".join(text for text, _, _ in form(values))


def read(values, boxes=True, slip=str, keep=lambda index: True):
    """What an engine gives that reads straight across the page."""
    cells = sorted(form(values), key=lambda cell: (cell[2], cell[1]))
    lines = [
        Line(slip(text), (400 * column, 30 * row, 400 * column + 11 * len(text), 30 * row + 22), 0.7)
        for index, (text, column, row) in enumerate(cells)
        if keep(index)
    ]
    return Reading("\n".join(line.text for line in lines), tuple(lines) if boxes else ())


def adapter(**how):
    return Adapter(read(EXAMPLE, **how), truth_of(EXAMPLE))


def slips(text):
    for right, wrong in [(": ", ":"), ("[ ]", "[]"), ("Impression", "lmpression"), ("How often", "Howoften")]:
        text = text.replace(right, wrong)
    return f"_ {text} |"


def smudge(text):
    return text.replace("o", "e")


@pytest.mark.parametrize("boxes", [True, False])
def test_block_order_spacing_marks_and_labels_are_learned(boxes):
    reading = read(OTHER, boxes, slips)
    assert reading.text.split() != truth_of(OTHER).split()
    assert adapter(boxes=boxes, slip=slips).adapt(reading).text == truth_of(OTHER)


def test_a_habitual_slip_is_mended_in_labels_and_boilerplate_only():
    page = read(OTHER, slip=lambda text: text.replace("Born", "Bern").replace("stored", "stered"))
    assert adapter(slip=smudge).adapt(page).text == truth_of(OTHER).replace("Born", "Bern")
    assert "stered" in adapter().adapt(page).text
    adapted = adapter(slip=smudge).adapt(read(EXAMPLE, slip=lambda text: smudge(text[:22]) + text[22:])).text
    assert "Recerd" not in adapted
    assert "Jean Carter" in adapted
    assert "Meere" in adapted or "Meore" in adapted


def test_lines_run_across_a_gutter_are_cut_at_a_label():
    def merged(values):
        lines = list(read(values).lines)
        rows = [
            replace(left, text=f"{left.text} {right.text}", box=(*left.box[:2], *right.box[2:]))
            for left, right in zip(lines[0:6:2], lines[1:6:2], strict=True)
        ]
        return Reading("\n".join(line.text for line in rows + lines[6:]), tuple(rows + lines[6:]))

    assert Adapter(merged(EXAMPLE), truth_of(EXAMPLE)).adapt(merged(OTHER)).text == truth_of(OTHER)


def test_a_page_at_another_resolution_is_ordered_too():
    page = read(OTHER)
    lines = tuple(replace(line, box=tuple(2 * edge + 50 for edge in line.box)) for line in page.lines)
    assert adapter().adapt(replace(page, lines=lines)).text == truth_of(OTHER)


pages = st.fixed_dictionaries({name: st.sampled_from(choices) for name, choices in CHOICES.items()})


@settings(derandomize=True, max_examples=150, deadline=None)
@given(pages, st.booleans(), st.sampled_from([str, slips, smudge]), st.sets(st.integers(0, 16), max_size=5))
def test_what_was_read_correctly_stays_and_nothing_is_added(values, boxes, habit, missing):
    page = read(values, boxes, keep=lambda index: index not in missing)
    adapted = adapter(boxes=boxes, slip=habit).adapt(page).text
    assert Counter(adapted.splitlines()) == Counter(page.text.splitlines())
    truth = truth_of(values)
    for before, after in zip(follow_values(truth, page.text), follow_values(truth, adapted), strict=False):
        assert before.outcome != "kept" or (after.outcome == "kept" and after.detached <= before.detached)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(pages, st.booleans(), st.sampled_from([slips, smudge]), st.integers().map(random.Random))
def test_a_misread_value_is_never_filled_in_from_the_exemplar(values, boxes, habit, rng):
    def noise(text):
        return habit("".join(rng.choice("il1oe0") if rng.random() < 0.03 else letter for letter in text))

    page = read(values, boxes, noise)
    adapted = adapter(boxes=boxes, slip=habit).adapt(page).text
    assert leaked_values(adapted, truth_of(values), truth_of(EXAMPLE), page.text) == []
    assert Counter(filter(str.isdigit, adapted)) == Counter(filter(str.isdigit, page.text))
    assert len(adapted.splitlines()) <= len(page.text.splitlines())


def test_wrapped_cells_of_the_exemplar_do_not_mix_the_rows_of_another_table():
    def table(rows):
        cells = [("Ward: Harbour Road", 0, 0), ("Signed: Lee", 0, 9), (NOTICE, 0, 10), *rows]
        lines = tuple(
            Line(text, (400 * column, 30 * row, 400 * column + 11 * len(text), 30 * row + 22))
            for text, column, row in sorted(cells, key=lambda cell: (cell[2], cell[1]))
        )
        return Reading("\n".join(line.text for line in lines), lines)

    exemplar = table(
        [("Insulin glargine", 0, 2), ("(long acting)", 0, 3), ("20 units", 1, 2), ("at night", 1, 3)]
    )
    truth = f"Ward: Harbour Road\nInsulin glargine (long acting)\n20 units at night\nSigned: Lee\n{NOTICE}"
    page = table([("Insulin glargine", 0, 2), ("8 units", 1, 2), ("Warfarin", 0, 3), ("5 mg", 1, 3)])
    assert Adapter(exemplar, truth).adapt(page).text == page.text


@pytest.mark.parametrize("text", ["", " \n", "Invoice 77 | Total:12\n_ Paid by card\nPhone:(415)555-0000"])
def test_another_layout_is_left_alone(text):
    page = Reading(text)
    assert adapter(slip=slips).adapt(page) is page
    assert Adapter(page, text).adapt(read(OTHER)) == read(OTHER)


def test_marks_that_the_truth_has_are_kept():
    truth = truth_of(EXAMPLE) + "\nWard | Bed ____"
    page = Reading(truth_of(OTHER) + "\nWard | Bed ____\n● Yes\n- 2\n|5 mg")
    assert Adapter(Reading(truth), truth).adapt(page) is page


def test_a_tick_on_its_own_is_not_parted_from_its_line():
    page = read(OTHER)
    lines = (*page.lines[:3], Line("☑", (340, 30, 362, 52)), *page.lines[3:])
    adapted = adapter().adapt(Reading("\n".join(line.text for line in lines), lines)).text.splitlines()
    assert adapted[adapted.index("☑") - 1].startswith("Record")


def test_a_word_broken_at_its_hyphen_is_joined_but_a_suspended_hyphen_is_not():
    page = Reading(truth_of(OTHER) + "\nA long-\nlasting ache, pre-\nand post-meal")
    adapted = adapter(boxes=False).adapt(page).text
    assert adapted.endswith("A long-lasting\nache, pre-\nand post-meal")


def test_a_long_document_keeps_every_word():
    def long(values):
        lines = tuple(replace(line, page=page) for page in range(40) for line in read(values).lines)
        return Reading("\n".join(line.text for line in lines), lines)

    adapted = Adapter(long(EXAMPLE), "\n".join([truth_of(EXAMPLE)] * 40)).adapt(long(OTHER))
    assert Counter(adapted.text.split()) == Counter(long(OTHER).text.split())
