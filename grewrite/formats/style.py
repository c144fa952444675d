"""What every picture shows, whatever draws it: blocks, induced edges, and where the nodes go."""

from collections.abc import Iterator, Sequence

import numpy as np

from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW, BACK
from grewrite.graph.mixed import Edge, MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.order import topological_order

INDUCED_COLOUR = "#c0392b"
POINTS = 72  # to one unit of a stored position, in DOT
Positions = dict[Label, tuple[float, float]]


def blocks_of(graph: MixedGraph) -> Sequence[Sequence[Label]]:
    if kind_named(graph.kind).criterion == "none":  # only the arrows from what is given mean anything
        given = set(graph.given)
        sides = ([label for label in graph.nodes if (label in given) == side] for side in (True, False))
        return list(filter(None, sides))
    return graph.details.blocks if graph.details.kind else ()


def marked_edges(graph: MixedGraph) -> Iterator[tuple[Edge, bool]]:
    """Each edge, and whether it is induced: whether the model had no edge between its ends."""
    own = {frozenset(edge[::2]) for edge in graph.origin.model.edges()} if graph.origin else None
    return ((edge, own is not None and frozenset(edge[::2]) not in own) for edge in graph.edges())


def spread_positions(graph: MixedGraph) -> Positions | None:
    """The stored positions, if every node has one, scaled to inches so that the labels have room."""
    stored = graph.details.positions
    if len(stored) < max(2, len(graph.nodes)):
        return None
    from scipy.spatial import KDTree

    points = np.array([stored[label] for label in graph.nodes])
    points = points / (np.abs(points).max() or 1)
    points -= points.min(axis=0)
    nearest = np.quantile(KDTree(points).query(points, 2)[0][:, 1], 0.25)
    room = 0.9 + 0.05 * float(np.mean([min(len(str(label)), 40) for label in graph.nodes]))
    if nearest < 1e-4:
        return None
    return {label: (x, y) for label, (x, y) in zip(graph.nodes, (points * room / nearest).tolist(), strict=True)}


def layered_positions(graph: MixedGraph) -> Positions:
    """Without Graphviz: a column for each block or generation, or a circle if there are no arrows."""
    size, columns = len(graph.nodes), blocks_of(graph)
    if not columns and not graph.edge_table.has(ARROW):
        angles, radius = 2 * np.pi * np.arange(size) / max(size, 1), max(0.6, size / 6)
        return dict(zip(graph.nodes, zip(radius * np.sin(angles), -radius * np.cos(angles), strict=True), strict=True))
    if not columns:
        depth, index = [0] * size, graph.edge_table.adjacency
        for node in topological_order(graph.edge_table).tolist():
            depth[node] = 1 + max((depth[parent] for parent in index.along(node, BACK).tolist()), default=-1)
        columns = [[] for _ in range(max(depth) + 1)]
        for label, level in zip(graph.nodes, depth, strict=True):
            columns[level].append(label)
    return {
        label: (1.1 * x, 0.7 * (y - len(column) / 2))
        for x, column in enumerate(columns)
        for y, label in enumerate(column)
    }
