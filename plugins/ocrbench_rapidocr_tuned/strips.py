"""Lines of text as ribbons on a page, which may slope or bend."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ocrbench_rapidocr_tuned.networks import Floats, Pixels


@dataclass(frozen=True, eq=False)
class Strip:
    """`spine` is evenly spaced (x, y) points along the middle of a line, in reading direction."""

    spine: Floats
    height: float

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(self.spine[-1] - self.spine[0]))

    @cached_property
    def direction(self) -> Floats:
        return np.asarray((self.spine[-1] - self.spine[0]) / self.length, np.float32)

    def reversed(self) -> Strip:
        return Strip(self.spine[::-1], self.height)

    def middle(self, length: float) -> Strip:
        """At most about `length` of it."""
        reach = min(1, length / self.length) / 2
        steps = np.linspace(0.5 - reach, 0.5 + reach, 5) * (len(self.spine) - 1)
        spine = [np.interp(steps, np.arange(len(along)), along) for along in self.spine.T]
        return Strip(np.array(spine, np.float32).T, self.height)

    def outline(self, share: float = 1) -> Floats:
        """Points on both edges of the middle `share` of its height."""
        across = self._down * np.float32(self.height * share / 2)
        return np.concatenate([self.spine - across, self.spine + across])

    @property
    def _down(self) -> Floats:
        return np.array([-self.direction[1], self.direction[0]])

    def cut(self, image: Pixels, width: int, height: int) -> Pixels:
        """The line, straightened and scaled."""
        outline = self.outline()
        size = image.shape[1::-1]
        low = np.clip(outline.min(axis=0).astype(int) - 2, 0, np.subtract(size, 1))
        high = np.clip(outline.max(axis=0).astype(int) + 3, low + 1, size)
        # Sampled at the page's own resolution, then averaged down: sampling alone skips thin strokes.
        columns, rows = max(width, round(self.length)), max(height, round(self.height))
        steps = (np.arange(columns) + 0.5) / columns * (len(self.spine) - 1)
        offsets = ((np.arange(rows, dtype=np.float32) + 0.5) / rows - 0.5) * self.height
        xs, ys = (
            np.interp(steps, np.arange(len(along)), along - start - 0.5).astype(np.float32)
            + offsets[:, None] * down
            for along, start, down in zip(self.spine.T, low, self._down, strict=True)
        )
        region = image[low[1] : high[1], low[0] : high[0]]
        straight = cv2.remap(region, xs, ys, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.resize(straight, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
