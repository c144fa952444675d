"""Calling a transform, applying it, and explaining it are the same thing, on every kind of graph."""

import pytest

import grewrite as gw
from grewrite.engine.definitions import signature
from grewrite.graph.kinds import KINDS
from grewrite.queries.library import PUBLIC
from tests.support.samples import graphs_of_every_kind

GRAPHS = graphs_of_every_kind()


def wrapper(name):
    definition = PUBLIC[name].definition
    sets = ", ".join(parameter.name.text for parameter in (*definition.parameters, *definition.given))
    return gw.parse_rules(f"transform my_{signature(definition)} {{ apply {name}({sets}) }}")[f"my_{name}"]


def arguments(transform, graph):
    nodes = [node for node in graph.nodes if node not in graph.roles.get("selected", ())]
    count, has_bar = len(transform.definition.parameters), bool(transform.definition.given)
    yield [nodes] * count, [] if has_bar else None
    yield [nodes[:-2], nodes[-2:]][:count], nodes[-1:] if has_bar else None


def outcome(job, *arguments):
    try:
        return job(*arguments)
    except gw.GrewriteError as error:
        return error.message, error.help


def all_that_is_said(graph, transform, sets, given):
    result = graph.apply(transform, *sets, given=given)
    if not isinstance(result, gw.Graph):
        return result
    a, b = graph.nodes[:2]
    marks = ["o-o"] if transform.kinds == ["pag"] else ["->", "<->", "--"]
    reasons = [outcome(lambda mark=mark: str(result.why(a, mark, b))) for mark in marks]
    is_slow_to_trace = transform.kinds == ["pag"] and graph is not GRAPHS["dag"]
    stages = is_slow_to_trace or graph.trace(transform, *sets, given=given).stages
    return result.to_text("json"), str(result), reasons, stages


def test_there_is_a_sample_of_every_kind():
    assert {graph.kind for graph in GRAPHS.values()} == set(KINDS)


@pytest.mark.parametrize("name", PUBLIC)
def test_a_wrapper_gives_the_same_answer_or_the_same_refusal(name):
    own, answers = wrapper(name), 0
    for graph in GRAPHS.values():
        for sets, given in arguments(own, graph):
            called = outcome(all_that_is_said, graph, PUBLIC[name], sets, given)
            applied = outcome(all_that_is_said, graph, own, sets, given)
            assert applied == called
            answers += len(called) != 2
    assert answers


@pytest.mark.parametrize("name", ["cov", "con", "mag", "moral"])
def test_a_wrapper_is_verified_like_what_it_wraps(name):
    assert gw.verify(wrapper(name), name, upto=3, samples=10)


def own(text):
    *_, transform = gw.parse_rules(text).values()
    return transform


@pytest.mark.parametrize("name", GRAPHS)
def test_the_kind_stays_until_a_step_changes_the_edges(name):
    graph = GRAPHS[name]
    idle = graph.apply(own("transform t() { stage { r: i -> j => i -> j } }"))
    assert (idle.kind, idle.given, str(idle)) == (graph.kind, graph.given, str(graph))
    assert graph.apply(own("transform t() { return on all { r: i *-* j => i <-> j, i -- j } }")).kind == "derived"


def test_an_applied_transform_sees_the_kind_of_the_working_graph():
    essential = gw.model("{a, b} -> c -> d; e -> a").essential()
    assert (
        essential.apply(own("transform t() { once { r: i <-> j => i -> j }; apply cov(all, {}) }")) == essential.cov()
    )
    dag = gw.model("a -> b -> c")
    with pytest.raises(gw.GrewriteError, match="`mag` does not apply to an essential graph"):
        dag.apply(own("transform t() { apply essential(); apply mag(all, {}) }"))
    with pytest.raises(gw.GrewriteError, match="directed cycle"):
        dag.apply(own("transform t() { once { r: i -> j => j -> i }; apply cov(all, {}) }"))
    with pytest.raises(gw.GrewriteError, match="needs to know the graph's kind"):
        dag.apply(own("transform t() { once { r: i -> j => i -- j }; apply cov(all, {}) }"))


def test_what_an_applied_transform_conditions_on_is_recorded():
    graph = gw.model("a <- c -> b")
    result = graph.apply(own("transform t(S) { apply cov(S, pa(S)) }"), ["a", "b"])
    assert str(result) == str(graph.cov(["a", "b"], "c"))


def test_a_transform_of_ones_own_says_what_it_accepts():
    strict = own("transform t() { accepts causal dag without latent; accepts pdag through extend; return on all }")
    assert gw.model("a -> b").apply(strict).kind == "dag"
    assert gw.model("a -- b -- c; kind pdag").apply(strict).kind == "dag"
    for text, words in {
        "a <-> b": "it has `<->` edges",
        "a -> b; kind mag": "does not apply to a maximal ancestral graph",
        "a -> b; latent a": "takes no latent nodes",
    }.items():
        with pytest.raises(gw.GrewriteError, match=words):
            gw.model(text).apply(strict)


def test_a_proof_says_which_edges_a_conversion_chose():
    result = gw.model("a -> b -> c").essential().cov()
    assert "by extend" in str(result.why("a", "<->", "c"))
    assert "in the model" not in str(result.why("a", "<->", "c"))


def test_ones_own_transform_wins_over_a_built_in():
    mine, built_in = gw.run("transform complete() { return nodes all }; a -> b -> c; complete; cov")
    assert (mine, built_in.edge_count) == (("a", "b", "c"), 3)


def test_an_applied_query_conditions_on_selected_nodes():
    mine, called = gw.run("transform t(S) { apply cov(S, {}) }; a -> c <- b; selected c; t; cov")
    assert (mine, mine.given, mine.roles) == (called, ("c",), called.roles)


def test_an_applied_query_leaves_its_conditioning_set_out_of_the_other():
    mine, called = gw.run("transform t(S | C) { apply cov(all, C) }; a -> c <- b; t a, b | c; cov all | c")
    assert mine == called


def test_an_applied_query_cannot_condition_on_what_was_marginalised():
    with pytest.raises(gw.GrewriteError, match="cannot condition on `b`"):
        gw.run("a -> b -> c; transform t(S, K) { apply admg(S); apply cov(S, K) }; t {a, c}, b")


def test_ones_own_version_of_a_built_in():
    wrong = "transform cov(S | C) { return on S { r: i *-* j => i <-> j } }; "
    assert not gw.run(wrong + "verify cov against cov upto 3 samples 0")[0]
    assert gw.run("transform cov(S | C) { apply cov(S, C) }; verify cov against cov upto 3 samples 0")[0]
    assert gw.run("transform dsep(A, B | C) { return nodes A }; a -> b -> c; a _||_ c | b") == [True]


def test_an_applied_transform_sees_the_roles_that_the_rules_gave():
    text = """
        transform unselected() { accepts dag without selected }
        transform t(A) { once { r: i in A => selected i }; apply unselected() }
    """
    with pytest.raises(gw.GrewriteError, match="takes no selected nodes"):
        gw.model("a -> b").apply(gw.parse_rules(text)["t"], "b")
