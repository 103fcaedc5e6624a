"""Scanners, fax machines and copiers."""

import io
from dataclasses import replace

import numpy as np
from PIL import Image

from ocrbench_artifacts.sheets import Pixels, Sheet, resized

FAX_DPI_ACROSS = 204
FAX_SPECKS_PER_SQUARE_INCH = 1.5
# Copies are worked out at one resolution, so that a generation does the same harm to any scan of a page.
COPIER_DPI = 200
COPIER_BLUR_MM = 0.11


def rescan(sheet: Sheet, dpi: float) -> Sheet:
    if dpi >= sheet.dpi:
        return sheet
    return replace(sheet, pixels=resized(sheet.pixels, sheet.size_at(dpi)), dpi=dpi, stated_dpi=dpi)


def compress(sheet: Sheet, quality: int) -> Sheet:
    file = io.BytesIO()
    sheet.page().image.save(file, "JPEG", quality=quality)
    return sheet.showing(np.asarray(Image.open(file)))


def fax(sheet: Sheet, lines_per_inch: float) -> Sheet:
    random = sheet.random
    streak_at = random.uniform(0.05, 0.95)
    tone = resized(_tone(sheet), sheet.size_at(FAX_DPI_ACROSS, lines_per_inch))
    rows, columns, _ = tone.shape
    black = tone + 0.07 * random.standard_normal(tone.shape, np.float32) < 0.62
    black |= random.random(tone.shape, np.float32) < FAX_SPECKS_PER_SQUARE_INCH / (
        FAX_DPI_ACROSS * lines_per_inch
    )
    # Dirt on the glass draws a broken line down the page.
    black[random.random(rows) < 0.7, int(streak_at * columns)] = True
    # The receiver fills in for a damaged scan line with the one before.
    damaged = np.flatnonzero(random.random(rows - 1) < 0.01) + 1
    black[damaged] = black[damaged - 1]
    printed = np.where(black, np.uint8(0), np.uint8(255))
    width, height = sheet.size
    return sheet.showing(resized(printed, (width, rows))[np.arange(height) * rows // height])


def photocopy(sheet: Sheet, generations: int) -> Sheet:
    if not generations:
        return sheet
    copy = replace(sheet, pixels=resized(_tone(sheet), sheet.size_at(COPIER_DPI)), dpi=COPIER_DPI)
    # One drum makes every copy, so it starves and floods the same places each time.
    drum = 0.6 + 0.022 * copy.clouds(40).clip(-2, 2)
    tone = copy.pixels
    for _ in range(generations):
        seen = copy.blurred(tone, COPIER_BLUR_MM) + 0.06 * copy.clouds(0.3)
        tone = (0.5 + 3.5 * (seen - drum)).clip(0, 1)
        rows, columns, _ = tone.shape
        specks = copy.random.integers((rows, columns), size=(tone.size // 30_000, 2))
        for row, column in specks:
            tone[row : row + 2, column : column + 2] = 0
    return sheet.showing(15 + 237 * resized(tone, sheet.size))


def _tone(sheet: Sheet) -> Pixels:
    """From 0 for black to 1 for paper: both machines set their exposure by the paper."""
    return (sheet.grey() / max(sheet.paper().mean(), np.float32(1))).clip(0, 1)
