"""`effects`."""

import pytest

import grewrite as gw
from tests.support.command import objects
from tests.support.data import SURVEY, R


def test_effects_of_a_fit_agree_with_lavaan_until_the_model_changes():
    _, fitted, changed = objects(
        f"m ~ x; y ~ m + x; fit `{SURVEY}`; exposure x; outcome y; effects; z -> m; drop z -> m; m ~~ y; effects"
    )
    for name, expected in zip(("indirect", "total"), R["effects"], strict=True):
        assert list(fitted[name].values()) == pytest.approx(list(expected.values()), rel=1e-4)
        assert changed[name]["se"] is None


def test_effects_by_stated_numbers_have_no_error():
    stated = gw.model("m ~ 2*x; k ~ 3*m + 1*x; y ~ 0.5*k + 7*x + w")
    assert (stated.effects("x", "y").total, stated.effects("x", "y").indirect) == ((10.5, None), (3.5, None))
    assert stated.effects("y", "x").total.estimate == 0
