"""The `upright` filter."""

import math

import cv2
import numpy as np
from PIL import Image

import ocrbench
from ocrbench_cleanup.text import GLANCE_PIXELS, recogniser, text_lines
from ocrbench_rapidocr_tuned.detection import marks, page_direction, shrunk
from ocrbench_rapidocr_tuned.networks import Pixels
from ocrbench_rapidocr_tuned.reader import as_bgr

# Engines cope with this many degrees of skew, and turning by less would only blur the page.
TOLERATED_SKEW = 1.5
# About four sure characters. With less to go on, a page is not turned.
LEAST_EVIDENCE = 2
# Bare paper kept around the marks of a turned page, as a share of its longer side.
MARGIN = 0.03


def upright(page: ocrbench.Page) -> ocrbench.Page:
    image = as_bgr(page.image)
    angle = text_angle(image)
    quarters = round(angle / 90)
    if abs(angle - 90 * quarters) > TOLERATED_SKEW:
        return ocrbench.Page(Image.fromarray(_turned(np.asarray(page.image), image, angle)), page.dpi)
    if quarters % 4:
        return ocrbench.Page(page.image.rotate(90 * quarters, expand=True), page.dpi)
    return page


def text_angle(image: Pixels) -> float:
    """How many degrees clockwise the text is turned: 0 where nothing can be read."""
    # The second look is for print too small to be seen at the first.
    for pixels in (GLANCE_PIXELS, 4 * GLANCE_PIXELS):
        strips = text_lines(image, pixels)
        forwards, backwards = recogniser().legibility(image, strips)
        if max(forwards, backwards) >= LEAST_EVIDENCE:
            across, down = page_direction(strips)
            sideways = abs(down) > abs(across)
            overturned = backwards > forwards + (0 if sideways else LEAST_EVIDENCE)
            return math.degrees(math.atan2(down, across)) + 180 * overturned
    return 0


def _turned(pixels: Pixels, bgr: Pixels, angle: float) -> Pixels:
    """Keeps every mark, and little of the empty corners that turning adds."""
    scale = min(1, 1_000 / max(pixels.shape))
    turn = cv2.getRotationMatrix2D((0, 0), angle, 1)
    points = np.argwhere(marks(shrunk(bgr, scale)))[:, ::-1] / scale
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * pixels.shape[1::-1]
    turned = (points if len(points) else corners) @ turn[:, :2].T
    margin = MARGIN * max(pixels.shape)
    low, high = turned.min(axis=0) - margin, turned.max(axis=0) + margin
    turn[:, 2] = -low
    rim = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    paper = np.atleast_1d(np.median(rim, axis=0)).tolist()
    size = np.ceil(high - low).astype(int).tolist()
    return np.asarray(cv2.warpAffine(pixels, turn, size, flags=cv2.INTER_CUBIC, borderValue=paper), np.uint8)
