"""Where a span of the truth went in a reading, wherever the engine placed it.

The texts are compared without spacing, cell bars or case. Stretches that occur once in each text are
anchors, in any order, as in patience diff. What lies between anchors is aligned by edit distance, and
only when a span there is asked for.
"""

from bisect import bisect_left, bisect_right
from functools import cached_property
from itertools import pairwise

from rapidfuzz.distance import Indel, Levenshtein

from ocrbench.alignment.anchors import Anchor, find_anchors, without_strays
from ocrbench.alignment.ink import Ink, fold
from ocrbench.documents import Span

__all__ = ["Alignment", "fold"]

# A gap this short between neighbouring anchors is the same place, however it was read.
_SHORT_GAP = 24
_CONTEXT = 8
_MARGIN = 2
_MOST_PLACES_TRIED = 24
_MIN_SIMILARITY = 0.55
_SEARCH_REACH = 20_000


class Alignment:
    """A truth and a reading of it. Spans are half-open and index the texts as given."""

    def __init__(self, truth: str, reading: str) -> None:
        self._truth, self._reading = Ink(truth), Ink(reading)
        size, reading_size = len(self._truth.text), len(self._reading.text)
        self._anchors = without_strays(
            [
                Anchor(0, 0, 0, 0),
                *find_anchors(self._truth.text, self._reading.text),
                Anchor(size, size, reading_size, reading_size),
            ]
        )
        self._starts = [anchor.start for anchor in self._anchors]
        self._ends = [anchor.end for anchor in self._anchors]
        self._placed = sorted(range(len(self._anchors)), key=lambda index: self._anchors[index].there)
        self._theres = [self._anchors[index].there for index in self._placed]
        self._bridges: dict[tuple[int, int, int, int], list[tuple[str, int, int, int, int]]] = {}

    def carry(self, span: Span) -> Span | None:
        """The part of the reading that stands for this span of the truth, or None if it was not read."""
        start, end = self._truth.squeeze(span)
        if start >= end:
            return None
        anchor = self._anchors[bisect_right(self._starts, start) - 1]
        if end <= anchor.end:
            there, there_end = start - anchor.start + anchor.there, end - anchor.start + anchor.there
            if anchor.start < start and end < anchor.end:
                return self._reading.restore(there, there_end)
        elif found := self._carry_misread(start, end) or self._search(start, end):
            there, there_end = found
        else:
            return None
        # A word that gained characters is carried whole.
        if not self._truth.is_glued(start):
            limit = there - _CONTEXT
            while there > limit and self._is_added(there, there - 1):
                there -= 1
        if not self._truth.is_glued(end):
            limit = there_end + _CONTEXT
            while there_end < limit and self._is_added(there_end, there_end):
                there_end += 1
        return self._reading.restore(there, there_end)

    def carry_exact(self, span: Span) -> tuple[Span, int] | None:
        """Where a span went if it and its neighbours were read exactly, and how far back that holds."""
        positions, places = self._truth.positions, self._reading.positions
        start, end = bisect_left(positions, span[0]), bisect_left(positions, span[1])
        low, high, there, _ = self._anchors[bisect_right(self._starts, start) - 1]
        if not low + _MARGIN <= start < end <= high - _MARGIN:
            return None
        return (places[start - low + there], places[end - 1 - low + there] + 1), span[0] - positions[low]

    def origin(self, span: Span) -> Span | None:
        """The span of the truth that this span of the reading repeats exactly, within an anchor."""
        start, end = self._reading.squeeze(span)
        anchor = self._anchor_placed_at(start)
        if start >= end or end > anchor.there_end:
            return None
        return self._truth.restore(start - anchor.there + anchor.start, end - anchor.there + anchor.start)

    def is_pinned(self, span: Span) -> bool:
        """Whether the text close by on both sides of this span of the truth agrees on where it went."""
        start, end = self._truth.squeeze(span)
        first = max(bisect_left(self._starts, start) - 1, 0)
        last = min(bisect_right(self._ends, end), len(self._anchors) - 1)
        is_enclosed = all(map(self._is_followed, range(first, last))) and self._has_short_gaps(first, last)
        return is_enclosed and (first == last or self._carry_misread(start, end) is not None)

    def _anchor_placed_at(self, there: int) -> Anchor:
        return self._anchors[self._placed[bisect_right(self._theres, there) - 1]]

    def _is_added(self, joint: int, there: int) -> bool:
        if not self._reading.is_glued(joint):
            return False
        is_one_number = self._reading.text[joint - 1 : joint + 1].isdigit()
        return is_one_number or there >= self._anchor_placed_at(there).there_end

    @cached_property
    def _ranks(self) -> dict[int, int]:
        return {index: rank for rank, index in enumerate(self._placed)}

    def _is_followed(self, index: int) -> bool:
        """Whether the truth's next anchor is the reading's next anchor too."""
        return self._ranks.get(index + 1) == self._ranks[index] + 1

    def _carry_misread(self, start: int, end: int) -> Span | None:
        """Try each unbroken run of anchors that touches the span, and keep the likest place."""
        first, last = bisect_right(self._starts, start) - 1, bisect_left(self._ends, end)
        breaks = [index + 1 for index in range(first, last) if not self._is_followed(index)]
        best, best_similarity = None, _MIN_SIMILARITY
        for low, high in pairwise([first, *breaks, last + 1]):
            there = self._locate(start, low, high - 1, is_end=False)
            there_end = self._locate(end, low, high - 1, is_end=True)
            if there >= there_end:
                continue
            if not breaks and self._has_short_gaps(first, last):
                return there, there_end
            similarity = self._similarity(start, end, there, there_end)
            if similarity > best_similarity:
                best, best_similarity = (there, there_end), similarity
        return best

    def _has_short_gaps(self, first: int, last: int) -> bool:
        run = self._anchors[first : last + 1]
        return all(
            max(after.start - before.end, after.there - before.there_end) <= _SHORT_GAP
            for before, after in pairwise(run)
        )

    def _similarity(self, start: int, end: int, there: int, there_end: int) -> float:
        """Of the span with its context on the better side: a short span alone resembles too much."""
        truth, reading = self._truth.text, self._reading.text
        margin = max(2 * _CONTEXT - (end - start), 0)
        return max(
            Indel.normalized_similarity(
                truth[max(start - left, 0) : end + right], reading[max(there - left, 0) : there_end + right]
            )
            for left, right in ((margin, 0), (0, margin))
        )

    def _locate(self, position: int, low: int, high: int, is_end: bool) -> int:
        """Where an edge of a span falls in the reading, going by the anchors `low` to `high` alone."""
        character = position - is_end
        index = min(bisect_right(self._starts, character) - 1, high)
        if index < low:
            anchor = self._anchors[low]
            free = anchor.there - self._anchors[self._placed[self._ranks[low] - 1]].there_end
            size, there_size = _comparable(anchor.start - self._ends[low - 1], free)
            gap = (anchor.start - size, anchor.start, anchor.there - there_size, anchor.there)
        elif character < (anchor := self._anchors[index]).end:
            return position - anchor.start + anchor.there
        else:
            size = self._starts[index + 1] - anchor.end
            there_size = max(self._theres[self._ranks[index] + 1] - anchor.there_end, 0)
            if not self._is_followed(index):
                size, there_size = _comparable(size, there_size)
            gap = (anchor.end, anchor.end + size, anchor.there_end, anchor.there_end + there_size)
        return self._locate_in_gap(position, gap, is_end)

    def _locate_in_gap(self, position: int, gap: tuple[int, int, int, int], is_end: bool) -> int:
        start, end, there, there_end = gap
        if not start <= position - is_end < end:
            return there if position - is_end < start else there_end
        if gap not in self._bridges:
            edits = Levenshtein.opcodes(self._truth.text[start:end], self._reading.text[there:there_end])
            self._bridges[gap] = edits.as_list()
        steps, offset = self._bridges[gap], position - start
        tag, low, _, there_low, _ = steps[bisect_right(steps, offset - is_end, key=lambda step: step[1]) - 1]
        return there + there_low + (0 if tag == "delete" else offset - low)

    def _search(self, start: int, end: int) -> Span | None:
        """Find text that moved alone and is too short or too common to be an anchor."""
        wanted, reading = self._truth.text[start:end], self._reading.text
        anchor = self._anchors[bisect_right(self._starts, start) - 1]
        expected = anchor.there + start - anchor.start
        places = []
        low, high = max(expected - _SEARCH_REACH, 0), expected + _SEARCH_REACH
        there = reading.find(wanted, low, high)
        for _ in range(_MOST_PLACES_TRIED):
            if there < 0:
                break
            there_end = there + len(wanted)
            middle = (there + there_end) // 2
            is_free = middle >= self._anchor_placed_at(middle).there_end
            if is_free and not self._reading.is_glued(there) and not self._reading.is_glued(there_end):
                places.append((self._similarity(start, end, there, there_end), -abs(there - expected), there))
            there = reading.find(wanted, there_end, high)
        if not places:
            return None
        there = max(places)[2]
        return there, there + len(wanted)


def _comparable(size: int, there_size: int) -> tuple[int, int]:
    """Cut two gaps that share only one edge to about the same length."""
    limit = max(min(size, there_size), 0) * 9 // 8 + 1
    return max(min(size, limit), 0), max(min(there_size, limit), 0)
