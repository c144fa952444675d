"""Tetrad's text format."""

from tests.support.reading import assert_read_as, assert_refused


def test_properties_are_told_from_the_end_of_a_name(folder):
    text = "Graph Nodes:\nb;b p;a\n\nGraph Edges:\n1. a --> b p dd nl\n2. a --> b [a --> b]:0.9"
    assert_read_as(folder("m.txt", text), 'a -> {b, "b p"}')


def test_an_edge_joins_declared_nodes(folder):
    assert_refused(folder("m.txt", "Graph Nodes:\nb;a\n\nGraph Edges:\n1. a --> b p"), "`b p` is not under")
