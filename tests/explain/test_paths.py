"""Why two sets are connected or separated."""

from itertools import combinations, pairwise

import networkx as nx
from hypothesis import given

from grewrite.testing import mixed_graphs, models_with_splits
from tests.support import oracles


@given(models_with_splits(mixed_graphs(3, 8)))
def test_the_path_is_open_and_the_blockers_are_minimal(case):
    graph, (S, C, _) = case
    separated, edges, arrows = oracles.separation_in(graph), oracles.edge_set(graph), oracles.arrows_of(graph)
    for a, b in combinations(S[:4], 2):
        found = graph.why_dsep(a, b, C)
        assert found.value == separated(a, b, C)
        if found:
            assert separated(a, b, found.blockers)
            assert not any(separated(a, b, set(found.blockers) - {node}) for node in found.blockers)
            continue
        nodes, marks = found.path[::2], found.path[1::2]
        assert (nodes[0], nodes[-1], len(set(nodes))) == (a, b, len(nodes))
        steps = [
            (v, "->", u) if mark == "<-" else (u, mark, v) for (u, v), mark in zip(pairwise(nodes), marks, strict=True)
        ]
        assert oracles.edge_set(steps) <= edges
        colliders = [
            k for k, (before, after) in zip(nodes[1:], pairwise(marks), strict=False) if before[-1] + after[0] == "><"
        ]
        assert all(({k} | nx.descendants(arrows, k)) & set(C) for k in colliders)
        assert not (set(nodes) - set(colliders)) & set(C)
        assert len(found.reasons) == len(colliders)
