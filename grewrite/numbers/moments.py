"""What linear methods need of the data: correlations, standard deviations and the number of rows."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.nodes import Label
from grewrite.numbers.sweeps import SWP, Array, ZeroPivot, exchanged

NO_VARIANCE = 1e-12  # a smaller share of a variance is round-off
_INVOLVED = 1e-4  # a smaller weight in a combination without variance is round-off


class Variable(NamedTuple):
    """A node's numbers, or the dummy for one of its levels."""

    node: Label
    level: str | None = None

    @property
    def is_dummy(self) -> bool:
        return self.level is not None

    @property
    def name(self) -> Label:
        return f"{self.node}={self.level}" if self.is_dummy else self.node


class Moments(NamedTuple):
    variables: list[Variable]
    rows: int
    correlations: Array
    deviations: Array  # by maximum likelihood, so with the divisor n

    @property
    def covariances(self) -> Array:
        return self.correlations * np.outer(self.deviations, self.deviations)

    def require_rows(self, least: int, purpose: str) -> None:
        if self.rows < least:
            raise GrewriteError(f"too few rows: {purpose} needs at least {least:,}, and the data have {self.rows:,}")

    def require_full_rank(self) -> None:
        size = len(self.variables)
        try:  # this is ten times as quick as the eigenvalues
            np.linalg.cholesky(self.correlations - NO_VARIANCE * size * np.eye(size))
        except np.linalg.LinAlgError:
            weights = np.linalg.eigh(self.correlations).eigenvectors[:, 0]
            raise self.collinear(np.flatnonzero(np.abs(weights) > _INVOLVED)) from None

    def collinear(self, positions: Iterable[int]) -> GrewriteError:
        names = listed(self.variables[at].name for at in positions)
        return GrewriteError(f"the columns {names} are collinear", help="one is a linear function of the others")

    def given_the_last(self, count: int) -> "Moments":
        """Of the other variables, by regression."""
        if not count:
            return self
        kept = len(self.variables) - count
        given = np.arange(kept, kept + count)
        try:
            left = exchanged(self.correlations, given, SWP)[:kept, :kept]
        except ZeroPivot:
            raise self.collinear(given) from None
        if left.diagonal().min() < NO_VARIANCE:
            raise self.collinear([int(left.diagonal().argmin()), *given])
        correlations, shares = standardised(left)
        return Moments(self.variables[:kept], self.rows, correlations, self.deviations[:kept] * shares)


def standardised(covariances: Array) -> tuple[Array, Array]:
    """The correlations and the standard deviations."""
    deviations = np.sqrt(covariances.diagonal())
    return covariances / np.outer(deviations, deviations), deviations


def moments_of(variables: list[Variable], columns: Sequence[Array]) -> Moments:
    centred = np.array(columns, float)
    centred -= centred.mean(axis=1, keepdims=True)
    scale = np.abs(centred).max(axis=1)  # so that squares neither overflow nor vanish
    centred /= scale[:, None]
    rows = centred.shape[1]
    correlations, deviations = standardised(centred @ centred.T / rows)
    return Moments(variables, rows, correlations, deviations * scale)
