"""The test between two categories, when something continuous is given."""

import numpy as np
from scipy import special

from grewrite.base import limits
from grewrite.numbers.sweeps import Array
from grewrite.numbers.testing.linear import Regression, basis, dummies
from grewrite.numbers.testing.outcome import NO_ROOM, Outcome

# For the likelihood ratio to be chi-square:
_ROWS_PER_PARAMETER = 10
_FEWEST_OF_A_LEVEL = 5

_MOST_STEPS = 50
_RIDGE = 1e-10  # the information becomes singular where a level never occurs
_CONVERGED = 1e-10  # the gain that a full step promises
_ROUND_OFF = 1e-9  # in a log-likelihood


def test(first: Array, second: Array, given: Regression) -> Outcome:
    """The likelihood ratio for the second in the logit of the first; or the reverse, if that has rare levels."""
    rows = len(first)
    for response, other in ((first, second), (second, first)):
        _, counts = np.unique(response, return_counts=True)
        terms = rows - given.df + len(np.unique(other)) - 1
        parameters = (len(counts) - 1) * terms
        if counts.min() >= _FEWEST_OF_A_LEVEL and rows >= _ROWS_PER_PARAMETER * parameters:
            limits.CELLS.check(rows * parameters, "the logits would have")
            return _likelihood_ratio(response, other, given)
    return Outcome("too few rows for a logit", rows)


def _likelihood_ratio(response: Array, other: Array, given: Regression) -> Outcome:
    rows = len(response)
    answers = dummies(response)
    added = basis(given.residuals(dummies(other)))
    if not len(added) or not len(answers):
        return Outcome(NO_ROOM, rows)
    design = np.vstack((np.ones(rows), dummies(given.strata), given.covariates * rows**0.5))
    gain = _log_likelihood(answers, np.vstack((design, added * rows**0.5))) - _log_likelihood(answers, design)
    statistic = max(0.0, 2 * gain)
    df = len(answers) * len(added)
    effect = (1 - np.exp(-statistic / rows)) ** 0.5
    return Outcome("logit", rows, statistic, df, float(special.chdtrc(df, statistic)), effect)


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
        step = np.linalg.solve(information + _RIDGE * np.eye(len(gradient)), gradient)
        if gradient @ step < _CONVERGED:
            break
        step = step.reshape(slopes.shape)
        bearable = value - _ROUND_OFF
        value, chances = evaluated(slopes + step)
        while value < bearable:
            step /= 2
            value, chances = evaluated(slopes + step)
        slopes += step
    return value
