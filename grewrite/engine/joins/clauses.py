"""Rules in the terms of the join loop: plain relations, masks and inequalities."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from grewrite.base import limits
from grewrite.engine.formula import EVERYTHING, Formula, stored_set
from grewrite.engine.program import Differ, Edge, Effect, Member, Relation, Rule
from grewrite.graph.marks import ARROW, BACK, Letters, mirrored


class NewEdge(NamedTuple):
    """An edge of the graph that a `return` block writes."""

    kind: int


# What names a relation: a kind of edge, a view of several letters, a user's relation, or a set.
Key = int | Letters | str | Formula | NewEdge


class Literal(NamedTuple):
    key: Key
    terms: tuple[str, ...]
    positive: bool = True


class Clause(NamedTuple):
    rule: Rule
    literals: Sequence[Literal]
    masks: Sequence[tuple[Formula, str]]
    differs: Sequence[tuple[str, ...]]
    heads: Sequence[Literal]


def is_symmetric(key: Key) -> bool:
    """Such a relation is stored in both directions."""
    if isinstance(key, frozenset):
        return key == mirrored(key)
    kind = key.kind if isinstance(key, NewEdge) else key
    return isinstance(kind, int) and kind != ARROW


def views_fed_by(key: Key | None, views: Iterable[Letters]) -> list[tuple[Letters, bool]]:
    """The views that an edge of this kind is in, and whether with its ends swapped."""
    straight = [(view, False) for view in views if key in view]
    return straight + [(view, True) for view in views if key == ARROW and BACK in view]


def literal_of(atom: Effect, into_new_graph: bool = False) -> Literal:
    if isinstance(atom, Member):
        return Literal(atom.nodes, atom.terms)
    if isinstance(atom, Relation):
        return Literal(atom.name, atom.terms, atom.positive)
    letters, terms = atom.letters, atom.terms
    if BACK in letters and ARROW not in letters:
        letters, terms = mirrored(letters), terms[::-1]
    key: Key = letters if len(letters) > 1 else NewEdge(min(letters)) if into_new_graph else min(letters)
    return Literal(key, terms, atom.positive)


def clauses_of(rule: Rule, growing: frozenset[str], into_new_graph: bool) -> Iterator[Clause]:
    """One clause, or several where a condition offers a choice between sets that are still growing."""
    members = [atom for atom in rule.body if isinstance(atom, Member)]
    changing = [member for member in members if growing.intersection(member.nodes.sets)]
    choices = [member.nodes.cubes() for member in changing]
    limits.TRANSFORM_SIZE.check(prod(map(len, choices)), "written out, this rule's choices make", rule.span)
    heads = list(dict.fromkeys(literal_of(atom, into_new_graph) for atom in rule.head))
    for cubes in product(*choices):
        literals = [literal_of(atom) for atom in rule.body if isinstance(atom, Edge | Relation)]
        masks = [(member.nodes, member.terms[0]) for member in members if member not in changing]
        for member, cube in zip(changing, cubes, strict=True):
            for name, inside in cube:
                if name in growing:
                    literals.append(Literal(stored_set(name), member.terms, inside))
                else:
                    masks.append((stored_set(name) if inside else ~stored_set(name), member.terms[0]))
        bound = {term for literal in literals if literal.positive for term in literal.terms}
        for variable in (variable for variable in rule.variables if variable not in bound):
            nodes = next((nodes for nodes, term in masks if term == variable), EVERYTHING)
            literals.append(Literal(nodes, (variable,)))
        masks = [mask for mask in masks if mask[0] != EVERYTHING]
        differs = [atom.terms for atom in rule.body if isinstance(atom, Differ)]
        yield Clause(rule, list(dict.fromkeys(literals)), masks, differs, heads)
