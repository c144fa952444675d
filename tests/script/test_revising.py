"""`drop`, assertions about edges, and the same in Python."""

import pytest

import grewrite as gw
from tests.support.command import script


@pytest.mark.parametrize(
    ("revised", "direct"),
    [
        ("a -> b; b -> a; drop a -> b", "a ~ 1; b -> a"),
        ("a -> b <-> c; a <-> b; drop b <-> {a, c}", "a -> b; c ~ 1"),
        ("y ~ 2*x + 3*z; drop y ~ x; y ~ 5*x", "y + x ~ 1; y ~ 3*z + 5*x"),
        (
            "a -> b -> c; latent b; b ~~ 2*b; position b = 1, 1; fact f(a, b); fact g(a); drop b",
            "a ~ 1; c ~ 1; fact g(a)",
        ),
        ("a -> b -> c; latent a, b; drop latent a", "a -> b -> c; latent b"),
        ("a -> b -> c; drop an(c) - a", "a ~ 1; c ~ 1"),
        (
            "model g { a o-> b; c -> d; adjusted c, d; drop b <-o a; drop a; drop adjusted d }",
            "b ~ 1; c -> d; adjusted c",
        ),
        ("f =~ a + b; g =~ c; f ~~ g; drop f <-> g", "f =~ a + b; g =~ c; f ~~ 0*g"),
        ("drop -> latent -> adjusted; drop latent -> adjusted; drop drop", "latent ~ 1; adjusted ~ 1"),
    ],
)
def test_a_revised_model_is_the_one_that_could_have_been_typed(revised, direct):
    assert gw.model(revised).to_text("json") == gw.model(direct).to_text("json")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a -> b; drop b -> a", "the model has `a -> b`"),
        ("a -> b; drop c", "no node `c`"),
        ("a -> b; drop latent a", "not marked `latent`"),
        ("a -> b; drop b; latent b", "no node `b`"),
        ("b ~ 2*a; drop b ~ 2*a", "without numbers"),
        ("a -> b; assert a -> bb", "did you mean `b`"),
    ],
)
def test_what_is_not_there(text, words):
    run = script(text)
    assert run.status == 2 and words in run.err and "^" in run.err


def test_edges_are_asserted():
    found = gw.run("a -> b <-> c; assert a -> b <-> c; assert not b -> {a, c}; assert a <- b; assert not c <-> {a, b}")
    assert found == [True, True, False, False]
    assert "the model has `a -> b`" in script("a -> b; assert a <- b").err
    assert gw.run("a -> b; assert why a -> b; assert not why b -> a") == [True, True]


def test_ones_own_names_win():
    own = "transform drop(S) { return on all - S }; transform adjusted(S | C) { return nodes S }; transform effect(S) { return on S }"
    dropped, nodes, _, model = gw.run(f"{own}; a -> b -> c; drop c; adjusted a | b; trace effect a; show")
    assert (dropped.nodes, nodes, model.edge_count) == (("a", "b"), ("a",), 2)
    assert gw.run("a -> b -> c; let order = cov a, c; order; let pag = mag; assert pag == mag")[0].kind == "covariance"


def test_python_gives_new_graphs():
    graph = gw.Graph.from_edges({(0, 1): 0.5, (1, 2): 2.0}, latent=1)
    revised = graph.without_edges([(0, 1)]).with_edges([(1, 0), (2, "<->", 3)]).with_roles(latent=[], exposure=1)
    assert (set(revised.edges()), revised.roles) == ({(1, "->", 0), (1, "->", 2), (2, "<->", 3)}, {"exposure": (1,)})
    assert revised.details.coefficients == {(1, "->", 2): 2.0}
    assert graph.without_nodes(1).nodes == (0, 2) and graph.edge_count == 2
    assert graph.query("drop 0 -> 1; drop 2; show").nodes == (0, 1)
    for mistake in (
        lambda: graph.with_edges([(2, 0)]),
        lambda: graph.without_nodes(7),
        lambda: graph.with_roles(lost=0),
    ):
        with pytest.raises(gw.GrewriteError):
            mistake()
    assert gw.model("a -> c <- b; c -> d").essential().without_edges([("b", "c")]).kind == "pdag"
