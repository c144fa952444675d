"""Every DAG with every split: to four nodes by default, and five under `-m exhaustive`."""

from itertools import combinations, permutations, product

import networkx as nx
import numpy as np
import pytest

import grewrite as gw
from grewrite.explain import cases, tried
from grewrite.explain.claims import closed_form_results
from grewrite.graph.marks import ARROW, STORED
from grewrite.queries.library import PUBLIC
from tests.support import properties

SIZES = [1, 2, 3, 4, pytest.param(5, marks=pytest.mark.exhaustive)]


def labelled_dags(size):
    shapes = tried.distinct_dags(size)
    return np.unique(
        np.concatenate([shapes[:, order][:, :, order] for order in map(list, permutations(range(size)))]), axis=0
    )


def test_the_enumerations_are_complete():
    assert [len(tried.distinct_dags(size)) for size in range(1, 6)] == [1, 2, 6, 31, 302]
    assert [len(labelled_dags(size)) for size in range(1, 6)] == [1, 3, 25, 543, 29281]


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["cov", "con", "reg", "blockcon", "ancestor", "moral", "summary"])
def test_rules_equal_closed_forms_on_every_labelled_dag(name, size):
    dags, choices = labelled_dags(size), cases.memberships(PUBLIC[name])
    drafts = np.zeros((len(dags), len(STORED), size, size), bool)
    drafts[:, ARROW] = dags
    for split in product(choices, repeat=size):
        batch = cases.Cases(drafts, np.broadcast_to(np.array(split).T, (len(dags), choices.shape[1], size)))
        found, expected = cases.results_of(PUBLIC[name], batch), closed_form_results(name, batch)
        assert np.array_equal(found.nodes, expected.nodes)
        assert np.array_equal(found.edges, expected.edges)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("name", ["summary", "ribbonless", "mag", "admg"])
def test_mixed_results_keep_exactly_the_independencies(name, size):
    assert gw.verify(name, upto=size, samples=40)


def graph_of(arrows):
    return gw.Graph.from_edges(np.argwhere(arrows), nodes=range(len(arrows)))


@pytest.mark.parametrize("size", SIZES)
def test_every_shape_and_split_against_networkx(size):
    """cov and mag by their definitions, from a table of every separation in the DAG."""
    for arrows in tried.distinct_dags(size):
        graph, dag = graph_of(arrows), nx.from_numpy_array(arrows, create_using=nx.DiGraph)
        questions = list(properties.statements(graph.nodes))
        holds = {(a, b, frozenset(Z)): nx.is_d_separator(dag, a, b, set(Z)) for a, b, Z in questions}
        assert list(graph.dsep_many(questions)) == list(holds.values())
        below = {node: nx.descendants(dag, node) for node in dag}
        for parts in product("SCM", repeat=size):
            S, C = ([node for node in range(size) if parts[node] == part] for part in "SC")
            pairs = list(combinations(S, 2))
            assert [e[::2] for e in graph.cov(S, C).edges()] == [p for p in pairs if not holds[*p, frozenset(C)]]
            expected = set()
            for a, b in pairs:
                if not any(holds[a, b, frozenset((*Z, *C))] for Z in properties.subsets(set(S) - {a, b})):
                    tails = bool(below[a] & {b, *C}), bool(below[b] & {a, *C})
                    expected.add((b, "->", a) if tails == (False, True) else (a, ["<->", "->", "--"][sum(tails)], b))
            assert set(graph.mag(S, C).edges()) == expected


@pytest.mark.parametrize("size", SIZES)
def test_essential_graphs_and_classes_of_every_shape(size):
    for graph in map(graph_of, tried.distinct_dags(size)):
        properties.classes(graph, [0], [], [])
        for S in properties.subsets(graph.nodes):
            for check in (properties.essential_graphs, properties.extension):
                check(graph, list(S), [], [])


@pytest.mark.parametrize("size", SIZES[1:])
def test_chain_graphs_of_every_shape(size):
    for graph, cut in product(map(graph_of, tried.distinct_dags(size)), range(size)):
        nodes = list(graph.nodes)
        properties.chain_separation(graph, nodes[:2], [], nodes[:cut])
        properties.chain_graphs(graph, nodes[:cut] + nodes[cut + 1 :], nodes[cut : cut + cut % 2], nodes[:cut])
