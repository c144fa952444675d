"""What a walk runs on: the index, the class of each node, and how the result's nodes are numbered."""

from collections.abc import Sequence
from itertools import compress, count
from typing import NamedTuple

import numpy as np

from grewrite.base.compiled import Buffer, Kernel
from grewrite.engine.formula import Formula, classes_of, lookup
from grewrite.engine.state import State
from grewrite.graph.adjacency import Neighbours
from grewrite.graph.pairs import Ids

THREAD_STEPS = 100_000  # less work than this does not repay waking a thread


class Places(NamedTuple):
    """A place is a (node, state) pair. Their graph is the model's edges, each node's class, and the automaton."""

    graph: Neighbours
    classes: Buffer
    moves: Buffer


@Kernel
def _survey(classes: Buffer, kept: Buffer, counts: Buffer, new_id: Buffer) -> int:
    """Count the nodes of each class, and number those that are kept. Gives how many they are."""
    total = 0
    for node in range(len(classes)):
        counts[classes[node]] += 1
        new_id[node] = total
        total += kept[node]
    return total


@Kernel
def _list_members(classes: Buffer, is_wanted: Buffer, new_id: Buffer, nodes: Buffer, in_result: Buffer) -> None:
    """Until the two lists are full."""
    node = listed = 0
    while listed < len(nodes):
        nodes[listed], in_result[listed] = node, new_id[node]
        listed += is_wanted[classes[node]]
        node += 1


class Ground:
    def __init__(self, state: State, sets: Sequence[str], kept: Formula, keeps_loops: bool) -> None:
        """A node's class says which of the `sets` it is in. The result is renumbered to the nodes `kept`."""
        self.index, self.keeps_loops = state.edges.adjacency, keeps_loops
        self.classes = classes_of(sets, state.sets, state.size)
        self._new_id, counts = np.empty(state.size, np.int32), np.zeros(1 << len(sets), np.int32)
        self.result_size = _survey(state.size, self.classes, state.mask(kept), counts, self._new_id)
        self._counts = counts.tolist()
        self.present = tuple(compress(count(), self._counts))  # the classes that have nodes

    @property
    def new_id(self) -> Ids | None:
        """Each node's number in the result, unless all keep their own."""
        return self._new_id if self.result_size < self.index.size else None

    def count(self, table: int) -> int:
        """How many nodes the classes have whose bits are set."""
        return sum([self._counts[each] for each in self.present if table >> each & 1])

    def members(self, table: int) -> tuple[Ids, Ids]:
        """Those nodes, and their numbers in the result."""
        total = self.count(table)
        nodes, in_result = np.empty(total, np.int32), np.empty(total, np.int32)
        _list_members(self.index.size, self.classes, lookup(table), self._new_id, nodes, in_result)
        return nodes, in_result
