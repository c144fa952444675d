"""dagitty's files: one or more graphs, perhaps under titles."""

import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from grewrite.base.errors import GrewriteError, Source, Span, code
from grewrite.base.text import quoted
from grewrite.formats import saved
from grewrite.formats.dagitty_older import is_older, read_older
from grewrite.formats.declarations import declare
from grewrite.formats.listing import edge_lines, roles_by_node
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import CIRCLE, SPELLING
from grewrite.graph.mixed import MixedGraph, stated_kind
from grewrite.syntax.dagitty import RESERVED, added_variances, closing_brace, parse_dagitty

# At the start of a line, after another graph, or after the quote of R's dagitty('dag { ... }').
_HEADER = (
    r"""(?im)(?:^|(?<=\})|(?<=\(['"])|(?<=[-=( ] ['"]))[ \t]*+"""
    r"""(dag|mag|pdag|pag|digraph|graph)(?:[ \t]++(\w++|"[^"\n]*+"))?\s*+\{"""
)
_ROLES_IN_R = {
    "latents": "latent",
    "exposures": "exposure",
    "outcomes": "outcome",
    "adjustedNodes": "adjusted",
    "selectedNodes": "selected",
}
# latents(g) <- c("u"), or any call of setVariableStatus
_SETTER = (
    rf"(?m)(?:^|(?<=;))[^#\n;]*?\b(?P<function>{'|'.join(_ROLES_IN_R)}|setVariableStatus(?=\())"
    r"(?:\s*\(\s*(?P<graph>[^()\n]*?)\s*\)\s*(?:<-|=)\s*(?P<value>\w*\([^()]*\)|[^\n#;]*)|(?<=Status))"
)
# g <- dagitty(', just before a graph
_VARIABLE = r"""([\w.]++)\s*+(?:<-|=)\s*+(?:dagitty::)?dagitty\s*+\(\s*+['"]\s*+\Z"""
_LOOKING_BACK = 200  # characters before a graph, for the R code that names it
_STRING = r"""(["'])(.*?)\1"""
_KINDS = ("mag", "pdag", "pag")  # that a header states


def graphs_in(source: Source) -> Iterator[tuple[re.Match[str], Span]]:
    """Each graph's header, and its braces."""
    header, position = re.compile(_HEADER), 0
    while match := header.search(source.text, position):
        position = match.end()
        line_start = source.text.rfind("\n", 0, match.start()) + 1
        is_in_a_comment = re.search(r"#|//", source.text[line_start : match.start()])
        if not is_in_a_comment:
            position = closing_brace(source, match.end() - 1)
            yield match, source.span(match.end() - 1, position)


def read(source: Source) -> list[Loaded]:
    found = list(graphs_in(source))
    if not found:
        return [Loaded(read_older(source) if is_older(source.text) else _without_a_header(source))]
    first_start, *ends = [*(header.start() for header, _ in found), len(source.text)]
    _require_no_edges(source, 0, first_start)
    models = []
    variables: dict[str | None, GraphBuilder] = {}
    for (header, braces), end in zip(found, ends, strict=True):
        before = source.text[max(header.start() - _LOOKING_BACK, 0) : header.start()]
        _require_one_string(before, braces)
        builder = GraphBuilder()
        if header[1].lower() in _KINDS:
            builder.kind = header[1].lower()
        declare(builder, parse_dagitty(braces))
        variable = re.search(_VARIABLE, before)
        variables.pop(None, None)
        variables[variable[1] if variable else None] = builder
        _set_by_r_code(variables, source.span(braces.end, end))
        models.append(Loaded(builder, header[2] and header[2].strip('"')))
    return models


def _require_one_string(before: str, braces: Span) -> None:
    source, start, end = braces
    opening = re.search(r"""\b(?:paste0?|c|sprintf|glue|str_c)\s*+\(\s*+(['"])\s*+\Z""", before)
    if opening and (closing := re.compile(rf"(?<!\\){opening[1]}").search(source.text, start, end)):
        advice = "write it as one string, which R's `cat(g)` prints"
        raise GrewriteError("R code puts this graph together from pieces", source.span(closing.start()), advice)


