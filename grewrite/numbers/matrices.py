"""The matrix behind each graph."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code, did_you_mean, listed
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids, ids_of
from grewrite.graph.results import names_text
from grewrite.numbers.sweeps import Array
from grewrite.numbers.system import Induced, LinearSystem
from grewrite.queries import sets
from grewrite.queries.applying import recipe
from grewrite.queries.library import builtin

SINGLE_MATRICES = ("cov", "con", "reg", "blockcon")
SWEEPS = ("swt", "swp")
_QUERIES = (*SINGLE_MATRICES, "summary", "cud", *SWEEPS)


class Block(NamedTuple):
    title: str
    rows: Ids
    columns: Ids
    values: Array
    mark: str  # of the edge that an entry stands for

    def sorted(self) -> "Block":
        rows, columns = np.argsort(self.rows), np.argsort(self.columns)
        return self._replace(
            rows=self.rows[rows], columns=self.columns[columns], values=self.values[np.ix_(rows, columns)]
        )


def arguments(graph: MixedGraph, query: str, asked: Sequence[Ids], given: Ids | None) -> tuple[Ids, Ids]:
    """S and C, with the defaults and checks of the graph's own query."""
    if query not in _QUERIES:
        advice = did_you_mean(query, _QUERIES) or f"there is one behind {listed(_QUERIES)}"
        raise GrewriteError(f"there is no parameter matrix behind {code(query)}", help=advice)
    if query in SWEEPS:
        if given is not None:
            raise GrewriteError(f"{code(query)} takes nothing after a bar")
        return np.unique(asked[0]) if asked else sets.every_node(graph), NO_IDS
    made, conditioned = recipe(graph, builtin("cov"), asked, given)
    return ids_of(made.sets[0]), np.unique(conditioned)


def blocks(system: LinearSystem, query: str, asked: Ids, given: Ids) -> list[Block]:
    """One matrix; or for `summary`, the coefficients, the residual covariances and the concentrations."""
    if query in SWEEPS:
        return [_swept(system, query, asked)]
    induced = Induced(system, asked, given)
    conditioned = (*system.graph.context, *system.graph.node_table.named(given))
    condition = f" given {names_text(conditioned)}" if conditioned else ""
    if query in SINGLE_MATRICES:
        return [_single(induced, query, given, condition).sorted()]
    u, v = induced.u, induced.v
    coefficients = np.hstack((system.identity(len(u)) - induced.G_uu, -induced.G_uv))
    return [
        Block(f"equations{condition}", u, induced.nodes, coefficients, "->").sorted(),
        Block("covariance matrix of the residuals", u, u, induced.Psi, "<->").sorted(),
        Block("concentration matrix of the nodes without an equation", v, v, induced.Con_vv, "--").sorted(),
    ]


def _single(induced: Induced, query: str, given: Ids, condition: str) -> Block:
    nodes = induced.nodes
    if query == "cov":
        return Block(f"covariance matrix{condition}", nodes, nodes, induced.covariance(), "<->")
    if query == "con":
        return Block(f"concentration matrix{condition}", nodes, nodes, induced.concentration()[:, : len(nodes)], "--")
    if query == "reg":
        title, values = "regression coefficients of each row on the columns", induced.regression()
    else:
        title, values = "the concentration matrix in the conditioned columns", induced.concentration()[:, len(nodes) :]
    hint = "" if len(given) else f", of which there are none: write `{query} Y | X`"
    return Block(title + hint, nodes, given, values, "->")


def _swept(system: LinearSystem, query: str, swept: Ids) -> Block:
    everything = sets.every_node(system.graph)
    on = "all nodes" if len(swept) == len(everything) else names_text(system.graph.node_table.named(swept)) or "nothing"
    if query == "swt":
        return Block(f"triangular matrix swept on {on}", everything, everything, system.swept(swept), "->")
    return Block(f"covariance matrix swept on {on}", everything, everything, _swept_covariance(system, swept), "<->")


def _swept_covariance(system: LinearSystem, swept: Ids) -> Array:
    """Put together from its parts, so that structural zeros are exact."""
    size = len(system.graph.nodes)
    rest = Induced(system, sets.without(sets.every_node(system.graph), swept), swept)
    matrix = system.zeros(size, size)
    matrix[np.ix_(rest.nodes, rest.nodes)] = rest.covariance()
    matrix[np.ix_(rest.nodes, swept)] = coefficients = rest.regression()
    matrix[np.ix_(swept, rest.nodes)] = coefficients.T
    matrix[np.ix_(swept, swept)] = -Induced(system, swept, NO_IDS).concentration()
    return matrix
