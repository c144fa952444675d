"""A proof tree, by the ids of the model."""

from collections.abc import Sequence
from itertools import permutations
from typing import NamedTuple

from grewrite.engine.program import Rule
from grewrite.engine.proofs.facts import Fact
from grewrite.engine.proofs.history import Binding


class _Leg(NamedTuple):
    edge: "Derivation"
    entered_at: int


class Derivation:
    """A fact, with the rule and premises that gave it. An edge of the model has no rule."""

    def __init__(self, fact: Fact, cause: str | None = None) -> None:
        self.fact = fact
        self.cause = cause  # what made it, if neither a rule nor the model
        self.rule: Rule | None = None
        self.binding: Binding = {}
        self.premises: Sequence[Derivation] = ()

    def by(self, rule: Rule, binding: Binding, premises: Sequence["Derivation"]) -> "Derivation":
        self.rule, self.binding, self.premises = rule, binding, premises
        return self

    def route(self, start: int) -> tuple[list[int], list[int]]:
        """The walk behind an edge, from one of its ends: its nodes, and the letters between them."""
        nodes = [start]
        letters = []
        waiting = [_Leg(self, start)]
        while waiting:
            edge, here = waiting.pop()
            there = edge.fact.other_end(here)
            if legs := edge._legs(here, there):
                waiting += reversed(legs)
            else:
                nodes.append(there)
                letters.append(edge.fact.letter_from(here))
        return nodes, letters

    def _legs(self, start: int, end: int) -> list[_Leg]:
        """As many of the premises as lead, one after another, from one node to the other."""
        edges = [premise for premise in self.premises if premise.fact.is_edge]
        for count in range(len(edges), 0, -1):
            for chosen in permutations(edges, count):
                legs = []
                here = start
                for premise in chosen:
                    if here in premise.fact.nodes:
                        legs.append(_Leg(premise, here))
                        here = premise.fact.other_end(here)
                if len(legs) == count and here == end:
                    return legs
        return []
