"""A picture as source text for Mermaid."""

import re
from collections.abc import Iterator

from grewrite.base.text import printable
from grewrite.formats.pictures.style import INDUCED_COLOUR, blocks_of, boxed_nodes, marked_edges
from grewrite.graph.mixed import MixedGraph

# Mermaid cannot put different marks on two ends, nor a lone one on the first: `o->` is labelled, and `o--` turned.
_EDGES = {"->": "-->", "<->": "<-.->", "--": "---", "o->": '-->|"○→"|', "o-o": "o--o", "o--": "--o"}


def _text(name: object) -> str:
    """Anything that Mermaid, Markdown or HTML could act on becomes a numbered entity."""
    return re.sub(r"[^\w ]|_", lambda match: f"#{ord(match[0])};", printable(str(name)))


def write_mermaid(graph: MixedGraph) -> Iterator[str]:
    index = graph.node_table.index
    boxed = boxed_nodes(graph)
    yield "flowchart LR\n"
    for label, node in index.items():
        box = f'["{_text(label)}"]'
        yield f"  n{node}{box}\n" if label in boxed else f"  n{node}({box})\n"
    for number, block in enumerate(blocks_of(graph)):
        yield f'  subgraph block{number} [" "]\n'
        yield from (f"    n{index[label]}\n" for label in block)
        yield "  end\n"
    induced = []
    for number, ((a, mark, b), is_induced) in enumerate(marked_edges(graph)):
        start, end = (b, a) if mark == "o--" else (a, b)
        yield f"  n{index[start]} {_EDGES[mark]} n{index[end]}\n"
        if is_induced:
            induced.append(str(number))
    if induced:
        yield f"  linkStyle {','.join(induced)} stroke:{INDUCED_COLOUR}\n"
    for label in graph.details.latent:
        yield f"  style n{index[label]} stroke-dasharray:4\n"
