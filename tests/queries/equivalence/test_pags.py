"""The PAG against the class that brute force finds, and queries on PAGs."""

import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings

import grewrite as gw
from grewrite.testing import dags, models_with_splits
from tests.support import mag_classes
from tests.support.command import script
from tests.support.samples import MAGS_AND_PAGS


def skeletons(size):
    return [nx.to_numpy_array(shape, dtype=bool) for shape in nx.graph_atlas_g() if len(shape) == size]


def side_by_side(edge_lists, size):
    edges = [(a + n * size, mark, b + n * size) for n, each in enumerate(edge_lists) for a, mark, b in each]
    return gw.Graph.from_edges(edges, nodes=range(len(edge_lists) * size))


@pytest.mark.parametrize("size", [2, 3, 4, pytest.param(5, marks=pytest.mark.exhaustive)])
def test_every_mag(size):
    mags, pags = [], []
    for skeleton in skeletons(size):
        for members in mag_classes.classes(skeleton):
            mags += [mag_classes.shared_edges(skeleton, member[None]) for member in members]
            pags += [mag_classes.shared_edges(skeleton, members)] * len(members)
    expected = side_by_side(pags, size)
    assert side_by_side(mags, size).pag() == expected
    assert expected.as_kind("pag").extend().pag() == expected


def check_against_the_class(mag):
    size, index = len(mag.nodes), mag.node_table.index
    skeleton, member = np.zeros((2, size, size), bool)
    for a, mark, b in ((index[a], mark, index[b]) for a, mark, b in mag.edges()):
        skeleton[a, b] = skeleton[b, a] = True
        member[a, b], member[b, a] = mark[0] == "<", mark[-1] == ">"
    shared = mag_classes.shared_edges(skeleton, mag_classes.class_of(skeleton, member))
    assert mag.pag() == gw.Graph.from_edges([(mag.nodes[a], m, mag.nodes[b]) for a, m, b in shared], mag.nodes)


@pytest.mark.exhaustive
@pytest.mark.parametrize("mag", MAGS_AND_PAGS)
def test_the_mags_that_need_the_rare_rules(mag):
    check_against_the_class(gw.model(mag))


def test_random_larger_mags():
    generator, tried = random.Random(1), 0
    while tried < 12:
        arrows = generator.sample(list(combinations(range(10), 2)), generator.randint(9, 13))
        nodes = generator.sample(range(10), 10)
        mag = gw.Graph.from_edges(arrows, range(10)).mag(nodes[:7], nodes[7 : generator.randint(7, 9)])
        if 6 <= mag.edge_count <= 8:
            check_against_the_class(mag)
            tried += 1


@given(models_with_splits(dags(3, 7)))
@settings(max_examples=60)
def test_a_pag_has_the_models_independencies(case):
    dag, (S, C, _) = case
    assume(len(S) > 1)
    pag = dag.pag(S, C)
    assert pag.equivalent(dag.mag(S, C))
    assert pag.cov() == dag.cov(S, C)
    assert pag.pag() == pag
    assert "pag" in pag.classify()
    assert all(dag.dsep(a, b, [*others, *C]) for a, b, others in pag.independences())
    for edge in pag.edges():
        assert pag.why(*edge).proof.fact


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ("a o-> b o-o c", "a o-> b o-o c has an arrowhead and a circle at an unshielded node"),
        ("a o-> b", "it has a o-> b, where its other marks call for a o-o b"),
        ("a o-o b o-o c o-o d o-o a", "cycle without a chord"),
        ("a o-o b; a -> b", "several edges join a and b"),
        ("a -> b -> c -> a; d o-o e", "directed cycle through a"),
    ],
)
def test_a_graph_that_is_the_pag_of_nothing(model, reason):
    graph = gw.model(model)
    assert graph.kind == "pag"
    assert graph.apply(gw.parse_rules("transform t() { once { r: i o-o j => i -- j } }")["t"]).edge_count
    with pytest.raises(gw.GrewriteError, match=reason):
        graph.dsep("a", "b")


@pytest.mark.parametrize("format", ["dag", "json", "dagitty", "dot", "csv"])
def test_circles_survive_each_format(format):
    graph = gw.model('"drop" o-> o o-o "a b" --o why <-o "drop"; o <-> why')
    assert graph.edge_count == 5
    again = gw.model(graph.to_text(format), format)
    assert (again, again.kind) == (graph, "pag")


def test_why_names_the_rule_for_each_end():
    out = script("a -> c <- b; c -> d; pag; why c -> d").out
    assert "tail(c, d)    by R1" in out
    assert "head(c, d)    by R1" in out
    assert "head(a, c)    by R0" in out
