"""Rules, borders and bullets that an engine reads as characters and the form's truth leaves out."""

import re

# No sign, comparator, tick or bracket is here, nor a filled box or circle, which may be a tick.
_LINES = ("_", "|¦", "{}", "“”", "‘")
_BULLETS = "•▪◦·©®¢«»"
_SPECKS = re.compile(r"[.,:;'`‘’]{1,3}|[—=~]{2,}|~?=(?=[a-z])")
_BULLET_AS_TEXT = re.compile(r"\A\s*[e@°] +(?=[A-Z][a-z]{2})")
_FIRST_WORD = re.compile(r"(?m)^\s*(\S) ")


class StrayMarks:
    """Drops a kind of mark if the engine saw it on the exemplar and the exemplar's truth has none."""

    def __init__(self, exemplar_text: str, exemplar_truth: str) -> None:
        def is_stray(kind: str) -> bool:
            return not any(mark in exemplar_truth for mark in kind)

        self._lines = "".join(kind for kind in _LINES if is_stray(kind))
        sees_bullets = any(mark in _BULLETS + "e" for mark in _FIRST_WORD.findall(exemplar_text))
        self._bullets = _BULLETS if sees_bullets and is_stray(_BULLETS) else ""
        self._has_no_specks = not any(map(_SPECKS.fullmatch, exemplar_truth.split()))

    def mend(self, text: str) -> str:
        words = (_BULLET_AS_TEXT.sub("", text) if self._bullets else text).split()
        kept = [word if word.isalnum() else self._clean(word) for word in words]
        return text if kept == text.split() else " ".join(word for word in kept if word)

    def _clean(self, word: str) -> str:
        bare = word.lstrip(self._lines + self._bullets).rstrip(self._lines)
        if not bare or (self._has_no_specks and _SPECKS.fullmatch(bare)):
            return ""
        # Against a digit, a stroke may be a misread 1 or minus, and the reader should see that.
        return word if any(map(str.isdigit, bare)) else bare
