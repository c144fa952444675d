"""The scripts of examples/ run, and its rule sets agree with the built-in queries."""

import pytest
from hypothesis import given

import grewrite as gw
from grewrite.testing import dags, models_with_splits
from tests.support.command import ROOT, grewrite

EXAMPLES = ROOT / "examples"
RULES = {name: transform for path in EXAMPLES.glob("*.rules") for name, transform in gw.load_rules(path).items()}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.dag")), ids=lambda path: path.name)
def test_the_script_runs_and_its_assertions_hold(path):
    run = grewrite(path)
    assert (run.status, run.err) == (0, "")
    assert run.out


def test_the_five_steps_give_the_covariance_graph():
    assert gw.verify(RULES["five_steps"], "cov")


def test_evans_simplification_keeps_the_latent_projection():
    check = gw.parse_rules(RULES["evans"].text + "\ntransform projected(S) { apply evans(S); apply admg(S) }")
    assert gw.verify(check["projected"], "admg")


@given(models_with_splits(dags(2, 9)))
def test_the_covering_model_has_the_same_covariance_graph(case):
    dag, (_, C, _) = case
    covering = dag.apply(RULES["covering_model"], given=C)
    assert covering.cov() == covering.extend().cov() == dag.cov(given=C)


@pytest.mark.parametrize("criterion", ["by_paths", "by_moral_graph", "by_added_lines"])
@given(models_with_splits(dags(3, 9)))
def test_the_three_criteria_are_separation(criterion, case):
    dag, (S, C, _) = case
    for a, b in ((S[:1], S[1:2]), (S[:2], S[2:4])):
        assert (not dag.apply(RULES[criterion], a, b, given=C)) == dag.dsep(a, b, C)
