"""Puts spaces where the form has them. It changes no other character."""

import re
from dataclasses import replace
from itertools import pairwise

from ocrbench.readings import Line

# Each is the text on the left and on the right of a place where forms differ in having a space.
_JOINTS = (
    (r"[A-Za-z#)]:", r"[A-Za-z\d(\[]"),
    (r"[A-Za-z]{2}[,;]", r"[A-Za-z\d]"),
    (r"[a-z]{3}\.", r"[A-Z][a-z]"),
    (r"\bDr\.", r"[A-Z]"),
    (r"\(\d{3}\)", r"\d{3}"),
    (r"[A-Za-z]{2}\)", r"[a-z]{2}"),
    (r"\[", r"\]"),
    (r"\[[ xX]\]", r"[A-Za-z]"),
    (r"\d\.\d", r"-\s?\d"),
    (r"\d\.\d -", r"\d"),
    (r"\d", r"[HL](?!\S)"),
    (r"(?<!\S)[\d.,]*\d", r"(?:mg|mcg|IU|mL)(?!\S)"),
    (r"\d:\d\d", r"[AP]M\b"),
    (r"\|", r"\w"),
    (r"\w", r"\|"),
)
# With one of these in front, a word may be another word: "atypical" is not "a typical".
_PREFIXES = frozenset("a ab an be de dis in no non not out over post pre re sub the un under up with".split())
_LONGEST_RUN = 8
_BROKEN = re.compile(r"(?<=[A-Za-z]{2})-\Z")
_REST = re.compile(r"(?!(?:and|or|to)\b)[a-z]{2}\S*")


class Spacing:
    """Learns from the exemplar's truth which joints always have a space, and which words follow each other."""

    def __init__(self, exemplar_text: str, exemplar_truth: str) -> None:
        self._joints = [
            re.compile(f"{left}(?={right})")
            for left, right in _JOINTS
            if re.search(f"{left} {right}", exemplar_truth) and not re.search(left + right, exemplar_truth)
        ]
        self._is_unwrapped = "-\n" not in exemplar_truth and len(exemplar_text.splitlines()) > 0
        self._runs: dict[str, str] = {}
        for line in exemplar_truth.splitlines():
            words = line.split()
            for start in range(len(words)):
                for end in range(start + 2, min(start + _LONGEST_RUN, len(words)) + 1):
                    if _may_be_parted(run := words[start:end]):
                        self._runs["".join(run)] = " ".join(run)
        for word in exemplar_truth.split():
            self._runs.pop(word, None)

    def join_wrapped(self, lines: list[Line]) -> list[Line]:
        """Move the rest of a hyphenated word up to its start, where the truth does not break its lines."""
        if not self._is_unwrapped:
            return lines
        lines = list(lines)
        for index in range(len(lines) - 1):
            above, below = lines[index : index + 2]
            if _BROKEN.search(above.text) and (rest := _REST.match(below.text)):
                lines[index] = replace(above, text=above.text + rest[0])
                lines[index + 1] = replace(below, text=below.text[rest.end() :].lstrip())
        return [line for line in lines if line.text]

    def mend(self, text: str) -> str:
        for joint in self._joints:
            text = joint.sub(_spaced, text)
        words = text.split(" ")
        return " ".join(self._runs.get(word, word) for word in words)


def _spaced(found: re.Match[str]) -> str:
    return found[0] + " "


def _may_be_parted(run: list[str]) -> bool:
    if any(left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(run)):
        return False
    if not all(word.isascii() for word in run):
        return False
    first, second, *rest = run
    return (
        bool(rest)
        or second[0].isupper()
        and first[-1].islower()
        or first.lower() not in _PREFIXES
        and len("".join(run)) > 5
    )
