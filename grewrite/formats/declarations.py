"""From the syntax of a model to the graph builder."""

import re
from collections.abc import Sequence

from grewrite.base.errors import GrewriteError, Span
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.cycles import CycleError
from grewrite.syntax.tree import Declaration, NamedEdge


def declare(builder: GraphBuilder, declaration: Declaration) -> None:
    try:
        builder.nodes(declaration.nodes)
        builder.edge_list(declaration.edges)
        for edge, coefficient in declaration.coefficients:
            builder.edge(*edge, coefficient)
        for name, variance in declaration.variances:
            builder.variance(name, variance)
        for name, role in declaration.roles:
            builder.role(name, role)
        for fact in declaration.facts:
            builder.fact(*fact)
        _constrain(builder, declaration)
        builder.given = tuple(declaration.given) or builder.given
        if declaration.details:
            from grewrite.formats.saved import add_packed_details  # few scripts need it

            add_packed_details(builder, declaration.details)
        for position in declaration.positions:
            builder.position(*position)
    except GrewriteError as error:
        raise error.at(declaration.span) from None
    if declaration.kind:
        builder.state_kind(declaration.kind)


def _constrain(builder: GraphBuilder, declaration: Declaration) -> None:
    if declaration.factors:
        _choose_markers(builder, declaration)
    for edge, value in declaration.fixed:
        builder.fix(*edge, value)
    if declaration.equal:
        builder.constraints.tie(builder.stored(*edge) for edge in declaration.equal)
    if declaration.constraint:
        builder.constraints.others[declaration.constraint] = None


def _choose_markers(builder: GraphBuilder, declaration: Declaration) -> None:
    """A factor takes its scale from its first indicator."""
    nonzero = {*declaration.edges, *(edge for edge, value in declaration.coefficients if value)}
    for factor in declaration.factors:
        loadings = ((factor, "->", name) for name in declaration.nodes)
        if first := next((edge for edge in loadings if edge in nonzero), None):
            builder.constraints.markers.setdefault(factor, first)


def stated_edges(declaration: Declaration) -> list[NamedEdge]:
    """For `drop` and `assert`, which are about edges alone."""
    if declaration.coefficients or declaration.variances or not declaration.edges:
        raise GrewriteError("expected edges without numbers, such as `A -> B`", declaration.span)
    return list(declaration.edges)


def place_of_cycle(error: CycleError, declarations: Sequence[Declaration]) -> Span | None:
    """The statement that closes the cycle."""
    arrows = {(str(a), str(b)) for a, b in error.arrows}
    for declaration in reversed(declarations):
        for a, mark, b in reversed([*declaration.edges, *(edge for edge, _ in declaration.coefficients)]):
            if (mark == "->" and (a, b) in arrows) or (mark == "<-" and (b, a) in arrows):
                return _line_with(declaration.span, a, b)
    return None


def _line_with(span: Span, a: str, b: str) -> Span:
    start = span.start
    for line in span.text.split("\n"):
        if _has_name(line, a) and _has_name(line, b):
            return span.source.span(start, start + len(line))
        start += len(line) + 1
    return span


def _has_name(line: str, name: str) -> bool:
    return name in line and re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.])", line) is not None
