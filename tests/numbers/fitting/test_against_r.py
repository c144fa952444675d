"""`fit`, against lavaan and ggm."""

import pickle
import warnings

import numpy as np
import pytest

import grewrite as gw
from tests.support.data import GGM, GGM_MODELS, SAMPLE, SURVEY, SURVEY_FRAME, R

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
    for again in (
        model,
        gw.model(model.to_text("dag")),
        gw.model(model.to_text("json")),
        model.fit(SURVEY_FRAME).graph,
    ):
        check(pickle.loads(pickle.dumps(again)).fit(SURVEY), expected)


def test_scripts_say_the_same():
    check(gw.model("f =~ 0.3*a1 + 2*a2 + a3; g =~ b1 + b2 + b3; f ~~ g").fit(SURVEY_FRAME), R["fits"]["factors"])
    check(gw.model("f -> {a1, a2, a3, y}; latent f").fit(SURVEY_FRAME), R["fits"]["unit"])
    check(gw.model("fixed m ~ 0.5*x; y ~ m + x; fixed y ~~ 2*y").fit(SURVEY_FRAME), R["fits"]["fixed"])
    tied = "f =~ a1 + a2 + a3; g =~ b1 + b2 + b3; g ~ f + z; a1 ~~ b1; equal f -> a2, g -> b2; equal f -> a3, b3 <- g"
    check(gw.model(tied).fit(SURVEY_FRAME), R["fits"]["tied"])
    assert (
        gw.model("f -> {a1, a2, a3}; latent f").fit(SURVEY_FRAME.assign(a1=-SURVEY_FRAME.a1)).parameters[0].estimate > 0
    )


def test_a_category_is_its_dummies_as_a_cause_and_refused_as_a_response():
    check(
        gw.model("x ~ site + z; m ~ x; site ~~ z").fit(SURVEY_FRAME),
        R["fits"]["dummies"],
        {"siten": "site=north", "sitew": "site=west"},
    )
    assert gw.model("smokes ~ z").fit(SURVEY_FRAME).parameters[0].estimate > 0
    with pytest.raises(gw.GrewriteError, match="cannot be a response"):
        gw.model("grade ~ z; categorical grade").fit(SURVEY_FRAME)


def test_a_covariance_matrix_needs_its_rows(folder):
    model, matrix = from_lavaan(R["from_matrix"]["model"]), SURVEY_FRAME[INDICATORS].cov()
    lower = matrix.where(np.tril(np.ones((6, 6), bool)))
    texts = (matrix.to_csv(), matrix.to_csv(index=False), lower.to_csv(), matrix[::-1].to_csv(sep=";", decimal=","))
    for data in (matrix, *(folder(f"{n}.csv", text) for n, text in enumerate(texts))):
        check(model.fit(data, rows=100), R["from_matrix"])
        with pytest.raises(gw.GrewriteError, match="covariance or correlation matrix, which does not say"):
            model.fit(data)
    chain = gw.model("a1 -> a2 -> a3")
    assert chain.test(matrix, rows=240).checks[0].p == pytest.approx(chain.test(SURVEY_FRAME).checks[0].p)
    assert "correlation matrix" in str(chain.fit(SURVEY_FRAME[INDICATORS].corr(), rows=240))
    with pytest.raises(gw.GrewriteError, match="these data are none"):
        chain.fit(SURVEY_FRAME, rows=240)


def by_letter(matrix):
    return [matrix[a, b] for a in "abcde" for b in "abcde"]


@pytest.mark.parametrize("kind", GGM_MODELS)
def test_fits_agree_with_ggm_and_numeric_uses_them(kind):
    fit, expected = gw.model(GGM_MODELS[kind]).fit(SAMPLE), GGM[kind]
    assert (fit.deviance, fit.df) == (pytest.approx(expected["deviance"], abs=1e-8), expected["df"])
    for covariance in (fit.covariance, fit.graph.numeric("cov"), gw.model(fit.graph.to_text("json")).numeric("cov")):
        assert by_letter(covariance) == pytest.approx(expected["covariance"], abs=1e-8)
    for query in ("cov", "con"):
        assert np.array_equal(fit.graph.numeric(query).values != 0, getattr(fit.graph, query)().edge_matrix())
    assert by_letter(gw.run(f"{GGM_MODELS[kind]}; fit `{SAMPLE}`; numeric cov")[1]) == pytest.approx(
        expected["covariance"], abs=1e-8
    )
