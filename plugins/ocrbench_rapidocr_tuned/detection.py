"""Where the lines of a page are, at whatever angle it lies."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from ocrbench_rapidocr_tuned.networks import Floats, Network, Pixels, in_eight_bits, stock_model
from ocrbench_rapidocr_tuned.strips import Strip

# The network's input is a multiple of this on both sides.
STRIDE = 32
MOST_ENLARGEMENT = 1.5
# Grey levels between neighbouring pixels below which there is only paper.
LEAST_CONTRAST = 12
# The network marks the core of each line. These are RapidOCR's thresholds for a pixel and for a core.
CORE_THRESHOLD = 0.3
LEAST_CORE_SCORE = 0.5
# How far a line reaches beyond its core, in units of the core's area over its perimeter.
GROWTH = 1.6
# Strips that overlap by more than this share of their height at each end are one line.
JOINING_INSET = 0.2
# A core this many times longer than thick shows its own direction.
ELONGATED = 3


class Detector:
    def __init__(self, threads: int):
        self._network = Network(in_eight_bits(stock_model("det")), threads)

    def find(self, image: Pixels, pixels: float) -> list[Strip]:
        """The lines seen in a copy of about `pixels` pixels. Most point the same way, maybe backwards."""
        height, width = image.shape[:2]
        scale = min(math.sqrt(pixels / (width * height)), MOST_ENLARGEMENT)
        small = shrunk(image, scale)
        stretch = np.array([width / small.shape[1], height / small.shape[0]], np.float32)
        return [Strip(s.spine * stretch, s.height / scale) for s in _lines(self._heat(small))]

    def _heat(self, image: Pixels) -> Floats:
        """The chance that each pixel is in a core. Bands of bare paper are left out of the work."""
        heat = np.zeros(image.shape[:2], np.float32)
        marked = marks(image)
        if marked.any():
            near = np.ones((STRIDE + 1, 1), np.uint8)
            rows, columns = (
                np.flatnonzero(cv2.dilate(np.asarray(marked.any(axis=axis), np.uint8).reshape(-1, 1), near))
                for axis in (1, 0)
            )
            padding = (0, -len(rows) % STRIDE), (0, -len(columns) % STRIDE), (0, 0)
            found = self._network(np.pad(image[rows][:, columns], padding, mode="edge"))
            heat[np.ix_(rows, columns)] = found[0, : len(rows), : len(columns)]
        return heat


def marks(image: Pixels) -> NDArray[np.bool_]:
    """Where the page is not bare paper."""
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) >= LEAST_CONTRAST


def shrunk(image: Pixels, scale: float) -> Pixels:
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(image, size, interpolation=method), np.uint8)


def usual_height(strips: Sequence[Strip]) -> float:
    return float(np.median([strip.height for strip in strips])) if strips else 0


def page_direction(strips: Sequence[Strip]) -> Floats:
    """The way that most of the text runs, as a unit vector."""
    return _prevailing(np.array([s.spine[-1] - s.spine[0] for s in strips]), signed=True)


def _prevailing(vectors: Floats, *, signed: bool) -> Floats:
    lengths = np.linalg.norm(vectors, axis=1)
    fold = 1 if signed else 2
    turns = np.exp(1j * fold * np.arctan2(vectors[:, 1], vectors[:, 0]))
    mean = np.sum(turns * lengths)
    # The median about the mean: a note up the margin must not tilt the page.
    offset = np.quantile(np.angle(turns * mean.conjugate()), 0.5, weights=lengths, method="inverted_cdf")
    angle = (np.angle(mean) + offset) / fold
    return np.array([math.cos(angle), math.sin(angle)], np.float32)


def _lines(heat: Floats) -> list[Strip]:
    """Pieces of one line that nearly touch are joined, or the letters between would be read twice."""
    mask = (heat > CORE_THRESHOLD).astype(np.uint8)
    bridged = mask.copy()
    for strip in _strips(list(_cores(heat, mask))):
        inset = strip.direction * strip.height * JOINING_INSET
        ends = np.array([strip.spine[0] + inset, strip.spine[-1] - inset])
        for end, inward in zip(ends, (inset, -inset), strict=True):
            cv2.line(bridged, end.astype(int).tolist(), (end + 2 * inward).astype(int).tolist(), 1, 2)
    return _strips(list(_cores(heat, bridged)))


def _strips(cores: list[Floats]) -> list[Strip]:
    axes = [_long_axis(core) for core in cores]
    known = [axis for axis in axes if axis is not None]
    page = _prevailing(np.array(known), signed=False) if known else np.array([1, 0], np.float32)
    return [
        _strip(core, page if axis is None else axis / np.linalg.norm(axis) * (1 if axis @ page >= 0 else -1))
        for core, axis in zip(cores, axes, strict=True)
    ]


def _cores(heat: Floats, mask: Pixels) -> Iterator[Floats]:
    """The centres of each core's pixels."""
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(mask)
    for label in range(1, count):
        left, top, width, height, _ = boxes[label]
        window = np.s_[top : top + height, left : left + width]
        inside = (labels[window] == label) & (heat[window] > CORE_THRESHOLD)
        if min(width, height) >= 2 and inside.sum() >= 3 and heat[window][inside].mean() >= LEAST_CORE_SCORE:
            yield (np.argwhere(inside)[:, ::-1] + (left + 0.5, top + 0.5)).astype(np.float32)


def _long_axis(core: Floats) -> Floats | None:
    """A vector of about the core's length, or None if it is too stubby to tell."""
    (thin, wide), axes = np.linalg.eigh(np.cov(core.T))
    axis: Floats = axes[:, 1].astype(np.float32) * math.sqrt(12 * wide)
    return axis if wide > ELONGATED**2 * thin else None


def _strip(core: Floats, direction: Floats) -> Strip:
    down = np.array([-direction[1], direction[0]])
    along, across = core @ direction, core @ down
    start, end = along.min() - 0.5, along.max() + 0.5
    length = end - start
    pieces = max(1, int(length * length / len(core) / 6))
    piece = np.minimum(((along - start) / length * pieces).astype(int), pieces - 1)
    counts = np.maximum(np.bincount(piece, minlength=pieces), 1)
    middles = np.bincount(piece, across, pieces) / counts
    thickness = float(np.quantile(counts, 0.75)) * pieces / length + 1
    margin = GROWTH * length * thickness / (2 * (length + thickness))
    steps = np.linspace(start - margin, end + margin, 2 * pieces + 1)
    bend = np.interp(steps, start + (np.arange(pieces) + 0.5) * length / pieces, middles)
    spine = np.outer(steps, direction) + np.outer(bend, down)
    return Strip(spine.astype(np.float32), float(thickness + 2 * margin))
