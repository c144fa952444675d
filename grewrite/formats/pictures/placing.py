"""Where the nodes of a picture go. Lengths are in inches."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base.text import display_width
from grewrite.formats.pictures.style import blocks_of, wrapped
from grewrite.graph.marks import ARROW, BACK
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.order import topological_order

Positions = dict[Label, tuple[float, float]]
_Array = NDArray[np.float64]

SMALLEST_NODE = 0.45
_LETTER_WIDTH = 0.12
_LINE_HEIGHT = 0.21
_MARGINS = 0.1  # on both sides of a name together
_GAP = 0.45  # between two nodes, which is room for an edge
_SMALLEST_RADIUS = 0.6
_ROUND_IN_RADII = 5  # of a circle's 6.28 radii, the nodes and their gaps take so many

_NEIGHBOURS = 8  # only so many of the nearest nodes can crowd one
_MOST_ENLARGEMENT = 1.6  # times what the median node needs
_MOST_PUSHES = 200
_PUSH = 0.55  # each of two nodes moves a little more than half of what they lack
_NEARLY_ENOUGH = 1.001
_LEAST_DISTANCE = 1e-9  # so that nothing is divided by zero


def _boxes(labels: Sequence[Label]) -> _Array:
    """The width and the height of each name, with its margins."""
    texts = map(wrapped, labels)
    sizes = [(_LETTER_WIDTH * max(map(display_width, lines)), _LINE_HEIGHT * len(lines)) for lines in texts]
    return np.array(sizes) + _MARGINS


def _half_sizes(graph: MixedGraph) -> _Array:
    """Half the width and half the height of each node's ellipse."""
    ellipses = _boxes(graph.nodes) * 2**0.5  # through the corners of the box
    return np.maximum(ellipses, SMALLEST_NODE) / 2


def _crowding(points: _Array, half_sizes: _Array) -> tuple[_Array, _Array]:
    """The steps from each node to its nearest others, and the factor by which each is too short."""
    from scipy.spatial import KDTree

    _, nearest = KDTree(points).query(points, min(len(points), 1 + _NEIGHBOURS))
    others = nearest[:, 1:]
    steps = points[others] - points[:, None]
    room = half_sizes[:, None] + half_sizes[others] + _GAP
    return steps, 1 / np.maximum(np.linalg.norm(steps / room, axis=2), _LEAST_DISTANCE)


def spread_positions(graph: MixedGraph) -> Positions | None:
    """The stored positions, scaled until each pair has room for an edge. None if they cannot serve.

    A pair that is far closer than the rest is pushed apart instead, or the whole picture would be mostly empty.
    """
    stored = graph.details.positions
    each_has_its_own = len(set(stored.values())) == len(graph.nodes) > 1
    if not each_has_its_own or blocks_of(graph):
        return None
    half_sizes = _half_sizes(graph)
    points = np.array([stored[label] for label in graph.nodes])
    points /= np.abs(points).max()
    points -= points.min(axis=0)
    _, shortfall = _crowding(points, half_sizes)
    needed = shortfall.max(axis=1)
    points *= min(needed.max(), _MOST_ENLARGEMENT * np.median(needed))
    for _ in range(_MOST_PUSHES):
        steps, shortfall = _crowding(points, half_sizes)
        if shortfall.max() < _NEARLY_ENOUGH:
            break
        points -= (steps * np.maximum(shortfall - 1, 0)[:, :, None]).sum(axis=1) * _PUSH
    return {label: (x, y) for label, (x, y) in zip(graph.nodes, points.tolist(), strict=True)}


class Wave(NamedTuple):
    """What a name such as x2 says."""

    series: str
    time: int


def waves_of(graph: MixedGraph) -> dict[Label, Wave]:
    """Empty, unless names such as x1, y1, x2, y2 and the arrows between them show a longitudinal model."""
    matches = {label: re.fullmatch(r"(.*\D)(\d{1,4})\W*", str(label)) for label in graph.nodes}
    waves = {label: Wave(match[1], int(match[2])) for label, match in matches.items() if match}
    lengths = Counter(wave.series for wave in waves.values())
    waves = {label: wave for label, wave in waves.items() if lengths[wave.series] > 1}
    arrows = [(waves[a], waves[b]) for a, mark, b in graph.edges() if mark == "->" and a in waves and b in waves]
    has_several_series = len({wave.series for wave in waves.values()}) > 1
    carries_over = any(a.series == b.series for a, b in arrows)
    runs_forwards = all(a.time <= b.time for a, b in arrows)
    return waves if has_several_series and carries_over and runs_forwards else {}


def _by_wave(graph: MixedGraph) -> list[list[Label]]:
    """Empty, unless every node is in one."""
    waves = waves_of(graph)
    if len(waves) < len(graph.nodes):
        return []
    row_of = {series: row for row, series in enumerate(dict.fromkeys(wave.series for wave in waves.values()))}
    in_order = sorted(waves, key=lambda label: (waves[label].time, row_of[waves[label].series]))
    return [list(column) for _, column in groupby(in_order, lambda label: waves[label].time)]


def _by_generation(graph: MixedGraph) -> list[list[Label]]:
    """Empty, unless there are arrows and they do not go round. A node stands near the middle of its parents."""
    edges = graph.edge_table
    order = topological_order(edges).tolist()
    if not edges.has(ARROW) or len(order) < edges.size:
        return []
    parents = [edges.adjacency.along(node, BACK).tolist() for node in range(edges.size)]
    depth = [0] * edges.size
    for node in order:
        depth[node] = 1 + max((depth[parent] for parent in parents[node]), default=-1)
    generations: list[list[int]] = [[] for _ in range(max(depth) + 1)]
    for node, generation in enumerate(depth):
        generations[generation].append(node)
    row: dict[int, float] = {}
    for members in generations:
        members.sort(key=lambda node: fmean([row[parent] for parent in parents[node]] or [0]))
        row |= {node: place - len(members) / 2 for place, node in enumerate(members)}
    return [[graph.nodes[node] for node in members] for members in generations]


def _on_a_circle(labels: Sequence[Label], width: float) -> Positions:
    angles = 2 * np.pi * np.arange(len(labels)) / len(labels)
    radius = max(_SMALLEST_RADIUS, len(labels) * (width + _GAP) / _ROUND_IN_RADII)
    points = zip(radius * np.sin(angles), -radius * np.cos(angles), strict=True)
    return dict(zip(labels, points, strict=True))


def layered_positions(graph: MixedGraph) -> Positions:
    """Without Graphviz: a column for each block, wave or generation; or else a circle."""
    if not graph.nodes:
        return {}
    widest, height = _boxes(graph.nodes).max(axis=0)
    columns = blocks_of(graph) or _by_wave(graph) or _by_generation(graph)
    if not columns:
        return _on_a_circle(graph.nodes, widest)
    positions, left = {}, 0.0
    for column in filter(None, columns):
        width = max(_boxes(column)[:, 0].max(), SMALLEST_NODE)
        for row, label in enumerate(column):
            positions[label] = left + width / 2, (height + _GAP) * (row - len(column) / 2)
        left += width + _GAP
    return positions
