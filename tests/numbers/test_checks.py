"""`test` for each mix of columns: against R, and the share of true models that it rejects."""

import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import grewrite as gw
from tests.numbers.test_fitting import FRAME, SURVEY, R
from tests.support.command import script


def only_check(a, b, given, data=FRAME, **options):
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
    assert gw.model("y + grade ~ 1; continuous grade").test(FRAME).checks[0].method == "t"
    assert "categorical: grade (1, 2, 3)" in script(f"y + grade ~ 1; test `{SURVEY}`").out
    assert only_check("y", "k", [], FRAME.assign(k=FRAME.site.replace("east", "none").str.upper())).df == 2
    assert only_check("y", "k", [], FRAME.assign(k=pd.Categorical(FRAME.index // 20))).df == 11


def test_nothing_to_test_is_no_pass():
    assert script(f"f =~ a1 + a2 + a3 + b1; assert test `{SURVEY}`").status == 1
    assert not gw.model("site -> {k, grade}").test(FRAME.assign(k=FRAME.site))


def test_each_statement_keeps_the_rows_that_have_its_own_columns():
    data = FRAME.assign(y=FRAME.y.where(FRAME.z + FRAME.a1 > 0))
    checks = gw.model("z -> y; a1 ~ 1").test(data, missing="drop").checks
    assert [check.n for check in checks] == [240, data.y.count()]
    assert checks[0].p == pytest.approx(only_check("z", "a1", []).p)


def test_the_plot_has_the_worst_first_and_keeps_names_as_text(folder):
    folder("d.csv", FRAME.rename(columns={"z": "<b>&amp;"}).to_csv(index=False))
    assert script('"<b>&amp;" + x + b1 ~ 1; test "d.csv" > "t.svg"').status == 0
    texts = [text.text for text in ElementTree.parse("t.svg").findall(".//{*}text") if "_||_" in text.text]
    assert texts[0] == '"<b>&amp;" _||_ x' and len(texts) == 3


TOTALS = "id,x,y\na,1,2.1\nb,2,0.9\nc,3,4.2\nd,4,1.8\ne,5,1.0\n"


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        (TOTALS + "Total,15,10.0\n", 5),
        (TOTALS + ",15,10.0\n", 5),
        (TOTALS + "f,6,10.0\n", 6),
        (TOTALS + "Mean,3,2.0\n", "`Mean` looks like a summary"),
        (TOTALS + "Subtotal north,9,2.8\n" + "g,1,7\nh,2,3\n" * 5, "`Subtotal north` looks like"),
        ('x,y,note\n1,2,"a\n2,3,b\n3,5,c"\n4,4,d\n5,9,e\n6,1,f\n', "not closed"),
        ('x,y,note\n1,2,"two\nlines"\n2,3,b\n3,5,c\n4,4,"d', "not closed"),
        ('x,y,note\n1,2,"two\nlines"\n2,3,b\n3,5,c\n4,4,d\n', 4),
    ],
)
def test_rows_that_are_no_observations(folder, text, outcome):
    run = script(f'y ~ x; fit "{folder("d.csv", text)}"')
    assert f"from {outcome} rows" in run.out if isinstance(outcome, int) else outcome in run.err


def test_a_column_is_matched_as_r_renames_it_and_no_further():
    values = {"y": [1, 2, 4, 3]}
    assert gw.model('"x(t+1)" -> y').fit(values | {"x.t.1.": [1, 5, 2, 2]}).rows == 4
    for model, name in (('"x(t+1)" -> y', "x(t-1)"), ('"x(t+1)" -> y <- "x(t-1)"', "x.t.1.")):
        with pytest.raises(gw.GrewriteError, match="no column"):
            gw.model(model).fit(values | {name: [1, 5, 2, 2]})


def test_other_programs_files(folder):
    data, model = (
        FRAME[["y", "grade", "site", "z"]].assign(z=FRAME.z.where(FRAME.index > 2)),
        gw.model("z -> y; grade + site ~ 1"),
    )
    labels = {"grade": {1: "low", 2: "mid", 3: "high"}}
    pyreadstat.write_sav(data.fillna(-99), "d.sav", variable_value_labels=labels, missing_ranges={"z": [-99]})
    pyreadstat.write_dta(data, "d.dta", variable_value_labels=labels)
    data.to_parquet("d.parquet")
    with pd.ExcelWriter("d.xlsx") as book:
        pd.DataFrame({"about": ["a survey"]}).to_excel(book, sheet_name="notes")
        data.to_excel(book, sheet_name="data", startrow=2, na_rep="#N/A")
    expected = [check.p for check in model.test(data, missing="drop").checks]
    for name in ("d.sav", "d.dta", "d.parquet", "d.xlsx"):
        assert [check.p for check in model.test(name, missing="drop").checks] == pytest.approx(expected)
        assert "cannot read" in script(f'y ~ z; fit "{folder("bad" + name, "y,z")}"').err
    assert "grade (low, mid, high)" in str(model.test("d.sav", missing="drop"))


def test_without_the_extra_the_error_names_it(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    assert "a workbook needs openpyxl" in script(f'y ~ z; fit "{folder("d.xlsx", "")}"').err
