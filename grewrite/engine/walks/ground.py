"""What a walk runs on: the index, the class of each node, and how the result's nodes are numbered."""

from itertools import compress, count
from typing import NamedTuple

import numpy as np

from grewrite.base.compiled import Buffer
from grewrite.engine.formula import Classes, lookup
from grewrite.graph.adjacency import Adjacency, Neighbours
from grewrite.graph.pairs import Ids, Mask, ranks

THREAD_STEPS = 100_000  # less work than this does not repay waking a thread


class Places(NamedTuple):
    """A place is a (node, state) pair. Their graph is the model's edges, each node's class, and the automaton."""

    graph: Neighbours
    classes: Buffer
    moves: Buffer


class Ground:
    def __init__(self, index: Adjacency, classes: Classes, kept: Mask | None, keeps_loops: bool) -> None:
        """The result is renumbered to the nodes `kept`, if those are given."""
        self.index, self.classes, self.keeps_loops = index, classes, keeps_loops
        self._counts = np.bincount(classes).tolist()
        self.present = tuple(compress(count(), self._counts))  # the classes that have nodes
        self.result_size = index.size if kept is None else int(np.count_nonzero(kept))
        self.new_id = ranks(kept) if kept is not None and self.result_size < index.size else None

    def members(self, table: int) -> Mask:
        """The nodes of the classes whose bits are set."""
        return lookup(table).take(self.classes)

    def count(self, table: int) -> int:
        return sum(self._counts[each] for each in self.present if table >> each & 1)

    def in_result(self, nodes: Ids) -> Ids:
        return nodes if self.new_id is None else self.new_id.take(nodes)
