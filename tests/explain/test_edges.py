"""Why an edge is in a result, or is not."""

from itertools import combinations

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.testing import dags, models_with_splits
from tests.support.command import script


@given(models_with_splits(dags(3, 6)), st.sampled_from(["lwf", "amp", "mrg"]))
@settings(max_examples=30)
def test_every_edge_of_a_chain_graph_is_explained(case, kind):
    dag, (S, C, _) = case
    assume(len(S) > 1)
    for result in (dag.chain(kind, [S[:1], S[1:3], S[3:]], C), dag.reorder(S[::-1], C)):
        joined = {frozenset(edge[::2]) for edge in result.edges()}
        assert all(result.why(*edge).proof.rule == "connected" for edge in result.edges())
        for a, b in (pair for pair in combinations(S, 2) if frozenset(pair) not in joined):
            assert dag.dsep(*result.why(a, "->", b).independence)


def test_why_a_users_edge_is_absent():
    rules = (
        "transform t(M) { stage { share: i <- k -> j, k in M => i -- j }; once { cut: i -> j, j in M => drop i -> j } }"
    )
    out = script(rules + "; z -> p -> {a, b}; q -> {b, c}; t p; why b -- c; why z -> p; why a -- c; why a <-> b").out
    assert "fails at `q in M`" in out
    assert "cut (once of t) dropped it in round 1" in out
    assert "fails at `q -> a`" in out
    assert "no rule has such an edge" in out


def test_why_a_return_block_left_an_edge_behind():
    rules = "transform t() { once { s: i -> j => i -- j }; return on all { k: i -> j => i -> j } }"
    assert "s (once of t) derives it, but a later step" in script(rules + "; a -> b; t; why a -- b").out


def test_why_an_arrow_stays_in_the_essential_graph():
    assert "relax (once of essential) fails at `not fixed(a, c)`" in str(
        gw.model("a -> c <- b").essential().why("a", "->", "c")
    )


def test_why_a_mark_was_or_was_not_made():
    out = script(
        "transform t(S) { once { x: i -> j, i in S => mark i <-> j } }; a -> b -> c; t a; why b <-> c; why a -> b"
    ).out
    assert "x (once of t) fails at `b in S`" in out
    assert "x (once of t) marked it in round 1" in out
