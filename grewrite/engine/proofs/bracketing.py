"""The proof of an edge that the walk operator gave: a shortest walk, bracketed evenly."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from grewrite.engine.formula import stored_set
from grewrite.engine.proofs.derivation import Derivation
from grewrite.engine.proofs.facts import Fact, edge_fact
from grewrite.engine.state import State
from grewrite.engine.walks.probe import Probe, Prober, request
from grewrite.engine.walks.shapes import Band, Pick, Production
from grewrite.engine.walks.walk import Walk
from grewrite.graph.marks import MIRROR
from grewrite.graph.pairs import as_ids, ids_of

_FIRST_END = "first end"  # a set of one node, which tells a walk from its mirror image


class _Route(NamedTuple):
    pick: Pick
    nodes: list[int]
    letters: list[int]

    def backwards(self) -> "_Route":
        return _Route(self.pick, self.nodes[::-1], [MIRROR[letter] for letter in reversed(self.letters)])


class WalkProver:
    """`earlier` proves an edge of the state that the walk began in."""

    def __init__(self, walk: Walk, state: State, earlier: Callable[[Fact], Derivation]) -> None:
        self._walk, self._state, self._earlier = walk, state, earlier
        self._prober = cache(self._new_prober)
        self._productions_at = cache(self._find_productions)

    def prove(self, edge: Fact) -> Derivation:
        route = self._shortest_route(edge)
        whole = self._bracketed(route)
        if not whole:  # a loop was found the other way round
            route = route.backwards()
            whole = self._bracketed(route)
        assert whole
        if not route.pick.rule:
            return whole
        binding = dict(zip(route.pick.variables, (route.nodes[0], route.nodes[-1]), strict=True))
        return Derivation(edge).by(route.pick.rule, binding, [whole])

    def _new_prober(self, band: Band) -> Prober:
        marked = band._replace(first=band.first & stored_set(_FIRST_END))
        groups = [[_FIRST_END], [], *([name] for name in self._walk.sets)]
        return Probe(self._walk.view, [marked], groups, 0).on(self._state.edges.adjacency)

    def _shortest_route(self, edge: Fact) -> _Route:
        sets = [ids_of(self._state.sets[name]) for name in self._walk.sets]
        routes = []
        for pick in self._walk.picks:
            if pick.letter == edge.key:
                for a, b in edge.orders:
                    if found := self._prober(pick.band).shortest_walk(request(as_ids([a]), as_ids([b]), *sets)):
                        routes.append(_Route(pick, *found))
        return min(routes, key=lambda route: len(route.nodes))

    def _find_productions(self, node: int) -> list[Production]:
        """Those that can close a V with the node in the middle."""

        def is_in(name: str) -> bool:
            return bool(self._state.sets[name][node])

        return [production for production in self._walk.view.productions if production.middle.admits(is_in)]

    def _bracketed(self, route: _Route) -> Derivation | None:
        """Each stretch is cut in the middle, which an associative table allows. None if that gives no wanted edge."""
        pick, nodes, letters = route

        @cache
        def derivable(start: int, stop: int) -> dict[int, Production | None]:
            if stop - start == 1:
                return {letters[start]: None}
            middle = (start + stop) // 2
            left, right = derivable(start, middle), derivable(middle, stop)
            return {p.result: p for p in self._productions_at(nodes[middle]) if p.left in left and p.right in right}

        def build(start: int, stop: int, letter: int) -> Derivation:
            edge = edge_fact(nodes[start], letter, nodes[stop])
            if not (production := derivable(start, stop)[letter]):
                return self._earlier(edge)
            middle = (start + stop) // 2
            halves = [build(start, middle, production.left), build(middle, stop, production.right)]
            binding = dict(zip(production.variables, (nodes[start], nodes[middle], nodes[stop]), strict=True))
            return Derivation(edge).by(production.rule, binding, halves)

        wanted = pick.band.letters.intersection(derivable(0, len(letters)))
        return build(0, len(letters), min(wanted)) if wanted else None
