"""Facts and the heads that could derive them."""

from collections.abc import Iterator
from typing import NamedTuple

from grewrite.engine.joins.clauses import End, Key, heads_of, is_symmetric
from grewrite.engine.program import EdgeAtom, Member, Relation, Rule, Stage
from grewrite.engine.proofs.history import Binding, History, Row, padded, readings, unified
from grewrite.graph.marks import LETTERS, MIRROR, as_stored


class Fact(NamedTuple):
    key: Key  # a kind of edge, a relation's name, or a set
    nodes: tuple[int, ...]

    @property
    def row(self) -> Row:
        return padded(self.nodes)

    @property
    def is_edge(self) -> bool:
        return isinstance(self.key, int)

    @property
    def orders(self) -> list[tuple[int, ...]]:
        """Its nodes; and for a symmetric edge, the other way round too."""
        return [self.nodes, self.nodes[::-1]] if is_symmetric(self.key) else [self.nodes]

    def other_end(self, node: int) -> int:
        first, second = self.nodes
        return second if node == first else first

    def letter_from(self, node: int) -> int:
        """An edge, as it reads from one of its ends."""
        assert isinstance(self.key, int)
        return self.key if node == self.nodes[0] else MIRROR[self.key]


def edge_fact(a: int, letter: int, b: int) -> Fact:
    first, stored, second = as_stored(a, letter, b)
    return Fact(stored, (first, second))


def heads_for(stage: Stage, fact: Fact, positive: bool = True) -> Iterator[tuple[Rule, Binding]]:
    """The rules that could add the fact, or drop it, with what that binds."""
    for rule in stage.rules:
        for head in rule.head:
            if isinstance(head, Member) and positive and head.nodes == fact.key:
                yield rule, {head.terms[0]: fact.nodes[0]}
            elif isinstance(head, EdgeAtom | Relation) and head.positive == positive:
                ((key, terms),) = readings(head)
                if key != fact.key:
                    continue
                for nodes in fact.orders:
                    if (binding := unified(terms, nodes, {})) is not None:
                        yield rule, binding


def marks_for(stage: Stage, near: int, far: int, mark: str) -> Iterator[tuple[Rule, Binding]]:
    """The rules that could give that mark to the end at `far`, with what that binds."""
    for rule in stage.rules:
        for head in (head for effect in rule.head for head in heads_of(effect)):
            if head.predicate.key == End(mark) and (binding := unified(head.terms, (near, far), {})) is not None:
                yield rule, binding


def letters_between(history: History, near: int, far: int, time: int) -> list[int]:
    """As they read from `near`."""
    facts = {letter: edge_fact(near, letter, far) for letter in LETTERS}
    return [letter for letter, fact in facts.items() if history.holds(fact.key, fact.row, time)]
