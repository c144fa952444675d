"""The t and F tests, which assume linear means and equal variances."""

from collections.abc import Sequence

import numpy as np
from scipy import linalg, special

from grewrite.numbers.sample import Moments, collinear
from grewrite.numbers.sweeps import Array
from grewrite.numbers.testing.outcome import Outcome

_CELLS_AT_A_TIME = 1 << 22
NEGLIGIBLE = 1e-7  # of a column's length: what is left of it is round-off


def _t_tests(correlations: Array, df: Array, rows: int) -> list[Outcome]:
    t = correlations * np.sqrt(df / np.maximum(1 - correlations**2, 1e-300))
    columns = (t, df, 2 * special.stdtr(df, -np.abs(t)), correlations)
    return [Outcome("t", rows, *cells) for cells in zip(*(column.tolist() for column in columns), strict=True)]


def from_moments(moments: Moments, variables: Sequence[Sequence[int]]) -> list[Outcome]:
    """Many t tests at once. Each lists what is given, and then the pair."""
    sizes, correlations = np.array(list(map(len, variables)), int), np.empty(len(variables))
    moments.require_rows(int(sizes.max(initial=0)) + 1, "the largest test")
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        for part in np.array_split(alike, 1 + len(alike) * size * size // _CELLS_AT_A_TIME):
            chosen = np.array([variables[n] for n in part])
            # The ridge keeps the factorisation going, so that a collinear set can be named.
            blocks = moments.correlations[chosen[:, :, None], chosen[:, None]] + 1e-13 * np.eye(size)
            factors = np.linalg.cholesky(blocks)
            for row in np.flatnonzero(factors.diagonal(axis1=1, axis2=2).min(axis=1) < 3e-6)[:1]:
                raise collinear([moments.variables[n].name for n in chosen[row]])
            correlations[part] = factors[:, -1, -2] / np.hypot(factors[:, -1, -2], factors[:, -1, -1])
    return _t_tests(correlations, moments.rows - sizes, moments.rows)


def dummies(codes: Array) -> Array:
    """A row for each level that occurs, but the first."""
    return (codes == np.unique(codes)[1:, None]).astype(float)


def basis(rows: Array) -> Array:
    """Orthonormal rows that span the same. The given ones had a length of 1 before anything was taken out of them."""
    if not len(rows):
        return rows
    q, r, _ = linalg.qr(rows.T, mode="economic", pivoting=True, check_finite=False)
    return q.T[np.abs(r.diagonal()) > NEGLIGIBLE]


class Regression:
    """On a dummy for each stratum, and on some continuous variables."""

    def __init__(self, strata: Array, covariates: Array) -> None:
        self._strata, self._sizes = strata, np.bincount(strata)
        self.covariates = basis(self._centred(covariates))
        self.df = len(strata) - int(np.count_nonzero(self._sizes)) - len(self.covariates)

    def _centred(self, rows: Array) -> Array:
        rows = rows - rows.mean(axis=1, keepdims=True)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
        for row in rows:
            row -= (np.bincount(self._strata, row) / np.maximum(self._sizes, 1))[self._strata]
        return rows

    def residuals(self, rows: Array) -> Array:
        centred = self._centred(rows)
        return centred - centred @ self.covariates.T @ self.covariates

    def test(self, response: Array, other: Array, is_category: bool) -> Outcome:
        own, added = (
            basis(self.residuals(rows)) for rows in (response[None], dummies(other) if is_category else other[None])
        )
        rows, df = len(response), int(self.df - len(added))
        if not len(own) or not len(added):
            return Outcome("what is given leaves one of the pair no room to vary", rows)
        if df < 1:
            return Outcome("too few rows for what is given", rows)
        if not is_category:
            first, second = self.residuals(np.array([response, other]))
            correlation = first @ second / np.sqrt((first @ first) * (second @ second))
            return _t_tests(np.array([correlation]), np.array([df]), rows)[0]
        explained = min(float(np.sum((added @ own[0]) ** 2)), 1 - 1e-16)
        statistic = explained / len(added) / ((1 - explained) / df)
        return Outcome(
            "F", rows, statistic, len(added), float(special.fdtrc(len(added), df, statistic)), explained**0.5, df
        )
