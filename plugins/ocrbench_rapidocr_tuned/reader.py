"""From a page to its lines, whichever way up it lies."""

import cv2
import numpy as np
from PIL import Image

import ocrbench
from ocrbench_rapidocr_tuned.detection import Detector, page_direction, usual_height
from ocrbench_rapidocr_tuned.networks import Floats, Pixels
from ocrbench_rapidocr_tuned.recognition import Recogniser, Transcript
from ocrbench_rapidocr_tuned.strips import Strip

# A letter page at 96 dpi, and at about the size that stock RapidOCR looks at.
USUAL_PIXELS = 860_000
MOST_PIXELS = 4_000_000
# Lines lower than this in the detector's copy run together or go unseen.
LEAST_LINE_HEIGHT = 12
GOOD_LINE_HEIGHT = 18
# RapidOCR's own threshold.
LEAST_CONFIDENCE = 0.5
# With less evidence than one sure character gives, a page is taken to be the right way up.
LEAST_LEAD = 0.4
# The cosine beyond which a line runs across the page's other lines.
CROSSWISE = 0.5
# The letters' share of a strip's height.
INK_SHARE = 0.7


def as_bgr(image: Image.Image) -> Pixels:
    code = cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR
    return np.asarray(cv2.cvtColor(np.asarray(image), code), np.uint8)


class Reader:
    def __init__(self, threads: int):
        self.detector = Detector(threads)
        self.recogniser = Recogniser(threads)

    def read(self, image: Pixels) -> tuple[ocrbench.Line, ...]:
        """The lines in reading order, with boxes in `image`'s pixels."""
        strips = self._find(image)
        if not strips:
            return ()
        strips = self._facing(image, strips)
        direction = page_direction(strips)
        read = [(strip, self._transcribe(image, strip, direction)) for strip in strips]
        kept = [(strip, found) for strip, found in read if found.confidence >= LEAST_CONFIDENCE]
        size = image.shape[1::-1]
        on_page = {
            ocrbench.Line(found.text, _bounds(_levelled(strip, direction))): ocrbench.Line(
                found.text, _bounds(strip.outline().clip(0, size)), found.confidence
            )
            for strip, found in kept
        }
        return tuple(on_page[line] for line in ocrbench.in_reading_order(list(on_page)))

    def _find(self, image: Pixels) -> list[Strip]:
        strips = self.detector.find(image, USUAL_PIXELS)
        area = image.shape[0] * image.shape[1]
        height = usual_height(strips) * (USUAL_PIXELS / area) ** 0.5
        if height >= LEAST_LINE_HEIGHT:
            return strips
        wanted = USUAL_PIXELS * (GOOD_LINE_HEIGHT / max(height, 1)) ** 2
        return self.detector.find(image, min(wanted, MOST_PIXELS))

    def _facing(self, image: Pixels, strips: list[Strip]) -> list[Strip]:
        forwards, backwards = self.recogniser.legibility(image, strips)
        return [strip.reversed() for strip in strips] if backwards > forwards + LEAST_LEAD else strips

    def _transcribe(self, image: Pixels, strip: Strip, direction: Floats) -> Transcript:
        if strip.direction @ direction < CROSSWISE:
            (strip,) = self._facing(image, [strip])
        return self.recogniser.read(image, strip)


def _levelled(strip: Strip, direction: Floats) -> Floats:
    """Its outline on the page turned upright."""
    return strip.outline(INK_SHARE) @ np.array([direction, (-direction[1], direction[0])]).T


def _bounds(points: Floats) -> tuple[float, float, float, float]:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom
