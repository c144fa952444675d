"""What each mistake in a script is told, and where."""

import pytest

import grewrite as gw
from tests.support.command import script

RULE = "transform t(S) {{ stage {{ r: {} }} }}".format


@pytest.mark.parametrize(
    ("text", "underlined", "words"),
    [
        ("Y ~ a*X", "a*X", "lavaan"),
        ("Y ~ log(X)", "(", '"log(X)"'),
        ("Y ~ .", ".", "list the parents"),
        ("Y ~ X - Z", "Z", "removes a term"),
        ("Y ~ 10", "10", "quote"),
        ("a -> b-c", "-", '"b-c"'),
        ("a ~ b b", "b", '"b b"'),
        ('a -> "b', '"', "never closed"),
        ("a → b", "→", "`->`"),
        ("Y ~ X\n + U", "+", "end of the line before"),
        ("a -> b; cov {a, b", "{", "never closed"),
        ("a -> b\nb -> c\nc -> a\nd -> e", "c -> a", "a -> b -> c -> a"),
        ("a ~ a", "a ~ a", "cycle"),
        ("a <-> a", "a <-> a", "itself"),
        ("Y ~ 1*X; Y ~ 2*X", "Y ~ 2*X", "two values"),
        ("F =~ a; G =~ b", "G =~ b", "F ~~ 0*G"),
        ("Y ~ U; latent u", "u", "did you mean `U`"),
        ("income ~ age; cov Income", "Income", "did you mean `income`"),
        ("a -> b; let a = b", "a", "both a set and a node"),
        ("a -> b; let S = b; S -> b", "S -> b", "both a set and a node"),
        ("a -> b; cov a, b | b", "b", "both asked about and conditioned on"),
        ("a -> b; dsep {a, b}, b", "b", "must not overlap"),
        ("a -> b; selected b; cov a, b", "b", "always conditioned on"),
        ("a -> b -> c; dsep a, b, c", "dsep a, b, c", "braces"),
        ("g <- DAG(y ~ x)", "(", "paste the call alone"),
        ("a -> b; dsep a, b given c", "given", "after a bar"),
        ("a _|_ b", "b", "`_||_`"),
        ("reg Y ~ X", "Y", "reg Y | X"),
        ("Y ~ (A + B)", "(", "no brackets"),
        ("a -> b; let S = c(a, b)", "c", "braces"),
        ("A --> B", ">", "the edges are"),
        ("a -> b; cpdag", "cpdag", "`essential`"),
        ("a -> b -> c; a <-> c; use main as mag", "use main as mag", "its descendant"),
        ("a -> b <- c; let g = mag | b; use g; b -> z", "b -> z", "conditional on `b`"),
        ("a -> b; let g = mag; classify g", "classify g", "`use g`"),
        ("a -> b; cvo", "cvo", "did you mean"),
        ("a -> b; moral | a", "a", "nothing after a bar"),
        ("a -> b; selected b; admg", "admg", "`drop selected`"),
        ("a -> b; do", "do", "needs the nodes"),
        ("a -> b; use mian", "mian", "did you mean `main`"),
        ("a -> b; chain lfw a, b", "lfw", "`lwf`"),
        ("a -> b; assert cov", "cov", "no verdict"),
        ("a -> b -- c; cov", "cov", "`ribbonless`"),
        ("a -> b; let g = reg b | a; use g; dsep a, b", "dsep a, b", "regression"),
        ("a -> b -- c; use main as lwf; cov", "cov", "LWF"),
        ("a -> b -- c -- a; use main as amp", "use main as amp", "not an AMP chain graph"),
        ("a -> b; let g = essential; use g; mag", "mag", "essential"),
        ("a -> b; let g = mag; use g; identify a, b", "identify a, b", "maximal ancestral"),
        ("a -- b -- c -- d -- a; extend", "extend", "none exists"),
        ("a -> b -- c <- d; meek", "meek", "no DAG extends"),
        (RULE("i -> j => i -> k"), "k", "not bound"),
        (RULE("i -> j, not j -> k => i -- j"), "k", "not bound"),
        (RULE("i -> j, k not in S => i -- j"), "k", "not bound"),
        (RULE("i -> j, i != k => i -- j"), "k", "not bound"),
        (RULE("i -> j, i in s => i -- j"), "s", "did you mean `S`"),
        (RULE("i -> j => i *-> j"), "i *-> j", "a head cannot"),
        (RULE("i -> j, path(i, j) => paths(i, j)"), "path(i, j)", "did you mean `paths`"),
        (RULE("i -> j, p(i) => p(i, j)"), "p(i)", "2 places"),
        (RULE('"a" -> j => j -- j'), '"a"', "cannot name a node"),
        (RULE("i -> k and k -> j => i -> j"), "and", "commas"),
        (RULE("i -> j => not i -> j"), "i", "`drop`"),
        (RULE("i -> j => j in S"), "S", "`let`"),
        (RULE("i -> j, i in an(S) => i -- j"), "an(S)", "named sets only"),
        ("transform t() { stage { i -> j => i -- j } }", "->", "starts with its name"),
        ("transform t(S) { apply compleet(S, S) }", "compleet", "did you mean `complete`"),
        ("transform t(S) { apply complete(S) }", "apply complete(S)", "takes 2 sets"),
        ("transform t() { apply u() }; transform u() { apply t() }", "t", "recurse"),
        ("transform s() { return nodes all }; transform t() { apply s(); apply meek() }", "s", "returns nodes"),
        ("transform why() { }", "why", "a word of the language"),
        ("transform t() { return on all; apply meek() }", "apply meek()", "follow `return`"),
        (
            "transform t() { stage { flip: i -> j => drop i -> j, j -> i } }; a -> b; t",
            "flip: i -> j => drop i -> j, j -> i",
            "`flip`",
        ),
    ],
)
def test_mistakes(text, underlined, words):
    with pytest.raises(gw.GrewriteError) as caught:
        gw.run(text)
    assert caught.value.span.text == underlined
    assert words in str(caught.value)


def test_an_error_shows_its_line_with_the_place_underlined():
    assert script("年齢 ~ age\ncov 年齢, Age").err == (
        "error: there is no node or set `Age`\n"
        " --> <-e>:2:9\n"
        "2 | cov 年齢, Age\n"
        "  |           ^^^\n"
        "help: did you mean `age`?\n"
    )


def test_a_long_line_is_clipped_and_controls_are_spelled_out():
    error = script("y ~ " + " + ".join(f"x{n}" for n in range(5000)) + ' + "\x1b[2J" ?').err
    assert len(error) < 500
    assert "\x1b" not in error
    assert "\x1b" not in script('"\x1b[2J" -> b; cov; independences; matrix; trace cov').out


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ("i -> j => seen(i, j)", "the relation `seen` is derived but never read"),
        ("i -> kk, k -> j => i -> j", "shares no variable"),
        ("i -> _, _ -> j => i -- j", "the same node"),
        ("i -> j, not p(j, i) => p(i, j)", "negated while it still grows"),
        ("p(i, j) => i -- j } ; once { s: i -> j => p(i, j)", "`p` is always empty here"),
    ],
)
def test_doubtful_rules_draw_a_warning(rules, words):
    run = script(RULE(rules))
    assert (run.status, run.err.count("warning:")) == (0, 1)
    assert words in run.err
