"""dagitty's files, old and new, and the R code around them."""

import warnings

import pytest

import grewrite as gw
from tests.support.command import grewrite
from tests.support.reading import assert_read_as, assert_refused


@pytest.mark.parametrize(
    ("name", "text", "model"),
    [
        (
            "m.R",
            'g <- dagitty("dag { u -> a -> b }")\nlatents(g) <- c("u")\nexposures(g) = \'a\'\nplot(g)',
            "u -> a -> b; latent u; exposure a",
        ),
        ("m.R", "g <- dagitty('x -> y; u [latent]')", "x -> y; u ~ 1; latent u"),
        ("m.dagitty", "x -> y\n", "x -> y"),
        ("m.dagitty", "dag { a <-> b [beta=-0.3] }", "a ~~ -0.3*b; a ~~ 1.3*a; b ~~ 1.3*b"),
        (
            "m.txt",
            "X E @0,0\nB%20P U @1,1\nZ A\n\nB%20P X @0.5,2 Z\n",
            '"B P" -> {X, Z}; exposure X; latent "B P"; adjusted Z',
        ),
        (
            "m.dag",
            'dagify(y ~ x, x ~~ u, latent = c("u"), labels = c(x = "X"), coords = list(x = c(x = 1), y = c(x = -2)))',
            "x -> y; x <-> u; latent u",
        ),
        ("m.dagitty", "dag { graph" + " " * 20 + '[bb="0,0,1,1"] a -> b }', "a -> b"),
    ],
)
def test_what_is_read(folder, name, text, model):
    assert_read_as(folder(name, text), model)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.dagitty", "dag { x-1 -> y }", "quotes"),
        ("m.R", 'g <- dagitty("dag { u -> a }")\nlatents(g) <- hidden', "m.R:2"),
        ("m.dagitty", "dag { a -> b }\nb -> c", "outside"),
        ("m.dagitty", 'g <- dagitty(paste("dag {", "x -> y", "}"))', "from pieces"),
        ("m.dagitty", 'g <- dagitty("dag{u->y}")\nh <- g\nlatents(h) <- "u"', "cannot tell what `latents` sets"),
        ("m.dagitty", "dag { a [eps=1e9999999] }", "must be a finite number"),
    ],
)
def test_what_is_refused(folder, name, text, words):
    assert_refused(folder(name, text), words)


def test_dagitty_keeps_roles_positions_and_coefficients():
    text = 'dag { "x 1" [e,pos="-1,2"] y [target] u [unobserved] s [s] z [adjusted] "x 1" -> y [beta=-.5] u -> s -> z }'
    graph = gw.model(text)
    assert graph.roles == {
        "latent": ("u",),
        "selected": ("s",),
        "exposure": ("x 1",),
        "outcome": ("y",),
        "adjusted": ("z",),
    }
    assert (graph.details.positions, graph.details.coefficients) == ({"x 1": (-1, 2)}, {("x 1", "->", "y"): -0.5})


def test_several_graphs_are_several_models(folder):
    name = folder("two.dag", "Figure 1\ndag { a -> b }\nFigure 2\npdag second { a -- b }")
    with pytest.warns(gw.GrewriteWarning, match="holds 2 models"):
        models = gw.load_all(name)
    assert {key: graph.kind for key, graph in models.items()} == {"two_1": "dag", "second": "pdag"}
    assert grewrite(name, "-e", "assert equivalent two_1, second").status == 0


def test_a_script_with_a_pasted_graph_is_a_script(folder):
    assert "a <-> b" in grewrite(folder("m.dag", "dag { a -> b }\ncov")).out
    assert "no query `cvo`" in grewrite(folder("m.dag", "dag { a -> b }\ncvo")).err


def test_roles_go_to_the_graph_that_is_named(folder):
    text = 'g <- dagitty("dag{x[latent] u->x}")\nh <- dagitty("dag{u->y}")\nlatents(g) <- "u"'
    with warnings.catch_warnings(action="ignore"):
        first, second = gw.load_all(folder("m.dagitty", text)).values()
    assert (first.details.latent, second.details.latent) == (("u",), ())


def test_reserved_names_and_variances_are_written_as_dagitty_needs_them():
    text = gw.model("node -> node_ -> graph; a ~~ 0.3*b").to_text("dagitty")
    assert 'node__ [label="node"]' in text and 'a [eps="0.7"]' in text
