"""One MAG of a PAG, or the reason why a graph with circles is the PAG of nothing (Zhang 2008, Theorem 2)."""

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.base.text import spelled
from grewrite.engine.run import run
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.marks import ARROW, CIRCLES, LINE
from grewrite.graph.mixed import MixedGraph, Origin, edge_text
from grewrite.graph.pairs import NO_PAIRS, PairList, joined
from grewrite.queries.equivalence.extension import NoExtension, extended_edges
from grewrite.queries.library import builtin
from grewrite.queries.offences import offence, offending_v


class NotAPag(GrewriteError):
    def __init__(self, reason: str) -> None:
        advice = "it can still be drawn, compared with `==`, and given to your own rules"
        super().__init__(f"this graph is not the PAG of any model: {reason}", help=advice)
        self.reason = reason


def _require_single_edges(graph: MixedGraph) -> None:
    edges = graph.edge_table
    first, second = joined([edges.of(letter).coordinates() for letter in edges.letters])
    pairs, counts = np.unique(PairList(np.minimum(first, second), np.maximum(first, second)).keys(), return_counts=True)
    if len(repeated := pairs[counts > 1]):
        a, b = (spelled(graph.nodes[node]) for node in divmod(int(repeated[0]), 1 << 32))
        raise NotAPag(f"several edges join {a} and {b}")


def _without_circles(graph: MixedGraph) -> Edges:
    edges = run(builtin("_lone_circles_decided"), graph.edge_table, [])[1]
    undecided = MixedGraph(graph.node_table, Edges(edges.size, {LINE: edges.of(CIRCLES)}))
    try:
        directed = extended_edges(undecided).of(ARROW)
    except NoExtension as failure:
        raise NotAPag(f"its `o-o` edges form a cycle without a chord, near {listed(failure.nodes)}") from None
    arrows = distinct_pairs(ARROW, *joined([edges.of(ARROW).coordinates(), directed.coordinates()]))
    return edges.replaced({CIRCLES: NO_PAIRS, ARROW: arrows})


def _require_pag_of(member: MixedGraph, graph: MixedGraph) -> None:
    true = MixedGraph(graph.node_table, run(builtin("_pag_of_mag"), member.edge_table, [])[1])
    if true.edge_table.same_as(graph.edge_table):
        return
    own = {frozenset(edge[::2]): edge for edge in graph.edges()}
    for edge in true.edges():
        if (stated := own[frozenset(edge[::2])]) != edge:
            raise NotAPag(f"it has {edge_text(stated)}, where its other marks call for {edge_text(edge)}")


def member_of_pag(graph: AnyGraph) -> AnyGraph:
    if "member" not in graph.memo:
        _require_single_edges(graph)
        if v := offending_v(graph, "_circle_behind_head", "has an arrowhead and a circle at an unshielded node"):
            raise NotAPag(v)
        details = graph.details._replace(kind="mag", blocks=())
        member = type(graph)(graph.node_table, _without_circles(graph), details, Origin(graph))
        if found := offence(member, "mag"):
            raise NotAPag(f"once its circles are decided, {found.text}")
        _require_pag_of(member, graph)
        graph.memo["member"] = member
    return graph.memo["member"]


def not_a_pag(graph: MixedGraph) -> str | None:
    try:
        member_of_pag(graph)
    except NotAPag as failure:
        return failure.reason
    return None
