"""A writer's hand. Fonts give the skeletons; no letter is drawn the same way twice."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from ocrbench.synth.fonts import load_font

# Family and weight, chosen for strokes of like thickness.
SCRIPTS = (("Caveat", 400), ("Kalam", 300), ("Indie Flower", 400))
INKS = ((22, 38, 128), (28, 28, 36), (16, 58, 150), (40, 40, 84))
# Letters are cut at one size: a digit is UNIT pixels high, in a square cell with the pen's start at ORIGIN.
UNIT = 40
CELL = 4 * UNIT
ORIGIN = (UNIT, 5 * UNIT // 2)


def _font(script: int) -> ImageFont.FreeTypeFont:
    family, weight = SCRIPTS[script]
    digit_height = -load_font(family, 100, weight).getbbox("8", anchor="ls")[1]
    return load_font(family, 100 * UNIT / digit_height, weight)


@cache
def _glyph(script: int, character: str) -> tuple[NDArray[np.uint8], float]:
    """The character's cell, and how far the pen moves on."""
    cell = Image.new("L", (CELL, CELL))
    ImageDraw.Draw(cell).text(ORIGIN, character, 255, _font(script), anchor="ls")
    if character.isalpha():
        return np.asarray(cell), _font(script).getlength(character)
    # Letters may run together. Digits and points stand clear, or the truth could not be read from the page.
    left, _, width, _ = cv2.boundingRect(np.asarray(cell))
    clearance = UNIT // 10
    return np.roll(np.asarray(cell), ORIGIN[0] + clearance - left, axis=1), width + 1.8 * clearance


class Hand:
    """One writer with one pen."""

    def __init__(self, seed: int) -> None:
        self.random = random = np.random.default_rng(seed)
        self.ink = INKS[random.integers(len(INKS))]
        self._script, self._second_script = random.permutation(len(SCRIPTS))[:2].tolist()
        # The letters that this writer forms in another way, so that writers outnumber fonts.
        self._habits = {chr(code) for code in range(48, 123) if random.random() < 0.25}
        self._height_mm = random.uniform(3.0, 3.8)
        self._slant = random.uniform(-0.15, 0.35)
        self._width = random.uniform(0.9, 1.15)
        self._spacing = random.uniform(0.96, 1.08)
        self._haste = random.uniform(0.7, 1.4)
        self._pressure = random.uniform(0.28, 0.42)

    def write(self, text: str, room_mm: float, per_mm: float) -> tuple[Image.Image, tuple[int, int]]:
        """The ink's mask, and where in it the baseline starts. A line too long for its room is cramped."""
        strip, length = self._letters(text)
        strip = self._press(self._waver(strip))
        down = self._height_mm * per_mm / UNIT
        across = min(down, room_mm * per_mm / length)
        down = min(down, 1.25 * across)
        mask = cv2.resize(strip, None, fx=across, fy=down, interpolation=cv2.INTER_AREA)
        return Image.fromarray(mask), (round(ORIGIN[0] * across), round(ORIGIN[1] * down))

    def _letters(self, text: str) -> tuple[NDArray[np.uint8], float]:
        random, origin = self.random, np.array(ORIGIN)
        strip = np.zeros((CELL, CELL + 2 * UNIT * len(text)), np.uint8)
        x = 0.0
        for word in text.split():
            word_size, word_rise = self._haste * random.normal(0, (0.04, 1.4))
            for character in word:
                second = (character in self._habits) != (random.random() < 0.06)
                glyph, advance = _glyph(self._second_script if second else self._script, character)
                wide, tall, lean, tip, rise = self._haste * random.normal(0, (0.06, 0.06, 0.06, 0.04, 1))
                wide, tall = self._width * (1 + word_size + wide), 1 + word_size + tall
                shape = np.array([[wide, -self._slant - lean], [tip, tall]])
                shift = origin - shape @ origin + (0, word_rise + rise)
                cell = strip[:, round(x) : round(x) + CELL]
                np.maximum(
                    cell, cv2.warpAffine(glyph, np.column_stack([shape, shift]), (CELL, CELL)), out=cell
                )
                x += advance * wide * self._spacing
            length = x
            x += UNIT * random.uniform(0.55, 0.9)
        return strip[:, : round(length) + CELL], length

    def _waver(self, strip: NDArray[np.uint8]) -> NDArray[Any]:
        """Bends each stroke, and lets the baseline drift."""
        y, x = np.indices(strip.shape, np.float32)
        x += 1.3 * self._haste * self._noise(strip, UNIT // 2)
        y += 1.3 * self._haste * self._noise(strip, UNIT // 2) + 3 * self._noise(strip, 10 * UNIT)
        return cv2.remap(strip, x, y, cv2.INTER_LINEAR)

    def _press(self, strip: NDArray[Any]) -> NDArray[np.uint8]:
        """Where the pen presses harder, its line is both wider and darker."""
        force = self._noise(strip, UNIT).clip(-2, 2)
        spread = cv2.GaussianBlur(strip.astype(np.float32) / 255, (0, 0), 1.2)
        covered = (0.5 + 4 * (spread - self._pressure + 0.06 * force)).clip(0, 1)
        return np.asarray(255 * covered * (0.84 + 0.08 * force), np.uint8)

    def _noise(self, like: NDArray[Any], patch: int) -> NDArray[Any]:
        rows, columns = like.shape
        coarse = self.random.standard_normal((rows // patch + 1, columns // patch + 2), np.float32)
        return cv2.resize(coarse, (columns, rows), interpolation=cv2.INTER_CUBIC)
