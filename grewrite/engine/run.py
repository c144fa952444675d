"""Running a transform: for its whole result, for one question about it, or for many sets at once."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from grewrite.engine.state import State
from grewrite.engine.transform import Transform
from grewrite.engine.walks.walk import Walk
from grewrite.graph.batches import SetBatch
from grewrite.graph.edges import Edges
from grewrite.graph.pairs import Ids, Mask, ids_of

if TYPE_CHECKING:
    from grewrite.engine.walks.probe import Probe


def initial_state(transform: Transform, edges: Edges, sets: Sequence[Mask]) -> State:
    return State(edges, dict(zip(transform.program.parameters, sets, strict=True)))


def run(transform: Transform, edges: Edges, sets: Sequence[Mask]) -> tuple[Ids, Edges]:
    """The result's nodes, and its edges on those nodes renumbered. For a set, the edges mean nothing."""
    state = initial_state(transform, edges, sets)
    for operation in transform.plan.operations:
        operation.run(state)
    return ids_of(state.mask(transform.plan.result_nodes)), state.edges


@lru_cache(64)
def probe(transform: Transform, groups: tuple[tuple[int, ...], ...], disjoint: int) -> "Probe":
    """Asks if the result joins two groups of nodes. A group lists the parameters that its nodes are in.

    The transform must plan to a single walk.
    """
    from grewrite.engine.walks.probe import Probe

    (walk,) = transform.plan.operations
    assert isinstance(walk, Walk)
    names = [[transform.program.parameters[n] for n in group] for group in groups]
    return Probe(walk.view, [pick.band for pick in walk.picks], names, disjoint)


def search(transform: Transform, edges: Edges, sets: Sequence[SetBatch]) -> SetBatch:
    """The nodes that a transform returns, for many arguments. It must plan to a single spread."""
    assert transform.plan.search
    found, sizes = transform.plan.search.search(edges.adjacency, sets, len(sets[0].starts))
    return SetBatch.end_to_end(found, sizes)
