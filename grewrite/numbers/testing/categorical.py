"""Tests between two categories, when all that is given is categorical too."""

import math

import numpy as np
from scipy import special

from grewrite.base import limits
from grewrite.numbers.sweeps import Array
from grewrite.numbers.testing.outcome import NO_ROOM, Outcome

# Cochran's rule for the chi-square: no expected count under 1, and at most a fifth of them under 5.
_LEAST_EXPECTED = 1
_ENOUGH_EXPECTED = 5
_SHARE_THAT_MAY_BE_SMALL = 0.2

_LARGE_COUNT = 12  # a cell that expects more is taken to be normal
_COUNTS_SUMMED = 48  # a smaller one exceeds this less than once in 1e14 times
# The variance of G over its mean is 2 in a full table, and reaches about 2.2 with counts of 2 to 4. For rarer
# events it is taken from the cells, with an allowance for their dependence.
_LEAST_SPREAD = 2.2
_DEPENDENCE = 1.3


def _counts(first: Array, second: Array, strata: Array, shape: tuple[int, int, int]) -> Array:
    limits.CELLS.check(math.prod(shape), "the table of categories would have")
    cell = strata * shape[1]  # and on in place, since these passes are most of a test's time
    cell += first
    cell *= shape[2]
    cell += second
    return np.bincount(cell, minlength=math.prod(shape)).reshape(shape)


def across_strata(first: Array, second: Array, strata: Array, shape: tuple[int, int, int]) -> Outcome:
    """`shape` has the numbers of strata and of the pair's levels."""
    rows, counts = len(strata), _counts(first, second, strata, shape)
    by_first, by_second = counts.sum(axis=2), counts.sum(axis=1)
    first_df, second_df = (np.count_nonzero(totals, axis=1) - 1 for totals in (by_first, by_second))
    informative = (first_df > 0) & (second_df > 0)
    if not informative.any():
        return Outcome(NO_ROOM, rows)
    df = int((first_df * second_df)[informative].sum())
    sizes = by_first.sum(axis=1)

    stratum, row, column = np.nonzero((by_first[:, :, None] * by_second[:, None]) * informative[:, None, None])
    observed = counts[stratum, row, column]
    row_total, column_total, total = by_first[stratum, row], by_second[stratum, column], sizes[stratum]
    expected = row_total * column_total / total
    pearson = float(((observed - expected) ** 2 / expected).sum())
    cramer = float(pearson / (sizes * np.minimum(first_df, second_df))[informative].sum()) ** 0.5
    if _meet_cochrans_rule(expected):
        return Outcome("chi-square", rows, pearson, df, float(special.chdtrc(df, pearson)), cramer)

    statistic = float(2 * special.kl_div(observed, expected).sum())
    mean, variance = _moments_of_g(row_total, column_total, total)
    spread = max(_LEAST_SPREAD, _DEPENDENCE * variance / mean)
    p = float(special.gammaincc(mean / spread, statistic / spread))
    return Outcome("G, thin strata", rows, statistic, df, p, cramer)


def _meet_cochrans_rule(expected: Array) -> bool:
    return expected.min() >= _LEAST_EXPECTED and (expected < _ENOUGH_EXPECTED).mean() <= _SHARE_THAT_MAY_BE_SMALL


def _moments_of_g(first: Array, second: Array, size: Array) -> tuple[float, float]:
    """The sums over the cells of the mean and the variance of their terms, given their margins."""
    expected = first * second / size
    large = expected > _LARGE_COUNT
    means = ((1 - first / size) * (1 - second / size) * size / (size - 1))[large]
    first, second, size, expected = (values[~large, None] for values in (first, second, size, expected))
    counts = np.arange(min(_COUNTS_SUMMED, int(np.minimum(first, second).max(initial=0))) + 1)
    # Each count is hypergeometric. One that cannot occur has a factorial of a negative number, which is infinite.
    weights = -sum(
        special.gammaln(n + 1) for n in (counts, first - counts, second - counts, size - first - second + counts)
    )
    chances = special.softmax(weights, axis=1)
    terms = 2 * special.kl_div(counts, expected)
    small_means = (chances * terms).sum(axis=1)
    variance = (chances * terms**2).sum() - small_means @ small_means + 2 * means @ means
    return float(means.sum() + small_means.sum()), float(variance)
