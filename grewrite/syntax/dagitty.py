"""dagitty's notation."""

import math
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from itertools import product
from typing import Any, NamedTuple, TypeVar

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, Span, code
from grewrite.base.text import unquoted
from grewrite.graph.marks import CIRCLE
from grewrite.syntax import mistakes, plain
from grewrite.syntax.machine import END_OF_INPUT, Machine, Token
from grewrite.syntax.tree import Declaration, NamedEdge

_ROLES = {
    **dict.fromkeys(("exposure", "source", "e"), "exposure"),
    **dict.fromkeys(("outcome", "target", "o"), "outcome"),
    **dict.fromkeys(("latent", "unobserved", "l", "u"), "latent"),
    **dict.fromkeys(("selected", "s"), "selected"),
    **dict.fromkeys(("adjusted", "a"), "adjusted"),
    "categorical": "categorical",
    "continuous": "continuous",
}
RESERVED = ("node", "graph")  # dagitty has no such names. We write them with underscores, and the name as a label
# Past strings and comments, to a brace or to a quote that is not closed.
_TO_A_BRACE = r"""(?:[^{}"#/]++|"(?:[^"\\]|\\[\s\S])*+"|(?:#|//)[^\n]*+|/\*(?:[^*]|\*(?!/))*+|/)*+([{}"]|\Z)"""
# Whole lines of one name or one edge, where the next line does not go on from the last.
_PLAIN_RUN = rf"(?:\n[ \t]*+{plain.NAME}(?: *+{plain.MARK} *+{plain.NAME})?+(?= *+\n\s*+[\w\"}}]))++"
_Name = TypeVar("_Name")


class Attribute(NamedTuple):
    key: str
    value: str
    span: Span


def closing_brace(source: Source, start: int) -> int:
    """Just past the brace that closes the one at `start`."""
    deepest = limits.NESTING.value
    depth = 0
    for match in re.compile(_TO_A_BRACE).finditer(source.text, start):
        if match[1] == '"':
            raise mistakes.stray(source.span(match.start(1)))
        depth += (match[1] == "{") - (match[1] == "}")
        if depth == 0:
            return match.end()
        if depth > deepest:
            raise limits.NESTING.refusal(depth, "braces are nested at least", source.span(match.start(1)))
    raise mistakes.Unfinished("this `{` is never closed", source.span(start))


def _tokens(text: Span, machine: Machine) -> Iterator[Token]:
    """Each must be fed before the next is asked for."""
    source, position, end = text
    plain_run = re.compile(_PLAIN_RUN).match if end - position >= plain.WORTHWHILE else None
    while True:
        if plain_run and (run := plain_run(source.text, position, end)) and machine.takes("PLAIN"):
            token = Token("PLAIN", run[0], *run.span())
        else:
            token = machine.scan(position, end, machine.tables.literals)
        if token.type == "EOF":
            return
        yield token
        position = token.end


def parse_dagitty(text: Span, has_braces: bool = True) -> Declaration:
    source, start, end = text
    machine = Machine("dagitty", _Builder(), source)
    literals = machine.tables.literals
    if not has_braces:
        machine.feed(Token(literals["{"], "{", start, start))
    for token in _tokens(text, machine):
        if not machine.feed(token):
            raise mistakes.unexpected(source, token, [], [], machine.expected(), "dagitty")
    if not has_braces:
        is_complete = machine.feed(Token(literals["}"], "}", end - 1, end)) and machine.takes(END_OF_INPUT)
        if not is_complete:
            raise GrewriteError("the graph ends in the middle of a statement", source.span(end - 1))
    machine.feed(Token(END_OF_INPUT, "", end, end))
    return machine.result


def _text(token: Token) -> str:
    return unquoted(token.text.replace("\\\n", "")) if token.text[0] == '"' else token.text


def _number(text: str, span: Span) -> float:
    try:
        return float(Decimal(text.strip()))
    except (ValueError, ArithmeticError):
        raise GrewriteError(f"{code(text)} is not a number", span) from None


