"""The t and F tests, which assume linear means and equal variances."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, special

from grewrite.numbers.moments import Moments
from grewrite.numbers.sweeps import TINY, Array
from grewrite.numbers.testing.outcome import NO_ROOM, Outcome

_CELLS_AT_A_TIME = 1 << 22
_NEGLIGIBLE = 1e-7  # of a column's length: what is left of it is round-off
_RIDGE = 1e-13  # keeps a factorisation going, so that a collinear set can be named
_LEAST_PIVOT = 3e-6  # ten times what the ridge alone gives
_NEARLY_ALL = 1 - 1e-16  # the greatest share that can be explained, so that F is finite


def _t_tests(correlations: Array, df: Array, rows: int) -> list[Outcome]:
    t = correlations * np.sqrt(df / np.maximum(1 - correlations**2, TINY))
    columns = (t, df, 2 * special.stdtr(df, -np.abs(t)), correlations)
    return [Outcome("t", rows, *cells) for cells in zip(*(column.tolist() for column in columns), strict=True)]


def from_moments(moments: Moments, variables: Sequence[Sequence[int]]) -> list[Outcome]:
    """Many t tests at once. Each lists what is given, and then the pair."""
    sizes = np.array(list(map(len, variables)), int)
    moments.require_rows(int(sizes.max(initial=0)) + 1, "the largest test")
    correlations = np.empty(len(variables))
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        for part in np.array_split(alike, 1 + len(alike) * size * size // _CELLS_AT_A_TIME):
            correlations[part] = _partial_correlations(moments, np.array([variables[n] for n in part]))
    return _t_tests(correlations, moments.rows - sizes, moments.rows)


def _partial_correlations(moments: Moments, chosen: Array) -> Array:
    """For each row of variables: of the last two, given the others."""
    blocks = moments.correlations[chosen[:, :, None], chosen[:, None]]
    factors = np.linalg.cholesky(blocks + _RIDGE * np.eye(chosen.shape[1]))
    is_collinear = factors.diagonal(axis1=1, axis2=2).min(axis=1) < _LEAST_PIVOT
    if is_collinear.any():
        raise moments.collinear(chosen[is_collinear.argmax()])
    return factors[:, -1, -2] / np.hypot(factors[:, -1, -2], factors[:, -1, -1])


def dummies(codes: Array) -> Array:
    """A row for each level that occurs, but the first."""
    return (codes == np.unique(codes)[1:, None]).astype(float)


def basis(rows: Array) -> Array:
    """Orthonormal rows that span the same. The given ones had a length of 1 before anything was taken out of them."""
    if not len(rows):
        return rows
    q, r, _ = linalg.qr(rows.T, mode="economic", pivoting=True, check_finite=False)
    return q.T[np.abs(r.diagonal()) > _NEGLIGIBLE]


class Regression:
    """On a dummy for each stratum, and on some continuous variables."""

    def __init__(self, strata: Array, covariates: Array) -> None:
        self.strata = strata
        self._sizes = np.bincount(strata)
        self.covariates = basis(self._centred(covariates))
        self.df = len(strata) - int(np.count_nonzero(self._sizes)) - len(self.covariates)

    def _centred(self, rows: Array) -> Array:
        rows = rows - rows.mean(axis=1, keepdims=True)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), TINY)
        for row in rows:
            row -= (np.bincount(self.strata, row) / np.maximum(self._sizes, 1))[self.strata]
        return rows

    def residuals(self, rows: Array) -> Array:
        centred = self._centred(rows)
        return centred - centred @ self.covariates.T @ self.covariates

    def test(self, response: Array, other: Array, is_category: bool) -> Outcome:
        """`is_category` is about the other, and decides between F and t."""
        own = basis(self.residuals(response[None]))
        added = basis(self.residuals(dummies(other) if is_category else other[None]))
        rows = len(response)
        df = self.df - len(added)
        if not len(own) or not len(added):
            return Outcome(NO_ROOM, rows)
        if df < 1:
            return Outcome("too few rows for what is given", rows)
        if not is_category:
            first, second = self.residuals(np.array([response, other]))
            correlation = first @ second / np.sqrt((first @ first) * (second @ second))
            return _t_tests(np.array([correlation]), np.array([df]), rows)[0]
        explained = min(float(np.sum((added @ own[0]) ** 2)), _NEARLY_ALL)
        statistic = explained / len(added) / ((1 - explained) / df)
        p = float(special.fdtrc(len(added), df, statistic))
        return Outcome("F", rows, statistic, len(added), p, effect=explained**0.5, df2=df)
