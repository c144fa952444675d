"""Sets, queries and assertions."""

import pytest

import grewrite as gw
from tests.support.command import objects, script


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("all - a & {b, c}", "b c"),
        ("all - (a + b)", "c d all"),
        ("an(d)", "a b c"),
        ("an(a, b)", "a"),
        ("de(a) - ch(a)", "c d"),
        ("pa(d) + S", "a c"),
        ("{}", ""),
        ('"all"', "all"),
    ],
)
def test_sets(expression, expected):
    assert objects(f"a -> b -> c -> d; all ~ 1; let S = a; show {expression}")[0]["value"] == expected.split()


def test_defaults_and_roles():
    model = "s ~ a + b; u -> {a, c}; latent u; selected s; "
    default, everything, given = objects(model + "cov; cov all; cov | a")
    assert (default["nodes"], default["given"]) == (["a", "b", "c"], ["s"])
    assert everything["nodes"] == ["a", "b", "u", "c"]
    assert (given["nodes"], given["given"], given["edges"]) == (["b", "c"], ["s", "a"], [])
    assert "selected: s" in script(model + "cov").out
    assert "selected: s" in script(model + "dsep a, b").out
    assert all(len(result["nodes"]) == 5 for result in objects(model + "ancestor; moral; essential; do a"))


def test_a_lone_word_is_a_node_before_it_is_a_query():
    assert gw.run("cov -> b; let S = cov; show S") == [("cov",)]
    assert gw.run("a -> b; let g = cov; use g; show")[0].kind == "covariance"


@pytest.mark.parametrize(
    ("assertion", "holds"),
    [
        ("a _||_ c | b", True),
        ("not dsep a, c", True),
        ("cov a, c == { c <-> a }", True),
        ("cov a, c == {}", False),
        ("cov a, c == { a <-> c; b }", False),
        ("not cov == con", True),
        ("con == moral", True),
        ("an(c) == {b, a}", True),
        ("separators a, c == {{b}}", True),
        ("separators a, b == {}", True),
        ("separators a, b == {{}}", False),
        ("matrix con == matrix moral", True),
    ],
)
def test_assertions(assertion, holds):
    run = script(f"a -> b -> c; assert {assertion}; show", "--format", "json")
    assert (run.status, run.objects[0]["value"], len(run.objects)) == (int(not holds), holds, 2)
