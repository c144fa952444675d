"""`estimate`, against R."""

import pytest

import grewrite as gw
from tests.support.command import objects, script
from tests.support.data import SURVEY, SURVEY_FRAME, R


def test_by_adjustment():
    found = gw.model("site -> {x, y}; z -> x -> y <- grade").estimate("x", "y", SURVEY_FRAME)
    assert found.given == ("site", "grade")
    assert [found.estimate, found.se, found.lower] == pytest.approx(R["adjusted"])


def test_by_an_instrument():
    (found,) = objects(f"z -> x -> y; x <-> y; estimate x, y from `{SURVEY}`")
    assert found["method"] == "instrument"
    assert [found["estimate"], found["se"]] == pytest.approx(R["instrumented"])


def test_the_direct_effect():
    indirect, total = R["effects"]
    direct = gw.model("m ~ x; y ~ m + x").estimate("x", "y", SURVEY_FRAME, effect="direct")
    assert direct.estimate == pytest.approx(total["est"] - indirect["est"])


def test_refusals_name_their_cause():
    assert "`identify` has a formula" in script(f"x -> m -> y; x <-> y; estimate x, y from `{SURVEY}`").err
    assert "no one number" in script(f"site -> y; estimate site, y from `{SURVEY}`").err
