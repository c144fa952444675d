"""DOT in the papers' style, and the pictures that Graphviz makes of it."""

from collections.abc import Iterator

from grewrite.base import limits
from grewrite.base.text import quoted
from grewrite.formats.graphviz import attributes as _attributes
from grewrite.formats.graphviz import label as _label
from grewrite.formats.graphviz import rendered
from grewrite.formats.listing import roles_by_node
from grewrite.formats.style import INDUCED_COLOUR, POINTS, Positions, blocks_of, marked_edges, spread_positions
from grewrite.graph.marks import is_symmetric
from grewrite.graph.mixed import MixedGraph, stated_kind

_EDGE_STYLES = {
    "->": {},
    "<->": {"dir": "both", "style": "dashed"},
    "--": {"dir": "none"},
    "o->": {"dir": "both", "arrowtail": "odot"},
    "o-o": {"dir": "both", "arrowtail": "odot", "arrowhead": "odot"},
    "o--": {"dir": "back", "arrowtail": "odot"},
}
_ROLE_STYLES = {
    "latent": {"style": "dashed", "color": "#777777", "fontcolor": "#777777"},
    "selected": {"shape": "box", "style": "filled", "fillcolor": "#dddddd"},
    "exposure": {"style": "filled", "fillcolor": "#d9f0d3"},
    "outcome": {"style": "filled", "fillcolor": "#d1e5f0"},
    "adjusted": {"shape": "box"},
}


def _dot(graph: MixedGraph, names: list[str], positions: Positions) -> Iterator[str]:
    details, roles, given = graph.details, roles_by_node(graph), set(graph.given)
    settings = {"rankdir": "LR", "fontname": "Helvetica", "fontsize": "12", "splines": "true", "newrank": "true"}
    settings |= {"nodesep": "0.55", "ranksep": "0.7", "mindist": "1.3", "pad": "0.1"}
    if kind := stated_kind(graph):
        settings["kind"] = kind
    if given:
        settings["label"] = _label("given " + ", ".join(map(str, graph.given)))
    yield f"digraph {{\n  graph{_attributes(settings)}\n"
    yield '  node [fontname="Helvetica", width=0.45, height=0.45, margin=0.05]\n  edge [arrowsize=0.7]\n'
    for label, name in zip(graph.nodes, names, strict=True):
        attributes = {} if name == quoted(_label(str(label))) else {"label": _label(str(label))}
        attributes |= _ROLE_STYLES["selected"] if label in given else {}
        for role in roles.get(label, ()):
            attributes |= {**_ROLE_STYLES.get(role, {}), role: "true"}
        if label in positions:
            x, y = positions[label]
            attributes["pos"] = f"{POINTS * x!r},{-POINTS * y!r}"
        if label in details.variances:
            attributes["variance"] = repr(details.variances[label])
        yield f"  {name}{_attributes(attributes)}\n"
    name_of = dict(zip(graph.nodes, names, strict=True))
    blocks = blocks_of(graph)
    for number, block in enumerate(blocks):
        members = "; ".join(name_of[label] for label in block)
        yield f'  subgraph cluster_{number} {{ label=""; color="#999999"; rank=same; {members} }}\n'
    styles: dict[tuple[str, bool], str] = {}
    for (a, mark, b), induced in marked_edges(graph):
        attributes = _EDGE_STYLES[mark] | ({"color": INDUCED_COLOUR, "penwidth": "1.6"} if induced else {})
        if value := details.coefficients.get((a, mark, b)):
            style = _attributes(attributes | {"beta": repr(value), "label": f"{value:.3g}", "fontsize": "10"})
        else:
            style = styles.get((mark, induced)) or styles.setdefault((mark, induced), _attributes(attributes))
        yield f"  {name_of[a]} -> {name_of[b]}{style}\n"
    yield "}\n"


def write_dot(graph: MixedGraph) -> Iterator[str]:
    return _dot(graph, [quoted(str(label)) for label in graph.nodes], dict(graph.details.positions))


def _picture(graph: MixedGraph, format: str) -> bytes:
    limits.PICTURE.check(len(graph.node_table) + graph.edge_count, "the picture would have")
    placed = None if blocks_of(graph) else spread_positions(graph)
    names = [f"n{node}" for node in range(len(graph.nodes))]  # a user's text goes into labels only
    large = len(graph.nodes) + graph.edge_count > 600  # ranking and routing would take minutes
    settings = {"splines": "line", "overlap": "scale", "mode": "sgd", "outputorder": "edgesfirst"} if large else {}
    layered = not all(map(is_symmetric, graph.edge_table.letters)) or blocks_of(graph)
    program = "nop" if placed else "neato" if large else "dot" if layered else "circo"
    return rendered("".join(_dot(graph, names, placed or {})), format, program, **settings)


def write_svg(graph: MixedGraph) -> list[str]:
    return [_picture(graph, "svg").decode()]


def write_png(graph: MixedGraph) -> list[bytes]:
    return [_picture(graph, "png")]


def write_pdf(graph: MixedGraph) -> list[bytes]:
    return [_picture(graph, "pdf")]
