"""`numeric`: the matrices for a model's own numbers."""

from collections.abc import Sequence

import numpy as np

from grewrite.base.errors import GrewriteError
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids, Mask
from grewrite.numbers.matrices import Block, arguments, blocks
from grewrite.numbers.parameters import linear_system
from grewrite.numbers.reports import Equations, ParameterMatrix
from grewrite.numbers.sweeps import ZeroPivot
from grewrite.numbers.system import LinearSystem
from grewrite.queries.applying import induced

_NUDGE = 1e-5


def _computed(system: LinearSystem, query: str, asked: Ids, given: Ids) -> list[Block]:
    try:
        with np.errstate(all="ignore"):
            found = blocks(system, query, asked, given)
        if all(np.isfinite(block.values).all() for block in found):
            return found
    except ZeroPivot:
        pass
    raise GrewriteError("the model's variances are too far apart for floating point", help="rescale the variables")


def numeric(graph: MixedGraph, query: str, asked: Sequence[Ids], given: Ids | None) -> ParameterMatrix | Equations:
    """An entry that has cancelled is told from one that is merely small by nudging every parameter: it then
    grows by orders of magnitude, while a structural zero stays exactly zero."""
    nodes, conditioned = arguments(graph, query, asked, given)
    system, generator = linear_system(graph, "numeric"), np.random.default_rng(0)
    factors = iter((1 + _NUDGE * generator.uniform(-1, 1, len(system.coefficients) + len(system.residuals))).tolist())
    # The residuals of full lines come from an inverse, whose own zeros would not survive a nudge.
    nudged = system.mapped(lambda value: value * next(factors), 1.0)
    nudged = nudged._replace(residuals=system.residuals) if graph.details.concentrations else nudged
    both = (_computed(each, query, nodes, conditioned) for each in (system, nudged))
    matrices = [
        _matrix(graph, block, np.abs(block.values) < 1e-13 / _NUDGE * np.abs(other.values))
        for block, other in zip(*both, strict=True)
    ]
    if graph.details.concentrations:
        _clear_round_off(graph, query, nodes, conditioned, matrices)
    return Equations(*matrices) if len(matrices) > 1 else matrices[0]


def _matrix(graph: MixedGraph, block: Block, cancelled: Mask) -> ParameterMatrix:
    rows, columns, values = (graph.node_table.named(block.rows), graph.node_table.named(block.columns), block.values)
    if block.mark != "->":
        values, cancelled = (values + values.T) / 2, cancelled | cancelled.T
    matrix = ParameterMatrix(rows, columns, np.where(cancelled, 0, values) + 0.0, block.title)
    cells = np.argwhere(cancelled if block.mark == "->" else np.tril(cancelled, -1)).tolist()
    matrix.cancellations = [(columns[column], block.mark, rows[row]) for row, column in cells]
    return matrix


def _clear_round_off(
    graph: MixedGraph, query: str, asked: Ids, given: Ids, matrices: Sequence[ParameterMatrix]
) -> None:
    """With full lines, zeros arise by inverting an inverse. The graph says where they are."""
    if query in ("cov", "con", "reg", "blockcon"):
        (matrix,), result = matrices, induced(graph, query, [asked], given)
        cells = np.ix_(result.node_table.ids(matrix.rows), result.node_table.ids(matrix.columns))
        matrix.values[result.edge_matrix()[cells] == 0] = 0
        matrix.cancellations = ()
