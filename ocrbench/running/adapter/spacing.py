"""Puts spaces and line ends where the form has them. It changes no other character."""

import re
from dataclasses import replace
from itertools import pairwise

from ocrbench.readings import Line

# The text on the left and on the right of a place where a form either has a space or does not. Writers
# are too uneven about "5mg" and "end.Next" for one exemplar to settle those.
_JOINTS = (
    (r"[A-Za-z#)]:", r"[A-Za-z\d(\[]"),
    (r"[A-Za-z]{2}[,;]", r"[A-Za-z\d]"),
    (r"\bDr\.", r"[A-Z]"),
    (r"\(\d{3}\)", r"\d{3}"),
    (r"\[", r"\]"),
    (r"\[[ xX]\]", r"[A-Za-z]"),
    (r"\d\.\d", r"-\s?\d"),
    (r"\d\.\d -", r"\d"),
    (r"\d", r"[HL](?!\S)"),
    (r"\d:\d\d", r"[AP]M\b"),
    (r"\|", r"[A-Za-z]|\d{3}"),
    (r"[A-Za-z]", r"\|"),
)
# With one of these in front, a word may be another word: "atypical" is not "a typical".
_PREFIXES = re.compile("an?|ab|be|de|dis|in|no[nt]?|out|over|post|pre|re|sub|the|un|under|up|with")
_SHORT_WORD = 5
_LONGEST_RUN = 8
_BROKEN = re.compile(r"[A-Za-z]{2}-")
_REST = re.compile(r"(?!(?:and|or|to)\b)[a-z]{2}\S*")


class Spacing:
    """Learns from the exemplar's truth which joints always have a space, and which words run in a row."""

    def __init__(self, exemplar_truth: str) -> None:
        self._joints = [
            re.compile(f"{left}(?={right})")
            for left, right in _JOINTS
            if re.search(f"{left} (?:{right})", exemplar_truth)
            and not re.search(f"{left}(?:{right})", exemplar_truth)
        ]
        self._keeps_words_whole = not re.search(r"\w-[ \r]?\n", exemplar_truth)
        self._runs: dict[str, str] = {}
        for words in map(str.split, exemplar_truth.splitlines()):
            for start in range(len(words)):
                for end in range(start + 2, min(start + _LONGEST_RUN, len(words)) + 1):
                    if _may_be_parted(run := words[start:end]):
                        self._runs["".join(run)] = " ".join(run)
        for word in exemplar_truth.split():
            self._runs.pop(word, None)

    def mend(self, text: str) -> str:
        for joint in self._joints:
            text = joint.sub(_spaced, text)
        return " ".join(self._runs.get(word, word) for word in text.split(" "))

    def join_wrapped(self, lines: list[Line]) -> list[Line]:
        """Move the rest of a hyphenated word up to its start, if the truth breaks no word at a line's end."""
        if not self._keeps_words_whole:
            return lines
        lines = list(lines)
        for index in range(len(lines) - 1):
            above, below = lines[index : index + 2]
            rest = _BROKEN.fullmatch(above.text[-3:]) and _REST.match(below.text)
            if rest and _is_next_line(above, below):
                lines[index] = replace(above, text=above.text + rest[0])
                lines[index + 1] = replace(below, text=below.text[rest.end() :].lstrip())
        return [line for line in lines if line.text]


def _is_next_line(above: Line, below: Line) -> bool:
    if not (above.box and below.box):
        return True
    left, top, _, bottom = above.box
    height = bottom - top
    return abs(below.box[0] - left) < 2 * height and top + height / 2 < below.box[1] < bottom + height * 0.8


def _spaced(found: re.Match[str]) -> str:
    return found[0] + " "


def _may_be_parted(run: list[str]) -> bool:
    """Whether these words, run together, could be nothing else."""
    for left, right in pairwise(run):
        # The exemplar's "12 5" must never decide what "125" was.
        if (left[-1].isdigit() and right[0].isalnum()) or (left[-1] in ".," and right[0].isdigit()):
            return False
    first, second, *rest = run
    if rest or (first[-1].islower() and second[0].isupper()):
        return len("".join(run)) > _SHORT_WORD
    return len(first + second) > _SHORT_WORD and not _PREFIXES.fullmatch(first.lower())
