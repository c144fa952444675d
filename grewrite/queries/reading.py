"""Which queries apply to which kind of graph. One that does not apply is refused by name."""

from collections.abc import Collection

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.graph.builder import AnyGraph, cycle_error
from grewrite.graph.edges import ARROW, BACK, DASHED, LINE, MARKS, Edges, distinct_pairs
from grewrite.graph.kinds import KINDS, UNSTATED, Criterion, check_kind, kind_named, require_known
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import components, directed_cycle
from grewrite.queries.ancestry import dashed_from_ancestor
from grewrite.queries.extension import extension


def a_kind(graph: MixedGraph) -> str:
    title = kind_named(graph.kind).title
    return f"{'an' if title[0] in 'aeiouAL' else 'a'} {title}"


def refusal(graph: MixedGraph, query: str, advice: str | None = None) -> GrewriteError:
    return GrewriteError(
        f"{code(query)} does not apply to {a_kind(graph)} (kind {code(graph.kind)})",
        help=advice or "ask it of the model that this graph came from",
    )


def for_arrows(graph: AnyGraph, query: str) -> AnyGraph:
    """The graph, unless its kind gives its edges no reading as a model."""
    if kind_named(graph.kind).criterion == "none":
        raise refusal(graph, query)
    return graph


def head_at_line(graph: MixedGraph) -> int | None:
    """A node where an arrowhead meets a full line: the place where the readings of a graph part."""
    if not graph.edge_table.has(LINE):
        return None
    degrees = np.diff(graph.edge_table.adjacency.offsets).reshape(-1, 4)
    found = ((degrees[:, LINE] > 0) & (degrees[:, BACK] + degrees[:, DASHED] > 0)).nonzero()[0]
    return int(found[0]) if len(found) else None


def require_acyclic(graph: MixedGraph) -> None:
    # A model is checked when it is built; a result can be anything.
    if (graph.origin or graph.kind not in KINDS or graph.kind == "ribbonless") and "acyclic" not in graph.memo:
        if cycle := directed_cycle(graph.edge_table):
            raise cycle_error([graph.nodes[node] for node in cycle])
        graph.memo["acyclic"] = True


def criterion(graph: MixedGraph, query: str) -> Criterion:
    """How separation is read off this graph."""
    if "criterion" not in graph.memo:
        found = kind_named(for_arrows(graph, query).kind).criterion
        if graph.kind != "ribbonless":
            require_acyclic(graph)
            if found == "m" and (node := head_at_line(graph)) is not None:
                raise GrewriteError(
                    f"{code(query)} needs to know the graph's kind: an arrowhead meets a full line at "
                    f"{code(graph.nodes[node])}, and the kinds read that differently",
                    help="say `use NAME as KIND` (the first model is `main`), or `graph.as_kind(KIND)` in Python, "
                    "with `essential`, `lwf`, `amp` or `ribbonless`",
                )
        if found in ("lwf", "amp"):
            _require_chain_graph(graph)
        graph.memo["criterion"] = found
    return graph.memo["criterion"]


def for_independence(graph: AnyGraph, query: str) -> AnyGraph:
    """A graph with the same independencies, in which m-separation finds them."""
    found = criterion(graph, query)
    if found == "extension":
        return extension(graph)
    if found != "m":
        raise refusal(graph, query, "`dsep` reads chain graphs; ask other queries of the model itself")
    return graph


def for_structure(graph: AnyGraph, query: str) -> AnyGraph:
    """The graph, if the answer may depend on the direction of each of its edges."""
    if criterion(graph, query) == "extension" and graph.edge_table.has(LINE):
        raise refusal(graph, query, "its DAGs give different answers; `extend` picks one of them")
    return graph if criterion(graph, query) == "extension" else for_independence(graph, query)


def for_causes(graph: AnyGraph, query: str, lines: bool = False) -> AnyGraph:
    """The graph, if its arrows can be read as direct causes and its dashed edges as confounding."""
    causal = graph.kind in (*UNSTATED, "ancestor", "summary", "ribbonless") or graph.kind not in KINDS
    if not causal:
        raise refusal(graph, query, "its edges do not stand for causes; ask it of a DAG or an ADMG")
    if not lines and (graph.given or graph.edge_table.has(LINE)):
        raise refusal(graph, query, "it has full lines, or is conditional; mark `selected` nodes in a DAG instead")
    require_acyclic(graph)
    return for_structure(graph, query)


def require_only(graph: MixedGraph, query: str, kinds: Collection[int]) -> None:
    for_arrows(graph, query)
    for kind in (DASHED, LINE):
        if kind not in kinds and graph.edge_table.has(kind):
            raise refusal(graph, query, f"it needs a graph without `{MARKS[kind]}` edges")
    require_acyclic(graph)


def as_kind(graph: AnyGraph, kind: str) -> AnyGraph:
    require_known(kind)
    check_kind(kind, graph.edge_table)
    stated = graph.with_details(kind=None if kind in UNSTATED else kind)
    if kind != "ribbonless":
        require_acyclic(graph)
    if kind in ("lwf", "amp"):
        _require_chain_graph(stated)
    if kind in ("mag", "summary") and (node := head_at_line(graph)) is not None:
        raise GrewriteError(f"this is not {a_kind(stated)}: an arrowhead meets a line at {code(graph.nodes[node])}")
    if kind == "mag" and (offence := dashed_from_ancestor(graph)):
        raise GrewriteError(f"this is not {a_kind(stated)}: {offence}")
    return stated


def _require_chain_graph(graph: MixedGraph) -> None:
    """With each set of nodes that lines connect taken as one, the arrows must have no cycle."""
    if graph.details.blocks or not graph.edge_table.has(LINE):
        return
    block = components(graph.edge_table, LINE)
    tails, heads = graph.edge_table.pairs[ARROW].coordinates()
    if cycle := directed_cycle(Edges(len(block), distinct_pairs(ARROW, block[tails], block[heads]))):
        node = graph.nodes[tails[(block[tails] == cycle[0]) & np.isin(block[heads], cycle)][0]]
        raise GrewriteError(f"this is not a chain graph: arrows and lines lead from {code(node)} back to it")
