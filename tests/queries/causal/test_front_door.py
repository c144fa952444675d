"""Front-door sets against their definition."""

import random

import networkx as nx
import pytest

from tests.support import oracles
from tests.support.binary import random_admg
from tests.support.surgery import cut, without


def is_front_door(graph, X, Y, Z):
    arrows = oracles.arrows_of(graph)
    arrows.remove_nodes_from(Z)
    return (
        not any(nx.has_path(arrows, x, y) for x in X for y in Y)
        and (not Z or oracles.separation_in(cut(graph, out_of=X))(X, Z))
        and (not Z or oracles.separation_in(cut(graph, out_of=Z))(Z, Y, X))
    )


def check_front_door(graph, X, Y):
    candidates = list(oracles.subsets(set(graph.nodes) - {*X, *Y}))
    valid = [set(Z) for Z in candidates if is_front_door(graph, X, Y, Z)]
    assert [set(Z) for Z in candidates if graph.frontdoor(X, Y, Z)] == valid
    found = graph.frontdoor(X, Y)
    assert (found is None) == (not valid)
    assert found is None or (set(found) in valid and not any(set(found) > Z for Z in valid))


@pytest.mark.parametrize("count", [150, pytest.param(600, marks=pytest.mark.exhaustive)])
def test_front_door_sets(count):
    generator = random.Random(count)
    for _ in range(count):
        graph = random_admg(generator, 7, 0.35, 0.08)
        X, Y = generator.choice([(["v0"], ["v6"]), (["v1"], ["v6"]), (["v1", "v2"], ["v6"]), (["v1"], ["v5", "v6"])])
        check_front_door(without(graph, lambda a, mark, b, X=X, Y=Y: mark == "->" and a in X and b in Y), X, Y)
