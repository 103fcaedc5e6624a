"""One document's symptom mentions, followed from its truth into a reading."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from rapidfuzz.distance import Indel

from ocrbench.alignment import Alignment
from ocrbench.documents import NO_CODE, Document, Mention, Span
from ocrbench.downstream.mention_scores import MentionCounts, score_document
from ocrbench.extractors import Extraction
from ocrbench.formats.mentions import SYMPTOM, Listed, on_one_line

SAME = "same concept"
LOST = "lost"
RELINKED = "other concept"
OUTCOMES = (SAME, LOST, RELINKED)
LEAST_LIKENESS = 0.6


@dataclass(frozen=True, slots=True)
class Followed:
    """What became of a mention in the truth, and in a reading. `concept` is the one that it should have.

    Where it ends as another, `read` is what the extractor took from the reading, and `linked_to` its concept.
    """

    written: str
    concept: str | None
    on_truth: str
    on_reading: str
    read: str | None = None
    linked_to: str | None = None

    @property
    def is_relinked_by_ocr(self) -> bool:
        return self.on_truth == SAME and self.on_reading == RELINKED


class MentionReference:
    """The mentions that a reading should give: the labels, or without them what the truth gave."""

    def __init__(self, document: Document, on_truth: Extraction) -> None:
        self._name, self._truth, self._on_truth = document.doc_id, document.truth, on_truth
        labelled = document.labels.mentions if document.labels else None
        self.is_labelled = labelled is not None
        self._gold = list(dict.fromkeys(on_truth.mentions if labelled is None else labelled))
        self._spans = [(mention.start, mention.end) for mention in self._gold]

    @cached_property
    def ceiling(self) -> MentionCounts:
        return score_document(*self.sides(self._truth, self._on_truth))

    def sides(self, text: str, found: Extraction) -> tuple[list[Listed], list[Listed]]:
        """The predicted and the gold mentions as they are scored on `text`, a reading or the truth."""
        return self._sides(text, found, self._places(text))

    def follow(self, reading: str, found: Extraction) -> tuple[MentionCounts, list[Followed]]:
        places = self._places(reading)
        names = {concept.code: concept.name for concept in (*self._on_truth.concepts, *found.concepts)}
        current = self._current_codes(found)
        followed = []
        for mention, span, place in zip(self._gold, self._spans, places, strict=True):
            in_truth, in_reading = _touching(self._on_truth.mentions, span), _touching(found.mentions, place)
            # A label without a code is taken to mean what the extractor links it to in the truth.
            code = current.get(mention.code or "", mention.code) or (in_truth[0].code if in_truth else None)
            outcome = _outcome(code, in_reading)
            other = in_reading[0] if outcome == RELINKED else None
            followed.append(
                Followed(
                    self._truth[slice(*span)],
                    code and names.get(code, code),
                    _outcome(code, in_truth),
                    outcome,
                    reading[other.start : other.end] if other else None,
                    names.get(other.code, other.code) if other and other.code else None,
                )
            )
        return score_document(*self._sides(reading, found, places)), followed

    def _places(self, text: str) -> Sequence[Span | None]:
        if text == self._truth or not self._spans:
            return self._spans
        return _carried(self._truth, text, self._spans)

    def _current_codes(self, found: Extraction) -> dict[str, str]:
        concepts = (*self._on_truth.concepts, *found.concepts)
        return {former: concept.code for concept in concepts for former in concept.former_codes}

    def _sides(
        self, text: str, found: Extraction, places: Sequence[Span | None]
    ) -> tuple[list[Listed], list[Listed]]:
        current, gold = self._current_codes(found), []
        for number, (mention, place) in enumerate(zip(self._gold, places, strict=True), len(text)):
            # One that was not read gets an empty span of its own past the end, which nothing can match.
            start, end = place or (number, number)
            gold.append(Mention(start, end, current.get(mention.code or "", mention.code)))
        return listed(self._name, text, found.mentions), listed(self._name, text, gold)


def _carried(truth: str, reading: str, spans: Sequence[Span]) -> list[Span | None]:
    """Where each span went. Short items of a list may change places, which alignment takes for misreading."""
    places = list(map(Alignment(truth, reading).carry, spans))
    taken = bytearray(len(reading))
    doubtful = []
    for index, place in enumerate(places):
        written = truth[slice(*spans[index])].lower()
        if place and Indel.normalized_similarity(written, reading[slice(*place)].lower()) >= LEAST_LIKENESS:
            taken[slice(*place)] = b"\1" * (place[1] - place[0])
        elif written.strip():
            doubtful.append(index)
    unfound = []
    for index in doubtful:
        words = r"\s+".join(map(re.escape, truth[slice(*spans[index])].split()))
        copies = (found.span() for found in re.finditer(rf"(?<!\w){words}(?!\w)", reading, re.IGNORECASE))
        if moved := next((span for span in copies if taken.find(1, *span) < 0), None):
            places[index], taken[slice(*moved)] = moved, b"\1" * (moved[1] - moved[0])
        else:
            unfound.append(index)
    for index in unfound:
        if (place := places[index]) and taken.find(1, *place) >= 0:
            places[index] = None
    return places


def listed(name: str, text: str, mentions: Iterable[Mention]) -> list[Listed]:
    return [
        Listed(name, SYMPTOM, one.start, one.end, on_one_line(text[one.start : one.end]), one.code)
        for one in mentions
    ]


def _touching(mentions: Iterable[Mention], span: Span | None) -> list[Mention]:
    """Those that overlap the span, the most first."""
    start, end = span or (0, 0)
    touching = [one for one in mentions if one.start < end and start < one.end]
    return sorted(touching, key=lambda one: max(one.start, start) - min(one.end, end))


def _outcome(code: str | None, found: Sequence[Mention]) -> str:
    if any(code in (None, one.code or NO_CODE) for one in found):
        return SAME
    return RELINKED if found and found[0].code else LOST
