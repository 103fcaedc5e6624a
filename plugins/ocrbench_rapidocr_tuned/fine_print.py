"""Whether a page has print too small for the detector's usual copy, which it would pass over in silence."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from cv2.typing import MatLike

from ocrbench_rapidocr_tuned.detection import shrunk
from ocrbench_rapidocr_tuned.networks import Pixels
from ocrbench_rapidocr_tuned.strips import Strip

# The box of a small letter, or of a few that touch, in a copy of about four million pixels.
SHORTER_SIDE = (4, 14)
LONGER_SIDE = (5, 60)
# A line of fine print is this many letters or more, none further from the next than this.
LEAST_LETTERS = 10
LETTER_GAP = 8
# A line, or a few that run together. Grain and photographs make wider patches, or raggeder ones.
LEAST_ELONGATION = 2
LEAST_FILL = 0.6


def has_unseen_print(image: Pixels, strips: Sequence[Strip], pixels: float) -> bool:
    """Whether, in a copy of at most `pixels` pixels, letter-sized marks line up outside `strips`."""
    scale = min(1, math.sqrt(pixels / (image.shape[0] * image.shape[1])))
    grey = shrunk(np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)), scale)
    ink = cv2.adaptiveThreshold(grey, 1, cv2.ADAPTIVE_THRESH_MEAN_C, cv2.THRESH_BINARY_INV, 15, 25)
    for strip in strips:
        cv2.fillConvexPoly(ink, cv2.convexHull((strip.outline() * scale).astype(np.int32)), 0)
    boxes = np.array([cv2.boundingRect(mark) for mark in _outlines(ink, cv2.RETR_LIST)]).reshape(-1, 4)
    longer, shorter = boxes[:, 2:].max(axis=1), boxes[:, 2:].min(axis=1)
    letters = boxes[(shorter == shorter.clip(*SHORTER_SIDE)) & (longer == longer.clip(*LONGER_SIDE))]
    if len(letters) < LEAST_LETTERS:
        return False
    runs = np.zeros_like(ink)
    for left, top, width, height in letters.tolist():
        cv2.rectangle(
            runs,
            (left - LETTER_GAP // 2, top - LETTER_GAP // 2, width + LETTER_GAP, height + LETTER_GAP),
            1,
            cv2.FILLED,
        )
    return any(
        sum(cv2.pointPolygonTest(run, corner, False) >= 0 for corner in letters[:, :2].tolist())
        >= LEAST_LETTERS
        for run in filter(_is_long, _outlines(runs, cv2.RETR_EXTERNAL))
    )


def _outlines(mask: MatLike, mode: int) -> Sequence[MatLike]:
    return cv2.findContours(mask, mode, cv2.CHAIN_APPROX_SIMPLE)[0]


def _is_long(run: MatLike) -> bool:
    thickness, length = sorted(cv2.minAreaRect(run)[1])
    return (
        length >= max(LEAST_LETTERS * LETTER_GAP, LEAST_ELONGATION * thickness)
        and cv2.contourArea(run) >= LEAST_FILL * length * thickness
    )