def _without_a_header(source: Source) -> GraphBuilder:
    """dagitty takes a bare body for that of a DAG."""
    call = re.search(r"""(?s)\bdagitty\s*\(\s*(['"])(.*?)\1\s*\)""", source.text)
    start, end = call.span(2) if call else (0, len(source.text))
    if not source.text[start:end].strip():
        raise GrewriteError(f"{code(source.name)} holds no dagitty graph", help="one is written `dag { X -> Y }`")
    builder = GraphBuilder()
    declare(builder, parse_dagitty(source.span(start, end), has_braces=False))
    _require_no_edges(source, 0, start)
    _set_by_r_code({None: builder}, source.span(end, len(source.text)))
    return builder


def _require_no_edges(source: Source, start: int, end: int) -> None:
    """Titles and R code may stand around a graph."""
    for line in re.compile(r"(?m)^[^#\n]*?(?:\w\"? *(?:<->|->|@-@) *\"?\w)").finditer(source.text, start, end):
        is_code_or_caption = re.search(r"[(:]|//", line[0])
        if not is_code_or_caption:
            raise GrewriteError("this edge stands outside the graph's braces", source.span(*line.span()))


def _set_by_r_code(variables: dict[str | None, GraphBuilder], after: Span) -> None:
    """`variables` has the graphs so far by their names in R, and the latest under None if it has no name."""
    source, start, end = after
    _require_no_edges(source, start, end)
    for match in re.compile(_SETTER).finditer(source.text, start, end):
        role = _ROLES_IN_R.get(match["function"])
        value = match["value"] or ""
        names = [name for _, name in re.findall(_STRING, value)]
        is_literal = re.fullmatch(r"(?:c|list|character)?[\s(),0]*|NULL\s*", re.sub(_STRING, "", value))
        builder = variables.get(match["graph"]) or variables.get(None)
        if not (role and is_literal and builder and builder.index.keys() >= set(names)):
            advice = "mark its nodes in the graph instead, as in `u [latent]`"
            raise GrewriteError(
                f"cannot tell what {code(match['function'])} sets here", source.span(*match.span()), advice
            )
        builder.roles[role].clear()
        for name in names:
            builder.role(name, role)


def _header(graph: MixedGraph) -> str:
    if graph.kind == "essential":
        return "pdag"
    return graph.kind if graph.kind in _KINDS else "dag"


def _name(label: object, graph: MixedGraph) -> str:
    text = str(label)
    if text in RESERVED:
        while text in graph.node_table.index:
            text += "_"
    return text if text.isascii() and text.isidentifier() else quoted(text)


def write(graph: MixedGraph) -> Iterator[str]:
    details = graph.details
    header = _header(graph)
    yield f"{header} {{\n"
    if (kind := stated_kind(graph)) and kind != header:
        yield f"kind={quoted(kind)}\n"
    if packed := saved.packed_details(graph, but=saved.USUALLY_NATIVE):
        yield f'{saved.DETAILS}="{packed}"\n'
    names = [_name(label, graph) for label in graph.nodes]
    roles = roles_by_node(graph)
    added = added_variances(details.coefficients)
    for name, label in zip(names, graph.nodes, strict=True):
        attributes = [*roles.get(label, ())]
        if label in RESERVED:
            attributes.append(f'label="{label}"')
        if label in details.positions:  # dagitty reads no exponents here
            x, y = (np.format_float_positional(number, trim="0") for number in details.positions[label])
            attributes.append(f'pos="{x},{y}"')
        if label in details.variances or label in added:
            own_variance = Decimal(repr(details.variances.get(label, 1.0))) - added.get(label, 0)
            attributes.append(f'eps="{own_variance}"')
        yield f"{name} [{','.join(attributes)}]\n" if attributes else f"{name}\n"
    yield from edge_lines(
        graph,
        names,
        lambda letter: f"{{}} {SPELLING[letter].replace(CIRCLE, '@')} {{}}\n",
        lambda a, letter, b, value: f'{a} {SPELLING[letter]} {b} [beta="{value!r}"]\n',
    )
    yield "}\n"
