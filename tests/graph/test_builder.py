"""Edges as people state them, against a set of triples."""

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grewrite as gw
from grewrite.graph import builder
from grewrite.graph.marks import LETTER, LETTERS, MIRROR, SPELLING
from tests.support.engine import loops

SIZE = 6
PAIRS = st.tuples(st.integers(0, SIZE - 1), st.integers(0, SIZE - 1))
EDGES = st.builds(
    lambda pair, mark: (pair[0], mark, pair[1]), PAIRS.filter(lambda p: p[0] != p[1]), st.sampled_from(SPELLING)
)
MODES = st.sampled_from(["never", "always"])


@given(st.lists(EDGES, max_size=40), MODES, st.sampled_from([0, 100]), st.sampled_from([0, 100]))
def test_the_index_has_each_edge_once_from_each_end_and_in_order(edges, mode, few_edges, many_labels):
    with loops(mode), pytest.MonkeyPatch.context() as patch:
        patch.setattr(builder, "_FEW_EDGES", few_edges)
        patch.setattr(builder, "_MANY_LABELS", many_labels)
        graph = gw.Graph.from_edges(edges, range(SIZE), kind="derived")
    read = {(a, LETTER[mark], b) for a, mark, b in edges}
    read |= {(b, MIRROR[letter], a) for a, letter, b in read}
    for node in range(SIZE):
        for letter in LETTERS:
            expected = sorted(b for a, x, b in read if (a, x) == (node, letter))
            assert graph.edge_table.adjacency.along(node, letter).tolist() == expected
    assert graph.edge_count == len(list(graph.edges())) == len(read) // 2


@given(st.lists(PAIRS, max_size=9), MODES)
def test_arrows_are_refused_just_if_they_go_round(pairs, mode):
    other = nx.DiGraph(pairs)
    with loops(mode):
        if nx.is_directed_acyclic_graph(other):
            graph = gw.Graph.from_edges(pairs)
            assert graph.edge_count == len(set(pairs))
            assert all(graph.order().index(a) < graph.order().index(b) for a, b in pairs)
            return
        with pytest.raises(gw.GrewriteError, match="directed cycle") as caught:
            gw.Graph.from_edges(pairs)
    assert set(caught.value.arrows) <= set(pairs)


@pytest.mark.parametrize("mark", ["<->", "--", "o->"])
@pytest.mark.parametrize("others", [0, 30])
def test_a_loop_is_refused(mark, others):
    with pytest.raises(gw.GrewriteError, match="joins a node to itself"):
        gw.Graph.from_edges([*((n, "->", n + 1) for n in range(others)), (3, mark, 3)])


def test_what_is_added_later_leaves_a_built_graph_alone():
    growing = builder.GraphBuilder()
    growing.edge_list([("a", "b")])
    growing.edge("b", "<->", "c")
    first = growing.build(gw.Graph)
    growing.edge_list([("c", "d")])
    growing.edge("a", "<->", "c")
    assert (first, growing.build(gw.Graph)) == (gw.model("a -> b <-> c"), gw.model("a -> b <-> c -> d; a <-> c"))
