"""Facts and the heads that could derive them."""

from collections.abc import Iterator
from typing import NamedTuple

from grewrite.engine.joins.clauses import Key, is_symmetric
from grewrite.engine.program import Member, Rule, Stage
from grewrite.engine.proofs.history import Binding, Row, padded, readings, unified
from grewrite.graph.edges import ARROW, BACK


class Fact(NamedTuple):
    key: Key  # a kind of edge, a relation's name, or a set
    nodes: tuple[int, ...]

    @property
    def row(self) -> Row:
        return padded(self.nodes)


def edge_fact(a: int, letter: int, b: int) -> Fact:
    if letter == BACK:
        return Fact(ARROW, (b, a))
    return Fact(letter, (a, b) if letter == ARROW else (min(a, b), max(a, b)))


def heads_for(stage: Stage, fact: Fact, positive: bool = True) -> Iterator[tuple[Rule, Binding]]:
    """The rules that could add the fact, or drop it, with what that binds."""
    for rule in stage.rules:
        for head in rule.head:
            if not isinstance(head, Member) and head.positive == positive:
                ((key, terms),) = readings(head)
                for nodes in (fact.nodes, fact.nodes[::-1])[: 1 + is_symmetric(key)] if key == fact.key else ():
                    if (binding := unified(terms, nodes, {})) is not None:
                        yield rule, binding
