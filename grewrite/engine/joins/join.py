"""The join operator: a run of stages, on indexed facts or on packed bits."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from grewrite.base import limits
from grewrite.engine.joins.dense import DenseStage, fits_bits
from grewrite.engine.joins.store import Crowded, Store
from grewrite.engine.joins.tables import Tables
from grewrite.engine.joins.transfer import store_results, stored_facts
from grewrite.engine.program import Stage
from grewrite.engine.state import State

Observer = Callable[[int, Store], None]  # called with the stage's number after each round that changed something
FEW_NODES = 2048  # up to here, a row of bits costs no more than one fact does
_CELLS_PER_FACT = 400  # with more facts than this makes, bits are smaller and quicker


class Join:
    """With `into_new_graph`, the last stage is a `return` block. If `final`, no relation is read again."""

    def __init__(self, stages: Sequence[Stage], into_new_graph: bool, final: bool = False) -> None:
        self.stages, self.into_new_graph, self._final = stages, into_new_graph, final
        self._fits = list(map(fits_bits, stages))

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.stages, self.into_new_graph)

    @cached_property
    def _one_by_one(self) -> list["DenseStage | Join"]:
        return [
            DenseStage(stage, returns) if fits else Join([stage], returns)
            for number, (stage, fits) in enumerate(zip(self.stages, self._fits, strict=True), 1)
            for returns in [self.into_new_graph and number == len(self.stages)]
        ]

    def _bits_fit_memory(self, size: int) -> bool:
        needed = (part.bytes_for(size) for part in self._one_by_one if isinstance(part, DenseStage))
        return any(self._fits) and max(needed) < limits.MEMORY.value

    def run(self, state: State) -> None:
        if not (state.size <= FEW_NODES and all(self._fits) and self._bits_fit_memory(state.size)):
            try:
                return self.run_on_facts(state, None, may_give_up=True)
            except Crowded:
                pass
        for part in self._one_by_one:
            part.run(state)
        return None

    def run_on_facts(self, state: State, observer: Observer | None, may_give_up: bool = False) -> None:
        tables = self.tables
        masks = np.array([state.mask(nodes) for nodes in tables.masks], np.bool_)
        initial = {key: stored_facts(state, key) for key in tables.number}
        store = Store(tables, state.size, initial, masks.reshape(len(masks), state.size))
        for number, stage in enumerate(tables.stages):
            if may_give_up and self._fits[number]:
                store.is_crowded = lambda facts: (
                    facts * _CELLS_PER_FACT > state.size**2 and self._bits_fit_memory(state.size)
                )
            for _ in store.rounds(stage, each_round=observer is not None):
                if observer:
                    observer(number, store)
            store.is_crowded = None
        wanted = [key for key in tables.changed if not (self._final and isinstance(key, str))]
        store_results(state, dict(zip(wanted, store.holding(wanted), strict=True)), self.into_new_graph)
