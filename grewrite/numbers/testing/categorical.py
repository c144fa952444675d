"""Tests between two categories."""

import numpy as np
from scipy import special

from grewrite.base import limits
from grewrite.numbers.sweeps import Array
from grewrite.numbers.testing.linear import Regression, basis, dummies
from grewrite.numbers.testing.outcome import Outcome

# Cochran's rule for the chi-square: no expected count under 1, and at most a fifth of them under 5.
_LEAST_EXPECTED, _ENOUGH_EXPECTED, _SHARE_THAT_MAY_BE_SMALL = 1, 5, 0.2
_LARGE_COUNT = 12  # a cell that expects more is taken to be normal
_COUNTS_SUMMED = 48  # a smaller one exceeds this less than once in 1e14 times
# The variance of G over its mean is 2 in a full table, and reaches about 2.2 with counts of 2 to 4. For rarer
# events it is taken from the cells, with an allowance for their dependence.
_LEAST_SPREAD, _DEPENDENCE = 2.2, 1.3
_ROWS_PER_PARAMETER, _FEWEST_OF_A_LEVEL = 10, 5  # for a logit's likelihood ratio to be chi-square
_MOST_STEPS = 50


def across_strata(first: Array, second: Array, strata: Array, shape: tuple[int, int, int]) -> Outcome:
    """`shape` has the numbers of strata and of the pair's levels."""
    limits.CELLS.check(shape[0] * shape[1] * shape[2], "the table of categories would have")
    cell = strata * shape[1]  # and on in place, since these passes are most of a test's time
    cell += first
    cell *= shape[2]
    cell += second
    counts = np.bincount(cell, minlength=shape[0] * shape[1] * shape[2]).reshape(shape)
    by_first, by_second = counts.sum(axis=2), counts.sum(axis=1)
    freedom = [np.count_nonzero(totals, axis=1) - 1 for totals in (by_first, by_second)]
    informative = (freedom[0] > 0) & (freedom[1] > 0)
    if not informative.any():
        return Outcome("what is given leaves one of the pair no room to vary", len(cell))
    stratum, row, column = np.nonzero((by_first[:, :, None] * by_second[:, None]) * informative[:, None, None])
    sizes = by_first.sum(axis=1)
    observed, margins = (
        counts[stratum, row, column],
        (by_first[stratum, row], by_second[stratum, column], sizes[stratum]),
    )
    expected, df = margins[0] * margins[1] / margins[2], int((freedom[0] * freedom[1])[informative].sum())
    pearson = float(((observed - expected) ** 2 / expected).sum())
    cramer = (pearson / (sizes * np.minimum(*freedom))[informative].sum()) ** 0.5
    if expected.min() >= _LEAST_EXPECTED and (expected < _ENOUGH_EXPECTED).mean() <= _SHARE_THAT_MAY_BE_SMALL:
        return Outcome("chi-square", len(cell), pearson, df, float(special.chdtrc(df, pearson)), float(cramer))
    statistic = float(2 * special.kl_div(observed, expected).sum())
    mean, variance = _moments_of_g(*margins)
    spread = max(_LEAST_SPREAD, _DEPENDENCE * variance / mean)
    p = float(special.gammaincc(mean / spread, statistic / spread))
    return Outcome("G, thin strata", len(cell), statistic, df, p, float(cramer))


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
    chances, terms = special.softmax(weights, axis=1), 2 * special.kl_div(counts, expected)
    small_means = (chances * terms).sum(axis=1)
    variance = (chances * terms**2).sum() - small_means @ small_means + 2 * means @ means
    return float(means.sum() + small_means.sum()), float(variance)


def by_logits(first: Array, second: Array, strata: Array, covariates: Array) -> Outcome:
    """The likelihood ratio for the second in the logit of the first; or the reverse, if that has rare levels."""
    rows, given = len(first), Regression(strata, covariates)
    for response, other in ((first, second), (second, first)):
        counts = np.unique(response, return_counts=True)[1]
        parameters = (len(counts) - 1) * (rows - given.df + len(np.unique(other)) - 1)
        if counts.min() >= _FEWEST_OF_A_LEVEL and rows >= _ROWS_PER_PARAMETER * parameters:
            break
    else:
        return Outcome("too few rows for a logit", rows)
    limits.CELLS.check(int(rows * parameters), "the logits would have")
    added, answers = basis(given.residuals(dummies(other))), dummies(response)
    if not len(added) or not len(answers):
        return Outcome("what is given leaves one of the pair no room to vary", rows)
    design = np.vstack((np.ones(rows), dummies(strata), given.covariates * rows**0.5))
    gain = _log_likelihood(answers, np.vstack((design, added * rows**0.5))) - _log_likelihood(answers, design)
    statistic, df = max(0.0, 2 * gain), len(answers) * len(added)
    return Outcome(
        "logit", rows, statistic, df, float(special.chdtrc(df, statistic)), (1 - np.exp(-statistic / rows)) ** 0.5
    )


def _log_likelihood(answers: Array, design: Array) -> float:
    """Its supremum, by Newton's method. Where a level never occurs, coefficients grow while this settles."""

    def evaluated(slopes: Array) -> tuple[float, Array]:
        scores = slopes @ design
        totals = np.logaddexp.reduce(scores, axis=0, initial=0.0)
        return float((answers * scores).sum() - totals.sum()), np.exp(scores - totals)

    levels = range(len(answers))
    slopes = np.zeros((len(answers), len(design)))
    value, chances = evaluated(slopes)
    for _ in range(_MOST_STEPS):
        gradient = ((answers - chances) @ design.T).reshape(-1)
        information = np.block(
            [[design * (chances[a] * ((a == b) - chances[b])) @ design.T for b in levels] for a in levels]
        )
        step = np.linalg.solve(information + 1e-10 * np.eye(len(gradient)), gradient)
        if gradient @ step < 1e-10:
            break
        while (tried := evaluated(slopes + step.reshape(slopes.shape)))[0] < value - 1e-9:
            step /= 2
        slopes, (value, chances) = slopes + step.reshape(slopes.shape), tried
    return value
