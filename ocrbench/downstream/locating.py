"""Where in a text the pairs stand that came without spans."""

import re
from collections.abc import Iterable

from ocrbench.documents import Pair, Span

_REACH = 2_000


def locate_pairs(text: str, pairs: Iterable[Pair], within: Span | None = None) -> tuple[Pair, ...]:
    """`pairs` with missing spans filled in, where the key or value is in `text` but for case and spacing.

    A repeated key gets the place just before its value if that is known, and otherwise each place in turn.
    """
    start, end = within or (0, len(text))
    cursor = start

    def find(phrase: str) -> Span | None:
        pattern = _pattern(phrase)
        found = pattern and (pattern.search(text, cursor, end) or pattern.search(text, start, end))
        return found.span() if found else None

    located = []
    for pair in pairs:
        key_span = pair.key_span or _last_before(text, pair.key, pair.value_span) or find(pair.key)
        cursor = key_span[1] if key_span else cursor
        located.append(Pair(pair.key, pair.value, key_span, pair.value_span or find(pair.value)))
    return tuple(located)


def _last_before(text: str, key: str, value_span: Span | None) -> Span | None:
    if not value_span or not (pattern := _pattern(key)):
        return None
    places = pattern.finditer(text, max(0, value_span[0] - _REACH), value_span[0])
    return max((found.span() for found in places), default=None)


def _pattern(phrase: str) -> re.Pattern[str] | None:
    if not phrase.strip():
        return None
    words = r"\s*".join(map(re.escape, phrase.split()))
    # Not inside a Latin word or a number: "Age" is not in "Page". Chinese has no such boundary.
    return re.compile(rf"(?!(?<=[a-z\d])[a-z\d]){words}(?!(?<=[a-z\d])[a-z\d])", re.IGNORECASE)
