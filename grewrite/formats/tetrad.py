"""Tetrad's text format: a list of nodes, then numbered edges."""

import re

from grewrite.base.errors import GrewriteError, Source, code, did_you_mean
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder

_MARKS = {"-->": "->", "<--": "<-", "---": "--"}  # the others are spelled as in scripts
_EDGE = r"\s([<o-]-[>o-])\s"
# An edge's properties, and a bootstrap's frequencies.
_AFTER_THE_HEAD = r"(?:\s+(?:dd|pd|nl|pl|\(-?\d[\d.]*\)))*(?:\s*\[.*)?\s*\Z"


def read(source: Source) -> list[Loaded]:
    starts = [match.start() for match in re.finditer(r"(?im)^[ \t]*+graph nodes:", source.text)]
    if not starts:
        raise GrewriteError(f"{code(source.name)} has no line `Graph Nodes:`, as Tetrad's files do")
    return [Loaded(_graph(source, *bounds)) for bounds in zip(starts, [*starts[1:], len(source.text)], strict=True)]


def _graph(source: Source, start: int, end: int) -> GraphBuilder:
    builder = GraphBuilder()
    section = ""
    for line in re.compile(r"\S[^\n]*+").finditer(source.text, start, end):
        text = line[0].strip()
        try:
            if heading := re.match(r"(?i)graph (nodes|edges):", text):
                section, text = heading[1].lower(), text[heading.end() :]
            elif text.endswith(":"):  # triples and attributes, which are not part of the graph
                section = ""
            elif not section and re.match(rf"\d+\.\s.*{_EDGE}", text):
                raise GrewriteError("this edge is not under `Graph Edges:`")
            if section == "nodes":
                _nodes(builder, text)
            elif section == "edges" and text:
                _edge(builder, text)
        except GrewriteError as error:
            raise error.at(source.span(*line.span())) from None
    return builder


def _nodes(builder: GraphBuilder, text: str) -> None:
    separator = next((mark for mark in ";," if mark in text), None)  # or else spaces
    for name in filter(None, map(str.strip, text.split(separator))):
        if name.startswith("(") and name.endswith(")"):
            builder.role(name[1:-1], "latent")
        else:
            builder.node(name)


def _edge(builder: GraphBuilder, text: str) -> None:
    parts = re.split(_EDGE, re.sub(r"\A\d++\.\s++", "", text), maxsplit=1)
    if len(parts) < 3:
        raise GrewriteError("expected an edge such as `1. X --> Y`")
    tail, mark, rest = map(str.strip, parts)
    head = _head(builder, rest)
    for name in (tail, head):
        if name not in builder.index:
            raise GrewriteError(f"{code(name)} is not under `Graph Nodes:`", help=did_you_mean(name, builder.index))
    builder.edge(tail, _MARKS.get(mark, mark), head)


def _head(builder: GraphBuilder, text: str) -> str:
    """The name that the text begins with. One such as `b pl` may itself end in what looks like a property."""
    head = text if text in builder.index else re.sub(_AFTER_THE_HEAD, "", text)
    while head not in builder.index and (longer := re.match(rf"{re.escape(head)}\s+\S+", text)):
        head = longer[0]
    return head
