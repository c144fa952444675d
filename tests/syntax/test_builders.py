"""The trees of productions whose parts are optional."""

import pytest

from tests.support.trees import statement


@pytest.mark.parametrize(("term", "value"), [("2*x", 2), ("-2*x", -2), ("- -2*x", 2), ("-1*z + 2*x", 2)])
def test_signs_belong_to_the_next_term(term, value):
    assert dict(statement(f"y ~ {term}").coefficients)["x", "->", "y"] == value


@pytest.mark.parametrize(
    ("text", "negated", "compares"),
    [("cov", False, False), ("not cov", True, False), ("cov == con", False, True), ("not cov == {}", True, True)],
)
def test_assertions(text, negated, compares):
    assertion = statement(f"assert {text}")
    assert (assertion.negated, assertion.left.span.text, assertion.right is not None) == (negated, "cov", compares)


def test_a_modifier_takes_only_the_option_as():
    call = statement("matrix cov a as ggm seed 1").value
    assert [option.word.text for option in call.options] == ["as"]
    assert [option.word.text for option in call.subject.options] == ["seed"]


def test_a_backslash_in_a_path_is_no_escape():
    assert statement(r'load "data\new.csv"').path.text == r"data\new.csv"


def test_the_parts_of_a_transform():
    definition = statement('transform t(A = required, B = all | C) { "One." ; "Two."; return nodes A }')
    assert [(each.is_required, each.has_default) for each in definition.parameters] == [(True, False), (False, True)]
    assert [each.name.text for each in definition.given] == ["C"]
    assert (definition.description, len(definition.steps)) == ("One. Two.", 1)


@pytest.mark.parametrize(("arguments", "is_unordered"), [("(i, j)", False), ("{i, j}", True)])
def test_a_new_node_has_its_variable_first(arguments, is_unordered):
    (stage,) = statement(f"transform t() {{ once {{ r: i -> j => new u = cause{arguments} }} }}").steps
    (atom,) = stage.rules[0].head
    assert (atom.subject, [term.text for term in atom.terms], atom.is_unordered) == (
        "cause",
        ["u", "i", "j"],
        is_unordered,
    )
