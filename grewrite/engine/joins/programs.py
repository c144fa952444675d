"""Passes as one program for the join loop, with the instructions that build and clear their indexes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from grewrite.engine.joins.assembly import Assembled, assembled
from grewrite.engine.joins.clauses import Clause, Predicate, letters_of
from grewrite.engine.joins.costs import Census
from grewrite.engine.joins.indexes import ADD_NEW
from grewrite.engine.joins.layout import Layout, Match, Plain, copying, indexes_in
from grewrite.engine.joins.passes import Pass, view_pass
from grewrite.engine.joins.plans import Index
from grewrite.engine.joins.steps import Order, Recursion, plain
from grewrite.engine.joins.tables import CLEAR


class Situation(NamedTuple):
    """What the store holds as a program begins."""

    size: float | None  # None if there is too little to weigh any orders for
    facts: Mapping[Predicate, float]
    indexed: Collection[Index]
    changed: Collection[Predicate]  # these can no longer be loaded from the state


class JoinProgram(NamedTuple):
    code: Assembled
    loaded: Collection[Index]  # from the state, if the store lacks them. Any other index begins empty
    written: Collection[Predicate]
    left: Collection[Index]  # those that hold their relation at the end
    needed_first: Sequence[Index]  # if the last plan goes in waves: see `Recursion`


def is_view(predicate: Predicate) -> bool:
    return isinstance(predicate.key, frozenset) and not predicate.is_aside


def predicates_in(steps: Pass) -> list[Predicate]:
    """The relations that it reads or changes, and the letters of its views."""
    every = (*steps.opening, *steps.repeated)
    clauses = [c for s in every for c in (s.clauses if isinstance(s, Recursion) else [s]) if isinstance(c, Clause)]
    read = [each.predicate for clause in clauses for literal in clause.body for each in (literal, *letters_of(literal))]
    return [predicate for predicate in dict.fromkeys((*steps.changed, *read)) if not predicate.is_aside]


def program_of(passes: Sequence[Pass], situation: Situation) -> JoinProgram:
    writer = _Writer(situation)
    for steps in passes:
        writer.add(steps)
    return JoinProgram(assembled(writer.blocks), writer.loaded, writer.written, writer.indexed, writer.needed_first)


class _Writer:
    def __init__(self, situation: Situation) -> None:
        self._size, self._facts = situation.size, dict(situation.facts)
        self._changed = set(situation.changed)
        self.indexed = set(situation.indexed)
        self.loaded: set[Index] = set()
        self.written: dict[Predicate, None] = {}
        self.needed_first: Sequence[Index] = ()
        self.blocks: list[tuple[list[Match | Plain], list[Match | Plain]]] = []  # the opening, and what is repeated

    def _orders(self, predicate: Predicate) -> list[Order]:
        return sorted(index.order for index in self.indexed if index.predicate == predicate)

    def add(self, steps: Pass) -> None:
        empty = [predicate for predicate in predicates_in(steps) if not self._facts[predicate]]
        largest = max(self._facts.values(), default=0)
        guessed = self._facts | dict.fromkeys(steps.changed, largest)
        layout = Layout(steps, Census(self._size, guessed, self.indexed), empty)
        opening, repeated = layout.instructions()
        written = {match.plans[0].target.predicate for match in (*opening, *repeated) if isinstance(match, Match)}
        if not written:
            return
        self.needed_first = layout.needed_first
        used = list(dict.fromkeys((*indexes_in([*opening, *repeated]), *layout.needed_first)))
        for view in dict.fromkeys(predicate for predicate, _ in used if is_view(predicate)):
            if not self._orders(view) and steps.changed != [view]:
                self.add(view_pass(view))
                self.needed_first = layout.needed_first
        preparing = [step for index in used if not index.predicate.is_aside for step in self._provided(index)]
        self.blocks.append(([*preparing, *opening], repeated))

        changed = [predicate for predicate in steps.changed if predicate in written]
        self._changed.update(changed)
        self.written |= dict.fromkeys(changed)
        self._facts |= dict.fromkeys(changed, largest)
        self._facts |= {view: largest for view in self._facts if self._is_stale_view(view, changed)}
        outdated = [index for index in self.indexed if index.predicate in changed and index not in used]
        outdated += [index for index in self.indexed if self._is_stale_view(index.predicate, changed)]
        self.indexed.difference_update(outdated)
        aside = [index for index in used if index.predicate.is_aside and index.predicate not in changed]
        self.indexed.update(index for index in used if index.predicate.is_aside and index.predicate in changed)
        self.blocks.append(([Plain(CLEAR, index) for index in (*sorted(outdated, key=repr), *aside)], []))

    @staticmethod
    def _is_stale_view(predicate: Predicate, changed: Collection[Predicate]) -> bool:
        letters = letters_of(plain(predicate)) if is_view(predicate) and predicate not in changed else ()
        return any(edge.predicate in changed for edge in letters)

    def _provided(self, index: Index) -> Iterator[Match]:
        if index not in self.indexed:
            if index.predicate not in self._changed and not is_view(index.predicate):
                self.loaded.add(index)
            elif orders := self._orders(index.predicate):
                yield copying(Index(index.predicate, orders[0]), index, ADD_NEW)
            self.indexed.add(index)
