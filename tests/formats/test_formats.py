"""Readers, writers and pictures."""

import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.syntax import plain
from grewrite.testing import mixed_graphs
from tests.support.command import grewrite, script
from tests.support.oracles import edge_set
from tests.support.samples import SAMPLES

AWKWARD = ["NA", "007", "1e3", "all", "node", "graph", "from", "to", "a b", " a", "=1+1", "'-x", '"', "\\", "a\\", "a\nb", "a\r", "&amp;", "<b>", "#", "a:b", ".", "_", "x,y", "x;y", "{", "dag {", "sep=;"]  # fmt: skip
NAMES = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=4)


@st.composite
def dressed_graphs(draw):
    """With any names, and with roles, numbers and positions."""
    graph = draw(mixed_graphs(1, 5))
    labels = draw(st.lists(NAMES, min_size=len(graph.nodes), max_size=len(graph.nodes), unique=True))
    name, number = dict(zip(graph.nodes, labels, strict=True)), st.sampled_from([0.5, -2.0, 1e-7, 1 / 3])
    edges = {
        (name[a], mark, name[b]): draw(st.none() | number) if mark != "--" else None for a, mark, b in graph.edges()
    }
    dressed = gw.Graph.from_edges(edges, labels, variances={labels[0]: 2.5}, latent=labels[1:2], exposure=labels[2:3])
    return dressed.with_details(positions={labels[-1]: (0.25, -1.5)}, kind=draw(st.sampled_from([None, "summary"])))


@pytest.mark.parametrize("format", ["dag", "json", "dagitty", "dot", "csv", "tsv", "ggm", "marchetti"])
@given(graph=dressed_graphs())
@settings(max_examples=120)
def test_what_is_written_comes_back_equal(format, graph):
    back = gw.model(graph.to_text(format), format)
    assert back == graph
    if format in ("dag", "json", "dagitty", "dot"):
        assert (back.nodes, back.details) == (graph.nodes, graph.details)
    if format in ("csv", "tsv"):
        assert sorted(back.details.coefficients.values()) == sorted(graph.details.coefficients.values())


@pytest.mark.parametrize("extension", ["dag", "json", "dagitty", "dot", "csv"])
@pytest.mark.parametrize("name", AWKWARD)
def test_a_saved_file_is_told_by_its_name(tmp_path, extension, name):
    graph = gw.Graph.from_edges([(name, "y")], ["lone"])
    graph.save(tmp_path / f"m.{extension}")
    assert gw.load(tmp_path / f"m.{extension}") == graph


def test_a_result_keeps_its_kind_and_conditioning_set():
    result = gw.model("a -> b -> c <- d; e -> d").chain("amp", ["a", ["b", "d"]], given="c")
    assert gw.model(result.to_text("json")).details == result.details
    assert all(gw.model(result.to_text(format), format).kind == "amp" for format in ("dag", "dagitty", "dot"))


def test_version_1_of_the_json_format_still_opens():
    graph = gw.load(Path(__file__).parents[1] / "data" / "version1.json")
    assert edge_set(graph) == edge_set("X -> Y, U -> Y, X <-> U")
    assert (graph.kind, graph.given, graph.roles) == ("summary", ("Z",), {"latent": ("U",), "outcome": ("Y",)})
    assert (graph.details.coefficients, graph.details.positions) == ({("X", "->", "Y"): 0.5}, {"Y": (1, 2)})


@pytest.mark.parametrize(("name", "text", "edges", "isolated"), SAMPLES, ids=[sample[0] for sample in SAMPLES])
@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n"], ids=["plain", "windows"]
)
def test_readers(folder, name, text, edges, isolated, saved):
    with warnings.catch_warnings(action="ignore"):
        graph = gw.load(folder(name, saved(text)))
    assert edge_set(graph) == edge_set(edges)
    assert set(graph.nodes) == {end for edge in edge_set(edges) for end in edge[::2]} | set(isolated.split())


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


def test_lavaan_says_which_covariances_it_added(folder):
    assert "`x1 ~~ x2`, `y1 ~~ y2`" in grewrite(folder("m.lav", "y1 + y2 ~ x1 + x2")).err


