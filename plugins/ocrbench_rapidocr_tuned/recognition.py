"""What a line says: a quick look at every line, and a closer one at those in doubt."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

import numpy as np

from ocrbench_rapidocr_tuned import networks
from ocrbench_rapidocr_tuned.networks import Floats, Pixels
from ocrbench_rapidocr_tuned.strips import Strip

# The network was trained on lines this high, and gives one frame of output for every 8 columns.
FULL_HEIGHT = 48
FRAME_WIDTH = 8
# The quick look keeps the width, trims the margins above and below, and costs two thirds as much.
QUICK_HEIGHT = 32
QUICK_SHARE = 0.85
# Attention grows with the square of the width.
MOST_FRAMES = 1_500
# With fewer frames than this for a character, narrow and doubled characters drop out.
CROWDED = 1.5
ROOMY = 1.75
MOST_WIDENING = 1.5
TELLING_LENGTH = 12
# A closer look seldom helps a line below the first confidence or above the second.
HOPELESS = 0.7
SURE_LINE = 0.92
SURE_CHARACTER = 0.85
# The network is shy of spaces: it gives many that are on the page less than an even chance.
# A false space splits a word or changes a number, so there it needs more.
LEAST_SPACE_CHANCE = 0.12
LEAST_SPACE_CHANCE_IN_WORD = 0.3
LEAST_SPACE_CHANCE_IN_NUMBER = 0.5
NUMERALS = frozenset("0123456789.,/")
# To tell which way is up: pieces this many times longer than high, until one way leads by enough.
SAMPLE_ASPECT = 8
MOST_SAMPLES = 8
CLEAR_LEAD = 6


@dataclass(frozen=True)
class Transcript:
    """`chances` has one entry for each character but the spaces."""

    text: str
    chances: Floats
    frames: int

    @property
    def confidence(self) -> float:
        return float(self.chances.mean()) if self.text else 0.0

    @property
    def evidence(self) -> float:
        """Grows with each character that is all but sure, and shrinks with each guess."""
        return float((self.chances**2 - 0.5).sum())

    @property
    def room(self) -> float:
        return self.frames / max(1, len(self.text))

    @property
    def doubtful(self) -> bool:
        # One wrong digit changes a value, and accents suffer most from the quick look.
        delicate = [c.isdigit() or not c.isascii() for c in self.text.replace(" ", "")]
        unsure = self.confidence < SURE_LINE or any(self.chances[delicate] < SURE_CHARACTER)
        return unsure and self.confidence >= HOPELESS


class Recogniser:
    def __init__(self, threads: int):
        model = networks.stock_model("rec")
        self._alphabet = networks.alphabet(model)
        self._network = networks.Network(networks.in_eight_bits(networks.at_any_height(model)), threads)

    def read(self, image: Pixels, strips: Sequence[Strip]) -> Iterator[Transcript]:
        """A page's lines. Where the last few were crowded, the next is widened from the start."""
        needs: deque[float] = deque([1.0], maxlen=5)
        for strip in strips:
            widening = max(1, median(needs))
            found = self._look(image, strip, QUICK_HEIGHT, QUICK_SHARE, widening)
            needed = widening * ROOMY / found.room
            if len(found.text) >= TELLING_LENGTH:
                needs.append(min(needed, MOST_WIDENING))
            if found.room < CROWDED:
                found = _surer(self._look(image, strip, QUICK_HEIGHT, QUICK_SHARE, needed * 1.05), found)
            elif found.doubtful:
                found = _surer(self._look(image, strip, FULL_HEIGHT, 1, widening), found)
            yield found

    def _glance(self, image: Pixels, strip: Strip) -> Transcript:
        return self._look(image, strip, QUICK_HEIGHT, QUICK_SHARE, 1)

    def legibility(self, image: Pixels, strips: Sequence[Strip]) -> tuple[float, float]:
        """The evidence of text in a sample of `strips`, as they point and backwards."""
        forwards = backwards = 0.0
        for strip in sorted(strips, key=lambda strip: -strip.length / strip.height)[:MOST_SAMPLES]:
            sample = strip.middle(SAMPLE_ASPECT * strip.height)
            forwards += max(0, self._glance(image, sample).evidence)
            backwards += max(0, self._glance(image, sample.reversed()).evidence)
            if abs(forwards - backwards) >= CLEAR_LEAD:
                break
        return forwards, backwards

    def _look(self, image: Pixels, strip: Strip, height: int, share: float, widening: float) -> Transcript:
        frames = round(strip.length / strip.height * FULL_HEIGHT * widening / FRAME_WIDTH)
        width = min(max(frames, 2), MOST_FRAMES) * FRAME_WIDTH
        crop = Strip(strip.spine, strip.height * share).cut(image, width, height)
        # In training, lines ended in mid-grey.
        padded = np.pad(crop, ((0, 0), (0, 2 * FRAME_WIDTH), (0, 0)), constant_values=127)
        return decode(self._network(padded)[:-1], self._alphabet)


def _surer(one: Transcript, other: Transcript) -> Transcript:
    return one if one.evidence >= other.evidence else other


def _least_space_chance(neighbours: str) -> float:
    if NUMERALS.issuperset(neighbours):
        return LEAST_SPACE_CHANCE_IN_NUMBER
    return LEAST_SPACE_CHANCE_IN_WORD if neighbours.isalpha() else LEAST_SPACE_CHANCE


def decode(chances: Floats, alphabet: Sequence[str]) -> Transcript:
    """Greedy CTC, but a space's chance is added up over all the frames between two characters."""
    best = chances.argmax(axis=1)
    begins = np.diff(best, prepend=0) != 0
    starts = [at for at in np.flatnonzero(begins) if alphabet[best[at]].strip()]
    if not starts:
        return Transcript("", np.zeros(0, np.float32), len(best))
    # A character may last several frames: its chance is that of the best.
    peaks = np.maximum.reduceat(chances[np.arange(len(best)), best], np.flatnonzero(begins))
    spaces = 1 - np.multiply.reduceat(1 - chances[:, -1], starts)
    characters = [alphabet[best[at]] for at in starts]
    text = characters[0]
    for (before, after), space in zip(pairwise(characters), spaces, strict=False):
        text += f" {after}" if space >= _least_space_chance(before + after) else after
    return Transcript(text, peaks[np.cumsum(begins)[starts] - 1], len(best))
