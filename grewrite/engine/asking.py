"""Whether a transform's result joins two sets of nodes, without building it where the rules allow that."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from grewrite.engine.run import initial_state, run
from grewrite.engine.transform import Transform
from grewrite.engine.walks.probe import APART, JOINED, OVERLAP, Probe, TooManyStates, request
from grewrite.graph.batches import SetBatch
from grewrite.graph.edges import Edges
from grewrite.graph.pairs import Ids, Mask, mask_of

Route = tuple[list[int], list[int]]  # nodes, and the letters between them


class Groups(NamedTuple):
    """The groups of nodes in a question, each with the positions of the parameters that its nodes are put in."""

    first: tuple[int, ...]
    second: tuple[int, ...]
    given: tuple[int, ...]
    further: tuple[tuple[int, ...], ...] = ()  # unlike the others, these groups may overlap any

    @property
    def stated(self) -> list[tuple[int, ...]]:
        return [self.first, self.second, self.given, *self.further]


_DISJOINT_GROUPS = 3


class Asker(Protocol):
    """A request holds the groups' sizes and then their members. An answer is APART, JOINED or OVERLAP."""

    def ask(self, request: Ids) -> int: ...

    def ask_many(self, groups: Sequence[SetBatch]) -> NDArray[np.int8]: ...

    def shortest_walk(self, request: Ids) -> Route | None: ...


@lru_cache(64)
def _probe(transform: Transform, groups: Groups) -> Probe | None:
    if not (walk := transform.plan.lone_walk):
        return None
    names = [[transform.program.parameters[position] for position in group] for group in groups.stated]
    return Probe(walk.view, [pick.band for pick in walk.picks], names, _DISJOINT_GROUPS)


def asker(transform: Transform, groups: Groups, edges: Edges) -> Asker:
    """A search from both ends if the transform is one walk, and otherwise its general plan."""
    try:
        if probe := _probe(transform, groups):
            return probe.on(edges.adjacency)
    except TooManyStates:
        pass
    return _ByWholeResult(transform, groups, edges)


class _ByWholeResult:
    def __init__(self, transform: Transform, groups: Groups, edges: Edges) -> None:
        self._transform, self._groups, self._edges = transform, groups.stated, edges

    def _members(self, request: Ids) -> list[Mask]:
        sizes, nodes = request[: len(self._groups)], request[len(self._groups) :]
        return [mask_of(part, self._edges.size) for part in np.split(nodes, sizes.cumsum()[:-1])]

    def _sets(self, members: Sequence[Mask]) -> list[Mask]:
        sets = [np.zeros(self._edges.size, np.bool_) for _ in self._transform.program.parameters]
        for nodes, positions in zip(members, self._groups, strict=True):
            for position in positions:
                sets[position] |= nodes
        return sets

    def _link(self, members: Sequence[Mask]) -> tuple[int, int, int] | None:
        """An edge of the result between the first two groups, as it is stored."""
        kept, found = run(self._transform, self._edges, self._sets(members))
        for letter, *ends in found.chunks():
            a, b = (kept[end] for end in ends)
            across = (members[0][a] & members[1][b]) | (members[1][a] & members[0][b])
            if across.any():
                return int(a[across][0]), letter, int(b[across][0])
        return None

    def ask(self, request: Ids) -> int:
        members = self._members(request)
        if (np.sum(members[:_DISJOINT_GROUPS], axis=0) > 1).any():
            return OVERLAP
        return JOINED if self._link(members) else APART

    def ask_many(self, groups: Sequence[SetBatch]) -> NDArray[np.int8]:
        questions = range(len(groups[0].starts))
        return np.array([self.ask(request(*(group.at(n) for group in groups))) for n in questions], np.int8)

    def shortest_walk(self, request: Ids) -> Route | None:
        """The walk behind a proof of least height, which need not be the shortest."""
        from grewrite.engine.proofs.facts import edge_fact
        from grewrite.engine.proofs.prover import proof_of

        if self.ask(request) != JOINED:
            return None
        members = self._members(request)
        link = self._link(members)
        assert link
        start = partial(initial_state, self._transform, self._edges, self._sets(members))
        return proof_of(self._transform, start, edge_fact(*link)).route(link[0] if members[0][link[0]] else link[2])
