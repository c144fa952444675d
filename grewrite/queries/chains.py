"""Graphs induced by an order of the nodes, or of blocks of them: compositions of the basic four."""

from collections.abc import Sequence

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.engine.run import run, search
from grewrite.graph.batches import SetBatch
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import ARROW, EDGE_KINDS, Edges
from grewrite.graph.kinds import CHAINS, require_chain_kind
from grewrite.graph.pairs import Coordinates, Ids, PairList, ids_of, joined, mask_of
from grewrite.queries import reading, sets
from grewrite.queries.applying import result
from grewrite.queries.library import builtin


def _prepared(graph: AnyGraph, query: str, blocks: Sequence[Ids], given: Ids) -> tuple[Edges, Ids]:
    if not blocks:
        raise GrewriteError(f"{code(query)} needs the nodes in their order, past first")
    edges, given = reading.for_independence(graph, query).edge_table, sets.conditioning_set(graph, given)
    sets.require_disjoint(graph, blocks, given)
    return edges, given


def _assembled(
    graph: AnyGraph, kind: str | None, blocks: Sequence[Ids], given: Ids, parts: Sequence[Sequence[Coordinates]]
) -> AnyGraph:
    size = len(graph.node_table)
    kept = mask_of(np.concatenate(blocks), size)
    pairs = [PairList(*joined(found)) for found in parts]
    return result(graph, ids_of(kept), Edges(size, *pairs).restricted(kept), kind, given)


def chain(graph: AnyGraph, kind: str, blocks: Sequence[Ids], given: Ids) -> AnyGraph:
    require_chain_kind(kind)
    edges, given = _prepared(graph, f"chain {kind}", blocks, given)
    past = mask_of(given, edges.size)
    parts: list[list[Coordinates]] = [[] for _ in EDGE_KINDS]
    for block in blocks:
        present = mask_of(block, edges.size)
        for name in CHAINS[kind]:
            nodes, found = run(builtin(name), edges, [present, past])
            for part, pairs in zip(parts, found.pairs, strict=True):
                first, second = pairs.coordinates()
                part.append((nodes[first], nodes[second]))
        past = past | present
    named = tuple(graph.node_table.named(np.unique(block)) for block in blocks if len(block))
    return _assembled(graph, kind, blocks, given, parts).with_details(blocks=named)


def reorder(graph: AnyGraph, order: Ids, given: Ids) -> AnyGraph:
    """The chain graph with one node a block. All the regressions run as one batch."""
    edges, given = _prepared(graph, "reorder", [order] if len(order) else [], given)
    nodes, counts = np.unique(order, return_counts=True)
    if counts.max() > 1:
        raise sets.overlap_error(graph, nodes[counts > 1], "in the order twice")
    stops = np.arange(len(given), len(given) + len(order), dtype=np.int32)
    pasts = SetBatch(np.concatenate((given, order)), np.zeros_like(stops), stops)
    parents = search(builtin("_regressors"), edges, [SetBatch.each(order), pasts])
    parts = [[(parents.items, order.repeat(parents.sizes))] if kind == ARROW else [] for kind in EDGE_KINDS]
    blocks = tuple((label,) for label in graph.node_table.named(order))
    return _assembled(graph, None, [order], given, parts).with_details(blocks=blocks)
