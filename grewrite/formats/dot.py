"""What the statements of a DOT file say about a model."""

import re
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, Span, code
from grewrite.formats import saved
from grewrite.formats.naming import proper_names
from grewrite.formats.pictures.style import POINTS
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import CIRCLE, ENDS, HEAD, SPELLING, TAIL
from grewrite.graph.mixed import ROLES
from grewrite.syntax.dot import Attributes, Chain, Defaults, Graph, Plain, Subgraph, parse_dot

_MARKS = {"none": TAIL, "odot": CIRCLE}  # any other shape is an arrowhead
_DIRECTIONS = ("forward", "back", "both", "none")
_DECIMALS = 12  # of a position: rounding undoes the error of scaling it to points and back
_NO = ("", "no", "false", "0")


class _Edge(NamedTuple):
    tail: str
    head: str
    attributes: Attributes
    span: Span


def read(source: Source) -> list[Loaded]:
    return [_Reader(graph).loaded() for graph in parse_dot(source, _end_of_title(source.text))]


def _end_of_title(text: str) -> int:
    """What stands above the first header is a title, unless it looks like DOT."""
    header = re.search(r"(?im)^[ \t]*+(?:strict\s++)?(?:di)?graph\b[^{\n]*+\s*+\{", text)
    return header.start() if header and not re.search(r"/\*|->|\{", text[: header.start()]) else 0


def _numbers(text: str, what: str) -> list[float]:
    try:
        return [float(part) for part in text.rstrip("!").split(",")]
    except ValueError:
        raise GrewriteError(f"the {what} {code(text)} is not numeric") from None


class _Scope(NamedTuple):
    """A subgraph, which keeps its defaults and its nodes when it is named again."""

    defaults: dict[str, Attributes]
    nodes: dict[str, None]


class _Reader:
    """A later statement can change a node, or in a strict graph an edge, so all are gathered first."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._builder = GraphBuilder()
        self._nodes: dict[str, Attributes] = {}
        self._places: dict[str, Span] = {}
        self._edges: dict[object, _Edge] = {}
        self._subgraphs: dict[str, _Scope] = {}

    def loaded(self) -> Loaded:
        builder = self._builder
        top = _Scope({"node": {}, "edge": {}, "graph": {}}, {})
        self._statements(self._graph.body.statements, top)
        name_of = proper_names(self._nodes)
        place = self._graph.span  # of what is being added
        try:
            builder.nodes(list(name_of.values()))
            for identifier, attributes in self._nodes.items():
                if attributes:
                    place = self._places[identifier]
                    self._describe(name_of[identifier], attributes)
            for edge in self._edges.values():
                place = edge.span
                self._join(name_of[edge.tail], name_of[edge.head], edge.attributes)
            place = self._graph.span
            settings = top.defaults["graph"]
            builder.state_kind(settings.get("kind") or "dag")
            saved.add_packed_details(builder, settings.get(saved.DETAILS))
        except GrewriteError as error:
            raise error.at(place) from None
        return Loaded(builder, self._graph.body.name)

    def _statements(self, statements: Sequence[Chain | Defaults | Plain], scope: _Scope) -> None:
        for statement in statements:
            if isinstance(statement, Defaults):
                scope.defaults[statement.part] = scope.defaults[statement.part] | statement.attributes
            elif isinstance(statement, Plain):
                if statement.edges:
                    self._require_operator("->", statement.span)
                self._end(list(statement.nodes), scope, statement.span)
                for tail, _, head in statement.edges:
                    self._edge(tail, head, {}, scope, statement.span)
            else:
                self._chain(statement, scope)

    def _require_operator(self, operator: str, span: Span) -> None:
        if (operator == "->") != self._graph.is_directed:
            advice = "in a `digraph`, a line is `a -> b [dir=none]`; in a `graph`, an arrow is `a -- b [dir=forward]`"
            raise GrewriteError(f"this sort of graph has no `{operator}`", span, advice)

    def _chain(self, chain: Chain, scope: _Scope) -> None:
        ends = [self._end(end, scope, chain.span) for end in chain.ends]
        is_about_nodes = not chain.operators and not isinstance(chain.ends[0], Subgraph)
        if is_about_nodes:
            for name in ends[0]:
                self._nodes[name] = self._nodes[name] | chain.attributes  # not in place: the defaults are shared
                self._places[name] = chain.span
        for tails, operator, heads in zip(ends, chain.operators, ends[1:], strict=False):
            self._require_operator(operator, chain.span)
            limits.check_edges(len(self._edges) + len(tails) * len(heads), chain.span)
            for tail, head in product(tails, heads):
                self._edge(tail, head, chain.attributes, scope, chain.span)

    def _end(self, end: list[str] | Subgraph, scope: _Scope, span: Span) -> list[str]:
        if isinstance(end, Subgraph):
            inner = _Scope(dict(scope.defaults), {})
            inner = self._subgraphs.setdefault(end.name, inner) if end.name else inner
            self._statements(end.statements, inner)
            end = list(inner.nodes)
        for name in end:
            if name not in self._nodes:
                self._nodes[name] = scope.defaults["node"]
                self._places[name] = span
        scope.nodes.update(dict.fromkeys(end))
        return end

    def _edge(self, tail: str, head: str, attributes: Attributes, scope: _Scope, span: Span) -> None:
        pair = (tail, head) if self._graph.is_directed else frozenset((tail, head))
        key = pair if self._graph.is_strict else len(self._edges)
        edge = self._edges.get(key) or _Edge(tail, head, scope.defaults["edge"], span)
        if attributes:
            edge = edge._replace(attributes=edge.attributes | attributes, span=span)
        self._edges[key] = edge

    def _describe(self, name: str, attributes: Attributes) -> None:
        """An attribute that is empty is not set."""
        for role in ROLES:
            if attributes.get(role, "").lower() not in _NO:
                self._builder.role(name, role)
        if attributes.get("observed", "").lower() in ("no", "false"):  # as DoWhy writes it
            self._builder.role(name, "latent")
        if attributes.get("pos"):
            x, y, *_ = [*_numbers(attributes["pos"], "position"), 0]
            self._builder.position(name, round(x / POINTS, _DECIMALS), 0.0 - round(y / POINTS, _DECIMALS))
        if attributes.get("variance"):
            self._builder.variance(name, _numbers(attributes["variance"], "variance")[0])

    def _join(self, tail: str, head: str, attributes: Attributes) -> None:
        if "invis" in attributes.get("style", ""):  # there only to steer the layout
            return
        direction = attributes.get("dir") or ("forward" if self._graph.is_directed else "none")
        if direction not in _DIRECTIONS:
            raise GrewriteError(f"`dir` is `forward`, `back`, `both` or `none`, not {code(direction)}")
        near = _MARKS.get(attributes.get("arrowtail", ""), HEAD) if direction in ("back", "both") else TAIL
        far = _MARKS.get(attributes.get("arrowhead", ""), HEAD) if direction in ("forward", "both") else TAIL
        coefficient = _numbers(attributes["beta"], "coefficient")[0] if attributes.get("beta") else None
        self._builder.edge(tail, SPELLING[ENDS.index((near, far))], head, coefficient)
