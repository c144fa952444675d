"""A sample of each format is told and read, and what a format cannot hold is said."""

import warnings

import pytest

import grewrite as gw
from tests.support.command import script
from tests.support.oracles import edge_set
from tests.support.reading import assert_read_as, assert_refused
from tests.support.samples import SAMPLES


def test_two_unicode_forms_of_a_name_are_one_node(folder):
    assert_read_as(folder("m.csv", "from,to\ncaf\u00e9,x\ny,cafe\u0301"), "y -> café -> x")


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("m.rds", "x", "R's own data"),
        ("m.net", "net { }", "do not read"),
    ],
)
def test_what_is_refused(folder, name, text, words):
    assert_refused(folder(name, text), words)


@pytest.mark.parametrize(("name", "text", "edges", "isolated"), SAMPLES, ids=[sample[0] for sample in SAMPLES])
@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n"], ids=["plain", "windows"]
)
def test_readers(folder, name, text, edges, isolated, saved):
    with warnings.catch_warnings(action="ignore"):
        graph = gw.load(folder(name, saved(text)))
    assert edge_set(graph) == edge_set(edges)
    assert set(graph.nodes) == {end for edge in edge_set(edges) for end in edge[::2]} | set(isolated.split())


def test_what_a_matrix_would_lose_draws_a_note(folder):
    assert "loses `latent`" in script('u -> a; latent u; show > "m.csv" as ggm').err
