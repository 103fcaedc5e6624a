"""Each key's value: the rest of its line up to the next key, and the lines that carry it on."""

import re
from dataclasses import dataclass

import ocrbench
from ocrbench_rules.keys import BULLET, HAN, JOINERS, Key, find_keys

# Text is taken to be wrapped only if its longest line has this many columns, and a line to be full at
# this share of the longest, since letters differ in width.
NARROWEST_WRAP = 40
FULL_SHARE = 0.85
MOST_HEADING_WORDS = 5

_FILLER = " \t\u3000\u00a0_|"
_SEPARATORS = ",;，；"
_STOPS = (".", "!", "?", "。")
_HAN = re.compile(f"[{HAN}]")


@dataclass(frozen=True)
class _Line:
    start: int
    text: str
    keys: list[Key]
    after_blank: bool


def find_pairs(text: str) -> tuple[ocrbench.Pair, ...]:
    lines = _lines(text)
    width = max((_columns(line.text) for line in lines), default=0)
    pairs = []
    for number, line in enumerate(lines):
        for key, following in zip(line.keys, [*line.keys[1:], None], strict=False):
            start = line.start + key.value_start
            if following:
                end = line.start + len(line.text[: following.start].rstrip(_FILLER + _SEPARATORS))
            else:
                end = _value_end(lines, number, width)
            pairs.append(_pair(text, (line.start + key.start, line.start + key.end), start, end))
    return tuple(pairs)


def _lines(text: str) -> list[_Line]:
    lines, start, after_blank = [], 0, False
    for raw in text.splitlines(keepends=True):
        if content := raw.rstrip():
            lines.append(_Line(start, content, find_keys(content), after_blank))
        start, after_blank = start + len(raw), not content
    return lines


def _pair(text: str, key_span: tuple[int, int], start: int, end: int) -> ocrbench.Pair:
    start = max(start, end - len(text[start:end].lstrip(_FILLER + "\r\n\f")))
    value = text[start:end].rstrip(_FILLER)
    return ocrbench.Pair(
        text[slice(*key_span)], value, key_span, (start, start + len(value)) if value else None
    )


def _value_end(lines: list[_Line], number: int, width: int) -> int:
    """Where the value of the last key on a line ends."""
    last = lines[number]
    # A rule to write on, left blank, is the whole answer.
    waiting = not last.text[last.keys[-1].value_start :].strip() and not last.text.endswith("_")
    in_list = False
    for index in range(number + 1, len(lines)):
        line = lines[index]
        is_item = bool(BULLET.match(line.text))
        if line.keys:
            # A wrapped value may end on the line where the next key starts.
            lead = line.text[: line.keys[0].start].rstrip(_FILLER + _SEPARATORS)
            if lead and not is_item and (waiting or _wraps(last, line, width)):
                return line.start + len(lead)
            break
        if not (waiting or (in_list if is_item else _wraps(last, line, width))):
            break
        last, in_list, waiting = line, in_list or is_item, False
    return last.start + len(last.text)


def _wraps(last: _Line, line: _Line, width: int) -> bool:
    """Whether `line` carries on from `last`."""
    words = line.text.split()
    if words[0].islower() and words[0][0].isalpha() and not last.text.endswith(_STOPS):
        return True
    if line.after_blank:
        return False
    if last.text.endswith((",", "，", "、")) or last.text.rsplit(None, 1)[-1] in JOINERS:
        return True
    if _indent(line.text) >= max(_indent(last.text) + 2, last.keys[-1].value_start if last.keys else 0):
        return True
    if not last.keys and _indent(line.text) == _indent(last.text) > 1:
        return True
    next_word = 2 if _HAN.match(words[0]) else len(words[0]) + 1
    is_full = width >= NARROWEST_WRAP and _columns(last.text) + next_word >= FULL_SHARE * width
    is_short = len(words) <= MOST_HEADING_WORDS and _columns(line.text) < NARROWEST_WRAP
    is_heading = is_short and not line.text.endswith(_STOPS)
    # A row of several pairs is long without having been wrapped.
    return is_full and not is_heading and len(last.keys) < 2


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _columns(text: str) -> int:
    return len(text) if text.isascii() else len(text) + len(_HAN.findall(text))
