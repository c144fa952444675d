"""`fit`, `effects` and `estimate`. tests/data/r_values.R says how R's values were made."""

import json
import pickle
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import grewrite as gw
from grewrite.numbers.fitting import model as fitting_model
from tests.support.command import objects, script

DATA = Path(__file__).parents[1] / "data"
SURVEY, R = DATA / "survey.csv", json.loads((DATA / "r_values.json").read_text())
FRAME = pd.read_csv(SURVEY)
INDICATORS = ["a1", "a2", "a3", "b1", "b2", "b3"]


def from_lavaan(text, **options):
    with warnings.catch_warnings(action="ignore"):
        return gw.model(text, "lavaan", **options)


def check(fit, expected, renamed=None):
    measures = [fit.deviance, fit.df, fit.aic, fit.bic, fit.cfi, fit.rmsea]
    assert measures == pytest.approx(list(expected["measures"].values()), rel=1e-5, abs=1e-6)
    own = {parameter.edge: parameter for parameter in fit.parameters}
    assert len(own) == len(expected["parameters"])
    for row in expected["parameters"]:
        a, b = ((renamed or {}).get(row[side], row[side]) for side in ("lhs", "rhs"))
        found = (
            {"=~": own.get((a, "->", b)), "~": own.get((b, "->", a))}.get(row["op"])
            or own.get((a, "<->", b))
            or own[b, "<->", a]
        )
        wanted = [row[key] for key in ("est", "se", "ci.lower", "std.all")]
        assert [found.estimate, found.se, found.lower, found.standardised] == pytest.approx(wanted, rel=2e-3, abs=2e-4)


@pytest.mark.parametrize("name", sorted(R["fits"].keys() - {"dummies"}))
def test_fits_agree_with_lavaan_also_after_saving(name):
    expected = R["fits"][name]
    model = from_lavaan(expected["model"], kind="cyclic" if name == "feedback" else None)
    for again in (model, gw.model(model.to_text("dag")), gw.model(model.to_text("json")), model.fit(FRAME).graph):
        check(pickle.loads(pickle.dumps(again)).fit(SURVEY), expected)


def test_scripts_say_the_same():
    check(gw.model("f =~ 0.3*a1 + 2*a2 + a3; g =~ b1 + b2 + b3; f ~~ g").fit(FRAME), R["fits"]["factors"])
    check(gw.model("f -> {a1, a2, a3, y}; latent f").fit(FRAME), R["fits"]["unit"])
    check(gw.model("fixed m ~ 0.5*x; y ~ m + x; fixed y ~~ 2*y").fit(FRAME), R["fits"]["fixed"])
    tied = "f =~ a1 + a2 + a3; g =~ b1 + b2 + b3; g ~ f + z; a1 ~~ b1; equal f -> a2, g -> b2; equal f -> a3, b3 <- g"
    check(gw.model(tied).fit(FRAME), R["fits"]["tied"])
    assert gw.model("f -> {a1, a2, a3}; latent f").fit(FRAME.assign(a1=-FRAME.a1)).parameters[0].estimate > 0


def test_a_category_is_its_dummies_as_a_cause_and_refused_as_a_response():
    check(
        gw.model("x ~ site + z; m ~ x; site ~~ z").fit(FRAME),
        R["fits"]["dummies"],
        {"siten": "site=north", "sitew": "site=west"},
    )
    assert gw.model("smokes ~ z").fit(FRAME).parameters[0].estimate > 0
    with pytest.raises(gw.GrewriteError, match="cannot be a response"):
        gw.model("grade ~ z; categorical grade").fit(FRAME)


def test_a_covariance_matrix_needs_its_rows(folder):
    model, matrix = from_lavaan(R["from_matrix"]["model"]), FRAME[INDICATORS].cov()
    lower = matrix.where(np.tril(np.ones((6, 6), bool)))
    texts = (matrix.to_csv(), matrix.to_csv(index=False), lower.to_csv(), matrix[::-1].to_csv(sep=";", decimal=","))
    for data in (matrix, *(folder(f"{n}.csv", text) for n, text in enumerate(texts))):
        check(model.fit(data, rows=100), R["from_matrix"])
        with pytest.raises(gw.GrewriteError, match="covariance or correlation matrix, which does not say"):
            model.fit(data)
    chain = gw.model("a1 -> a2 -> a3")
    assert chain.test(matrix, rows=240).checks[0].p == pytest.approx(chain.test(FRAME).checks[0].p)
    assert "correlation matrix" in str(chain.fit(FRAME[INDICATORS].corr(), rows=240))
    with pytest.raises(gw.GrewriteError, match="these data are none"):
        chain.fit(FRAME, rows=240)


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
    with pytest.raises(gw.GrewriteError, match="cannot keep"):
        gw.model(from_lavaan(text).to_text("dag")).fit(FRAME)


def test_a_negative_variance_is_named():
    matrix = pd.DataFrame([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], list("abc"), list("abc"))
    assert "variance of `a` is negative" in str(gw.model("f =~ a + b + c").fit(matrix, rows=200))


def test_blocks_give_what_one_block_gives(monkeypatch):
    text, fits = "a1 -- a2 -- a3 -- z -- a1; a1 -> b1 <-> b2 <-> b3 <- z; b2 -> y <- x", []
    for threshold in (0, 1000):
        monkeypatch.setattr(fitting_model, "_WORTH_SPLITTING", threshold)
        fits.append(np.array([parameter[1:3] for parameter in gw.model(text).fit(FRAME).parameters]))
    assert fits[0] == pytest.approx(fits[1], rel=1e-6)


def test_effects():
    found = objects(
        f"m ~ x; y ~ m + x; fit `{SURVEY}`; exposure x; outcome y; effects; z -> m; drop z -> m; m ~~ y; effects"
    )
    for name, expected in zip(("indirect", "total"), R["effects"], strict=True):
        assert list(found[1][name].values()) == pytest.approx(list(expected.values()), rel=1e-4)
        assert found[2][name]["se"] is None
    stated = gw.model("m ~ 2*x; k ~ 3*m + 1*x; y ~ 0.5*k + 7*x + w")
    assert (stated.effects("x", "y").total, stated.effects("x", "y").indirect) == ((10.5, None), (3.5, None))
    assert stated.effects("y", "x").total.estimate == 0


def test_estimates():
    found = gw.model("site -> {x, y}; z -> x -> y <- grade").estimate("x", "y", FRAME)
    assert (found.given, [found.estimate, found.se, found.lower]) == (("site", "grade"), pytest.approx(R["adjusted"]))
    found = objects(f"z -> x -> y; x <-> y; estimate x, y from `{SURVEY}`")[0]
    assert (found["method"], [found["estimate"], found["se"]]) == ("instrument", pytest.approx(R["instrumented"]))
    assert "`identify` has a formula" in script(f"x -> m -> y; x <-> y; estimate x, y from `{SURVEY}`").err
    assert "no one number" in script(f"site -> y; estimate site, y from `{SURVEY}`").err
    direct = gw.model("m ~ x; y ~ m + x").estimate("x", "y", FRAME, effect="direct")
    assert direct.estimate == pytest.approx(R["effects"][1]["est"] - R["effects"][0]["est"])
