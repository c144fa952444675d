"""What a transform works on."""

from collections.abc import Mapping

from grewrite.engine.formula import Formula
from grewrite.graph.edges import Edges
from grewrite.graph.pairs import Ids, Mask, Pairs


class State:
    """Operators replace its parts and never change them, so a shallow copy is a snapshot."""

    def __init__(
        self, edges: Edges, sets: Mapping[str, Mask], relations: Mapping[str, Ids | Pairs] | None = None
    ) -> None:
        self.size = edges.size
        self.edges = edges
        self.sets = dict(sets)
        self.relations = dict(relations or {})  # as a row of ids for each fact, or as pairs

    def mask(self, nodes: Formula) -> Mask:
        return nodes.mask(self.sets, self.size)

    def snapshot(self) -> "State":
        return State(self.edges, self.sets, self.relations)
