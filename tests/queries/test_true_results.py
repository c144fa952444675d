"""A result never says what is false."""

import pickle
from contextlib import suppress
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grewrite as gw
from grewrite.queries import meaning
from grewrite.queries.library import PUBLIC
from grewrite.testing import dags, mixed_graphs
from tests.support import oracles
from tests.support.command import objects, script
from tests.support.samples import graphs_of_every_kind


def returning(kind):
    return gw.parse_rules(f"transform t() {{ return {kind} on all }}")["t"]


@pytest.mark.parametrize(
    ("claim", "model", "kind"),
    [
        ("dag", "a -> b", "dag"),
        ("dag", "a -> b -> a; kind derived", "derived"),
        ("admg", "a -> b; a <-> b", "admg"),
        ("admg", "a -- b", "derived"),
        ("dag or admg", "a <-> b", "admg"),
        ("mixed", "a -> b -- c", "derived"),
        ("summary", "a -> b -- c", "derived"),
        ("mag", "a -> b <-> c", "mag"),
        ("mag", "a -> b; a <-> b", "derived"),
        ("mag", "a <-> b <-> c <-> d; b -> d; c -> a", "ancestral"),
        ("essential", "a -> c <- b", "essential"),
        ("essential", "a -> b", "pdag"),
        ("lwf", "a -> b -- c", "lwf"),
        ("amp", "a -> b -- c -- a", "derived"),
        ("mrg", "a -> b <-> c <-> a", "admg"),
    ],
)
def test_a_returned_kind_is_kept_just_where_it_is_true(claim, model, kind):
    assert gw.model(model).apply(returning(claim)).kind == kind


def test_a_file_that_states_a_false_kind_opens_without_it():
    with pytest.warns(gw.GrewriteWarning, match="not a maximal ancestral graph"):
        graph = gw.model("mag { a -> b; a <-> b }", "dagitty")
    assert (graph.kind, graph.edge_count) == ("derived", 2)
    assert gw.model("a -> b; kind essential").kind == "pdag"


CONFOUNDED = gw.model("X <- U -> Y; X -> Y; latent U")
ROUTES = {
    **{
        name: lambda g, name=name: getattr(g, name)()
        for name in ("admg", "summary", "ribbonless", "ancestor", "extend")
    },
    "complete": lambda g: g.complete(g.nodes, []),
    "reorder": lambda g: g.reorder(g.nodes),
    "essential": lambda g: g.essential().extend(),
    "meek": lambda g: g.meek(),
    "claim": lambda g: g.apply(returning("dag")),
    "rules": lambda g: g.apply(gw.parse_rules("transform t() { return on all { r: i *-* j => j -> i } }")["t"]),
    "more": lambda g: g.admg().query("Z -> X; show"),
}


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("format", [None, "json", "dag", "dagitty", "dot"])
def test_no_route_makes_causes_of_a_mags_arrows(route, format):
    graph = ROUTES[route](CONFOUNDED.mag())
    graph = gw.model(graph.to_text(format), format) if format else graph
    with pytest.raises(gw.GrewriteError, match="do not stand for causes"):
        graph.do("X")


def test_a_user_can_vouch_that_arrows_are_causes():
    assert list(CONFOUNDED.mag().admg().as_kind("dag").adjust("X", "Y")) == [()]
    assert gw.model("a -> b").reorder(["a", "b"]).do("b").edge_count == 0


@pytest.mark.parametrize("name", PUBLIC)
def test_no_built_in_gives_a_reading_to_a_graph_without_one(name):
    graph = gw.model("a -> b -> c <- d").reg(["b", "c"], ["a", "d"])
    with pytest.raises(gw.GrewriteError, match="regression graph"):
        graph.apply(PUBLIC[name], *[graph.nodes] * len(PUBLIC[name].definition.parameters)).dsep("a", "b")


