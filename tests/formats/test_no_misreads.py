"""Each part of a file is understood, is known to carry no structure, or is an error that says where."""

import warnings

import pandas as pd
import pytest

import grewrite as gw
from tests.support.command import grewrite

GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="k" for="node" attr.name="name" attr.type="string"/>{}</graphml>'
NAMED = '<graph edgedefault="directed"><node id="n0"><data key="k">é</data></node><node id="n1"><data key="k">b</data></node><edge source="n0" target="n1"/></graph>'


@pytest.mark.parametrize(
    ("name", "format", "text", "model"),
    [
        ("m.csv", "pcalg", ",a,b,c\na,0,2,0\nb,3,0,2\nc,0,3,0", "a -> b -> c; kind mag"),
        ("m.csv", "pcalg", ",a,b,c\na,0,1,0\nb,1,0,0\nc,0,1,0", "a -- b -> c; kind pdag"),
        ("m.csv", "marchetti", ",a,b\na,0,3\nb,2,0", "a -> b; a <-> b"),
        ("m.csv", None, ",a,b\na,0,2\nb,1,0", "a o-> b"),
        ("m.csv", None, ",a,b,c\na,0,-1,0\nb,-1,0,-1\nc,0,1,0", "a -- b -> c; kind pdag"),
        ("m.csv", "causallearn", ",a,b\na,0,2\nb,1,0", "a o-> b"),
        ("m.csv", "lingam", ",a,b\na,0,0\nb,0.5,0", "b ~ 0.5*a"),
        ("m.csv", None, "to\\from,a,b,c\na,0,0,0\nb,1,0,0\nc,0,0,0", "a -> b; c ~ 1"),
        ("m.csv", "arcs", "from,to\na,b\nb,a\nb,c", "a -- b -> c; kind pdag"),
        ("m.csv", None, 'from,to\n"# kids",y\n# a remark, in prose\nx,y', '"# kids" -> y <- x'),
        ("m.csv", None, "from,to,how\n" + "a,b,\n" * 80 + "x,z,Bidirected", "a -> b; x <-> z"),
        ("m.csv", None, "from,to\ncaf\u00e9,x\ny,cafe\u0301", "y -> café -> x"),
        ("m.csv", None, "from,to\nprice,Total\nTotal,tax", "price -> Total -> tax"),
        (
            "m.dot",
            None,
            'digraph { node [latent=true]; edge [dir=both]; x [latent=""]; u -> x [dir=""] }',
            "u -> x; latent u",
        ),
        ("m.dot", None, "strict digraph { a -> b; a -> b [dir=both] }", "a <-> b"),
        (
            "m.dot",
            None,
            'Digraph { a, b -> c:n; subgraph s { e } c -> subgraph s { f } -> "g" + "h"; x [label=<<b>x</b>>]; x->-2 }',
            '{a, b} -> c -> {e, f} -> gh; x -> "-2"',
        ),
        ("m.dot", None, 'digraph { 0 [name=age, label="a"]; 1 [name=b]; 0 -> 1 }', "age -> b"),
        ("m.dot", None, "digraph { 0 [label=a]; 1 [label=a]; 0 -> 1 }", "0 -> 1"),
        (
            "m.gml",
            None,
            'graph [ directed 1 node [ id 0 label "é" ] node [ id 1 label "b" ] edge [ source 0 target 1 ] ]',
            "é -> b",
        ),
        ("m.graphml", None, GRAPHML.format(NAMED), "é -> b"),
        (
            "m.R",
            None,
            'g <- dagitty("dag { u -> a -> b }")\nlatents(g) <- c("u")\nexposures(g) = \'a\'\nplot(g)',
            "u -> a -> b; latent u; exposure a",
        ),
        ("m.R", None, "g <- dagitty('x -> y; u [latent]')", "x -> y; u ~ 1; latent u"),
        ("m.dagitty", None, "x -> y\n", "x -> y"),
        ("m.dagitty", None, "dag { a <-> b [beta=-0.3] }", "a ~~ -0.3*b; a ~~ 1.3*a; b ~~ 1.3*b"),
        (
            "m.txt",
            None,
            "X E @0,0\nB%20P U @1,1\nZ A\n\nB%20P X @0.5,2 Z\n",
            '"B P" -> {X, Z}; exposure X; latent "B P"; adjusted Z',
        ),
        (
            "m.dag",
            None,
            'dagify(y ~ x, x ~~ u, latent = c("u"), labels = c(x = "X"), coords = list(x = c(x = 1), y = c(x = -2)))',
            "x -> y; x <-> u; latent u",
        ),
        (
            "m.txt",
            None,
            "Graph Nodes:\nb;b p;a\n\nGraph Edges:\n1. a --> b p dd nl\n2. a --> b [a --> b]:0.9",
            'a -> {b, "b p"}',
        ),
        ("m.lav", None, "y1 +\n y2 \u02dc x", "x -> {y1, y2}; y1 <-> y2"),
        ("m.lav", None, "y ~ (1/2)*x + -2*z\nx ~~ 0*z", "y ~ 0.5*x - 2*z"),
        ("m.lav", None, "c <~ z\nf =~ a\ny ~ c + f", "z -> c -> y <- f -> a; c <-> f; latent c, f"),
        ("m.lav", None, "y ~ a + 0*a:b", "a -> y"),
    ],
)
def test_what_is_read(folder, name, format, text, model):
    with warnings.catch_warnings(action="ignore"):
        graph, expected = gw.load(folder(name, text), format), gw.model(model)
    assert (graph, graph.kind) == (expected, expected.kind)
    assert {role: set(nodes) for role, nodes in graph.roles.items()} == {
        role: set(nodes) for role, nodes in expected.roles.items()
    }
    assert (graph.details.coefficients, graph.details.variances) == (
        expected.details.coefficients,
        expected.details.variances,
    )


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.csv", ",a,b\na,0,2\nb,3,0", "`as pcalg`"),
        ("m.csv", 'from,to,note\na,b,"see\nb,c,ok', "m.csv:2"),
        ("m.csv", "from,to\n# of kids,y\nx,y", "either a comment"),
        ("m.csv", "from,to\nx,y\n#a,b", "m.csv:3"),
        ("m.csv", "from,to,weight\na,b,1\nb,c,2\nTotal,,3", "totals"),
        ("m.csv", ",a,b,Total\na,0,1,1\nb,0,0,0\nTotal,0,1,0", "totals"),
        ("m.csv", ",a,b\na,0,1\nb,0,0\nTotal,0,1", "totals"),
        ("m.csv", "from,to,directed\na,b,TRUE\nb,c,FALSE", "says how edges are directed"),
        ("m.csv", "from,to\na,b\nb,a", "as arcs"),
        ("m.csv", "a,b\nfrom,to\nb,c", "above the header"),
        ("m.csv", "from to weight\na    b  1\nc       2\nd    e  3\nf    g  4", "does not say which"),
        ("m.dot", "digraph { a -- b }", "dir=none"),
        ("m.dot", "digraph {\n a -> b [dir=sideways] }", "m.dot:2"),
        ("m.dot", "digraph { a -> b", "never closed"),
        ("m.graphml", '<!DOCTYPE g [<!ENTITY a "b">]>' + GRAPHML.format(NAMED), "entities"),
        ("m.graphml", GRAPHML.format(NAMED * 2), "several graphs"),
        ("m.gml", "graph [\n node [ id 0 ] ] ]", "m.gml:2"),
        ("m.R", 'g <- dagitty("dag { u -> a }")\nlatents(g) <- hidden', "m.R:2"),
        ("m.dagitty", "dag { a -> b }\nb -> c", "outside"),
        ("m.txt", "Graph Nodes:\nb;a\n\nGraph Edges:\n1. a --> b p", "`b p` is not under"),
        ("m.lav", "y ~ 0.3*x - 0.5*z", "m.lav:1"),
        ("m.lav", "y ~ x\nz\nw ~ y", "m.lav:2"),
        ("m.lav", "y ~ pi(2)*x", "modifier"),
        ("m.rds", "x", "R's own data"),
        ("m.net", "net { }", "do not read"),
    ],
)
def test_what_is_refused(folder, name, text, words):
    run = grewrite(folder(name, text))
    assert run.status == 2 and words in run.err


