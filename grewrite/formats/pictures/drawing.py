"""DOT in the papers' style, and the pictures that Graphviz makes of it."""

from collections.abc import Iterator

from grewrite.base.text import quoted
from grewrite.formats import saved
from grewrite.formats.listing import roles_by_node
from grewrite.formats.pictures.emphasis import Emphasis
from grewrite.formats.pictures.graphviz import attributes, label, rendered
from grewrite.formats.pictures.placing import SMALLEST_NODE, Positions, spread_positions, waves_of
from grewrite.formats.pictures.style import INDUCED_COLOUR, POINTS, blocks_of, checked_size, marked_edges, wrapped
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW, LETTER, SPELLING, as_stored, is_symmetric
from grewrite.graph.mixed import MixedGraph, stated_kind

_SETTINGS = {
    "rankdir": "LR",
    "fontname": "Helvetica",
    "fontsize": "12",
    "splines": "true",
    "newrank": "true",
    "nodesep": "0.55",
    "ranksep": "0.7",
    "mindist": "1.3",
    "pad": "0.1",
}
_IF_LARGE = {"splines": "line", "overlap": "scale", "mode": "sgd", "outputorder": "edgesfirst"}
_EDGE_STYLES = {
    "->": {},
    "<->": {"dir": "both", "style": "dashed"},
    "--": {"dir": "none"},
    "o->": {"dir": "both", "arrowtail": "odot"},
    "o-o": {"dir": "both", "arrowtail": "odot", "arrowhead": "odot"},
    "o--": {"dir": "back", "arrowtail": "odot"},
}
# Where paths share an edge, the first of these wins.
_PATH_COLOURS = {
    "biasing": ("red", INDUCED_COLOUR),
    "open": ("red", INDUCED_COLOUR),
    "causal": ("green", "#1b7837"),
    "closed": ("black", "#000000"),
}
_FAINT = "#b0b0b0"
_MOST_ROUTED = 600  # nodes and edges; with more, ranking and routing would take minutes
_ROLE_STYLES = {
    "latent": {"style": "dashed", "color": "#777777", "fontcolor": "#777777"},
    "selected": {"shape": "box", "style": "filled", "fillcolor": "#dddddd"},
    "exposure": {"style": "filled", "fillcolor": "#d9f0d3"},
    "outcome": {"style": "filled", "fillcolor": "#d1e5f0"},
    "adjusted": {"shape": "box"},
}


