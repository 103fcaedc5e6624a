"""One document's fields, followed from its truth into a reading."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rapidfuzz.distance import Indel

from ocrbench.alignment import Alignment
from ocrbench.documents import Labels, Pair, Span
from ocrbench.downstream.locating import locate_pairs
from ocrbench.downstream.matching import align_keys, exact
from ocrbench.downstream.tasks import TaskCounts, score_tasks
from ocrbench.extractors import Extraction, Query

KEY_MISREAD = "key misread"
VALUE_MISREAD = "value misread"
TEXT_MISSING = "text missing"
LAYOUT = "order or layout"
EXTRACTOR = "extractor"
CAUSES = (KEY_MISREAD, VALUE_MISREAD, TEXT_MISSING, LAYOUT, EXTRACTOR)

_WIDE = "\u3001-\u9fff\uff01-\uff60"
_SPACE_IN_CHINESE = re.compile(rf"(?<=[{_WIDE}]) (?=[{_WIDE}])")
_NEXT_WORD = re.compile(r"\s*\S{0,40}")


def plain(text: str) -> str:
    """A field as it is compared: where its lines broke does not count."""
    return _SPACE_IN_CHINESE.sub("", " ".join(unicodedata.normalize("NFC", text).split()))


def plain_key(key: str) -> str:
    """Labels and extractors differ on whether a key's colon is part of it."""
    return plain(key).rstrip(":： ")


def plain_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    return [Pair(plain_key(pair.key), plain(pair.value), pair.key_span, pair.value_span) for pair in pairs]


@dataclass(frozen=True, slots=True)
class Field:
    """What became of a field. `cause` is None if it was extracted from the reading."""

    key: str
    found_in_truth: bool
    cause: str | None


