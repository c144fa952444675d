"""A category with more than two levels, as several nodes of a linear model."""

from collections.abc import Sequence
from itertools import combinations, product

from grewrite.base.errors import GrewriteError, code
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import BACK, LINE
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.numbers.moments import Variable


def with_dummies(graph: MixedGraph, variables: Sequence[Variable]) -> MixedGraph:
    """Each dummy has the edges of its category, and a covariance with its other dummies."""
    dummies: dict[Label, list[Label]] = {}
    for variable in variables:
        if variable.is_dummy:
            dummies.setdefault(variable.node, []).append(variable.name)
    for label, names in dummies.items():
        _require_a_free_cause(graph, label, names)
    parts = {label: dummies.get(label, [label]) for label in graph.nodes}
    builder, details = GraphBuilder(), graph.details
    builder.kind = "cyclic" if graph.kind == "cyclic" else None
    builder.nodes([name for names in parts.values() for name in names])
    builder.edge_list([edge for a, mark, b in graph.edges() for edge in product(parts[a], [mark], parts[b])])
    builder.edge_list([(a, "<->", b) for names in dummies.values() for a, b in combinations(names, 2)])
    return builder.build(MixedGraph).with_details(latent=details.latent, fixed=details.fixed, equal=details.equal)


def _require_a_free_cause(graph: MixedGraph, label: Label, dummies: Sequence[Label]) -> None:
    subject = f"{code(label)} is a category with {len(dummies) + 1} levels"
    advice = "`test` takes it; or if its levels are numbers on a scale, mark it `continuous`"
    index, node = graph.edge_table.adjacency, graph.node_table.id(label)
    if len(index.along(node, BACK)) or len(index.along(node, LINE)):
        raise GrewriteError(f"{subject}, so it cannot be a response in a linear model", help=advice)
    tied = (edge for tie in graph.details.equal for edge in tie)
    is_constrained = any(label in (a, b) for a, _, b in (*graph.details.fixed, *tied))
    if is_constrained or any(name in graph.node_table.index for name in dummies):
        raise GrewriteError(f"{subject}, so its edges have no one number to fix or to tie", help=advice)
