"""Long generated models are nearly all `a -> b` and `y ~ a + 0.5*b`. Runs of those skip the parser."""

import re
from functools import cache
from itertools import chain
from operator import itemgetter

from grewrite.base.errors import Span
from grewrite.syntax.tree import Declaration, NamedEdge

WORTHWHILE = 2000  # characters of text; a shorter one is parsed before these patterns are compiled
_QUOTED = r'"[^"\\\n]++"'
NAME = rf"(?:[A-Za-z0-9_][A-Za-z0-9_.]*+|{_QUOTED})"
MARK = r"(?:->|<->|--)"
_TERM = rf"(?:[A-Za-z_][A-Za-z0-9_.]*+|{_QUOTED})"
_NUMBER = r"[0-9]++(?:\.[0-9]++)?+(?:e[+-]?[0-9]++)?+"
_WEIGHTED = rf"(?:-? *+{_NUMBER} *+\* *+)?+{_TERM}"
_FORMULA = rf"{_TERM} *+~ *+(?:{_WEIGHTED}(?: *+(?:\+ *+|(?=- *+[0-9])){_WEIGHTED})*+|1)"


@cache
def _runs() -> re.Pattern[str]:
    statements = (rf"{statement}(?= *+(?:[;\n]|\Z))" for statement in (rf"{NAME} *+{MARK} *+{NAME}", _FORMULA))
    return re.compile("|".join(rf"({whole})(?:[ ;\n]++{whole})*+" for whole in statements))


def plain_run(text: str, start: int) -> int | None:
    """Where a run of plain statements that begins at `start` ends."""
    match = len(text) >= WORTHWHILE and _runs().match(text, start)
    return match.end() if match else None


def plain_edges(text: str) -> tuple[list[str], list[NamedEdge]]:
    """The names and the edges of a run of edges and lone names."""
    rows = re.findall(rf"({NAME})(?: *+({MARK}) *+({NAME}))?", text)
    if '"' in text:
        rows = [(a.strip('"'), mark, b.strip('"')) for a, mark, b in rows]
    ends = chain.from_iterable(map(itemgetter(0, 2), rows))
    has_mark = itemgetter(1)  # a lone name has no mark, and an empty second end
    return list(filter(None, ends)), list(filter(has_mark, rows))


def plain_declaration(span: Span) -> Declaration:
    text = span.text
    if not re.match(rf"{NAME} *+~", text):
        return Declaration(span, *plain_edges(text))
    nodes = []
    edges: list[NamedEdge] = []
    coefficients = []
    response = ""
    for sign, number, term, tilde in re.findall(rf"(?:(-?) *+({_NUMBER}) *+\* *+)?({_TERM})( *+~)?", text):
        name = term.strip('"')
        nodes.append(name)
        if tilde:
            response = name
        elif number:
            coefficients.append(((name, "->", response), float(sign + number)))
        else:
            edges.append((name, "->", response))
    return Declaration(span, nodes, edges, coefficients)
