"""Pictures as source text for other documents: Mermaid and TikZ."""

import re
from collections.abc import Iterator

from grewrite.base.text import latex_text, printable
from grewrite.formats.style import INDUCED_COLOUR, blocks_of, layered_positions, marked_edges, spread_positions
from grewrite.graph.marks import WITH_A_CIRCLE
from grewrite.graph.mixed import MixedGraph

# Mermaid cannot put different marks on two ends, nor a lone one on the first: `o->` is labelled, and `o--` turned.
_MERMAID_EDGES = {"->": "-->", "<->": "<-.->", "--": "---", "o->": '-->|"○→"|', "o-o": "o--o", "o--": "--o"}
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


def write_tikz(graph: MixedGraph) -> Iterator[str]:
    index, marked, latent = (graph.node_table.index, {*graph.given, *graph.details.selected}, set(graph.details.latent))
    blocks = blocks_of(graph)
    stored = None if blocks else spread_positions(graph)
    positions = stored or layered_positions(graph)
    library = " and \\usetikzlibrary{arrows.meta}" if WITH_A_CIRCLE.intersection(graph.edge_table.letters) else ""
    yield f"% Needs \\usepackage{{tikz}}{library}.\n"
    yield "\\begin{tikzpicture}[x=0.8in, y=-0.8in, >=stealth,\n"
    yield "    every node/.style={draw, rounded corners=8pt, minimum size=16pt}]\n"
    for label, node in index.items():
        style = "[sharp corners, fill=black!15]" if label in marked else "[dashed]" if label in latent else ""
        x, y = positions[label]
        yield f"  \\node{style} (n{node}) at ({x:.3f}, {y:.3f}) {{{latex_text(label)}}};\n"
    for block in blocks:
        (x, top), (_, bottom) = positions[block[0]], positions[block[-1]]
        yield f"  \\draw[black!40] ({x - 0.42:.3f}, {top - 0.3:.3f}) rectangle ({x + 0.42:.3f}, {bottom + 0.3:.3f});\n"
    for (a, mark, b), induced in marked_edges(graph):
        (x, y), (x_end, y_end) = positions[a], positions[b]
        # Bent, so that an edge misses the nodes between its ends, and a second edge of the same pair.
        far = not stored and max(abs(x - x_end), abs(y - y_end)) > 1.2
        bend = "[bend left=30]" if mark == "<->" else "[bend right=20]" if far or (mark == "--" and blocks) else ""
        style = _TIKZ_EDGES[mark] + (", red!70!black, thick" if induced else "")
        yield f"  \\draw[{style}] (n{index[a]}) to{bend} (n{index[b]});\n"
    yield "\\end{tikzpicture}\n"
