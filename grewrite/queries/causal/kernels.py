"""Distributions as products of conditionals, and sums over them that come out as short as a person would write them."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from grewrite.engine.run import search
from grewrite.graph.batches import SetBatch
from grewrite.graph.marks import BACK, DASHED
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import sweep_order
from grewrite.graph.pairs import Ids, as_ids
from grewrite.queries import sets
from grewrite.queries.causal.formulas import Formula, Probability, product, summed
from grewrite.queries.library import builtin

_MOST_SUMS_TIDIED = 1000  # each takes a few searches of the graph, and nobody will read a formula with more


class Kernel(NamedTuple):
    """A formula whose sum over its heads is 1, whatever values its other names have."""

    heads: frozenset[int]
    formula: Formula

    @property
    def head(self) -> int:
        """If it has only one."""
        (node,) = self.heads
        return node


class Algebra:
    """In a list of kernels, each mentions the heads of earlier ones only."""

    def __init__(self, graph: MixedGraph, nodes: Ids, later: Ids) -> None:
        """`nodes` are all that will be mentioned, and hold their own ancestors. `later` hold their descendants."""
        self._graph = graph
        self._place = sweep_order(graph.edge_table.adjacency)[1].copy()
        self._place[later] += len(self._place)
        self._order = self._in_order(nodes)
        self._plain: dict[int, Kernel] = {}

    def _in_order(self, nodes: Ids) -> Ids:
        return nodes[np.argsort(self._place[nodes])]

    def conditional(self, of: Iterable[int], given: Iterable[int]) -> Probability:
        """Without what the graph shows to be irrelevant."""
        of, given = as_ids(list(of)), as_ids(list(given))
        needed = sets.searched(self._graph, "_regressors", of, given) if len(given) else given
        return Probability(of.tolist(), needed.tolist())

    def factors(self, nodes: Ids) -> list[Kernel]:
        """The distribution of each node given those before it."""
        index = self._graph.edge_table.adjacency
        ordered = self._in_order(nodes).tolist()
        new = [node for node in ordered if node not in self._plain]
        confounded = as_ids([node for node in new if len(index.along(node, DASHED))])
        stops = self._place[self._order].searchsorted(self._place[confounded]).astype(np.int32)
        pasts = SetBatch(self._order, np.zeros_like(stops), stops)
        found = search(builtin("_regressors"), self._graph.edge_table, [SetBatch.each(confounded), pasts])
        regressors = {node: found.at(number) for number, node in enumerate(confounded.tolist())}
        for node in new:
            given = regressors[node] if node in regressors else index.along(node, BACK)
            self._plain[node] = Kernel(frozenset([node]), Probability([node], given.tolist()))
        return [self._plain[node] for node in ordered]

    def _merged(self, kernels: Sequence[Kernel], unwanted: Collection[int]) -> Probability | None:
        """Their product, summed over those nodes, as one probability if the chain rule makes it one."""
        terms = [kernel.formula for kernel in kernels if isinstance(kernel.formula, Probability)]
        if len(terms) < len(kernels):
            return None
        heads = set().union(*(kernel.heads for kernel in kernels))
        outer = known = set().union(*(term.given for term in terms)) - heads
        for term in terms:
            if len(known) > len(term.given) and self.conditional(term.of, known).given != term.given:
                return None
            known = known.union(term.of)
        return self.conditional(heads.difference(unwanted), outer)

    def _summed_by_group(self, kernels: Sequence[Kernel], unwanted: frozenset[int]) -> list[Formula]:
        """The factors of their product's sum over those nodes, with each sum around as little as it can be."""
        factors: list[Formula] = []
        for group in _tied(_without_barren(kernels, unwanted), unwanted):
            over = unwanted & _heads_of(group)
            factors.append(self._merged(group, over) or summed(over, product(kernel.formula for kernel in group)))
        return factors

    def margin(self, kernels: Sequence[Kernel], kept: frozenset[int]) -> list[Kernel]:
        """From kernels of one head each, those of the distribution of the kept nodes."""
        found = {kernel.head: kernel for kernel in kernels if kernel.head in kept}
        unwanted = _heads_of(kernels) - kept
        under_a_sum = [kernel for kernel in kernels if not kernel.formula.free.isdisjoint(unwanted)]
        for group in _tied(_without_barren(under_a_sum, unwanted), unwanted):
            before: list[Formula] = []
            for end, kernel in enumerate(group, 1):
                if kernel.head in kept:
                    whole = product(self._summed_by_group(group[:end], unwanted))
                    found[kernel.head] = Kernel(kernel.heads, self._quotient(whole, before, kernel.heads))
                    before = [whole]
        return list(found.values())

    def _quotient(self, whole: Formula, before: Sequence[Formula], heads: frozenset[int]) -> Formula:
        """`before` is the sum of `whole` over the heads."""
        if isinstance(whole, Probability):
            return self.conditional(heads, whole.free - heads)
        return product([whole], before)

    def total(self, kernels: Sequence[Kernel], unwanted: frozenset[int]) -> list[Formula]:
        """The factors of their product's sum over those nodes."""
        return self._summed_by_group(self._with_sums_merged(_without_barren(kernels, unwanted), unwanted), unwanted)

    def _with_sums_merged(self, kernels: Sequence[Kernel], unwanted: frozenset[int]) -> Sequence[Kernel]:
        """Sums out each node whose kernels then make one probability."""
        live = dict(enumerate(kernels))
        users: dict[int, set[int]] = {}
        for number, kernel in live.items():
            for node in kernel.formula.free & unwanted:
                users.setdefault(node, set()).add(number)
        if len(users) > _MOST_SUMS_TIDIED:
            return kernels
        for node in self._in_order(as_ids(list(users))).tolist():
            numbers = sorted(users[node])
            if numbers and (merged := self._merged([live[number] for number in numbers], [node])):
                for number in numbers:
                    for other in live.pop(number).formula.free & unwanted:
                        users[other].discard(number)
                live[numbers[-1]] = Kernel(frozenset(merged.of), merged)
                for other in merged.free & unwanted:
                    users[other].add(numbers[-1])
        return [live[number] for number in sorted(live)]


def _heads_of(kernels: Iterable[Kernel]) -> frozenset[int]:
    return frozenset(chain.from_iterable(kernel.heads for kernel in kernels))


def _without_barren(kernels: Sequence[Kernel], unwanted: frozenset[int]) -> list[Kernel]:
    """A kernel whose heads are summed out, and that no other mentions, sums to 1."""
    uses = Counter(chain.from_iterable(kernel.formula.free & unwanted for kernel in kernels))
    left = []
    for kernel in reversed(kernels):
        if kernel.heads <= unwanted and all(uses[node] == 1 for node in kernel.heads):
            for node in kernel.formula.free & unwanted:
                uses[node] -= 1
        else:
            left.append(kernel)
    return left[::-1]


def _tied(kernels: Sequence[Kernel], unwanted: frozenset[int]) -> list[list[Kernel]]:
    """The groups that share a sum. A kernel that is under none is a group of its own."""
    leader = list(range(len(kernels)))

    def root(number: int) -> int:
        while leader[number] != number:
            leader[number] = leader[leader[number]]
            number = leader[number]
        return number

    first_user: dict[int, int] = {}
    for number, kernel in enumerate(kernels):
        for node in kernel.formula.free & unwanted:
            leader[root(first_user.setdefault(node, number))] = root(number)
    groups: dict[int, list[Kernel]] = {}
    for number, kernel in enumerate(kernels):
        groups.setdefault(root(number), []).append(kernel)
    return list(groups.values())
