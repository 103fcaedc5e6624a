"""What happens to the sheet before it is scanned."""

import math

import cv2
import numpy as np

from ocrbench_artifacts.sheets import MM_PER_INCH, SENSOR_GREY_LEVELS, Pixels, Sheet, resized

# Paper lost to sight in a crease, and how far to each side the sheet stays bent.
CREASE_MM = 0.8
BEND_MM = 10
RELIEF_DPI = 50
# Red, green and blue absorbed by yellow, pink, green and orange ink, relative to the light lost overall.
MARKERS = ((0.3, 0.6, 7.0), (0.2, 1.6, 0.7), (2.2, 0.4, 2.2), (0.2, 1.1, 4.0))


def fold(sheet: Sheet, creases: int) -> Sheet:
    if not creases:
        return sheet
    # No fold is quite square with the sheet, or quite straight.
    lean, wander = sheet.random.uniform(-0.012, 0.012), 0.25 * sheet.per_mm * sheet.clouds(25)
    # A crease is a function of the distance from it, so all that run one way add up in one profile.
    x, y = sheet.coordinates()
    shift, light, ink = ([np.full(axis.size, start, np.float32) for axis in (x, y)] for start in (0, 1, 1))
    for index in range(creases):
        axis = 1 - index % 2
        at = sheet.random.uniform(0.12, 0.88) * sheet.size[axis]
        mm = ((x, y)[axis].ravel() - at) / sheet.per_mm
        bend = np.tanh(mm / 0.2) * np.exp(-abs(mm) / BEND_MM)
        shift[axis] += CREASE_MM / 2 * sheet.per_mm * bend
        light[axis] *= 1 - 0.1 * bend.clip(0) - 0.3 * np.exp(-(((mm - 0.25) / 0.2) ** 2))
        ink[axis] *= 1 - 0.85 * np.exp(-((mm / 0.35) ** 2))
    column = (x + lean * y + wander).clip(0, x.size - 1).astype(np.int32)
    row = (y - lean * x + wander).clip(0, y.size - 1).astype(np.int32)
    bent = sheet.displaced(shift[0][column], shift[1][row])
    return bent.showing(_faded(bent, ink[0][column] * ink[1][row])).lit(light[0][column] * light[1][row])


def crumple(sheet: Sheet, mm: float) -> Sheet:
    if not mm:
        return sheet
    size = sheet.size_at(min(RELIEF_DPI, sheet.dpi))
    across, down, slope = (np.zeros((size[1], size[0], 1), np.float32) for _ in range(3))
    for facet_mm, share in (45, 0.8), (18, 0.5), (8, 0.25):
        cells = max(2, round(math.prod(sheet.size_at(MM_PER_INCH / facet_mm))))
        heights, slopes = _facets(sheet, size, cells)
        across += share * heights[..., :1]
        down += share * heights[..., 1:]
        slope += share * slopes
    across, down = (
        resized(field * (mm * sheet.per_mm / (field.std() or 1)), sheet.size) for field in (across, down)
    )
    light = 0.93 + min(0.07 * math.sqrt(mm), 0.2) * resized(slope, sheet.size)
    return sheet.displaced(across, down).lit(light.clip(0.3, 1))


def _facets(sheet: Sheet, size: tuple[int, int], count: int) -> tuple[Pixels, Pixels]:
    """Random triangles: a two-way shift that is continuous across them, and each one's tilt to the light."""
    width, height = size
    mesh = cv2.Subdiv2D((-width - 1, -height - 1, 3 * width + 3, 3 * height + 3))
    outside = [(x * width, y * height) for x in (-0.9, 1.9) for y in (-0.9, 1.9)]
    mesh.insert([*outside, *map(tuple, (sheet.random.uniform(-0.1, 1.1, (count, 2)) * size).tolist())])
    triangles = np.asarray(mesh.getTriangleList()).reshape(-1, 3, 2)
    vertices, corner_vertex = np.unique(triangles.reshape(-1, 2), axis=0, return_inverse=True)
    shifts = sheet.random.standard_normal((len(vertices), 2))[corner_vertex.ravel()].reshape(-1, 3, 2)
    planes = np.linalg.pinv(np.dstack([triangles, np.ones((len(triangles), 3))])) @ shifts
    facet = np.zeros((height, width), np.int32)
    for index, corners in enumerate(triangles.round().astype(np.int32)):
        cv2.fillConvexPoly(facet, corners, (index,))
    y, x = np.indices((height, width, 1), np.float32, sparse=True)[:2]
    plane = planes.astype(np.float32)[facet]
    shift = (plane[..., 0, :] * x + plane[..., 1, :] * y + plane[..., 2, :]).clip(-3, 3)
    steepness = plane[..., 0, :1] + plane[..., 1, :1]
    return shift, np.tanh(steepness / (np.median(abs(steepness)) * 2 or 1))


def highlight(sheet: Sheet, lost: float) -> Sheet:
    def pixels(mm: float) -> int:
        return max(1, round(mm * sheet.per_mm))

    _, ink = cv2.threshold(sheet.grey(), 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)
    # Ruled lines go first, or a table would be one shape; then letters are joined into phrases.
    for rule in (1, pixels(12)), (pixels(12), 1):
        ink = cv2.subtract(ink, cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(rule, np.uint8)))
    phrases = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, pixels(4)), np.uint8))
    boxes = cv2.connectedComponentsWithStats(phrases)[2][1:, :4].tolist()
    boxes = [box for box in boxes if box[2] > pixels(6) and box[3] > pixels(1)]
    strokes = np.zeros(ink.shape[:2], np.uint8)
    for index in sheet.random.permutation(len(boxes))[: math.ceil(len(boxes) / 3)]:
        left, top, width, height = boxes[index]
        # The hand overshoots, and ends a little higher or lower than it began.
        over, start, end = sheet.per_mm * sheet.random.uniform((0.5, -0.4, -0.4), (2, 0.4, 0.4))
        up, down = top - 0.6 * sheet.per_mm, top + height + 0.6 * sheet.per_mm
        begin, finish = left - over, left + width + over
        corners = [(begin, up + start), (finish, up + end), (finish, down + end), (begin, down + start)]
        cv2.fillConvexPoly(strokes, np.array(corners).round().astype(np.int32), (255,), cv2.LINE_AA)
    marker = np.array(MARKERS[sheet.random.integers(len(MARKERS))], np.float32)
    density = sheet.blurred(np.atleast_3d(strokes), 0.15) * (1 + 0.08 * sheet.clouds(3)) / 255
    if sheet.pixels.shape[2] == 3:
        density = density * marker
    return sheet.lit(np.exp(math.log(max(1 - lost, 1e-3)) * density))


def fade(sheet: Sheet, left: float) -> Sheet:
    uneven = (left * (1 + 0.15 * (1 - left) * sheet.clouds(30))).clip(0, 1)
    return sheet.showing(_faded(sheet, uneven) + SENSOR_GREY_LEVELS * sheet.grain())


def _faded(sheet: Sheet, ink_left: Pixels) -> Pixels:
    paper = sheet.paper()
    return np.asarray(paper + (sheet.pixels - paper) * ink_left)
