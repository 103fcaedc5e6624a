"""When two names count as the same."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

JOINING_WORDS = frozenset({"of", "the", "de", "del", "la"})

_ACCENTS = re.compile("[\u0300-\u036f]")
# Signs are kept: "Rh+" is not "Rh-", though a hyphen between words is only a space.
_WORD = re.compile(r"[^\W_]+|[+<>]|-(?!\s*\w)")


def folded(name: str) -> str:
    """Without case, accents, punctuation or line breaks."""
    plain = name if name.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFKD", name))
    return " ".join(_WORD.findall(plain.casefold()))


@lru_cache(maxsize=200_000)
def word_stem(word: str) -> str:
    """Folded, and in the singular. Empty for a word such as "of", which only joins others."""
    stem = folded(word)
    if len(stem) > 4 and stem.endswith("ies"):
        return stem[:-3] + "y"
    if len(stem) > 3 and stem.endswith("s") and not stem.endswith(("ss", "is", "us")):
        return stem[:-1]
    return "" if stem in JOINING_WORDS else stem


def stems(folded_name: str) -> Iterable[str]:
    return filter(None, map(word_stem, folded_name.split()))


def gist(folded_name: str) -> str:
    """Also without plurals or word order: "abnormalities of the thumb" is "thumb abnormality"."""
    return " ".join(sorted(stems(folded_name)))
