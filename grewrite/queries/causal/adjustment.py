"""What to adjust for when estimating an effect. The criterion is in rules/causal.rules."""

from collections.abc import Iterator

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.base.lazy import lazy
from grewrite.engine.asking import Asker, Groups, asker
from grewrite.engine.run import search, search_one
from grewrite.engine.walks.probe import APART, OVERLAP, request
from grewrite.graph.batches import SetBatch
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids
from grewrite.graph.results import Lazy, NodeSet, set_text
from grewrite.queries import reading, sets
from grewrite.queries.causal import amenability
from grewrite.queries.causal.effect import Effect
from grewrite.queries.library import builtin
from grewrite.queries.separation import verdicts
from grewrite.queries.separation.separators import minimal_separators

_X, _CAUSAL, _Z = range(3)  # the parameters of `_confounding`
_GROUPS = Groups(first=(_X,), second=(), given=(_Z,), further=((_CAUSAL,),))
_MOST_NAMED = 20  # forbidden nodes


class Adjustment(Effect):
    """Every set takes in the nodes that are marked `adjusted`, and is used beside the selected ones."""

    def __init__(self, model: MixedGraph, query: str, x: Ids | None, y: Ids | None, effect: str = "total") -> None:
        super().__init__(model, query, x, y, effect, takes_classes=True)
        self.adjusted = sets.with_role(model, "adjusted")
        if len(self.selected):
            self.adjusted = sets.without(self.adjusted, self.selected)

    @property
    def _is_amenable(self) -> bool:
        return not self.is_of_a_class or amenability.is_amenable(self.model, self.x, self.y)

    @property
    def _always_given(self) -> Ids:
        return sets.union(self.adjusted, self.selected)

    def with_required(self, given: Ids) -> Ids:
        return sets.union(given, self._always_given) if len(self.adjusted) or len(self.selected) else given

    def open_path_question(self, given: Ids, causal: Ids) -> tuple[Asker, Ids]:
        """The search for a path that is open but not causal."""
        memo = self.graph.memo
        if "confounding" not in memo:
            memo["confounding"] = asker(builtin("_confounding"), _GROUPS, self.graph.edge_table)
        return memo["confounding"], request(self.x, self.y, given, causal)

    def is_valid(self, given: Ids) -> bool:
        conditioned = self.with_required(given)
        if not self._is_amenable:
            sets.require_disjoint(self.graph, [self.x, self.y], given)
            return False
        if self.is_direct:
            causal, barred = self.causal, self.unusable
        else:  # a forbidden node of the set comes with these, and then nothing else matters
            causal = search_one(builtin("_causal_or_forbidden"), self.graph.edge_table, [self.x, self.y, conditioned])
            barred = np.concatenate((causal, self.latent)) if len(self.latent) else causal
        confounding, question = self.open_path_question(conditioned, causal)
        answer = confounding.ask(question)
        if answer == OVERLAP:
            sets.require_disjoint(self.graph, [self.x, self.y], given)
        return answer == APART and sets.are_disjoint(conditioned, barred)

    def verdict(self, given: Ids, valid: bool) -> str:
        nodes = self.named(sets.union(given, self.adjusted))
        return f"{set_text(nodes)} is {'' if valid else 'not '}a valid adjustment set for {self.text}"

    def objections(self, conditioned: Ids) -> list[str]:
        """What is wrong with a set before any path is looked at."""
        if not self._is_amenable:
            return [amenability.what_is_lacking(self.model, self.x, self.y)]
        barred = sets.common(conditioned, np.concatenate((self.x, self.y, self.unusable)))
        return [self._objection(node) for node in barred[:_MOST_NAMED, None]]

    def _objection(self, node: Ids) -> str:
        def is_in(nodes: Ids) -> bool:
            return bool(len(sets.common(node, nodes)))

        subject = f"{self.names(node)} is "
        if is_in(self.selected):
            subject += "selected, and "
        elif is_in(self.adjusted):
            subject += "marked `adjusted`, and "
        if is_in(self.x) or is_in(self.y):
            return f"{subject}an {'exposure' if is_in(self.x) else 'outcome'}"
        if not is_in(self.forbidden):
            return f"{subject}latent, so it cannot be adjusted for"
        where = "lies on a causal path"
        if not is_in(self.causal):
            above = sets.common(sets.searched(self.graph, "_an", node), self.y if self.is_direct else self.causal)[:1]
            where = f"descends from {self.names(above)}, which {'is an outcome' if above[0] in self.y else where}"
        in_which = "in some DAG that the graph stands for, " if self.is_of_a_class else ""
        return f"{subject}forbidden: {in_which}it {where}"

    @lazy
    def obstacles(self) -> list[str]:
        """Why no set can be valid, whatever paths it blocks."""
        return self.objections(self._always_given)

    def _minimal(self) -> Iterator[NodeSet]:
        if not self.obstacles:
            edges, adjusted = self.backdoor.edge_table, self.adjusted.tolist()
            for nodes in minimal_separators(edges, self.x, self.y, self.unusable, self._always_given):
                yield self.named(nodes + adjusted)

    def minimal_sets(self) -> Lazy[NodeSet]:
        return Lazy(self._minimal(), lambda: self.notes() if any(True for _ in self._minimal()) else self.dead_end())

    @lazy
    def is_identified(self) -> bool | None:
        """By any means; None if `identify` does not apply."""
        from grewrite.queries.causal.identification import identify  # which adjusts where it can

        has_hidden_end = len(sets.common(np.concatenate((self.x, self.y)), self.latent)) > 0
        if self.is_direct or self.is_of_a_class or len(self.selected) or has_hidden_end:
            return None
        return bool(identify(self.model, self.x, self.y, NO_IDS))

    def dead_end(self) -> list[str]:
        """Where no set is valid: why, and what else to try."""
        if self.is_identified is None:
            return self.obstacles or [self._why_a_path_stays_open]
        if self.is_identified:
            return [*self.obstacles, "the effect is identified all the same: `identify` gives the formula"]
        way_out = "`identify` shows why; in a linear model, `instruments` may still find it"
        return [*self.obstacles, f"nor does any other formula give the effect: {way_out}"]

    @property
    def _why_a_path_stays_open(self) -> str:
        if self.is_direct and not sets.are_disjoint(self.x, self.forbidden):
            return f"{self.names(self.x)} descends from {self.names(self.y)}, so it can have no effect on it"
        return "each set that may be adjusted for leaves some path open: `why adjust` shows one for a set"

    def optimal_set(self) -> NodeSet | None:
        """The valid set of least asymptotic variance: all that shields Y, as close to Y as can be.

        Without hidden variables, the parents of the causal nodes (Henckel, Perkovic and Maathuis 2022).
        """
        if kind_named(self.model.kind).tells_ancestry:
            raise reading.refusal(self.model, "optimal", "no one set need be best; `adjust` lists the minimal ones")
        if (found := self.closest_to_y()) is None:
            return None
        if len(informative := self._informative_beyond(found)):
            raise GrewriteError(
                "`optimal` cannot name one best set here: whether it helps to add "
                f"{listed(self.graph.node_table.named(informative))} can depend on the coefficients",
                help=f"{set_text(self.named(found))} is valid, and `adjust` lists the minimal sets",
            )
        return self.named(found)

    @property
    def no_effect(self) -> str | None:
        return super().no_effect if self._is_amenable else None

    def closest_to_y(self) -> Ids | None:
        """The set that is optimal if any is. None if no set is valid, or there is no effect."""
        if self.obstacles or self.no_effect:
            return None
        hidden = sets.without(self.unusable, self.x)
        found = sets.searched(self.backdoor, "_boundary", self.y, self.x, hidden, self._always_given)
        found = sets.union(sets.without(found, self.x), self.adjusted)
        return found if self.is_valid(found) else None

    def _informative_beyond(self, found: Ids) -> Ids:
        """The other nodes that say something about Y, and are in some valid set."""
        rest = sets.without(sets.observed(self.graph), self.x, self.y, self.forbidden, found)
        shield = sets.conditioning_set(self.graph, sets.union(self.x, found))
        if verdicts.separated(self.graph, self.y, rest, shield):
            return NO_IDS
        rest = sets.common(rest, sets.searched(self.graph, "_connected", self.y, shield))
        ends = (SetBatch.same(nodes, len(rest)) for nodes in (self.x, self.y, self.unusable))
        with_each = SetBatch.of([np.append(self._always_given, node) for node in rest])
        separators = search(builtin("_separator"), self.backdoor.edge_table, [*ends, with_each])
        return rest[[not len(sets.common(separators.at(n), self.y)) for n in range(len(rest))]]
