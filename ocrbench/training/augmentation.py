"""Varied copies of labelled texts: mentions swapped for synonyms, and an engine's own misreadings."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from ocrbench.alignment.confusions import LONGEST_COMPARED, LONGEST_CONFUSION, confusions
from ocrbench.documents import Mention

SWAPPED_SHARE = 0.5
# As if each stretch had been read right this many more times: one slip in one sighting is no habit.
PRIOR_SIGHTINGS = 20

Labelled = tuple[str, tuple[Mention, ...]]
Edit = tuple[int, int, str]


class Noise:
    """What an engine makes of each few characters, and how often, learned from truths and readings."""

    def __init__(self, pairs: Iterable[tuple[str, str]]) -> None:
        slips: Counter[tuple[str, str]] = Counter()
        sightings: Counter[str] = Counter()
        for truth, reading in pairs:
            slips += confusions([(truth, reading)])
            text = " ".join(truth[:LONGEST_COMPARED].split())
            sizes = range(LONGEST_CONFUSION + 1)
            sightings.update(text[at : at + size] for size in sizes for at in range(len(text) - size + 1))
        self.rates: dict[str, dict[str, float]] = defaultdict(dict)
        for (written, read), count in sorted(slips.items()):
            self.rates[written][read] = count / (sightings[written] + PRIOR_SIGHTINGS)
        self._totals = {written: sum(rates.values()) for written, rates in self.rates.items()}

    def apply(self, labelled: Labelled, random: Random) -> Labelled:
        text, mentions = labelled
        edges = {edge for mention in mentions for edge in (mention.start, mention.end)}
        edits: list[Edit] = []
        for start in range(len(text)):
            if edits and start < edits[-1][1]:
                continue
            for end in range(min(start + LONGEST_CONFUSION, len(text)), start - 1, -1):
                written = text[start:end]
                if random.random() < self._totals.get(written, 0) and edges.isdisjoint(range(start + 1, end)):
                    rates = self.rates[written]
                    edits.append((start, end, random.choices(list(rates), list(rates.values()))[0]))
                    break
        return _edited(text, mentions, edits)


def swap_synonyms(
    labelled: Labelled, synonyms: Callable[[str, str | None], Sequence[str]], random: Random
) -> Labelled:
    """`synonyms` gives the other names of a mention, from its text and its code."""
    text, mentions = labelled
    edits: list[Edit] = []
    for mention in outermost(mentions):
        written = text[mention.start : mention.end]
        if (names := synonyms(written, mention.code)) and random.random() < SWAPPED_SHARE:
            edits.append((mention.start, mention.end, _cased_like(written, random.choice(names))))
    return _edited(text, outermost(mentions), edits)


def outermost(mentions: Iterable[Mention]) -> list[Mention]:
    """In order and apart, as a tagger can learn them: of two that overlap, the first or longer is kept."""
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda one: (one.start, -one.end)):
        if mention.start < mention.end and (not kept or mention.start >= kept[-1].end):
            kept.append(mention)
    return kept


def _cased_like(written: str, name: str) -> str:
    if re.match(r"\w[A-Z\d]", name):  # an abbreviation
        return name
    return (name[0].upper() if written[0].isupper() else name[0].lower()) + name[1:]


def _edited(text: str, mentions: Iterable[Mention], edits: Sequence[Edit]) -> Labelled:
    """`edits` are in order and apart. A mention's edge is never inside one."""
    pieces = list(text)
    for start, end, new in reversed(edits):
        pieces[start] = new + (pieces[start] if start == end else "")
        pieces[start + 1 : end] = [""] * (end - start - 1)
    places = [0, *accumulate(map(len, pieces))]
    moved = (replace(one, start=places[one.start], end=places[one.end]) for one in mentions)
    return "".join(pieces), tuple(one for one in moved if one.start < one.end)
