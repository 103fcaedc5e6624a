"""A page as a sheet of paper: pixels, a physical scale and its own random numbers."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import ocrbench

Pixels = NDArray[Any]

MM_PER_INCH = 25.4
USUAL_SHEET_INCHES = 11
# Phones stamp 72 dpi on every photo. A resolution that makes the sheet longer than A3 or tabloid is not real.
LONGEST_SHEET_INCHES = 18
SENSOR_GREY_LEVELS = 2.5
# cv2.remap refuses a side of 32,767 pixels, which a chart roll or a till receipt can pass.
REMAP_TILE = 8192


@dataclass(frozen=True)
class Sheet:
    """`pixels` is rows x columns x 1 or 3, so that a rows x columns x 1 field applies to grey and colour."""

    pixels: Pixels
    dpi: float
    stated_dpi: float | None
    random: np.random.Generator

    @classmethod
    def of(cls, page: ocrbench.Page, *seed: object) -> Self:
        longest = max(page.image.size)
        real = page.dpi and longest / page.dpi <= LONGEST_SHEET_INCHES
        dpi = page.dpi if page.dpi and real else longest / USUAL_SHEET_INCHES
        random = np.random.default_rng(int(ocrbench.digest(*seed, page.image.tobytes()), 16))
        return cls(np.atleast_3d(np.asarray(page.image)), dpi, page.dpi, random)

    def page(self) -> ocrbench.Page:
        pixels = self.pixels if self.pixels.shape[2] == 3 else self.pixels[..., 0]
        return ocrbench.Page(Image.fromarray(pixels), self.stated_dpi)

    def showing(self, pixels: Pixels) -> Self:
        if pixels.dtype != np.uint8:
            pixels = pixels.clip(0, 255).round().astype(np.uint8)
        return replace(self, pixels=np.atleast_3d(pixels))

    @property
    def size(self) -> tuple[int, int]:
        return self.pixels.shape[1], self.pixels.shape[0]

    @property
    def per_mm(self) -> float:
        return self.dpi / MM_PER_INCH

    def size_at(self, dpi: float, dpi_down: float | None = None) -> tuple[int, int]:
        width, height = self.size
        return max(1, round(width * dpi / self.dpi)), max(1, round(height * (dpi_down or dpi) / self.dpi))

    def grey(self) -> Pixels:
        grey = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2GRAY) if self.pixels.shape[2] == 3 else self.pixels
        return np.atleast_3d(grey)

    def paper(self) -> Pixels:
        """The paper's colour, one value a channel."""
        sample = self.pixels[::8, ::8].reshape(-1, self.pixels.shape[2])
        return np.asarray(np.percentile(sample, 75, axis=0), np.float32)

    def coordinates(self) -> tuple[Pixels, Pixels]:
        """A row of x and a column of y, in pixels, that broadcast to a field."""
        width, height = self.size
        return (
            np.arange(width, dtype=np.float32).reshape(1, -1, 1),
            np.arange(height, dtype=np.float32).reshape(-1, 1, 1),
        )

    def blurred(self, pixels: Pixels, mm: float) -> Pixels:
        return np.atleast_3d(cv2.GaussianBlur(pixels, (0, 0), mm * self.per_mm)) if mm else pixels

    def grain(self) -> Pixels:
        """Standard normal noise, a value a pixel."""
        return self.random.standard_normal((*self.pixels.shape[:2], 1), np.float32)

    def clouds(self, mm: float) -> Pixels:
        """Smooth, roughly standard normal noise, whose patches are about `mm` across."""
        columns, rows = self.size_at(min(MM_PER_INCH / mm, self.dpi))
        coarse = self.random.standard_normal((rows + 1, columns + 1), np.float32)
        return np.atleast_3d(cv2.resize(coarse, self.size, interpolation=cv2.INTER_CUBIC))

    def lit(self, light: Pixels) -> Self:
        """Scanned under `light`. Without the sensor's grain, an engine could undo any dimming exactly."""
        return self.showing(self.pixels * light + SENSOR_GREY_LEVELS * self.grain())

    def displaced(self, across: Pixels, down: Pixels) -> Self:
        x, y = self.coordinates()
        from_x, from_y = x + across, y + down
        reach = int(max(abs(across).max(), abs(down).max())) + 2
        moved = np.empty_like(self.pixels)
        for top, left in product(range(0, y.size, REMAP_TILE), range(0, x.size, REMAP_TILE)):
            tile = np.s_[top : top + REMAP_TILE, left : left + REMAP_TILE]
            y0, x0 = max(0, top - reach), max(0, left - reach)
            source = self.pixels[y0 : top + REMAP_TILE + reach, x0 : left + REMAP_TILE + reach]
            maps = from_x[tile] - x0, from_y[tile] - y0
            moved[tile] = np.atleast_3d(
                cv2.remap(source, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            )
        return self.showing(moved)


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    """Averaged when shrinking, as a coarser sensor would, and interpolated when growing."""
    for step in (size[0], pixels.shape[0]), size:  # an axis at a time: one may shrink as the other grows
        shrinks = step[0] * step[1] < pixels.shape[0] * pixels.shape[1]
        pixels = cv2.resize(pixels, step, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    return np.atleast_3d(pixels)
