"""95% intervals from a seeded bootstrap over clusters of documents."""

from collections.abc import Hashable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

Interval = tuple[float, float]

RESAMPLES = 2_000
FEWEST_CLUSTERS = 2
# More clusters than this are pooled at random, which keeps the interval and bounds the work.
MOST_CLUSTERS = 500

# Student's t at 97.5% by degrees of freedom; it is close to linear in their reciprocal.
_T_QUANTILES = {
    np.inf: 1.960,
    30: 2.042,
    10: 2.228,
    6: 2.447,
    5: 2.571,
    4: 2.776,
    3: 3.182,
    2: 4.303,
    1: 12.706,
}


def cluster_sums(columns: Sequence[ArrayLike], clusters: Sequence[Hashable]) -> NDArray[np.float64]:
    """Each column summed within each cluster: a row for each cluster."""
    numbers = {name: number for number, name in enumerate(sorted(set(clusters), key=str))}
    pooled = np.random.default_rng(0).permutation(len(numbers)) % MOST_CLUSTERS
    index = pooled[[numbers[name] for name in clusters]]
    return np.stack([np.bincount(index, np.asarray(column, float)) for column in columns], axis=1)


@lru_cache(maxsize=8)
def resampling_weights(clusters: int) -> NDArray[np.float64]:
    """How often each cluster is drawn, in each resample. Multiply `cluster_sums` by it."""
    return np.random.default_rng(0).multinomial(clusters, [1 / clusters] * clusters, RESAMPLES).astype(float)


def interval_around(estimate: float, resampled: NDArray[np.float64], clusters: int) -> Interval:
    """The percentile interval, widened as Student's t would: with few clusters it is far too narrow."""
    t = np.interp(1 / (clusters - 1), [1 / freedom for freedom in _T_QUANTILES], list(_T_QUANTILES.values()))
    widening = t / 1.960 * np.sqrt(clusters / (clusters - 1))
    low, high = estimate + widening * (np.quantile(resampled, [0.025, 0.975]) - estimate)
    return float(low), float(high)


def ratio_interval(
    numerators: ArrayLike, denominators: ArrayLike, clusters: Sequence[Hashable]
) -> Interval | None:
    """The interval of sum(numerators) / sum(denominators), or None where too few clusters count.

    For a paired comparison, pass each document's difference as its numerator.
    """
    if not clusters:
        return None
    sums = cluster_sums([numerators, denominators], clusters)
    if np.count_nonzero(sums[:, 1]) < FEWEST_CLUSTERS:
        return None
    top, bottom = (resampling_weights(len(sums)) @ sums).T
    estimate = sums[:, 0].sum() / sums[:, 1].sum()
    return interval_around(estimate, top[bottom > 0] / bottom[bottom > 0], len(sums))
