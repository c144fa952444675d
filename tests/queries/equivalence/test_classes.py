"""`classify`: the offence that keeps a graph out of a class."""

import pytest

import grewrite as gw


@pytest.mark.parametrize(
    ("model", "name", "offence"),
    [
        ("a -> k <- b; a -> b; c -> k", "decomposable", "a -> k <- c has ends that are not adjacent"),
        ("a -> k -> {b, c}; a -> b", "lattice", "a -> k -> c has ends that are not adjacent"),
        ("a <- k -> b", "disjoint-cliques", "a <- k -> b has ends that are not adjacent"),
        ("a <-> k -- b; a -> b", "ancestral", "a <-> k -- b has an arrowhead at a line"),
        ("a -> b; a -- b", "ancestral", "a -> b -- a has an arrowhead at a line"),
        ("a <-> b", "dag", "it has a <-> b"),
        ("a <-> b", "lattice", "it is not a DAG"),
    ],
)
def test_an_offence_names_its_edges(model, name, offence):
    assert gw.model(model).classify().offences[name] == offence


@pytest.mark.parametrize("children", [5, 40, 1100])
def test_an_offence_is_found_among_the_last_neighbours_of_a_hub(children):
    graph = gw.Graph.from_edges([*(("hub", n) for n in range(children)), ("a", "hub"), ("b", "hub")], range(children))
    assert graph.classify().offences["decomposable"].startswith("a -> hub <- b ")
