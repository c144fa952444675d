"""Long generated models are nearly all `a -> b` and `y ~ a + b`. Runs of those skip the parser."""

import re
from functools import cache
from itertools import chain, repeat
from operator import itemgetter

from grewrite.base.errors import Span
from grewrite.syntax.tree import Declaration, NamedEdge

_WORTHWHILE = 2000  # characters of script; a shorter one is parsed before these patterns are compiled
_NAME = r"[A-Za-z0-9_][A-Za-z0-9_.]*+"
_TERM = r"[A-Za-z_][A-Za-z0-9_.]*+"
_EDGE = rf"({_NAME}) *+(->|<->|--) *+({_NAME})"
_FORMULA = rf"{_TERM} *+~ *+(?:1|{_TERM}(?: *+\+ *+{_TERM})*+)"


@cache
def _runs() -> re.Pattern[str]:
    def run(statement: str) -> str:
        whole = rf"{statement}(?= *+(?:[;\n]|\Z))"
        return rf"{whole}(?:[ ;\n]++{whole})*+"

    return re.compile(f"{run(_EDGE.replace('(', '(?:'))}|{run(_FORMULA)}")


def plain_run(text: str, start: int) -> int | None:
    """Where a run of plain statements that begins at `start` ends."""
    match = len(text) >= _WORTHWHILE and _runs().match(text, start)
    return match.end() if match else None


def plain_declaration(span: Span) -> Declaration:
    text = span.text
    edges: list[NamedEdge]
    if "~" not in text:
        edges = re.findall(_EDGE, text)
        return Declaration(span, list(chain.from_iterable(map(itemgetter(0, 2), edges))), edges)
    nodes, edges = [], []
    for line in text.replace(" ", "").replace(";", "\n").split():
        response, _, right = line.partition("~")
        parents = right.split("+") if right != "1" else []
        nodes.append(response)
        nodes += parents
        edges += zip(parents, repeat("->"), repeat(response))
    return Declaration(span, nodes, edges)
