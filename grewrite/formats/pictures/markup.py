"""Pictures as source text for other documents: Mermaid and TikZ."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from grewrite.base.latex import latex_text
from grewrite.base.text import printable
from grewrite.formats.pictures.placing import Positions, layered_positions, spread_positions
from grewrite.formats.pictures.style import INDUCED_COLOUR, blocks_of, checked_size, marked_edges, wrapped
from grewrite.graph.marks import WITH_A_CIRCLE
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label

# Mermaid cannot put different marks on two ends, nor a lone one on the first: `o->` is labelled, and `o--` turned.
_MERMAID_EDGES = {"->": "-->", "<->": "<-.->", "--": "---", "o->": '-->|"○→"|', "o-o": "o--o", "o--": "--o"}
_CLEARANCE = 0.25  # inches between a straight edge and the middle of another node
_END_SHARE = 0.01  # of an edge's length, within which a node is its own end
_LAST_LATIN = 0x17F  # pdfLaTeX has no letters beyond
_TIKZ_EDGES = {
    "->": "->",
    "<->": "<->, dashed",
    "--": "-",
    "o->": "{Circle[open]}->",
    "o-o": "{Circle[open]}-{Circle[open]}",
    "o--": "{Circle[open]}-",
}


def _boxed(graph: MixedGraph) -> set[Label]:
    return {*graph.given, *graph.details.selected}


def _mermaid_text(name: object) -> str:
    """Anything that Mermaid, Markdown or HTML could act on becomes a numbered entity."""
    return re.sub(r"[^\w ]|_", lambda match: f"#{ord(match[0])};", printable(str(name)))


def write_mermaid(graph: MixedGraph) -> Iterator[str]:
    index = graph.node_table.index
    boxed = _boxed(graph)
    yield "flowchart LR\n"
    for label, node in index.items():
        box = f'["{_mermaid_text(label)}"]'
        yield f"  n{node}{box}\n" if label in boxed else f"  n{node}({box})\n"
    for number, block in enumerate(blocks_of(graph)):
        yield f'  subgraph block{number} [" "]\n'
        yield from (f"    n{index[label]}\n" for label in block)
        yield "  end\n"
    induced = []
    for number, ((a, mark, b), is_induced) in enumerate(marked_edges(graph)):
        start, end = (b, a) if mark == "o--" else (a, b)
        yield f"  n{index[start]} {_MERMAID_EDGES[mark]} n{index[end]}\n"
        if is_induced:
            induced.append(str(number))
    if induced:
        yield f"  linkStyle {','.join(induced)} stroke:{INDUCED_COLOUR}\n"
    for label in graph.details.latent:
        yield f"  style n{index[label]} stroke-dasharray:4\n"


def _passes_a_node(points: Any, start: tuple[float, float], end: tuple[float, float]) -> bool:
    along, offsets = np.subtract(end, start), points - start
    share = offsets @ along / (along @ along)
    distances = np.linalg.norm(offsets - share[:, None] * along, axis=1)
    return bool(((share > _END_SHARE) & (share < 1 - _END_SHARE) & (distances < _CLEARANCE)).any())


def _tikz_needs(graph: MixedGraph) -> Iterator[str]:
    needs = {"arrows.meta": WITH_A_CIRCLE.intersection(graph.edge_table.letters), "fit": blocks_of(graph)}
    libraries = ", ".join(name for name, is_needed in needs.items() if is_needed)
    library = f" and \\usetikzlibrary{{{libraries}}}" if libraries else ""
    yield f"% Needs \\usepackage{{tikz}}{library}.\n"
    if any(ord(character) > _LAST_LATIN for label in graph.nodes for character in latex_text(label)):
        yield "% Some names need LuaLaTeX or XeLaTeX, and a font that has their letters.\n"


def _tikz_nodes(graph: MixedGraph, positions: Positions) -> Iterator[str]:
    index = graph.node_table.index
    styles = dict.fromkeys(graph.details.latent, "[dashed]")
    styles |= dict.fromkeys(_boxed(graph), "[sharp corners, fill=black!15]")
    for label, node in index.items():
        x, y = positions[label]
        text = "\\\\{}".join(map(latex_text, wrapped(label)))
        yield f"  \\node{styles.get(label, '')} (n{node}) at ({x:.3f}, {y:.3f}) {{{text}}};\n"
    for block in blocks_of(graph):
        members = "".join(f"(n{index[label]})" for label in block)
        yield f"  \\node[black!40, sharp corners, inner sep=8pt, fit={members}] {{}};\n"


def _tikz_edges(graph: MixedGraph, positions: Positions) -> Iterator[str]:
    """Some are bent, to miss the nodes between their ends, and a second edge of the same pair."""
    index = graph.node_table.index
    has_blocks = bool(blocks_of(graph))
    points = np.array(list(positions.values()))
    for (a, mark, b), is_induced in marked_edges(graph):
        if mark == "<->":
            bend = "[bend left=30]"
        elif (mark == "--" and has_blocks) or _passes_a_node(points, positions[a], positions[b]):
            bend = "[bend right=20]"
        else:
            bend = ""
        style = _TIKZ_EDGES[mark] + (", red!70!black, thick" if is_induced else "")
        yield f"  \\draw[{style}] (n{index[a]}) to{bend} (n{index[b]});\n"


def write_tikz(graph: MixedGraph) -> Iterator[str]:
    checked_size(graph)
    positions = spread_positions(graph) or layered_positions(graph)
    yield from _tikz_needs(graph)
    yield "\\begin{tikzpicture}[x=1in, y=-1in, >=stealth,\n"
    yield "    every node/.style={draw, rounded corners=8pt, minimum size=16pt, align=center}]\n"
    yield from _tikz_nodes(graph, positions)
    yield from _tikz_edges(graph, positions)
    yield "\\end{tikzpicture}\n"
