"""`repeat`."""

import pytest

import grewrite as gw
from tests.support.command import script


def test_why_follows_a_node_through_a_loop():
    out = script("transform t(X) { repeat { let X = X + pa(X) }; return nodes X }; a -> b -> c; t c; why a").out
    assert all(line in out for line in ("a -> b    in the model", "b -> c    in the model", "c in X    by argument"))


@pytest.mark.parametrize(
    "steps",
    ["let D = {}; repeat { let D = all - D }", "repeat { once { turn: i -> j => drop i -> j, j -> i } }"],
    ids=["sets", "edges"],
)
def test_a_loop_that_goes_round_is_stopped(steps):
    with pytest.raises(gw.GrewriteError, match="never settles: it returns to the same state every 2 passes") as caught:
        gw.run(f"transform t() {{ {steps} }}; a -> b; t")
    assert caught.value.span
