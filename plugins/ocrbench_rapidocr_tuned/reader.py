"""From a page to its lines, whichever way up it lies."""

import re
import unicodedata
from dataclasses import replace

import cv2
import numpy as np
from PIL import Image

import ocrbench
from ocrbench_rapidocr_tuned.detection import Detector, page_direction, usual_height
from ocrbench_rapidocr_tuned.fine_print import has_unseen_print
from ocrbench_rapidocr_tuned.layout import bounds, upright_layout
from ocrbench_rapidocr_tuned.networks import Floats, Pixels
from ocrbench_rapidocr_tuned.recognition import Recogniser, Transcript
from ocrbench_rapidocr_tuned.strips import Strip

# A letter page at 84 dpi, and at about the size that stock RapidOCR looks at.
USUAL_PIXELS = 660_000
MOST_PIXELS = 4_000_000
# Lines lower than this in the detector's copy run together or go unseen.
LEAST_LINE_HEIGHT = 12.5
# RapidOCR's own threshold.
LEAST_CONFIDENCE = 0.5
# With less evidence than one sure character gives, a page is taken to be the right way up.
LEAST_LEAD = 0.4
# The cosine beyond which a line runs across the page's other lines.
CROSSWISE = 0.5
BULLETS = "•▪"
# Underscores that are not inside a name such as scan_01.
BLANK = re.compile(r"(?<!\w)_+|_+(?!\w)")
NARROW_FORMS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFF01, 0xFF5F)}


def plain(text: str) -> str:
    """Without bullet or form's blanks, and with full-width punctuation only in Chinese or Japanese."""
    text = " ".join(BLANK.sub(" ", text.lstrip(BULLETS)).split())
    return text if any(unicodedata.east_asian_width(c) == "W" for c in text) else text.translate(NARROW_FORMS)


def as_bgr(image: Image.Image) -> Pixels:
    code = cv2.COLOR_GRAY2BGR if image.mode == "L" else cv2.COLOR_RGB2BGR
    return np.asarray(cv2.cvtColor(np.asarray(image), code), np.uint8)


class Reader:
    def __init__(self, threads: int):
        self.detector = Detector(threads)
        self.recogniser = Recogniser(threads)

    def read(self, image: Pixels) -> tuple[ocrbench.Line, ...]:
        """The lines in reading order, with boxes in `image`'s pixels."""
        strips = self._find(image)
        if not strips:
            return ()
        strips = self._facing(image, strips)
        direction = page_direction(strips)
        strips = [self._facing(image, [s])[0] if s.direction @ direction < CROSSWISE else s for s in strips]
        read = zip(strips, self.recogniser.read(image, strips), strict=True)
        kept = {
            strip: replace(found, text=text)
            for strip, found in read
            if found.confidence >= LEAST_CONFIDENCE and (text := plain(found.text))
        }
        return _in_order(image, kept, direction) if kept else ()

    def _find(self, image: Pixels) -> list[Strip]:
        strips = self.detector.find(image, USUAL_PIXELS)
        area = image.shape[0] * image.shape[1]
        if area < USUAL_PIXELS:
            return strips
        small = usual_height(strips) * (USUAL_PIXELS / area) ** 0.5 < LEAST_LINE_HEIGHT
        if small or has_unseen_print(image, strips, MOST_PIXELS):
            return self.detector.find(image, MOST_PIXELS)
        return strips

    def _facing(self, image: Pixels, strips: list[Strip]) -> list[Strip]:
        forwards, backwards = self.recogniser.legibility(image, strips)
        return [strip.reversed() for strip in strips] if backwards > forwards + LEAST_LEAD else strips


def _in_order(image: Pixels, read: dict[Strip, Transcript], direction: Floats) -> tuple[ocrbench.Line, ...]:
    boxes, rules = upright_layout(image, list(read), direction)
    on_page = {
        ocrbench.Line(found.text, box): ocrbench.Line(
            found.text, bounds(strip.outline().clip(0, image.shape[1::-1])), found.confidence
        )
        for (strip, found), box in zip(read.items(), boxes, strict=True)
    }
    return tuple(on_page[line] for line in ocrbench.in_reading_order(list(on_page), rules))