@pytest.mark.parametrize(
    ("text", "format", "edges"),
    [
        (",a,b\na,0,0\nb,1,0", "transposed", "a -> b"),
        (",a,b\na,1,0\nb,1,1", "transposed", "a -> b"),
        (",a,b\na,0,2\nb,0,0", "weights", "a -> b"),
        (",B,A\na,1,0\nb,0,0", "ggm", "a -> b"),
        (",a,A\nA,1,0\na,0,0", "ggm", "A -> a"),
        ("a b 0.5\nb c 2", "edges", "a -> b, b -> c"),
        ("a b {}\nb c {}", "edges", "a -> b, b -> c"),
        ("a,b,<->", "edges", "a <-> b"),
        ("from,to\n```,b", "csv", "``` -> b"),
        ("a,->,b", "edges", "a -> b"),
        ("``` csv \na,b\n``` \n", "edges", "a -> b"),
        ("a,b\nb,c", "edges", "a -> b, b -> c"),
    ],
)
def test_the_user_can_say_how_to_read_a_table(text, format, edges):
    graph = gw.model(text, format)
    assert edge_set(graph) == edge_set(edges)
    assert set(graph.nodes) == {end for edge in edge_set(edges) for end in edge[::2]}


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.lav", "level: 1\n y ~ x\nlevel: 2\n y ~ w", "level"),
        ("m.dot", "digraph { a -> b -> a }", "cycle"),
        ("m.dot", "digraph {\n a -> -> b }", "m.dot:2"),
        ("m.csv", "a,b\nb,c\nc,d", "header"),
        ("m.csv", "from,to\na,b\nb,c,d", "m.csv:3"),
        ("m.csv", ",a,b\na,0,0.5\nb,0,0", "as weights"),
        ("m.csv", ",a,b\na,0,NA\nb,0,0", "`NA` is not a number"),
        ("m.csv", ",a,b\na,0,1\nc,0,0", "`c` matches no column"),
        ("m.csv", ",a,b\na,1,0\nb,1,1", "as transposed"),
        ("m.csv", ",a,b\na,2,1\nb,0,0", "0 on the diagonal"),
        ("m.csv", "a,b,c\n0,NA,0\n0,0,1\n0,0,0", "`NA` is not a number"),
        ("m.csv", "from,to\na,b,0.5\nb,c,2", "3 cells"),
        ("m.dagitty", "dag { x-1 -> y }", "quotes"),
        ("m.csv", "", "empty"),
        ("m.txt", "[A][B|A:C]", "`C` is never declared"),
        ("m.bif", "variable a { }\nvariable b { }\nprobability ( a ) { }", "`b` has no"),
        ("m.json", '{"nodes": ["a"], "edges": [["a", "b"]]}', '"edges" has the wrong form'),
        ("m.json", '{"version": 3, "edges": []}', "newer"),
        ("m.json", "[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_by_name(folder, name, text, words):
    run = grewrite(folder(name, text))
    assert run.status == 2
    assert words in run.err


def test_a_data_frame_is_read_by_its_labels():
    frame = pd.DataFrame([[0, 0], [0, 1]], index=["b", "a"], columns=["a", "b"])
    assert gw.Graph.from_matrix(frame) == gw.Graph.from_matrix(frame, ["b", "a"]) == gw.model("a -> b")


def test_what_a_table_would_lose_or_misname_draws_a_note(folder):
    assert "loses `latent`" in script('u -> a; latent u; show > "m.csv" as ggm').err
    assert "`2` and `2.0`" in grewrite(folder("p.csv", "from,to\n1,2.0\n2,3.0\n3,\n")).err
    assert "`NA` is read as" in grewrite(folder("r.csv", '"from","to"\n"a",NA\n')).err


def test_long_runs_in_dot_mean_what_the_parser_makes_of_them(monkeypatch):
    lines = "".join(f'  a{n} -> "b {n}"{";" * (n % 2)}\n  c{n}\n' for n in range(20))
    text = f"digraph {{\n{lines}  edge [dir=both];\n{lines} x\n -> y; /*;\n p -> q\n*/ {{ node [latent=1]\n u\n v\n}} -> w }}"
    expected = gw.model(text, "dot")
    monkeypatch.setattr(plain, "WORTHWHILE", 20)
    found = gw.model(text, "dot")
    assert (found, found.nodes, found.details) == (expected, expected.nodes, expected.details)


def test_numpy_and_networkx():
    graph = gw.model("a -> b; a <-> b; c -- d; e ~ 0.5*a; latent a")
    assert graph.adjacency_matrix()["a", "b"] == 101
    assert graph.adjacency_matrix("marchetti")["a", "b"] == 3
    assert gw.Graph.from_matrix(graph.adjacency_matrix()) == graph
    assert list(gw.Graph.from_matrix(np.array([[0, 1], [0, 0]])).edges()) == [(0, "->", 1)]
    for each in (graph, graph.cov(), gw.model("a -> b")):
        back = gw.Graph.from_networkx(each.to_networkx())
        assert (back, back.details) == (each, each.details)


HOSTILE = [
    '<script>alert("x")</script>',
    "\\N & &lt; \\",
    '"]; x -> y [',
    "=cmd|' /C calc'!A0",
    "}\\input{/etc/passwd}%$",
]


def test_a_name_stays_text_in_every_picture():
    graph = gw.Graph.from_edges((name, "y") for name in HOSTILE)
    svg = ElementTree.fromstring(graph.to_text("svg"))
    assert " ".join(text.text for text in svg.iter("{http://www.w3.org/2000/svg}text")) == " ".join(graph.nodes)
    assert not set("<&\\|") & set(graph.to_text("mermaid"))
    assert graph.to_text("mermaid").count('"') == 2 * len(graph.nodes)
    assert r"\}\textbackslash{}input\{/etc/passwd\}\%\$" in graph.to_text("tikz")
    assert "\n\"'=cmd" in graph.to_text("csv")


def test_pictures_mark_blocks_and_induced_edges(folder):
    model = "x -> y <- u -> w <- z; latent u; "
    assert script(model + 'chain mrg {x, z}, {y, w} > "p.svg"; show > "p.png"; show > "p.pdf"').status == 0
    svg = Path("p.svg").read_text()
    assert (svg.count('class="cluster"'), svg.count('stroke="#c0392b" stroke-width="1.6" stroke-dasharray')) == (2, 1)
    assert (Path("p.png").read_bytes()[1:4], Path("p.pdf").read_bytes()[1:4]) == (b"PNG", b"PDF")


def test_pictures_use_stored_positions():
    svg = ElementTree.fromstring(
        gw.model("a -> b -> c; position a = 2, 0; position b = 1, 1; position c = 0, 0").to_text("svg")
    )
    a, b, c = ((float(t.get("x")), float(t.get("y"))) for t in svg.iter("{http://www.w3.org/2000/svg}text"))
    assert a[0] > b[0] > c[0]
    assert a[1] == c[1] < b[1]


def test_without_the_plot_extra_the_message_says_what_to_install(folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    assert "pip install pygraphviz" in script('a -> b; show > "p.svg"').err
