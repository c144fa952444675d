"""The Python interface, where it differs from scripts."""

import doctest
import json
import pickle

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output

import grewrite as gw
from grewrite import closed_forms
from grewrite.queries import registry

GRAPH = gw.model("Y ~ X + U; X ~ Z + U")


def test_nodes_come_first_and_labels_keep_their_type():
    graph = gw.Graph.from_edges([("X", "Y"), ("X", "<->", 7), (np.int64(8), "<-", 7)], nodes=["Z"])
    assert graph.nodes == ("Z", "X", "Y", 7, 8)
    assert list(graph.edges()) == [("X", "->", "Y"), (7, "->", 8), ("X", "<->", 7)]
    assert graph.query("dsep Y, 8 | 7") is True


def test_a_string_is_one_node_and_any_iterable_is_a_set():
    graph = gw.model("ab -> a -> b")
    for given in ("a", ["a"], {"a"}, iter(["a"]), np.array(["a"]), {"a": 1}.keys()):
        assert graph.dsep("ab", "b", given) is True
    assert graph.cov("ab").nodes == ("ab",)
    assert graph.cov([]).nodes == ()
    assert graph.cov(["ab", "b", "b"], ["a", "a"]).given == ("a",)


def test_dsep_many():
    answers = GRAPH.dsep_many([("Z", "U", ["Y"]), ("Z", "U"), ({"Z"}, ["Y"], ("X", "U")), ("Z", "U", None)])
    assert (answers.dtype, answers.tolist()) == (np.bool_, [False, True, True, True])
    assert GRAPH.dsep_many([]).shape == (0,)


def test_the_edge_matrix_has_causes_in_its_columns():
    assert GRAPH.edge_matrix().tolist() == [[1, 1, 1, 0], [0, 1, 1, 1], [0, 0, 1, 0], [0, 0, 0, 1]]


def test_a_graph_cannot_be_changed():
    with pytest.raises(AttributeError):
        GRAPH.details = None
    with pytest.raises(TypeError):
        GRAPH.details.coefficients["X", "->", "Y"] = 1


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: GRAPH.dsep("x", "Y"), "did you mean `X`"),
        (lambda: GRAPH.dsep("X", "X"), "must not overlap"),
        (lambda: GRAPH.dsep("X", "Y", "Y"), "conditioned on"),
        (lambda: GRAPH.dsep("X", "Y", [["Z"]]), "string or an integer"),
        (lambda: GRAPH.dsep_many([("X", "Y"), ("X", "Y", "X")]), "index 1"),
        (lambda: GRAPH.dsep_many(["XY"]), "a question is"),
        (lambda: GRAPH.cov(["X", "Y"], "X"), "conditioned on"),
        (lambda: GRAPH.reorder(["X", "X"]), "twice"),
        (lambda: GRAPH.chain("lwf", [["X"], ["X"]]), "must not overlap"),
        (lambda: GRAPH.reorder({"X", "Y"}), "no order"),
        (lambda: GRAPH.dsep("X", None), "string or an integer"),
        (lambda: GRAPH.dsep_many(None), "list of questions"),
        (lambda: gw.model("m.dag"), "no query `m.dag`"),
        (lambda: gw.Graph.from_edges({"ab": ["c"]}), "expected an edge"),
        (lambda: gw.Graph.from_edges([("a", "b", 0.5)]), "dict"),
        (lambda: GRAPH.apply("cov"), "takes a transform"),
        (lambda: GRAPH.query("let S = X"), "no query"),
        (lambda: gw.Graph.from_edges([(1, 2)]).dsep("1", 2), "did you mean 1"),
        (lambda: gw.Graph.from_edges([(1, "1")]), "same name"),
        (lambda: gw.Graph.from_edges([(1.5, 2)]), "string or an integer"),
        (lambda: gw.Graph.from_edges([([], 2)]), "strings or integers"),
        (lambda: gw.Graph.from_edges(["ab"]), "expected an edge"),
        (lambda: gw.Graph.from_edges([("a", "=>", "b")]), "not a kind of edge"),
        (lambda: gw.Graph.from_edges([("a", "b"), ("b", "a")]), "cycle"),
        (lambda: gw.Graph.from_edges([("a", "b")], latent="u"), "no node `u`"),
        (lambda: gw.parse_rules("transform mine() { }")["mien"], "did you mean `mine`"),
        (lambda: gw.load("absent.dag"), "no file"),
    ],
)
def test_mistakes_raise_our_error(mistake, words):
    with pytest.raises(gw.GrewriteError, match=words):
        mistake()


def test_loading_a_script_runs_none_of_its_outputs(folder, tmp_path):
    assert gw.load(folder("m.dag", 'a -> b; cov > "out.json"; assert a _||_ b')).nodes == ("a", "b")
    assert not (tmp_path / "out.json").exists()


def test_each_query_is_a_documented_method():
    for name in set(registry.built_in()) - {"show", "help", "rules", "matrix"}:
        assert (getattr(gw.Graph, name, None) or getattr(gw, name)).__doc__


@pytest.mark.parametrize("module", [gw, closed_forms])
def test_docstring_examples(module):
    assert doctest.testmod(module)[0] == 0


def test_notebooks_show_graphs_proofs_and_matrices():
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "grewrite")
    with capture_output() as captured:
        shell.run_cell_magic("dag", "g", "y ~ 2*x; cov; why x <-> y; numeric cov")
        shell.run_cell_magic("dag", "g", "dsep x, y")
    graph, proof, matrix, verdict = (output.data for output in captured.outputs)
    assert shell.user_ns["g"].nodes == ("y", "x")
    assert "x -> y    in the model" in proof["text/plain"]
    assert verdict["text/plain"].startswith("false")
    assert "y <-> x" in graph["text/plain"]
    assert "covariance matrix" in matrix["text/plain"]
    assert "<svg" in GRAPH._repr_svg_()
    assert "<th>&lt;b&gt;</th>" in gw.model('"<b>" ~ 1').numeric("cov")._repr_html_()


def test_a_listing_that_was_read_does_not_say_that_there_was_none():
    found = gw.model("x -> y; x <- a -> y").adjust("x", "y")
    assert (repr(found), list(found), repr(found)) == ("<{a}>", [("a",)], "<used up>")
    with pytest.raises(TypeError, match="take a `list`"):
        pickle.dumps(found)


def test_a_worker_can_send_back_any_result():
    model = gw.model("Y ~ 0.5*X + 2*U; X ~ 1*U + 1*Z")
    data = model.simulate(50, seed=1)
    results = [model.classify(), model.independences(), model.identify("X", "Y"), model.trace("mag")]
    results += [model.why_dsep("Z", "Y"), model.why_dsep("Z", "U"), model.why_adjust("X", "Y", [])]
    results += [
        model.cov().why("Y", "<->", "Z"),
        model.cov().why("U", "<->", "Z"),
        model.essential().why("Z", "->", "X"),
    ]
    results += [data, model.fit(data), model.test(data), model.estimate("X", "Y", data), model.query("paths X, Y")]
    for result in results:
        twin = pickle.loads(pickle.dumps(result))
        assert (str(twin), json.dumps(twin.data())) == (str(result), json.dumps(result.data()))
