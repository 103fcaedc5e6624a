"""SympTEMIST's scores: strict and overlap F1 of mentions, and the accuracy of their links."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ocrbench.documents import NO_CODE
from ocrbench.formats.mentions import Listed
from ocrbench.grouping import grouped
from ocrbench.rates import Summable, rate


@dataclass(frozen=True, slots=True)
class MentionCounts(Summable):
    """`coded` gold mentions have a code, and `linked` ones were found exactly and given that code."""

    gold: int = 0
    predicted: int = 0
    strict: int = 0
    overlapping: int = 0
    coded: int = 0
    linked: int = 0

    def rates(self) -> dict[str, float | None]:
        rates: dict[str, float | None] = {}
        for name, matched in (("strict", self.strict), ("overlap", self.overlapping)):
            rates[f"{name}_precision"] = rate(matched, self.predicted)
            rates[f"{name}_recall"] = rate(matched, self.gold)
            rates[f"{name}_f1"] = rate(2 * matched, self.gold + self.predicted)
        return rates | {"linking_accuracy": rate(self.linked, self.coded)}


def score_mentions(predicted: Iterable[Listed], gold: Iterable[Listed]) -> MentionCounts:
    """Repeated rows are dropped, and so are predictions for files that the gold lacks."""
    found, wanted = (grouped(side, lambda one: one.filename) for side in (predicted, gold))
    return MentionCounts.total(score_document(found.get(name, ()), own) for name, own in wanted.items())


def score_document(predicted: Sequence[Listed], gold: Sequence[Listed]) -> MentionCounts:
    found, wanted = (dict.fromkeys(one._replace(code=None) for one in side) for side in (predicted, gold))
    coded = {one for one in gold if one.code}
    # Several codes for one span would let a system guess, so only its first counts.
    links = {one._replace(code=None): one.code or NO_CODE for one in reversed(predicted)}
    return MentionCounts(
        gold=len(wanted),
        predicted=len(found),
        strict=len(found.keys() & wanted.keys()),
        overlapping=_overlapping(list(found), list(wanted)),
        coded=len(coded),
        linked=sum(links.get(one._replace(code=None)) == one.code for one in coded),
    )


def _overlapping(predicted: list[Listed], gold: list[Listed]) -> int:
    """One to one, and greedy in the order given."""
    unmatched = list(predicted)
    for wanted in gold:
        for index, found in enumerate(unmatched):
            if found.start < wanted.end and wanted.start < found.end and found.label == wanted.label:
                del unmatched[index]
                break
    return len(predicted) - len(unmatched)
