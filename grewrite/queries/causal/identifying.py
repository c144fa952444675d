"""The search behind `identify`: by a criterion with a short formula if one applies, and otherwise by districts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.lazy import lazy
from grewrite.engine.run import search
from grewrite.graph.batches import SetBatch
from grewrite.graph.marks import DASHED
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids, as_ids, mask_of
from grewrite.queries import sets
from grewrite.queries.causal import front_door
from grewrite.queries.causal.effect import Effect
from grewrite.queries.causal.formulas import Formula, Probability, product, summed
from grewrite.queries.causal.kernels import Algebra, Kernel
from grewrite.queries.library import builtin
from grewrite.queries.separation.separators import minimal_separators


class _Narrowing(NamedTuple):
    ancestors: Ids  # of the goal, within the district before
    district: Ids  # of the goal, within those


class _Descent(NamedTuple):
    """How a district of the whole graph comes down towards the goal, a district of the nodes that shape Y."""

    goal: Ids
    start: Ids
    steps: list[_Narrowing]
    end: Ids  # if this is more than the goal, the two are a hedge


class _Shortcut(NamedTuple):
    method: str
    formula: Formula


class Identifier:
    """Of P(y | do(x), given), in a graph without latent nodes."""

    def __init__(self, graph: MixedGraph, x: Ids, y: Ids, given: Ids) -> None:
        self._graph, self._y = graph, y
        self._asked_x, self._asked_given = x, given
        as_good_as_set = self._exchangeable(x, y, given)
        self._given = sets.without(given, as_good_as_set)
        held = np.concatenate((x, as_good_as_set))
        self._shaping = self._searched("_shaping", held, np.concatenate((y, self._given)))
        self._x = sets.common(held, self._searched("_pa", self._shaping))  # the others have no effect
        self._affected = self._searched("_forbidden", self._x)  # with their descendants
        self._relevant = self._searched("_shaping", NO_IDS, self._shaping)

    def _searched(self, transform: str, *arguments: Ids) -> Ids:
        return sets.searched(self._graph, transform, *arguments)

    def _exchangeable(self, x: Ids, y: Ids, given: Ids) -> Ids:
        """The given nodes that may as well be set, since no back-door path from them to Y is open."""
        if not len(given):
            return NO_IDS
        others = (SetBatch.same(nodes, len(given)) for nodes in (y, x, given))
        reached = search(builtin("_back_door_from"), self._graph.edge_table, [SetBatch.each(given), *others])
        return given[reached.sizes == 0]

    # The verdict

    def _descents(self) -> Iterator[_Descent]:
        """For each district that dashed edges join to a node outside it. Any other is its own whole district."""
        index = self._graph.edge_table.adjacency
        outside = sets.without(self._relevant, self._shaping)
        joined = self._searched("_district_within", outside, self._relevant)
        is_pending = mask_of(sets.common(self._shaping, joined), index.size)
        for node in np.flatnonzero(is_pending).tolist():
            if is_pending[node]:
                district = as_ids([node])
                if len(index.along(node, DASHED)):
                    district = self._searched("_district_within", district, self._shaping)
                is_pending[district] = False
                yield self._descent(district)

    def _descent(self, goal: Ids) -> _Descent:
        start = district = self._searched("_district_within", goal, self._relevant)
        steps = []
        while len(district) > len(goal):
            ancestors = self._searched("_ancestors_within", goal, district)
            if len(ancestors) == len(district):
                break
            district = self._searched("_district_within", goal, ancestors)
            steps.append(_Narrowing(ancestors, district))
        return _Descent(goal, start, steps, district)

    def hedge(self) -> tuple[Ids, Ids] | None:
        """Its outer set and its inner one. The effect is identified if there is none."""
        if self._shortcut:
            return None
        return next(((each.end, each.goal) for each in self._descents() if len(each.end) > len(each.goal)), None)

    # The formula

    @lazy
    def _algebra(self) -> Algebra:
        return Algebra(self._graph, self._relevant, self._affected)

    @lazy
    def _shortcut(self) -> _Shortcut | None:
        if not len(self._x):
            return _Shortcut("conditioning", self._algebra.conditional(self._y.tolist(), self._given.tolist()))
        questions = [(self._asked_x, self._asked_given)]
        is_as_asked = len(self._x) == len(self._asked_x) and len(self._given) == len(self._asked_given)
        if not is_as_asked:
            questions.insert(0, (self._x, self._given))
        for x, given in questions:
            if formula := self._by_adjustment(x, given):
                return _Shortcut("adjustment", formula)
        for x, given in questions:
            if not len(given) and (formula := self._by_the_front_door(x)):
                return _Shortcut("front door", formula)
        return None

    def _by_adjustment(self, x: Ids, given: Ids) -> Formula | None:
        if len(given) and len(sets.common(given, self._searched("_de", x))):
            return None
        effect = Effect(self._graph, "identify", x, self._y)
        covariates = next(minimal_separators(effect.backdoor.edge_table, x, self._y, effect.forbidden, given), None)
        if covariates is None:
            return None
        outcome = self._algebra.conditional(self._y.tolist(), [*x.tolist(), *given.tolist(), *covariates])
        return self._averaged(outcome, covariates, given.tolist())

    def _by_the_front_door(self, x: Ids) -> Formula | None:
        found = front_door.minimal_set(self._graph, x, self._y)
        if found is None:
            return None
        exposures, mediators = x.tolist(), found.tolist()
        outcome = self._averaged(self._algebra.conditional(self._y.tolist(), exposures + mediators), exposures, [])
        if needed := outcome.free.intersection(mediators):
            return summed(needed, product([self._algebra.conditional(needed, exposures), outcome]))
        return outcome

    def _averaged(self, formula: Formula, over: Iterable[int], given: Iterable[int]) -> Formula:
        """Over the distribution of those of the nodes that it mentions."""
        needed = formula.free.intersection(over)
        return summed(needed, product([formula, self._algebra.conditional(needed, given)])) if needed else formula

    def _kernels(self) -> list[Kernel]:
        """Of the nodes that shape Y, once X is set. Those that X does not affect keep their joint distribution."""
        affected = sets.common(self._shaping, self._affected)
        limits.FORMULA.check(len(affected), "the effect is identified, but its formula would start from")
        found = {kernel.head: kernel for kernel in self._algebra.factors(affected)}
        for descent in self._descents():
            if not found.keys().isdisjoint(descent.goal.tolist()):
                found |= {kernel.head: kernel for kernel in self._kernels_of(descent) if kernel.head in found}
        mentioned = {*self._y.tolist(), *self._given.tolist()}.union(*(each.formula.free for each in found.values()))
        earlier = frozenset(mentioned.intersection(self._shaping.tolist()).difference(found))
        first = [Kernel(earlier, Probability(earlier, []))] if earlier else []
        return [*first, *found.values()]

    def _kernels_of(self, descent: _Descent) -> list[Kernel]:
        kernels = self._algebra.factors(descent.start)
        for step in descent.steps:
            members = set(step.district.tolist())
            margin = self._algebra.margin(kernels, frozenset(step.ancestors.tolist()))
            kernels = [kernel for kernel in margin if kernel.head in members]
        return kernels

    @property
    def method(self) -> str:
        return self._shortcut.method if self._shortcut else "districts"

    @lazy
    def formula(self) -> Formula:
        """If there is no hedge."""
        if self._shortcut:
            return self._shortcut.formula
        y = frozenset(self._y.tolist())
        inner = frozenset(self._shaping.tolist()).difference(y, self._given.tolist())
        joint = self._algebra.total(self._kernels(), inner)
        if not len(self._given):
            return product(joint)
        about_y = product(factor for factor in joint if not factor.free.isdisjoint(y))
        if isinstance(about_y, Probability) and y.issubset(about_y.of):
            return self._algebra.conditional(y, about_y.free - y)
        return product([about_y], [summed(y, about_y)])
