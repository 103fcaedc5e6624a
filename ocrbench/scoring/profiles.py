"""What is done to both texts before they are compared."""

import unicodedata
from collections.abc import Callable

import regex

from ocrbench.defaults import STRICT
from ocrbench.errors import InputError

_FOLDS = str.maketrans(
    dict.fromkeys("‘’‚‛′`´", "'")
    | dict.fromkeys("“”„‟″«»", '"')
    | dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("☐□▢◻❏❑", "[ ]")
    | dict.fromkeys("☑☒⊠✅🗹🗷", "[x]")
    | dict.fromkeys("✓✔✗✘", "x")
    | {"ĳ": "ij", "œ": "oe", "æ": "ae"}
)
# Only between letters: before a digit a hyphen may be a sign or a range.
_LINE_END_HYPHEN = regex.compile(r"(?<=\p{L})[-\xad]\h*\r?\n\s*(?=\p{L})|\xad")


def _strict(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()


def _lenient(text: str) -> list[str]:
    # Folding case also takes the ff, fi, fl and st ligatures apart.
    folded = unicodedata.normalize("NFC", text).casefold().translate(_FOLDS).replace("[]", "[ ]")
    return _strict(_LINE_END_HYPHEN.sub("", folded))


PROFILES: dict[str, Callable[[str], list[str]]] = {STRICT: _strict, "lenient": _lenient}


def word_splitter(profile: str) -> Callable[[str], list[str]]:
    """The function that turns a text into its words under a profile."""
    if profile not in PROFILES:
        raise InputError(f"no profile is named {profile!r}. The profiles: {', '.join(PROFILES)}")
    return PROFILES[profile]