def test_several_lavaan_models_are_several_models(folder):
    with pytest.warns(gw.GrewriteWarning, match="holds 2 models"):
        models = gw.load_all(folder("m.R", "one <- 'y ~ x'\nfit <- sem(one, d)\ntwo <- \"z ~ y # it's new\"\n"))
    assert models == {"one": gw.model("x -> y"), "two": gw.model("y -> z")}


def test_lavaans_advice_removes_one_covariance(folder):
    advice = grewrite(folder("m.lav", "y ~ a + b + c")).err.split("`")[-2]
    assert grewrite("m.lav", "-e", f"{advice}; assert a <-> c <-> b; assert not a <-> b").status == 0


def test_a_table_in_another_programs_file(folder):
    edges = pd.DataFrame({"from": [1, 2, 4], "to": [2, 3, None]})
    edges.to_excel("m.xlsx", index=False)
    edges.to_parquet("m.parquet")
    assert gw.load("m.xlsx") == gw.load("m.parquet") == gw.model("1 -> 2 -> 3; dag { 4 }")


TWO_FACTORS = "m <- 'F =~ a + b\\nG =~ c + d'\n"


@pytest.mark.filterwarnings("ignore::grewrite.GrewriteWarning")
@pytest.mark.parametrize(
    ("call", "are_joined", "markers"),
    [("cfa(m, d)", True, 2), ("cfa(model = m, orthogonal = TRUE, std.lv=T)", False, 0), ("lavaan(m, f(d))", False, 0)],
)
def test_the_call_changes_lavaans_defaults(folder, call, are_joined, markers):
    graph = gw.load(folder("m.lav", TWO_FACTORS + call))
    assert (("F", "<->", "G") in graph.edges(), len(graph.details.fixed)) == (are_joined, markers)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.lav", "m <- c('y ~ x', 'z ~ y')", "cannot tell what this R code makes"),
        ("m.lav", TWO_FACTORS + "cfa(m, d)\ncfa(m, d, orthogonal=TRUE)", "different models"),
        ("m.dagitty", 'g <- dagitty(paste("dag {", "x -> y", "}"))', "from pieces"),
        ("m.dagitty", 'g <- dagitty("dag{u->y}")\nh <- g\nlatents(h) <- "u"', "cannot tell what `latents` sets"),
        ("m.csv", "from,to,arrows\na,b,from", "says how edges are directed"),
    ],
)
def test_code_whose_result_is_unknown_is_refused(folder, name, text, words):
    run = grewrite(folder(name, text))
    assert run.status == 2 and words in run.err


def test_roles_go_to_the_graph_that_is_named(folder):
    text = 'g <- dagitty("dag{x[latent] u->x}")\nh <- dagitty("dag{u->y}")\nlatents(g) <- "u"'
    with warnings.catch_warnings(action="ignore"):
        first, second = gw.load_all(folder("m.dagitty", text)).values()
    assert (first.details.latent, second.details.latent) == (("u",), ())


def test_a_lone_indicator_has_no_error_unless_the_model_gives_it_one(folder):
    assert gw.load(folder("m.lav", "F =~ a")).details.fixed["a", "<->", "a"] == 0
    assert ("a", "<->", "a") not in gw.load(folder("m.lav", "F =~ a; a ~~ a")).details.fixed
    assert "a ~~ a\n" in gw.model("F =~ a").to_text("lavaan")
    assert gw.load(folder("m.lav", "C <~ a; y ~ C")).details.fixed["a", "->", "C"] == 1
