"""The `flatten` filter."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

import ocrbench
from ocrbench_cleanup.paper import bare_paper
from ocrbench_cleanup.text import GLANCE_PIXELS, recogniser, text_lines
from ocrbench_cleanup.turning import LEAST_EVIDENCE
from ocrbench_rapidocr_tuned.networks import Floats, Pixels
from ocrbench_rapidocr_tuned.reader import as_bgr

# The sheet's share of the photo.
SHEET_AREA = (0.1, 0.97)
# The sheet is this many grey levels lighter than what it lies on, this many pixels either side of its edge.
LEAST_STEP = 12
REACH = 4
# The share of its outline at which that step must show.
LEAST_SUPPORT = 0.7


def flatten(page: ocrbench.Page) -> ocrbench.Page:
    paper = bare_paper(np.asarray(page.image.convert("L")))
    supported = [(_support(paper, corners), corners) for corners in _outlines(paper)]
    best = max((support for support, _ in supported), default=0)
    if best < LEAST_SUPPORT:
        return page
    # A shadow's edge is as clear as the sheet's, but encloses less.
    corners = max((corners for support, corners in supported if support > 0.9 * best), key=cv2.contourArea)
    corners = (corners + 0.5) * np.divide(page.image.size, paper.shape[::-1], dtype=np.float32)
    if _has_text_outside(as_bgr(page.image), corners):
        return page
    top, right, bottom, left = np.linalg.norm(np.roll(corners, -1, axis=0) - corners, axis=1)
    width, height = round((top + bottom) / 2), round((left + right) / 2)
    square = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    flat = cv2.warpPerspective(
        np.asarray(page.image),
        cv2.getPerspectiveTransform(corners, square),
        (width, height),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return ocrbench.Page(Image.fromarray(flat), page.dpi)


def _outlines(paper: Pixels) -> Iterator[Floats]:
    """Four corners, clockwise from the top left, around what is light. Shade makes one threshold too few."""
    least, most = (share * paper.size for share in SHEET_AREA)
    for level in np.linspace(int(paper.min()), int(paper.max()), 14)[1:-1]:
        contours, _ = cv2.findContours(
            (paper > level).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        parts = [contour for contour in contours if cv2.contourArea(contour) >= least / 4]
        hull = cv2.convexHull(np.concatenate(parts)) if parts else np.zeros((0, 1, 2), np.int32)
        if len(hull) >= 4 and least <= cv2.contourArea(hull) <= most:
            corners = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2).astype(np.float32)
            across, down = (corners - corners.mean(axis=0)).T
            corners = corners[np.argsort(np.arctan2(down, across))]
            if len(corners) == 4:
                yield np.roll(corners, -corners.sum(axis=1).argmin(), axis=0)


def _support(paper: Pixels, corners: Floats) -> float:
    """The share of the outline that is an edge, leaving out any side that is beyond the photo."""
    steps = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        side = end - start
        inward = np.array([-side[1], side[0]]) * REACH / max(np.linalg.norm(side), 1)
        points = np.linspace(start, end, 50)
        pairs = np.rint([points + inward, points - inward]).astype(int)
        inside, outside = pairs[:, ((pairs >= 0) & (pairs < paper.shape[::-1])).all(axis=(0, 2))]
        steps += (
            paper[inside[:, 1], inside[:, 0]].astype(int) - paper[outside[:, 1], outside[:, 0]]
        ).tolist()
    return float(np.mean(np.greater_equal(steps, LEAST_STEP))) if len(steps) >= 75 else 0


def _has_text_outside(image: Pixels, corners: Floats) -> bool:
    """Then the light patch is a panel, or one sheet of two, and cutting it out would lose text."""
    outside = [
        strip
        for strip in text_lines(image, 2 * GLANCE_PIXELS)
        if cv2.pointPolygonTest(corners, strip.spine.mean(axis=0).tolist(), measureDist=False) < 0
    ]
    return max(recogniser().legibility(image, outside)) >= LEAST_EVIDENCE / 2
