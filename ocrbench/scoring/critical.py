"""Follow each critical value of the truth into a reading: was it kept, lost or silently changed?"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from ocrbench.alignment import Alignment
from ocrbench.documents import Span
from ocrbench.values import Kind, Value, find_values, is_possible_date, value_key

Outcome = Literal["kept", "lost", "changed", "invented"]

_QUANTITIES = ("dose", "lab")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_LETTERS = re.compile(r"[^\W\d_]")
_LABEL = re.compile(r"[^\W\d_]{2}")
_ROW_REACH = 120


@dataclass(frozen=True)
class ValueOutcome:
    """What became of one occurrence of a value.

    An invented value has no `truth_span`. A lost one has a `reading_span` if something unusable stands
    in its place. `detached` marks a kept dose or lab value that is no longer beside its row label.
    """

    kind: Kind
    outcome: Outcome
    truth_span: Span | None
    reading_span: Span | None
    detached: bool = False


def follow_values(truth: str, reading: str) -> list[ValueOutcome]:
    """An outcome for each critical value of the truth, in order, and then the invented values."""
    return _Follower(truth, reading).outcomes()


@lru_cache(maxsize=8)
def _truth_values(truth: str) -> list[Value]:
    return find_values(truth)


class _Follower:
    """Pairs the values of two texts, one to one."""

    def __init__(self, truth: str, reading: str) -> None:
        self._truth, self._reading = truth, reading
        self._alignment = Alignment(truth, reading)
        self._wanted = [value for value in _truth_values(truth) if value.critical]
        self._found = find_values(reading)
        self._starts = [value.start for value in self._found]
        self._ends = [value.end for value in self._found]
        self._taken = bytearray(len(reading))

    def outcomes(self) -> list[ValueOutcome]:
        places = {value: self._alignment.carry(value.span) for value in self._wanted}
        results: dict[Value, tuple[Outcome, Span | None]] = {}
        for value, place in places.items():
            if place and (span := self._intact(value, place)) and self._take(span):
                results[value] = "kept", span
        for value, place in places.items():
            if place and value not in results and (span := self._changed(value, place)) and self._take(span):
                results[value] = "changed", span
        spare: defaultdict[str, deque[Value]] = defaultdict(deque)
        for found in self._found:
            if self._is_free(found.span):
                spare[found.key].append(found)
        for value, place in places.items():
            if value in results:
                continue
            if spare[value.key] and self._take(span := spare[value.key].popleft().span):
                results[value] = "kept", span
            else:
                results[value] = "lost", place if place and self._take(place) else None
        return [
            ValueOutcome(value.kind, results[value][0], value.span, results[value][1])
            for value in self._wanted
        ] + [
            ValueOutcome(value.kind, "invented", None, value.span)
            for value in self._found
            if self._is_invented(value)
        ]

    def _is_free(self, span: Span) -> bool:
        return self._taken.find(1, *span) < 0

    def _take(self, span: Span) -> bool:
        if not self._is_free(span):
            return False
        self._taken[span[0] : span[1]] = b"\1" * (span[1] - span[0])
        return True

    def _overlapping(self, place: Span) -> list[Value]:
        return self._found[bisect_right(self._ends, place[0]) : bisect_left(self._starts, place[1])]

    def _intact(self, value: Value, place: Span) -> Span | None:
        there = self._overlapping(place)
        for found in there:
            if found.key == value.key:
                return found.span
        start, end = place
        if value_key(value.kind, self._reading[start:end]) != value.key:
            return None
        # The same characters parse otherwise beside new neighbours, which is harmless if those are the truth's.
        extras = [(there[0].start, start), (end, there[-1].end)] if there else []
        return (
            place if all(low >= high or self._alignment.origin((low, high)) for low, high in extras) else None
        )

    def _changed(self, value: Value, place: Span) -> Span | None:
        for found in self._overlapping(place):
            rest = self._reading[place[0] : found.start] + self._reading[found.end : place[1]]
            if not _ALPHANUMERIC.search(rest) and _looks_valid(found, value):
                return found.span
        return None

    def _is_invented(self, found: Value) -> bool:
        return found.critical and self._is_free(found.span) and not self._alignment.origin(found.span)


def _looks_valid(found: Value, original: Value) -> bool:
    """Whether a reader would take `found` for a value of the original's kind."""
    if original.kind in _QUANTITIES:
        return found.kind in _QUANTITIES
    if found.kind != original.kind:
        return False
    if found.kind == "date":
        return is_possible_date(found.key)
    if found.kind == "identifier":
        return len(_LETTERS.findall(found.key)) == len(_LETTERS.findall(original.key))
    return found.kind != "phone" or len(found.key) == len(original.key)
