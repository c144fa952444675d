"""DOT to a tree of statements."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, Span
from grewrite.base.text import unquoted
from grewrite.syntax import mistakes, plain
from grewrite.syntax.machine import END_OF_INPUT, Machine, Token, as_list

Attributes = dict[str, str]
_NAME = r'(?:(?!(?i:node|edge|graph|subgraph|digraph|strict)\b)\w++|"[^"\\\n]++")'
# Whole lines of one name or one arrow, where the next line does not go on from the last.
_PLAIN_RUN = rf"(?a)(?:\n[ \t]*+{_NAME}(?: *+-> *+{_NAME})?+(?: *+;|(?= *+\n\s*+[\w\"}}])))++"


class Subgraph(NamedTuple):
    name: str | None
    statements: Sequence[Any]


class Chain(NamedTuple):
    """One end alone is a statement about nodes."""

    ends: Sequence[list[str] | Subgraph]
    operators: Sequence[str]
    attributes: Attributes
    span: Span


class Defaults(NamedTuple):
    part: str  # "graph", "node" or "edge"
    attributes: Attributes


class Plain(NamedTuple):
    nodes: Sequence[str]
    edges: Sequence[tuple[str, str, str]]
    span: Span


class Graph(NamedTuple):
    is_strict: bool
    is_directed: bool
    body: Subgraph
    span: Span


def _html_end(source: Source, start: int) -> int:
    depth = 0
    for bracket in re.compile(r"[<>]").finditer(source.text, start):
        depth += 1 if bracket[0] == "<" else -1
        if not depth:
            return bracket.end()
    raise GrewriteError("this `<` is never closed", source.span(start))


def _tokens(source: Source, position: int, machine: Machine) -> Iterator[Token]:
    """Each must be fed before the next is asked for."""
    plain_run = re.compile(_PLAIN_RUN).match if len(source.text) >= plain.WORTHWHILE else None
    literals = machine.tables.literals
    while True:
        token = machine.scan(position, literals=literals)
        if token.type == "ID" and token.text.lower() in literals:  # keywords are in any letter case
            token = token._replace(type=literals[token.text.lower()])
        elif token.text == "<":
            end = _html_end(source, token.start)
            token = Token("HTML", source.text[token.start : end], token.start, end)
        elif token.type == "EOF":
            token = token._replace(type=END_OF_INPUT)
        yield token
        position = token.end
        may_begin_a_statement = token.text in (";", "{", "]", "}")
        if plain_run and may_begin_a_statement and (run := plain_run(source.text, position)) and machine.takes("PLAIN"):
            yield Token("PLAIN", run[0], *run.span())
            position = run.end()


def parse_dot(source: Source, start: int) -> list[Graph]:
    machine = Machine("dot", _Builder(), source)
    deepest = limits.NESTING.value
    braces: list[Token] = []
    previous = None
    for token in _tokens(source, start, machine):
        if not machine.feed(token):
            raise mistakes.unexpected(source, token, [previous or token], braces, machine.expected(), "dot")
        if token.type == END_OF_INPUT:
            break
        if token.text == "{":
            braces.append(token)
            if len(braces) > deepest:
                raise limits.NESTING.refusal(len(braces), "braces are nested at least", source.span(token.start))
        elif token.text == "}":
            braces.pop()
        previous = token
    return machine.result


def _string(token: Token) -> str:
    """A backslash before a line end joins the lines, unless it is escaped itself."""
    return unquoted(re.sub(r"(\\\\)|\\\n", r"\1", token.text))


class _Builder:
    def _word(self, span: Span, token: Token) -> str:
        return token.text.lower()

    start = block = nodes = staticmethod(as_list)
    strict = sort = part = operator = _word

    def graph(self, span: Span, *parts: Any) -> Graph:
        is_strict = parts[0] == "strict"
        sort, *name, statements = parts[1:] if is_strict else parts
        return Graph(is_strict, sort == "digraph", Subgraph(name[0] if name else None, statements), span)

    def id(self, span: Span, *tokens: Token) -> str:
        if tokens[0].type != "QUOTED":
            return tokens[0].text
        return "".join(map(_string, tokens))

    def node(self, span: Span, name: str, *ports: str) -> str:
        return name

    def plain(self, span: Span, token: Token) -> Plain:
        return Plain(*plain.plain_edges(token.text), span)

    def attribute(self, span: Span, key: str, value: str = "true") -> tuple[str, str]:
        return key.lower(), value

    def attributes(self, span: Span, *pairs: tuple[str, str]) -> Attributes:
        return dict(pairs)

    def defaults(self, span: Span, part: str, attributes: Attributes) -> Defaults:
        return Defaults(part, attributes)

    def setting(self, span: Span, key: str, value: str) -> Defaults:
        return Defaults("graph", {key.lower(): value})

    def subgraph(self, span: Span, *parts: Any) -> Subgraph:
        return Subgraph(parts[0] if len(parts) > 1 else None, parts[-1])

    def chain(self, span: Span, *parts: Any) -> Chain:
        links, attributes = (parts, {}) if len(parts) % 2 else (parts[:-1], parts[-1])
        return Chain(links[0::2], links[1::2], attributes, span)
