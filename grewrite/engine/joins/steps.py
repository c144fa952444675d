"""The steps of a pass. A clause is one too: it adds its matches to its head."""

from collections.abc import Sequence
from typing import NamedTuple

from grewrite.engine.joins.clauses import Clause, Literal, Predicate

# The roles of the facts that are kept aside.
ADDING, DROPPING = "adding", "dropping"  # by this round
GAINED, LOST = "gained", "lost"  # by the last one
WANTED, DOOMED = "wanted", "doomed"  # some match adds it; some match drops it
MATCHED = "matched"  # by a rule with several heads
TOUCHED = "touched"  # to be decided afresh
DIFFERS = "differs"  # from an earlier state, which the stage must not come back to

Order = tuple[int, ...]  # the places of a relation, as an index has them


def plain(predicate: Predicate) -> Literal:
    return Literal(predicate, ("a", "b", "c")[: predicate.places])


class Recursion(NamedTuple):
    """Clauses that extend the rows of their head, in that order of its places, each from itself.

    They may read other rows of it too. Then the rows go in waves, each after its members in the relations of
    `needed_first`, which are in the order of their terms.
    """

    clauses: Sequence[Clause]
    order: Order
    needed_first: Sequence[tuple[Predicate, Order]] = ()


class Seal(NamedTuple):
    """What was written aside is made ready to be read: in both directions if symmetric, and in each order needed."""

    predicate: Predicate


class Wipe(NamedTuple):
    predicate: Predicate


class Swap(NamedTuple):
    one: Predicate
    other: Predicate


class Apply(NamedTuple):
    source: Predicate
    target: Predicate
    mode: int


class Count(NamedTuple):
    operation: int  # NEWS, DIFFERENCE or CHECK
    predicate: Predicate


class EndRound(NamedTuple):
    may_oscillate: bool


Step = Clause | Recursion | Seal | Wipe | Swap | Apply | Count | EndRound
