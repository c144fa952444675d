"""The advice on a syntax error, and which errors more lines could mend."""

import pytest

from grewrite.base.errors import GrewriteError
from grewrite.syntax.mistakes import Unfinished
from tests.support.trees import parsed


def error_of(text):
    with pytest.raises(GrewriteError) as caught:
        parsed(text)
    return caught.value


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("y <- a + b", "group nodes as in `Y <- {A, B}`"),
        ("y ~ a, b", "join the terms of a formula with `+`"),
        ("a -> b, c", "separate statements with `;`"),
        ("y = x", "`let S = ...` to name a set"),
        ("assert cov = con", "compare with `==`"),
        ("do x = 1", "nodes without values"),
        ("y ~ a | b", "a formula has no `|`"),
        ("cov (a | b)", "a query needs no brackets"),
        ("cov a b", "put a comma between them"),
        ("cov {a\ncov b", "on line 1 is still open"),
        ("modle g { }", "did you mean `model`"),
    ],
)
def test_advice(text, advice):
    assert advice in error_of(text).help


@pytest.mark.parametrize(
    ("text", "is_unfinished"),
    [("y ~ a +", True), ("cov {a", True), ("dag { a -> b", True), ("use", False), ("a -> -> b", False)],
)
def test_only_an_open_bracket_or_a_last_operator_asks_for_more(text, is_unfinished):
    assert isinstance(error_of(text), Unfinished) == is_unfinished
