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

QUERIES = ("cov", "con", "reg", "blockcon", "summary", "cud", "swt", "swp")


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
    if query not in QUERIES:
        advice = did_you_mean(query, QUERIES) or f"there is one behind {listed(QUERIES)}"
        raise GrewriteError(f"there is no parameter matrix behind {code(query)}", help=advice)
    if query in ("swt", "swp"):
        if given is not None:
            raise GrewriteError(f"{code(query)} takes nothing after a bar")
        return np.unique(asked[0]) if asked else sets.every_node(graph), NO_IDS
    made, conditioned = recipe(graph, builtin("cov"), asked, given)
    return ids_of(made.sets[0]), np.unique(conditioned)


def blocks(system: LinearSystem, query: str, asked: Ids, given: Ids) -> list[Block]:
    """One matrix; or for `summary`, the coefficients, the residual covariances and the concentrations."""
    everything, named = sets.every_node(system.graph), system.graph.node_table.named
    if query in ("swt", "swp"):
        on = "all nodes" if len(asked) == len(everything) else names_text(named(asked)) or "nothing"
        title = f"{'triangular' if query == 'swt' else 'covariance'} matrix swept on {on}"
        values = system.swept(asked) if query == "swt" else _swept_covariance(system, asked)
        return [Block(title, everything, everything, values, "->" if query == "swt" else "<->")]
    induced = Induced(system, asked, given)
    nodes, conditioned = induced.nodes, (*system.graph.context, *named(given))
    condition = f" given {names_text(conditioned)}" if conditioned else ""
    hint = "" if len(given) else f", of which there are none: write `{query} Y | X`"
    if query == "cov":
        found = [Block(f"covariance matrix{condition}", nodes, nodes, induced.covariance(), "<->")]
    elif query == "con":
        found = [
            Block(f"concentration matrix{condition}", nodes, nodes, induced.concentration()[:, : len(nodes)], "--")
        ]
    elif query == "reg":
        found = [
            Block(f"regression coefficients of each row on the columns{hint}", nodes, given, induced.regression(), "->")
        ]
    elif query == "blockcon":
        found = [
            Block(
                f"the concentration matrix in the conditioned columns{hint}",
                nodes,
                given,
                induced.concentration()[:, len(nodes) :],
                "->",
            )
        ]
    else:
        coefficients = np.hstack((system.identity(len(induced.u)) - induced.G_uu, -induced.G_uv))
        found = [
            Block(f"equations{condition}", induced.u, nodes, coefficients, "->"),
            Block("covariance matrix of the residuals", induced.u, induced.u, induced.Psi, "<->"),
            Block("concentration matrix of the nodes without an equation", induced.v, induced.v, induced.Con_vv, "--"),
        ]
    return [block.sorted() for block in found]


def _swept_covariance(system: LinearSystem, swept: Ids) -> Array:
    """Put together from its parts, so that structural zeros are exact."""
    size = len(system.graph.nodes)
    rest = Induced(system, sets.without(sets.every_node(system.graph), swept), swept)
    matrix, coefficients = system.zeros(size, size), rest.regression()
    matrix[np.ix_(rest.nodes, rest.nodes)] = rest.covariance()
    matrix[np.ix_(rest.nodes, swept)], matrix[np.ix_(swept, rest.nodes)] = coefficients, coefficients.T
    matrix[np.ix_(swept, swept)] = -Induced(system, swept, NO_IDS).concentration()
    return matrix
