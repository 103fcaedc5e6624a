"""Stretches that two texts share, found in any order."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import Postfix, Prefix

_SEED = 8
_PATIENCE = 48
_IDEOGRAPHIC_SEED = 4
# An anchor shorter than this may be a coincidence, or two values that changed places.
_SHORT_ANCHOR = 24
# Where both texts are longer than this, an index is cheaper than scanning for each seed.
_INDEXED_LENGTH = 20_000


class Anchor(NamedTuple):
    """Equal text: `start` to `end` of the truth, `there` to `there_end` of the reading."""

    start: int
    end: int
    there: int
    there_end: int


def find_anchors(truth: str, reading: str) -> list[Anchor]:
    """Grow each seed that occurs once in both texts as far as they agree. Edges of anchors may overlap."""
    is_ideographic = len(truth.encode("utf-8", "replace")) > 1.5 * len(truth)
    size = _IDEOGRAPHIC_SEED if is_ideographic else _SEED
    in_truth, in_reading = _sole_finders(truth, reading, size)
    anchors = []
    position = matched = 0
    while position + size <= len(truth):
        seed = truth[position : position + size]
        if (there := in_reading(seed)) < 0 or in_truth(seed) < 0:
            # Text that was not read is crossed in longer steps.
            position += size // 2 if position - matched < _PATIENCE else size + size // 2
            continue
        before = _agreement(truth, reading, position, there, backwards=True)
        after = _agreement(truth, reading, position, there, backwards=False)
        anchors.append(Anchor(position - before, position + after, there - before, there + after))
        position = matched = position + after
    return anchors


def _sole_finders(truth: str, reading: str, size: int) -> list[Callable[[str], int]]:
    """For each text, a function that gives the position of a seed that occurs once in it, or -1."""
    if min(len(truth), len(reading)) < _INDEXED_LENGTH:
        return [partial(_sole_position, text) for text in (truth, reading)]
    indexes: list[dict[str, int]] = [defaultdict(lambda: -1), defaultdict(lambda: -1)]
    for text, index in zip((truth, reading), indexes, strict=True):
        for position in range(len(text) - size + 1):
            seed = text[position : position + size]
            index[seed] = -1 if seed in index else position
    return [index.__getitem__ for index in indexes]


def _sole_position(text: str, seed: str) -> int:
    return -1 if (at := text.find(seed)) < 0 or text.find(seed, at + 1) > 0 else at


def _agreement(truth: str, reading: str, position: int, there: int, backwards: bool) -> int:
    reach = 256
    while True:
        if backwards:
            length = Postfix.similarity(
                truth[max(position - reach, 0) : position], reading[max(there - reach, 0) : there]
            )
        else:
            length = Prefix.similarity(truth[position : position + reach], reading[there : there + reach])
        if length < reach:
            return length
        reach *= 4


def without_strays(anchors: list[Anchor]) -> list[Anchor]:
    """Drop a short anchor that lies far away while its neighbours leave room for it between them."""
    kept = anchors[:1]
    for anchor, after in pairwise(anchors[1:]):
        before = kept[-1]
        gap, room = after.start - before.end, after.there - before.there_end
        is_away = not before.there <= anchor.there <= after.there
        if not (is_away and anchor.end - anchor.start < _SHORT_ANCHOR and gap / 2 <= room <= gap * 2):
            kept.append(anchor)
    return [*kept, anchors[-1]]
