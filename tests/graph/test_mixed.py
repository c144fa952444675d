"""A graph as a value."""

import copy
import gc
import multiprocessing
import pickle
import weakref

import pytest

import grewrite as gw


def edges_of_cov(graph):
    return list(graph.cov().edges())


def test_graphs_can_be_pickled_for_other_processes():
    graph = gw.model("y ~ 0.5*x + u; w ~ u; latent u; position y = 1, 2")
    graph.dsep("x", "w")
    for each in (graph, graph.mag(), graph.cov(), graph.essential()):
        for twin in (pickle.loads(pickle.dumps(each)), copy.deepcopy(each)):
            assert (twin, twin.details) == (each, each.details)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(edges_of_cov, [graph]) == [edges_of_cov(graph)]
    with pytest.raises(gw.GrewriteError) as caught:
        gw.model("a b c")
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize("query", ["cov", "mag", "essential"])
def test_a_result_is_freed_without_the_garbage_collector(query):
    graph = gw.model("a -> b -> c <- d")
    getattr(graph, query)()  # plans it
    gc.disable()
    try:
        edges = weakref.ref(getattr(graph, query)().edge_table)
        assert edges() is None
    finally:
        gc.enable()
