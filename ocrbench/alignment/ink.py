"""A text reduced to what alignment compares."""

import re
import unicodedata
from bisect import bisect_left
from functools import lru_cache

import numpy as np

from ocrbench.documents import Span

_SPACING = b" \t\n\r\f\v\x1c\x1d\x1e\x1f|"
_IS_INK = bytes(byte not in _SPACING for byte in range(256))
_NON_ASCII = re.compile(r"[^\x00-\x7f\u4e00-\u9fff]")
_PLAIN = (
    dict.fromkeys("‐‑‒–—―−", "-") | dict.fromkeys("‘’", "'") | dict.fromkeys("“”", '"') | {"İ": "I", "□": "☐"}
)


def fold(text: str) -> str:
    """The text with plain dashes, quotes, spaces and widths. Every character keeps its position."""
    return text if text.isascii() else _NON_ASCII.sub(lambda found: _fold_character(found[0]), text)


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isspace():
        return " "
    if character.isdecimal():
        return str(int(character))
    plain = unicodedata.normalize("NFKC", character)
    # A superscript stays one: 10³ is not 103.
    return plain if len(plain) == 1 and not plain.isdigit() else character


class Ink:
    """A text without spacing or case, and where each remaining character stood."""

    def __init__(self, text: str) -> None:
        plain = fold(text).lower()
        self.text = "".join(plain.replace("|", " ").split())
        is_ink = np.frombuffer(plain.encode("ascii", "replace").translate(_IS_INK), np.bool_)
        self.positions = np.flatnonzero(is_ink).data

    def squeeze(self, span: Span) -> Span:
        return bisect_left(self.positions, span[0]), bisect_left(self.positions, span[1])

    def restore(self, start: int, end: int) -> Span:
        return self.positions[start], self.positions[end - 1] + 1

    def is_glued(self, index: int) -> bool:
        """Whether the character at `index` continues the word before it, in a script that spaces words."""
        if not 0 < index < len(self.text) or self.positions[index] - self.positions[index - 1] > 1:
            return False
        pair = self.text[index - 1 : index + 1]
        return pair.isalnum() and max(pair) < "\u0e00"
