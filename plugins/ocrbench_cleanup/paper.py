"""What a page would look like with nothing written on it."""

import cv2
import numpy as np

from ocrbench_rapidocr_tuned.detection import shrunk
from ocrbench_rapidocr_tuned.networks import Pixels

SIDE = 500
# Wider than a stroke, even a heading's, in a copy whose longer side is SIDE.
BRUSH = 9


def bare_paper(pixels: Pixels) -> Pixels:
    """A small copy with thin dark marks painted out."""
    small = shrunk(pixels, min(1, SIDE / max(pixels.shape[:2])))
    closed = cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((BRUSH, BRUSH), np.uint8))
    return np.asarray(cv2.medianBlur(closed, 5), np.uint8)
