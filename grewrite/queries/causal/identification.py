"""`identify`: whether P(Y | do(X), Z) follows from the observed distribution, and by which formula."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, listed
from grewrite.engine.run import search
from grewrite.graph.batches import SetBatch
from grewrite.graph.marks import DASHED
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids, as_ids, mask_of
from grewrite.graph.results import NodeSet, Report, set_text
from grewrite.queries import sets
from grewrite.queries.applying import induced
from grewrite.queries.causal import formulas, front_door
from grewrite.queries.causal.effect import Effect
from grewrite.queries.causal.formulas import Formula, Probability, Writer, product, summed
from grewrite.queries.causal.kernels import Algebra, Kernel
from grewrite.queries.library import builtin
from grewrite.queries.separation.separators import minimal_separators


class Hedge(NamedTuple):
    """Dashed edges connect each set. Within `outer`, which holds an exposure, every node leads to `inner`."""

    outer: NodeSet
    inner: NodeSet


class _Descent(NamedTuple):
    """A district of the nodes that shape Y, and the sets by which its district in the whole graph comes down."""

    district: Ids
    steps: list[Ids]  # a district, its part that leads to `district`, a district within that, and so on


class Identification(Report):
    """True if the effect is identified. It then has a `formula` and a `method`, and otherwise a `hedge`."""

    def __init__(self, graph: MixedGraph, x: Ids, y: Ids, given: Ids) -> None:
        """The graph has no latent nodes."""
        self._graph, self._asked = graph, (x, y, given)
        as_good_as_set = self._exchangeable(x, y, given)
        self._y, self._given = y, sets.without(given, as_good_as_set)
        targets, x = np.concatenate((y, self._given)), np.concatenate((x, as_good_as_set))
        self._shaping = self._searched("_shaping", x, targets)
        self._x = sets.common(x, self._searched("_pa", self._shaping))  # the others have no effect
        self._affected = self._searched("_forbidden", self._x)  # with their descendants
        self._relevant = self._searched("_shaping", NO_IDS, self._shaping)

    def _searched(self, transform: str, *arguments: Ids) -> Ids:
        return sets.searched(self._graph, transform, *arguments)

    def _exchangeable(self, x: Ids, y: Ids, given: Ids) -> Ids:
        if not len(given):
            return NO_IDS
        others = (SetBatch.same(nodes, len(given)) for nodes in (y, x, given))
        return given[
            search(builtin("_back_door_from"), self._graph.edge_table, [SetBatch.each(given), *others]).sizes == 0
        ]

    # The verdict

    def _descents(self) -> Iterator[_Descent]:
        """For each district that dashed edges join to a node outside it. Any other is its own whole district."""
        index = self._graph.edge_table.adjacency
        outside = sets.without(self._relevant, self._shaping)
        is_pending = mask_of(
            sets.common(self._shaping, self._searched("_district_within", outside, self._relevant)), index.size
        )
        for node in np.flatnonzero(is_pending).tolist():
            if is_pending[node]:
                district = as_ids([node])
                if len(index.along(node, DASHED)):
                    district = self._searched("_district_within", district, self._shaping)
                is_pending[district] = False
                yield _Descent(district, self._steps(district))

    def _steps(self, district: Ids) -> list[Ids]:
        steps = [self._searched("_district_within", district, self._relevant)]
        while len(steps[-1]) > len(district):
            above = self._searched("_ancestors_within", district, steps[-1])
            if len(above) == len(steps[-1]):
                break
            steps += [above, self._searched("_district_within", district, above)]
        return steps

    @cached_property
    def hedge(self) -> Hedge | None:
        named = self._graph.node_table.named
        for district, steps in () if self._by_a_criterion else self._descents():
            if len(steps[-1]) > len(district):
                return Hedge(NodeSet(named(steps[-1])), NodeSet(named(district)))
        return None

    def __bool__(self) -> bool:
        return self.hedge is None

    # The formula

    @cached_property
    def _algebra(self) -> Algebra:
        return Algebra(self._graph, self._relevant, self._affected)

    @cached_property
    def _by_a_criterion(self) -> tuple[str, Formula] | None:
        x, y, given = self._asked
        if not len(self._x):
            return "conditioning", self._algebra.conditional(y.tolist(), self._given.tolist())
        questions = {(frozenset(a.tolist()), len(b)): (a, b) for a, b in ((self._x, self._given), (x, given))}
        for question in questions.values():
            if formula := self._by_adjustment(*question):
                return "adjustment", formula
        for exposures, conditions in questions.values():
            if not len(conditions) and (mediators := front_door.minimal_set(self._graph, exposures, y)) is not None:
                return "front door", self._by_the_front_door(exposures.tolist(), mediators.tolist())
        return None

    def _by_adjustment(self, x: Ids, given: Ids) -> Formula | None:
        if len(given) and len(sets.common(given, self._searched("_de", x))):
            return None
        effect, conditional = Effect(self._graph, "identify", x, self._y), self._algebra.conditional
        covariates = next(minimal_separators(effect.backdoor.edge_table, x, self._y, effect.forbidden, given), None)
        if covariates is None:
            return None
        outcome = conditional(self._y.tolist(), [*x.tolist(), *given.tolist(), *covariates])
        covariates = list(outcome.free.intersection(covariates))
        return (
            summed(covariates, product([outcome, conditional(covariates, given.tolist())])) if covariates else outcome
        )

    def _by_the_front_door(self, x: list[int], mediators: list[int]) -> Formula:
        conditional = self._algebra.conditional
        outcome: Formula = conditional(self._y.tolist(), [*x, *mediators])
        if confounded := outcome.free.intersection(x):
            outcome = summed(confounded, product([outcome, conditional(confounded, [])]))
        mediators = list(outcome.free.intersection(mediators))
        return summed(mediators, product([conditional(mediators, x), outcome])) if mediators else outcome

    def _kernels(self) -> list[Kernel]:
        """Of the nodes that shape Y, once X is set. Those that X does not affect keep their joint distribution."""
        algebra, affected = self._algebra, sets.common(self._shaping, self._affected)
        limits.FORMULA.check(len(affected), "the effect is identified, but its formula would start from")
        found = {min(kernel.heads): kernel for kernel in algebra.factors(affected)}
        for steps in (steps for district, steps in self._descents() if not found.keys().isdisjoint(district.tolist())):
            kernels = algebra.factors(steps[0])
            for above, district in zip(steps[1::2], steps[2::2], strict=True):
                members = frozenset(district.tolist())
                kernels = [each for each in algebra.margin(kernels, frozenset(above.tolist())) if each.heads <= members]
            found |= {min(kernel.heads): kernel for kernel in kernels if min(kernel.heads) in found}
        mentioned = {*self._y.tolist(), *self._given.tolist()}.union(*(each.formula.free for each in found.values()))
        earlier = frozenset(mentioned.intersection(self._shaping.tolist()).difference(found))
        first = [Kernel(earlier, Probability(earlier, []))] if earlier else []
        return [*first, *found.values()]

    @cached_property
    def _formula(self) -> Formula:
        if self._by_a_criterion:
            return self._by_a_criterion[1]
        kernels, y = self._kernels(), frozenset(self._y.tolist())
        inner = frozenset(self._shaping.tolist()).difference(y, self._given.tolist())
        joint = self._algebra.total(kernels, inner)
        if not len(self._given):
            return product(joint)
        about_y = product(factor for factor in joint if not factor.free.isdisjoint(y))
        if isinstance(about_y, Probability) and y.issubset(about_y.of):
            return self._algebra.conditional(y, about_y.free - y)
        return product([about_y], [summed(y, about_y)])

    @property
    def method(self) -> str | None:
        """ "conditioning", "adjustment", "front door" or "districts"."""
        return None if self.hedge else self._by_a_criterion[0] if self._by_a_criterion else "districts"

    @property
    def formula(self) -> dict[str, Any] | None:
        """The tree, as in JSON."""
        return None if self.hedge else formulas.data(self._formula, self._graph.nodes)

    @property
    def _arbitrary(self) -> list[int]:
        return sorted(self._formula.free.difference(np.concatenate(self._asked).tolist()))

    def _equation(self, notation: formulas.Notation) -> str:
        writer, asked = Writer(self._graph.nodes, notation), [nodes.tolist() for nodes in self._asked]
        if self.hedge:
            return writer.effect(*asked)
        primes = dict.fromkeys([*self._formula.free, *(node for nodes in asked for node in nodes)], 0)
        return f"{writer.effect(*asked)} = {writer.written(self._formula, primes)}"

    def latex(self) -> str:
        """For mathematics mode, with amsmath."""
        return self._equation(formulas.LATEX) + (r" \text{ is not identified}" if self.hedge else "")

    def remarks(self) -> Iterator[str]:
        if self.hedge:
            outer, inner = map(set_text, self.hedge)
            yield f"the hedge: dashed edges connect {outer}, and also its part {inner}"
            yield "each node of the whole leads to the part, which holds no exposure and leads on to an outcome"
        elif self._arbitrary:
            yield f"this holds for any value of {Writer(self._graph.nodes, formulas.TEXT).names(self._arbitrary)}"

    def lines(self) -> Iterator[str]:
        equation = self._equation(formulas.TEXT)
        yield f"false: {equation} is not identified" if self.hedge else f"true: identified by {_BY[str(self.method)]}"
        yield from (f"  {line}" for line in (*([] if self.hedge else [equation]), *self.remarks()))

    def __repr__(self) -> str:
        return f"<{self._equation(formulas.TEXT)}{' is not identified' if self.hedge else ''}>"

    def data(self) -> dict[str, Any]:
        hedge = self.hedge and {part: list(map(str, nodes)) for part, nodes in self.hedge._asdict().items()}
        text = None if self.hedge else self._equation(formulas.TEXT)
        return {"value": bool(self), "formula": self.formula, "text": text, "method": self.method, "hedge": hedge}


_BY = {
    "conditioning": "conditioning, since the exposure has no effect here",
    "adjustment": "adjustment",
    "front door": "the front door",
    "districts": "its districts",
}


def identify(model: MixedGraph, x: Ids | None, y: Ids | None, given: Ids) -> Identification:
    effect = front_door.effect_for(model, "identify", x, y)
    sets.require_disjoint(model, [effect.x, effect.y], given)
    asked = [sets.union(nodes) for nodes in (effect.x, effect.y, given)]
    if not len(effect.latent):
        return Identification(model, *asked)
    if len(hidden := sets.common(np.concatenate(asked), effect.latent)):
        message = f"`identify` is about observed nodes, and {listed(effect.named(hidden))} is latent"
        raise GrewriteError(message, help="if it is measured, say `drop latent` before its name")
    above = sets.searched(model, "_shaping", NO_IDS, np.concatenate(asked))
    projection = induced(model, "admg", [sets.without(above, effect.latent)])
    return Identification(projection, *(projection.node_table.ids(model.node_table.named(nodes)) for nodes in asked))
