"""Our own JSON, and the details that other formats carry in it."""

from pathlib import Path

import pytest

import grewrite as gw
from tests.support.oracles import edge_set
from tests.support.reading import assert_refused


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"nodes": ["a"], "edges": [["a", "b"]]}', '"edges" has the wrong form'),
        ('{"version": 3, "edges": []}', "newer"),
        ("[" * 100_000, "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.json", text), words)


def test_version_1_of_the_json_format_still_opens():
    graph = gw.load(Path(__file__).parents[1] / "data" / "version1.json")
    assert edge_set(graph) == edge_set("X -> Y, U -> Y, X <-> U")
    assert (graph.kind, graph.given, graph.roles) == ("summary", ("Z",), {"latent": ("U",), "outcome": ("Y",)})
    assert (graph.details.coefficients, graph.details.positions) == ({("X", "->", "Y"): 0.5}, {"Y": (1, 2)})


def test_details_do_not_bring_back_what_was_edited_out():
    with pytest.raises(gw.GrewriteError, match="no longer has"):
        gw.model(gw.model("y ~ 2*x + 3*z").to_text("lavaan").replace(" + z", ""), "lavaan")
