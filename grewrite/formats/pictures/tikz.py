"""A picture as source text for LaTeX. Lengths are in inches."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from grewrite.base.latex import latex_text
from grewrite.formats.pictures.placing import Positions, layered_positions, spread_positions
from grewrite.formats.pictures.style import blocks_of, boxed_nodes, checked_size, marked_edges, wrapped
from grewrite.graph.marks import WITH_A_CIRCLE
from grewrite.graph.mixed import MixedGraph

_PAGE = 6.0, 8.5  # a larger picture is shrunk to this width and height
_OVERHANG = 0.8  # of the outermost nodes beyond their middles, on both sides together
_TEX_REACH = 100  # TeX cannot count to 19 feet, and TikZ needs room to calculate
_DASHED_BEND, _OTHER_BEND = 0.29, -0.18  # how far the control point lies to the left, as a part of the edge's length
_WIDEST_BEND = 0.9
_CLEARANCE = 0.25  # inches between a straight edge and the middle of another node
_END_SHARE = 0.01  # of an edge's length, within which a node is its own end
_LAST_LATIN = 0x17F  # pdfLaTeX has no letters beyond
_EDGES = {
    "->": "->",
    "<->": "<->, dashed",
    "--": "-",
    "o->": "{Circle[open]}->",
    "o-o": "{Circle[open]}-{Circle[open]}",
    "o--": "{Circle[open]}-",
}


def _passes_a_node(points: Any, start: tuple[float, float], end: tuple[float, float]) -> bool:
    along, offsets = np.subtract(end, start), points - start
    share = offsets @ along / (along @ along)
    distances = np.linalg.norm(offsets - share[:, None] * along, axis=1)
    return bool(((share > _END_SHARE) & (share < 1 - _END_SHARE) & (distances < _CLEARANCE)).any())


def _needs(graph: MixedGraph) -> Iterator[str]:
    needs = {"arrows.meta": WITH_A_CIRCLE.intersection(graph.edge_table.letters), "fit": blocks_of(graph)}
    libraries = ", ".join(name for name, is_needed in needs.items() if is_needed)
    library = f" and \\usetikzlibrary{{{libraries}}}" if libraries else ""
    yield f"% Needs \\usepackage{{tikz}}{library}.\n"
    if any(ord(character) > _LAST_LATIN for label in graph.nodes for character in latex_text(label)):
        yield "% Some names need LuaLaTeX or XeLaTeX, and a font that has their letters.\n"


def _nodes(graph: MixedGraph, positions: Positions) -> Iterator[str]:
    index = graph.node_table.index
    styles = dict.fromkeys(graph.details.latent, "[dashed]")
    styles |= dict.fromkeys(boxed_nodes(graph), "[sharp corners, fill=black!15]")
    for label, node in index.items():
        x, y = positions[label]
        text = "\\\\{}".join(map(latex_text, wrapped(label)))
        yield f"  \\node{styles.get(label, '')} (n{node}) at ({x:.3f}, {y:.3f}) {{{text}}};\n"
    for block in blocks_of(graph):
        members = "".join(f"(n{index[label]})" for label in block)
        yield f"  \\node[black!40, sharp corners, inner sep=8pt, fit={members}] {{}};\n"


def _curve(start: tuple[float, float], end: tuple[float, float], bend: float) -> str:
    """TikZ's own `bend` overflows on a long edge."""
    across, down = np.subtract(end, start)
    share = math.copysign(min(abs(bend), _WIDEST_BEND / math.hypot(across, down)), bend)
    x, y = np.mean((start, end), axis=0) + share * np.array((down, -across))
    return f".. controls ({x:.3f}, {y:.3f}) .."


def _extent(positions: Positions) -> Any:
    return np.ptp(list(positions.values()) or [(0, 0)], axis=0)


def _within_reach(positions: Positions) -> Positions:
    """Beyond it, nodes move closer together."""
    across, down = np.maximum(_extent(positions) / _TEX_REACH, 1)
    return {label: (x / across, y / down) for label, (x, y) in positions.items()}


def _edges(graph: MixedGraph, positions: Positions) -> Iterator[str]:
    """Some are bent, to miss the nodes between their ends, and a second edge of the same pair."""
    index = graph.node_table.index
    has_blocks, every_edge = bool(blocks_of(graph)), set(graph.edges())
    points = np.array(list(positions.values()))
    for (a, mark, b), is_induced in marked_edges(graph):
        has_opposite = mark == "->" and (b, mark, a) in every_edge
        runs_along_a_block = mark == "--" and has_blocks
        if mark == "<->":
            course = _curve(positions[a], positions[b], _DASHED_BEND)
        elif has_opposite or runs_along_a_block or _passes_a_node(points, positions[a], positions[b]):
            course = _curve(positions[a], positions[b], _OTHER_BEND)
        else:
            course = "--"
        style = _EDGES[mark] + (", red!70!black, thick" if is_induced else "")
        yield f"  \\draw[{style}] (n{index[a]}) {course} (n{index[b]});\n"


def write_tikz(graph: MixedGraph) -> Iterator[str]:
    checked_size(graph)
    positions = _within_reach(spread_positions(graph) or layered_positions(graph))
    scale = min(_PAGE / (_extent(positions) + _OVERHANG))
    yield from _needs(graph)
    if scale < 1:
        yield f"\\scalebox{{{scale:.2g}}}{{% to fit a page\n"
    yield "\\begin{tikzpicture}[x=1in, y=-1in, >=stealth,\n"
    yield "    every node/.style={draw, rounded corners=8pt, minimum size=16pt, align=center}]\n"
    yield from _nodes(graph, positions)
    yield from _edges(graph, positions)
    yield "\\end{tikzpicture}}\n" if scale < 1 else "\\end{tikzpicture}\n"
