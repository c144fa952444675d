"""bnlearn's model strings, and BIF."""

import pytest

from tests.support.reading import assert_refused


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.txt", "[A][B|A:C]", "`C` is never declared"),
        ("m.bif", "variable a { }\nvariable b { }\nprobability ( a ) { }", "`b` has no"),
    ],
)
def test_what_is_refused(folder, name, text, words):
    assert_refused(folder(name, text), words)
