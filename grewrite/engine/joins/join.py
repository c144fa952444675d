"""The join operator: a run of stages that share one store of facts."""

from collections.abc import Callable, Sequence

import numpy as np

from grewrite.engine.formula import Formula
from grewrite.engine.joins.clauses import Key, NewEdge, is_symmetric
from grewrite.engine.joins.store import Store
from grewrite.engine.joins.tables import Tables
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.graph.edges import EDGE_KINDS, Edges
from grewrite.graph.pairs import NO_PAIRS, Ids, PairList, ids_of, mask_of

Observer = Callable[
    [int, Store], None
]  # called with the stage's number after each round that changed something


def stored_facts(state: State, key: Key) -> Ids:
    """One row a fact. Views and new edges have none of their own."""
    if isinstance(key, Formula):
        return ids_of(state.mask(key))[:, None]
    if not isinstance(key, int):
        return state.relations.get(key, np.empty((0, 3), np.int32))  # type: ignore[arg-type]
    rows = np.stack(state.edges.pairs[key].coordinates(), axis=1)
    return np.concatenate((rows, rows[rows[:, 0] != rows[:, 1], ::-1])) if is_symmetric(key) else rows


class Join:
    """With `into_new_graph`, the last stage is a `return` block."""

    def __init__(self, stages: Sequence[Stage], into_new_graph: bool) -> None:
        self.stages, self.into_new_graph = stages, into_new_graph
        self.tables = Tables(stages, into_new_graph)

    def run(self, state: State, observer: Observer | None = None) -> None:
        tables = self.tables
        masks = np.array([state.mask(nodes) for nodes in tables.masks], np.bool_)
        initial = {key: stored_facts(state, key) for key in tables.number}
        store = Store(tables, state.size, initial, masks.reshape(len(masks), state.size))
        for number, stage in enumerate(tables.stages):
            for _ in store.rounds(stage, each_round=observer is not None):
                if observer:
                    observer(number, store)
        pairs = [NO_PAIRS for _ in EDGE_KINDS] if self.into_new_graph else list(state.edges.pairs)
        wanted = [key for key in tables.changed if not (self.into_new_graph and isinstance(key, int))]
        for key, rows in zip(wanted, store.holding(wanted), strict=True):
            if isinstance(key, Formula):
                state.sets[key.sets[0]] = mask_of(rows[:, 0], state.size)
            elif isinstance(key, int | NewEdge):
                rows = rows[rows[:, 0] <= rows[:, 1]] if is_symmetric(key) else rows
                pairs[key.kind if isinstance(key, NewEdge) else key] = PairList(
                    rows[:, 0].copy(), rows[:, 1].copy()
                )
            else:
                state.relations[str(key)] = rows
        if tuple(pairs) != state.edges.pairs:
            state.edges = Edges(state.size, *pairs)
