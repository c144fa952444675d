"""What every picture shows, whatever draws it: blocks, induced edges, and wrapped names."""

import re
from collections.abc import Iterator, Sequence

from grewrite.base import limits
from grewrite.base.text import printable
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import Edge, MixedGraph
from grewrite.graph.nodes import Label

INDUCED_COLOUR = "#c0392b"
POINTS = 72  # to one unit of a stored position, in DOT
_LONGEST_UNBROKEN = 16  # letters
_NARROWEST_WRAP = 12  # letters
_ASPECT = 6  # a wrapped name is about so many letters wide for each of its lines
_BREAK = r"(?<=[ _-])(?![ _-])|(?<=[a-z]{2})(?=[A-Z][a-z])"


def checked_size(graph: MixedGraph) -> int:
    size = len(graph.node_table) + graph.edge_count
    limits.PICTURE.check(size, "the picture would have")
    return size


def blocks_of(graph: MixedGraph) -> Sequence[Sequence[Label]]:
    if kind_named(graph.kind).criterion == "none":  # only the arrows from what is given mean anything
        given = set(graph.given)
        first = [label for label in graph.nodes if label in given]
        second = [label for label in graph.nodes if label not in given]
        return [block for block in (first, second) if block]
    return graph.details.blocks if graph.details.kind else ()


def boxed_nodes(graph: MixedGraph) -> set[Label]:
    return {*graph.given, *graph.details.selected}


def marked_edges(graph: MixedGraph) -> Iterator[tuple[Edge, bool]]:
    """Each edge, and whether it is induced: whether the model had no edge between its ends."""
    own = {frozenset(edge[::2]) for edge in graph.origin.model.edges()} if graph.origin else None
    return ((edge, own is not None and frozenset(edge[::2]) not in own) for edge in graph.edges())


def wrapped(label: Label) -> list[str]:
    """A long name in lines. It breaks at a space, after an underscore or a hyphen, and between words in camel case."""
    text = printable(str(label))
    if len(text) <= _LONGEST_UNBROKEN:
        return [text]
    width = max(_NARROWEST_WRAP, round((_ASPECT * len(text)) ** 0.5))
    lines = [""]
    for word in re.split(_BREAK, text):
        if lines[-1] and len(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines if line] if len(lines) > 1 else [text]
