"""Minimal separators: one for each of many pairs, or all of them for one pair."""

from collections.abc import Iterator

import numpy as np

from grewrite.engine.run import search
from grewrite.graph.batches import SetBatch
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids, Mask, as_ids
from grewrite.graph.results import Lazy, NodeSet
from grewrite.queries import reading, sets
from grewrite.queries.applying import induced
from grewrite.queries.library import builtin


def for_separators(graph: AnyGraph, query: str) -> AnyGraph:
    """The search assumes that no arrowhead meets a line, as holds in a ribbonless graph's MAG."""
    readable = reading.for_independence(graph, query)
    if kind_named(readable.kind).criterion != "walks":
        return readable
    if "as mag" not in graph.memo:
        graph.memo["as mag"] = induced(graph.with_details(selected=()), "mag", [sets.every_node(graph)])
    return graph.memo["as mag"]


def pair_separators(edges: Edges, firsts: Ids, seconds: Ids, hidden: Ids, given: Ids) -> tuple[Mask, SetBatch]:
    """Which pairs are separable, and for each pair the minimal separator closest to its first node."""
    shared = [SetBatch.same(nodes, len(firsts)) for nodes in (hidden, given)]
    found = search(builtin("_separator"), edges, [SetBatch.each(firsts), SetBatch.each(seconds), *shared])
    owners = np.arange(len(firsts)).repeat(found.sizes)
    separable = np.ones(len(firsts), np.bool_)
    separable[owners[found.items == seconds[owners]]] = False
    return separable, found


def minimal_separators(edges: Edges, a: Ids, b: Ids, hidden: Ids, given: Ids) -> Iterator[list[int]]:
    """Each once, with polynomial delay.

    After the separator closest to A, the rest are split by the first of its nodes that they lack. A part is
    not empty just if its own closest separator still holds the earlier nodes.
    """
    ends, transform = set(b.tolist()), builtin("_separator")
    parts: list[tuple[list[int], list[int]]] = [([], [])]  # the nodes to lack, and those to hold
    pending: list[tuple[list[int], list[int], list[int]]] = []
    while True:
        avoided = [np.concatenate((hidden, as_ids(lacking))) for lacking, _ in parts]
        a_sets, b_sets, givens = (SetBatch.same(nodes, len(parts)) for nodes in (a, b, given))
        found = search(transform, edges, [a_sets, b_sets, SetBatch.of(avoided), givens]) if parts else None
        for number, (lacking, holding) in reversed(list(enumerate(parts))):
            assert found
            separator = sorted(found.at(number).tolist())
            if ends.isdisjoint(separator) and set(holding).issubset(separator):
                pending.append((separator, lacking, holding))
        if not pending:
            return
        separator, lacking, holding = pending.pop()
        yield separator
        free = sorted(set(separator).difference(holding))
        parts = [([*lacking, node], holding + free[:position]) for position, node in enumerate(free)]


def separators(graph: MixedGraph, a: Ids, b: Ids, given: Ids) -> Lazy[NodeSet]:
    edges, given = for_separators(graph, "separators").edge_table, sets.conditioning_set(graph, given)
    sets.require_disjoint(graph, [a, b], given)
    found = minimal_separators(edges, a, b, sets.with_role(graph, "latent"), given)
    return Lazy(NodeSet(map(graph.nodes.__getitem__, separator)) for separator in found)
