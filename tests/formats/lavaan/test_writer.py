"""What we write is the same model to lavaan."""

import pytest

import grewrite as gw
from tests.support.data import SURVEY_FRAME


@pytest.mark.parametrize(
    "text",
    [
        "f =~ a1 + a2 + a3; g =~ b1 + b2 + b3; f ~~ 0*g; equal f -> a2, g -> b2",
        "f -> {a1, a2, a3}; latent f; x ~ z + f; m ~ z; y ~ 1",
    ],
)
def test_lavaan_keeps_the_fit(text):
    model = gw.model(text)
    assert gw.model(model.to_text("lavaan"), "lavaan").fit(SURVEY_FRAME).aic == pytest.approx(
        model.fit(SURVEY_FRAME).aic
    )
