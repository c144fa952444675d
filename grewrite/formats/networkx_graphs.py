"""To and from networkx."""

from typing import Any

from grewrite.base.errors import GrewriteError
from grewrite.formats.listing import roles_by_node
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import is_symmetric
from grewrite.graph.mixed import ROLES, MixedGraph, stated_kind


def builder_of(graph: Any) -> GraphBuilder:
    if not hasattr(graph, "is_directed"):
        raise GrewriteError(f"expected a networkx graph, not {type(graph).__name__}")
    builder, default = GraphBuilder(), "->" if graph.is_directed() else "--"
    builder.state_kind(str(graph.graph.get("kind", "dag")))
    builder.given = tuple(graph.graph.get("given", ()))
    builder.nodes(list(graph))
    for label, attributes in graph.nodes(data=True):
        for role in (role for role in ROLES if str(attributes.get(role)).lower() in ("true", "1", "yes")):
            builder.role(label, role)
        if not isinstance(place := attributes.get("pos", ""), str) and len(place) == 2:
            builder.position(label, *place)
        if "variance" in attributes:
            builder.variance(label, attributes["variance"])
    for a, b, attributes in graph.edges(data=True):
        builder.edge(a, attributes.get("mark", default), b, attributes.get("coefficient"))
    return builder


def converted(graph: MixedGraph) -> Any:
    import networkx  # slow to load

    if graph.has_only_arrows:
        sort = networkx.DiGraph
    elif len(graph.edge_table.letters) == 1 and is_symmetric(graph.edge_table.letters[0]):
        sort = networkx.Graph
    else:
        sort = networkx.MultiDiGraph
    result = sort(kind=stated_kind(graph) or graph.kind, given=graph.given)
    details, roles = graph.details, roles_by_node(graph)
    result.add_nodes_from((label, dict.fromkeys(roles.get(label, ()), True)) for label in graph.nodes)
    networkx.set_node_attributes(result, details.positions, "pos")
    networkx.set_node_attributes(result, details.variances, "variance")
    for edge in graph.edges():
        number = {"coefficient": details.coefficients[edge]} if edge in details.coefficients else {}
        result.add_edge(edge[0], edge[2], mark=edge[1], **number)
    return result
