"""`extend`: one member of the class that a graph stands for."""

from grewrite.graph.builder import AnyGraph
from grewrite.queries import reading
from grewrite.queries.equivalence.extension import extension
from grewrite.queries.working import source_of


def extend(graph: AnyGraph) -> AnyGraph:
    if graph.kind == "pag":
        return reading.member_of(graph)
    member = extension(reading.for_rules(graph, "meek", "extend"))
    return member.with_details(source=source_of(graph, member))
