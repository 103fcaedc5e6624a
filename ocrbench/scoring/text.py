"""Error counts for one text. Rates are derived from counts, so that they add up over documents."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Levenshtein

from ocrbench.defaults import STRICT
from ocrbench.rates import Summable, rate
from ocrbench.scoring.profiles import word_splitter

# Part of the signature: raise it when any pair of texts would score differently.
SCORING_VERSION = 1

_GRAPHEME = regex.compile(r"\X")
# Any cluster of several code points has one that is not of this class.
_JOINS = regex.compile(r"[^\p{GCB=Other}\p{GCB=Control}]")


@dataclass(frozen=True, slots=True)
class Score(Summable):
    """A rate is None where the reference is blank, and is never capped at 1."""

    char_errors: int = 0
    ref_chars: int = 0
    substitutions: int = 0
    deletions: int = 0
    insertions: int = 0
    ref_words: int = 0
    shared_words: int = 0
    """Words in both texts, in any order."""
    unordered_errors: int = 0
    """The word errors that would remain in the best possible order."""

    @property
    def word_errors(self) -> int:
        return self.substitutions + self.deletions + self.insertions

    @property
    def cer(self) -> float | None:
        return rate(self.char_errors, self.ref_chars)

    @property
    def wer(self) -> float | None:
        return rate(self.word_errors, self.ref_words)

    @property
    def word_f1(self) -> float | None:
        return rate(2 * self.shared_words, 2 * self.ref_words - self.deletions + self.insertions)


def score(reference: str, hypothesis: str, profile: str = STRICT) -> Score:
    """How far `hypothesis` is from `reference`, in grapheme clusters and in words."""
    words_of = word_splitter(profile)
    ref_words, hyp_words = words_of(reference), words_of(hypothesis)
    ref_chars, hyp_chars = characters(" ".join(ref_words)), characters(" ".join(hyp_words))
    shared = (Counter(ref_words) & Counter(hyp_words)).total()
    steps = Levenshtein.editops(ref_words, hyp_words)
    edits = Counter(step[0] for step in steps.as_list())
    return Score(
        # The hint only narrows the search, which keeps long documents quick.
        char_errors=Levenshtein.distance(ref_chars, hyp_chars, score_hint=6 * edits.total()),
        ref_chars=len(ref_chars),
        substitutions=edits["replace"],
        deletions=edits["delete"],
        insertions=edits["insert"],
        ref_words=len(ref_words),
        shared_words=shared,
        unordered_errors=max(len(ref_words), len(hyp_words)) - shared,
    )


def characters(text: str) -> Sequence[str]:
    """Grapheme clusters. Most text has one code point to each, and is compared fastest as it is."""
    if text.isascii() or not _JOINS.search("".join(set(text))):
        return text
    return _GRAPHEME.findall(text)
