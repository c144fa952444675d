"""A graph as a script."""

from collections.abc import Iterator

from grewrite.base.text import quoted, spelled
from grewrite.formats import saved
from grewrite.formats.listing import edge_lines, spelled_in
from grewrite.graph.marks import ARROW, DASHED, LETTER
from grewrite.graph.mixed import MixedGraph, stated_kind
from grewrite.graph.results import names_text
from grewrite.syntax.circles import NODE_FOLLOWS
from grewrite.syntax.keywords import RELATIVES

_NATIVE = {*saved.USUALLY_NATIVE, "given", "facts", "fixed", "equal", "constraints"}


def _name(label: object) -> str:
    """Before a circle, as in `why o-> b`, a few words would make a node of the `o`."""
    return quoted(str(label)) if label in NODE_FOLLOWS else spelled(label)


def _in_formula(name: str) -> str:
    return quoted(name) if name.isdigit() else name


def _numbered(a: str, letter: int, b: str, value: float) -> str:
    return f"{_in_formula(b)} {'~' if letter == ARROW else '~~'} {value!r}*{_in_formula(a)}\n"


def write(graph: MixedGraph) -> Iterator[str]:
    details = graph.details
    names = list(map(_name, graph.nodes))
    yield "".join(f"{_in_formula(name)} ~ 1\n" for name in names)  # keeps their order, and those without edges
    yield from edge_lines(graph, names, spelled_in("{} ~ {}\n"), _numbered)
    for label, value in details.variances.items():
        yield _numbered(spelled(label), DASHED, spelled(label), value)
    for (a, mark, b), value in details.fixed.items():
        yield "fixed " + _numbered(_name(a), LETTER[mark], _name(b), value)
    for tie in details.equal:
        yield "equal " + ", ".join(f"{_name(a)} {mark} {_name(b)}" for a, mark, b in tie) + "\n"
    yield from (f"fixed by {quoted(text)}\n" for text in details.constraints)
    for role, labels in graph.roles.items():
        yield f"{role} {names_text(labels)}\n"
    for name, rows in details.facts.items():
        written = quoted(name) if name in RELATIVES else spelled(name)
        yield "".join(f"fact {written}({names_text(row)})\n" for row in rows)
    for label, (x, y) in details.positions.items():
        yield f"position {spelled(label)} = {x!r}, {y!r}\n"
    if stated_kind(graph) or graph.given:
        kinds = (stated_kind(graph) or graph.kind).split(" from ")
        given = f" | {names_text(graph.given)}" if graph.given else ""
        yield f"kind {' from '.join(map(spelled, kinds))}{given}\n"
    if details.blocks or details.concentrations or not details.has_numbers:
        yield f'details "{saved.packed_details(graph, but=_NATIVE)}"\n'
