"""`mark` as clauses: a marked pair's edge is dropped, and one with the new ends is added."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product

from grewrite.engine.joins.clauses import Clause, End, Literal, Predicate, edge_literal
from grewrite.engine.joins.steps import DOOMED, TOUCHED, WANTED, Count, Seal, Step, Wipe, plain
from grewrite.engine.joins.tables import CHECK
from grewrite.graph.marks import ENDS, LETTERS, MARKS, STORED

_ANY_EDGE = frozenset(LETTERS)
PAIR = Predicate(_ANY_EDGE, 2, TOUCHED)
_MARKED = PAIR.aside("marked")
_WAS, _BECOMES = "was", "becomes"

# The ends (i, j) at which marking is a mistake.
TWO_MARKS, NO_EDGE, SEVERAL_EDGES = (
    Predicate(End(""), 2, fault) for fault in ("two marks", "no edge", "several edges")
)


def letters_after(present: frozenset[int], marks: Iterable[str]) -> frozenset[int]:
    """Those that a graph can come to have."""
    possible = {*marks, *(ENDS[letter][1] for letter in present)}
    return frozenset(letter for letter in LETTERS if possible.issuperset(ENDS[letter])) if present else present


def is_mark(predicate: Predicate) -> bool:
    return isinstance(predicate.key, End)


def edges_of(live: frozenset[int]) -> list[Predicate]:
    return [Predicate(letter, 2) for letter in STORED if letter in live]


def _from(trigger: Literal, head: Literal, *conditions: Literal) -> Clause:
    return Clause(head, (trigger, *conditions), trigger=trigger)


def steps(stated: Sequence[Predicate], live: frozenset[int]) -> Iterator[Step]:
    """From the marks that are wanted, once the drops are known, to further edges that are doomed and wanted."""
    marks = [mark for mark in MARKS if any(ENDS[letter][1] == mark for letter in live)]
    wanted = {mark: plain(end.aside(WANTED)) for mark in MARKS for end in stated if end.key == End(mark)}
    was, becomes = ({mark: plain(Predicate(End(mark), 2, role)) for mark in marks} for role in (_WAS, _BECOMES))
    marked = plain(_MARKED)
    edges = {letter: edge_literal(letter, marked.terms) for letter in sorted(live)}

    yield from (Seal(end.predicate) for end in wanted.values())
    yield from (_from(end, marked) for end in wanted.values())
    yield Seal(marked.predicate)
    for letter, edge in edges.items():
        yield _from(marked, was[ENDS[letter][1]], edge, edge.aside(DOOMED).negated)
    yield from (Seal(end.predicate) for end in was.values())

    yield from (_from(one, plain(TWO_MARKS), other) for one, other in combinations(wanted.values(), 2))
    yield _from(marked, plain(NO_EDGE), *(edge.negated for edge in edges.values()))
    yield from (_from(one, plain(SEVERAL_EDGES), other) for one, other in combinations(was.values(), 2))
    for fault in (TWO_MARKS, NO_EDGE, SEVERAL_EDGES):
        yield from (Seal(fault), Count(CHECK, fault))

    for old, new in product(marks, wanted):
        yield _from(was[old], becomes[new], wanted[new])
    for old in marks:
        yield _from(was[old], becomes[old], *(end.negated for end in wanted.values()))
    yield from (Seal(end.predicate) for end in becomes.values())
    for letter in (letter for letter in edges if letter in STORED):
        near, far = ENDS[letter]
        yield _from(becomes[far], edges[letter].aside(WANTED), becomes[near]._replace(terms=marked.terms[::-1]))
        yield _from(marked, edges[letter].aside(DOOMED), edges[letter])
        yield Seal(edges[letter].predicate.aside(DOOMED))
    yield from (Wipe(each.predicate) for each in (marked, *wanted.values(), *was.values(), *becomes.values()))
