"""A model's numbers as a linear system, checked."""

from collections.abc import Iterator

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.graph.marks import DASHED, LINE
from grewrite.graph.mixed import Edge, MixedGraph, edge_text
from grewrite.graph.order import components
from grewrite.graph.pairs import Ids
from grewrite.numbers.sweeps import Array
from grewrite.numbers.system import LinearSystem, Pair
from grewrite.queries import reading

_COPIES = 3  # of a block, that are alive while it is factored
_ROUND_OFF = 1e-13  # a pivot that is a smaller share of its diagonal entry is zero


def require_linear(graph: MixedGraph, query: str) -> None:
    reading.require(graph, query, "mixed")
    has_numbers_for_lines = bool(graph.details.concentrations) and query != "symbolic"
    if graph.edge_table.has(LINE) and not has_numbers_for_lines:
        raise reading.refusal(graph, query, "a full line has no coefficient, unless `fit` has estimated it")


def groups(graph: MixedGraph, letter: int) -> Iterator[Ids]:
    """The sets of two or more nodes that edges of one letter connect."""
    if graph.edge_table.has(letter):
        label = components(graph.edge_table, letter)
        order = np.argsort(label, kind="stable").astype(np.int32)
        yield from (group for group in np.split(order, np.flatnonzero(np.diff(label[order])) + 1) if len(group) > 1)


def _block_of(values: dict[Pair, float], graph: MixedGraph, group: Ids, letter: int) -> Array:
    limits.MEMORY.check(8 * _COPIES * len(group) ** 2, f"the residuals of {len(group):,} connected nodes would take")
    block = np.zeros((len(group), len(group)))
    for row, node in enumerate(group.tolist()):
        partners = [node, *graph.edge_table.adjacency.along(node, letter).tolist()]
        block[row, group.searchsorted(partners)] = [values[min(node, other), max(node, other)] for other in partners]
    return block


def linear_system(graph: MixedGraph, query: str) -> LinearSystem:
    if "linear system" not in graph.memo:
        require_linear(graph, query)
        graph.memo["linear system"] = _checked(graph, query)
    return graph.memo["linear system"]


def _stated_numbers(graph: MixedGraph, query: str) -> dict[Edge, float]:
    details = graph.details
    stated = {
        **{edge: value for edge, value in details.fixed.items() if edge[0] != edge[2]},
        **details.coefficients,
        **details.concentrations,
    }
    if missing := [edge for edge in graph.edges() if edge not in stated]:
        raise GrewriteError(
            f"{code(query)} needs a number for every edge, and there is none for {listed(map(edge_text, missing))}",
            help="write it as in `Y ~ 0.5*X` or `A ~~ 0.2*B`, estimate it with `fit`, or use `symbolic`",
        )
    if not details.has_numbers:
        raise GrewriteError(
            f"{code(query)} needs the variances, and this result could not keep those of its model",
            help="ask the model itself, as in `numeric cov S | C`; or `fit` the result",
        )
    return stated


def _checked(graph: MixedGraph, query: str) -> LinearSystem:
    details, index = graph.details, graph.node_table.index
    values: dict[str, dict[Pair, float]] = {"->": {}, "<->": {}, "--": {}}
    for (a, mark, b), value in _stated_numbers(graph, query).items():
        values[mark][index[a], index[b]] = value
    residuals = values["<->"]
    for node, label in enumerate(graph.nodes):
        residuals[node, node] = variance = details.variances.get(label, details.fixed.get((label, "<->", label), 1.0))
        if variance <= 0:
            raise GrewriteError(f"the residual variance of {code(label)} is {variance:g}, and must be positive")
    for group in groups(graph, DASHED):
        _require_positive_definite(_block_of(residuals, graph, group, DASHED), graph, group, "residual covariance")
    for group in groups(graph, LINE):  # these nodes have no parents, so their residuals are themselves
        block = _block_of({(node, node): 0.0 for node in group.tolist()} | values["--"], graph, group, LINE)
        _require_positive_definite(block, graph, group, "concentration")
        for (row, column), value in np.ndenumerate(np.linalg.inv(block)):
            if row <= column:
                residuals[int(group[row]), int(group[column])] = float(value)
    return LinearSystem(graph, values["->"], residuals)


def _require_positive_definite(block: Array, graph: MixedGraph, group: Ids, what: str) -> None:
    try:
        if (np.linalg.cholesky(block).diagonal() ** 2 > _ROUND_OFF * block.diagonal()).all():
            return
    except np.linalg.LinAlgError:
        pass
    raise GrewriteError(
        f"the {what} matrix of {listed(graph.node_table.named(group))} is not positive definite",
        help="make the covariances smaller, or the variances larger, as in `A ~~ 2*A`",
    )
