"""How the sheet lies before the lens, and how it is lit."""

import math

import cv2
import numpy as np

from ocrbench_artifacts.sheets import Pixels, Sheet

# A phone is held about this many page diagonals away.
CAMERA_DISTANCE = 1.2
DESK = (112, 98, 84)
PENUMBRA_MM = 4


def rotate(sheet: Sheet, degrees: float) -> Sheet:
    quarters, rest = divmod(degrees % 360, 90)
    if not rest:
        return sheet.showing(np.ascontiguousarray(np.rot90(sheet.pixels, int(quarters))))
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return _place(sheet, _corners(sheet) @ np.array([[cos, -sin], [sin, cos]]), sheet.paper().tolist())


def tilt(sheet: Sheet, degrees: float) -> Sheet:
    if not degrees:
        return sheet
    # People lean the phone back, and a little to one side: the top of the page is the far edge.
    bearing = sheet.random.uniform(-0.4, 0.4)
    turn, _ = cv2.Rodrigues(-math.radians(degrees) * np.array([math.cos(bearing), math.sin(bearing), 0]))
    in_space = _corners(sheet) @ turn[:, :2].T
    depth = CAMERA_DISTANCE * math.hypot(*sheet.size) + in_space[:, 2:]
    # The nearest corner keeps its scale, so no part of the page gains resolution.
    return _place(sheet, in_space[:, :2] * depth.min() / depth, list(DESK), margin=round(5 * sheet.per_mm))


def shade(sheet: Sheet, lost: float) -> Sheet:
    x, y = sheet.coordinates()
    bearing = sheet.random.uniform(0, math.tau)
    # The edge passes through the upper middle of the page, where there is nearly always text.
    through_x, through_y = (sheet.random.uniform((0.35, 0.25), (0.65, 0.5)) * sheet.size).tolist()
    inside_mm = ((x - through_x) * math.cos(bearing) + (y - through_y) * math.sin(bearing)) / sheet.per_mm
    covered = (1 + np.tanh((inside_mm + 8 * sheet.clouds(70)) / PENUMBRA_MM)) / 2
    return sheet.lit(1 - lost * covered)


def _corners(sheet: Sheet) -> Pixels:
    """About the sheet's centre."""
    return np.multiply([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]], sheet.size)


def _place(sheet: Sheet, corners: Pixels, background: list[float], margin: int = 0) -> Sheet:
    """The sheet with its corners moved to `corners`, on a canvas that holds them all."""
    source = _corners(sheet) + np.array(sheet.size) / 2
    target = corners - corners.min(axis=0) + margin
    width, height = np.ceil(target.max(axis=0) + margin).astype(int).tolist()
    # OpenCV counts from a pixel's centre, not from its corner.
    matrix = cv2.getPerspectiveTransform((source - 0.5).astype(np.float32), (target - 0.5).astype(np.float32))
    return sheet.showing(
        cv2.warpPerspective(
            sheet.pixels, matrix, (width, height), flags=cv2.INTER_CUBIC, borderValue=background
        )
    )
