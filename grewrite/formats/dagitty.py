"""dagitty's files: one or more graphs, perhaps under titles."""

import re
from collections.abc import Iterator

from grewrite.base.errors import GrewriteError, Source, Span, code
from grewrite.base.text import quoted
from grewrite.formats.declarations import declare
from grewrite.formats.listing import edge_lines, roles_by_node
from grewrite.formats.table import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import CIRCLE, SPELLING
from grewrite.graph.mixed import MixedGraph, stated_kind
from grewrite.syntax.dagitty import closing_brace, parse_dagitty

# At the start of a line, after another graph, or after the quote of R's dagitty('dag { ... }').
_HEADER = (
    r"""(?im)(?:^|(?<=\})|(?<=\(['"])|(?<=[-=] ['"]))[ \t]*+"""
    r"""(dag|mag|pdag|pag|digraph|graph)(?:[ \t]++(\w++|"[^"\n]*+"))?\s*+\{"""
)
_KINDS = {"mag": "mag", "pdag": "pdag", "pag": "pag"}


def graphs_in(source: Source) -> Iterator[tuple[re.Match[str], Span]]:
    """Each graph's header, and its braces."""
    header, position = re.compile(_HEADER), 0
    while match := header.search(source.text, position):
        position = match.end()
        if not re.search(r"#|//", source.text[source.text.rfind("\n", 0, match.start()) + 1 : match.start()]):
            position = closing_brace(source, match.end() - 1)
            yield match, source.span(match.end() - 1, position)


def read(source: Source) -> list[Loaded]:
    models = []
    for header, braces in graphs_in(source):
        builder = GraphBuilder()
        builder.kind = _KINDS.get(header[1].lower())
        declare(builder, parse_dagitty(braces))
        models.append(Loaded(builder, header[2] and header[2].strip('"')))
    if not models:
        raise GrewriteError(f"{code(source.name)} holds no dagitty graph", help="one is written `dag { X -> Y }`")
    return models


def _name(label: object) -> str:
    text = str(label)
    return text if text.isascii() and text.isidentifier() and text not in ("graph", "node") else quoted(text)


def write(graph: MixedGraph) -> Iterator[str]:
    details, names, roles = graph.details, list(map(_name, graph.nodes)), roles_by_node(graph)
    header = "pdag" if details.kind == "essential" else _KINDS.get(graph.kind, "dag")
    yield f"{header} {{\n"
    if (kind := stated_kind(graph)) and kind != header:
        yield f"kind={quoted(kind)}\n"
    for label, name in zip(graph.nodes, names, strict=True):
        attributes = [*roles.get(label, ())]
        if label in details.positions:  # dagitty reads no exponents here
            attributes.append('pos="{},{}"'.format(*map(_positional, details.positions[label])))
        if label in details.variances:
            attributes.append(f'eps="{details.variances[label]!r}"')
        yield f"{name} [{','.join(attributes)}]\n" if attributes else f"{name}\n"
    yield from edge_lines(
        graph,
        names,
        lambda letter: f"{{}} {SPELLING[letter].replace(CIRCLE, '@')} {{}}\n",
        lambda a, letter, b, value: f'{a} {SPELLING[letter]} {b} [beta="{value!r}"]\n',
    )
    yield "}\n"


def _positional(number: float) -> str:
    from numpy import format_float_positional

    return format_float_positional(number, trim="0")
