"""lavaan's syntax, its defaults, and the R code around it."""

import pytest

import grewrite as gw
from tests.support.command import grewrite
from tests.support.reading import assert_read_as, assert_refused

TWO_FACTORS = "m <- 'F =~ a + b\\nG =~ c + d'\n"


@pytest.mark.parametrize(
    ("text", "model"),
    [
        ("y1 +\n y2 \u02dc x", "x -> {y1, y2}; y1 <-> y2"),
        ("y ~ (1/2)*x + -2*z\nx ~~ 0*z", "y ~ 0.5*x - 2*z"),
        ("c <~ z\nf =~ a\ny ~ c + f", "z -> c -> y <- f -> a; c <-> f; latent c, f"),
        ("y ~ a + 0*a:b", "a -> y"),
    ],
)
def test_what_is_read(folder, text, model):
    assert_read_as(folder("m.lav", text), model)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("level: 1\n y ~ x\nlevel: 2\n y ~ w", "level"),
        ("y ~ 0.3*x - 0.5*z", "m.lav:1"),
        ("y ~ x\nz\nw ~ y", "m.lav:2"),
        ("y ~ pi(2)*x", "modifier"),
        ("m <- c('y ~ x', 'z ~ y')", "cannot tell what this R code makes"),
        (TWO_FACTORS + "cfa(m, d)\ncfa(m, d, orthogonal=TRUE)", "different models"),
        ("class: 1\n y ~ x", "several classes"),
    ],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.lav", text), words)


def test_lavaan_says_which_covariances_it_added(folder):
    assert "`x1 ~~ x2`, `y1 ~~ y2`" in grewrite(folder("m.lav", "y1 + y2 ~ x1 + x2")).err


def test_lavaans_advice_removes_one_covariance(folder):
    advice = grewrite(folder("m.lav", "y ~ a + b + c")).err.split("`")[-2]
    assert grewrite("m.lav", "-e", f"{advice}; assert a <-> c <-> b; assert not a <-> b").status == 0


def test_several_lavaan_models_are_several_models(folder):
    with pytest.warns(gw.GrewriteWarning, match="holds 2 models"):
        models = gw.load_all(folder("m.R", "one <- 'y ~ x'\nfit <- sem(one, d)\ntwo <- \"z ~ y # it's new\"\n"))
    assert models == {"one": gw.model("x -> y"), "two": gw.model("y -> z")}


@pytest.mark.filterwarnings("ignore::grewrite.GrewriteWarning")
@pytest.mark.parametrize(
    ("call", "are_joined", "markers"),
    [("cfa(m, d)", True, 2), ("cfa(model = m, orthogonal = TRUE, std.lv=T)", False, 0), ("lavaan(m, f(d))", False, 0)],
)
def test_the_call_changes_lavaans_defaults(folder, call, are_joined, markers):
    graph = gw.load(folder("m.lav", TWO_FACTORS + call))
    assert (("F", "<->", "G") in graph.edges(), len(graph.details.fixed)) == (are_joined, markers)


def test_a_lone_indicator_has_no_error_unless_the_model_gives_it_one(folder):
    assert gw.load(folder("m.lav", "F =~ a")).details.fixed["a", "<->", "a"] == 0
    assert ("a", "<->", "a") not in gw.load(folder("m.lav", "F =~ a; a ~~ a")).details.fixed
    assert "a ~~ a\n" in gw.model("F =~ a").to_text("lavaan")
    assert gw.load(folder("m.lav", "C <~ a; y ~ C")).details.fixed["a", "->", "C"] == 1
