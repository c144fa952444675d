"""Rules as clauses: one head each, over plain relations. Wildcards and choices of sets are written out here, once."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from grewrite.base import limits
from grewrite.engine.formula import EVERYTHING, Formula, stored_set
from grewrite.engine.program import Differ, EdgeAtom, Effect, Mark, Member, Relation, Rule
from grewrite.graph import marks
from grewrite.graph.marks import MIRROR, STORED, Letters, mirrored

_MOST_LETTERS_TESTED = 3  # `not` of a wildcard tests each letter, if there are few, and otherwise a view of them


class NewEdge(NamedTuple):
    """An edge of the graph that a `return` block writes."""

    letter: int


class End(NamedTuple):
    """Holds of (i, j) if the edge between them is to get this mark at j."""

    mark: str


class Projection(NamedTuple):
    """The nodes that are at one place of some fact of a relation, as one stage begins."""

    relation: object
    place: int
    stage: int


# What names a relation: a stored letter, a view of several letters, a user's relation, or a set.
Key = int | Letters | str | Formula | NewEdge | End | Projection


def is_symmetric(key: Key) -> bool:
    """Such a relation is stored in both directions."""
    if isinstance(key, frozenset):
        return key == mirrored(key)
    letter = key.letter if isinstance(key, NewEdge) else key
    return isinstance(letter, int) and marks.is_symmetric(letter)


HELD, MASK = "", "mask"  # a relation itself; a set that the stage does not change


class Predicate(NamedTuple):
    """A relation; or, with another `role`, facts about it that a round keeps aside, such as those that it gained."""

    key: Key
    places: int
    role: str = HELD

    def aside(self, role: str) -> "Predicate":
        return self._replace(role=role)

    @property
    def is_aside(self) -> bool:
        return self.role not in (HELD, MASK)


class Literal(NamedTuple):
    predicate: Predicate
    terms: tuple[str, ...]
    positive: bool = True  # false: in a body, `not`; in a head, `drop`

    def aside(self, role: str) -> "Literal":
        return Literal(self.predicate.aside(role), self.terms)

    @property
    def negated(self) -> "Literal":
        return self._replace(positive=not self.positive)


class Clause(NamedTuple):
    head: Literal
    body: tuple[Literal, ...]
    differs: tuple[tuple[str, ...], ...] = ()
    rule: Rule | None = None
    trigger: Literal | None = None  # the literal of the body that has few facts, where the search must begin

    def triggered(self, trigger: Literal, instead_of: Literal | None = None) -> "Clause":
        return self._replace(body=(trigger, *(each for each in self.body if each != instead_of)), trigger=trigger)


def edge_literal(letter: int, terms: tuple[str, ...], positive: bool = True) -> Literal:
    if letter in STORED:
        return Literal(Predicate(letter, 2), terms, positive)
    return Literal(Predicate(MIRROR[letter], 2), terms[::-1], positive)


def letters_of(view: Literal) -> list[Literal]:
    """The edges of which any makes a view hold; or just the literal, if it is no view."""
    key = view.predicate.key
    return [edge_literal(x, view.terms, view.positive) for x in sorted(key)] if isinstance(key, frozenset) else [view]


def reads(clause: Clause) -> set[Predicate]:
    """The relations whose changes matter to it."""
    return {edge.predicate for literal in clause.body for edge in letters_of(literal)}


def _edge_literals(atom: EdgeAtom, live: Letters) -> list[Literal] | None:
    """All of these must hold. None if the condition never can, as the graph has no such letters."""
    letters = atom.letters & live
    if not letters:
        return None if atom.positive else []
    if len(letters) <= (1 if atom.positive else _MOST_LETTERS_TESTED):
        return [edge_literal(letter, atom.terms, atom.positive) for letter in sorted(letters)]
    if sorted(mirrored(letters)) < sorted(letters):
        return [Literal(Predicate(mirrored(letters), 2), atom.terms[::-1], atom.positive)]
    return [Literal(Predicate(letters, 2), atom.terms, atom.positive)]


def heads_of(atom: Effect, into_new_graph: bool = False) -> list[Literal]:
    """One, but for a `mark` of both ends."""
    if isinstance(atom, Member):
        return [Literal(Predicate(atom.nodes, 1), atom.terms)]
    if isinstance(atom, Relation):
        return [Literal(Predicate(atom.name, len(atom.terms)), atom.terms, atom.positive)]
    if isinstance(atom, Mark):
        ends = ((atom.near, atom.terms[::-1]), (atom.far, atom.terms))
        return [Literal(Predicate(End(mark), 2), terms) for mark, terms in ends if mark != marks.ANY]
    (letter,) = atom.letters
    edge = edge_literal(letter, atom.terms, atom.positive)
    stored = letter if letter in STORED else MIRROR[letter]
    return [edge._replace(predicate=Predicate(NewEdge(stored), 2)) if into_new_graph else edge]


def _masks(conditions: Iterable[tuple[Formula, str]], unbound: Iterable[str]) -> list[Literal]:
    """A variable that nothing else binds ranges over its sets, or over all nodes."""
    masks = [(nodes, variable) for nodes, variable in conditions if nodes != EVERYTHING]
    masks += [(EVERYTHING, variable) for variable in unbound if all(variable != other for _, other in masks)]
    return [Literal(Predicate(nodes, 1, MASK), (variable,)) for nodes, variable in masks]


def clauses_of(rule: Rule, growing: frozenset[str], live: Letters, into_new_graph: bool) -> Iterator[Clause]:
    """One for each head, and for each choice that a condition offers between sets that are still growing.

    `live` are the letters that the working graph can have while the rule is at work.
    """
    links: list[Literal] = []
    for atom in rule.body:
        if isinstance(atom, Relation):
            links += heads_of(atom)
        elif isinstance(atom, EdgeAtom):
            if (literals := _edge_literals(atom, live)) is None:
                return
            links += literals
    members = [atom for atom in rule.body if isinstance(atom, Member)]
    changing = [member for member in members if growing.intersection(member.nodes.sets)]
    choices = [member.nodes.cubes() for member in changing]
    limits.TRANSFORM_SIZE.check(prod(map(len, choices)), "written out, this rule's choices make", rule.span)
    differs = tuple(dict.fromkeys(atom.terms for atom in rule.body if isinstance(atom, Differ)))
    heads = dict.fromkeys(head for atom in rule.head for head in heads_of(atom, into_new_graph))
    for cubes in product(*choices):
        body, fixed = list(links), [(member.nodes, member.terms[0]) for member in members if member not in changing]
        for member, cube in zip(changing, cubes, strict=True):
            for name, inside in cube:
                if name in growing:
                    body.append(Literal(Predicate(stored_set(name), 1), member.terms, inside))
                else:
                    fixed.append((stored_set(name) if inside else ~stored_set(name), member.terms[0]))
        bound = {term for literal in body if literal.positive for term in literal.terms}
        body += _masks(fixed, (variable for variable in rule.variables if variable not in bound))
        for head in heads:
            two_ends = (head.terms,) if isinstance(head.predicate.key, End) else ()  # a loop is not marked
            if all(a != b for a, b in (*differs, *two_ends)):
                yield Clause(head, tuple(dict.fromkeys(body)), (*differs, *two_ends), rule)
