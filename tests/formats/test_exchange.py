"""GML, GraphML and networkx."""

import pytest

import grewrite as gw
from tests.support.reading import assert_read_as, assert_refused

GRAPHML = '<graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="k" for="node" attr.name="name" attr.type="string"/>{}</graphml>'
NAMED = '<graph edgedefault="directed"><node id="n0"><data key="k">é</data></node><node id="n1"><data key="k">b</data></node><edge source="n0" target="n1"/></graph>'


@pytest.mark.parametrize(
    ("name", "text", "model"),
    [
        (
            "m.gml",
            'graph [ directed 1 node [ id 0 label "é" ] node [ id 1 label "b" ] edge [ source 0 target 1 ] ]',
            "é -> b",
        ),
        ("m.graphml", GRAPHML.format(NAMED), "é -> b"),
        ("m.gml", "graph [ directed 1 node [ id 0 pos 3 ] node [ id 1 ] edge [ source 0 target 1 ] ]", "0 -> 1"),
    ],
)
def test_what_is_read(folder, name, text, model):
    assert_read_as(folder(name, text), model)


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.graphml", '<!DOCTYPE g [<!ENTITY a "b">]>' + GRAPHML.format(NAMED), "entities"),
        ("m.graphml", GRAPHML.format(NAMED * 2), "several graphs"),
        ("m.gml", "graph [\n node [ id 0 ] ] ]", "m.gml:2"),
    ],
)
def test_what_is_refused(folder, name, text, words):
    assert_refused(folder(name, text), words)


def test_a_graph_comes_back_from_networkx():
    graph = gw.model("a -> b; a <-> b; c -- d; e ~ 0.5*a; latent a")
    for each in (graph, graph.cov(), gw.model("a -> b")):
        back = gw.Graph.from_networkx(each.to_networkx())
        assert (back, back.details) == (each, each.details)
