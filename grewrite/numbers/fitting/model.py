"""A linear model's parameters: which are fixed, which are tied, and what they imply.

The nodes obey Y = B Y + e. The residuals e have the covariance matrix Omega; on nodes with lines, that is the inverse
of a concentration matrix.

Each parameter changes the covariances of the observed nodes at the rate weight * (u v' + v u'), where u and v are rows
of `Model.vectors`. The score and the information follow from that alone, whatever the kind of edge.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack

from grewrite.base import limits
from grewrite.base.errors import GrewriteError
from grewrite.base.lazy import lazy
from grewrite.graph.constraints import of_unit_variance
from grewrite.graph.marks import DASHED, LINE
from grewrite.graph.mixed import Edge, MixedGraph
from grewrite.graph.order import components
from grewrite.graph.pairs import mask_of
from grewrite.numbers.fitting import cholesky
from grewrite.numbers.sweeps import Array
from grewrite.queries import sets

FIXED = -1  # the slot of a parameter that is not free
_MATRICES_AT_ONCE = 8
_WORTH_SPLITTING = 100  # parameters; with fewer, one block is quicker than many


class Implied(NamedTuple):
    """What follows from a value for each parameter."""

    values: Array
    effects: Array  # the inverse of I - B
    residuals: Array  # Omega
    everything: Array  # the covariance matrix of all nodes
    concentration: Array  # of the observed ones
    log_determinant: float  # of their covariance matrix


class ParameterBlock(NamedTuple):
    """Varying parameters that carry no information on those of any other block."""

    parameters: Array
    slots: Array  # theirs, in order and each once
    rows: Array  # of `Model.vectors`, that they use
    u: Array  # for each parameter, as a place in `rows`
    v: Array


class Model:
    """There is a parameter for each edge, and then each node has its own: (a, "<->", a), or with lines (a, "--", a).

    `first` and `second` have the ends of each. `arrows`, `dashed`, `lines` and `own` select among them.
    """

    def __init__(self, graph: MixedGraph) -> None:
        self.graph = graph
        self.size = len(graph.nodes)
        self.observed = sets.observed(graph)
        self.has_latent = len(self.observed) < self.size
        self.on_lines = np.unique(np.concatenate(graph.edge_table.of(LINE).coordinates()))
        has_lines, index = mask_of(self.on_lines, self.size).tolist(), graph.node_table.index
        own = ((label, "--" if has_lines[node] else "<->", label) for label, node in index.items())
        self.edges: list[Edge] = [*graph.edges(), *own]
        limits.MEMORY.check(8 * _MATRICES_AT_ONCE * self.size * len(self.edges), "fitting this model would take")
        self.first, self.second = (np.array([index[edge[end]] for edge in self.edges]) for end in (0, 2))
        marks = np.array([mark for _, mark, _ in self.edges])
        self.arrows, self.dashed, self.lines = (np.flatnonzero(marks == mark) for mark in ("->", "<->", "--"))
        self.own = slice(-self.size, None)
        self.unit_latent = of_unit_variance(graph.details)
        self._observed_block = np.ix_(self.observed, self.observed)
        self._number_the_free()
        self._choose_vectors()

    def _number_the_free(self) -> None:
        """`slot` has each parameter's place among the free ones, or FIXED if it has the value in `fixed`."""
        details, index = self.graph.details, self.graph.node_table.index
        tie_of = {edge: tie for tie in details.equal for edge in tie}
        own = self.edges[self.own]
        stated = {**details.fixed, **{own[index[label]]: 1.0 for label in self.unit_latent}}
        fixed = {tied: value for edge, value in stated.items() for tied in tie_of.get(edge, [edge])}
        slots: dict[object, int] = {}
        self.slot = np.array(
            [FIXED if edge in fixed else slots.setdefault(tie_of.get(edge, edge), len(slots)) for edge in self.edges]
        )
        self.fixed = np.array([fixed.get(edge, 0.0) for edge in self.edges])
        self.free_count = len(slots)
        self.varying = np.flatnonzero(self.slot != FIXED)

    def _choose_vectors(self) -> None:
        """`u` and `v` have each parameter's rows of `vectors`, which stacks up to three parts with a row per node."""
        u, v = self.second.copy(), self.first.copy()
        v[self.arrows] += self.size
        u[self.lines] += 2 * self.size
        v[self.lines] += 2 * self.size
        self._rows_in_use, self.u, self.v = _renumbered(u, v)
        self.weights = np.where(self.first == self.second, 0.5, 1.0)
        self.weights[self.lines] *= -1

    def vectors(self, implied: Implied) -> Array:
        parts = [implied.effects.T, implied.everything]
        if len(self.on_lines):
            parts.append(implied.residuals @ implied.effects.T)
        return np.concatenate(parts)[self._rows_in_use].take(self.observed, axis=1)

    def values(self, free: Array) -> Array:
        values = self.fixed.copy()
        values[self.varying] = free[self.slot[self.varying]]
        return values

    def free(self, values: Array) -> Array:
        """The inverse of `values`."""
        free = np.empty(self.free_count)
        free[self.slot[self.varying]] = values[self.varying]
        return free

    def summed_by_slot(self, terms: Array) -> Array:
        return np.bincount(self.slot[self.varying], terms[self.varying], self.free_count)

    def nearest_allowed(self, values: Array) -> Array:
        """With the fixed values in place, and each tie at its mean."""
        return self.values(self.summed_by_slot(values) / self.summed_by_slot(np.ones(len(values))))

    @property
    def _is_acyclic_and_observed(self) -> bool:
        return not self.has_latent and self.graph.kind != "cyclic"

    @property
    def is_plain_dag(self) -> bool:
        """Its likelihood is then that of one regression for each node."""
        is_unconstrained = self.free_count == len(self.edges)
        return self._is_acyclic_and_observed and self.graph.has_only_arrows and is_unconstrained

    @property
    def is_surely_identified(self) -> bool:
        """As it is if no arrow has another edge beside it (Brito and Pearl 2002)."""
        if not self._is_acyclic_and_observed:
            return False
        arrows = {frozenset((a, b)) for a, mark, b in self.edges if mark == "->"}
        return not any(frozenset((a, b)) in arrows for a, mark, b in self.edges if mark != "->")

    @lazy
    def blocks(self) -> list[ParameterBlock]:
        return [
            ParameterBlock(group, np.unique(self.slot[group]), *_renumbered(self.u[group], self.v[group]))
            for group in self._separate_groups()
        ]

    def _separate_groups(self) -> list[Array]:
        """The varying parameters by district, if the likelihood has a factor for each."""
        factorises = self._is_acyclic_and_observed and not self.graph.details.equal
        if not factorises or self.free_count < _WORTH_SPLITTING:
            return [self.varying]
        edges = self.graph.edge_table
        district = components(edges, DASHED)
        district[self.on_lines] = self.size + components(edges, LINE)[self.on_lines]
        owner = district[self.second[self.varying]]
        order = np.argsort(owner, kind="stable")
        return np.split(self.varying[order], np.flatnonzero(np.diff(owner[order])) + 1)

    def _symmetric(self, which: Array, values: Array) -> Array:
        matrix = np.zeros((self.size, self.size))
        first, second = self.first[which], self.second[which]
        matrix[first, second] = matrix[second, first] = values[which]
        return matrix

    def triangular(self, values: Array) -> Array:
        """I - B."""
        matrix = np.eye(self.size)
        matrix[self.second[self.arrows], self.first[self.arrows]] = -values[self.arrows]
        return matrix

    def implied(self, values: Array) -> Implied | None:
        """None if the observed nodes have no covariance matrix for those values."""
        _, _, effects, is_singular = lapack.dgesv(self.triangular(values), np.eye(self.size))
        if is_singular:
            return None
        residuals = self._symmetric(self.dashed, values)
        if len(self.on_lines):
            block = np.ix_(self.on_lines, self.on_lines)
            if (factor := cholesky.factor_of(self._symmetric(self.lines, values)[block])) is None:
                return None
            residuals[block] = cholesky.inverse(factor)
        everything = effects @ residuals @ effects.T
        if (factor := cholesky.factor_of(everything[self._observed_block])) is None:
            return None
        concentration = cholesky.inverse(factor)
        return Implied(values, effects, residuals, everything, concentration, cholesky.log_determinant(factor))


def _renumbered(u: Array, v: Array) -> tuple[Array, Array, Array]:
    """The numbers that occur in either, and both as places among those."""
    occurring = np.union1d(u, v)
    return occurring, occurring.searchsorted(u), occurring.searchsorted(v)


def impossible_values() -> GrewriteError:
    return GrewriteError("no covariance matrix has the values that the model fixes")
