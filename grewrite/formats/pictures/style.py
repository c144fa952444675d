"""What every picture shows, whatever draws it: blocks, induced edges, and where the nodes go."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from grewrite.base.text import display_width, printable
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW, BACK
from grewrite.graph.mixed import Edge, MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.order import topological_order
from grewrite.graph.pairs import Ids

INDUCED_COLOUR = "#c0392b"
POINTS = 72  # to one unit of a stored position, in DOT
_LONGEST_UNBROKEN, _LINE, _ASPECT = 16, 12, 6  # in letters; a wrapped name is about _ASPECT letters wide for each line
_LETTER, _LINE_HEIGHT, _GAP = 0.12, 0.21, 0.45  # in inches
_NEIGHBOURS, _MOST_FOR_ONE_PAIR, _MOST_PUSHES = 9, 1.6, 200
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


def wrapped(label: Label) -> list[str]:
    """A long name in lines. It breaks at a space, after an underscore or a hyphen, and between words in camel case."""
    text = printable(str(label))
    width = max(_LINE, round((_ASPECT * len(text)) ** 0.5))
    lines = [""]
    for word in (
        re.split(r"(?<=[ _-])(?![ _-])|(?<=[a-z]{2})(?=[A-Z][a-z])", text) if len(text) > _LONGEST_UNBROKEN else [text]
    ):
        if lines[-1] and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines if line] if len(lines) > 1 else [text]


def _sizes(graph: MixedGraph) -> NDArray[np.float64]:
    """Half the width and half the height of each node's ellipse, in inches."""
    texts = [wrapped(label) for label in graph.nodes]
    boxes = np.array(
        [(_LETTER * max(map(display_width, lines)) + 0.1, _LINE_HEIGHT * len(lines) + 0.1) for lines in texts]
    )
    return np.maximum(boxes * 2**0.5, 0.45) / 2


def spread_positions(graph: MixedGraph) -> Positions | None:
    """The stored positions, if every node has one of its own, in inches: scaled until each pair has room for an edge.

    A pair that is far closer than the rest is pushed apart instead, or the whole picture would be mostly empty.
    """
    stored = graph.details.positions
    if len(stored) < max(2, len(graph.nodes)) or len(set(stored.values())) < len(stored):
        return None
    from scipy.spatial import KDTree

    points, sizes = np.array([stored[label] for label in graph.nodes]), _sizes(graph)
    points /= np.abs(points).max()
    points -= points.min(axis=0)

    def crowding(points: NDArray[np.float64]) -> tuple[Ids, NDArray[np.float64], NDArray[np.float64]]:
        """Each node's nearest others, the steps to them, and the factor by which those are too short."""
        others = KDTree(points).query(points, min(len(points), _NEIGHBOURS))[1][:, 1:]
        steps = points[others] - points[:, None]
        room = sizes[:, None] + sizes[others] + _GAP
        return others, steps, 1 / np.maximum(np.linalg.norm(steps / room, axis=2), 1e-9)

    needed = crowding(points)[2].max(axis=1)
    points *= min(needed.max(), _MOST_FOR_ONE_PAIR * np.median(needed))
    for _ in range(_MOST_PUSHES):
        _, steps, shortfall = crowding(points)
        if shortfall.max() < 1.001:
            break
        points -= (steps * np.maximum(shortfall - 1, 0)[:, :, None]).sum(axis=1) * 0.55
    return {label: (x, y) for label, (x, y) in zip(graph.nodes, points.tolist(), strict=True)}


def waves_of(graph: MixedGraph) -> dict[Label, tuple[str, int]]:
    """The series and the time of each node, if names such as x1, y1, x2, y2 show a longitudinal model."""
    parts = {label: re.fullmatch(r"(.*\D)(\d{1,4})\W*", str(label)) for label in graph.nodes}
    timed = {label: (match[1], int(match[2])) for label, match in parts.items() if match}
    lengths = Counter(series for series, _ in timed.values())
    timed = {label: each for label, each in timed.items() if lengths[each[0]] > 1}
    links = [(timed[a], timed[b]) for a, mark, b in graph.edges() if mark == "->" and a in timed and b in timed]
    has_series = len({series for series, _ in timed.values()}) > 1 and any(a[0] == b[0] for a, b in links)
    return timed if has_series and all(a[1] <= b[1] for a, b in links) else {}


def _columns(graph: MixedGraph) -> Sequence[Sequence[Label]]:
    waves = waves_of(graph)
    if len(waves) < len(graph.nodes):
        return ()
    series = {name: row for row, name in enumerate(dict.fromkeys(name for name, _ in waves.values()))}
    in_order = sorted(waves, key=lambda label: (waves[label][1], series[waves[label][0]]))
    return [list(column) for _, column in groupby(in_order, lambda label: waves[label][1])]


def layered_positions(graph: MixedGraph) -> Positions:
    """Without Graphviz: a column for each block or generation, or a circle if there are no arrows."""
    size, columns = len(graph.nodes), blocks_of(graph) or _columns(graph)
    width, height = 2 * _sizes(graph).max(axis=0) if size else (0, 0)
    if not columns and not graph.edge_table.has(ARROW):
        angles, radius = 2 * np.pi * np.arange(size) / max(size, 1), max(0.6, size * (width + _GAP) / 5)
        return dict(zip(graph.nodes, zip(radius * np.sin(angles), -radius * np.cos(angles), strict=True), strict=True))
    if not columns:
        depth, index = [0] * size, graph.edge_table.adjacency
        for node in topological_order(graph.edge_table).tolist():
            depth[node] = 1 + max((depth[parent] for parent in index.along(node, BACK).tolist()), default=-1)
        columns = [[] for _ in range(max(depth) + 1)]
        for label, level in zip(graph.nodes, depth, strict=True):
            columns[level].append(label)
    return {
        label: ((width + 2 * _GAP) * x, (height + _GAP) * (y - len(column) / 2))
        for x, column in enumerate(columns)
        for y, label in enumerate(column)
    }
