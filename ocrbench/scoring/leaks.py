"""Find what a 1-shot reading took from its exemplar, and so from another patient."""

import re
from functools import lru_cache

from ocrbench.alignment import fold
from ocrbench.values import find_values

# One digit alone, such as a list's number, says nothing of a patient. With a unit it is a critical value.
_NUMBER = re.compile(r"\d(?:[.,]?\d){1,40}")
_WORD = r"[A-ZÀ-Þ][^\W\d_]{1,30}+(?:['-][^\W\d_]{1,30}+)?"
_NAME = rf"{_WORD}(?![ ]?[:#])(?:,?[ ]{{1,2}}(?:[A-Z]\.?[ ])?{_WORD}(?![ ]?[:#])){{0,3}}"
_TITLE = r"(?:Dr|Dra|Mr|Mrs|Ms|Miss|Prof|Sr|Sra|Mme|Herr|Frau)\.?[ ]"
_ROLE = r"""(?i:name|patient|pt|physician|doctor|provider|surgeon|signature|signed|by|attn|re|to|from|contact
    |guardian|nombre|paciente|nom)"""
_PERSON = re.compile(
    rf"""\b(?:{_TITLE}|{_ROLE}[ ]?:[\s|]{{0,8}}+(?!{_TITLE}))({_NAME})
      | \b({_WORD}[ ][A-Z]\.[ ]{_WORD})
      | \b({_WORD},?[ ]{_WORD})(?=,[ ](?:M\.?D|D\.?O|RN|NP|PhD)\b|[\s,(|]{{1,8}}+(?:MRN|DOB)\b
                                  |[ ]is[ ]an?[ ]\d)
      | (?:姓名|医师|医生|患者(?=:)):?\s{{0,8}}+([\u4e00-\u9fff]{{2,3}})""",
    re.VERBOSE,
)
_NAME_PART = re.compile(r"[^\W\d_]{2,}")
_PIECE = re.compile(r"\d+|[^\W\d_]+|[^\w\s|]")


def leaked_values(text: str, truth: str, exemplar_truth: str, zero_shot_text: str | None) -> list[str]:
    """The exemplar's names, identifiers, dates and numbers that `text` holds without a source on its page.

    The page is a source if its truth or the same engine's 0-shot reading has the value: a misreading can
    match the exemplar by chance. Case and spacing are ignored.
    """
    if text in (truth, zero_shot_text):
        return []
    output, page = _Text(text), _Text(f"{truth}\0{zero_shot_text or ''}")
    leaks: list[str] = []
    for value in _private_values(exemplar_truth):
        if output.holds(value) and not page.holds(value) and not any(value in leak for leak in leaks):
            leaks.append(value)
    return leaks


class _Text:
    """A text in which whole words and numbers are looked up."""

    def __init__(self, text: str) -> None:
        self._text = fold(text).lower()

    def holds(self, value: str) -> bool:
        clue, pattern = _finder(value)
        return clue in self._text and pattern.search(self._text) is not None


@lru_cache(maxsize=8192)
def _finder(value: str) -> tuple[str, re.Pattern[str]]:
    """The value's longest piece, to rule it out quickly, and its pattern."""
    pieces = _PIECE.findall(value.lower())
    first = re.escape(pieces[0])
    # The look-behinds come after the first piece, because a pattern that starts with plain text is faster.
    before = rf"(?<!\d{first})(?<!\d[.,]{first})" if pieces[0].isdigit() else rf"(?<![a-z]{first})"
    after = r"(?![.,]?\d)" if pieces[-1].isdigit() else "(?![a-z])"
    rest = "".join(rf"[\s|]{{0,12}}+{re.escape(piece)}" for piece in pieces[1:])
    return max(pieces, key=len), re.compile(first + before + rest + after)


@lru_cache(maxsize=128)
def _private_values(exemplar_truth: str) -> list[str]:
    """Whole values come before their parts, so that a leak is reported once."""
    plain = fold(exemplar_truth)
    people = ["".join(groups) for groups in _PERSON.findall(plain)]
    values = [
        " ".join(plain[value.start : value.end].split())
        for value in find_values(plain)
        if value.kind not in ("negation", "checkbox") and len(value.key) > 1
    ]
    return list(
        dict.fromkeys([*people, *values, *_NAME_PART.findall(" ".join(people)), *_NUMBER.findall(plain)])
    )