def added_variances(coefficients: Mapping[tuple[_Name, str, _Name], float]) -> dict[_Name, Decimal]:
    """For dagitty a dashed edge is a hidden cause, which adds its coefficient's size to the variance at each end."""
    added: dict[_Name, Decimal] = {}
    sizes = {frozenset((a, b)): abs(value) for (a, mark, b), value in coefficients.items() if mark == "<->"}
    for pair, size in sizes.items():
        if 0 < size < math.inf:
            for end in pair:
                added[end] = added.get(end, Decimal(0)) + Decimal(repr(size))
    return added


class _Builder:
    def __init__(self) -> None:
        self._nodes: list[str] = []
        self._edges: list[NamedEdge] = []
        self._coefficients: list[tuple[NamedEdge, float]] = []
        self._variances: dict[str, Decimal] = {}
        self._roles: list[tuple[str, str]] = []
        self._positions: list[tuple[str, float, float]] = []
        self._settings: dict[str, str] = {}
        self._names: dict[str, str] = {}  # from `node_` to the reserved word that it stands for

    def start(self, span: Span, _: list[str]) -> Declaration:
        def named(name: str) -> str:
            return self._names.get(name, name)

        nodes, edges = self._nodes, self._edges
        if self._names:
            nodes, edges = list(map(named, nodes)), [(named(a), mark, named(b)) for a, mark, b in edges]
        return Declaration(
            span,
            nodes,
            edges,
            [((named(a), mark, named(b)), value) for (a, mark, b), value in self._coefficients],
            [(named(name), value) for name, value in self._residual_variances().items()],
            [(named(name), role) for name, role in self._roles],
            [(named(name), x, y) for name, x, y in self._positions],
            kind=self._settings.get("kind"),
            details=self._settings.get("grewrite"),
        )

    def _residual_variances(self) -> dict[str, float]:
        added = added_variances(dict(self._coefficients))
        found = {name: float(self._variances.get(name, 1) + added.get(name, 0)) for name in (*self._variances, *added)}
        return {name: value for name, value in found.items() if value != 1 or name not in added}

    def group(self, span: Span, *items: list[str]) -> list[str]:
        return list(dict.fromkeys(name for item in items for name in item))

    def plain(self, span: Span, token: Token) -> list[str]:
        nodes, edges = plain.plain_edges(token.text)
        self._nodes += nodes
        self._edges += edges
        return nodes

    def setting(self, span: Span, key: Token, value: Token) -> list[str]:
        self._settings[key.text] = _text(value)
        return []

    def node(self, span: Span, token: Token) -> list[str]:
        if token.text == "graph" and re.compile(r"\s*+\[").match(span.source.text, token.end):
            return []  # settings, as in `graph [bb="0,0,1,1"]`
        self._nodes.append(_text(token))
        return self._nodes[-1:]

    def edge(self, span: Span, token: Token) -> str:
        return token.text.replace("@", CIRCLE)

    def attribute(self, span: Span, key: Token, value: Token | None = None) -> Attribute:
        return Attribute(_text(key).lower(), _text(value) if value else "", span)

    def attributes(self, span: Span, *attributes: Attribute) -> tuple[Attribute, ...]:
        return attributes

    def chain(self, span: Span, *parts: Any) -> list[str]:
        ends = parts[0::2]
        attributes = parts[-1] if len(parts) % 2 == 0 else ()
        beta = next((_number(value, place) for key, value, place in attributes if key == "beta"), None)
        for before, mark, after in zip(ends, parts[1::2], ends[1:], strict=False):
            limits.check_edges(len(self._edges) + len(before) * len(after), span)
            edges = product(before, [mark], after)
            if beta is None:
                self._edges += edges
            else:
                self._coefficients += ((edge, beta) for edge in edges)
        if len(ends) == 1:
            for name, attribute in product(ends[0], attributes):
                self._node_attribute(name, *attribute)
        return [name for end in ends for name in end]

    def _node_attribute(self, name: str, key: str, value: str, span: Span) -> None:
        if key in _ROLES:
            self._roles.append((name, _ROLES[key]))
        elif key == "pos":
            x, _, y = value.replace(";", ",").partition(",")
            self._positions.append((name, _number(x, span), _number(y, span)))
        elif key == "eps":
            number = _number(value, span)
            # A huge Decimal cannot be added to, but an infinite one can, and is refused later.
            self._variances[name] = Decimal(value.strip()) if math.isfinite(number) else Decimal(number)
        elif key == "label" and value in RESERVED and name.rstrip("_") == value:
            self._names[name] = value
