"""Why a node is in the set that a transform returned, or is not."""

import pytest
from hypothesis import assume, given, settings

import grewrite as gw
from grewrite.graph.nodes import Nodes
from tests.support import programs
from tests.support.engine import edges_of, outcome, transform_of


def reasons(text):
    return gw.run(text)[-1].reasons


CONDITIONED = "transform t(S | C) { apply mag(S, C); return nodes an(C) }; u -> a -> c -> d; t a, d | c; "


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        ("c", ["a step left c out of the working graph", "  c in C    by argument"]),
        ("u", ["a step left u out of the working graph", "  u not in S"]),
        ("d", ["d not in an(C)"]),
    ],
)
def test_why_a_node_is_missing_after_conditioning(node, expected):
    assert reasons(f"{CONDITIONED} why {node}") == expected


def test_an_ancestor_of_a_conditioned_node_is_not_also_said_to_be_none():
    explanation = gw.run(CONDITIONED + "why a")[-1]
    assert [line for line in explanation.reasons if "an(C)" in line] == ["a in an(C)    by an"]
    assert explanation.proof.fact == "a in an(C)"


def test_only_the_sets_that_decide_are_shown():
    assert reasons("transform t(A, B) { return nodes A - B }; a -> b; t {a, b}, b; why b") == ["b in B    by argument"]


def test_a_name_with_two_values_says_which_is_meant():
    rules = "transform t(X) { let D = {}; once { r: i in X => i in D }; let Old = D; once { s: i in D, i -> j => j in D }; return nodes D - Old }"
    said = [line for line in reasons(f"{rules}; a -> b; t a; why b") if not line.startswith("   ")]
    assert said[0] == "b not in D"
    assert said[-2:] == ["at a later step:", "  b in D    by s"]


PRUNING = "let Left = Left & (Keep + pa(Left))"


@pytest.mark.parametrize(("node", "number"), [("e", 1), ("d", 2), ("c", 3)])
def test_the_pass_in_which_a_node_left_a_set(node, number):
    rules = f"transform t(Keep) {{ let Left = all; repeat {{ {PRUNING} }}; return nodes Left }}"
    assert reasons(f"{rules}; a -> b -> c -> d -> e; t b; why {node}") == [
        f"{node} not in Left",
        f"  it left the set in pass {number} of the `repeat`",
        f"    {node} not in Keep",
        f"    {node} not in pa(Left)",
    ]


def test_a_node_that_left_in_an_inner_loop():
    rules = f"transform t(Keep) {{ let Left = all; repeat {{ repeat {{ {PRUNING} }} }}; return nodes Left }}"
    assert reasons(f"{rules}; a -> b -> c; t a; why b")[1:3] == [
        "  it left the set in pass 1 of the `repeat`",
        "    it left the set in pass 2 of the `repeat`",
    ]


def test_a_node_that_left_the_working_graph_in_a_loop():
    rules = "transform cut() { return on pa(all) }; transform t() { repeat { apply cut() }; return nodes all }"
    assert "    it left the set in pass 2 of the `repeat`" in reasons(f"{rules}; a -> b -> c; t; why b")


def test_a_node_that_a_loop_never_added():
    rules = "transform t(X) { let D = X; repeat { once { r: i in D, i -> j => j in D } }; return nodes D }"
    assert reasons(f"{rules}; z -> a -> b; t a; why z") == [
        "z not in D",
        "  r (once of t) fails at `a -> z` as its one round starts",
        "  z not in X",
    ]


def test_a_new_node_is_in_no_older_set():
    rules = "transform t() { let D = pa(all); once { r: i -> j => new u = n(i), u -> i }; return nodes D }"
    assert "  it is a new node, and the set is older" in reasons(f"{rules}; a -> b; t; why n_a")


@given(programs.COMPOSED, programs.inputs(4, programs.STORED))
@settings(max_examples=60)
def test_every_node_is_explained_in_agreement_with_the_result(text, case):
    size, edges, sets = case
    head, _, _ = text.rpartition("\nreturn")
    assume("transform f" in head)
    transform = transform_of(head + "\nreturn nodes D }")
    graph = gw.Graph(Nodes(range(size)), edges_of(size, edges))
    result = outcome(lambda: graph.apply(transform, *sets))
    assume(not isinstance(result, str))
    for node in {*graph.nodes, *result}:
        assert graph.why_in(node, transform, *sets).value == (node in result)
