"""dagitty's notation."""

import itertools
import re
from collections.abc import Sequence
from itertools import product

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, Span, code
from grewrite.base.text import unquoted
from grewrite.graph.marks import CIRCLE
from grewrite.syntax import mistakes, plain
from grewrite.syntax.machine import END_OF_INPUT, Machine, Token, token_pattern
from grewrite.syntax.tree import Declaration, NamedEdge

_ROLES = {
    **dict.fromkeys(("exposure", "source", "e"), "exposure"),
    **dict.fromkeys(("outcome", "target", "o"), "outcome"),
    **dict.fromkeys(("latent", "unobserved", "l", "u"), "latent"),
    **dict.fromkeys(("selected", "s"), "selected"),
    **dict.fromkeys(("adjusted", "a"), "adjusted"),
}
_TO_A_BRACE = r"""(?:[^{}"#/]++|"(?:[^"\\]|\\[\s\S])*+"|(?:#|//)[^\n]*+|/\*(?:[^*]|\*(?!/))*+|/)*+([{}"]|\Z)"""
# Whole lines of one name or one edge, where the next line does not go on from the last.
_PLAIN_RUN = rf"(?:\n[ \t]*+{plain.NAME}(?: *+{plain.MARK} *+{plain.NAME})?+(?= *+\n\s*+[\w\"}}]))++"
Attribute = tuple[str, str, Span]


def closing_brace(source: Source, start: int) -> int:
    """Just past the brace that closes the one at `start`."""
    depth, deepest = 0, limits.NESTING.value
    for match in re.compile(_TO_A_BRACE).finditer(source.text, start):
        if match[1] == '"':
            raise mistakes.stray(source.span(match.start(1)))
        depth += (match[1] == "{") - (match[1] == "}")
        if depth == 0:
            return match.end()
        if depth > deepest:
            raise limits.NESTING.refusal(depth, "braces are nested at least", source.span(match.start(1)))
    raise mistakes.Unfinished("this `{` is never closed", source.span(start))


def parse_dagitty(braces: Span) -> Declaration:
    source, position, end = braces
    machine, scan = Machine("dagitty", _Builder(), source), token_pattern("dagitty").match
    run = re.compile(_PLAIN_RUN).match if end - position >= plain.WORTHWHILE else None
    while position < end:
        if run and (match := run(source.text, position)) and machine.takes("PLAIN"):
            token = Token("PLAIN", match[0], *match.span())
        else:
            match = scan(source.text, position)
            assert match and match.lastgroup
            text = match[kind := match.lastgroup]
            token = Token(
                machine.tables.literals[text] if kind == "MARK" else kind, text, match.start(kind), match.end()
            )
        if not machine.feed(token):
            raise mistakes.unexpected(source, token, [], [], machine.expected(), "dagitty")
        position = token.end
    machine.feed(Token(END_OF_INPUT, "", end, end))
    return machine.result


def _text(token: Token) -> str:
    return unquoted(token.text.replace("\\\n", "")) if token.text[0] == '"' else token.text


def _number(text: str, span: Span) -> float:
    try:
        return float(text)
    except ValueError:
        raise GrewriteError(f"{code(text)} is not a number", span) from None


class _Builder:
    def __init__(self) -> None:
        self._nodes: list[str] = []
        self._edges: list[NamedEdge] = []
        self._coefficients: list[tuple[NamedEdge, float]] = []
        self._variances: list[tuple[str, float]] = []
        self._roles: list[tuple[str, str]] = []
        self._positions: list[tuple[str, float, float]] = []
        self._kind: str | None = None

    def start(self, span: Span, _: list[str]) -> Declaration:
        parts = self._nodes, self._edges, self._coefficients, self._variances, self._roles, self._positions
        return Declaration(span, *parts, kind=self._kind)

    def group(self, span: Span, *items: list[str]) -> list[str]:
        return list(dict.fromkeys(itertools.chain.from_iterable(items)))

    def plain(self, span: Span, token: Token) -> list[str]:
        nodes, edges = plain.plain_edges(token.text)
        self._nodes += nodes
        self._edges += edges
        return nodes

    def setting(self, span: Span, key: Token, value: Token) -> list[str]:
        if key.text == "kind":
            self._kind = _text(value)
        return []

    def node(self, span: Span, token: Token) -> list[str]:
        if token.text == "graph" and span.source.text[token.end : token.end + 9].lstrip().startswith("["):
            return []  # settings, as in `graph [bb="0,0,1,1"]`
        self._nodes.append(_text(token))
        return self._nodes[-1:]

    def edge(self, span: Span, token: Token) -> str:
        return token.text.replace("@", CIRCLE)

    def attribute(self, span: Span, key: Token, value: Token | None = None) -> Attribute:
        return _text(key).lower(), _text(value) if value else "", span

    def attributes(self, span: Span, *attributes: Attribute) -> tuple[Attribute, ...]:
        return attributes

    def chain(self, span: Span, *parts: Sequence[object]) -> list[str]:
        attributes: Sequence[Attribute] = parts[-1] if len(parts) % 2 == 0 else ()  # type: ignore[assignment]
        ends: Sequence[list[str]] = parts[0::2]  # type: ignore[assignment]
        beta = next((_number(value, place) for key, value, place in attributes if key == "beta"), None)
        for before, mark, after in zip(ends, parts[1::2], ends[1:], strict=False):
            limits.check_edges(len(self._edges) + len(before) * len(after), span)
            edges = product(before, [str(mark)], after)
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
            self._variances.append((name, _number(value, span)))
