"""`simulate`."""

import numpy as np
import pytest

import grewrite as gw


def test_simulated_data_have_the_models_covariances():
    model = gw.model("y ~ 0.5*x + 1*u; x ~ 1*u; w ~~ 0.4*y; s ~ 1*x + 1*w; x ~~ 2*x; latent u; selected s")
    data = model.simulate(200_000, seed=1)
    assert data.columns == ("y", "x", "w")
    assert np.allclose(np.cov(data.values.T), model.numeric("cov").values, atol=0.03)
    assert np.array_equal(data.values, model.simulate(200_000, seed=1).values)


@pytest.mark.parametrize(("rows", "seed"), [(0, 1), (True, 1), (2.0, 1), (2, -1), (2, 0.0), (2, "")])
def test_the_rows_and_the_seed_are_whole_numbers(rows, seed):
    with pytest.raises(gw.GrewriteError, match="must be a whole number"):
        gw.model("y ~ 2*x").simulate(rows, seed)


def test_a_narrow_integer_does_not_wrap_round_the_memory_limit(monkeypatch):
    monkeypatch.setenv("GREWRITE_MAX_MEMORY_MB", "1")
    with pytest.raises(gw.LimitError, match="rows would take"):
        gw.model("y ~ 2*x").simulate(np.int16(30_000))
