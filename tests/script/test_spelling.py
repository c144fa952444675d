"""A script on a graph from Python, whose nodes are integers."""

import pytest

import grewrite as gw


@pytest.mark.parametrize(
    "statements",
    [
        "latent 1",
        "let S = 1; latent S",
        "exposure 0; outcome 2; drop exposure 0",
        "0 -> 2 -> x",
        '"2" ~ 0.5*"0"; "1" ~~ 2*"1"',
        "position 0 = 1, 2; fact f(0, 2)",
        'fixed "1" ~ 2*"0"',
        "equal 0 -> 1, 1 -> 2",
        "drop 0 -> 1; drop 2",
    ],
)
def test_a_name_stands_for_the_integer_that_it_spells(statements):
    revised = gw.Graph.from_edges([(0, 1), (1, 2)]).query(f"{statements}; show")
    assert revised.nodes[:2] == (0, 1)
    assert revised.to_text() == gw.model(f"0 -> 1 -> 2; {statements}").to_text()


def test_a_node_that_was_conditioned_on_cannot_come_back():
    with pytest.raises(gw.GrewriteError, match="conditional on `1`"):
        gw.Graph.from_edges([(0, 1), (2, 1)]).mag(given=1).query("1 -> x; show")
