"""Tetrad's text format: a list of nodes, then numbered edges."""

import re

from grewrite.base.errors import GrewriteError, Source, code, did_you_mean
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder

_MARKS = {"-->": "->", "<--": "<-", "---": "--"}  # the others are spelled as in scripts
_AFTER_THE_HEAD = (
    r"(?:\s+(?:dd|pd|nl|pl|\(-?\d[\d.]*\)))*(?:\s*\[.*)?\s*\Z"  # properties, and a bootstrap's frequencies
)


def read(source: Source) -> list[Loaded]:
    starts = [match.start() for match in re.finditer(r"(?im)^[ \t]*+graph nodes:", source.text)]
    if not starts:
        raise GrewriteError(f"{code(source.name)} has no line `Graph Nodes:`, as Tetrad's files do")
    return [Loaded(_graph(source, *bounds)) for bounds in zip(starts, [*starts[1:], len(source.text)], strict=True)]


def _graph(source: Source, start: int, end: int) -> GraphBuilder:
    builder, section = GraphBuilder(), ""
    for line in re.compile(r"\S[^\n]*+").finditer(source.text, start, end):
        text = line[0].strip()
        try:
            if heading := re.match(r"(?i)graph (nodes|edges):", text):
                section, text = heading[1].lower(), text[heading.end() :]
            elif text.endswith(":"):  # triples and attributes, which are not part of the graph
                section = ""
            elif not section and re.match(r"\d+\.\s.*\s[<o-]-[>o-]\s", text):
                raise GrewriteError("this edge is not under `Graph Edges:`")
            if section == "nodes":
                _nodes(builder, text)
            elif section == "edges" and text:
                _edge(builder, text)
        except GrewriteError as error:
            raise error.at(source.span(*line.span())) from None
    return builder


def _nodes(builder: GraphBuilder, text: str) -> None:
    for name in filter(None, map(str.strip, text.split(";" if ";" in text else "," if "," in text else None))):
        if name[0] + name[-1] == "()":
            builder.role(name[1:-1], "latent")
        else:
            builder.node(name)


def _edge(builder: GraphBuilder, text: str) -> None:
    parts = re.split(r"\s([<o-]-[>o-])\s", re.sub(r"\A\d++\.\s++", "", text), maxsplit=1)
    if len(parts) < 3:
        raise GrewriteError("expected an edge such as `1. X --> Y`")
    tail, mark, rest = map(str.strip, parts)
    head = rest if rest in builder.index else re.sub(_AFTER_THE_HEAD, "", rest)
    while head not in builder.index and head != rest and (longer := re.match(rf"{re.escape(head)}\s+\S+", rest)):
        head = longer[0]
    for name in (tail, head):
        if name not in builder.index:
            raise GrewriteError(f"{code(name)} is not under `Graph Nodes:`", help=did_you_mean(name, builder.index))
    builder.edge(tail, _MARKS.get(mark, mark), head)
