"""Differences of F1 and the slope of loss on CER, with intervals from the bootstrap over clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ocrbench.downstream.tasks import TaskCounts
from ocrbench.intervals import FEWEST_CLUSTERS, Interval, cluster_sums, interval_around, resampling_weights

_LEAST_VARIANCE = 1e-10


@dataclass(frozen=True)
class Trend:
    """A least-squares line."""

    slope: float
    intercept: float
    interval: Interval | None


def f1_gap_interval(documents: Sequence[tuple[TaskCounts, TaskCounts, str]]) -> Interval | None:
    """Of the first pair F1 less the second, given both counts and the cluster of each document."""
    first, second, clusters = zip(*documents, strict=True)
    columns = [
        column
        for side in (first, second)
        for column in ([2 * one.pairs_exact for one in side], [one.predicted + one.gold for one in side])
    ]
    sums = cluster_sums(columns, clusters)
    if np.count_nonzero(sums[:, 1] * sums[:, 3]) < FEWEST_CLUSTERS:
        return None
    totals = _whole_then_resamples(sums)
    totals = totals[totals[:, 1] * totals[:, 3] > 0]
    gaps = totals[:, 0] / totals[:, 1] - totals[:, 2] / totals[:, 3]
    low, high = interval_around(gaps[0], gaps[1:], len(sums))
    return max(low, -1.0), min(high, 1.0)


def trend(points: Sequence[tuple[float, float, str]]) -> Trend | None:
    """Through each x, y and cluster. None where x does not vary."""
    if not points:
        return None
    xs, ys, clusters = zip(*points, strict=True)
    x, y = np.array(xs), np.array(ys)
    sums = cluster_sums([np.ones_like(x), x, y, x * x, x * y], clusters)
    totals = _whole_then_resamples(sums)
    _, mean_x, mean_y, mean_xx, mean_xy = (totals / totals[:, :1]).T
    variance = mean_xx - mean_x**2
    varies = variance > _LEAST_VARIANCE
    if not varies[0]:
        return None
    slopes = (mean_xy - mean_x * mean_y)[varies] / variance[varies]
    # Two clusters give a line, but say nothing of how far it could be off.
    interval = interval_around(slopes[0], slopes[1:], len(sums)) if len(sums) > FEWEST_CLUSTERS else None
    return Trend(float(slopes[0]), float(mean_y[0] - slopes[0] * mean_x[0]), interval)


def _whole_then_resamples(sums: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.vstack([sums.sum(axis=0), resampling_weights(len(sums)) @ sums])
