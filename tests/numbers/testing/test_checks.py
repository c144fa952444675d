"""`test` on a whole model: its verdict, and its report."""

from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import grewrite as gw
from tests.support.command import objects, script
from tests.support.data import GGM, GGM_MODELS, SAMPLE, SAMPLE_FRAME, SURVEY, SURVEY_FRAME


def test_shipleys_test_agrees_with_ggm():
    assert list(gw.model(GGM_MODELS["dag"]).test(SAMPLE_FRAME).shipley) == pytest.approx(GGM["shipley"], abs=1e-8)


def test_each_check_is_a_t_test_adjusted_by_holms_method():
    checks = gw.model(GGM_MODELS["dag"]).test(SAMPLE).checks
    for statement, correlation, p, *_ in checks:
        design = np.column_stack([np.ones(60), SAMPLE_FRAME[list(statement.given)]])
        a, b = (
            SAMPLE_FRAME[n] - design @ np.linalg.lstsq(design, SAMPLE_FRAME[n])[0] for n in (*statement.a, *statement.b)
        )
        df = 58 - len(statement.given)
        assert correlation == pytest.approx(np.corrcoef(a, b)[0, 1])
        assert p == pytest.approx(2 * stats.t.sf(abs(correlation) * np.sqrt(df / (1 - correlation**2)), df))
    ordered = sorted(checks, key=lambda check: check.p)
    steps = np.maximum.accumulate([min(1, check.p * (len(checks) - n)) for n, check in enumerate(ordered)])
    assert [check.adjusted for check in ordered] == pytest.approx(steps)


def test_a_true_model_passes_and_a_false_one_fails(folder):
    made = 'b ~ 1*a; c ~ 1*b; simulate 500 seed 1 > "d.csv"; assert test "d.csv"; model g { a -> b <- c }; assert not test "d.csv"'
    assert [result["value"] for result in objects(made)] == [True, True]


def test_the_tests_can_be_saved_as_a_table(folder):
    assert script(f'{GGM_MODELS["dag"]}; test `{SAMPLE}` > "out.csv"').status == 0
    assert pd.read_csv("out.csv").p.tolist() == pytest.approx(
        [c.p for c in gw.model(GGM_MODELS["dag"]).test(SAMPLE).checks]
    )


def test_nothing_to_test_is_no_pass():
    assert script(f"f =~ a1 + a2 + a3 + b1; assert test `{SURVEY}`").status == 1
    assert not gw.model("site -> {k, grade}").test(SURVEY_FRAME.assign(k=SURVEY_FRAME.site))


def test_the_plot_has_the_worst_first_and_keeps_names_as_text(folder):
    folder("d.csv", SURVEY_FRAME.rename(columns={"z": "<b>&amp;"}).to_csv(index=False))
    assert script('"<b>&amp;" + x + b1 ~ 1; test "d.csv" > "t.svg"').status == 0
    texts = [text.text for text in ElementTree.parse("t.svg").findall(".//{*}text") if "_||_" in text.text]
    assert texts[0] == '"<b>&amp;" _||_ x' and len(texts) == 3
