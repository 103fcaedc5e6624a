"""When a predicted key or value counts as a gold one, by MedStruct-S's rules."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from rapidfuzz.distance import Levenshtein

from ocrbench.documents import Pair, Span

_BLOCK = 64

Match = Callable[[str, str], bool]


def exact(predicted: str, gold: str) -> bool:
    return _folded(predicted) == _folded(gold)


def approximate(predicted: str, gold: str) -> bool:
    """Similarity of 80% for gold up to 10 characters, rising to 90% at 20. In integers, to be exact."""
    predicted, gold = _folded(predicted), _folded(gold)
    percent = 70 + min(max(len(gold), 10), 20)
    edits = max(len(predicted), len(gold)) * (100 - percent) // 100
    return Levenshtein.distance(predicted, gold, score_cutoff=edits) <= edits


def count_keys(predicted: Sequence[Pair], gold: Sequence[Pair], match: Match) -> int:
    """Keys found: each prediction in turn takes the first free gold key that it overlaps and matches."""
    taken: set[int] = set()
    for pair, candidates in zip(predicted, _overlapping(predicted, gold), strict=True):
        for index in candidates:
            if index not in taken and match(pair.key, gold[index].key):
                taken.add(index)
                break
    return len(taken)


def align_keys(predicted: Sequence[Pair], gold: Sequence[Pair]) -> dict[int, int]:
    """For each gold pair that has one, the index of its prediction.

    Keys that are equal and unique on both sides come first, then equal keys by overlap, then approximate.
    """
    sole_predicted, sole_gold = _sole_keys(predicted), _sole_keys(gold)
    aligned = {index: sole_predicted[key] for key, index in sole_gold.items() if key in sole_predicted}
    overlapping = _overlapping(predicted, gold)
    for match in (exact, approximate):
        used = set(aligned.values())
        for place, pair in enumerate(predicted):
            if place in used:
                continue
            overlaps = {
                index: _overlap(pair.key_span, gold[index].key_span)
                for index in overlapping[place]
                if index not in aligned and match(pair.key, gold[index].key)
            }
            if overlaps:
                aligned[max(overlaps, key=overlaps.__getitem__)] = place
    return aligned


def _folded(text: str) -> str:
    return text.strip().lower()


def _sole_keys(pairs: Sequence[Pair]) -> dict[str, int]:
    keys = [_folded(pair.key) for pair in pairs]
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if counts[key] == 1}


def _overlap(one: Span | None, other: Span | None) -> float:
    """Intersection over union. Two missing spans overlap fully, and one missing span overlaps nothing."""
    if one is None or other is None:
        return float(one is other)
    shared = min(one[1], other[1]) - max(one[0], other[0])
    return shared / (max(one[1], other[1]) - min(one[0], other[0])) if shared > 0 else 0.0


def _overlapping(predicted: Sequence[Pair], gold: Sequence[Pair]) -> list[list[int]]:
    """The gold keys that each predicted key overlaps, found by blocks of text so as not to try them all."""
    in_block = defaultdict(list)
    for index, pair in enumerate(gold):
        for block in _blocks(pair.key_span):
            in_block[block].append(index)
    unplaced = [index for index, pair in enumerate(gold) if pair.key_span is None]
    return [
        [
            index
            for index in sorted({index for block in _blocks(pair.key_span) for index in in_block[block]})
            if _overlap(pair.key_span, gold[index].key_span)
        ]
        if pair.key_span
        else unplaced
        for pair in predicted
    ]


def _blocks(span: Span | None) -> range:
    return range(span[0] // _BLOCK, span[1] // _BLOCK + 1) if span else range(0)
