"""Markov equivalence, with an independence that tells two graphs apart when it fails."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import listed
from grewrite.engine.run import run
from grewrite.graph.batches import SetBatch
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW, DASHED
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, NO_PAIRS, Ids, as_ids
from grewrite.graph.results import Independence
from grewrite.queries import reading, sets
from grewrite.queries.applying import induced
from grewrite.queries.library import builtin
from grewrite.queries.separation import verdicts
from grewrite.queries.separation.separators import pair_separators

_CANDIDATES_AT_ONCE = 256  # a witness usually comes early, and each candidate costs a search


class Difference(NamedTuple):
    """Why two graphs are not equivalent. `holder` is 0 or 1: the graph that has the statement or the nodes."""

    holder: int
    statement: Independence | None
    nodes: tuple[object, ...] = ()

    def text(self, names: tuple[str, str] = ("the first", "the second")) -> str:
        one, other = names[self.holder], names[1 - self.holder]
        if self.statement:
            return f"{one} implies {self.statement}, and {other} does not"
        return f"{one} observes {listed(self.nodes)}, and {other} does not"


def _as_mag(graph: MixedGraph, with_latent: bool) -> MixedGraph:
    readable = reading.for_independence(graph, "equivalent")
    nodes = _unselected(graph) if with_latent else sets.observed(graph)
    is_dag = readable.has_only_arrows and not kind_named(readable.kind).cycles
    return readable if is_dag and len(nodes) == len(graph.nodes) else induced(readable, "mag", [nodes])


def _unselected(graph: MixedGraph) -> Ids:
    return sets.without(sets.every_node(graph), sets.with_role(graph, "selected"))


def difference(first: MixedGraph, second: MixedGraph) -> Difference | None:
    """Over the observed nodes; or with the latent ones too, if the graphs differ only in which those are.

    Selected nodes are conditioned on, as in `dsep`.
    """

    def agree_on(nodes_of: Callable[[MixedGraph], Ids]) -> bool:
        return set(first.node_table.named(nodes_of(first))) == set(second.node_table.named(nodes_of(second)))

    with_latent = not agree_on(sets.observed) and agree_on(_unselected)
    one, other = _as_mag(first, with_latent), _as_mag(second, with_latent)
    for holder, (mine, theirs) in enumerate(((one, other), (other, one))):
        if extra := tuple(label for label in mine.nodes if label not in theirs.node_table.index):
            return Difference(holder, None, extra)
    edges = [one.edge_table, other.edge_table.renumbered(one.node_table.ids(other.nodes), len(one.nodes))]
    graphs = [MixedGraph(one.node_table, table) for table in edges]
    for node, candidates in _suspects(edges):
        for holder in (0, 1):
            if statement := _implied_only_by(graphs[holder], graphs[1 - holder], node, candidates):
                return Difference(holder, statement)
    return None


def _implied_only_by(graph: MixedGraph, other: MixedGraph, node: int, candidates: Ids) -> Independence | None:
    """An independence of the node and one of the candidates."""
    separable, given = pair_separators(graph.edge_table, np.full_like(candidates, node), candidates, NO_IDS, NO_IDS)
    partners, given = candidates[separable], given.chosen(separable).sorted()
    questions = [SetBatch.same(as_ids([node]), len(partners)), SetBatch.each(partners), given]
    is_shared = verdicts.separated_many(other, questions)
    if is_shared.all():
        return None
    at = int(is_shared.argmin())
    return Independence((graph.nodes[node],), (graph.nodes[partners[at]],), graph.node_table.named(given.at(at)))


def _keys(edges: Edges, transform: str) -> np.ndarray:
    """The pairs that a transform joins."""
    found = run(builtin(transform), edges, [])[1]
    return np.concatenate([NO_PAIRS.keys(), *(found.of(letter).keys() for letter in found.letters)])


def _first_pair(keys: np.ndarray) -> tuple[int, int] | None:
    return divmod(int(keys[0]), 1 << 32) if len(keys) else None


def _joined_in_just_one(edges: list[Edges], transform: str) -> tuple[int, int] | None:
    first, second = (_keys(table, transform) for table in edges)
    return _first_pair(np.setxor1d(first, second))


def _suspects(edges: list[Edges]) -> Iterator[tuple[int, Ids]]:
    """Where the criterion of rules/equivalence.rules fails: a node, and others among which is its witness."""
    if pair := _joined_in_just_one(edges, "_skeleton"):
        node, other = pair
        yield node, as_ids([other])
    if pair := _joined_in_just_one(edges, "_unshielded_heads"):
        node, middle = pair
        yield from _in_batches(node, edges[0].adjacency.around(middle))
    for mine, theirs in (edges, edges[::-1]):
        if not mine.has(DASHED):
            continue
        if pair := _first_pair(np.intersect1d(_keys(mine, "_discriminated"), theirs.of(ARROW).keys())):
            _, head = pair
            yield from _in_batches(head, np.arange(mine.size, dtype=np.int32))


def _in_batches(node: int, candidates: Ids) -> Iterator[tuple[int, Ids]]:
    others = candidates[candidates != node]
    for start in range(0, len(others), _CANDIDATES_AT_ONCE):
        yield node, others[start : start + _CANDIDATES_AT_ONCE]
