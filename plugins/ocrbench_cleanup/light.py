"""The `even-light` filter."""

import cv2
import numpy as np
from PIL import Image

import ocrbench
from ocrbench_cleanup.paper import BRUSH, bare_paper
from ocrbench_rapidocr_tuned.networks import Pixels

DIM_PAPER = 200
# Shade is below this share of the paper's lightness, and changes by a few grey levels across a brush.
SHADED = 0.92
GENTLE_SLOPE = (2, 24)
LEAST_SHADED_AREA = 0.04
MOST_GAIN = 8


def even_light(page: ocrbench.Page) -> ocrbench.Page:
    grey = np.asarray(page.image.convert("L"))
    if not _badly_lit(bare_paper(grey)) or _is_light_on_dark(grey):
        return page
    pixels = np.asarray(page.image)
    paper = cv2.GaussianBlur(np.maximum(bare_paper(pixels), 255 // MOST_GAIN), (5, 5), 0)
    evened = cv2.divide(pixels, cv2.resize(paper, page.image.size), scale=255)
    return ocrbench.Page(Image.fromarray(evened), page.dpi)


def _badly_lit(paper: Pixels) -> bool:
    """Printed tints are flat and have sharp edges. Shade slopes gently."""
    white = np.percentile(paper, 95)
    slope = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, np.ones((BRUSH, BRUSH), np.uint8))
    shade = (paper < SHADED * white) & (slope >= GENTLE_SLOPE[0]) & (slope <= GENTLE_SLOPE[1])
    return bool(white < DIM_PAPER or shade.mean() >= LEAST_SHADED_AREA)


def _is_light_on_dark(grey: Pixels) -> bool:
    """Whether the marks, which are the few, are lighter than what lies around them."""
    standing_out = cv2.subtract(grey, cv2.medianBlur(grey, 31), dtype=cv2.CV_16S)
    return bool(np.count_nonzero(standing_out > 30) > np.count_nonzero(standing_out < -30))
