"""Paths against plain enumeration; districts, blankets and orders against their definitions."""

import random
from itertools import islice, pairwise

import networkx as nx
import pytest
from hypothesis import given

import grewrite as gw
from grewrite.testing import mixed_graphs
from tests.support import oracles
from tests.support.binary import random_admg
from tests.support.command import objects

TURNED = {"->": "<-", "<->": "<->", "--": "--"}


def every_path(graph, x, y, Z):
    steps = [step for a, mark, b in graph.edges() for step in ((a, mark, b), (b, TURNED[mark], a))]
    opened = set(Z).union(*(nx.ancestors(oracles.arrows_of(graph), node) for node in Z))
    waiting = [(x,)]
    while waiting:
        path = waiting.pop()
        if path[-1] != y:
            waiting += [(*path, mark, b) for a, mark, b in steps if a == path[-1] and b not in path[::2]]
            continue
        inner = zip(path[2::2], pairwise(path[1::2]), strict=False)
        is_open = all(node in opened if into[-1] + out[0] == "><" else node not in Z for node, (into, out) in inner)
        yield path, is_open, set(path[1::2]) == {"->"}


SORTS = {
    None: lambda is_open, causal: True,
    "open": lambda is_open, causal: is_open,
    "causal": lambda is_open, causal: causal,
    "biasing": lambda is_open, causal: is_open and not causal,
}


def check_paths(graph, x, y, Z):
    expected = list(every_path(graph, x, y, Z))
    for only, is_wanted in SORTS.items():
        found = list(graph.paths(x, y, Z, only))
        assert sorted(found) == sorted(each for each in expected if is_wanted(*each[1:]))
        assert [len(each.path) for each in found] == sorted(len(each.path) for each in found)


def check_random_paths(generator):
    graph = random_admg(generator, 6, 0.45, 0.12)
    if generator.random() < 0.3:
        graph = graph.with_edges([("v0", "--", "s"), ("s", "--", "t"), ("t", "->", "v3"), ("s", "->", "v4")])
        graph = graph.without_edges([edge for edge in graph.edges() if edge[1] == "<->" and "v0" in edge])
    x, y, *Z = generator.sample(graph.nodes, generator.randint(2, 4))
    check_paths(graph, x, y, Z)


def test_paths_of_each_sort():
    generator = random.Random(1)
    for _ in range(120):
        check_random_paths(generator)


def diamonds(count):
    return "; ".join(f"n{at} -> {{a{at}, b{at}}} -> n{at + 1}" for at in range(count))


def test_countless_paths_that_are_not_wanted_are_never_looked_at():
    graph = gw.model(f"{diamonds(60)}; n0 <- u -> w -> n60")
    assert [str(path) for path in graph.paths("n0", "n60", only="biasing")] == ["n0 <- u -> w -> n60"]
    assert len(list(graph.paths("n0", "n60", "n59", only="open"))) == 1
    assert len(list(islice(graph.paths("n0", "n60"), 20))) == 20
    assert objects(f"{diamonds(60)}; paths n0, n60 limit 3")[0]["complete"] is False


def test_a_search_that_passes_over_too_many_is_refused(monkeypatch):
    monkeypatch.setenv("GREWRITE_MAX_SKIPPED", "50")
    with pytest.raises(gw.LimitError):
        list(gw.model(f"{diamonds(20)}; n20 -> z").paths("n0", "n20", "z", only="biasing"))


def check_neighbourhoods(graph):
    separated, node = oracles.separation_in(graph), graph.nodes[0]
    needed = {other for other in graph.nodes[1:] if not separated(node, other, set(graph.nodes[1:]) - {other})}
    assert set(graph.blanket(node)) == needed
    dashed = nx.Graph([(node, node), *((a, b) for a, mark, b in graph.edges() if mark == "<->")])
    assert set(graph.district(node)) == nx.node_connected_component(dashed, node)
    order = graph.order()
    assert sorted(order) == sorted(graph.nodes)
    assert all(order.index(a) < order.index(b) for a, mark, b in graph.edges() if mark == "->")


@given(mixed_graphs(2, 7))
def test_districts_blankets_and_orders(graph):
    check_neighbourhoods(graph)
