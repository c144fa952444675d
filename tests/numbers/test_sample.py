"""The data behind `fit` and `test`: what is read, what is left out, and what is refused."""

import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import grewrite as gw
from tests.support.command import script
from tests.support.data import GGM, GGM_MODELS, SAMPLE, SAMPLE_FRAME, SURVEY_FRAME

TEXT = SAMPLE.read_text()
HEADER, *ROWS = TEXT.splitlines()


@pytest.mark.parametrize(
    "variant",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace(",", "\t"),
        "My data, 2024\n\n" + HEADER.upper() + "\n,,,,\n" + "\n\n".join(ROWS),
        SAMPLE_FRAME.to_csv(),
        SAMPLE_FRAME.assign(site="north, east").to_csv(index=False),
        '"'
        + HEADER.replace(",", '" "')
        + '"\n'
        + "".join(f'"{n}" {row.replace(",", " ")}\n' for n, row in enumerate(ROWS)),
        f"```csv\n{SAMPLE_FRAME.to_csv(index=False)}```\n",
    ],
    ids=["windows", "decimal commas", "tabs", "title", "pandas", "text column", "write.table", "Markdown"],
)
def test_data_as_people_save_them(folder, variant):
    assert gw.model(GGM_MODELS["dag"]).fit(folder("d.csv", variant)).deviance == pytest.approx(GGM["dag"]["deviance"])


@pytest.mark.parametrize(
    ("frame", "words"),
    [
        (
            SAMPLE_FRAME.assign(a=SAMPLE_FRAME.a.mask(SAMPLE_FRAME.index == 4)),
            "`a` are missing in 1 row, first in row 5",
        ),
        (SAMPLE_FRAME.assign(a=SAMPLE_FRAME.a.astype(str) + " kg"), "`a` holds text"),
        (SAMPLE_FRAME.drop(columns="d"), "no column for `d`"),
        (SAMPLE_FRAME.assign(b=1.5), "`b` is constant"),
        (SAMPLE_FRAME.head(3), "too few rows"),
        (SAMPLE_FRAME.assign(c=SAMPLE_FRAME.a + SAMPLE_FRAME.b, d=SAMPLE_FRAME.a + SAMPLE_FRAME.b), "collinear"),
        (SAMPLE_FRAME.assign(a=np.inf), "infinite"),
    ],
)
def test_bad_data_get_a_clear_message(folder, frame, words):
    model = gw.model(GGM_MODELS["dag"])
    for data in (frame, folder("d.csv", frame.to_csv(index=False))):
        for method in (model.fit, model.test):
            with pytest.raises(gw.GrewriteError, match=words):
                method(data)


def test_rows_are_dropped_only_on_request_and_never_silently(folder):
    folder("d.csv", TEXT + "1,NA,3,4,5\n")
    assert "left out 1 row" in script(GGM_MODELS["dag"] + '; fit "d.csv" missing drop').out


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
        ({"A": SAMPLE_FRAME.a.sort_values(), "B": SAMPLE_FRAME.b}, "different indexes"),
    ],
)
def test_what_could_be_misread_is_refused(folder, data, words):
    with pytest.raises(gw.GrewriteError, match=words):
        gw.model("B ~ A").fit(folder("d.csv", data) if isinstance(data, str) else data)


POSITIVE = SAMPLE_FRAME[list("abc")] + 20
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
        SURVEY_FRAME[["y", "grade", "site", "z"]].assign(z=SURVEY_FRAME.z.where(SURVEY_FRAME.index > 2)),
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


def test_gaps_in_a_column_that_is_not_used_leave_no_row_out():
    data = SAMPLE_FRAME.assign(s=[np.nan] + [1] * 59)
    model = gw.model("a -> b -> c; s ~ 1; selected s")
    assert model.test(data, missing="drop").notes == ["the rows are taken to be selected on s"]
