"""Where statements end, and whether an `o` is a circle."""

import pytest

from tests.support.trees import parsed, statement


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("a -> b\nc -> d; e -> f\n\n;", 3),
        ("y ~ a +\n\n  # and\n  b", 1),
        ("cov a,\n b |\n c", 1),
        ("cov {a\n, b}", 1),
        ("model g\n{ a -> b\n c -> d }", 1),
        ("cov\n{a} -> b", 2),
        ("transform t() { once { r: i -> j\n => j -> i } }", 1),
    ],
)
def test_a_line_end_separates_unless_the_statement_goes_on(text, count):
    assert len(parsed(text)) == count


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a o-> b", [("a", "o->", "b")]),
        ("o-> b", [("o", "->", "b")]),
        ("a <-o b", [("a", "<-o", "b")]),
        ("a <-o", [("a", "<-", "o")]),
        ("a <-old", [("a", "<-", "old")]),
        ("o o-o o2", [("o", "o-o", "o2")]),
    ],
)
def test_a_circle_stands_between_two_names(text, edges):
    assert statement(text).edges == edges


def test_after_a_keyword_an_o_is_a_node():
    first, mark, _ = statement("why o->b").value.edge
    assert (first.text, mark) == ("o", "->")
