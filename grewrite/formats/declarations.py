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
    for factor in declaration.factors:
        nonzero = {*declaration.edges, *(edge for edge, value in declaration.coefficients if value)}
        for indicator in (name for name in declaration.nodes if (factor, "->", name) in nonzero):
            builder.constraints.markers.setdefault(factor, (factor, "->", indicator))
    for edge, value in declaration.fixed:
        builder.fix(*edge, value)
    if declaration.equal:
        builder.constraints.tie(builder.stored(*edge) for edge in declaration.equal)
    if declaration.constraint:
        builder.constraints.others[declaration.constraint] = None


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
        if a in line and b in line and all(re.search(rf"(?<![\w.]){re.escape(n)}(?![\w.])", line) for n in (a, b)):
            return span.source.span(start, start + len(line))
        start += len(line) + 1
    return span
