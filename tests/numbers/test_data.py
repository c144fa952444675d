"""simulate, test and fit. tests/data/ggm_values.R says how ggm's values were made."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grewrite as gw
from grewrite.numbers.fitting import likelihood
from tests.support.command import objects, script

DATA = Path(__file__).parents[1] / "data"
SAMPLE, GGM = DATA / "sample.csv", json.loads((DATA / "ggm_values.json").read_text())
FRAME = pd.read_csv(SAMPLE)
MODELS = {
    "dag": "b ~ a; c ~ a + b; d ~ c; e ~ d + b",
    "concentration": "a -- b -- c -- d -- a; d -- e",
    "covariance": "a <-> b <-> c <-> d <-> a; d <-> e",
    "ancestral": "a -- b; a -> c; b -> d -> e; d <-> c <-> e",
}


def by_letter(matrix):
    return [matrix[a, b] for a in "abcde" for b in "abcde"]


@pytest.mark.parametrize("kind", MODELS)
def test_fits_agree_with_ggm_and_numeric_uses_them(kind):
    fit, expected = gw.model(MODELS[kind]).fit(SAMPLE), GGM[kind]
    assert (fit.deviance, fit.df) == (pytest.approx(expected["deviance"], abs=1e-8), expected["df"])
    for covariance in (fit.covariance, fit.graph.numeric("cov"), gw.model(fit.graph.to_text("json")).numeric("cov")):
        assert by_letter(covariance) == pytest.approx(expected["covariance"], abs=1e-8)
    for query in ("cov", "con"):
        assert np.array_equal(fit.graph.numeric(query).values != 0, getattr(fit.graph, query)().edge_matrix())
    assert by_letter(gw.run(f"{MODELS[kind]}; fit `{SAMPLE}`; numeric cov")[1]) == pytest.approx(
        expected["covariance"], abs=1e-8
    )


def test_shipleys_test_agrees_with_ggm():
    assert list(gw.model(MODELS["dag"]).test(FRAME).shipley) == pytest.approx(GGM["shipley"], abs=1e-8)


def test_each_check_is_a_t_test_adjusted_by_holms_method():
    checks = gw.model(MODELS["dag"]).test(SAMPLE).checks
    for statement, correlation, p, *_ in checks:
        design = np.column_stack([np.ones(60), FRAME[list(statement.given)]])
        a, b = (FRAME[n] - design @ np.linalg.lstsq(design, FRAME[n])[0] for n in (*statement.a, *statement.b))
        df = 58 - len(statement.given)
        assert correlation == pytest.approx(np.corrcoef(a, b)[0, 1])
        assert p == pytest.approx(2 * stats.t.sf(abs(correlation) * np.sqrt(df / (1 - correlation**2)), df))
    ordered = sorted(checks, key=lambda check: check.p)
    steps = np.maximum.accumulate([min(1, check.p * (len(checks) - n)) for n, check in enumerate(ordered)])
    assert [check.adjusted for check in ordered] == pytest.approx(steps)


def test_simulated_data_have_the_models_covariances():
    model = gw.model("y ~ 0.5*x + 1*u; x ~ 1*u; w ~~ 0.4*y; s ~ 1*x + 1*w; x ~~ 2*x; latent u; selected s")
    data = model.simulate(200_000, seed=1)
    assert data.columns == ("y", "x", "w")
    assert np.allclose(np.cov(data.values.T), model.numeric("cov").values, atol=0.03)
    assert np.array_equal(data.values, model.simulate(200_000, seed=1).values)


def test_a_true_model_passes_and_a_false_one_fails(folder):
    made = 'b ~ 1*a; c ~ 1*b; simulate 500 seed 1 > "d.csv"; assert test "d.csv"; model g { a -> b <- c }; assert not test "d.csv"'
    assert [result["value"] for result in objects(made)] == [True, True]


TEXT = SAMPLE.read_text()
HEADER, *ROWS = TEXT.splitlines()


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", "\t"),
        "My data, 2024\n\n" + HEADER.upper() + "\n,,,,\n" + "\n\n".join(ROWS),
        FRAME.to_csv(),
        FRAME.assign(site="north, east").to_csv(index=False),
        '"'
        + HEADER.replace(",", '" "')
        + '"\n'
        + "".join(f'"{n}" {row.replace(",", " ")}\n' for n, row in enumerate(ROWS)),
        f"```csv\n{FRAME.to_csv(index=False)}```\n",
    ],
    ids=["windows", "decimal commas", "tabs", "title", "pandas", "text column", "write.table", "Markdown"],
)
def test_data_as_people_save_them(folder, variant):
    assert gw.model(MODELS["dag"]).fit(folder("d.csv", variant)).deviance == pytest.approx(GGM["dag"]["deviance"])


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (FRAME.assign(a=FRAME.a.mask(FRAME.index == 4)), "`a` are missing in 1 row, first in row 5"),
        (FRAME.assign(a=FRAME.a.astype(str) + " kg"), "`a` holds text"),
        (FRAME.drop(columns="d"), "no column for `d`"),
        (FRAME.assign(b=1.5), "`b` is constant"),
        (FRAME.head(3), "too few rows"),
        (FRAME.assign(c=FRAME.a + FRAME.b, d=FRAME.a + FRAME.b), "collinear"),
        (FRAME.assign(a=np.inf), "infinite"),
    ],
)
def test_bad_data_get_a_clear_message(folder, frame, words):
    model = gw.model(MODELS["dag"])
    for data in (frame, folder("d.csv", frame.to_csv(index=False))):
        for method in (model.fit, model.test):
            with pytest.raises(gw.GrewriteError, match=words):
                method(data)


def test_rows_are_dropped_only_on_request_and_never_silently(folder):
    folder("d.csv", TEXT + "1,NA,3,4,5\n")
    assert "left out 1 row" in script(MODELS["dag"] + '; fit "d.csv" missing drop').out


def test_non_convergence_is_an_error(monkeypatch):
    monkeypatch.setattr(likelihood, "_MOST_ITERATIONS", 2)
    with pytest.raises(gw.GrewriteError, match="did not converge"):
        gw.model(MODELS["covariance"]).fit(SAMPLE)


@pytest.mark.parametrize(
    "text",
    [
        '"A"\t"B"\t"note"\n"1"\t10\t20\t\n"2"\t30\t61\t\n"3"\t20\t39\t\n"4"\t40\t80\t\n',
        '"A" "B" "n"\n"1" 10 20 "a, b"\n"2" 30 61 "a, b"\n"3" 20 39,0 "x \\"y\\" z"\n"4" 40 80 "a, b"\n',
        "A,B\n10,20,\n30,61,\n20,39,\n40,80,\n",
    ],
    ids=["an empty last column", "commas and escapes among spaces", "a spare separator"],
)
def test_rows_that_are_longer_than_the_header(folder, text):
    assert gw.model("B ~ A").fit(folder("d.txt", text)).graph.details.coefficients["A", "->", "B"] == pytest.approx(
        2.02
    )


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("A;B\n812;0,8\n1.055;1,1\n749;0,7\n", "`1.055` could mark"),
        ("A;B\n812;0.8\n1,055;1.1\n749;0.7\n", "`1,055` could mark"),
        ("A;B\n812;8\n1.055;11\n749;7\n", "`1.055` could mark"),
        ("A,B\n1,5,\n2,7,\n3,8,\n", "one cell more than the header"),
        (pd.DataFrame({"A": pd.to_timedelta([1, None, 4], "D"), "B": [1, 2, 4]}), "holds times"),
        ({"A": np.ma.masked_equal([1, -999, 4], -999), "B": [1, 2, 4]}, "missing"),
        ({"A": {0: 5, 1: 1, 2: 9}, "B": [1, 2, 4]}, "is a dict"),
        ({"A": FRAME.a.sort_values(), "B": FRAME.b}, "different indexes"),
    ],
)
def test_what_could_be_misread_is_refused(folder, data, words):
    with pytest.raises(gw.GrewriteError, match=words):
        gw.model("B ~ A").fit(folder("d.csv", data) if isinstance(data, str) else data)


def test_the_tests_can_be_saved_as_a_table(folder):
    assert script(f'{MODELS["dag"]}; test `{SAMPLE}` > "out.csv"').status == 0
    assert pd.read_csv("out.csv").p.tolist() == pytest.approx(
        [c.p for c in gw.model(MODELS["dag"]).test(SAMPLE).checks]
    )


POSITIVE = FRAME[list("abc")] + 20
SUMS, MEANS = POSITIVE.sum().round(0).to_frame().T, POSITIVE.mean().to_frame().T


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (pd.concat([SUMS, POSITIVE], ignore_index=True), "row 1 looks like totals"),
        (pd.concat([POSITIVE, SUMS, MEANS], ignore_index=True), "looks like totals"),
        (pd.concat([POSITIVE, MEANS.set_axis(["Class average"])]), "looks like a summary"),
        (POSITIVE.assign(b=POSITIVE.b.where(POSITIVE.index != 5, -99)), "-99 looks like a code"),
        (pd.concat([POSITIVE.corr(), MEANS], ignore_index=True), "how many rows"),
    ],
)
def test_what_is_no_observation_is_not_fitted(frame, words):
    with pytest.raises(gw.GrewriteError, match=words):
        gw.model("a -> b -> c").fit(frame)


def test_a_value_like_a_code_is_kept_on_request():
    frame = POSITIVE.assign(b=POSITIVE.b.where(POSITIVE.index != 5, 999))
    assert gw.model("a -> b -> c; continuous b").fit(frame).rows == len(frame)


def test_correlations_with_a_row_of_deviations_are_covariances():
    model, table = gw.model("a -> b -> c"), pd.concat([POSITIVE.corr(), POSITIVE.std().to_frame("SD").T])
    expected = model.fit(POSITIVE).covariance.values
    assert model.fit(table, rows=len(POSITIVE)).covariance.values == pytest.approx(expected)
