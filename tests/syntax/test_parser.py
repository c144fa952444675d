"""What each way of writing a model means."""

import pytest

import grewrite as gw
from tests.support.oracles import edge_set


@pytest.mark.parametrize(
    ("text", "nodes", "edges"),
    [
        ("Y ~ X + U", "Y X U", "X -> Y, U -> Y"),
        ("Y1 + Y2 ~ X; Y1 ~ Z", "Y1 Y2 X Z", "X -> Y1, X -> Y2, Z -> Y1"),
        ("Y ~ 1; W ~ X + 0; V ~ X - 1; T ~ -1 + X", "Y W X V T", "X -> W, X -> V, X -> T"),
        ("Y ~ A:B", "Y A B", "A -> Y, B -> Y"),
        ("Y ~ -0.5*X - 2*U + 0*Z + 1e-3*W", "Y X U Z W", "X -> Y, U -> Y, W -> Y"),
        ("A -> B <- C; A -> {D, E}; {D E} -> F", "A B C D E F", "A -> B, C -> B, A -> D, A -> E, D -> F, E -> F"),
        ("A <-> B; A ~~ C; A -> B; D -- E; A ~~ 2*A", "A B C D E", "A <-> B, A <-> C, A -> B, D -- E"),
        ("F =~ a + b; G =~ c; F ~~ 0*G", "F a b G c", "F -> a, F -> b, G -> c"),
        ("F =~ a; G =~ c; G ~ F", "F a G c", "F -> a, G -> c, F -> G"),
        ("DAG(Y ~ X + U,\n X ~ Z*U, a ~ a, order = TRUE)", "Y X U Z a", "X -> Y, U -> Y, Z -> X, U -> X"),
        ("dag { a -> {b c}\n b <-> c }\nd ~ c", "a b c d", "a -> b, a -> c, b <-> c, c -> d"),
        (
            "cov ~ model + in; let -> all; latent <- not",
            "cov model in let all latent not",
            "model -> cov, in -> cov, let -> all, not -> latent",
        ),
        ('10 -> 8; "7" ~ "8"; 007 -> 1.5', "10 8 7 007 1.5", "10 -> 8, 8 -> 7, 007 -> 1.5"),
        (
            "\ufeffGröße ~ Sepal.Length +\r\n\r\n  # note\r\n  年齢 + आयु\r\n",
            "Größe Sepal.Length 年齢 आयु",
            "Sepal.Length -> Größe, 年齢 -> Größe, आयु -> Größe",
        ),
        ('`a#b` -> "c\\"d"', 'a#b c"d', 'a#b -> c"d'),
        ("a -> b\nmodel g\n{\n x ->\n y\n y -> z }", "x y z", "x -> y, y -> z"),
    ],
)
def test_models(text, nodes, edges):
    graph = gw.model(text)
    assert graph.nodes == tuple(nodes.split())
    assert edge_set(graph) == edge_set(edges)


def test_numbers_and_roles_are_kept():
    details = gw.model("latent U; Y ~ -0.5*X - 2*U; Y ~~ 3*Y; X ~~ .2*U; exposure X; position X = -1, 2.5").details
    assert details.coefficients == {("X", "->", "Y"): -0.5, ("U", "->", "Y"): -2, ("U", "<->", "X"): 0.2}
    assert (details.variances, details.latent, details.exposure) == ({"Y": 3}, ("U",), ("X",))
    assert details.positions == {"X": (-1, 2.5)}


@pytest.mark.parametrize(
    "question", ["dsep a, c | b", "a _||_ c | b", "a_||_c|b", "a ⊥ c | b", "{a} ⫫ c, d | b", "pa(b) _||_ all - a | b"]
)
def test_ways_to_ask_for_separation(question):
    assert gw.run(f"a -> b -> c -> d; {question}") == [True]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("a <-o->b", {("o", "->", "a"), ("o", "->", "b")}),
        ("a <-o", {("o", "->", "a")}),
        ("a <-one", {("one", "->", "a")}),
        ("a --o\no->b", {("a", "--", "o"), ("o", "->", "b")}),
        ("{a, b} o-o {c}", {("a", "o-o", "c"), ("b", "o-o", "c")}),
        ("mag { a <-> b }", {("a", "<->", "b")}),
        ("pag -> mag", {("pag", "->", "mag")}),
    ],
)
def test_an_o_is_a_circle_only_between_two_names(text, edges):
    assert set(gw.model(text).edges()) == edges
