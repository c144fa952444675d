"""What `assert ... == ...` compares, and how the two sides differ."""

from typing import Any

from grewrite.base.errors import GrewriteError, listed
from grewrite.formats.declarations import declare
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import LETTER, is_symmetric
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import MixedGraph, edge_text
from grewrite.graph.results import NodeSet, Tuples, names_text, set_text
from grewrite.script.answers import InstrumentListing, Listing, PathListing
from grewrite.syntax.tree import Literal

_COMPARABLE = (MixedGraph, NodeSet, Listing, Tuples, Matrix, bool)


def _named_edges(graph: MixedGraph) -> dict[object, str]:
    def key(a: object, mark: str, b: object) -> object:
        return mark, (str(a), str(b)) if not is_symmetric(LETTER[mark]) else frozenset((str(a), str(b)))

    return {key(*edge): edge_text(edge) for edge in graph.edges()}


def _members(value: Any) -> dict[object, str]:
    """A result as a set of things, each with its text."""
    if isinstance(value, MixedGraph):
        return {str(label): f"node {label}" for label in value.nodes} | _named_edges(value)
    if isinstance(value, NodeSet):
        return {str(label): str(label) for label in value}
    if isinstance(value, PathListing | InstrumentListing):
        return {item: str(item) for item in value}
    if isinstance(value, Tuples):
        return {tuple(map(str, row)): f"({names_text(row)})" for row in value}
    return {frozenset(map(str, nodes)): set_text(nodes) for nodes in value}


def _from_literal(literal: Literal, like: Any) -> Any:
    """A graph's edges, a set's nodes or a listing's sets, according to what it is compared with."""
    if isinstance(like, MixedGraph):
        builder = GraphBuilder()
        builder.kind = "derived"  # which may hold any edges, and cycles
        builder.nodes(list(map(str, like.nodes)))
        for part in literal.parts:
            declare(builder, part)
        return builder.build(MixedGraph, literal.span)
    if any(part.edges for part in literal.parts) or not isinstance(like, NodeSet | Listing | Tuples | None):
        raise GrewriteError("these braces cannot be compared with that result", literal.span)
    if isinstance(like, Tuples):
        return Tuples(like.name, (tuple(part.nodes) for part in literal.parts))
    if isinstance(like, Listing):
        return Listing([NodeSet(part.nodes) for part in literal.parts], "", True)
    return NodeSet(name for part in literal.parts for name in part.nodes)


def difference(left: Any, right: Any) -> str | None:
    """How two results differ, if they do."""
    right = _from_literal(right, left) if isinstance(right, Literal) else right
    sort = next((sort for sort in _COMPARABLE if isinstance(left, sort)), None)
    if left is None or right is None:
        return None if left is right else "on one side there is no such set"
    if not sort or not isinstance(right, sort):
        raise GrewriteError(
            "`==` compares two graphs, two sets, two lists of sets, two relations, two matrices or two verdicts"
        )
    if sort is bool:
        return None if left == right else "the verdicts differ"
    if sort is Matrix:
        return left.difference(right)
    if sort is MixedGraph and left == right:
        return None
    if any(isinstance(each, Listing) and not each.complete for each in (left, right)):
        raise GrewriteError("a listing that stopped at its limit cannot be compared", help="raise it with `limit`")
    of_left, of_right = _members(left), _members(right)
    found = []
    for side, mine, theirs in (("left", of_left, of_right), ("right", of_right, of_left)):
        if texts := [text for key, text in mine.items() if key not in theirs]:
            found.append(f"only the {side} side has {listed(texts)}")
    return "; ".join(found) or None
