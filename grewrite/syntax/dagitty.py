"""dagitty's notation."""

from collections.abc import Iterator, Sequence
from itertools import product

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, Span, code
from grewrite.base.text import unquoted
from grewrite.syntax import mistakes
from grewrite.syntax.machine import END_OF_INPUT, Machine, Token, token_pattern
from grewrite.syntax.tree import Declaration, NamedEdge

_ROLES = {
    **dict.fromkeys(("exposure", "source", "e"), "exposure"),
    **dict.fromkeys(("outcome", "target", "o"), "outcome"),
    **dict.fromkeys(("latent", "unobserved", "l", "u"), "latent"),
    **dict.fromkeys(("selected", "s"), "selected"),
}
Attribute = tuple[str, str, Span]


def _tokens(source: Source, start: int) -> Iterator[Token]:
    """From an opening brace to the one that closes it."""
    depth, deepest = 0, limits.NESTING.value
    for match in token_pattern("dagitty").finditer(source.text, start):
        kind = str(match.lastgroup)
        token = Token(kind, match[kind], match.start(kind), match.end())
        if kind == "EOF":
            raise mistakes.Unfinished("this `{` is never closed", source.span(start))
        if kind == "STRAY":
            raise mistakes.stray(source.span(token.start))
        yield token
        depth += (token.text == "{") - (token.text == "}")
        if depth == 0:
            return
        if depth > deepest:
            raise limits.NESTING.refusal(depth, "braces are nested at least", source.span(token.start))


def closing_brace(source: Source, start: int) -> int:
    return max(token.end for token in _tokens(source, start))


def parse_dagitty(source: Source, start: int) -> Declaration:
    """The graph whose opening brace is at `start`."""
    machine = Machine("dagitty", _Builder(), source)
    for token in _tokens(source, start):
        typed = Token(machine.tables.literals[token.text], *token[1:]) if token.type == "MARK" else token
        if not machine.feed(typed):
            raise mistakes.unexpected(source, typed, [], [], machine.expected(), "dagitty")
    machine.feed(Token(END_OF_INPUT, "", start, start))
    return machine.result  # type: ignore[no-any-return]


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
        self._adjusted: list[str] = []
        self._kind: str | None = None

    def start(self, span: Span, _: list[str]) -> Declaration:
        parts = self._nodes, self._edges, self._coefficients, self._variances, self._roles, self._positions
        return Declaration(span, *parts, kind=self._kind, adjusted=self._adjusted)

    def group(self, span: Span, *items: list[str]) -> list[str]:
        return list(dict.fromkeys(name for item in items for name in item))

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
        if "@" in token.text:
            raise GrewriteError(
                f"`{token.text}` has a circle mark, and grewrite does not represent those", span
            )
        return token.text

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
        elif key in ("adjusted", "a"):
            self._adjusted.append(name)
        elif key == "pos":
            x, _, y = value.replace(";", ",").partition(",")
            self._positions.append((name, _number(x, span), _number(y, span)))
        elif key == "eps":
            self._variances.append((name, _number(value, span)))
