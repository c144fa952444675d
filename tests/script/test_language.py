"""The script language: what each form means, and what each mistake is told."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.syntax import plain
from tests.support.command import objects, script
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


@pytest.mark.parametrize(
    "question", ["dsep a, c | b", "a _||_ c | b", "a_||_c|b", "a ⊥ c | b", "{a} ⫫ c, d | b", "pa(b) _||_ all - a | b"]
)
def test_ways_to_ask_for_separation(question):
    assert gw.run(f"a -> b -> c -> d; {question}") == [True]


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


def test_a_result_can_be_added_to():
    assert "b -> z" in script("a -> b; let h = chain mrg a, b; use h; b -> z; show").out
    informed = gw.run("a -> b -> c; let e = essential; use e; a -> b; meek; matrix e; dsep a, c")
    assert (informed[0], informed[2]) == (gw.model("a -> b -> c"), False)


def test_results_as_models():
    text = "a -> b -> c -> d; let g = cov | b; use g; dsep a, c; let h = con a, c; show h; use main; dsep a, c"
    first, second, third = gw.run(text)
    assert (first, second.given, third) == (True, ("b",), False)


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


def test_the_kind_of_a_users_result():
    rules = "a -> b; transform t(S | C) { apply reg(S, C) }; transform both() { once { r: i -> j => j -> i } }; "
    assert [graph.kind for graph in gw.run(rules + "t b | a; both")] == ["regression", "derived"]
    assert gw.model(gw.run(rules + "both")[0].to_text()).edge_count == 2
    assert "cycle" in script(rules + "let g = both; use g; dsep a, b").err


NAMES = st.sampled_from(["a", "b1", "c.d", "_x", "cov", "let", "7", "all", "dag", '"x ~ y"', '"1"', "e5"])
LINES = st.one_of(
    st.builds("{} {} {}".format, NAMES, st.sampled_from(["->", "<->", "--", "~", "<-"]), NAMES),
    st.builds("{}~{}+ {}".format, NAMES, NAMES, NAMES),
    st.builds(
        "{} ~ {}".format,
        NAMES,
        st.sampled_from(
            ["1", "b1 +", "2*a", "a # c", "1 + a", "-1.5e-3*a - 2*b1", "0*a + -3 * e5", "a - b1", "a 2*b1"]
        ),
    ),
    st.builds("{} -> {} -> z".format, NAMES, NAMES),
)


@settings(max_examples=500)
@given(st.lists(st.tuples(LINES, st.sampled_from(["\n", ";", " \n\n", " ; "])), max_size=4))
def test_the_bulk_reader_agrees_with_the_grammar(lines):
    compare_with_the_grammar("".join(map("".join, lines)))


@given(
    st.lists(
        NAMES | st.sampled_from(["->", "<->", "\n", "\n", "\n", "[e]", "= 1", "{ k\nl -> m\n}", "[\npos\n='1'\n]"]),
        max_size=9,
    )
)
@settings(max_examples=500)
def test_the_bulk_reader_agrees_with_dagittys_grammar(parts):
    compare_with_the_grammar("dag {\n" + " ".join(parts).replace(" \n ", "\n") + "\n}")


def compare_with_the_grammar(text):
    outcomes = []
    for least in (0, 10**9):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(plain, "WORTHWHILE", least)
            try:
                graph = gw.model(text)
                outcomes.append((graph.nodes, edge_set(graph), graph.details))
            except gw.GrewriteError:
                outcomes.append("refused")
    assert outcomes[0] == outcomes[1]
