"""What is saved comes back equal, and with the same answers."""

import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.formats import saved
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.kinds import UNSTATED
from grewrite.queries.library import PUBLIC
from grewrite.testing import mixed_graphs
from tests.support.data import SURVEY_FRAME
from tests.support.samples import graphs_of_every_kind

AWKWARD = ["NA", "007", "1e3", "all", "node", "graph", "from", "to", "a b", " a", "=1+1", "'-x", '"', "\\", "a\\", "a\nb", "a\r", "&amp;", "<b>", "#", "a:b", ".", "_", "x,y", "x;y", "{", "dag {", "sep=;"]  # fmt: skip
NAMES = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=4)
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


@pytest.mark.parametrize("name", ["dag", "essential", "mag", "pag"])
def test_pcalg_keeps_the_graph(name):
    assert gw.model(GRAPHS[name].to_text("pcalg"), "pcalg") == GRAPHS[name]
