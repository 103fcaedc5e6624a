"""Follow each critical value of the truth into a reading: was it kept, lost or silently changed?"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from rapidfuzz.distance import Indel

from ocrbench.alignment import Alignment
from ocrbench.documents import Span
from ocrbench.values import Kind, Value, find_values, is_possible_date, value_key

Outcome = Literal["kept", "lost", "changed", "invented"]
OUTCOMES: tuple[Outcome, ...] = ("kept", "changed", "lost", "invented")

_QUANTITIES = ("dose", "lab")
# These say nothing without the words beside them.
_MARKS = ("negation", "checkbox")
_ALPHANUMERIC = re.compile(r"[^\W_]")
_WORD = re.compile(r"[^\W_]{1,8}")
_LETTER = re.compile(r"[^\W\d_]")
_CELL = re.compile(r"[^\s|](?:[^\r\n\t|]*[^\s|])?")
_LABEL = re.compile(r"(?<![\w/])[^\W\d_]{2,40}+(?![\w/])")
_ROW_REACH = 80
_ROW_SLACK = 8
_NEIGHBOURHOOD = 16
_RESEMBLES = 0.6
_SAME_WORD = 0.8
_MOST_SPARES_TRIED = 32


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
def _critical_values(truth: str) -> list[Value]:
    return [value for value in find_values(truth) if value.critical]


class _Follower:
    """Pairs the values of two texts, one to one."""

    def __init__(self, truth: str, reading: str) -> None:
        self._truth, self._reading = truth, reading
        self._alignment = Alignment(truth, reading)
        self._taken = bytearray(len(reading))
        self._results: dict[Value, ValueOutcome] = {}
        self._found = find_values(self._settle_exact())
        self._starts = [value.start for value in self._found]
        self._ends = [value.end for value in self._found]

    def outcomes(self) -> list[ValueOutcome]:
        wanted = _critical_values(self._truth)
        places = {}
        for value in wanted:
            if value not in self._results:
                place = self._alignment.carry(value.span)
                if not (place and self._settle(value, "kept", self._intact(value, place))):
                    places[value] = place
        if places:
            self._settle_misread(places)
        invented = [
            ValueOutcome(found.kind, "invented", None, found.span)
            for found in self._found
            if found.critical and self._is_free(found.span) and not self._is_from_truth(found)
        ]
        return [self._results[value] for value in wanted] + invented

    def _settle_exact(self) -> str:
        """Keep the values read letter for letter, and blank them out so that none is parsed twice."""
        truth, reading = self._truth, self._reading
        kept = []
        for value in _critical_values(truth):
            if exact := self._alignment.carry_exact(value[:2]):
                span, reach = exact
                there, here = reading[span[0] - 1 : span[1] + 1], truth[value.start - 1 : value.end + 1]
                is_same = there == here or there.replace("\n", " ") == here.replace("\n", " ")
                if is_same and self._settle(value, "kept", span, is_in_row=reach > _ROW_REACH // 2):
                    kept.append(span)
        pieces: list[str] = []
        position = 0
        for start, end in sorted(kept):
            pieces += reading[position:start], "~" * (end - start)
            position = end
        return "".join(pieces) + reading[position:]

    def _settle_misread(self, places: dict[Value, Span | None]) -> None:
        """Tell a value that was misread from one that moved.

        What stands in a value's place is its reading if the text on both sides agrees, or if no other
        value could have moved there. Only then may an equal value elsewhere count for it.
        """
        missing = {value.key for value in places}
        for value, place in places.items():
            if not place:
                continue
            changed = self._changed(value, place)
            is_pinned = self._alignment.is_pinned(value.span)
            if changed and (is_pinned or (changed.key not in missing and _resemble(changed.key, value.key))):
                self._settle(value, "changed", changed.span)
            elif is_pinned and self._is_garbled(value, place):
                self._settle(value, "lost", place)
        spares = defaultdict(list)
        for found in reversed(self._found):
            if found.key in missing and self._is_free(found.span):
                spares[found.key].append(found.span)
        for value in places:
            for span in spares.get(value.key, [])[:-_MOST_SPARES_TRIED:-1]:
                if self._has_same_subject(value, span) and self._settle(value, "kept", span):
                    spares[value.key].remove(span)
                    break
        for value, place in places.items():
            if value not in self._results and place:
                if changed := self._changed(value, place):
                    self._settle(value, "changed", changed.span)
                elif value_key(value.kind, self._reading[place[0] : place[1]]) != value.key:
                    self._settle(value, "lost", place)
                elif self._alignment.is_pinned(value.span):
                    # A tick or negation in its own place, before a word that was misread.
                    self._settle(value, "kept", place)
            if value not in self._results:
                self._results[value] = ValueOutcome(value.kind, "lost", value.span, None)

    def _settle(self, value: Value, outcome: Outcome, span: Span | None, is_in_row: bool = False) -> bool:
        """Give the value this part of the reading, unless either is spoken for."""
        if span is None or not self._is_free(span) or value in self._results:
            return False
        self._taken[span[0] : span[1]] = b"\1" * (span[1] - span[0])
        needs_label = outcome == "kept" and not is_in_row and value.kind in _QUANTITIES
        detached = needs_label and self._is_detached(value, span)
        self._results[value] = ValueOutcome(value.kind, outcome, value.span, span, detached)
        return True

    def _is_free(self, span: Span) -> bool:
        return self._taken.find(1, span[0], span[1]) < 0

    def _overlapping(self, place: Span) -> list[Value]:
        return self._found[bisect_right(self._ends, place[0]) : bisect_left(self._starts, place[1])]

    def _intact(self, value: Value, place: Span) -> Span | None:
        for found in self._overlapping(place):
            if found.key == value.key:
                return found.span if self._has_same_subject(value, found.span) else None
        if self._is_verbatim(value.span, place):
            return place
        # A number and its unit in two cells may be parted where blocks moved.
        cells = [cell.span() for cell in _CELL.finditer(self._truth, value.start, value.end)]
        if len(cells) > 1 and value.kind in _QUANTITIES:
            places = [self._alignment.carry(cell) for cell in cells]
            if all(at and self._is_verbatim(cell, at) for cell, at in zip(cells, places, strict=True)):
                return places[0]
        return None

    def _is_verbatim(self, span: Span, place: Span) -> bool:
        """The same characters may parse otherwise beside new neighbours. Those must be the truth's too."""
        start, end = place
        if value_key("lab", self._reading[start:end]) != value_key("lab", self._truth[span[0] : span[1]]):
            return False
        there = self._overlapping(place)
        extras = [(there[0].start, start), (end, there[-1].end)] if there else []
        return all(low >= high or self._is_whole_word_of_truth(low, high) for low, high in extras)

    def _is_whole_word_of_truth(self, start: int, end: int) -> bool:
        text = self._reading[start:end]
        is_apart = text != (bare := text.strip(" \t\r\n|"))
        return is_apart and (bare in self._truth_cells or self._alignment.origin((start, end)) is not None)

    @cached_property
    def _truth_cells(self) -> set[str]:
        return set(_CELL.findall(self._truth))

    def _is_from_truth(self, found: Value) -> bool:
        """Whether this is the truth's own text, looking critical only here, as a number on its own line."""
        origin = self._alignment.origin(found.span)
        if origin is None:
            return False
        wanted = _critical_values(self._truth)
        index = bisect_right(wanted, origin[0], key=lambda value: value.end)
        return index == len(wanted) or wanted[index].key != found.key or wanted[index].start >= origin[1]

    def _has_same_subject(self, value: Value, span: Span) -> bool:
        """Whether a tick or negation stands by the words it stood by: before them, or ending their line."""
        if value.kind not in _MARKS:
            return True
        after = self._truth[value.end : value.end + _NEIGHBOURHOOD]
        if _share_first_word(after, self._reading[span[1] : span[1] + _NEIGHBOURHOOD]):
            return True
        if _ALPHANUMERIC.search(after.partition("\n")[0]):
            return False
        before = self._truth[max(value.start - _NEIGHBOURHOOD, 0) : value.start][::-1]
        is_alone = not before.partition("\n")[0].strip()
        return is_alone or _share_first_word(
            before, self._reading[max(span[0] - _NEIGHBOURHOOD, 0) : span[0]][::-1]
        )

    def _is_garbled(self, value: Value, place: Span) -> bool:
        text = value_key(value.kind, self._reading[place[0] : place[1]])
        return text not in value.key and _resemble(text, value.key)

    def _changed(self, value: Value, place: Span) -> Value | None:
        for found in self._overlapping(place):
            rest = self._reading[place[0] : found.start] + self._reading[found.end : place[1]]
            if found.key != value.key and not _ALPHANUMERIC.search(rest) and _looks_valid(found, value):
                return found
        return None

    def _is_detached(self, value: Value, span: Span) -> bool:
        """Whether the last word before the value, its row label, no longer comes as closely before it."""
        lead = self._truth[max(value.start - _ROW_REACH, 0) : value.start]
        label = _LABEL.search(lead[::-1])
        if label is None:
            return False
        place = self._alignment.carry((value.start - label.end(), value.start - label.start()))
        if place is None or not 0 <= span[0] - place[1] <= _ROW_REACH * 4:
            return True
        between = self._reading[place[1] : span[0]].replace("|", "")
        return len("".join(between.split())) > label.start() + _ROW_SLACK


def _resemble(first: str, second: str, least: float = _RESEMBLES) -> bool:
    return first == second or Indel.normalized_similarity(first.lower(), second.lower()) >= least


def _share_first_word(first: str, second: str) -> bool:
    one, other = _WORD.search(first), _WORD.search(second)
    return one is not None and other is not None and _resemble(one[0], other[0], _SAME_WORD)


def _looks_valid(found: Value, original: Value) -> bool:
    """Whether a reader would take `found` for a value of the original's kind."""
    if original.kind in _QUANTITIES:
        return found.kind in _QUANTITIES
    if found.kind != original.kind:
        return False
    if found.kind == "date":
        return is_possible_date(found.key)
    if found.kind == "identifier":
        return len(_LETTER.findall(found.key)) == len(_LETTER.findall(original.key))
    return found.kind != "phone" or len(found.key) == len(original.key)
