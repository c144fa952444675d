"""What a formula declares. Where R and lavaan would read it differently, it is refused."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Span, code
from grewrite.syntax.tree import Declaration, Name, NamedEdge


class Number(NamedTuple):
    value: float
    span: Span


class Term(NamedTuple):
    factors: Sequence[Name | Number]
    operators: Sequence[str]
    span: Span
    negative: bool = False


def declaration(span: Span, left: Sequence[Term], operator: str, right: Sequence[Term], from_r: bool) -> Declaration:
    responses = [_response(term) for term in left]
    limits.check_edges(len(left) * len(right), span)
    nodes = list(responses)
    edges: list[NamedEdge] = []
    coefficients: list[tuple[NamedEdge, float]] = []
    variances: list[tuple[str, float]] = []
    for term in right:
        names, value = _read(term, from_r, may_be_intercept=operator == "~")
        nodes += names
        for response, name in product(responses, names):
            is_about_itself = name == response and (from_r or operator == "~~")  # in R, `a ~ a` is a lone node
            if is_about_itself:
                if value is not None:
                    variances.append((name, value))
            elif value is None:
                edges.append(_edge(response, operator, name))
            else:
                coefficients.append((_edge(response, operator, name), value))
    factors = responses if operator == "=~" else []
    roles = [(factor, "latent") for factor in factors]
    return Declaration(span, nodes, edges, coefficients, variances, roles, factors=factors)


def joined(span: Span, formulae: Sequence[Declaration]) -> Declaration:
    """The formulae of one call in R."""
    return Declaration(
        span,
        [node for formula in formulae for node in formula.nodes],
        [edge for formula in formulae for edge in formula.edges],
        [coefficient for formula in formulae for coefficient in formula.coefficients],
    )


def _edge(left: str, operator: str, right: str) -> NamedEdge:
    if operator == "~":
        return right, "->", left
    return left, "<->" if operator == "~~" else "->", right


def _response(term: Term) -> str:
    if len(term.factors) > 1 or term.negative:
        raise GrewriteError(
            f"the left of a formula is a list of names, not {code(term.span.text)}",
            term.span,
            "join responses with `+`, and put a name with other characters in quotes",
        )
    return _name(term.factors[0])


def _name(factor: Name | Number) -> str:
    if isinstance(factor, Number):
        text = factor.span.text
        raise GrewriteError(
            f"{code(text)} is a number here, not a name",
            factor.span,
            f'quote a node of that name, as in "{text}"; a coefficient goes first, as in `{text}*X`',
        )
    if factor.text == "." and not factor.quoted:
        raise GrewriteError("`.` stands for a data set's other columns in R", factor.span, "list the parents by name")
    return factor.text


def _read(term: Term, from_r: bool, may_be_intercept: bool) -> tuple[list[str], float | None]:
    """The nodes of a term, and its coefficient."""
    first, last = term.factors[0], term.factors[-1]
    text = term.span.text
    is_a_constant = all(isinstance(factor, Number) for factor in term.factors)
    if may_be_intercept and is_a_constant and last.span.text in ("0", "1"):
        return [], None
    if isinstance(first, Number) and list(term.operators[:1]) == ["*"]:
        if len(term.factors) > 2:
            raise GrewriteError(
                f"{code(text)} gives one coefficient to several nodes", term.span, "give each parent its own"
            )
        return [_name(last)], -first.value if term.negative else first.value
    names = [_name(factor) for factor in term.factors]
    if term.negative:
        raise GrewriteError(
            f"{code('- ' + text)} removes a term in R, and is a negative effect elsewhere",
            term.span,
            f"leave it out, write `- 1*{text}` for a coefficient, or quote a name with a hyphen",
        )
    if "*" in term.operators and not from_r:
        raise GrewriteError(
            f"{code(text)} is two parents in R, but a label and a parent in lavaan",
            term.span,
            f"write `{' + '.join(names)}` for parents, or `{names[-1]}` alone, or a number as in `0.5*{names[-1]}`",
        )
    return names, None
