"""Graphs induced by an order of the nodes, or of blocks of them: compositions of the basic four."""

from collections.abc import Mapping, Sequence

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.engine.run import run, search
from grewrite.graph.batches import SetBatch
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import KINDS, require_chain_kind
from grewrite.graph.marks import ARROW
from grewrite.graph.mixed import Details, MixedGraph, Origin
from grewrite.graph.pairs import Coordinates, Ids, PairList, ids_of, joined, mask_of
from grewrite.queries import reading, sets
from grewrite.queries.applying import carried
from grewrite.queries.library import builtin


def _prepared(graph: AnyGraph, query: str, blocks: Sequence[Ids], given: Ids) -> tuple[Edges, Ids]:
    if not blocks:
        raise GrewriteError(f"{code(query)} needs the nodes in their order, past first")
    edges, given = reading.for_independence(graph, query).edge_table, sets.conditioning_set(graph, given)
    sets.require_disjoint(graph, blocks, given)
    return edges, given


def _assembled(
    graph: AnyGraph, kind: str, blocks: Sequence[Ids], given: Ids, parts: Mapping[int, Sequence[Coordinates]]
) -> AnyGraph:
    size = len(graph.node_table)
    kept = mask_of(np.concatenate(blocks), size)
    pairs = {letter: PairList(*joined(found)) for letter, found in parts.items()}
    nodes, edges = graph.node_table.subset(ids_of(kept)), Edges(size, pairs).restricted(kept)
    details = carried(graph, ids_of(kept), MixedGraph(nodes, edges, Details(kind)), given)
    return type(graph)(nodes, edges, details, Origin(graph))


def chain(graph: AnyGraph, kind: str, blocks: Sequence[Ids], given: Ids) -> AnyGraph:
    require_chain_kind(kind)
    edges, given = _prepared(graph, f"chain {kind}", blocks, given)
    past = mask_of(given, edges.size)
    parts: dict[int, list[Coordinates]] = {}
    for block in blocks:
        present = mask_of(block, edges.size)
        for pairwise in filter(None, (KINDS[kind].within, KINDS[kind].between)):
            nodes, found = run(builtin(pairwise.transform), edges, [present, past])
            for letter in found.letters:
                first, second = found.of(letter).coordinates()
                parts.setdefault(letter, []).append((nodes[first], nodes[second]))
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
    parts = {ARROW: [(parents.items, order.repeat(parents.sizes))]}
    blocks = tuple((label,) for label in graph.node_table.named(order))
    result = _assembled(graph, "reordered", [order], given, parts)
    # Its arrows are regressions, which are causes only if they are the model's own.
    is_the_model = (
        reading.is_causal(graph)
        and result.edge_table.size == edges.size
        and result.edge_table.same_as(graph.edge_table)
    )
    return result.with_details(kind=None, source=None if is_the_model else "reordered", blocks=blocks)
