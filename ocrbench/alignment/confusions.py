"""Which characters an engine reads as which others."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TypeVar

from rapidfuzz.distance import Indel, Levenshtein

S = TypeVar("S", str, list[str])

LONGEST_COMPARED = 12_000
LONGEST_CONFUSION = 3


def confusions(pairs: Iterable[tuple[str, str]]) -> Counter[tuple[str, str]]:
    """How often a few characters of a truth were read as others, within stretches that are nearly right."""
    counts: Counter[tuple[str, str]] = Counter()
    for truth, reading in pairs:
        expected, found = truth[:LONGEST_COMPARED].split(), reading[:LONGEST_COMPARED].split()
        for want, got in _differences(expected, found):
            want_text, got_text = " ".join(want), " ".join(got)
            # Less alike than this, they are other words: an error of order, not of reading.
            if Indel.normalized_similarity(want_text, got_text) >= 0.6:
                slips = _differences(want_text, got_text)
                counts.update(slip for slip in slips if max(map(len, slip)) <= LONGEST_CONFUSION)
    return counts


def _differences(truth: S, reading: S) -> Iterator[tuple[S, S]]:
    for same, run in groupby(Levenshtein.opcodes(truth, reading), lambda step: step.tag == "equal"):
        if not same:
            steps = list(run)
            yield (
                truth[steps[0].src_start : steps[-1].src_end],
                reading[steps[0].dest_start : steps[-1].dest_end],
            )
