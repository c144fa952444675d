"""`test` for each mix of columns: against R, and the share of true models that it rejects."""

import numpy as np
import pandas as pd
import pytest

import grewrite as gw
from tests.support.command import script
from tests.support.data import SURVEY, SURVEY_FRAME, R


def only_check(a, b, given, data=SURVEY_FRAME, **options):
    """In the model where just that statement holds."""
    arrows = [(cause, effect) for at, cause in enumerate(given) for effect in (*given[at + 1 :], a, b)]
    (check,) = gw.Graph.from_edges(arrows, [a, b]).test(data, **options).checks
    return check


def test_each_method_agrees_with_r():
    t, f = only_check("y", "m", ["z", "site", "grade"]), only_check("x", "site", ["z", "smokes"])
    assert ([t.statistic, t.p], [f.statistic, f.p]) == (pytest.approx(R["t"]), pytest.approx(R["F"]))
    chi, logit = only_check("site", "grade", ["smokes"]), only_check("site", "grade", ["z", "smokes"])
    assert [chi.statistic, logit.statistic] == pytest.approx([R["chi"], R["logit"]], rel=1e-6)
    assert only_check("grade", "site", ["z", "smokes"]).statistic == pytest.approx(logit.statistic)
    assert [(each.method, each.df) for each in (t, f, chi, logit)] == [
        ("t", 229),
        ("F", 2),
        ("chi-square", 8),
        ("logit", 4),
    ]


def true_model(generator, rows, pair, given, skew):
    """The pair depends on what is given, and not on each other. Upper case is categorical."""
    data, score = {}, np.zeros(rows)
    for number, sort in enumerate(given):
        values = data[f"g{number}"] = generator.integers(3, size=rows) if sort == "C" else generator.normal(size=rows)
        score += 0.6 * ((values == 1) if sort == "C" else values)
    for name, sort in zip("ab", pair, strict=True):
        utilities = np.outer(score, [0, 1, -0.5]) - np.array([0, 1, 2]) * skew + generator.gumbel(size=(rows, 3))
        data[name] = (
            np.array(list("xyz"))[utilities.argmax(axis=1)] if sort == "C" else score + generator.normal(size=rows)
        )
    return data


@pytest.mark.parametrize("trials", [150, pytest.param(2000, marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize(
    ("rows", "pair", "given", "skew"),
    [
        (60, "nn", "Cn", 0),
        (60, "Cn", "Cn", 0),
        (400, "CC", "C", 0),
        (300, "CC", "Cn", 0),
        (150, "CC", "CCC", 0),
        (200, "CC", "CCCCC", 0),
        (1000, "CC", "CC", 3),
        (1000, "CC", "CCCC", 2),
        (40, "CC", "", 1),
    ],
)
def test_a_true_model_is_rejected_no_more_often_than_the_level_says(trials, rows, pair, given, skew):
    generator, names = np.random.default_rng(trials), [f"g{number}" for number in range(len(given))]
    samples = (true_model(generator, rows, pair, given, skew) for _ in range(trials))
    p = np.array(
        [only_check("a", "b", names, data).p or 1 for data in samples if len({*data["a"]}) > 1 < len({*data["b"]})]
    )
    for level in (0.05, 0.005):
        assert (p < level).mean() <= level + 3 * (level / trials) ** 0.5


def test_thin_strata_still_show_a_dependence():
    data = true_model(np.random.default_rng(0), 300, "CC", "CCCC", 0)
    check = only_check(
        "a", "b", ["g0", "g1", "g2", "g3"], data | {"b": np.where(np.arange(300) % 2, data["a"], data["b"])}
    )
    assert check.method == "G, thin strata" and check.p < 0.01


def test_codes_are_categories_unless_stated():
    assert only_check("y", "grade", []).method == "F"
    assert gw.model("y + grade ~ 1; continuous grade").test(SURVEY_FRAME).checks[0].method == "t"
    assert "categorical: grade (1, 2, 3)" in script(f"y + grade ~ 1; test `{SURVEY}`").out
    assert (
        only_check("y", "k", [], SURVEY_FRAME.assign(k=SURVEY_FRAME.site.replace("east", "none").str.upper())).df == 2
    )
    assert only_check("y", "k", [], SURVEY_FRAME.assign(k=pd.Categorical(SURVEY_FRAME.index // 20))).df == 11


def test_each_statement_keeps_the_rows_that_have_its_own_columns():
    data = SURVEY_FRAME.assign(y=SURVEY_FRAME.y.where(SURVEY_FRAME.z + SURVEY_FRAME.a1 > 0))
    checks = gw.model("z -> y; a1 ~ 1").test(data, missing="drop").checks
    assert [check.n for check in checks] == [240, data.y.count()]
    assert checks[0].p == pytest.approx(only_check("z", "a1", []).p)
