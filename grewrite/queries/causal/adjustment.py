"""What to adjust for when estimating the total effect of X on Y. The criterion is in rules/causal.rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.engine.asking import Asker, Groups, asker
from grewrite.engine.run import run, search
from grewrite.engine.walks.probe import APART, request
from grewrite.graph.batches import SetBatch
from grewrite.graph.edges import Edges
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids, mask_of
from grewrite.graph.results import LazySets, NodeSet, names_text, set_text
from grewrite.queries import reading, sets
from grewrite.queries.library import builtin
from grewrite.queries.separation import verdicts
from grewrite.queries.separation.separators import minimal_separators, pair_separators

_X, _CAUSAL, _Z = range(3)  # the parameters of `_confounding`
_GROUPS = Groups(first=(_X,), second=(), given=(_Z,), further=(_CAUSAL,))


class Instrument(NamedTuple):
    node: Label
    given: NodeSet


class Effect:
    """The total effect of X on Y in one graph. They default to the model's exposure and outcome."""

    def __init__(self, graph: MixedGraph, query: str, x: Ids | None, y: Ids | None) -> None:
        self.graph, self._query = reading.for_rules(graph, "_causal", query), query
        if graph.given:
            raise reading.refusal(graph, query, "it is conditional; mark `selected` nodes in a DAG instead")
        self.x, self.y = self._or_role(x, "exposure"), self._or_role(y, "outcome")
        self.selected, self.latent = sets.with_role(graph, "selected"), sets.with_role(graph, "latent")
        sets.require_disjoint(graph, [self.x, self.y], self.selected)
        self.causal = sets.searched(graph, "_causal", self.x, self.y)

    def _or_role(self, nodes: Ids | None, role: str) -> Ids:
        nodes = sets.with_role(self.graph, role) if nodes is None else nodes
        if not len(nodes):
            raise GrewriteError(
                f"{code(self._query)} needs an {role}",
                help=f"write `{self._query} X, Y`, or mark `exposure X` and `outcome Y` in the model",
            )
        return nodes

    @cached_property
    def forbidden(self) -> Ids:
        """On or below a proper causal path."""
        below = sets.searched(self.graph, "_de", self.causal) if len(self.causal) else NO_IDS
        return np.concatenate((self.causal, below))

    @cached_property
    def _backdoor(self) -> Edges:
        edges = self.graph.edge_table
        return run(builtin("_backdoor"), edges, [mask_of(nodes, edges.size) for nodes in (self.x, self.causal)])[1]

    @property
    def _unusable(self) -> Ids:
        return np.concatenate((self.latent, self.forbidden))

    @property
    def _selection_is_forbidden(self) -> bool:
        return len(self.selected) > 0 and len(sets.common(self.selected, self.forbidden)) > 0

    def _named(self, nodes: Ids | list[int]) -> NodeSet:
        return NodeSet(self.graph.nodes[node] for node in sorted(nodes))

    def open_path_question(self, given: Ids) -> tuple[Asker, Ids]:
        """The search for a path that is open but not causal."""
        memo = self.graph.memo
        if "confounding" not in memo:
            memo["confounding"] = asker(builtin("_confounding"), _GROUPS, self.graph.edge_table)
        return memo["confounding"], request(self.x, self.y, given, self.causal)

    def is_valid(self, given: Ids) -> bool:
        conditioned = sets.conditioning_set(self.graph, given)
        sets.require_disjoint(self.graph, [self.x, self.y], conditioned)
        confounding, question = self.open_path_question(conditioned)
        return confounding.ask(question) == APART and not len(sets.common(conditioned, self._unusable))

    @property
    def text(self) -> str:
        x, y, selected = (names_text(self.graph.node_table.named(n)) for n in (self.x, self.y, self.selected))
        return f"the effect of {x} on {y}" + (f", given the selected {selected}" if selected else "")

    @property
    def no_effect(self) -> str | None:
        """The reason, if there is no effect to estimate."""
        if len(self.causal):
            return None
        x, y = (names_text(self.graph.node_table.named(nodes)) for nodes in (self.x, self.y))
        return f"there is no effect to estimate: no directed path leads from {x} to {y}"

    def verdict(self, given: Ids, valid: bool) -> str:
        return f"{set_text(self._named(given))} is {'' if valid else 'not '}a valid adjustment set for {self.text}"

    def minimal_sets(self) -> Iterator[NodeSet]:
        if self._selection_is_forbidden:
            return LazySets(())
        found = minimal_separators(self._backdoor, self.x, self.y, self._unusable, self.selected)
        return LazySets(map(self._named, found))

    def optimal_set(self) -> NodeSet | None:
        """The valid set of least asymptotic variance: all that shields Y, as close to Y as can be.

        Without hidden variables, the parents of the causal nodes (Henckel, Perkovic and Maathuis 2022).
        """
        if self.no_effect:
            return None
        backdoor = MixedGraph(self.graph.node_table, self._backdoor)
        found = sets.searched(
            backdoor, "_boundary", self.y, self.x, sets.without(self._unusable, self.x), self.selected
        )
        found = sets.without(found, self.x)
        if not self.is_valid(found):
            return None
        if len(informative := self._informative_beyond(found)):
            raise GrewriteError(
                "`optimal` cannot name one best set here: whether it helps to add "
                f"{listed(self.graph.node_table.named(informative))} can depend on the coefficients",
                help=f"{set_text(self._named(found))} is valid, and `adjust` lists the minimal sets",
            )
        return self._named(found)

    def _informative_beyond(self, found: Ids) -> Ids:
        """The other nodes that say something about Y, and are in some valid set."""
        rest = sets.without(sets.observed(self.graph), self.x, self.y, self.forbidden, found)
        shield = sets.conditioning_set(self.graph, sets.union(self.x, found))
        if verdicts.separated(self.graph, self.y, rest, shield):
            return NO_IDS
        questions = [SetBatch.same(self.y, len(rest)), SetBatch.each(rest), SetBatch.same(shield, len(rest))]
        rest = rest[~verdicts.separated_many(self.graph, questions)]
        ends = (SetBatch.same(nodes, len(rest)) for nodes in (self.x, self.y, self._unusable))
        with_each = SetBatch.of([np.append(self.selected, node) for node in rest])
        separators = search(builtin("_separator"), self._backdoor, [*ends, with_each])
        return rest[[not len(sets.common(separators.at(n), self.y)) for n in range(len(rest))]]

    def instruments(self) -> list[Instrument]:
        """Each observed node that is tied to X but not otherwise to Y, given the separator closest to Y."""
        if len(self.x) > 1 or len(self.y) > 1:
            raise GrewriteError("`instruments` takes one exposure and one outcome")
        if self._selection_is_forbidden:
            return []
        candidates = sets.without(sets.observed(self.graph), self.x, self.y, self.forbidden)
        outcomes, hidden = self.y.repeat(len(candidates)), np.concatenate((self._unusable, self.x))
        separable, given = pair_separators(self._backdoor, outcomes, candidates, hidden, self.selected)
        candidates, given = candidates[separable], given.chosen(separable)
        conditioned = SetBatch.of([np.concatenate((given.at(n), self.selected)) for n in range(len(candidates))])
        exposures = SetBatch.same(self.x, len(candidates))
        apart = verdicts.separated_many(self.graph, [SetBatch.each(candidates), exposures, conditioned])
        return [
            Instrument(self.graph.nodes[candidates[n]], self._named(given.at(n)))
            for n in (~apart).nonzero()[0].tolist()
        ]
