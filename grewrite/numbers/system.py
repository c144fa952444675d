"""A linear system, and the one that marginalising and conditioning induce (Wermuth and Cox 2000).

The model is A Y = e, where A has a unit diagonal and A[i, j] is minus the coefficient of j in i's equation.
The entries may be floats, fractions or symbols.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.lazy import lazy
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import topological_order
from grewrite.graph.pairs import NO_IDS, Ids, mask_of
from grewrite.numbers.sweeps import SWT, Array, exchanged, inverse
from grewrite.queries import sets

Pair = tuple[int, int]
_COPIES = 8  # matrices of the result's size that are alive at once
_COPIES_OF_A_PART = 3  # the same for a matrix that is built on the way


class LinearSystem(NamedTuple):
    graph: MixedGraph
    coefficients: Mapping[Pair, Any]  # by (cause, response)
    residuals: Mapping[Pair, Any]  # every variance, and each covariance once
    one: Any = 1.0

    def mapped(self, change: Callable[[Any], Any], one: Any) -> "LinearSystem":
        parts = self.coefficients, self.residuals
        coefficients, residuals = ({pair: change(value) for pair, value in part.items()} for part in parts)
        return LinearSystem(self.graph, coefficients, residuals, one)

    def zeros(self, rows: int, columns: int) -> Array:
        limits.MEMORY.check(
            8 * rows * max(columns * _COPIES_OF_A_PART, 1), f"a matrix of {rows:,} by {columns:,} would take"
        )
        return np.full((rows, columns), self.one - self.one, float if isinstance(self.one, float) else object)

    def identity(self, size: int) -> Array:
        matrix = self.zeros(size, size)
        matrix[np.diag_indices(size)] = self.one
        return matrix

    def swept(self, nodes: Ids) -> Array:
        """A swt nodes."""
        matrix = self.identity(len(self.graph.nodes))
        for (cause, response), value in self.coefficients.items():
            matrix[response, cause] = -value
        return exchanged(matrix, nodes, SWT)

    def marginal(self, kept: Ids) -> tuple[Array, Array]:
        """X and W, where X Y = eta holds among the kept nodes and W = cov(eta).

        X is their block of A swept on all the others. Only their ancestors matter, one arrow at a time.
        """
        size, count = len(self.graph.nodes), len(kept)
        limits.MEMORY.check(8 * _COPIES * count**2, f"the matrices for {count:,} nodes would take")
        order = topological_order(self.graph.edge_table)
        others = mask_of(sets.searched(self.graph, "_an", kept), size) & ~mask_of(kept, size)
        nodes = [*kept.tolist(), *order[others[order]][::-1].tolist()]
        row = {node: position for position, node in enumerate(nodes)}
        # loading[j, i] is the weight of j's residual in eta_i; effect[j, i] that of a kept j in i's equation.
        loading, effect = self.zeros(len(nodes), count), self.zeros(count, count)
        loading[:count] = self.identity(count)
        arrows = sorted((row[child], row[parent], parent, child) for parent, child in self.coefficients if child in row)
        for below, above, parent, child in arrows:
            target = effect[above] if above < count else loading[above]
            value = self.coefficients[parent, child]
            if below < count:
                target[below] += value
            else:
                target += loading[below] * value
        weighted = loading * np.array([self.residuals[node, node] for node in nodes], loading.dtype)[:, None]
        for (a, b), value in self.residuals.items():
            if a != b and a in row and b in row:
                weighted[row[a]] += loading[row[b]] * value
                weighted[row[b]] += loading[row[a]] * value
        return self.identity(count) - effect.T, weighted[:count] + loading[count:].T @ weighted[count:]


class Induced:
    """The system of S given C. The nodes of S split into v, the ancestors of C, and u, the rest.

    Given C, G_uu Y_u + G_uv Y_v = eta with covariance matrix Psi, and Y_v has the concentration matrix Con_vv.
    Matrices on S have the order of `nodes`: u, then v.
    """

    def __init__(self, system: LinearSystem, asked: Ids, given: Ids) -> None:
        self.v = sets.common(asked, sets.searched(system.graph, "_an", given)) if len(given) else NO_IDS
        self.u = sets.without(asked, self.v)
        self.nodes = np.concatenate((self.u, self.v))
        X, W = system.marginal(np.concatenate((self.nodes, given)))
        u, K = slice(len(self.u)), slice(len(self.u), None)  # K is v, and then C
        self._v = slice(len(self.v))  # within K
        Q = inverse(W[K, K])
        weights = W[u, K] @ Q
        self.G_uu, self.G_uK = X[u, u], X[u, K] - weights @ X[K, K]
        self.Psi = W[u, u] - weights @ W[K, u]
        self.Con = X[K, K].T @ Q @ X[K, K]
        self.G_uv, self.Con_vv = self.G_uK[:, self._v], self.Con[self._v, self._v]

    @lazy
    def _inverses(self) -> tuple[Array, Array]:
        return inverse(self.G_uu), inverse(self.Con_vv)

    def covariance(self) -> Array:
        B, N = self._inverses
        P = -(B @ self.G_uv)
        return np.block([[B @ self.Psi @ B.T + P @ N @ P.T, P @ N], [N @ P.T, N]])

    def concentration(self) -> Array:
        """The rows for S of the concentration matrix of S + C. The columns are `nodes`, then C."""
        G = np.hstack((self.G_uu, self.G_uK))
        matrix: Array = G[:, : len(self.nodes)].T @ inverse(self.Psi) @ G
        matrix[len(self.u) :, len(self.u) :] += self.Con[self._v]
        return matrix

    def regression(self) -> Array:
        B, N = self._inverses
        C = slice(len(self.v), None)
        of_v = -(N @ self.Con[self._v, C])
        return np.vstack((-(B @ (self.G_uK[:, C] + self.G_uv @ of_v)), of_v))
