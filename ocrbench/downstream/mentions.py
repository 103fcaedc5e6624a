"""One document's symptom mentions, followed from its truth into a reading."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ocrbench.alignment import Alignment
from ocrbench.documents import NO_CODE, Document, Mention, Span
from ocrbench.downstream.mention_scores import MentionCounts, score_document
from ocrbench.extractors import Extraction
from ocrbench.formats.mentions import SYMPTOM, Listed, on_one_line

SAME = "same concept"
LOST = "lost"
RELINKED = "other concept"
OUTCOMES = (SAME, LOST, RELINKED)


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
        return list(map(Alignment(self._truth, text).carry, self._spans))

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


def listed(name: str, text: str, mentions: Iterable[Mention], label: str = SYMPTOM) -> list[Listed]:
    return [
        Listed(name, label, one.start, one.end, on_one_line(text[one.start : one.end]), one.code)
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
