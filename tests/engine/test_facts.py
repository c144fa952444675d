"""Relations that come from the model, and that a transform returns."""

import pytest

import grewrite as gw
from tests.support.command import objects, script

USES = """transform uses() {
    input calls(i, j)
    stage { one: calls(i, j) => reach(i, j); more: reach(i, k), calls(k, j) => reach(i, j) }
    return relation reach
}
fact calls(f, g); fact calls(g, h)
"""


def test_facts_in_and_a_relation_out():
    _, found, why = objects(USES + "show; uses; why reach(f, h)")
    assert found["value"] == [["f", "g"], ["f", "h"], ["g", "h"]]
    assert [premise["fact"] for premise in why["proof"]["from"]] == ["reach(f, g)", "calls(g, h)"]
    assert "one (stage of uses) fails at `calls(h, f)`" in script(USES + "uses; why reach(h, f)").out
    assert gw.run(USES + "assert uses == { {f, g}, {f, h}, {g, h} }") == [True]


@pytest.mark.parametrize("format", ["dag", "json", "csv"])
def test_facts_are_saved(format):
    graph = gw.model('b ~ 2*a; fact "an"(a); fact "two words"(b, c); fact between(c, a, "d, e")')
    again = gw.model(graph.to_text(format), format)
    assert (again, again.facts) == (graph, graph.facts)


def test_a_result_keeps_the_facts_about_its_nodes():
    graph = gw.model("a -> b -> c; fact calls(a, b); fact calls(b, c)")
    assert (graph.do("b").facts, graph.mag(["a", "b"]).facts) == (graph.facts, {"calls": (("a", "b"),)})
