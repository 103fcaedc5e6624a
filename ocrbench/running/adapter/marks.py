"""Rules, borders and bullets that an engine reads as characters and the form's truth leaves out."""

import re

# No sign, comparator, tick or bracket is here, nor a filled box or circle, which may be a tick.
_LINES = ("_", "{}", "“”", "‘")
_BARS = "|¦"
_BULLETS = "•▪◦·©®¢«»"
_SPECKS = re.compile(r"[.,:;'`‘’ ]{1,5}|[—=~]{2,}")
_BULLET_AS_TEXT = re.compile(r"\A\s*[e@°] +(?=[A-Z][a-z]{2})")
_RULE_AS_EQUALS = re.compile(r"(?<!\S)~?= ?(?=[a-z]{1,3}[A-Za-z]{0,2}/)")
_FIRST_WORD = re.compile(r"(?m)^\s*(\S) ")


class StrayMarks:
    """Drops a kind of mark only if the exemplar's truth has none of it."""

    def __init__(self, exemplar_text: str, exemplar_truth: str) -> None:
        def is_stray(kind: str) -> bool:
            return not any(mark in exemplar_truth for mark in kind)

        self._lines = "".join(kind for kind in _LINES if is_stray(kind))
        # Writers type bars too, so those go only if the engine is known to make them up.
        if is_stray(_BARS) and any(mark in exemplar_text for mark in _BARS):
            self._lines += _BARS
        sees_bullets = any(mark in _BULLETS + "e" for mark in _FIRST_WORD.findall(exemplar_text))
        self._bullets = _BULLETS if sees_bullets and is_stray(_BULLETS) else ""
        self._has_no_specks = not any(map(_SPECKS.fullmatch, exemplar_truth.splitlines()))
        self._sees_equals = "=" in exemplar_text.split() and "=" not in exemplar_truth.split()

    def mend(self, text: str) -> str:
        if self._has_no_specks and _SPECKS.fullmatch(text):
            return ""
        if self._sees_equals:
            text = _RULE_AS_EQUALS.sub("", text)
        words = (_BULLET_AS_TEXT.sub("", text) if self._bullets else text).split()
        kept = [word if word.isalnum() else self._clean(word) for word in words]
        return text if kept == text.split() else " ".join(word for word in kept if word)

    def _clean(self, word: str) -> str:
        bare = word.lstrip(self._lines + self._bullets).rstrip(self._lines)
        # Against a digit, a stroke may be a misread 1 or minus, and the reader should see that.
        return word if any(map(str.isdigit, bare)) else bare
