"""Sweeps and parameter matrices, against direct inversion in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.testing import dags, mixed_graphs, models_with_splits
from tests.support.command import objects, script
from tests.support.linear import exact, generic, inverse, matrices
from tests.support.oracles import edge_set

ADMGS = models_with_splits(dags(2, 7) | mixed_graphs(2, 6, lines=False))


def positions(graph, *sets):
    return [[graph.nodes.index(node) for node in nodes] for nodes in sets]


@given(models_with_splits(dags(1, 6)))
def test_the_identities_of_the_triangular_sweep(case):
    dag, (S, C, M) = case
    A, (q, K, one, two) = matrices(generic(dag))[0], positions(dag, S + C, M, S, C)
    before, swept = A.copy(), gw.swt(A, q)
    assert np.array_equal(A, before)
    assert np.array_equal(gw.swt(swept, q), A)
    assert np.array_equal(gw.swt(gw.swt(A, two), one[::-1]), swept)
    assert np.array_equal(gw.swt(A, range(len(A))), inverse(A))
    assert np.array_equal(gw.swt(inverse(A), K), swept)
    assert np.array_equal(inverse(swept), gw.swt(A, K))
    assert np.array_equal(swept != 0, dag.ancestor(S + C).edge_matrix())


@given(ADMGS)
def test_the_identities_of_the_symmetric_sweep(case):
    graph, (S, C, M) = case
    sigma, (a, b, one, two) = matrices(generic(graph))[1], positions(graph, S, C + M, C, M)
    swept, inverted = gw.swp(sigma, b), inverse(sigma[np.ix_(b, b)])
    slopes = sigma[np.ix_(a, b)] @ inverted
    assert np.array_equal(swept[np.ix_(b, b)], -inverted)
    assert np.array_equal(swept[np.ix_(a, b)], slopes)
    assert np.array_equal(swept[np.ix_(a, a)], sigma[np.ix_(a, a)] - slopes @ sigma[np.ix_(b, a)])
    assert np.array_equal(gw.swp(gw.swp(sigma, two), one), swept)
    assert np.array_equal(gw.rswp(swept, b), sigma)
    assert np.array_equal(gw.swp(sigma, a + b), -inverse(sigma))


def test_a_large_sweep_on_floats():
    root = np.random.default_rng(0).standard_normal((150, 300))
    matrix, some = root @ root.T, np.random.default_rng(1).permutation(150)[:101]
    assert np.allclose(gw.swp(matrix, range(150)), -np.linalg.inv(matrix))
    assert np.allclose(gw.rswp(gw.swp(matrix, some), some), matrix)


def test_sweeps_keep_the_type_of_their_entries():
    a, b, c = sympy.symbols("a b c")
    swept = gw.swp(sympy.Matrix([[a, b], [b, c]]), [0])
    assert (swept - sympy.Matrix([[-1 / a, b / a], [b / a, c - b**2 / a]])).applyfunc(sympy.cancel).is_zero_matrix
    assert gw.swp([[Fraction(3), 1], [1, 2]], 0).tolist() == [
        [Fraction(-1, 3), Fraction(1, 3)],
        [Fraction(1, 3), Fraction(5, 3)],
    ]
    assert gw.swp([[2, 1], [1, 2]], [0]).tolist() == [[-0.5, 0.5], [0.5, 1.5]]
    assert gw.swp(gw.model("y ~ 2*x").numeric("cov"), "x")["y", "x"] == 2


@pytest.mark.parametrize(
    "matrix", [[[0.1, 0.3], [0.3, 0.9]], exact([[1, 2], [2, 4]]), sympy.ones(2) * sympy.Symbol("a")]
)
def test_a_zero_pivot_is_named(matrix):
    with pytest.raises(gw.GrewriteError, match="pivot at index 1 is zero"):
        gw.swp(matrix, [0, 1])


@pytest.mark.parametrize(
    ("matrix", "indices"),
    [([[1, 2]], [0]), ([[1]], [1]), ([[1]], [-1]), ([[1]], [0, 0]), ([["a"]], [0]), ([[np.nan]], [0])],
)
def test_bad_sweeps_are_refused(matrix, indices):
    with pytest.raises(gw.GrewriteError):
        gw.swt(matrix, indices)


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


def test_the_concentration_matrix_of_marchettis_first_model():
    found = gw.model("Y ~ X + U; X ~ Z + U").symbolic("con")
    b, c, e, f, *variances = sympy.symbols("b_Y_X b_Y_U b_X_U b_X_Z d_Y d_X d_U d_Z")
    A = sympy.Matrix([[1, -b, -c, 0], [0, 1, -e, -f], [0, 0, 1, 0], [0, 0, 0, 1]])
    assert (sympy.Matrix(found.values) - A.T * sympy.diag(*variances).inv() * A).expand().is_zero_matrix
    assert r"\frac{\beta_{\mathrm{Y},\mathrm{X}}}{\delta_{\mathrm{Y}}}" in found.latex()
    assert objects("Y ~ X; symbolic reg Y | X")[0]["values"] == [["b_Y_X"]]


@given(models_with_splits(mixed_graphs(2, 4, lines=False)), st.sampled_from(["cov", "con", "reg", "blockcon"]))
@settings(max_examples=40)
def test_symbols_with_numbers_put_in_are_the_numbers(case, query):
    graph, (S, C, _) = case
    model = generic(graph)
    values = {f"d_{node}": value for node, value in model.details.variances.items()}
    values |= {
        f"b_{b}_{a}" if mark == "->" else f"w_{a}_{b}": value
        for (a, mark, b), value in model.details.coefficients.items()
    }
    found = [float(entry.subs(values)) for entry in graph.symbolic(query, S, C).values.flat]
    assert np.allclose(found, model.numeric(query, S, C).values.ravel())


def test_formulas_that_would_not_finish_are_refused(monkeypatch):
    monkeypatch.setenv("GREWRITE_MAX_SYMBOLIC_STEPS", "1")
    with pytest.raises(gw.LimitError, match="too large"):
        gw.Graph.from_edges((a, b) for a in range(12) for b in range(a)).symbolic("con", [0, 3, 6], [1, 2])
