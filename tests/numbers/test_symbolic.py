"""Parameter matrices with a symbol for each parameter."""

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.testing import mixed_graphs, models_with_splits
from tests.support.command import objects
from tests.support.linear import generic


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
