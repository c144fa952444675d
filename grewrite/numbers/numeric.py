"""`numeric`: the matrices for a model's own numbers."""

from collections.abc import Sequence

import numpy as np

from grewrite.base.errors import GrewriteError
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.numbers.matrices import SINGLE_MATRICES, Block, arguments, blocks
from grewrite.numbers.parameters import linear_system
from grewrite.numbers.reports import Equations, ParameterMatrix
from grewrite.numbers.sweeps import ZeroPivot
from grewrite.numbers.system import LinearSystem
from grewrite.queries.applying import induced

# An entry that has cancelled is told from one that is merely small by nudging every parameter: it then grows by
# orders of magnitude, while a structural zero stays exactly zero.
_NUDGE = 1e-5
_ROUND_OFF = 1e-13  # what is left of terms that cancel, as a share of their size


def _computed(system: LinearSystem, query: str, asked: Ids, given: Ids) -> list[Block]:
    try:
        with np.errstate(all="ignore"):
            found = blocks(system, query, asked, given)
        if all(np.isfinite(block.values).all() for block in found):
            return found
    except ZeroPivot:
        pass
    raise GrewriteError("the model's variances are too far apart for floating point", help="rescale the variables")


def _nudged(system: LinearSystem) -> LinearSystem:
    count = len(system.coefficients) + len(system.residuals)
    factors = iter((1 + _NUDGE * np.random.default_rng(0).uniform(-1, 1, count)).tolist())
    nudged = system.mapped(lambda value: value * next(factors), 1.0)
    # The residuals of full lines come from an inverse, whose own zeros would not survive a nudge.
    return nudged._replace(residuals=system.residuals) if system.graph.details.concentrations else nudged


def numeric(graph: MixedGraph, query: str, asked: Sequence[Ids], given: Ids | None) -> ParameterMatrix | Equations:
    nodes, conditioned = arguments(graph, query, asked, given)
    system = linear_system(graph, "numeric")
    exact, nudged = (_computed(each, query, nodes, conditioned) for each in (system, _nudged(system)))
    matrices = [_matrix(graph, *both) for both in zip(exact, nudged, strict=True)]
    if graph.details.concentrations and query in SINGLE_MATRICES:
        _clear_round_off(matrices[0], induced(graph, query, [nodes], conditioned))
    return Equations(*matrices) if len(matrices) > 1 else matrices[0]


def _matrix(graph: MixedGraph, block: Block, nudged: Block) -> ParameterMatrix:
    rows, columns = graph.node_table.named(block.rows), graph.node_table.named(block.columns)
    values = block.values
    cancelled = reported = np.abs(values) < _ROUND_OFF / _NUDGE * np.abs(nudged.values)
    if block.mark != "->":
        values = (values + values.T) / 2
        cancelled = cancelled | cancelled.T
        reported = np.tril(cancelled, -1)
    matrix = ParameterMatrix(rows, columns, np.where(cancelled, 0, values) + 0.0, block.title)  # the sum has no -0.0
    matrix.cancellations = [(columns[column], block.mark, rows[row]) for row, column in np.argwhere(reported).tolist()]
    return matrix


def _clear_round_off(matrix: ParameterMatrix, pattern: MixedGraph) -> None:
    """With full lines, zeros arise by inverting an inverse. The induced graph says where they are."""
    cells = np.ix_(pattern.node_table.ids(matrix.rows), pattern.node_table.ids(matrix.columns))
    matrix.values[pattern.edge_matrix()[cells] == 0] = 0
    matrix.cancellations = ()
