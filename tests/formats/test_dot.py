"""What a DOT file says about a model."""

import pytest

import grewrite as gw
from grewrite.syntax import plain
from tests.support.reading import assert_read_as, assert_refused


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ('digraph { node [latent=true]; edge [dir=both]; x [latent=""]; u -> x [dir=""] }', "u -> x; latent u"),
        ("strict digraph { a -> b; a -> b [dir=both] }", "a <-> b"),
        (
            'Digraph { a, b -> c:n; subgraph s { e } c -> subgraph s { f } -> "g" + "h"; x [label=<<b>x</b>>]; x->-2 }',
            '{a, b} -> c -> {e, f} -> gh; x -> "-2"',
        ),
        ('digraph { 0 [name=age, label="a"]; 1 [name=b]; 0 -> 1 }', "age -> b"),
        ("digraph { 0 [label=a]; 1 [label=a]; 0 -> 1 }", "0 -> 1"),
    ],
)
def test_what_is_read(folder, text, model):
    assert_read_as(folder("m.dot", text), model)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("digraph { a -> b -> a }", "cycle"),
        ("digraph {\n a -> -> b }", "m.dot:2"),
        ("digraph { a -- b }", "dir=none"),
        ("digraph {\n a -> b [dir=sideways] }", "m.dot:2"),
        ("digraph { a -> b", "never closed"),
    ],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.dot", text), words)


def test_long_runs_in_dot_mean_what_the_parser_makes_of_them(monkeypatch):
    lines = "".join(f'  a{n} -> "b {n}"{";" * (n % 2)}\n  c{n}\n' for n in range(20))
    text = f"digraph {{\n{lines}  edge [dir=both];\n{lines} x\n -> y; /*;\n p -> q\n*/ {{ node [latent=1]\n u\n v\n}} -> w }}"
    expected = gw.model(text, "dot")
    monkeypatch.setattr(plain, "WORTHWHILE", 20)
    found = gw.model(text, "dot")
    assert (found, found.nodes, found.details) == (expected, expected.nodes, expected.details)
