"""Random transforms that call each other, loop, read facts and make nodes."""

from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.graph.nodes import Nodes
from tests.support import programs, reference
from tests.support.engine import edges_of, loops, outcome, result_of, transform_of


@given(programs.COMPOSED, programs.inputs(5, programs.STORED), st.sampled_from(["never", "always"]))
@settings(max_examples=150)
def test_the_engine_equals_the_plain_interpreter(text, case, mode):
    (size, edges, sets), transform = case, transform_of(text)
    with loops(mode):
        assert outcome(result_of, transform, sets, size, edges) == outcome(reference.run, transform, sets, size, edges)


@given(programs.COMPOSED, programs.inputs(4, programs.STORED))
@settings(max_examples=40)
def test_whatever_is_returned_can_be_explained_and_traced(text, case):
    (size, edges, sets), transform = case, transform_of(text)
    graph = gw.Graph(Nodes(range(size)), edges_of(size, edges))
    if isinstance(result := outcome(lambda: graph.apply(transform, *sets)), str):
        return
    assert str(graph.trace(transform, *sets))
    if isinstance(result, gw.Graph):
        assert all(result.why(*edge).proof.data() for edge in result.edges())
    elif isinstance(result, tuple | list):
        assert all(graph.why_in(member, transform, *sets).data()["value"] for member in result)
