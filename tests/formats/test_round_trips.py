"""What is saved comes back with the same answers, and no file is lost."""

import gzip
import subprocess
import warnings
from pathlib import Path

import pandas as pd
import pytest

import grewrite as gw
from grewrite.formats import saved
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.kinds import UNSTATED
from grewrite.queries.library import PUBLIC
from tests.support.command import COMMAND, grewrite, script
from tests.support.data import SURVEY_FRAME
from tests.support.samples import graphs_of_every_kind

GRAPHS = graphs_of_every_kind() | {
    "conditional": gw.model("X -> M -> Y <- W").cov(["X", "Y", "W"], "M"),
    "without numbers": gw.model("a ~~ 2*a; b ~ 1*a").admg("b"),
    "fitted lines": gw.model("a1 -- a2 -- a3 -> y").fit(SURVEY_FRAME).graph,
    "dressed": gw.model(
        "f =~ a + b + c; y ~ 0.5*f + 2*x; x ~~ 0.3*w; x ~~ 2*x; equal f -> b, f -> c; fixed y ~~ 3*y; fact near(a, y)\n"
        "exposure x; outcome y; adjusted w; categorical w; position x = 1, 2"
    ),
}
OF_THE_WHOLE = ("kind", "source", "given", "blocks", "has_numbers")
QUERIES = ["show", "independences", "classify", "numeric cov", *(name for name in PUBLIC if name != "complete")]


def answers(graph):
    found = []
    for query in (*QUERIES, f"adjust {graph.nodes[0]}, {graph.nodes[-1]}"):
        try:
            answer = graph.query(query)
            found.append(
                (answer, details(answer)["kind"], answer.given) if isinstance(answer, gw.Graph) else sorted(str(answer))
            )
        except gw.GrewriteError as error:
            found.append(type(error))
    return found


def details(graph):
    """In any order, and without a kind that the edges tell."""
    found = saved.details_of(graph) | {"kind": None if graph.kind in UNSTATED else graph.kind}
    return {
        key: sorted(sorted(str(item)) for item in value) if isinstance(value, list) else value
        for key, value in found.items()
    }


def copies(graph):
    has_lavaans_edges = all(mark in ("->", "<->") for _, mark, _ in graph.edges())
    for format in ("json", "dag", "dagitty", "dot", "graphml", "csv", "tsv", *["lavaan"][:has_lavaans_edges]):
        with warnings.catch_warnings(action="error"):
            yield format, gw.model(graph.to_text(format), format)


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_each_format_with_room_keeps_everything(graph):
    for format, back in copies(graph):
        assert back == graph, format
        if format == "lavaan" and graph.details.latent:  # whose scales are then spelled out
            assert (back.roles, back.details.equal) == (graph.roles, graph.details.equal)
        else:
            assert details(back) == details(graph), format


@pytest.mark.exhaustive
@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_each_query_gives_the_same_answer_after_a_round_trip(graph):
    """In the same order of the nodes, on which the choice among equally good answers depends."""
    expected = answers(graph)
    for format, back in copies(graph):
        builder = GraphBuilder()
        builder.nodes(graph.nodes)
        builder.include(back)
        builder.kind = "derived"
        copy = builder.build(gw.Graph).with_details(**{key: getattr(back.details, key) for key in OF_THE_WHOLE})
        assert answers(copy) == expected, format


@pytest.mark.parametrize(
    "text",
    [
        "f =~ a1 + a2 + a3; g =~ b1 + b2 + b3; f ~~ 0*g; equal f -> a2, g -> b2",
        "f -> {a1, a2, a3}; latent f; x ~ z + f; m ~ z; y ~ 1",
    ],
)
def test_lavaan_keeps_the_fit(text):
    model = gw.model(text)
    assert gw.model(model.to_text("lavaan"), "lavaan").fit(SURVEY_FRAME).aic == pytest.approx(
        model.fit(SURVEY_FRAME).aic
    )


@pytest.mark.parametrize("name", ["dag", "essential", "mag", "pag"])
def test_pcalg_keeps_the_graph(name):
    assert gw.model(GRAPHS[name].to_text("pcalg"), "pcalg") == GRAPHS[name]


def test_details_do_not_bring_back_what_was_edited_out():
    with pytest.raises(gw.GrewriteError, match="no longer has"):
        gw.model(gw.model("y ~ 2*x + 3*z").to_text("lavaan").replace(" + z", ""), "lavaan")


def test_what_we_write_suits_its_own_tool():
    text = gw.model("node -> node_ -> graph; a ~~ 0.3*b").to_text("dagitty")
    assert 'node__ [label="node"]' in text and 'a [eps="0.7"]' in text
    assert r"{\ensuremath{\alpha}\ensuremath{_1}}" in gw.model("α₁ -> b").to_text("tikz")


def test_converting_runs_no_output(folder):
    folder("notes.txt", "mine")
    assert "a,b" in grewrite(folder("m.dag", 'a -> b; show > "notes.txt"'), "--format", "csv").out
    assert Path("notes.txt").read_text() == "mine"


def test_standard_streams_are_never_replaced(folder):
    with open(folder("out.txt", "before\n"), "a") as out:
        subprocess.run([*COMMAND, "-e", 'a -> b; show a; show > "/dev/stdout" as csv; show b'], stdout=out, check=True)
    assert Path("out.txt").read_text() == "before\n{a}\nfrom,to,type\na,b,directed\n\n{b}\n"
    with open(folder("m.dag", "a -> b # mine\n")) as model:
        run = subprocess.run([*COMMAND, "-", "-e", 'cov > "m.dag"'], stdin=model, capture_output=True)
    assert (run.returncode, Path("m.dag").read_text()) == (2, "a -> b # mine\n")


def test_a_packed_file_counts_as_it_unpacks(folder, monkeypatch):
    assert gw.load(folder("m.csv.gz", gzip.compress(b"from,to\na,b\n"))) == gw.model("a -> b")
    assert "cannot unpack" in grewrite(folder("cut.dot.gz", gzip.compress(b"digraph { a -> b }")[:-9])).err
    monkeypatch.setenv("GREWRITE_MAX_FILE_MB", "1")
    assert "GREWRITE_MAX_FILE_MB" in grewrite(folder("m.dag.gz", gzip.compress(b" " * 9_000_000))).err


def test_listings_are_tables(folder):
    model = '"=a|b" -> m -> y; w -> {m, y}; '
    assert script(model + "independences", "--format", "csv").out.splitlines()[-1] == '"\'=a|b",w,'
    assert r'| "=a\|b" -\> m -\> y | true | true |' in script(model + 'paths "=a|b", y', "--format", "markdown").out
    assert "{}w \\\\" in script(model + "adjust m, y", "--format", "latex").out
    assert script("a -> b; independences", "--format", "csv").out == "a,b,given\n"
    graph = gw.model("z -> x -> y <- m <- x")
    results = (
        graph.fit(SURVEY_FRAME),
        graph.test(SURVEY_FRAME),
        graph.paths("x", "y"),
        graph.instruments("x", "y"),
        graph.adjust("x", "y"),
    )
    assert [len(pd.DataFrame(result.records())) for result in results] == [8, 2, 2, 1, 1]
