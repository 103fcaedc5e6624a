"""The `upscale` filter."""

import math

from PIL import Image

import ocrbench
from ocrbench_cleanup.text import GLANCE_PIXELS, text_lines
from ocrbench_rapidocr_tuned.detection import usual_height
from ocrbench_rapidocr_tuned.reader import as_bgr

# With its margins, a line of body text is about 50 pixels high at 200 dpi.
SMALL_LINE = 30
GOOD_LINE = 50
MOST_PIXELS = 36_000_000
LEAST_FACTOR = 1.2


def upscale(page: ocrbench.Page) -> ocrbench.Page:
    width, height = page.image.size
    room = math.sqrt(MOST_PIXELS / (width * height))
    # Measured, because files state no resolution or a false one.
    line = usual_height(text_lines(as_bgr(page.image), 2 * GLANCE_PIXELS))
    if not 0 < line < SMALL_LINE or room < LEAST_FACTOR:
        return page
    factor = min(GOOD_LINE / line, room)
    larger = page.image.resize((round(width * factor), round(height * factor)), Image.Resampling.LANCZOS)
    return ocrbench.Page(larger, page.dpi and page.dpi * factor)
