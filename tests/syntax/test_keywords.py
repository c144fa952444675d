"""No word is reserved."""

import pytest

from grewrite.syntax import tree
from grewrite.syntax.tables import tables
from tests.support.trees import statement

KEYWORDS = sorted(word for word in tables("script").literals if word.isalpha())


@pytest.mark.parametrize("word", KEYWORDS)
def test_each_keyword_can_name_a_node(word):
    assert statement(f"{word} -> x").edges == [(word, "->", "x")]
    assert statement(f"x ~ {word}").edges == [(word, "->", "x")]
    assert statement(f"{word} ~ x").edges == [("x", "->", word)]
    assert [name.text for name in statement(f"cov x, {word}").value.arguments] == ["x", word]


@pytest.mark.parametrize(
    ("as_keyword", "sort", "as_query"),
    [
        ("fixed y ~ 2*x", tree.Declaration, "fixed y, x"),
        ('fixed by "a > 0"', tree.Declaration, "fixed by"),
        ("equal a -> b, c -> d", tree.Declaration, "equal a, b"),
        ("fact near(a, b)", tree.Declaration, "fact pa(a)"),
        ('details "%7B%7D"', tree.Declaration, 'details "a"'),
        ("dagify(y ~ x)", tree.Declaration, "dagify(y, x)"),
        ("mag { a -> b }", tree.Declaration, "mag {a, b}"),
        ("drop a -> b", tree.Drop, "drop a, b"),
        ("drop latent a", tree.Drop, "drop latent"),
    ],
)
def test_what_follows_tells_a_statement_from_a_query(as_keyword, sort, as_query):
    assert isinstance(statement(as_keyword), sort)
    assert isinstance(statement(as_query), tree.Output)


def test_an_option_needs_a_value():
    call = statement("simulate seed, x seed 1").value
    assert [name.text for name in call.arguments] == ["seed", "x"]
    assert [(word.text, value.text) for word, value in call.options] == [("seed", "1")]


@pytest.mark.parametrize(
    ("returned", "form"),
    [("relation r", "relation"), ("relation on all", "graph"), ("holds A == B", "verdict"), ("holds or dag", "graph")],
)
def test_a_kind_may_be_called_relation_or_holds(returned, form):
    assert statement(f"transform t() {{ return {returned} }}").steps[0].form == form
