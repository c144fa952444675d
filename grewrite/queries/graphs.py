"""The built-in queries that are one transform each, and the graphs that each accepts."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import ARROW, BACK, LINE, Edges, distinct_pairs
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import FrozenDict, MixedGraph
from grewrite.graph.order import directed_cycle, topological_order
from grewrite.graph.pairs import Ids
from grewrite.queries import extension, reading, sets
from grewrite.queries.applying import apply
from grewrite.queries.library import builtin


def _without_selection(graph: AnyGraph, query: str) -> AnyGraph:
    if graph.details.selected:
        raise GrewriteError(
            f"`admg` cannot condition, and the model selects on {listed(graph.details.selected)}",
            help="`summary` is the same graph with a conditioning set",
        )
    return reading.for_structure(graph, query)


def _with_lost_lines(graph: AnyGraph, query: str) -> AnyGraph:
    """A cycle in a ribbonless graph lies above what was conditioned on. A loop `i -- i` says so again."""
    graph = reading.for_structure(graph, query)
    if graph.kind != "ribbonless" or not directed_cycle(graph.edge_table):
        return graph
    above = sets.without(sets.every_node(graph), topological_order(graph.edge_table, BACK))
    arrows, dashed, lines = graph.edge_table.pairs
    ends = (np.concatenate((end, above)) for end in lines.coordinates())
    edges = Edges(len(graph.node_table), arrows, dashed, distinct_pairs(LINE, *ends))
    return type(graph)(graph.node_table, edges, graph.details)


def _a_dag(graph: AnyGraph, query: str) -> AnyGraph:
    if kind_named(graph.kind).criterion == "extension":
        return extension.extension(graph)
    reading.require_only(graph, query, [ARROW])
    return graph


def _partly_directed(graph: AnyGraph, query: str) -> AnyGraph:
    if graph.kind in ("lwf", "amp"):
        raise reading.refusal(graph, query, "its lines are not arrows of unknown direction")
    reading.require_only(graph, query, [ARROW, LINE])
    return graph


# For each query: the graph to run its rules on, or a refusal.
_ACCEPTS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(("cov", "con", "reg", "blockcon"), reading.for_independence),
    **dict.fromkeys(("moral", "ribbonless"), reading.for_structure),
    "complete": lambda graph, _: graph,
    "ancestor": reading.for_arrows,
    "admg": _without_selection,
    **dict.fromkeys(("summary", "mag"), _with_lost_lines),
    "essential": _a_dag,
    "meek": lambda graph, query: extension.informed(_partly_directed(graph, query)),
    "do": lambda graph, query: reading.for_causes(graph, query, lines=True),
}


def accepted(graph: AnyGraph, query: str, asked: Sequence[Ids]) -> AnyGraph:
    if query == "do" and not asked:
        raise GrewriteError("`do` needs the nodes to intervene on", help="as in `do X`")
    if query == "moral" and not asked:  # the same for all equivalent DAGs
        return reading.for_independence(graph, query)
    return _ACCEPTS[query](graph, query)


def induced(graph: AnyGraph, query: str, asked: Sequence[Ids] = (), given: Ids | None = None) -> AnyGraph:
    found = apply(accepted(graph, query, asked), builtin(query), asked, given)
    if query == "meek" and (cycle := directed_cycle(found.edge_table)):
        forced = listed(graph.nodes[node] for node in cycle)
        raise extension.NoExtension(f"no DAG extends this graph: Meek's rules force a cycle through {forced}")
    if query in ("admg", "do") and graph.kind == "ribbonless":  # it may still have cycles, and arrowheads at lines
        found = found.with_details(kind="ribbonless")
    return _with_remaining_numbers(found, graph) if query == "do" else found


def _with_remaining_numbers(result: AnyGraph, model: MixedGraph) -> AnyGraph:
    if not model.details.coefficients and not model.details.variances:
        return result
    remaining = set(result.edges())
    kept = FrozenDict({edge: value for edge, value in model.details.coefficients.items() if edge in remaining})
    return result.with_details(coefficients=kept, variances=model.details.variances)


def extend(graph: AnyGraph) -> AnyGraph:
    return extension.extend(_partly_directed(graph, "extend"))