@given(dags(2, 6), st.sampled_from(["lwf", "amp", "mrg"]), st.integers(1, 3))
def test_a_typed_chain_graph_lists_a_true_statement_for_each_missing_edge(dag, kind, width):
    block = {node: at // width for at, node in enumerate(oracles.nx.topological_sort(oracles.arrows_of(dag)))}
    within = "<->" if kind == "mrg" else "--"
    edges = [(a, within if block[a] == block[b] else "->", b) for a, _, b in dag.edges()]
    graph = gw.Graph.from_edges(edges, dag.nodes).as_kind(kind)
    statements = list(meaning.statements(graph))
    assert len(statements) == len(list(combinations(dag.nodes, 2))) - len(edges)
    assert all(graph.dsep(*statement) for statement in statements)
    assert ("no independence is implied" in str(graph)) == (not statements)


@pytest.mark.parametrize(("name", "graph"), graphs_of_every_kind().items())
def test_no_independence_is_denied_that_is_there(name, graph):
    lone = graph.query("lone ~ 1; show")
    assert "no independence is implied" not in str(lone) or name in ("regression", "blockcon")


def test_a_regression_graph_that_does_not_say_what_is_given_lists_nothing():
    assert "no independence" not in str(gw.model("a -> b; c ~ 1; kind regression"))


@pytest.mark.parametrize(
    "text",
    [
        "transform t(S | C) { let Above = an(C); apply mag(S, C); return mag on S - Above }",
        "transform t(S | C) { apply mag(S, C); return mag on S - an(C) }",
        "transform t(S | C) { return on {} }",
        "transform t() { return on all - pa(all) }",
        "transform t(A, B | C) { let Above = an(B); apply mag(A + B, C); return mag on A + B - Above }",
    ],
)
def test_verify_fails_a_transform_that_loses_nodes(text):
    found = gw.verify(gw.parse_rules(text)["t"], upto=3, samples=0)
    assert "the result lacks" in found.counterexample
    assert gw.run(f"{text}\n{found.counterexample}") == [False]


@pytest.mark.parametrize("loop", ["{}", "repeat {{ {} }}"])
def test_a_conditioned_node_keeps_its_relatives(loop):
    steps = loop.format("apply mag(S, C); let Near = an(C) + ch(C)")
    rules = gw.parse_rules(f"transform t(S | C) {{ {steps}; return nodes Near }}")
    graph = gw.model("a -> u -> b -> c -> d -> e; a -> f")
    assert graph.apply(rules["t"], list("abdef"), given="c") == ("a", "b", "d")
    assert graph.why_in("a", rules["t"], list("abdef"), given="c")


@given(mixed_graphs(3, 5, lines=False), st.data())
def test_equivalent_agrees_with_dsep_under_selection(graph, data):
    selections = [data.draw(st.lists(st.sampled_from(graph.nodes), max_size=1)) for _ in "ab"]
    one, other = (gw.Graph.from_edges(graph.edges(), graph.nodes, selected=nodes) for nodes in selections)
    assert one.equivalent(other) == (selections[0] == selections[1])


def test_selection_counts_where_only_the_latent_nodes_differ():
    text = "model g { a -> s <- b; u -> a; selected s; latent u }; model h { a -> s; b ~ 1; u -> a; selected s }"
    assert gw.run(f"{text}; equivalent g, h") == [False]


def test_optimal_says_when_there_is_no_effect():
    (result,) = objects("Y -> D; X ~ 1; optimal X, Y")
    assert result["value"] is None
    assert "no effect" in result["reason"]
    with pytest.warns(gw.GrewriteWarning, match="no effect"):
        assert gw.model("Y -> X").optimal("X", "Y") is None


@pytest.mark.parametrize("query", ["mag", "cov", "admg", "essential", "do a", "mag a, b", "cov b | c", "reorder b, a"])
@pytest.mark.parametrize("model", ["a ~~ 4*a; b ~~ 9*b; c ~ 1", "a ~~ 4*a; b ~ 2*c", "a ~~ 4*a; c ~ 2*b"])
def test_a_result_keeps_its_variances_or_has_no_numbers(model, query):
    graph = gw.model(model)
    result = graph.query(query)
    for each in (result, gw.model(result.to_text("json"), "json")):
        with suppress(gw.GrewriteError):
            assert each.numeric("cov") == graph.numeric("cov", each.nodes, each.given)
    assert gw.model("a ~~ 4*a; b ~ 2*a").mag().numeric("cov")["b", "b"] == 17


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Z -> {X, Y}; X -> Y; assert adjust X, Y | {}", "X <- Z -> Y"),
        ("X -> M -> Y; assert adjust X, Y | M", "M is forbidden"),
        ("a -> b -> c; assert a _||_ c", "a -> b -> c"),
        ("a -> b -> c; assert not dsep a, c | b", "blocked by b"),
        ("a -> b -> c; assert why dsep a, c", "a -> b -> c"),
        ("a -> b -- c; kind lwf; assert dsep a, c", "does not imply a _||_ c"),
        ("a -> b -> c; assert cov == { a <-> b; b <-> c }", "a <-> c"),
        ("a -> b -> c; assert dsep a, c == dsep a, c | b", "a -> b -> c"),
        ("b ~ 2*a; assert numeric cov == numeric con", "the left has 5.0 and the right 1.0"),
        (
            'b ~ 2*a; simulate 99 seed 1 > "d.csv"; model h { a ~ 1; b ~ 1 }; assert test "d.csv"',
            "a _||_ b is rejected",
        ),
    ],
)
def test_a_failed_assert_gives_the_reason(text, reason, folder):
    run = script(text)
    assert run.status == 1
    assert reason in run.err


@pytest.mark.parametrize("mask", [np.arange(5) == 3, [False, False, False, True, False], True, np.True_])
def test_a_mask_is_never_the_nodes_0_and_1(mask):
    graph = gw.Graph.from_edges([(0, 2), (1, 2), (2, 3), (3, 4)])
    assert graph.dsep(2, 4, 3)
    for ask in (
        lambda: graph.dsep(2, 4, mask),
        lambda: graph.dsep(mask, 4),
        lambda: graph.dsep_many([(2, 4, [3]), (2, 4, mask)]),
        lambda: graph.dsep_many([(2, 4), (mask, 4)]),
        lambda: graph.cov(mask),
        lambda: graph.parents(mask),
        lambda: gw.Graph.from_edges(graph.edges(), latent=mask),
    ):
        with pytest.raises(gw.GrewriteError, match="not True or False"):
            ask()


def test_a_long_line_of_results_can_be_pickled():
    graph = gw.Graph.from_edges([(n, n + 1) for n in range(1100)])
    for node in range(1098):
        graph = graph.admg(range(node + 1, 1101))
    copy = pickle.loads(pickle.dumps(graph))
    assert copy == graph
    assert copy.why(1098, "->", 1099)
