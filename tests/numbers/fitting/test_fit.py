"""What `fit` refuses or doubts, and its shortcuts against its general method."""

import warnings

import numpy as np
import pandas as pd
import pytest

import grewrite as gw
from grewrite.numbers.fitting import likelihood, starting
from grewrite.numbers.fitting import model as fitting_model
from tests.support.command import script
from tests.support.data import GGM_MODELS, SAMPLE, SURVEY, SURVEY_FRAME


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x -> y; x <-> y; y -> m", "tell apart `x -> y`, `x <-> y`, `y <-> y`"),
        ("f =~ a1 + a2", "not identified"),
        ("u -> x; latent u; x -> y", "not identified"),
        ('x -> y; fixed by "a > 0"', "cannot keep"),
        ("x -> s <- y; selected s", "no graph on them can test it"),
        ("x -> s <- y; x -> m; selected s", "let g = mag"),
        ("x -> y; equal x -> y, y -> x", "no parameter"),
        ("fixed y ~ 1*x; fixed m ~ 2*x; equal x -> y, x -> m", "different values"),
        ("fixed y ~ x", "needs a number"),
    ],
)
def test_refusals_name_their_cause(text, words):
    assert words in script(f"{text}; fit `{SURVEY}`").err


@pytest.mark.parametrize(
    "text", ["y ~ a*x\na > 0", "y ~ c(1, 2)*x", "y ~ x + 0*1", "y ~ a*x + b*m\na == 2*b", "y ~ x + m + x:m"]
)
def test_a_constraint_that_fit_cannot_keep_is_not_passed_over(text):
    with warnings.catch_warnings(action="ignore"):
        saved = gw.model(text, "lavaan").to_text("dag")
    with pytest.raises(gw.GrewriteError, match="cannot keep"):
        gw.model(saved).fit(SURVEY_FRAME)


def test_a_negative_variance_is_named():
    matrix = pd.DataFrame([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], list("abc"), list("abc"))
    assert "variance of `a` is negative" in str(gw.model("f =~ a + b + c").fit(matrix, rows=200))


def test_blocks_give_what_one_block_gives(monkeypatch):
    text, fits = "a1 -- a2 -- a3 -- z -- a1; a1 -> b1 <-> b2 <-> b3 <- z; b2 -> y <- x", []
    for threshold in (0, 1000):
        monkeypatch.setattr(fitting_model, "_WORTH_SPLITTING", threshold)
        fits.append(np.array([parameter[1:3] for parameter in gw.model(text).fit(SURVEY_FRAME).parameters]))
    assert fits[0] == pytest.approx(fits[1], rel=1e-6)


def test_non_convergence_is_an_error(monkeypatch):
    monkeypatch.setattr(likelihood, "_MOST_ITERATIONS", 2)
    with pytest.raises(gw.GrewriteError, match="did not converge"):
        gw.model(GGM_MODELS["covariance"]).fit(SAMPLE)


def test_a_plain_dag_starts_where_the_search_would_end(monkeypatch):
    direct = gw.model(GGM_MODELS["dag"]).fit(SAMPLE)
    monkeypatch.setattr(fitting_model.Model, "is_plain_dag", False)
    monkeypatch.setattr(starting, "guess", lambda model, sample: np.ones(len(model.edges)))
    searched = gw.model(GGM_MODELS["dag"]).fit(SAMPLE)
    assert searched.covariance.values == pytest.approx(direct.covariance.values)
