"""Adjacency matrices in ggm's two codings. Rows are tails, and columns heads."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import ARROW, DASHED, LINE, is_symmetric
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label

# What an arrow, a dashed edge and a line each add to an entry. In both, opposite arrows also mean a line.
CODINGS = {"ggm": {ARROW: 1, DASHED: 100, LINE: 10}, "marchetti": {ARROW: 1, DASHED: 2, LINE: 1}}
_GGM_CODES = (0, 1, 10, 11, 100, 101, 110, 111)


class BadEntry(GrewriteError):
    row = 0


def adjacency_matrix(graph: MixedGraph, coding: str = "ggm") -> Matrix:
    if coding not in CODINGS:
        raise GrewriteError(f"there is no coding called {code(coding)}", help=f"the codings are {listed(CODINGS)}")
    if set(graph.edge_table.letters) - CODINGS[coding].keys():
        advice = "JSON, .dag, dagitty, DOT and CSV edge lists have them"
        raise GrewriteError(f"the {coding} coding has no circle marks", help=advice)
    size = len(graph.node_table)
    limits.MEMORY.check(4 * size * size, f"a matrix of {size:,} nodes would take")
    values = np.zeros((size, size), np.uint8)
    for letter, first, second in graph.edge_table.chunks():
        values[first, second] += CODINGS[coding][letter]
        if is_symmetric(letter):
            values[second, first] += CODINGS[coding][letter]
    read_back = _decoded(values, graph.nodes)
    read_back.kind = graph.details.kind
    if not read_back.build_edges().same_as(graph.edge_table):
        raise GrewriteError(f"the {coding} coding cannot tell apart the edges that join one pair of this graph")
    return Matrix(graph.nodes, graph.nodes, values, f"adjacency matrix ({coding} coding; rows are causes)")


def from_matrix(values: NDArray[Any], labels: Sequence[Label], weights: bool = False) -> GraphBuilder:
    """The coding is told by the entries: the two agree wherever they share a code."""
    if len(set(labels)) < len(labels):
        raise GrewriteError(f"the matrix names {code(next(n for n in labels if labels.count(n) > 1))} twice")
    if not weights:
        return _decoded(values, labels)
    builder = GraphBuilder()
    builder.nodes(labels)
    for row, column in np.argwhere(values).tolist():
        builder.edge(labels[row], "->", labels[column], float(values[row, column]))
    return builder


def _decoded(values: NDArray[Any], labels: Sequence[Label]) -> GraphBuilder:
    rows, columns = (ends.astype(np.int32) for ends in values.nonzero())
    entry, opposite = values[rows, columns], values[columns, rows]

    def refuse(wrong: NDArray[np.bool_], complaint: str, advice: str) -> None:
        for at in wrong.nonzero()[0][:1]:
            cell = f"the entry for {code(labels[rows[at]])}, {code(labels[columns[at]])} is {entry[at]:g}"
            error = BadEntry(f"{cell}, {complaint}", help=advice)
            error.row = int(rows[at])
            raise error

    numbers = "if the entries are coefficients, load the matrix `as weights`"
    diagonal = "load an edge matrix `as transposed`" if (values.diagonal() == 1).all() else "put 0 on the diagonal"
    refuse(rows == columns, "and a node has no edge to itself", diagonal)
    marchetti = bool(np.isin(entry, (2, 3)).any()) and not np.isin(entry, _GGM_CODES[2:]).any()
    refuse(~np.isin(entry, range(4) if marchetti else _GGM_CODES), "which is not a code for an edge", numbers)
    unit = CODINGS["marchetti" if marchetti else "ggm"][DASHED]
    dashed, line, arrow = _parts(entry, unit)
    dashed_back, line_back, arrow_back = _parts(opposite, unit)
    unmatched = (dashed != dashed_back) | (line != line_back)
    refuse(unmatched, "but the opposite entry does not match", f"{numbers}; these codings have no circle marks")
    builder = GraphBuilder()
    builder.nodes(labels)
    for mark, chosen in (("->", arrow & ~arrow_back), ("<->", dashed), ("--", line)):
        builder.edges(mark, rows[chosen], columns[chosen])
    builder.mutual.append((rows[arrow & arrow_back], columns[arrow & arrow_back]))
    return builder


def _parts(entries: NDArray[Any], dashed_unit: int) -> tuple[NDArray[np.bool_], ...]:
    rest = entries % dashed_unit
    return entries >= dashed_unit, rest >= 10, rest % 10 == 1


def write_ggm(graph: MixedGraph) -> Iterator[str]:
    return adjacency_matrix(graph, "ggm").table(",")


def write_marchetti(graph: MixedGraph) -> Iterator[str]:
    return adjacency_matrix(graph, "marchetti").table(",")
