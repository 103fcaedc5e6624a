"""Find the values in a text that must not be misread: dates, identifiers, doses and the like."""

import calendar
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from ocrbench.alignment import fold
from ocrbench.documents import Span
from ocrbench.values import patterns

Kind = Literal["date", "identifier", "phone", "dose", "lab", "negation", "checkbox"]
KINDS: tuple[Kind, ...] = ("date", "identifier", "phone", "dose", "lab", "negation", "checkbox")

_GROUP_KINDS: dict[str, Kind] = {
    "date": "date",
    "month_first": "date",
    "time": "date",
    "phone": "phone",
    "identifier": "identifier",
    "lettered": "identifier",
}
# What the word before a bare number says of it.
_ID_LABELS = frozenset(("mrn", "id", "acct", "account", "accession", "npi", "ssn", "nhs", "policy", "member"))
_NUMBER_LABELS = frozenset(("no", "nr", "number"))
_PHONE_LABELS = frozenset(("phone", "tel", "telephone", "fax", "pager", "mobile", "电话"))
_PLAIN_LABELS = frozenset(("age", "address", "room", "suite", "page", "zip"))
_MEASURES = re.compile(
    "glucose|sodium|potassium|chloride|calcium|creatinine|bun|e?gfr|alt|ast|[hl]dl|cholesterol|triglycerides"
    "|platelets|plt|wbc|hgb|hb|inr|tsh|crp|esr|bmi|hr|rr|pulse|temp|spo2|score"
)
_LABEL_REACH = 24
_STATE = re.compile(r"(?<![A-Z])(?!ID)[A-Z]{2},? \d{5}(?:-\d{4})?")
_CELL_STARTS = ("\n", "\n ", "\t", "|", "| ", "  ")
_CELL_END = re.compile(r" ?(?:\Z|[\r\n\t|]|  )")
# In a row whose cells were joined by spaces, a result is followed by another number.
_NEXT_NUMBER = re.compile(r" [<>\d]")
_PARTS = re.compile(r"\d+|[^\W\d_]+")
_SYMBOLS = str.maketrans(
    {
        "×": "x",
        "μ": "u",
        "≤": "<=",
        "≥": ">=",
        "³": "^3",
        "⁶": "^6",
        "⁹": "^9",
        "²": "2",
        "°": "",
        "℃": "c",
        "℉": "f",
    }
)


class Value(NamedTuple):
    """A value and its place. Two values mean the same if their `key`s are equal.

    One that is not `critical`, such as a house number or "positive", matters only as what a critical
    value was read as.
    """

    start: int
    end: int
    kind: Kind
    key: str
    critical: bool = True

    @property
    def span(self) -> Span:
        return self.start, self.end


def find_values(text: str) -> list[Value]:
    """The values of a text, in order. They never overlap."""
    plain = fold(text)
    lower = plain.lower()
    values = [
        value
        for found in patterns.NUMERIC.finditer(plain)
        if (group := found.lastgroup) and (value := _numeric_value(found, group, lower))
    ]
    for found in patterns.CHECKBOX.finditer(plain):
        values.append(Value(*found.span(), "checkbox", _key("checkbox", found[0])))
    for negation in (patterns.NEGATION, patterns.CHINESE_NEGATION)[: 1 if plain.isascii() else 2]:
        for found in negation.finditer(lower):
            values.append(Value(*found.span(), "negation", found[0], found[0] not in patterns.AFFIRMATIONS))
    apart: list[Value] = []
    for value in sorted(values):
        if not apart or apart[-1].end <= value.start:
            apart.append(value)
    return apart


def value_key(kind: Kind, text: str) -> str:
    """What a value says, without what may vary harmlessly: case, spacing, a date's or phone's punctuation."""
    lower = fold(text).lower()
    return lower if kind == "checkbox" and not patterns.CHECKBOX.fullmatch(lower) else _key(kind, lower)


def is_possible_date(key: str) -> bool:
    """Whether the key of a date or time is on the calendar or clock, with day and month in either order."""
    if ":" in key:
        hour, *rest = map(int, re.findall(r"\d+", key))
        return hour <= (12 if key.endswith("m") else 23) and max(rest) < 60
    parts = key.split()
    digits = [part for part in parts if part.isdecimal()]
    named = [patterns.MONTHS[part] for part in parts if part in patterns.MONTHS]
    is_year_first = len(digits[0]) == 4
    has_year = is_year_first or len(digits) > 1
    year = digits.pop(0 if is_year_first else -1) if has_year else "00"
    if len(year) == 4 and not 1800 <= int(year) < 2200:
        return False
    first, second = [*named, *map(int, digits), 1][:2]
    is_month_first = named or is_year_first or len(digits) == 1
    return any(
        1 <= month <= 12 and 1 <= day <= calendar.monthrange(int(year) or 2000, month)[1]
        for month, day in [(first, second), (second, first)][: 1 if is_month_first else 2]
    )


@lru_cache(maxsize=4096)
def _key(kind: Kind, lower: str) -> str:
    if kind == "checkbox":
        return "[x]" if lower.strip("[]() \t\r\n_☐□◻") else "[ ]"
    if kind == "date":
        return (":" if ":" in lower else " ").join(_PARTS.findall(lower.replace(".m", "m")))
    if kind == "phone":
        return "".join(_PARTS.findall(lower))
    first, *others = lower.replace("|", " ").split() or [""]
    for part in others:
        # "1 0" is not "10".
        first += " " + part if first[-1].isdigit() and part[0].isdigit() else part
    return first if first.isascii() else first.translate(_SYMBOLS)


def _numeric_value(found: re.Match[str], group: str, lower: str) -> Value | None:
    if group in ("dose", "lab"):
        start, end = found.start("number"), found.end()
        kind: Kind = "dose" if group == "dose" else "lab"
        return Value(start, end, kind, _key(kind, lower[start:end]))
    start, end = found.span(group)
    text = lower[start:end]
    if group not in ("number", "identifier"):
        kind = _GROUP_KINDS[group]
        return Value(start, end, kind, _key(kind, text))
    before = lower[max(start - _LABEL_REACH, 0) : start] or "\n"
    if group == "number" and "a" <= before[-1] <= "z" and text.isdecimal() and len(text) < 3:
        return None  # The digits of a name, such as B12 or HbA1c.
    lead = before.rstrip(" \t\r\n|")
    label = (lead.rstrip(":#. ").rsplit(None, 1) or [""])[-1]
    mark = lead[-1:]
    critical = True
    if len(text) >= 7 and label in _PHONE_LABELS:
        kind = "phone"
    elif group == "identifier":
        kind = "identifier"
        critical = not any(_STATE.fullmatch(found.string, max(start - back, 0), end) for back in (3, 4))
    elif len(text) >= 3 and (
        mark == "#" or label in _ID_LABELS or label[-1:] == "号" or (label in _NUMBER_LABELS and mark in ":.")
    ):
        kind = "identifier"
    else:
        kind = "lab"
        critical = (
            label not in _PLAIN_LABELS
            and before[-1] != "/"
            and bool(
                not text.isdecimal()
                or mark in (":", "=")
                or (before.endswith(_CELL_STARTS) and _CELL_END.match(lower, end))
                or _NEXT_NUMBER.match(lower, end)
                or _MEASURES.fullmatch(label)
            )
        )
    return Value(start, end, kind, _key(kind, text), critical)
