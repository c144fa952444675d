"""The right side of a lavaan formula: variables, and the modifiers that fix, free or label their parameters."""

import ast
import math
import operator
import re
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, code

NAME = re.compile(r"(?:[^\W\d]|\.(?!\d))[\w.]*+")
_CALL = re.compile(r"(?s)([a-z]*)\s*\((.*)\)")
_OPERATIONS: dict[type, Any] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_FUNCTIONS = {"sqrt": math.sqrt, "exp": math.exp, "log": math.log}
_LONGEST_ARITHMETIC = 200  # characters


class Term(NamedTuple):
    names: list[str]  # none for an intercept, and several for an interaction
    value: float | None = None
    labels: tuple[str, ...] = ()
    is_freed: bool = False  # by NA
    is_unsupported: bool = False  # it has bounds, differs between groups, or is a product


def split(text: str, separators: str) -> list[str]:
    """At separators outside brackets, quotes and exponents."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(rf'"[^"\n]*+"|(?<![\w.])\d[\d.]*+[eE][-+]\d|[(){re.escape(separators)}]', text):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth and mark[0] in separators:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]


def names_in(text: str) -> list[str]:
    names = [name.strip() for name in text.split(":")]
    if not all(map(NAME.fullmatch, names)):
        raise GrewriteError(f"expected a variable, found {code(text) if text else 'nothing'}")
    return names


def arithmetic(text: str) -> float | None:
    """The value of a constant such as (1/2) or sqrt(2), if it is one."""

    def value(node: Any) -> float:
        if isinstance(node, ast.Constant) and type(node.value) in (int, float):
            return float(node.value)  # type: ignore[arg-type]
        if isinstance(node, ast.Call):
            return _FUNCTIONS[node.func.id](*map(value, node.args))  # type: ignore[attr-defined]
        operands = [node.operand] if isinstance(node, ast.UnaryOp) else [node.left, node.right]
        return _OPERATIONS[type(node.op)](*map(value, operands))

    if len(text) > _LONGEST_ARITHMETIC or not re.fullmatch(r"(?:[\d\s.eE()*/^+-]|sqrt|exp|log)+", text):
        return None
    without_leading_zeros = re.sub(r"(?<![\d.])0+(?=\d)", "", "".join(text.split()))
    try:
        return value(ast.parse(without_leading_zeros.replace("^", "**"), mode="eval").body)
    except (SyntaxError, AttributeError, KeyError, TypeError, ValueError, ArithmeticError):
        return None


def _modified(term: Term, modifier: str) -> Term:
    if (value := arithmetic(modifier)) is not None:
        return term._replace(value=value)
    if modifier == "NA":
        return term._replace(is_freed=True)
    if NAME.fullmatch(modifier) or re.fullmatch(r'"[^"]*"|\'[^\']*\'', modifier):
        return term._replace(labels=(*term.labels, "".join(modifier.strip("\"'").split())))
    call = _CALL.fullmatch(modifier)
    function, inside = call.groups() if call else (None, "")
    if function in ("start", "prior"):
        return term
    if function in ("lower", "upper"):
        return term._replace(is_unsupported=True)
    if function not in ("", "c", "fixed", "label", "equal"):
        raise GrewriteError(f"cannot read the modifier {code(modifier)}", help="one is a number, a label or NA")
    first, *in_other_groups = (_modified(term, each) for each in split(inside, ","))
    return first if all(other == first for other in in_other_groups) else term._replace(is_unsupported=True)


def terms_of(text: str) -> list[Term]:
    terms = []
    for part in split(text, "+"):
        subtracts = len(split(part.lstrip("-"), "-")) > 1 and not re.search(r"[*?]\s*-", part)
        if subtracts:
            raise GrewriteError(
                "lavaan joins terms with `+` only", help="write a negative value as in `y ~ x + -0.5*z`"
            )
        *modifiers, variable = split(part, "*")
        variable = split(variable, "?")[-1]  # start?x
        term = Term([] if variable in ("0", "1") else names_in(variable), 0.0 if variable == "0" else None)
        for modifier in modifiers:
            term = _modified(term, modifier)
        if len(term.names) < 2:
            terms.append(term)
        elif term.value != 0:  # a product has one parameter, which neither of its arrows is
            terms.append(Term(term.names, is_unsupported=True))
    return terms
