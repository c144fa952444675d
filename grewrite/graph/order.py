"""Topological order, directed cycles and connected components: what no set of rules can number."""

import numpy as np

from grewrite.base.compiled import Buffer, Kernel
from grewrite.graph.adjacency import Adjacency, Neighbours
from grewrite.graph.edges import Edges
from grewrite.graph.marks import ARROW, BACK, MIRROR
from grewrite.graph.pairs import Ids, ids_of, mask_of


@Kernel
def _peel_sources(graph: Neighbours, onward: int, backward: int, waiting: Buffer, order: Buffer) -> int:
    """`onward` and `backward` are the slots of the arrows that leave a node, and of those that enter it."""
    offsets, neighbours, stride = graph
    placed = 0
    for node in range(len(order)):
        waiting[node] = offsets[stride * node + backward + 1] - offsets[stride * node + backward]
        if waiting[node] == 0:
            order[placed] = node
            placed += 1
    done = 0
    while done < placed:
        slot = stride * order[done] + onward
        done += 1
        for at in range(offsets[slot], offsets[slot + 1]):
            child = neighbours[at]
            waiting[child] -= 1
            if waiting[child] == 0:
                order[placed] = child
                placed += 1
    return placed


def topological_order(edges: Edges, along: int = ARROW) -> Ids:
    """The nodes, parents first (or along BACK, last). Those on or after a directed cycle are left out."""
    return _peeled(edges.adjacency, along)


def _peeled(index: Adjacency, along: int) -> Ids:
    if along not in index.letters:
        return np.arange(index.size, dtype=np.int32)
    onward, backward = index.slot_of(along), index.slot_of(MIRROR[along])
    waiting, order = np.empty(index.size, np.int32), np.empty(index.size, np.int32)
    placed = _peel_sources(index.work, index.arrays, onward, backward, waiting, order)
    return order if placed == index.size else order[:placed]


def sweep_order(index: Adjacency) -> tuple[Ids, Ids]:
    """Every node, parents first as far as cycles allow; and each node's place in that order."""
    if not index.sweep_order:
        order = _peeled(index, ARROW)
        if len(order) < index.size:
            order = np.concatenate((order, ids_of(~mask_of(order, index.size))))
        places = np.empty(index.size, np.int32)
        places.put(order, np.arange(index.size, dtype=np.int32))
        index.sweep_order = order, places
    return index.sweep_order


def directed_cycle(edges: Edges) -> list[int]:
    """The nodes of one directed cycle along its arrows, or none."""
    if len(order := topological_order(edges)) == edges.size:
        return []
    placed = mask_of(order, edges.size)
    # Every node that is left has a parent that is left, so climbing must come round.
    step_of: dict[int, int] = {}
    node = int(placed.argmin())
    while node not in step_of:
        step_of[node] = len(step_of)
        node = next(parent for parent in edges.adjacency.along(node, BACK).tolist() if not placed[parent])
    cycle = list(step_of)[step_of[node] :][::-1]
    first = cycle.index(min(cycle))
    return cycle[first:] + cycle[:first]


def components(edges: Edges, letter: int) -> Ids:
    """For each node, the number of its connected component along edges of one letter."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    ends = edges.of(letter).coordinates()
    matrix = coo_array((np.ones(len(ends[0]), np.bool_), ends), (edges.size, edges.size))
    return connected_components(matrix, directed=False)[1]
