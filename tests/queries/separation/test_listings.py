"""`separators` and `independences`."""

from itertools import islice

from hypothesis import given

import grewrite as gw
from grewrite.testing import dags
from tests.support import oracles
from tests.support.command import objects, script


def test_none_does_not_look_like_the_empty_set():
    assert script("a -> b; separators a, b").out.endswith("none, there is no such set\n")
    assert script("a -> b <- c; separators a, c").out.endswith("{} (the empty set)\n")


LADDER = "; ".join(f"x -> a{n} -> b{n} -> y" for n in range(40))


def test_separators_are_lazy_and_a_listing_stops_at_its_limit():
    assert len(set(islice(gw.model(LADDER).separators("x", "y"), 300))) == 300  # of 2 ** 40
    (listing,) = objects(LADDER + "; separators x, y limit 7")
    assert (len(listing["value"]), listing["complete"]) == (7, False)
    assert "stopped after 1,000" in script(LADDER + "; separators x, y").out


@given(dags(2, 7))
def test_the_basis_and_the_local_statements(dag):
    separated, size = oracles.separation_in(dag), len(dag.nodes)
    basis, local = dag.independences("basis"), dag.independences("local")
    assert all(separated(*statement) for statement in (*basis, *local))
    assert len(basis) == size * (size - 1) // 2 - dag.edge_count
    assert all(set(given) == set(dag.parents([*a, *b])) for a, b, given in basis)
    assert all({*a, *b, *given, *dag.descendants(a)} == set(dag.nodes) for a, b, given in local)