class Reference:
    """The fields that a reading should give: the labels, or without them what the truth gave."""

    def __init__(
        self,
        truth: str,
        on_truth: Extraction,
        labels: Labels | None = None,
        queries: Sequence[Query] | None = None,
        keys_given: bool = False,
    ) -> None:
        self.truth = truth
        gold = labels.pairs if labels else None
        self.is_labelled = gold is not None
        if gold is None:
            gold = tuple(pair for pair in on_truth.pairs if pair.value or not keys_given)
        # MedStruct-S matches a key that has a span only to another that has one.
        self._uses_spans = any(pair.key_span for pair in gold)
        self._keys_given = keys_given
        self._queries = queries and [
            replace(query, key=plain_key(query.key), aliases=tuple(map(plain_key, query.aliases)))
            for query in queries
        ]
        self.pairs = plain_pairs(locate_pairs(truth, gold))
        self._keys = {pair.key.lower() for pair in self.pairs}
        self._on_truth = on_truth

    def sides(self, text: str, extraction: Extraction) -> tuple[list[Pair], list[Pair]]:
        """The predicted and the gold pairs as they are scored on `text`, a reading or the truth."""
        return self._sides(extraction, None if text == self.truth else Alignment(self.truth, text))

    @cached_property
    def ceiling(self) -> TaskCounts:
        return score_tasks(*self._sides(self._on_truth, None), self._queries)

    def follow(self, reading: str, on_reading: Extraction) -> tuple[TaskCounts, list[Field]]:
        alignment = Alignment(self.truth, reading)
        predicted, gold = self._sides(on_reading, None if reading == self.truth else alignment)
        kept = _kept(predicted, gold)
        fields = []
        for index, pair in enumerate(self.pairs):
            found_in_truth = index in self._kept_in_truth
            if index in kept:
                cause = None
            elif not found_in_truth:
                cause = EXTRACTOR
            else:
                cause = self._misreading(pair, reading, alignment) or (
                    EXTRACTOR if on_reading.error else self._disturbance(pair, reading, alignment)
                )
            fields.append(Field(pair.key, found_in_truth, cause))
        return score_tasks(predicted, gold, self._queries), fields

    @cached_property
    def _kept_in_truth(self) -> set[int]:
        return _kept(*self._sides(self._on_truth, None))

    @cached_property
    def _key_spans(self) -> list[Span]:
        return sorted({pair.key_span for pair in self.pairs if pair.key_span})

    def _sides(self, extraction: Extraction, alignment: Alignment | None) -> tuple[list[Pair], list[Pair]]:
        predicted, gold = plain_pairs(extraction.pairs), self.pairs
        if self._keys_given:
            # "No answer" for a field that the page lacks claims no pair.
            predicted = [pair for pair in predicted if pair.value or pair.key.lower() in self._keys]
        if not self._uses_spans:
            return [Pair(p.key, p.value) for p in predicted], [Pair(p.key, p.value) for p in gold]
        if alignment:
            gold = [Pair(p.key, p.value, p.key_span and alignment.carry(p.key_span)) for p in gold]
        return predicted, gold

    def _misreading(self, pair: Pair, reading: str, alignment: Alignment) -> str | None:
        """What happened to the field's own characters, if anything."""
        if not reading.strip():
            return TEXT_MISSING
        causes = []
        for span, misread in ((pair.key_span, KEY_MISREAD), (pair.value_span, VALUE_MISREAD)):
            if not span:
                continue
            place = alignment.carry(span)
            written, read = plain(self.truth[slice(*span)]), plain(reading[slice(*place)]) if place else ""
            if 2 * len(read) < len(written):
                return TEXT_MISSING
            if not exact(read, written):
                # With the same words all there, something else came between them.
                words = iter(read.lower().split())
                is_interleaved = all(word in words for word in written.lower().split())
                causes.append(LAYOUT if is_interleaved else misread)
        return causes[0] if causes else None

    def _disturbance(self, pair: Pair, reading: str, alignment: Alignment) -> str:
        """Why a field that was read right was lost: what is around it changed, or nothing did."""
        spans = [span for span in (pair.key_span, pair.value_span) if span]
        places = [place for span in spans if (place := alignment.carry(span))]
        if not spans:
            return EXTRACTOR
        if (spans == sorted(spans)) != (places == sorted(places)):
            return LAYOUT
        between, read_between = (
            "".join(text[min(own)[1] : max(own)[0]].split())
            for text, own in ((self.truth, spans), (reading, places))
        )
        if between != read_between:
            is_separator = max(len(between), len(read_between)) <= 2
            return KEY_MISREAD if is_separator else LAYOUT
        if _surroundings(self.truth, spans) != _surroundings(reading, places):
            return LAYOUT
        return self._next_key_cause(max(spans)[1], max(places)[1], reading)

    def _next_key_cause(self, end: int, read_end: int, reading: str) -> str:
        """A value runs on when the key after it is misread, or other text has taken that key's place."""
        following = bisect_left(self._key_spans, (end, 0))
        if following < len(self._key_spans) and not self.truth[end : self._key_spans[following][0]].strip():
            upto = _NEXT_WORD.match(self.truth, self._key_spans[following][1] - 1)
            written = plain(self.truth[end : upto.end() if upto else end])
            read = plain(reading[read_end : read_end + 2 * len(written) + 2])[: len(written)]
            if read != written:
                return KEY_MISREAD if Indel.normalized_similarity(read, written) >= 0.5 else LAYOUT
        return EXTRACTOR


def count_fields(
    truth: str, reading: str, on_truth: Extraction, on_reading: Extraction, labels: Labels | None = None
) -> tuple[int, int]:
    """How many fields a document has, and how many of them were extracted exactly from the reading."""
    predicted, gold = Reference(truth, on_truth, labels).sides(reading, on_reading)
    return len(gold), len(_kept(predicted, gold))


def _kept(predicted: Sequence[Pair], gold: Sequence[Pair]) -> set[int]:
    return {
        index
        for index, place in align_keys(predicted, gold).items()
        if exact(predicted[place].key, gold[index].key) and exact(predicted[place].value, gold[index].value)
    }


def _surroundings(text: str, spans: list[Span]) -> tuple[bool, bool, int]:
    """Whether a field opens its line, whether it closes it, and how many line breaks it holds."""
    start, end = min(spans)[0], max(spans)[1]
    before, after = text[max(0, start - 200) : start].rstrip(" \t"), text[end : end + 200].lstrip(" \t:：")
    return before[-1:] in ("", "\n"), after[:1] in ("", "\r", "\n"), text.count("\n", start, end)
