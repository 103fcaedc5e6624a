"""Cosine similarity of names as TF-IDF vectors of character trigrams."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ocrbench.knowledge.bases import KnowledgeBase
from ocrbench.knowledge.names import folded, stems


class NgramIndex:
    """An inverted index. It is not kept on disk: building it takes a fraction of a second."""

    def __init__(self, base: KnowledgeBase) -> None:
        self._size = len(base.names)
        grams, self._owners = _trigrams(base.folded_names)
        self._grams, self._starts, self._counts = np.unique(grams, return_index=True, return_counts=True)
        self._weights = self._squared_idf(self._counts)
        lengths = np.bincount(self._owners, np.repeat(self._weights, self._counts), self._size)
        self._inverse_lengths = 1 / np.sqrt(np.maximum(lengths, 1))

    def similarities(self, mentions: Sequence[str]) -> Iterator[NDArray[np.floating]]:
        """For each mention, its similarity to every name."""
        for mention in mentions:
            grams, _ = _trigrams([folded(mention)])
            known = np.searchsorted(self._grams, grams)
            known = known[known < len(self._grams)]
            known = known[self._grams[known] == grams[: len(known)]]
            postings = [self._owners[self._starts[at] : self._starts[at] + self._counts[at]] for at in known]
            owners = np.concatenate([self._owners[:0], *postings])
            dots = np.bincount(owners, np.repeat(self._weights[known], self._counts[known]), self._size)
            length = self._weights[known].sum() + self._squared_idf(np.zeros(len(grams) - len(known))).sum()
            yield dots * self._inverse_lengths / np.sqrt(max(length, 1))

    def _squared_idf(self, counts: NDArray[np.number]) -> NDArray[np.float64]:
        weights: NDArray[np.float64] = (np.log((1 + self._size) / (1 + counts)) + 1) ** 2
        return weights


def _trigrams(folded_names: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each name's distinct trigrams, as numbers in order, and the index of the name that each is from."""
    names = [" ".join(stems(name)) for name in folded_names]
    text = "".join(f" {name} " for name in names)
    letters = np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32).astype(np.int64)
    owners = np.repeat(np.arange(len(names)), [len(name) + 2 for name in names])
    is_within_a_name = owners[:-2] == owners[2:]
    grams = (letters[:-2] << 42 | letters[1:-1] << 21 | letters[2:])[is_within_a_name]
    order = np.argsort(grams, kind="stable")
    grams, owners = grams[order], owners[:-2][is_within_a_name][order]
    is_new = (np.diff(grams, prepend=-1) != 0) | (np.diff(owners, prepend=-1) != 0)
    return grams[is_new], owners[is_new]
