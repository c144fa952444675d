"""The built-in transforms that make nodes."""

from hypothesis import given, settings

import grewrite as gw
from grewrite.testing import mixed_graphs


@given(mixed_graphs(2, 6))
@settings(max_examples=50)
def test_the_canonical_dag_has_the_same_independencies(graph):
    canonical = graph.canonical()
    assert canonical.kind == "dag"
    assert canonical.mag() == graph.mag()


def test_swig():
    assert gw.model("z -> x -> m -> y; x <-> y").swig(["x", "m"]) == gw.model(
        "z -> x <-> y; fixed_x -> m; fixed_m -> y"
    )
