"""Hypothesis strategies for testing one's own rules. grewrite's tests use the same ones.

@given(models_with_splits())
def test_mine_is_cov(case):
    graph, (S, C, M) = case
    assert graph.apply(mine, S, given=C) == graph.cov(S, given=C)
"""

from itertools import combinations
from typing import NamedTuple

from grewrite.api.graph import Graph
from grewrite.base.errors import missing_extra
from grewrite.graph.nodes import Label

try:
    from hypothesis import strategies as st
except ImportError:
    raise missing_extra("`grewrite.testing`", "testing", "hypothesis") from None


class Split(NamedTuple):
    """The nodes that are asked about, conditioned on and marginalised."""

    S: list[Label]
    C: list[Label]
    M: list[Label]


@st.composite
def _graphs(draw: st.DrawFn, min_nodes: int, max_nodes: int, dashed: bool, lines: bool) -> Graph:
    names = [f"v{node + 1}" for node in range(draw(st.integers(min_nodes, max_nodes)))]
    order = draw(st.permutations(names))  # so that the order of the nodes says nothing about the arrows
    context = set(order[: draw(st.integers(0, len(names)))]) if lines else set()  # the nodes with lines
    rarity = draw(st.integers(1, 4))
    edges = []
    for a, b in combinations(order, 2):
        if b in context:
            marks = ["--"]
        elif dashed and a not in context:
            marks = ["->", "<->"]
        else:
            marks = ["->"]
        edges += [(a, mark, b) for mark in marks if draw(st.integers(0, rarity + len(marks) - 1)) == 1]
    return Graph.from_edges(edges, nodes=names)


def dags(min_nodes: int = 1, max_nodes: int = 8) -> st.SearchStrategy[Graph]:
    """DAGs on v1, v2 and so on, sparse and dense."""
    return _graphs(min_nodes, max_nodes, dashed=False, lines=False)


def mixed_graphs(min_nodes: int = 1, max_nodes: int = 8, lines: bool = True) -> st.SearchStrategy[Graph]:
    """Acyclic graphs with dashed edges too, and if `lines`, with full lines that no arrowhead meets."""
    return _graphs(min_nodes, max_nodes, dashed=True, lines=lines)


@st.composite
def splits(draw: st.DrawFn, graph: Graph) -> Split:
    """Ways to divide a graph's nodes into S, C and M."""
    split = Split([], [], [])
    for label in graph.nodes:
        split[draw(st.sampled_from((0, 0, 1, 2)))].append(label)  # S is twice as likely as C or M
    return split


def models_with_splits(graphs: st.SearchStrategy[Graph] | None = None) -> st.SearchStrategy[tuple[Graph, Split]]:
    """A graph, by default a DAG, with a split of its nodes."""
    return (dags() if graphs is None else graphs).flatmap(lambda graph: st.tuples(st.just(graph), splits(graph)))
