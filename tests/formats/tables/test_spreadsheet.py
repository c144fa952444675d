"""Finding the header, and what sort of table stands under it."""

import pandas as pd
import pytest

import grewrite as gw
from tests.support.oracles import edge_set
from tests.support.reading import assert_refused


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\nb,c\nc,d", "header"),
        ("", "empty"),
        ("a,b\nfrom,to\nb,c", "above the header"),
    ],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.csv", text), words)


@pytest.mark.parametrize(
    ("text", "format", "edges"),
    [
        (",a,b\na,0,0\nb,1,0", "transposed", "a -> b"),
        (",a,b\na,1,0\nb,1,1", "transposed", "a -> b"),
        (",a,b\na,0,2\nb,0,0", "weights", "a -> b"),
        (",B,A\na,1,0\nb,0,0", "ggm", "a -> b"),
        (",a,A\nA,1,0\na,0,0", "ggm", "A -> a"),
        ("a b 0.5\nb c 2", "edges", "a -> b, b -> c"),
        ("a b {}\nb c {}", "edges", "a -> b, b -> c"),
        ("a,b,<->", "edges", "a <-> b"),
        ("from,to\n```,b", "csv", "``` -> b"),
        ("a,->,b", "edges", "a -> b"),
        ("``` csv \na,b\n``` \n", "edges", "a -> b"),
        ("a,b\nb,c", "edges", "a -> b, b -> c"),
    ],
)
def test_the_user_can_say_how_to_read_a_table(text, format, edges):
    graph = gw.model(text, format)
    assert edge_set(graph) == edge_set(edges)
    assert set(graph.nodes) == {end for edge in edge_set(edges) for end in edge[::2]}


def test_a_table_in_another_programs_file(folder):
    edges = pd.DataFrame({"from": [1, 2, 4], "to": [2, 3, None]})
    edges.to_excel("m.xlsx", index=False)
    edges.to_parquet("m.parquet")
    assert gw.load("m.xlsx") == gw.load("m.parquet") == gw.model("1 -> 2 -> 3; dag { 4 }")
