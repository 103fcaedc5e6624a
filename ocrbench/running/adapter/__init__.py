"""The 1-shot adapter: improve a classical engine's reading with what its exemplar teaches about the form.

It moves lines, spaces words, drops stray marks and respells fixed labels. No word comes from the exemplar
unless the engine saw one of the same shape there, and no value does at all.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from ocrbench.readings import Line, Reading
from ocrbench.running.adapter.fields import FieldOrder
from ocrbench.running.adapter.marks import StrayMarks
from ocrbench.running.adapter.order import BlockOrder
from ocrbench.running.adapter.spacing import Spacing
from ocrbench.running.adapter.wording import Wording
from ocrbench.values import find_values
from ocrbench.values.patterns import CHECKBOX

_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\d_\u4e00-\u9fff]{2,}")
_LABEL = re.compile(r"(?<![a-z])[a-z]{2,20}(?= ?#?:)|[\u4e00-\u9fff]{2}(?=[:：])")
_TICK = re.compile(rf"\s*(?:{CHECKBOX.pattern}|[xX×√])\s*")
_FEW = 8
# The shares of word pairs and of line heads that two pages have in common, added up.
_SAME_FORM = 0.3


class Adapter:
    """Built from an engine's reading of an exemplar and the exemplar's truth."""

    def __init__(self, exemplar_reading: Reading, exemplar_truth: str) -> None:
        lines = _lines(exemplar_reading)
        self._phrases = _phrases(exemplar_truth)
        self._heads = _heads(exemplar_truth) | _heads(exemplar_reading.text)
        self._order = BlockOrder(lines, exemplar_truth)
        self._fields = FieldOrder(exemplar_truth)
        self._marks = StrayMarks(exemplar_reading.text, exemplar_truth)
        self._spacing = Spacing(exemplar_truth)
        self._wording = Wording(exemplar_reading.text, exemplar_truth)

    def adapt(self, reading: Reading) -> Reading:
        """The improved reading, or the reading itself if the layouts differ."""
        if not self._is_same_form(reading.text):
            return reading
        original = _lines(reading)
        lines = [mended for line in original if (mended := self._mend(line)).text.strip()]
        arranged = self._order.arrange(lines)
        ordered = self._fields.arrange(lines if arranged is None else self._spacing.join_wrapped(arranged))
        if ordered != lines and _keeps_ticks(lines, ordered) and _keeps_values(_text(lines), _text(ordered)):
            lines = ordered
        if lines == original:
            return reading
        return replace(reading, text=_text(lines), lines=tuple(lines) if reading.lines else ())

    def _is_same_form(self, text: str) -> bool:
        phrases, heads = _phrases(text), _heads(text)
        fewer = min(len(phrases), len(self._phrases))
        shared = len(phrases & self._phrases) / max(fewer, _FEW)
        shared += len(heads & self._heads) / max(math.sqrt(len(heads) * len(self._heads)), _FEW)
        return shared >= _SAME_FORM

    def _mend(self, line: Line) -> Line:
        text = self._wording.mend(self._spacing.mend(self._marks.mend(line.text)), line)
        return replace(line, text=text) if text != line.text and _keeps_values(line.text, text) else line


def _lines(reading: Reading) -> list[Line]:
    """The engine's own lines where they add up to its text, since only the text is scored."""
    if _text(reading.lines).split() == reading.text.split():
        return [line for line in reading.lines if line.text.strip()]
    return [Line(text) for text in reading.text.splitlines() if text.strip()]


def _text(lines: Iterable[Line]) -> str:
    return "\n".join(line.text for line in lines)


def _phrases(text: str) -> set[tuple[str, str]]:
    return set(pairwise(_WORD.findall(text.lower())))


def _heads(text: str) -> set[tuple[str, ...]]:
    """The labels, and the first two words of each line."""
    lower = text.lower()
    heads = {tuple(_WORD.findall(line[:40])[:2]) for line in lower.splitlines()}
    return (heads - {()}) | {(label, ":") for label in _LABEL.findall(lower)}


def _keeps_ticks(before: list[Line], after: list[Line]) -> bool:
    """A tick alone on a line may belong to either neighbour, so it must keep both."""

    def settings(lines: list[Line]) -> Counter[tuple[str, ...]]:
        texts = ["", *(line.text for line in lines), ""]
        return Counter(
            tuple(texts[at : at + 3]) for at in range(len(lines)) if _TICK.fullmatch(texts[at + 1])
        )

    return settings(before) == settings(after)


def _keeps_values(before: str, after: str) -> bool:
    """The last guard, whatever the step: each value that was read is still there."""
    was = Counter(value.key for value in find_values(before) if value.critical)
    return not was or was <= Counter(value.key for value in find_values(after))
