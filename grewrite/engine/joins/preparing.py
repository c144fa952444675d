"""A clause rewritten so that a plan can bind each of its variables once."""

from collections.abc import Mapping
from typing import NamedTuple

from grewrite.engine.joins.clauses import MASK, Clause, Literal
from grewrite.engine.joins.plans import Index


class Prepared(NamedTuple):
    """A clause in which no literal has a variable twice, or only variables that are bound beforehand."""

    clause: Clause
    copies: Mapping[str, str]  # both ways: variables that must be equal
    given: tuple[str, ...]
    unfinished: Index | None = None  # the head's relation, if the body reads other rows of it
    twice: str | None = None  # a variable that must have two values

    @property
    def unfinished_literals(self) -> list[Literal]:
        return [each for each in self.clause.body if self.unfinished and each.predicate == self.unfinished.predicate]


def _renamed(literal: Literal, old: str, new: str) -> Literal:
    return literal._replace(terms=tuple(new if term == old else term for term in literal.terms))


def without_twin(clause: Clause) -> tuple[Clause, str] | None:
    """Two different nodes that play one part between the two of the head are one that is found twice."""
    for pair in clause.differs:
        kept, twin = pair
        alone = tuple(literal for literal in clause.body if twin not in literal.terms)
        twins = {_renamed(literal, twin, kept) for literal in clause.body if twin in literal.terms}
        others = {term for literal in clause.body for term in literal.terms} - set(pair)
        are_alike = twins == {literal for literal in alone if kept in literal.terms}
        are_apart = not any(set(pair) <= set(literal.terms) for literal in clause.body)
        rest = tuple(other for other in clause.differs if other != pair)
        is_between = others == set(clause.head.terms) and len(others) == len(clause.head.terms) == 2
        are_free = not any(set(pair) & set(other) for other in rest)
        if are_alike and are_apart and is_between and are_free:
            return clause._replace(body=alone, differs=rest), kept
    return None


def with_copies(
    clause: Clause, given: tuple[str, ...], unfinished: Index | None = None, is_alone: bool = False
) -> Prepared:
    copies: dict[str, str] = {}

    def copy_of(variable: str) -> str:
        copy = f"{variable}#{len(copies)}"
        copies[copy] = variable
        return copy

    def distinct(terms: tuple[str, ...]) -> tuple[str, ...]:
        renamed = list(terms)
        for place, term in enumerate(terms):
            is_last_of_given = place == len(terms) - 1 and set(renamed) <= set(given)
            if term in terms[:place] or is_last_of_given:
                renamed[place] = copy_of(term)
        return tuple(renamed)

    def entered_by_its_key(literal: Literal) -> Literal:
        """The index that is being filled is the only one, so its member must be bound after its key."""
        if not unfinished or literal.predicate != unfinished.predicate:
            return literal
        member = literal.terms[unfinished.order[1]]
        return _renamed(literal, member, copy_of(member)) if member in given else literal

    def renamed_in(literal: Literal) -> Literal:
        can_stay = is_alone and literal.predicate.role == MASK
        return literal if can_stay else literal._replace(terms=distinct(entered_by_its_key(literal).terms))

    renamed = {literal: renamed_in(literal) for literal in clause.body}
    trigger = renamed[clause.trigger] if clause.trigger else None
    differs = tuple(map(distinct, clause.differs))
    rewritten = clause._replace(body=tuple(renamed.values()), differs=differs, trigger=trigger)
    return Prepared(rewritten, copies, given, unfinished)
