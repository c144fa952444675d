"""Recursions that need no rounds, because each row can be finished at one go."""

from collections.abc import Sequence

from grewrite.engine.joins.clauses import Clause, Literal, Predicate, is_symmetric, letters_of
from grewrite.engine.joins.steps import Order, Recursion


def _key_of(literal: Literal, order: Order) -> tuple[str, ...]:
    return tuple(literal.terms[place] for place in order[:-1])


def own_row(clause: Clause, order: Order) -> Literal | None:
    """A literal that reads the very row that the head extends, with a variable of its own for the members."""
    head = clause.head
    for literal in clause.body:
        is_same_row = literal.predicate == head.predicate and _key_of(literal, order) == _key_of(head, order)
        if is_same_row and literal.terms[order[-1]] not in head.terms:
            return literal
    return None


def other_rows(clause: Clause, order: Order) -> list[Literal]:
    own = own_row(clause, order)
    return [literal for literal in clause.body if literal.predicate == clause.head.predicate and literal is not own]


def _link(clause: Clause, start: str, end: str) -> tuple[Predicate, Order] | None:
    """Another relation than the head's that the body follows from one variable to the other."""
    for predicate, terms, positive in clause.body:
        is_directed = predicate != clause.head.predicate and not is_symmetric(predicate.key)
        if positive and is_directed and terms in ((start, end), (end, start)):
            return predicate, (0, 1) if terms[0] == start else (1, 0)
    return None


def _needed_first(clause: Clause, order: Order) -> list[tuple[Predicate, Order] | None]:
    """What leads from the head's key to those of the other rows. This is a guess, which the run checks."""
    links: list[tuple[Predicate, Order] | None] = []
    own = own_row(clause, order)
    for literal in other_rows(clause, order):
        key, other_key = clause.head.terms[order[0]], literal.terms[order[0]]
        is_another_pair = len(set(literal.terms)) == len(order) == 2 and key != other_key
        if links or not is_another_pair:
            return [None]
        if own and own.terms[order[1]] == other_key:  # the row's own members, as they are at first
            links.append((clause.head.predicate, order))
        else:
            links.append(_link(clause, key, other_key))
    return links


def recursions_of(recursive: Sequence[Clause]) -> list[Recursion]:
    """The ways to run clauses with one head. First come the orders in which each row needs only itself."""
    head = recursive[0].head.predicate
    bodies = [literal for clause in recursive for literal in clause.body if literal.predicate != head]
    through_a_view = any(edge.predicate == head for literal in bodies for edge in letters_of(literal))
    has_repeats = any(len(set(clause.head.terms)) < head.places for clause in recursive)
    if is_symmetric(head.key) or through_a_view or has_repeats:
        return []
    found = []
    for moving in reversed(range(head.places)):
        order = (*(place for place in range(head.places) if place != moving), moving)
        links = [link for clause in recursive for link in _needed_first(clause, order)]
        if None not in links:
            found.append(Recursion(recursive, order, list(dict.fromkeys(filter(None, links)))))
    return sorted(found, key=lambda recursion: len(recursion.needed_first))
