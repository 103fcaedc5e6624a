"""A page's lines and ruled lines as they would lie if it were upright."""

from collections.abc import Sequence

import cv2
import numpy as np

from ocrbench_rapidocr_tuned.detection import LEAST_CONTRAST, shrunk, usual_height
from ocrbench_rapidocr_tuned.networks import Floats, Pixels
from ocrbench_rapidocr_tuned.strips import Strip

Box = tuple[float, float, float, float]

# The share of a strip's height that has letters in it, and that cannot have a rule.
INK_SHARE = 0.7
CORE_SHARE = 0.4
# Rules are looked for in a copy whose lines are this high, and must run straight for this many pixels.
LINE_HEIGHT = 20
LEAST_WIDTH = 51
LEAST_HEIGHT = 25
MOST_SIDE = 2_500


def bounds(points: Floats) -> Box:
    (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return left, top, right, bottom


def upright_layout(image: Pixels, strips: Sequence[Strip], direction: Floats) -> tuple[list[Box], list[Box]]:
    """The boxes of `strips`, and of the rules around them, in one frame in which `direction` is level."""
    turn = np.array([direction, (-direction[1], direction[0])])
    outlines = [strip.outline(INK_SHARE) @ turn.T for strip in strips]
    height = usual_height(strips)
    low, high = np.reshape(bounds(np.concatenate(outlines)), (2, 2)) + np.array([[-height], [height]])
    scale = min(LINE_HEIGHT / height, MOST_SIDE / (high - low).max(), 1)
    outlines = [(outline - low) * scale for outline in outlines]
    grey = shrunk(np.asarray(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)), scale)
    size = np.ceil((high - low) * scale).astype(int).tolist()
    view = np.column_stack([turn, -low * scale])
    page = np.asarray(cv2.warpAffine(grey, view, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
    boxes = [bounds(outline) for outline in outlines]
    text = np.zeros_like(page)
    for strip in strips:
        core = (strip.outline(CORE_SHARE) @ turn.T - low) * scale
        cv2.fillConvexPoly(text, cv2.convexHull(np.rint(core).astype(np.int32)), 1)
    bare = cv2.erode(text, np.ones((1, 7), np.uint8)) == 0
    rules = _level_rules(page, bare, LEAST_WIDTH)
    rules += [(x0, y0, x1, y1) for y0, x0, y1, x1 in _level_rules(page.T, bare.T, LEAST_HEIGHT)]
    return boxes, rules


def _level_rules(page: Pixels, bare: Pixels, run: int) -> list[Box]:
    """Straight edges outside the text, so the rim of a tinted cell counts too."""
    edges = (
        cv2.morphologyEx(page, cv2.MORPH_GRADIENT, np.ones((3, 1), np.uint8)) >= 2 * LEAST_CONTRAST
    ) & bare
    long = cv2.morphologyEx(edges.astype(np.uint8), cv2.MORPH_OPEN, np.ones((1, run), np.uint8))
    # Where two rules cross, each has a gap in its edges.
    joined = cv2.morphologyEx(
        cv2.dilate(long, np.ones((3, 1), np.uint8)), cv2.MORPH_CLOSE, np.ones((1, 13), np.uint8)
    )
    boxes = cv2.connectedComponentsWithStats(joined)[2][1:].tolist()
    return [
        (x, y, x + width, y + height)
        for x, y, width, height, _ in boxes
        if height < min(width, 2 * LINE_HEIGHT)
    ]
