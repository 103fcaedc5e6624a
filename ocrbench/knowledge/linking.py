"""From a mention's text to the concepts that it may name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ocrbench.defaults import NGRAMS
from ocrbench.errors import InputError
from ocrbench.fingerprints import source_digest
from ocrbench.hashing import digest
from ocrbench.knowledge.bases import KnowledgeBase
from ocrbench.knowledge.embeddings import EmbeddingIndex, Pooling
from ocrbench.knowledge.ngrams import NgramIndex
from ocrbench.training.pretrained import model_version

NGRAM_THRESHOLD = 0.5
EMBEDDING_THRESHOLD = 0.7


@dataclass(frozen=True)
class Candidate:
    code: str
    similarity: float


class Linker:
    """`method` is `ngrams`, or an encoder's folder or Hub name. Less similar than `threshold` is no link."""

    def __init__(
        self,
        base: KnowledgeBase,
        method: str = NGRAMS,
        threshold: float | None = None,
        pooling: Pooling | None = None,
    ) -> None:
        self.base = base
        self._embeddings = None if method == NGRAMS else EmbeddingIndex(base, method, pooling)
        usual = NGRAM_THRESHOLD if method == NGRAMS else EMBEDDING_THRESHOLD
        self.threshold = usual if threshold is None else threshold

    @staticmethod
    def version(method: str) -> str:
        """A hash of the linker's code and model, for a fingerprint. Raises InputError."""
        try:
            return digest(source_digest(__package__), method == NGRAMS or model_version(method))
        except InputError as error:
            raise InputError(f"{error}\nThe linker {NGRAMS} needs no model.") from error

    def link(self, mentions: Sequence[str]) -> list[str | None]:
        """The code of each mention, or None where no concept is close enough."""
        return list(map(self.accepted, self.candidates(mentions, 1)))

    def accepted(self, candidates: Sequence[Candidate]) -> str | None:
        return candidates[0].code if candidates and candidates[0].similarity >= self.threshold else None

    def candidates(self, mentions: Sequence[str], count: int) -> list[list[Candidate]]:
        """Up to `count` concepts for each mention, the likest first. An exact name leads, at 1."""
        found = {
            mention: [Candidate(code, 1.0)] if (code := self.base.exact(mention)) else []
            for mention in dict.fromkeys(mentions)
        }
        if unsettled := [mention for mention, exact in found.items() if len(exact) < count]:
            rows = (self._embeddings or self._ngrams).similarities(unsettled)
            for mention, similarities in zip(unsettled, rows, strict=True):
                found[mention] = self._nearest(similarities, found[mention], count)
        return [found[mention] for mention in mentions]

    @cached_property
    def _ngrams(self) -> NgramIndex:
        return NgramIndex(self.base)

    def _nearest(
        self, similarities: NDArray[np.floating], exact: list[Candidate], count: int
    ) -> list[Candidate]:
        nearest = {candidate.code: candidate for candidate in exact}
        while len(nearest) < count and similarities[best := int(similarities.argmax())] > 0:
            code = self.base.codes[best]
            nearest.setdefault(code, Candidate(code, min(float(similarities[best]), 1.0)))
            similarities[best] = 0
        return list(nearest.values())
