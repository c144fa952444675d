"""Transforms that call each other, loop, read facts and make nodes."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.graph.nodes import Nodes
from grewrite.testing import mixed_graphs
from tests.support import programs, reference
from tests.support.command import objects, script
from tests.support.engine import edges_of, loops, outcome, result_of, transform_of

USES = """transform uses() {
    input calls(i, j)
    stage { one: calls(i, j) => reach(i, j); more: reach(i, k), calls(k, j) => reach(i, j) }
    return relation reach
}
fact calls(f, g); fact calls(g, h)
"""
BLANKET = "transform near(S) { let D = {}; once { r: i in S, i *-* j => j in D }; return nodes D - S }\n"


@given(programs.COMPOSED, programs.inputs(5, programs.STORED), st.sampled_from(["never", "always"]))
@settings(max_examples=150)
def test_the_engine_equals_the_plain_interpreter(text, case, mode):
    (size, edges, sets), transform = case, transform_of(text)
    with loops(mode):
        assert outcome(result_of, transform, sets, size, edges) == outcome(reference.run, transform, sets, size, edges)


@given(programs.COMPOSED, programs.inputs(4, programs.STORED))
@settings(max_examples=40)
def test_whatever_is_returned_can_be_explained_and_traced(text, case):
    (size, edges, sets), transform = case, transform_of(text)
    graph = gw.Graph(Nodes(range(size)), edges_of(size, edges))
    if isinstance(result := outcome(lambda: graph.apply(transform, *sets)), str):
        return
    assert str(graph.trace(transform, *sets))
    if isinstance(result, gw.Graph):
        assert all(result.why(*edge).proof.data() for edge in result.edges())
    elif isinstance(result, tuple | list):
        assert all(graph.why_in(member, transform, *sets).data()["value"] for member in result)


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


def test_a_transform_is_a_set_function():
    model = BLANKET + "a -> b -> c -> d; "
    assert gw.run(model + "show near(near(a)) + d; dsep a, d | near(a)") == [("a", "c", "d"), True]
    assert "b in D    by r" in script(model + "near a; why b").out
    assert "r (once of near) fails at" in script(model + "near a; why d").out


def test_a_called_transform_leaves_the_graph_and_its_kind_alone():
    rules = "transform ends() { apply cov(all, {}); let D = {}; once { r: i <-> j => i in D }; return nodes D }\n"
    rules += "transform t() { let D = ends(); return on all }; a -> b; c ~ 1; t"
    assert (gw.run(rules)[0].kind, gw.run(rules)[0].edge_count) == ("dag", 1)


def test_a_new_node_is_made_once_and_joins_no_set_unasked():
    rules = """transform t(S) {
        let Rest = all - S
        once { a: i -> j => new u = mid{i, j}, i -- u }
        once { b: i -> j => new u = mid{j, i}, j -- u; c: i in Rest, j in Rest => i <-> j }
    }
    a -> b; mid_a_b ~ 1; t a"""
    assert gw.run(rules)[0] == gw.model("a -> b <-> mid_a_b; a -- mid_a_b_2 -- b")


@given(mixed_graphs(2, 6))
@settings(max_examples=50)
def test_the_canonical_dag_has_the_same_independencies(graph):
    canonical = graph.canonical()
    assert canonical.kind == "dag"
    assert canonical.mag() == graph.mag()


def test_a_result_keeps_the_facts_about_its_nodes():
    graph = gw.model("a -> b -> c; fact calls(a, b); fact calls(b, c)")
    assert (graph.do("b").facts, graph.mag(["a", "b"]).facts) == (graph.facts, {"calls": (("a", "b"),)})


def test_why_follows_a_node_through_a_loop():
    out = script("transform t(X) { repeat { let X = X + pa(X) }; return nodes X }; a -> b -> c; t c; why a").out
    assert all(line in out for line in ("a -> b    in the model", "b -> c    in the model", "c in X    by argument"))


def test_swig():
    assert gw.model("z -> x -> m -> y; x <-> y").swig(["x", "m"]) == gw.model(
        "z -> x <-> y; fixed_x -> m; fixed_m -> y"
    )


@pytest.mark.parametrize("kind", ["admg", "mag", "essential", "pag", "cyclic"])
def test_verify_over_a_kind(kind):
    right = "transform t(S | C) { apply cov(S, C) }; "
    found = gw.run(f"{right} verify t against cov over {kind} upto 3 samples 20")[0]
    assert found
    assert gw.run(f"verify pag preserves independence over {kind} upto 3 samples 4")[0]
    wrong = "transform t(S | C) { return on S { r: i *-* j => i <-> j } }\n"
    failure = script(f"{wrong} verify t against cov over {kind}")
    assert script(wrong + failure.out).status == 1


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ("let D = {}; repeat { let D = all - D }", "never settles: it returns to the same state every 2 passes"),
        ("repeat { return on all }", "cannot hold a `return`"),
        ("repeat { apply canonical() }", "which makes new nodes"),
        ("repeat { once { r: i -> j => new u = n(i), u -> i } }", "cannot hold `new`"),
        ("once { r: i -> j => new i = n(j) }", "`i` is a node already"),
        ("let D = canonical()", "returns a graph, not nodes"),
        ("input calls(i, j, k); return relation calls", "have 2 places, not 3"),
        ("return relation calls", "input calls"),
        ("once { r: a in all, b in an(a) => b -> a }", "`a` is a variable of the rule"),
    ],
)
def test_mistakes_have_a_place(steps, message):
    with pytest.raises(gw.GrewriteError, match=message) as caught:
        gw.run(f"transform t() {{ {steps} }}; a -> b; fact calls(a, b); t")
    assert caught.value.span


def test_the_new_words_are_not_reserved():
    rules = "once { r: new -> mark => latent(new), mark(mark), new in D }; once { s: latent(new), mark(i) => i -> new }"
    text = f"transform fact(S) {{ let D = {{}}; {rules}; return relation on all }}; over -> input; fact an(input)"
    assert gw.run(text)[0].edge_count == 2


def test_a_called_transform_on_few_nodes_leaves_the_callers_relations_whole():
    rules = """transform cut(A) { return on A }
    transform pairs(A) { apply cut(A); once { a: i -> j, not j -> i => r(i, j) }; return relation r }
    transform t(A) { once { a: i -> j => mine(i, j) }; let r = pairs(A); return relation mine }
    a -> b -> c -> d -> e; t a, b"""
    assert gw.run(rules)[0] == [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]
