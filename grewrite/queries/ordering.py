"""`order`: the nodes, causes first."""

from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import topological_order
from grewrite.graph.results import NodeSet
from grewrite.queries import reading
from grewrite.queries.stating import require_acyclic


def order(graph: MixedGraph) -> NodeSet:
    """For a graph that stands for many, an order of one of them."""
    member = reading.member_of(graph) if kind_named(graph.kind).has_members else graph
    require_acyclic(member)
    return NodeSet(graph.node_table.named(topological_order(member.edge_table)))
