"""The format of dagitty 1 and 2: a line for each node, an empty line, and a line for each node's children."""

import re
from urllib.parse import unquote

from grewrite.base.errors import GrewriteError, Source, code
from grewrite.graph.builder import GraphBuilder

_ROLES = {"E": "exposure", "O": "outcome", "U": "latent", "A": "adjusted", "S": "selected"}
_NUMBER = r"-?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_NODE = rf"[ \t]*(?P<name>[^\s@]+)[ \t]+(?P<status>[EOUAS01]+)(?:[ \t]+@(?P<x>{_NUMBER}),(?P<y>{_NUMBER}))?[ \t]*"


def is_older(text: str) -> bool:
    nodes = re.split(r"\n\s*\n", text.strip(), maxsplit=1)[0].split("\n")
    return len(nodes) > 1 and all(re.fullmatch(_NODE, line) for line in nodes)


def read_older(source: Source) -> GraphBuilder:
    builder, has_edges_begun = GraphBuilder(), False
    for number, line in enumerate(source.text.split("\n"), 1):
        try:
            if not line.strip():
                has_edges_begun = bool(builder.index)
            elif has_edges_begun:
                _children(builder, line)
            elif node := re.fullmatch(_NODE, line):
                name = unquote(node["name"])
                builder.node(name)
                for role in filter(None, map(_ROLES.get, node["status"])):
                    builder.role(name, role)
                if node["x"]:
                    builder.position(name, float(node["x"]), float(node["y"]))
        except GrewriteError as error:
            raise error.at(source.line_span(number)) from None
    return builder


def _children(builder: GraphBuilder, line: str) -> None:
    """A word with `@` bends an edge."""
    names = [unquote(word) for word in line.split() if not word.startswith("@")] or [line]
    for name in names:
        if name not in builder.index:
            raise GrewriteError(f"{code(name)} is not among the nodes above")
    parent, *children = names
    builder.edge_list([(parent, "->", child) for child in children])
