"""A sheet to print and write on, measured in millimetres."""

from dataclasses import dataclass
from random import Random

from PIL import Image, ImageDraw, ImageFont

from ocrbench.pages import Page
from ocrbench.synth.fonts import load_font
from ocrbench.synth.handwriting import Hand

Colour = tuple[int, int, int]
Box = tuple[float, float, float, float]

TONER = (28, 28, 30)
PAPER = (251, 250, 247)
EDGE = (165, 163, 158)
HOLE = (70, 70, 72)
MM_PER_INCH = 25.4
# Drawn larger and then reduced, since type hinted to the pixel grid looks like a screenshot.
OVERSAMPLING = 2


@dataclass(frozen=True)
class Type:
    family: str
    points: float
    bold: bool = False
    colour: Colour = TONER


class Canvas:
    """With a `hand`, entries are written by it; without, they are typed."""

    def __init__(self, size_mm: tuple[float, float], dpi: int, hand: Hand | None) -> None:
        self.width, self.height = size_mm
        self._dpi, self._hand = dpi, hand
        self._per_mm = OVERSAMPLING * dpi / MM_PER_INCH
        width, height = self._pixels(*size_mm)
        self._image = Image.new("RGB", (width, height), PAPER)
        self._draw = ImageDraw.Draw(self._image)

    def page(self) -> Page:
        return Page(self._image.reduce(OVERSAMPLING), self._dpi)

    def handle(self, random: Random) -> None:
        """Dust, the shadow of the sheet's edge and, on some sheets, a binder's holes."""
        self.line((0, 0, 0, self.height), random.uniform(0.4, 1.4), EDGE)
        self.line((0, self.height, self.width, self.height), random.uniform(0.3, 1), EDGE)
        spots = [
            (random.uniform(0, self.width), random.uniform(0, self.height), 0.1, EDGE) for _ in range(12)
        ]
        if random.random() < 0.5:
            x, y = random.uniform(5.5, 7.5), self.height / 2 + random.uniform(-3, 3)
            spots += [(x, y + offset, 2.8, HOLE) for offset in (-40, 40)]
        for x, y, radius, colour in spots:
            self._draw.circle(self._pixels(x, y), radius * self._per_mm, colour)

    def measure(self, text: str, type: Type) -> float:
        return self._font(type).getlength(text) / self._per_mm

    def print(self, x: float, y: float, text: str, type: Type) -> None:
        """`y` is the baseline."""
        self._draw.text((x * self._per_mm, y * self._per_mm), text, type.colour, self._font(type), "ls")

    def enter(self, x: float, y: float, text: str, type: Type, room: float) -> None:
        """Fills in a blank that is `room` wide."""
        if self._hand is None:
            self.print(x, y, text, type)
            return
        indent, rise = self._hand.random.uniform((0.2, -0.3), (1.6, 0.5))
        mask, (left, baseline) = self._hand.write(text, room - indent, self._per_mm)
        x, y = self._pixels(x + indent, y - rise)
        self._draw.bitmap((x - left, y - baseline), mask, self._hand.ink)

    def blank(self, left: float, right: float, y: float) -> None:
        """The line to write on, which a typed page does without."""
        if self._hand:
            self.line((left, y + 1.2, right, y + 1.2), 0.15, (150, 150, 150))

    def cross(self, box: Box) -> None:
        left, top, right, bottom = box
        for stroke in (left, top, right, bottom), (right, top, left, bottom):
            if self._hand:
                x0, y0, x1, y1 = stroke + self._hand.random.normal(0, 0.35, 4)
                self.line((x0, y0, x1, y1), 0.4, self._hand.ink)
            else:
                self.line(stroke, 0.3)

    def line(self, ends: Box, mm: float = 0.25, colour: Colour = TONER) -> None:
        self._draw.line(self._pixels(*ends), colour, max(1, round(mm * self._per_mm)))

    def frame(self, box: Box, colour: Colour = TONER) -> None:
        self._draw.rectangle(self._pixels(*box), outline=colour, width=max(1, round(0.25 * self._per_mm)))

    def fill(self, box: Box, colour: Colour) -> None:
        self._draw.rectangle(self._pixels(*box), colour)

    def _font(self, type: Type) -> ImageFont.FreeTypeFont:
        return load_font(type.family, type.points / 72 * OVERSAMPLING * self._dpi, 700 if type.bold else 400)

    def _pixels(self, *mm: float) -> list[int]:
        return [round(length * self._per_mm) for length in mm]
