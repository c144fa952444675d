"""The join operator: a run of stages, on indexed facts or on packed bits."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property

import numpy as np

from grewrite.base import limits
from grewrite.engine.formula import EVERYTHING, Formula
from grewrite.engine.joins.dense import DenseStage, fits_bits
from grewrite.engine.joins.store import Crowded, Store
from grewrite.engine.joins.tables import Tables
from grewrite.engine.joins.transfer import part_of, store_results, stored_facts, take_back
from grewrite.engine.program import Stage
from grewrite.engine.state import State

Observer = Callable[[int, Store], None]  # called with the stage's number after each round that changed something
FEW_NODES = 2048  # up to here, a row of bits costs no more than one fact does
_FEW_FACTS = 20_000  # these take a millisecond in any form
_CELLS_PER_FACT = 400  # with more facts than this makes, bits are smaller and quicker


class Join:
    """With `into_new_graph`, the last stage is a `return` block. If `final`, no relation is read again.

    Nothing outside `alive` can take part in a match.
    """

    def __init__(
        self, stages: Sequence[Stage], into_new_graph: bool, final: bool = False, alive: Formula = EVERYTHING
    ) -> None:
        self.stages, self.into_new_graph, self._final, self._alive = stages, into_new_graph, final, alive
        self._fits = list(map(fits_bits, stages))

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.stages, self.into_new_graph)

    @cached_property
    def _one_by_one(self) -> list["DenseStage | Join"]:
        returns = [False] * (len(self.stages) - 1) + [self.into_new_graph]
        parts = zip(self.stages, self._fits, returns, strict=True)
        return [DenseStage(stage, last) if fits else Join([stage], last) for stage, fits, last in parts]

    def _bits_fit_memory(self, size: int) -> bool:
        needed = (part.bytes_for(size) for part in self._one_by_one if isinstance(part, DenseStage))
        return any(self._fits) and max(needed) < limits.MEMORY.value

    def run(self, state: State) -> None:
        """Rows of bits are as long as there are nodes, so a few that remain of many are renumbered first."""
        if self._alive == EVERYTHING or 2 * np.count_nonzero(keep := state.mask(self._alive)) >= state.size:
            self._run(state)
        else:
            self._run(part := part_of(state, keep))
            take_back(state, part, keep)

    def _run(self, state: State) -> None:
        size = state.size

        def is_crowded(facts: int) -> bool:
            return facts > max(size * size / _CELLS_PER_FACT, _FEW_FACTS) and self._bits_fit_memory(size)

        is_small = size <= FEW_NODES and all(self._fits) and self._bits_fit_memory(size)
        if not is_small and not is_crowded(state.edges.count):
            with suppress(Crowded):
                return self.run_on_facts(state, None, is_crowded)
        for part in self._one_by_one:
            part.run(state)
        return None

    def run_on_facts(
        self, state: State, observer: Observer | None, is_crowded: Callable[[int], bool] | None = None
    ) -> None:
        tables = self.tables
        masks = np.array([state.mask(nodes) for nodes in tables.masks], np.bool_)
        initial = {key: stored_facts(state, key) for key in tables.number}
        store = Store(tables, state.size, initial, masks.reshape(len(masks), state.size))
        for number, stage in enumerate(tables.stages):
            store.is_crowded = is_crowded if self._fits[number] else None
            for _ in store.rounds(stage, each_round=observer is not None):
                if observer:
                    observer(number, store)
        wanted = [key for key in tables.changed if not (self._final and isinstance(key, str))]
        store_results(state, dict(zip(wanted, store.holding(wanted), strict=True)), self.into_new_graph)
