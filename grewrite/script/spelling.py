"""A script spells every node as a name, but a graph from Python may have integers."""

from typing import Any

from grewrite.graph.nodes import Nodes
from grewrite.syntax.tree import Declaration, NamedEdge


class Spelling:
    """From names to the labels of some nodes. Any other name stays as it is."""

    def __init__(self, nodes: Nodes) -> None:
        self._nodes = nodes

    def label(self, name: str) -> Any:
        node = self._nodes.by_name.get(name)
        return name if node is None else self._nodes.labels[node]

    def edge(self, edge: NamedEdge) -> NamedEdge:
        a, mark, b = edge
        return self.label(a), mark, self.label(b)

    def declaration(self, stated: Declaration) -> Declaration:
        if self._nodes.by_name is self._nodes.index:  # every label is a name
            return stated
        label, edge = self.label, self.edge
        return stated._replace(
            nodes=list(map(label, stated.nodes)),
            edges=list(map(edge, stated.edges)),
            coefficients=[(edge(each), value) for each, value in stated.coefficients],
            variances=[(label(name), value) for name, value in stated.variances],
            roles=[(label(name), role) for name, role in stated.roles],
            positions=[(label(name), x, y) for name, x, y in stated.positions],
            factors=list(map(label, stated.factors)),
            facts=[(relation, list(map(label, names))) for relation, names in stated.facts],
            fixed=[(edge(each), value) for each, value in stated.fixed],
            equal=list(map(edge, stated.equal)),
            given=list(map(label, stated.given)),
        )
