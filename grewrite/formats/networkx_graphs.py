"""To and from networkx."""

from collections.abc import Sized
from typing import Any

from grewrite.base.errors import GrewriteError
from grewrite.formats.listing import roles_by_node
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import is_symmetric
from grewrite.graph.mixed import ROLES, MixedGraph, stated_kind


def builder_of(graph: Any) -> GraphBuilder:
    if not hasattr(graph, "is_directed"):
        raise GrewriteError(f"expected a networkx graph, not {type(graph).__name__}")
    builder = GraphBuilder()
    builder.state_kind(str(graph.graph.get("kind", "dag")))
    builder.given = tuple(graph.graph.get("given", ()))
    builder.nodes(list(graph))
    for label, attributes in graph.nodes(data=True):
        for role in ROLES:
            if str(attributes.get(role)).lower() in ("true", "1", "yes"):
                builder.role(label, role)
        if _is_a_point(attributes.get("pos")):
            builder.position(label, *attributes["pos"])
        if "variance" in attributes:
            builder.variance(label, attributes["variance"])
    usual_mark = "->" if graph.is_directed() else "--"
    for a, b, attributes in graph.edges(data=True):
        builder.edge(a, attributes.get("mark", usual_mark), b, attributes.get("coefficient"))
    return builder


def _is_a_point(value: Any) -> bool:
    """Others use `pos` for a text, a rank or a place in space."""
    return isinstance(value, Sized) and not isinstance(value, str) and len(value) == 2


def converted(graph: MixedGraph) -> Any:
    import networkx  # slow to load

    if graph.has_only_arrows:
        sort = networkx.DiGraph
    elif len(graph.edge_table.letters) == 1 and is_symmetric(graph.edge_table.letters[0]):
        sort = networkx.Graph
    else:
        sort = networkx.MultiDiGraph
    result = sort(kind=stated_kind(graph) or graph.kind, given=graph.given)
    details = graph.details
    roles = roles_by_node(graph)
    result.add_nodes_from((label, dict.fromkeys(roles.get(label, ()), True)) for label in graph.nodes)
    networkx.set_node_attributes(result, details.positions, "pos")
    networkx.set_node_attributes(result, details.variances, "variance")
    for edge in graph.edges():
        number = {"coefficient": details.coefficients[edge]} if edge in details.coefficients else {}
        result.add_edge(edge[0], edge[2], mark=edge[1], **number)
    return result
