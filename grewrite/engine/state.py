"""What a transform works on."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from grewrite.engine.formula import Formula
from grewrite.engine.program import Admit, Claim
from grewrite.graph.edges import Edges
from grewrite.graph.pairs import Ids, Mask, Pairs


class Host(Protocol):
    """Whoever knows what kinds of graph there are. Without one, `accepts` and a returned kind are passed over."""

    @property
    def labels(self) -> Sequence[object]:
        """The nodes' names, for messages."""

    def selected(self) -> Mask: ...

    def admit(self, step: Admit, state: "State") -> None: ...

    def claim(self, claim: Claim, state: "State") -> None: ...


class State:
    """Operators replace its parts and never change them, so a shallow copy is a snapshot."""

    def __init__(
        self,
        edges: Edges,
        sets: Mapping[str, Mask],
        relations: Mapping[str, Sequence[Ids] | Pairs] | None = None,
        host: Host | None = None,
    ) -> None:
        self.size = edges.size
        self.edges = edges
        self.sets = dict(sets)
        self.relations = dict(relations or {})  # as an array for each place, or as pairs
        self.host = host

    def mask(self, nodes: Formula) -> Mask:
        return nodes.mask(self.sets, self.size)

    def label(self, node: int) -> object:
        return self.host.labels[node] if self.host else node

    def snapshot(self) -> "State":
        return State(self.edges, self.sets, self.relations)
