import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ocrbench
from ocrbench_chat.client import Reply
from ocrbench_chat.replies import is_looping, reading_of

LIPIDS = "LDL <100 mg/dL, HDL >40"
LAB_TABLE = "\n".join(f"Sample {n}: sodium {130 + n % 15} mmol/L, within range" for n in range(60))


@pytest.mark.parametrize(
    ("content", "text"),
    [
        (LIPIDS, LIPIDS),
        (f"# Labs\n\n**Goal:** {LIPIDS}", f"Labs\nGoal: {LIPIDS}"),
        (f"<p>{LIPIDS}</p>", LIPIDS),
        (f"```\n{LIPIDS}\n```", LIPIDS),
        ("```markdown\n| Test | Value |\n|---|---|\n| CRP | <5 |\n```", "Test Value\nCRP <5"),
        (
            "```html\n<table><tr><td>K</td><td>4.1</td></tr>\n\n    <tr><td>Na</td></tr></table>\n```",
            "K 4.1\nNa",
        ),
        ("<!DOCTYPE html><html><head><title>x</title></head><body>A &amp; B</body></html>", "A & B"),
        ("The page:\n```md\n*Name:* Lee\n```\nEnd", "The page:\nName: Lee\nEnd"),
        ("<think>A dose, I think.</think>\nWarfarin 5 mg", "Warfarin 5 mg"),
        ("A dose, I think.</think>Warfarin 5 mg", "Warfarin 5 mg"),
        ("", ""),
    ],
)
def test_markup_and_reasoning_are_removed_and_the_reply_is_kept(content, text):
    assert reading_of(Reply(content), "auto") == ocrbench.Reading(text, raw=content)


@pytest.mark.parametrize(
    "plain",
    ["- fever\n+ cough", "Mass 5*10*3 mm", "# of doses: 3", "Sign: ____ Date: ____", "Lead <LOD>\n-----"],
)
def test_plain_text_is_not_taken_for_markup(plain):
    assert reading_of(Reply(plain), "auto").text == plain


def test_markup_can_be_named():
    assert reading_of(Reply("**a**"), "none").text == "**a**"
    assert reading_of(Reply("- *a*"), "markdown").text == "a"
    assert reading_of(Reply("*a* &lt; b"), "html").text == "*a* < b"


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        (Reply("Warfarin", cut_off=True), "Warfarin"),
        (Reply("<think>Let me see"), ""),
        (Reply("```\nWarf"), "Warf"),
    ],
)
def test_unfinished_replies_are_flagged(reply, text):
    reading = reading_of(reply, "auto")
    assert (reading.text, reading.flags) == (text, (ocrbench.CUT_OFF,))


@pytest.mark.parametrize(
    "loop",
    ["No known allergies.\n" * 40, "." * 400, LAB_TABLE + " and so on" * 300, LAB_TABLE[:700] * 6],
    ids=["line", "character", "after a good page", "paragraph"],
)
def test_loops_are_flagged_and_scored_as_written(loop):
    reading = reading_of(Reply(loop), "auto")
    assert (reading.text, reading.flags) == (loop.strip(), (ocrbench.LOOPING,))


def test_a_loop_that_leaves_no_text_is_flagged():
    reply = Reply("| Test | Value |\n|---|---|\n" + "| | |\n" * 500, cut_off=True)
    assert reading_of(reply, "auto").flags == (ocrbench.CUT_OFF, ocrbench.LOOPING)


def test_regular_pages_are_not_loops():
    assert not is_looping(LAB_TABLE)
    assert not is_looping("Signature: " + "_" * 80 + "\nDate: " + "_" * 80)


def test_no_real_page_is_a_loop(shared):
    truths = [*(shared / "data/clinocr-replica").rglob("*.txt"), *(shared / "data/funsd").glob("*.txt")]
    assert len(truths) > 500
    assert [file.name for file in truths if is_looping(ocrbench.read_text(file))] == []


def test_a_very_long_reply_of_open_tags_is_a_loop():
    assert reading_of(Reply("<think " * 20_000), "auto").flags == (ocrbench.LOOPING,)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(
        st.from_regex(r"[A-Za-z]{1,8} [<>]?-?[0-9]{1,3}(\.[0-9])? mg", fullmatch=True), min_size=1, max_size=5
    ),
    st.sampled_from(
        ["{}", "```\n{}\n```", "```markdown\n{}\n```", "<think>so</think>{}", "```html\n{}\n```"]
    ),
)
def test_wrapping_never_changes_a_value(lines, wrapping):
    text = "\n".join(lines)
    assert reading_of(Reply(wrapping.format(text)), "auto").text.split() == text.split()
