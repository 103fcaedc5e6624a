"""A form, built from the top down. Whatever draws a word also adds it to the truth, so they cannot differ."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Literal

from ocrbench.documents import Labels, Mention, Pair, Span
from ocrbench.synth.canvas import PAPER, Canvas, Colour, Type
from ocrbench.synth.vocabulary import SYMPTOMS

NOTICE = "Synthetic page. Not a real patient."
NOTICE_FROM_FOOT_MM = 10
# Lines break by a count of characters, so that a typed and a written page have the very same truth.
MM_PER_CHARACTER = 2.25
BAND = (226, 228, 231)
CHECKBOX_MM = 3.6
_SYMPTOM = re.compile(r"\b({})\b".format("|".join(SYMPTOMS).replace(" ", r"\s")), re.IGNORECASE)

Align = Literal["left", "centre", "right"]


class Form:
    def __init__(self, canvas: Canvas, body: Type, accent: Colour, margin: float, leading: float) -> None:
        self._canvas, self._body, self._accent, self._leading = canvas, body, accent, leading
        self._label = replace(body, bold=True)
        self._margin = self._left = self._y = margin
        self._right = canvas.width - margin
        self._pairs: list[Pair] = []
        self._text = ""

    def finish(self) -> tuple[str, Labels]:
        """Marks the page as synthetic, and gives its truth and labels."""
        self._left, self._y = self._margin, self._canvas.height - NOTICE_FROM_FOOT_MM - self._leading
        self.text(NOTICE, points=8.5, align="centre")
        mentions = tuple(
            Mention(*found.span(), SYMPTOMS[" ".join(found[0].lower().split())])
            for found in _SYMPTOM.finditer(self._text)
        )
        return self._text + "\n", Labels(tuple(self._pairs), mentions)

    def gap(self, mm: float = 4) -> None:
        self._y += mm

    def rule(self, mm: float = 0.3) -> None:
        self._y += 3.5
        self._canvas.line((self._left, self._y, self._right, self._y), mm, self._accent)
        self._y += 1.5

    def text(self, text: str, points: float | None = None, align: Align = "left") -> None:
        self._aligned(text, replace(self._body, points=points or self._body.points), align)

    def title(self, text: str, points: float = 16, align: Align = "left") -> None:
        self._aligned(text, replace(self._label, points=points, colour=self._accent), align)

    def banner(self, text: str) -> None:
        """A title in white, on a bar."""
        self._canvas.fill((self._left, self._y, self._right, self._y + self._leading + 4), self._accent)
        self._aligned(text, replace(self._label, points=15, colour=PAPER), "centre")
        self.gap(5)

    def heading(self, text: str, band: bool = False) -> None:
        self.gap(3)
        if band:
            baseline = self._y + self._leading
            self._canvas.fill((self._left - 1.5, baseline - 4.8, self._right + 1.5, baseline + 2), BAND)
        self.title(text, self._body.points + 0.5)
        self.gap(1 if band else 0)

    def fields(self, *fields: tuple[str, str]) -> None:
        """One line of keys and values, in columns of equal width."""
        self._new_line()
        width = (self._right - self._left) / len(fields)
        for index, (key, value) in enumerate(fields):
            left = self._left + index * width
            key_span, x = self._key(left, key)
            self._canvas.blank(x, left + width - 3, self._y)
            self._pairs.append(Pair(key, value, key_span, self._enter(x, value, left + width - 3 - x)))

    def choice(self, key: str, options: Sequence[str], chosen: str) -> None:
        """A key and its checkboxes. The pair's value is the option that is ticked."""
        self._new_line()
        key_span, x = self._key(self._left, key)
        for option in options:
            span = self._checkbox(x + 2, option, option == chosen)
            if option == chosen:
                self._pairs.append(Pair(key, option, key_span, span))
            x += self._canvas.measure(option, self._body) + 13

    def checklist(self, options: Sequence[str], ticked: Sequence[str], columns: int) -> None:
        width = (self._right - self._left) / columns
        for index, option in enumerate(options):
            if index % columns == 0:
                self._new_line()
            self._checkbox(self._left + index % columns * width, option.capitalize(), option in ticked)

    def paragraph(self, text: str) -> None:
        width = self._right - self._left
        for line in textwrap.wrap(text, int(width / MM_PER_CHARACTER), break_on_hyphens=False):
            self._new_line()
            self._canvas.blank(self._left, self._right, self._y)
            self._enter(self._left, line, width)

    def table(
        self,
        shares: Sequence[float],
        header: Sequence[str],
        rows: Sequence[Sequence[str]],
        style: Literal["grid", "stripes", "open"],
    ) -> None:
        """`shares` are the columns' relative widths. The first column is printed, the others entered."""
        scale = (self._right - self._left) / sum(shares)
        edges = [self._left + scale * share for share in accumulate(shares, initial=0.0)]
        self.gap()
        for index, row in enumerate([header, *rows]):
            self._new_line()
            top, bottom = self._y + 2.6 - self._leading, self._y + 2.6
            if (style == "grid" and index == 0) or (style == "stripes" and index % 2):
                self._canvas.fill((self._left, top, self._right, bottom), BAND)
            if style != "grid" and index in (0, len(rows)):
                self._canvas.line((self._left, bottom, self._right, bottom), 0.4)
            for (left, right), cell in zip(pairwise(edges), row, strict=True):
                if style == "grid":
                    self._canvas.frame((left, top, right + 0.2, bottom + 0.2))
                if cell and index and left > self._left:
                    self._enter(left + 2, cell, right - left - 3)
                elif cell:
                    self._print(left + 2, cell, self._body if index else self._label)
        self.gap()

    @contextmanager
    def framed(self) -> Iterator[None]:
        self.gap()
        top = self._y
        yield
        self.gap()
        self._canvas.frame((self._left - 3, top, self._right + 3, self._y), self._accent)

    @contextmanager
    def sidebar(self, width: float) -> Iterator[None]:
        """A column at the left, read before all that follows it, which goes to its right."""
        top, right = self._y, self._right
        self._right = self._left + width
        yield
        self._canvas.line((self._right, top + 4, self._right, self._canvas.height - 40), 0.3, self._accent)
        self._y, self._left, self._right = top, self._right + 6, right

    def _new_line(self) -> None:
        self._y += self._leading
        self._text += "\n" if self._text else ""

    def _record(self, text: str) -> Span:
        if self._text and not self._text.endswith("\n"):
            self._text += " "
        self._text += text
        return len(self._text) - len(text), len(self._text)

    def _print(self, x: float, text: str, type: Type) -> Span:
        self._canvas.print(x, self._y, text, type)
        return self._record(text)

    def _enter(self, x: float, text: str, room: float) -> Span:
        self._canvas.enter(x, self._y, text, self._body, room)
        return self._record(text)

    def _aligned(self, text: str, type: Type, align: Align) -> None:
        self._new_line()
        spare = self._right - self._left - self._canvas.measure(text, type)
        self._print(self._left + spare * {"left": 0, "centre": 0.5, "right": 1}[align], text, type)

    def _key(self, x: float, key: str) -> tuple[Span, float]:
        """The key's span, less its colon, and where its value starts."""
        start, end = self._print(x, f"{key}:", self._label)
        return (start, end - 1), x + self._canvas.measure(f"{key}:", self._label) + 2.2

    def _checkbox(self, x: float, option: str, ticked: bool) -> Span:
        box = (x, self._y + 0.4 - CHECKBOX_MM, x + CHECKBOX_MM, self._y + 0.4)
        self._canvas.frame(box)
        if ticked:
            self._canvas.cross(box)
        self._record("[X]" if ticked else "[ ]")
        return self._print(x + CHECKBOX_MM + 2, option, self._body)
