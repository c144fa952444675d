"""Adjacency matrices: their cells, and their codings."""

import numpy as np
import pandas as pd
import pytest

import grewrite as gw
from tests.support.reading import assert_read_as, assert_refused


@pytest.mark.parametrize(
    ("format", "text", "model"),
    [
        ("pcalg", ",a,b,c\na,0,2,0\nb,3,0,2\nc,0,3,0", "a -> b -> c; kind mag"),
        ("pcalg", ",a,b,c\na,0,1,0\nb,1,0,0\nc,0,1,0", "a -- b -> c; kind pdag"),
        ("marchetti", ",a,b\na,0,3\nb,2,0", "a -> b; a <-> b"),
        (None, ",a,b\na,0,2\nb,1,0", "a o-> b"),
        (None, ",a,b,c\na,0,-1,0\nb,-1,0,-1\nc,0,1,0", "a -- b -> c; kind pdag"),
        ("causallearn", ",a,b\na,0,2\nb,1,0", "a o-> b"),
        ("lingam", ",a,b\na,0,0\nb,0.5,0", "b ~ 0.5*a"),
        (None, "to\\from,a,b,c\na,0,0,0\nb,1,0,0\nc,0,0,0", "a -> b; c ~ 1"),
    ],
)
def test_what_is_read(folder, format, text, model):
    assert_read_as(folder("m.csv", text), model, format)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (",a,b\na,0,0.5\nb,0,0", "as weights"),
        (",a,b\na,0,NA\nb,0,0", "`NA` is not a number"),
        (",a,b\na,0,1\nc,0,0", "`c` matches no column"),
        (",a,b\na,1,0\nb,1,1", "as transposed"),
        (",a,b\na,2,1\nb,0,0", "0 on the diagonal"),
        ("a,b,c\n0,NA,0\n0,0,1\n0,0,0", "`NA` is not a number"),
        (",a,b\na,0,2\nb,3,0", "`as pcalg`"),
        (",a,b,Total\na,0,1,1\nb,0,0,0\nTotal,0,1,0", "totals"),
        (",a,b\na,0,1\nb,0,0\nTotal,0,1", "totals"),
    ],
)
def test_what_is_refused(folder, text, words):
    assert_refused(folder("m.csv", text), words)


def test_a_data_frame_is_read_by_its_labels():
    frame = pd.DataFrame([[0, 0], [0, 1]], index=["b", "a"], columns=["a", "b"])
    assert gw.Graph.from_matrix(frame) == gw.Graph.from_matrix(frame, ["b", "a"]) == gw.model("a -> b")


def test_to_and_from_numpy():
    graph = gw.model("a -> b; a <-> b; c -- d; e ~ 0.5*a; latent a")
    assert graph.adjacency_matrix()["a", "b"] == 101
    assert graph.adjacency_matrix("marchetti")["a", "b"] == 3
    assert gw.Graph.from_matrix(graph.adjacency_matrix()) == graph
    assert list(gw.Graph.from_matrix(np.array([[0, 1], [0, 0]])).edges()) == [(0, "->", 1)]
