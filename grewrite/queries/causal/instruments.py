"""Instruments: nodes that some set separates from Y, but not from X, once the arrows that carry the effect are gone."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.text import spelled
from grewrite.graph.batches import SetBatch
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids, as_ids, mask_of
from grewrite.graph.results import NodeSet, names_text
from grewrite.queries import sets
from grewrite.queries.causal.effect import Effect, require_single
from grewrite.queries.separation import verdicts
from grewrite.queries.separation.separators import minimal_separators, pair_separators

SEARCHED_TOGETHER = 64  # the engine answers so many questions at the price of one


class Instrument(NamedTuple):
    node: Label
    given: NodeSet

    def __str__(self) -> str:
        return f"{spelled(self.node)} given {names_text(self.given)}" if self.given else spelled(self.node)

    def data(self) -> dict[str, Any]:
        return {"instrument": str(self.node), "given": list(map(str, self.given))}


class Instruments(list[Instrument]):
    def records(self) -> list[dict[str, Any]]:
        return [each.data() for each in self]


class _Search:
    def __init__(self, effect: Effect, required: Ids) -> None:
        require_single("instruments", effect.x, effect.y)
        self._graph, self._x, self._y = effect.backdoor, effect.x, effect.y
        self._selected = sets.union(effect.selected, required)
        self._hidden = sets.union(effect.unusable, effect.x)
        self.candidates = NO_IDS
        if sets.are_disjoint(effect.selected, effect.forbidden):
            self.candidates = sets.without(sets.observed(effect.graph), self._hidden, effect.y, required)

    def _connected(self, start: Ids, given: Ids) -> Ids:
        return sets.searched(self._graph, "_connected", start, np.concatenate((given, self._selected)))

    def _above(self, nodes: Ids) -> Ids:
        return sets.searched(self._graph, "_shaping", NO_IDS, np.concatenate((nodes, self._y, self._selected)))

    def with_nearest_sets(self) -> dict[int, list[int]]:
        """Each instrument, with the minimal separator closest to Y.

        That is a part of Y's boundary among the ancestors of Y and of the node. Most nodes share a few boundaries,
        so those are settled together for as long as that pays.
        """
        found: dict[int, list[int]] = {}
        left, example = self.candidates, NO_IDS
        while len(left) > SEARCHED_TOGETHER:
            rest = sets.without(left, self._settle_like(example, left, found))
            is_worthwhile = not len(example) or len(left) - len(rest) >= SEARCHED_TOGETHER
            left, example = rest, rest[len(rest) // 2 :][:1]
            if not is_worthwhile:
                break
        return found | self._one_by_one(left)

    def _settle_like(self, example: Ids, left: Ids, found: dict[int, list[int]]) -> Ids:
        """Gives the nodes that need no further search."""
        above = self._above(example)
        near = sets.searched(self._graph, "_inseparable", self._y, above, self._hidden, self._selected)
        boundary = sets.without(sets.common(near, above), self._hidden, self._y, self._selected)
        extra = sets.without(boundary, self._above(NO_IDS))
        if len(extra) > SEARCHED_TOGETHER:
            return NO_IDS
        alike = sets.without(left, boundary, self._connected(self._y, boundary))
        for node in extra[:, None]:
            alike = sets.common(alike, sets.searched(self._graph, "_de", node))
        valid = sets.common(alike, self._connected(self._x, boundary))
        found |= {node: [] for node in valid.tolist()}
        is_valid = mask_of(valid, len(self._graph.nodes))
        for blocker in sets.common(boundary, self._connected(valid, boundary))[:, None]:
            leaking = self._connected(self._y, sets.without(boundary, blocker))
            for node in leaking[is_valid[leaking]].tolist():
                found[node].append(int(blocker[0]))
        return alike if len(example) else np.concatenate((alike, near))

    def _one_by_one(self, nodes: Ids) -> dict[int, list[int]]:
        outcomes = self._y.repeat(len(nodes))
        separable, given = pair_separators(self._graph.edge_table, outcomes, nodes, self._hidden, self._selected)
        nodes, given = nodes[separable], given.chosen(separable)
        relevant = self._are_relevant(nodes, [given.at(n) for n in range(len(nodes))])
        return {int(nodes[n]): given.at(n).tolist() for n in np.flatnonzero(relevant).tolist()}

    def _are_relevant(self, nodes: Ids, given: list[Ids]) -> np.ndarray:
        conditioned = SetBatch.of([np.concatenate((each, self._selected)) for each in given])
        questions = [SetBatch.each(nodes), SetBatch.same(self._x, len(nodes)), conditioned]
        return ~verdicts.separated_many(self._graph, questions)

    def every_set(self, node: int) -> Iterator[list[int]]:
        instrument, skipped = as_ids([node]), 0
        for given in minimal_separators(self._graph.edge_table, self._y, instrument, self._hidden, self._selected):
            skipped = 0 if self._are_relevant(instrument, [as_ids(given)])[0] else skipped + 1
            limits.SKIPPED.check(skipped, "looking for the next set, `instruments` would pass over at least")
            if not skipped:
                yield given


def instruments(effect: Effect, every_set: bool = False, required: Ids = NO_IDS) -> Iterator[Instrument]:
    """In the graph's order. A node is an instrument given some minimal separator just if it is given the nearest."""
    searching = _Search(effect, required)
    return (
        Instrument(effect.graph.nodes[node], effect.named(given + required.tolist()))
        for node, nearest in sorted(searching.with_nearest_sets().items())
        for given in (searching.every_set(node) if every_set else [nearest])
    )
