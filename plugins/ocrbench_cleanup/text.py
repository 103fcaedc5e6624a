"""A quick look at where a page's text is."""

from functools import cache

from ocrbench_rapidocr_tuned.detection import Detector
from ocrbench_rapidocr_tuned.networks import Pixels
from ocrbench_rapidocr_tuned.recognition import Recogniser
from ocrbench_rapidocr_tuned.strips import Strip

# A letter page at 55 dpi: too coarse to find every line, fine enough to see how the lines lie.
GLANCE_PIXELS = 280_000
# Shorter strips are as often stains or corners as words.
LEAST_ASPECT = 2


@cache
def detector() -> Detector:
    return Detector(threads=1)


@cache
def recogniser() -> Recogniser:
    return Recogniser(threads=1)


def text_lines(image: Pixels, pixels: int = GLANCE_PIXELS) -> list[Strip]:
    return [strip for strip in detector().find(image, pixels) if strip.length >= LEAST_ASPECT * strip.height]
