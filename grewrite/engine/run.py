"""Running a transform: for its whole result, or for many sets at once."""

from collections.abc import Sequence

from grewrite.engine.state import Host, State
from grewrite.engine.transform import Transform
from grewrite.graph.batches import SetBatch
from grewrite.graph.edges import Edges
from grewrite.graph.pairs import Ids, Mask, ids_of, mask_of


def initial_state(transform: Transform, edges: Edges, sets: Sequence[Mask], host: Host | None = None) -> State:
    return State(edges, dict(zip(transform.program.parameters, sets, strict=True)), host=host)


def finished(transform: Transform, state: State) -> State:
    for operation in transform.plan.operations:
        operation.run(state)
    return state


def run(transform: Transform, edges: Edges, sets: Sequence[Mask], host: Host | None = None) -> tuple[Ids, Edges]:
    """The result's nodes, and its edges on those nodes renumbered. For a set, the edges mean nothing."""
    state = finished(transform, initial_state(transform, edges, sets, host))
    return ids_of(state.mask(transform.plan.result_nodes)), state.edges


def search(transform: Transform, edges: Edges, sets: Sequence[SetBatch]) -> SetBatch:
    """The nodes that a transform returns, for many arguments: as one spread, or else one by one."""
    questions = len(sets[0].starts)
    if spread := transform.plan.search:
        return SetBatch.end_to_end(*spread.search(edges.adjacency, sets, questions))
    arguments = ([mask_of(batch.at(question), edges.size) for batch in sets] for question in range(questions))
    return SetBatch.of([run(transform, edges, masks)[0] for masks in arguments])


def tuples_of(transform: Transform, edges: Edges, sets: Sequence[Ids]) -> list[tuple[int, ...]]:
    """The relation that a transform returns."""
    masks = [mask_of(nodes, edges.size) for nodes in sets]
    return finished(transform, initial_state(transform, edges, masks)).tuples(transform.program)


def search_one(transform: Transform, edges: Edges, sets: Sequence[Ids]) -> Ids:
    """The nodes that a transform returns for one list of sets, in any order."""
    if spread := transform.plan.search:
        return spread.search_one(edges.adjacency, sets)[0]
    return run(transform, edges, [mask_of(nodes, edges.size) for nodes in sets])[0]
