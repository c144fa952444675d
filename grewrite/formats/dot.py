"""Graphviz DOT, parsed by pydot."""

import re
from collections.abc import Mapping
from itertools import product
from typing import Any

from pydot.dot_parser import GraphParser
from pyparsing import ParseBaseException

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, code
from grewrite.base.text import unquoted
from grewrite.formats.style import POINTS
from grewrite.formats.table import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import CIRCLE, ENDS, HEAD, SPELLING, TAIL
from grewrite.graph.mixed import ROLES
from grewrite.syntax import plain

_QUOTED = r'"(?:[^"\\]|\\[\s\S])*+"'
# pydot takes half a millisecond a statement, so long runs of bare nodes and edges, one a line, go round it.
_END = rf"(?!(?i:node|edge|graph|subgraph)\b){plain.NAME}"
_PLAIN_RUN = (
    rf"{_QUOTED}|//.*|/\*(?:[^*]|\*(?!/))*+|\[(?:{_QUOTED}|[^\]])*+|<[^\n]*+"
    rf'|(?<=[;{{}}\]])(?P<run>(?:\n[ \t]*+{_END}(?: *+-[->] *+{_END})?+(?: *+;|(?= *+\n\s*+[\w"}}])))++)'
)
_MARKS = {"none": TAIL, "odot": CIRCLE}  # any other shape is an arrowhead
Attributes = Mapping[str, str]


def read(source: Source) -> list[Loaded]:
    depth = 0
    for mark in re.finditer(rf"{_QUOTED}|[{{}}]", source.text):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[0] == "{" and depth > 1:
            limits.DOT_NESTING.check(depth, "subgraphs are nested at least", source.span(mark.start()))
    header = re.search(r"(?im)^[ \t]*+(?:strict\s++)?(?:di)?graph\b[^{\n]*+\s*+\{", source.text)
    start = header.start() if header and "/*" not in source.text[: header.start()] else 0  # below a title
    runs: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        if not match["run"] or len(match[0]) < plain.WORTHWHILE:
            return match[0]
        runs.append(match[0])
        return f' "\0{len(runs) - 1}";'.ljust(len(match[0]))  # no file holds a NUL, and places stay as they were

    try:
        graphs = GraphParser.parser.parse_with_tabs().parse_string(
            re.sub(_PLAIN_RUN, set_aside, source.text[start:]), parse_all=True
        )
    except ParseBaseException as error:
        raise GrewriteError(
            f"this is not DOT: {error.msg.lower().replace('rbrace', 'a statement or `}`')}",
            source.span(start + error.loc),
        ) from None
    except RecursionError:
        raise GrewriteError(f"{code(source.name)} is nested too deeply") from None
    return [_Reader(graph.obj_dict, runs).loaded() for graph in graphs]


def _text(identifier: str | None) -> str:
    return unquoted(identifier) if identifier and identifier[0] == '"' else identifier or ""


def _node_name(identifier: str) -> str:
    """Without its port."""
    match = re.match(rf"{_QUOTED}|<[\s\S]*>|[^:]*+", identifier)
    return _text(match[0] if match else identifier)


def _numbers(text: str, what: str) -> list[float]:
    try:
        return [float(part) for part in text.rstrip("!").split(",")]
    except ValueError:
        raise GrewriteError(f"the {what} {code(text)} is not numeric") from None


class _Reader:
    def __init__(self, graph: Mapping[str, Any], runs: list[str]) -> None:
        self._graph, self._runs, self._builder = graph, runs, GraphBuilder()
        self._settings = {key: _text(value) for key, value in graph["attributes"].items()}

    def loaded(self) -> Loaded:
        direction = "forward" if self._graph["type"].lower() == "digraph" else "none"
        self._statements(self._graph, {"node": {}, "edge": {"dir": direction}, "graph": self._settings})
        self._builder.state_kind(self._settings.get("kind") or "dag")
        return Loaded(self._builder, _text(self._graph["name"]) or None)

    def _statements(self, graph: Mapping[str, Any], defaults: dict[str, dict[str, str]]) -> list[str]:
        """Go through a graph or subgraph in order, and give its nodes."""
        items = [item for part in ("nodes", "edges", "subgraphs") for group in graph[part].values() for item in group]
        names: list[str] = []
        for item in sorted(items, key=lambda item: item["sequence"]):
            own = {key.lower(): _text(value) for key, value in item["attributes"].items()}
            if item["type"] == "edge":
                tails, heads = (self._end(end, defaults) for end in item["points"])
                limits.check_edges(len(tails) * len(heads))
                for tail, head in product(tails, heads):
                    self._edge(tail, head, defaults["edge"] | own)
                names += tails + heads
            elif item["type"] != "node":
                names += self._end(item, defaults)
            elif item["name"].startswith('"\0'):
                nodes, edges = plain.plain_edges(self._runs[int(item["name"][2:-1])])
                for name in dict.fromkeys(nodes):
                    names += self._end(f'"{name}"', defaults)
                for tail, _, head in edges:
                    self._edge(tail, head, defaults["edge"])
            elif item["name"].lower() in defaults:
                defaults[item["name"].lower()].update(own)
            else:
                names += self._end(item["name"], defaults)
                self._node(names[-1], own)
        return list(dict.fromkeys(names))

    def _end(self, end: str | Mapping[str, Any], defaults: dict[str, dict[str, str]]) -> list[str]:
        if not isinstance(end, str):
            return self._statements(end, {part: dict(attributes) for part, attributes in defaults.items()})
        if (name := _node_name(end)) not in self._builder.index:
            self._node(name, defaults["node"])
        return [name]

    def _node(self, name: str, attributes: Attributes) -> None:
        self._builder.node(name)
        for role in ROLES:
            if attributes.get(role, "no").lower() not in ("no", "false", "0"):
                self._builder.role(name, role)
        if attributes.get("observed", "").lower() in ("no", "false"):  # as DoWhy writes it
            self._builder.role(name, "latent")
        if "pos" in attributes:
            x, y, *_ = [*_numbers(attributes["pos"], "position"), 0]
            self._builder.position(name, round(x / POINTS, 12), round(-y / POINTS, 12) + 0.0)
        if "variance" in attributes:
            self._builder.variance(name, _numbers(attributes["variance"], "variance")[0])

    def _edge(self, tail: str, head: str, attributes: Attributes) -> None:
        if "invis" in attributes.get("style", ""):  # there only to steer the layout
            return
        shapes = [
            attributes.get(end, "normal") if attributes["dir"] in (direction, "both") else "none"
            for end, direction in (("arrowtail", "back"), ("arrowhead", "forward"))
        ]
        coefficient = _numbers(attributes["beta"], "coefficient")[0] if "beta" in attributes else None
        near, far = (_MARKS.get(shape, HEAD) for shape in shapes)
        self._builder.edge(tail, SPELLING[ENDS.index((near, far))], head, coefficient)
