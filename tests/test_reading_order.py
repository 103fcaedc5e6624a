import random
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ocrbench

WIDTH, HEIGHT, PITCH = 10, 20, 26


def typed(drawing, slope=0.0):
    """The lines and rules of a page drawn in text, shuffled. Two spaces or a bar part boxes."""
    lines, rules = [], []
    rows = drawing.splitlines()
    top = 0
    bars = {}
    for row in rows:
        if "---" in row:
            rules.append((row.index("-") * WIDTH, top - 4, len(row) * WIDTH, top - 2))
            continue
        for match in re.finditer(r"[^ |]+( [^ |]+)*", row):
            left, right = match.start() * WIDTH, match.end() * WIDTH
            drop = slope * (left + right) / 2
            lines.append(ocrbench.Line(match[0], (left, top + drop, right, top + drop + HEIGHT)))
        for match in re.finditer(r"\|", row):
            bars.setdefault(match.start() * WIDTH, []).append(top)
        top += PITCH
    rules += [(left, tops[0], left + 2, tops[-1] + HEIGHT) for left, tops in bars.items()]
    random.Random(0).shuffle(lines)
    return lines, rules


def read(drawing, slope=0.0):
    return " ".join(line.text for line in ocrbench.in_reading_order(*typed(drawing, slope)))


def row_by_row(drawing):
    return " ".join(re.sub(r"\||-{3,}", " ", drawing).split())


TABLES = {
    "plain": """
        Fruit      Crates    Pier     Note
        Plums      36        North    ripe
        Pears      4         East     hard
        Figs       120       West     dried""",
    "empty cells": """
                   Spring    Autumn
        Plums      36        12
                   14        15
        Figs                 7""",
    "notes with colons": """
        Plums      36 kg     Pier: north
        Pears      4 kg      Pier: east
        Figs       120 kg    Pier: west""",
    "form": """
        Skipper:    Odile Marsh      Berth:    Nine
        Vessel:     Grey Heron       Flag:     Blue
        Cargo:      Plums            Tide:     Low""",
    "only columns ruled": """
        Plums in jars    |  36  |  North
        Pears            |  4   |  East
        Figs             |  120 |""",
    "words with only columns ruled": """
        Plums    |  North
        Pears    |  East
        Figs     |  West""",
    "ruled grid of fields": """
        Skipper: Marsh    | Berth: nine
        ---------------------------------
        Vessel: Heron     | Flag: blue
        ---------------------------------
        Cargo: plums      | Tide: low""",
}


@pytest.mark.parametrize("drawing", TABLES.values(), ids=TABLES)
def test_tables_and_forms_are_read_by_row(drawing):
    assert read(drawing) == row_by_row(drawing)


@pytest.mark.parametrize("slope", [-0.03, 0.03])
def test_rows_survive_a_skew(slope):
    assert read(TABLES["plain"], slope) == row_by_row(TABLES["plain"])


def test_columns_of_prose_are_read_in_turn_between_a_title_and_a_footer():
    page = """
        A title that runs across both of the columns below it
        The copper kettle sang at     and then the tide came in,
        dawn while seven barges       lifting every boat along
        left the north quay with      the wall until the ropes
        jars of plums on board        were drawn tight.
        A footer that also runs across both of the columns"""
    assert read(page) == (
        "A title that runs across both of the columns below it The copper kettle sang at dawn while seven "
        "barges left the north quay with jars of plums on board and then the tide came in, lifting every "
        "boat along the wall until the ropes were drawn tight. A footer that also runs across both of the "
        "columns"
    )


@pytest.mark.parametrize(
    ("drawing", "expected"),
    [
        (
            """
            Plums     Kept in the     Packed in     36
                      cold store      straw
            Pears     On deck         Loose         4""",
            "Plums Kept in the cold store Packed in straw 36 Pears On deck Loose 4",
        ),
        (
            """
            Skipper: Marsh      Berth: nine
            Vessel: Heron       Flag: blue
            Cargo: plums""",
            "Skipper: Marsh Vessel: Heron Cargo: plums Berth: nine Flag: blue",
        ),
        (
            """
            From:            To:
            Marsh Orchards   Quay Stores
            Mill Lane        North Pier""",
            "From: Marsh Orchards Mill Lane To: Quay Stores North Pier",
        ),
        (
            """
            Plums    |  Ropes
            Pears    |  Sails
            Figs     |  Oars
            Limes    |""",
            "Plums Pears Figs Limes Ropes Sails Oars",
        ),
    ],
    ids=["wrapped cells", "blocks of fields", "headed blocks", "boxed lists"],
)
def test_cells_and_blocks_are_read_to_their_end(drawing, expected):
    assert read(drawing) == expected


def test_pages_stay_apart_and_one_without_boxes_keeps_its_order():
    lines = [
        ocrbench.Line("d", (0, 0, 9, 9), page=1),
        ocrbench.Line("c", None, page=1),
        ocrbench.Line("b", (0, 50, 9, 59)),
        ocrbench.Line("a", (0, 20, 9, 29)),
    ]
    assert [line.text for line in ocrbench.in_reading_order(lines)] == list("abdc")


boxes = st.tuples(*[st.integers(0, 300)] * 3, st.integers(0, 30)).map(
    lambda box: (box[0], box[1], box[0] + box[2], box[1] + box[3])
)
bars = boxes.map(lambda box: (box[1], box[0], box[3], box[2]))
texts = st.sampled_from(["", " ", "Key:", "Key: value", "goes on and on", "12 mg", "Word"])


@given(st.lists(st.builds(ocrbench.Line, texts, boxes), max_size=40), st.lists(boxes | bars, max_size=8))
def test_no_line_is_lost_or_repeated(lines, rules):
    assert sorted(map(id, ocrbench.in_reading_order(lines, rules))) == sorted(map(id, lines))


def test_a_table_of_a_thousand_rows_is_read_by_rows():
    lines, rules = typed("Plums  | 36  | North  | ripe\n------------------------------\n" * 1_000)
    ordered = ocrbench.in_reading_order(lines, rules)
    assert " ".join(line.text for line in ordered).split() == ["Plums", "36", "North", "ripe"] * 1_000
