"""The sweep operators, against direct inversion in exact arithmetic."""

from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import given

import grewrite as gw
from grewrite.testing import dags, models_with_splits
from tests.support.linear import ADMGS, exact, generic, inverse, matrices, positions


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
