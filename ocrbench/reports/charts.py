"""Geometry for the `plot` macro. Colours are left to the stylesheet, so that charts follow light and dark."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

WIDTH, HEIGHT = 520, 300
LEFT, RIGHT, TOP, BOTTOM = 52, 18, 12, 46
COLOURS = 8


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    interval: Sequence[float] | None = None
    tip: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    colour: int
    points: Sequence[Point]
    line: bool = False
    dots: bool = True


@dataclass(frozen=True)
class Axis:
    """From a round number at or below 0 to one above the data."""

    ticks: Sequence[float]
    start: float
    end: float

    @classmethod
    def covering(cls, values: Sequence[float], start: float, end: float) -> "Axis":
        low, high = min([0, *values]), max([0, *values])
        rough = (high - low or 0.05) / 5
        magnitude = 10 ** math.floor(math.log10(rough))
        step = next(magnitude * factor for factor in (1, 2, 5, 10) if magnitude * factor >= rough)
        first = math.floor(low / step)
        last = max(math.ceil(high / step), first + 1)
        return cls([round(index * step, 10) for index in range(first, last + 1)], start, end)

    def place(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self.start + min(1, max(0, share)) * (self.end - self.start), 1)


@dataclass(frozen=True)
class Plot:
    """The y axis is a rate. `rule` draws a dashed level; `x_falls` runs the x axis from high to low."""

    series: Sequence[Series]
    x_label: str
    y_label: str
    x_is_rate: bool = False
    x_falls: bool = False
    rule: float | None = None

    width = WIDTH
    height = HEIGHT

    @cached_property
    def x(self) -> Axis:
        ends = (WIDTH - RIGHT, LEFT) if self.x_falls else (LEFT, WIDTH - RIGHT)
        return Axis.covering([point.x for series in self.series for point in series.points], *ends)

    @cached_property
    def y(self) -> Axis:
        points = [point for series in self.series for point in series.points]
        values = [point.y for point in points]
        # One very wide interval is clipped, or it would flatten everything else.
        tops = [min(point.interval[1], 1.5 * max(values)) for point in points if point.interval]
        return Axis.covering([*values, *tops, self.rule or 0], HEIGHT - BOTTOM, TOP)


def histogram(rates: Sequence[float], bins: int = 20) -> list[float]:
    """Bar heights from 0 to 1, over rates from 0 to 100%. The last bar takes all above."""
    counts = [0] * bins
    for rate in rates:
        counts[min(bins - 1, int(rate * bins))] += 1
    return [count / (max(counts) or 1) for count in counts]
