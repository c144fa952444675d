"""What a formula declares. Where R and lavaan would read it differently, it is refused."""

from collections.abc import Sequence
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
        names, value = _read(term, from_r, intercepts=operator == "~")
        nodes += names
        for response in responses:
            for name in names:
                if name == response and (from_r or operator == "~~"):
                    variances += [(name, value)] if value is not None else []
                    continue
                edge = (name, "->", response) if operator == "~" else (response, _MARK[operator], name)
                if value is None:
                    edges.append(edge)
                else:
                    coefficients.append((edge, value))
    factors = responses if operator == "=~" else []
    roles = [(factor, "latent") for factor in factors]
    return Declaration(span, nodes, edges, coefficients, variances, roles, factors=factors)


_MARK = {"~~": "<->", "=~": "->"}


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


def _read(term: Term, from_r: bool, intercepts: bool) -> tuple[list[str], float | None]:
    """The nodes of a term, and its coefficient."""
    first, last, text = term.factors[0], term.factors[-1], term.span.text
    if intercepts and all(isinstance(factor, Number) for factor in term.factors) and last.span.text in ("0", "1"):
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
