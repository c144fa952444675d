"""Parameter matrices and induced equations, against direct inversion in exact arithmetic."""

import numpy as np
import pytest
from hypothesis import given

import grewrite as gw
from tests.support.command import script
from tests.support.linear import ADMGS, generic, inverse, matrices, positions
from tests.support.oracles import edge_set


def by_inversion(model, S, C):
    (s, c), sigma = positions(model, S, C), matrices(model)[1]
    slopes, joint = sigma[np.ix_(s, c)] @ inverse(sigma[np.ix_(c, c)]), inverse(sigma[np.ix_(s + c, s + c)])
    covariance = sigma[np.ix_(s, s)] - slopes @ sigma[np.ix_(c, s)]
    return {"cov": covariance, "con": joint[: len(s), : len(s)], "reg": slopes, "blockcon": joint[: len(s), len(s) :]}


@given(ADMGS)
def test_each_matrix_is_right_and_its_zeros_are_the_graph(case):
    graph, (S, C, _) = case
    model = generic(graph)
    for query, expected in by_inversion(model, S, C).items():
        found, induced = model.numeric(query, S, C), getattr(graph, query)(S, C)
        pattern = induced.edge_matrix()[np.ix_(*positions(induced, found.rows, found.columns))]
        assert np.allclose(found.values, expected.astype(float), rtol=1e-9, atol=1e-14)
        assert np.array_equal(expected != 0, pattern)
        assert np.array_equal(found.values != 0, pattern)
        assert not found.cancellations
    (A, sigma), (q,) = matrices(model), positions(model, C)
    for query, expected in (("swt", gw.swt(A, q)), ("swp", gw.swp(sigma, q))):
        assert np.allclose(model.numeric(query, C).values, expected.astype(float))
        assert np.array_equal(model.numeric(query, C).values != 0, expected != 0)


@given(ADMGS)
def test_the_induced_equations_give_back_the_covariances_and_the_summary_graph(case):
    graph, (S, C, _) = case
    model = generic(graph)
    system = model.numeric("summary", S, C)
    slopes, psi, concentration = system.coefficients, system.residual_covariance, system.concentration
    G, residuals, (u, v) = (
        np.eye(len(S)),
        np.zeros((len(S), len(S))),
        ([S.index(n) for n in m.rows] for m in (psi, concentration)),
    )
    G[u] -= slopes.values
    residuals[np.ix_(u, u)], residuals[np.ix_(v, v)] = psi.values, np.linalg.inv(concentration.values)
    assert np.allclose(G @ by_inversion(model, S, C)["cov"].astype(float) @ G.T, residuals)
    parts = zip((slopes, psi, concentration), ("->", "<->", "--"), strict=True)
    edges = [(b, mark, a) for m, mark in parts for a in m.rows for b in m.columns if a != b and m[a, b]]
    assert edge_set(edges) == edge_set(graph.summary(S, C))


def test_a_cancellation_is_told_from_a_small_number():
    cancelled = gw.model("m ~ 0.1*x; y ~ 0.7*m - 0.07*x").numeric("cov", ["x", "y"])
    assert (cancelled["x", "y"], cancelled.cancellations) == (0, [("x", "<->", "y")])
    assert "parametric cancellation: x <-> y" in str(cancelled)
    small = gw.Graph.from_edges({(n, n + 1): 0.5 for n in range(200)}).numeric("cov", [0, 200])
    assert (small[0, 200], small.cancellations) == (0.5**200, [])


def test_conditioning_in_an_explosive_chain_loses_no_digits():
    assert gw.Graph.from_edges({(n, n + 1): 2 for n in range(100)}).numeric("cov", 100, 99)[100, 100] == pytest.approx(
        1
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("y ~ 1*x + dose; numeric cov", "dose -> y"),
        ("a ~~ 0.9*b; b ~~ 0.9*c; numeric cov", "`a`, `b`, `c` is not positive definite"),
        ("a ~~ -1*a; numeric cov", "`a` is -1"),
        ("a -- b; numeric cov", "full line"),
        ("b ~ 1*a; numeric mag", "no parameter matrix"),
        ("b ~ 1e200*a; c ~ 1e200*b; numeric cov", "floating point"),
    ],
)
def test_models_without_a_linear_system(text, words):
    assert words in script(text).err
