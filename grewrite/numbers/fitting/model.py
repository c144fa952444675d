"""A linear model's parameters: which are fixed, which are tied, and what they imply.

The nodes obey Y = B Y + e. The residuals e have the covariance matrix Omega; on nodes with lines, that is the inverse
of a concentration matrix.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from grewrite.base import limits
from grewrite.graph.constraints import of_unit_variance
from grewrite.graph.marks import DASHED, LINE
from grewrite.graph.mixed import Edge, MixedGraph
from grewrite.graph.order import components
from grewrite.graph.pairs import mask_of
from grewrite.numbers.sweeps import Array
from grewrite.queries import sets

_MATRICES_AT_ONCE = 8
_WORTH_SPLITTING = 100  # parameters; with fewer, one block is quicker than many


class Implied(NamedTuple):
    effects: Array  # the inverse of I - B
    residuals: Array  # Omega
    everything: Array  # the covariance matrix of all nodes
    concentration: Array  # of the observed ones
    log_determinant: float  # of their covariance matrix


class Model:
    """There is a parameter for each edge, and one for each node: (a, "<->", a), or with lines (a, "--", a)."""

    def __init__(self, graph: MixedGraph) -> None:
        self.graph, self.size, self.observed = graph, len(graph.nodes), sets.observed(graph)
        self.on_lines = np.unique(np.concatenate(graph.edge_table.of(LINE).coordinates()))
        has_lines, index = mask_of(self.on_lines, self.size).tolist(), graph.node_table.index
        own = ((label, "--" if has_lines[node] else "<->", label) for label, node in index.items())
        self.edges: list[Edge] = [*graph.edges(), *own]
        limits.MEMORY.check(8 * _MATRICES_AT_ONCE * self.size * len(self.edges), "fitting this model would take")
        self.first, self.second = (np.array([index[edge[end]] for edge in self.edges]) for end in (0, 2))
        marks = np.array([mark for _, mark, _ in self.edges])
        self.arrows, self.dashed, self.lines = (np.flatnonzero(marks == mark) for mark in ("->", "<->", "--"))
        self._number_the_free()
        # A parameter changes the covariances by u v' + v u'. These are the rows of `_factors` that hold u and v.
        part = np.select([marks == "->", marks == "--"], [1, 2], 0)
        self._u, self._v = self.second + self.size * (part == 2) * 2, self.first + self.size * part
        self._weights = np.where(self.first == self.second, 0.5, 1.0) * np.where(part == 2, -1, 1)
        self._observed_block = np.ix_(self.observed, self.observed)

    def _number_the_free(self) -> None:
        """`slot` has each parameter's place among the free ones, or -1 if it has the value in `fixed`."""
        details = self.graph.details
        fixed, group = dict(details.fixed), {edge: tie for tie in details.equal for edge in tie}
        for tie in details.equal:
            fixed |= {edge: fixed[other] for other in tie if other in details.fixed for edge in tie}
        self.unit_latent = of_unit_variance(details)
        for label in self.unit_latent:
            own = label, "--" if (label, "--", label) in self.edges[-self.size :] else "<->", label
            fixed |= dict.fromkeys(group.get(own, [own]), 1.0)
        slots: dict[object, int] = {}
        self.slot = np.array([-1 if e in fixed else slots.setdefault(group.get(e, e), len(slots)) for e in self.edges])
        self.fixed, self.free = np.array([fixed.get(edge, 0.0) for edge in self.edges]), len(slots)
        self.varying = np.flatnonzero(self.slot >= 0)

    def values(self, free: Array) -> Array:
        values = self.fixed.copy()
        values[self.varying] = free[self.slot[self.varying]]
        return values

    def averaged(self, values: Array) -> Array:
        """The free parameters that come closest to those values."""
        slots = self.slot[self.varying]
        return np.bincount(slots, values[self.varying], self.free) / np.bincount(slots, minlength=self.free)

    @cached_property
    def is_bow_free_and_observed(self) -> bool:
        """Such a model is identified (Brito and Pearl 2002)."""
        arrows = {frozenset(edge[::2]) for edge in self.edges if edge[1] == "->"}
        has_a_bow = any(frozenset(edge[::2]) in arrows for edge in self.edges if edge[1] != "->")
        return len(self.observed) == self.size and not has_a_bow and self.graph.kind != "cyclic"

    @cached_property
    def blocks(self) -> list[Array]:
        """Groups of varying parameters that carry no information on each other: with all observed, the districts."""
        is_one = len(self.observed) < self.size or self.graph.details.equal or self.graph.kind == "cyclic"
        if is_one or self.free < _WORTH_SPLITTING:
            return [self.varying]
        edges = self.graph.edge_table
        district = components(edges, DASHED)
        district[self.on_lines] = self.size + components(edges, LINE)[self.on_lines]
        owner = district[self.second[self.varying]]
        order = np.argsort(owner, kind="stable")
        return np.split(self.varying[order], np.flatnonzero(np.diff(owner[order])) + 1)

    def _symmetric(self, which: Array, values: Array) -> Array:
        matrix, first, second = np.zeros((self.size, self.size)), self.first[which], self.second[which]
        matrix[first, second] = matrix[second, first] = values[which]
        return matrix

    def triangular(self, values: Array) -> Array:
        """I - B."""
        matrix = np.eye(self.size)
        matrix[self.second[self.arrows], self.first[self.arrows]] = -values[self.arrows]
        return matrix

    def implied(self, values: Array) -> Implied | None:
        """None if the observed nodes have no covariance matrix for those values."""
        effects, is_singular = lapack.dgesv(self.triangular(values), np.eye(self.size))[2:]
        residuals = self._symmetric(self.dashed, values)
        if len(self.on_lines):
            block = np.ix_(self.on_lines, self.on_lines)
            if (inverted := positive_inverse(self._symmetric(self.lines, values)[block])) is None:
                return None
            residuals[block] = inverted[0]
        everything = effects @ residuals @ effects.T
        inverted = None if is_singular else positive_inverse(everything[self._observed_block])
        return inverted and Implied(effects, residuals, everything, *inverted)

    def directions(self, implied: Implied) -> tuple[Array, Array]:
        """u and v, with a row for each parameter."""
        parts = [implied.effects.T, implied.everything]
        if len(self.on_lines):
            parts.append(implied.residuals @ implied.effects.T)
        factors = np.concatenate(parts).take(self.observed, axis=1)
        return factors[self._u] * self._weights[:, None], factors[self._v]


def positive_inverse(matrix: Array) -> tuple[Array, float] | None:
    """With the logarithm of the determinant. None unless the matrix is positive definite."""
    factor, has_failed = lapack.dpotrf(matrix, lower=True)
    log_determinant = np.nan if has_failed else 2 * float(np.log(factor.diagonal()).sum())
    if not np.isfinite(log_determinant):
        return None
    half = lapack.dtrtri(factor, lower=True)[0]
    return half.T @ half, log_determinant
