"""One DAG that extends a partly directed graph (Dor and Tarsi 1992).

This is code and not rules because it must choose between nodes that are alike, which a rule never does.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.adjacency import Neighbours
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.marks import ARROW, LINE
from grewrite.graph.mixed import FrozenDict, Origin
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import Ids, PairList, ids_of, joined

_LEFT = -1  # in place of a turn, for a node that has not been taken away


class NoExtension(GrewriteError):
    """No DAG has the graph's adjacencies, its arrows and just its immoralities."""

    def __init__(self, nodes: Sequence[Label]) -> None:
        super().__init__(
            f"no DAG extends this graph: none exists without a cycle or a new immorality near {listed(nodes)}"
        )
        self.nodes = nodes


class _Peeling(NamedTuple):
    """By node."""

    children: Buffer  # that are left
    degree: Buffer  # among the nodes that are left
    turn: Buffer  # at which it was taken away
    queued: Buffer
    queue: Buffer  # a ring


@helper
def _are_adjacent(skeleton: Neighbours, a: int, b: int) -> bool:
    low, high = skeleton.offsets[a], skeleton.offsets[a + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if skeleton.nodes[middle] <= b else (low, middle)
    return skeleton.nodes[low] == b


@helper
def _is_removable(skeleton: Neighbours, is_parent: Buffer, peeling: _Peeling, sink: int) -> bool:
    """Whether each node that a line joins to the sink is adjacent to all of the sink's other neighbours."""
    offsets, neighbours, _ = skeleton
    for at in range(offsets[sink], offsets[sink + 1]):
        partner = neighbours[at]
        if is_parent[at] or peeling.turn[partner] != _LEFT:
            continue
        if peeling.degree[partner] < peeling.degree[sink]:
            return False
        for other in neighbours[offsets[sink] : offsets[sink + 1]]:
            if other != partner and peeling.turn[other] == _LEFT and not _are_adjacent(skeleton, partner, other):
                return False
    return True


@Kernel
def _peel_sinks(skeleton: Neighbours, is_parent: Buffer, peeling: _Peeling) -> int:
    """Take away sinks where pointing their lines at them makes no new immorality. Gives how many went."""
    offsets, neighbours, _ = skeleton
    children, degree, turn, queued, queue = peeling
    taken, front, back = 0, 0, len(queue)
    while front < back:
        node = queue[front % len(queue)]
        front += 1
        queued[node] = False
        if children[node] or not _is_removable(skeleton, is_parent, peeling, node):
            continue
        turn[node] = taken
        queued[node] = True  # for good, so that it never comes up again
        taken += 1
        for at in range(offsets[node], offsets[node + 1]):
            other = neighbours[at]
            children[other] -= is_parent[at]
            degree[other] -= 1
            if not queued[other]:
                queued[other] = True
                queue[back % len(queue)] = other
                back += 1
    return taken


def _turns(graph: AnyGraph, skeleton: Edges) -> Ids:
    size, index = skeleton.size, skeleton.adjacency
    tails, heads = graph.edge_table.of(ARROW).coordinates()
    degree = np.diff(index.offsets)
    entries = PairList(np.arange(size, dtype=np.int32).repeat(degree), index.neighbours).keys()
    is_parent = np.zeros(len(entries), np.int32)
    is_parent[entries.searchsorted(PairList(heads, tails).keys())] = 1
    peeling = _Peeling(
        children=np.bincount(tails, minlength=size).astype(np.int32),
        degree=degree,
        turn=np.full(size, _LEFT, np.int32),
        queued=np.ones(size, np.bool_),
        queue=np.arange(size - 1, -1, -1, dtype=np.int32),
    )
    if _peel_sinks(2 * index.work, index.arrays, is_parent, peeling) < size:
        raise NoExtension(graph.node_table.named(ids_of((peeling.turn == _LEFT) & (peeling.children == 0))))
    return peeling.turn


def extended_edges(graph: AnyGraph) -> Edges:
    """A line beside an arrow follows it: that is how background knowledge is typed."""
    edges = graph.edge_table
    if not edges.has(LINE):
        return edges
    adjacent = distinct_pairs(LINE, *joined([edges.of(letter).coordinates() for letter in (ARROW, LINE)]))
    turn = _turns(graph, Edges(edges.size, {LINE: adjacent}))
    a, b = adjacent.coordinates()
    a_is_tail = turn[a] > turn[b]
    return Edges(edges.size, {ARROW: PairList(np.where(a_is_tail, a, b), np.where(a_is_tail, b, a))})


def extension(graph: AnyGraph) -> AnyGraph:
    if "extension" not in graph.memo:
        details = graph.details._replace(kind=None, blocks=(), concentrations=FrozenDict())
        if graph.edge_table.has(LINE):  # the variances of a fit with lines are not those of any DAG
            details = details._replace(has_numbers=details.has_numbers and not graph.details.concentrations)
        graph.memo["extension"] = type(graph)(graph.node_table, extended_edges(graph), details, Origin(graph))
    return graph.memo["extension"]
