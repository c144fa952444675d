"""Adjustment and instruments: faults that other tools have shipped, and the numbers as a second oracle."""

import random

import numpy as np
import pytest
from hypothesis import assume, given

import grewrite as gw
from grewrite.testing import dags, mixed_graphs, models_with_splits
from tests.support import oracles
from tests.support.command import objects, script
from tests.support.linear import generic, matrices


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param("x -> m -> y; adjust x, y | m", False, id="a mediator"),
        pytest.param("x -> m -> y; m -> d; adjust x, y | d", False, id="a mediator's descendant"),
        pytest.param("x <- a -> m <- b -> y; x -> y; adjust x, y | m", False, id="M-bias"),
        pytest.param("x <-> m <-> y; x -> y; adjust x, y", [[]], id="M-bias, dashed"),
        pytest.param("x -> y; x <-> y; adjust x, y", [], id="an arrow and a dashed edge on one pair"),
        pytest.param("x <- u -> z -> y <- x; latent u; adjust x, y", [["z"]], id="a latent node is not offered"),
        pytest.param("x <- u -> y <- x; latent u; adjust x, y | u", False, id="nor accepted"),
        pytest.param("x <- {a, b} <- c -> y <- x; adjust x, y", [["c"], ["a", "b"]], id="minimal is not smallest"),
        pytest.param("x <- u -> y; latent u; optimal x, y", None, id="no optimal set"),
        pytest.param("x -> y; x <-> z <-> y; optimal x, y", [], id="a collider is no rival to the optimal set"),
        pytest.param("a -> b; independences", [], id="nothing to list"),
        pytest.param("x -> y; instruments x, y", [], id="no instrument"),
        pytest.param("x -> y -> s; selected s; adjust x, y", [], id="selection on the outcome"),
        pytest.param("x -> y <- z -> s <- x; selected s; adjust x, y", [["z"]], id="selection opens a path"),
        pytest.param("x <- z -> y <- x; exposure x; outcome y; adjust", [["z"]], id="roles as defaults"),
        pytest.param("a -> z -> b -> y <- a; z <-> y; adjust {a, b}, y", [], id="time-varying confounding"),
    ],
)
def test_known_faults(text, expected):
    assert objects(text)[0]["value"] == expected
    assert script(text).status == 0


def test_a_lazy_listing_is_false_if_there_is_no_set():
    none, one = gw.model("x -> y; x <-> y").adjust("x", "y"), gw.model("x -> y").adjust("x", "y")
    assert (bool(none), bool(one), bool(one), list(one)) == (False, True, True, [()])


def test_why_a_set_is_not_valid():
    graph = gw.model("x -> m -> y; m -> d; x <- a -> c <- b -> y")
    assert graph.why_adjust("x", "y", "d").reasons == [
        "d is forbidden: it descends from m, which lies on a causal path"
    ]
    assert " ".join(graph.why_adjust("x", "y", "c").path) == "x <- a -> c <- b -> y"
    assert graph.why_adjust("x", "y", ["a", "c"])


def effect_setting(case, seed):
    graph, (S, C, M) = case
    pairs = [(x, y) for x in S + C for y in graph.descendants(x) if y not in M]
    assume(pairs)
    x, y = random.Random(seed).choice(pairs)
    A, sigma = (matrix.astype(float) for matrix in matrices(generic(graph, seed)))
    index = graph.node_table.index

    def given(a, b, Z):
        a, b, Z = index[a], index[b], [index[node] for node in Z]
        return sigma[a, b] - sigma[a, Z] @ np.linalg.solve(sigma[np.ix_(Z, Z)], sigma[Z, b])

    model = gw.Graph.from_edges(graph.edges(), graph.nodes, latent=M)
    return model, x, y, np.linalg.inv(A)[index[y], index[x]], given, set(S + C) - {x, y}


ADMGS = models_with_splits(dags(3, 7) | mixed_graphs(3, 7, lines=False))


@given(ADMGS)
def test_a_set_is_valid_exactly_when_the_regression_gives_the_total_effect(case):
    model, x, y, effect, given, others = effect_setting(case, 1)
    for Z in oracles.subsets(others):
        assert model.adjust(x, y, given=Z) == bool(abs(given(y, x, Z) / given(x, x, Z) - effect) < 1e-9)


@given(ADMGS)
def test_the_optimal_set_has_the_least_variance(case):
    model, x, y, _, given, others = effect_setting(case, 2)
    variances = {
        frozenset(Z): given(y, y, [*Z, x]) / given(x, x, Z)
        for Z in oracles.subsets(others)
        if model.adjust(x, y, given=Z)
    }
    try:
        best = model.optimal(x, y)
    except gw.GrewriteError as error:
        assert "cannot name one best set" in error.message
        assert model.details.latent or model.kind == "admg"
        return
    assert (best is None) == (not variances)
    assert best is None or variances[frozenset(best)] <= min(variances.values()) * (1 + 1e-9)


@given(ADMGS)
def test_an_instrument_gives_the_total_effect(case):
    model, x, y, effect, given, others = effect_setting(case, 3)
    found = dict(model.instruments(x, y))
    for z, W in found.items():
        assert given(y, z, W) / given(x, z, W) == pytest.approx(effect)
    for z in others - set(model.descendants(x)):
        if abs(given(x, z, [])) > 1e-9 and abs(given(y, z, []) / given(x, z, []) - effect) < 1e-9:
            assert found[z] == ()


def test_a_conditional_instrument():
    assert gw.model("z -> x -> y; x <-> y; z <- w -> y").instruments("x", "y") == [("z", ("w",))]
