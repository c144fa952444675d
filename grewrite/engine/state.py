"""What a transform works on."""

from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

import numpy as np

from grewrite.base import limits
from grewrite.engine.formula import Formula
from grewrite.engine.program import Admit, Claim, Program
from grewrite.graph.edges import Edges
from grewrite.graph.pairs import NO_IDS, Ids, Mask, Pairs

_BYTES_PER_TUPLE = 200


MadeNode = tuple[str, tuple[int, ...]]  # its name, and its arguments


class Host(Protocol):
    """Whoever knows what kinds of graph there are. Without one, `accepts` and a returned kind are passed over."""

    @property
    def labels(self) -> Sequence[object]:
        """The nodes' names, for messages."""

    def selected(self) -> Mask: ...

    def facts(self, name: str) -> Sequence[Ids]:
        """An array for each place; or none, if the model has no such facts."""

    def add_nodes(self, nodes: Sequence["MadeNode"]) -> None: ...

    def give_role(self, role: str, nodes: Mask) -> None: ...

    def remembered(self) -> Callable[[], None]:
        """A function that makes it know the working graph as it is now."""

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
        self.made: dict[MadeNode, int] = {}
        self.remembered: dict[str, Edges] = {}
        self.set_aside: list[tuple[Edges, Callable[[], None] | None]] = []

    def mask(self, nodes: Formula) -> Mask:
        return nodes.mask(self.sets, self.size)

    def has_equal_sets(self, left: Formula, right: Formula) -> bool:
        return np.array_equal(self.mask(left), self.mask(right))

    def columns(self, relation: str) -> Sequence[Ids]:
        facts = self.relations.get(relation, [NO_IDS])
        return facts.coordinates() if isinstance(facts, Pairs) else facts

    def tuples(self, program: Program) -> list[tuple[int, ...]]:
        """Those of the relation that it returns, in order."""
        assert program.result_set and program.result_relation
        columns, alive = self.columns(program.result_relation), self.mask(program.result_set)
        limits.MEMORY.check(_BYTES_PER_TUPLE * len(columns[0]), f"a list of {len(columns[0]):,} tuples would take")
        order = np.lexsort(columns[::-1])
        order = order[np.logical_and.reduce([alive[column[order]] for column in columns])]
        return list(zip(*(column[order].tolist() for column in columns), strict=True))

    def add_nodes(self, nodes: Sequence[MadeNode]) -> None:
        """They are in no stored set."""
        if nodes:
            self.size += len(nodes)
            self.edges = self.edges.on_more_nodes(self.size)
            self.sets = {name: np.pad(members, (0, len(nodes))) for name, members in self.sets.items()}
            if self.host:
                self.host.add_nodes(nodes)

    def label(self, node: int) -> object:
        return self.host.labels[node] if self.host else node

    def snapshot(self) -> "State":
        return State(self.edges, self.sets, self.relations)