class _Drawing:
    """In a picture, a user's text goes into labels only. In a DOT file it is the identifiers, so that it reads back."""

    def __init__(
        self, graph: MixedGraph, positions: Positions, *, is_picture: bool, emphasis: Emphasis | None = None
    ) -> None:
        self._graph = graph
        self._positions = positions
        self._is_picture = is_picture
        self._emphasis = emphasis
        self._paths = emphasis.paths if emphasis else ()
        names = (f"n{number}" if is_picture else quoted(str(node)) for number, node in enumerate(graph.nodes))
        self._name = dict(zip(graph.nodes, names, strict=True))
        self._waves = {} if positions or blocks_of(graph) else waves_of(graph)

    def _settings(self) -> dict[str, str]:
        graph = self._graph
        captions = ["given " + ", ".join(map(str, graph.given))] if graph.given else []
        sorts = {sort for _, sort in self._paths}
        captions += [f"{name}: {sort} paths" for sort, (name, _) in _PATH_COLOURS.items() if sort in sorts]
        optional = {"kind": stated_kind(graph), "label": label("; ".join(captions))}
        if not self._is_picture:
            optional[saved.DETAILS] = saved.packed_details(graph, but=saved.USUALLY_NATIVE)
        return _SETTINGS | {key: value for key, value in optional.items() if value}

    def _nodes(self) -> Iterator[str]:
        graph = self._graph
        roles = roles_by_node(graph)
        boxed = {*graph.given, *(self._emphasis.given if self._emphasis else ())}
        for node, name in self._name.items():
            text = "\n".join(map(label, wrapped(node)))
            own = {"label": text} if self._is_picture or text != str(node) else {}
            for role in roles.get(node, ()):
                own |= {**_ROLE_STYLES.get(role, {}), role: "true"}
            if node in boxed:
                own |= _ROLE_STYLES["selected"]
            if node in self._positions:
                x, y = self._positions[node]
                own["pos"] = f"{POINTS * x!r},{-POINTS * y!r}"
            if node in self._waves:
                own["group"] = label(self._waves[node].series)
            if node in graph.details.variances:
                own["variance"] = repr(graph.details.variances[node])
            yield f"  {name}{attributes(own)}\n"

    def _groups(self) -> Iterator[str]:
        for number, block in enumerate(blocks_of(self._graph)):
            members = "; ".join(self._name[node] for node in block)
            yield f'  subgraph cluster_{number} {{ label=""; color="#999999"; rank=same; {members} }}\n'
        waves: dict[int, list[str]] = {}
        for node, (_, time) in self._waves.items():
            waves.setdefault(time, []).append(self._name[node])
        yield from (f"  {{ rank=same; {'; '.join(members)} }}\n" for members in waves.values())

    def _path_colours(self) -> dict[object, str]:
        """By edge; or by pair, for a path that is in a member of the graph's class."""
        colours: dict[object, str] = {}
        table = self._graph.node_table
        is_a_class = kind_named(self._graph.kind).has_members
        for sort, (_, colour) in _PATH_COLOURS.items():
            for path in (path for path, own_sort in self._paths if own_sort == sort):
                for a, mark, b in zip(path[::2], path[1::2], path[2::2], strict=False):
                    first, letter, second = as_stored(table.id(a), LETTER[str(mark)], table.id(b))
                    edge = table.labels[first], SPELLING[letter], table.labels[second]
                    colours.setdefault(frozenset((a, b)) if is_a_class else edge, colour)
        return colours

    def _edges(self) -> Iterator[str]:
        colours = self._path_colours()
        spelled: dict[tuple[str, ...], str] = {}  # most edges look alike, so each look is spelled out once
        is_ranked_by_arrows = self._graph.edge_table.has(ARROW)
        for (a, mark, b), induced in marked_edges(self._graph):
            own = dict(_EDGE_STYLES[mark])
            if mark == "<->" and is_ranked_by_arrows:
                own["constraint"] = "false"
            if not self._emphasis:
                own |= {"color": INDUCED_COLOUR, "penwidth": "1.6"} if induced else {}
            elif colour := colours.get((a, mark, b)) or colours.get(frozenset((a, b))):
                own |= {"color": colour, "penwidth": "2.4"}
            else:
                own["color"] = _FAINT
            if value := self._graph.details.coefficients.get((a, mark, b)):
                own |= {"beta": repr(value), "label": f"{value:.3g}", "fontsize": "10"}
            look = tuple(own.values())
            if look not in spelled:
                spelled[look] = attributes(own)
            yield f"  {self._name[a]} -> {self._name[b]}{spelled[look]}\n"

    def pieces(self) -> Iterator[str]:
        yield f"digraph {{\n  graph{attributes(self._settings())}\n"
        yield f'  node [fontname="Helvetica", width={SMALLEST_NODE}, height={SMALLEST_NODE}, margin=0.05]\n'
        yield "  edge [arrowsize=0.7]\n"
        yield from self._nodes()
        yield from self._groups()
        yield from self._edges()
        yield "}\n"


def write_dot(graph: MixedGraph) -> Iterator[str]:
    return _Drawing(graph, dict(graph.details.positions), is_picture=False).pieces()


def write_picture(graph: MixedGraph, format: str, emphasis: Emphasis | None = None) -> list[str] | list[bytes]:
    is_large = checked_size(graph) > _MOST_ROUTED
    positions = spread_positions(graph)
    dot = "".join(_Drawing(graph, positions or {}, is_picture=True, emphasis=emphasis).pieces())
    program = "nop" if positions else _layout_program(graph, is_large)
    picture = rendered(dot, format, program, **(_IF_LARGE if is_large else {}))
    return [picture.decode()] if format == "svg" else [picture]


def _layout_program(graph: MixedGraph, is_large: bool) -> str:
    if is_large:
        return "neato"
    is_layered = blocks_of(graph) or not all(map(is_symmetric, graph.edge_table.letters))
    return "dot" if is_layered else "circo"
