"""Pictures as source text for other documents: Mermaid and TikZ."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from grewrite.base import limits
from grewrite.base.text import latex_text, printable
from grewrite.formats.pictures.style import (
    INDUCED_COLOUR,
    blocks_of,
    layered_positions,
    marked_edges,
    spread_positions,
    wrapped,
)
from grewrite.graph.marks import WITH_A_CIRCLE
from grewrite.graph.mixed import MixedGraph

# Mermaid cannot put different marks on two ends, nor a lone one on the first: `o->` is labelled, and `o--` turned.
_MERMAID_EDGES = {"->": "-->", "<->": "<-.->", "--": "---", "o->": '-->|"○→"|', "o-o": "o--o", "o--": "--o"}
_CLEARANCE = 0.25  # inches
_LAST_LATIN = 0x17F
_TIKZ_EDGES = {
    "->": "->",
    "<->": "<->, dashed",
    "--": "-",
    "o->": "{Circle[open]}->",
    "o-o": "{Circle[open]}-{Circle[open]}",
    "o--": "{Circle[open]}-",
}


def _mermaid_text(name: object) -> str:
    """Anything that Mermaid, Markdown or HTML could act on becomes a numbered entity."""
    return re.sub(r"[^\w ]|_", lambda match: f"#{ord(match[0])};", printable(str(name)))


def write_mermaid(graph: MixedGraph) -> Iterator[str]:
    index, marked = graph.node_table.index, {*graph.given, *graph.details.selected}
    yield "flowchart LR\n"
    for label, node in index.items():
        yield (
            f'  n{node}["{_mermaid_text(label)}"]\n' if label in marked else f'  n{node}(["{_mermaid_text(label)}"])\n'
        )
    for number, block in enumerate(blocks_of(graph)):
        yield (f'  subgraph block{number} [" "]\n' + "".join(f"    n{index[label]}\n" for label in block) + "  end\n")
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
    return bool(((share > 0.01) & (share < 0.99) & (distances < _CLEARANCE)).any())


def write_tikz(graph: MixedGraph) -> Iterator[str]:
    index, marked, latent = (graph.node_table.index, {*graph.given, *graph.details.selected}, set(graph.details.latent))
    limits.PICTURE.check(len(graph.nodes) + graph.edge_count, "the picture would have")
    blocks = blocks_of(graph)
    stored = None if blocks else spread_positions(graph)
    positions = stored or layered_positions(graph)
    needs = {"arrows.meta": WITH_A_CIRCLE.intersection(graph.edge_table.letters), "fit": blocks}
    libraries = ", ".join(name for name, is_needed in needs.items() if is_needed)
    library = f" and \\usetikzlibrary{{{libraries}}}" if libraries else ""
    yield f"% Needs \\usepackage{{tikz}}{library}.\n"
    if any(ord(character) > _LAST_LATIN for label in graph.nodes for character in latex_text(label)):
        yield "% Some names need LuaLaTeX or XeLaTeX, and a font that has their letters.\n"
    yield "\\begin{tikzpicture}[x=1in, y=-1in, >=stealth,\n"
    yield "    every node/.style={draw, rounded corners=8pt, minimum size=16pt, align=center}]\n"
    for label, node in index.items():
        style = "[sharp corners, fill=black!15]" if label in marked else "[dashed]" if label in latent else ""
        x, y = positions[label]
        text = "\\\\{}".join(map(latex_text, wrapped(label)))
        yield f"  \\node{style} (n{node}) at ({x:.3f}, {y:.3f}) {{{text}}};\n"
    for block in blocks:
        members = "".join(f"(n{index[label]})" for label in block)
        yield f"  \\node[black!40, sharp corners, inner sep=8pt, fit={members}] {{}};\n"
    points = np.array(list(positions.values()))
    for (a, mark, b), induced in marked_edges(graph):
        # Bent, so that an edge misses the nodes between its ends, and a second edge of the same pair.
        far = _passes_a_node(points, positions[a], positions[b])
        bend = "[bend left=30]" if mark == "<->" else "[bend right=20]" if far or (mark == "--" and blocks) else ""
        style = _TIKZ_EDGES[mark] + (", red!70!black, thick" if induced else "")
        yield f"  \\draw[{style}] (n{index[a]}) to{bend} (n{index[b]});\n"
    yield "\\end{tikzpicture}\n"
