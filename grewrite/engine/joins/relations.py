"""The relations of one run of joins. Each comes from the state when it is first needed, and goes back if it changed."""

from collections.abc import Iterator, Sequence

import numpy as np

from grewrite.engine.formula import Formula
from grewrite.engine.joins.clauses import MASK, Predicate, is_symmetric, letters_of
from grewrite.engine.joins.plans import Index
from grewrite.engine.joins.programs import JoinProgram, is_view
from grewrite.engine.joins.running import Run
from grewrite.engine.joins.steps import plain
from grewrite.engine.joins.store import Rows, Store
from grewrite.engine.joins.transfer import as_stored, stored_columns, stored_count
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.graph.adjacency import Neighbours
from grewrite.graph.marks import MIRROR, STORED
from grewrite.graph.pairs import NO_IDS, Ids, Pairs, SparseRows, mask_of

_WORK_PER_MATCHING = 16  # steps for each edge and each rule, at a guess
_EDGES = [(letter, Predicate(letter, 2)) for letter in STORED]


class Relations:
    def __init__(self, state: State, rules: int) -> None:
        self._state, edges = state, state.edges.count
        self.store = Store(state.size, edges)
        self._work_of_all = _WORK_PER_MATCHING * edges * rules
        self._running: JoinProgram | None = None
        self.indexes: dict[Index, Rows] = {}
        self.changed: dict[Predicate, None] = {}  # the store has their facts, and the state no longer

    def _indexes_of(self, predicate: Predicate) -> Iterator[tuple[Index, Rows]]:
        return ((index, rows) for index, rows in self.indexes.items() if index.predicate == predicate)

    def count(self, predicate: Predicate) -> int:
        if is_view(predicate):
            return sum(self.count(edge.predicate) for edge in letters_of(plain(predicate)))
        if predicate in self.changed:
            return next(self._indexes_of(predicate))[1].facts
        if isinstance(predicate.key, Formula):
            return int(np.count_nonzero(self._state.mask(predicate.key)))
        return stored_count(self._state, predicate.key)

    def letters(self) -> frozenset[int]:
        """Those that the working graph has."""
        stored = self._state.edges.letters
        edges = [letter for letter, edge in _EDGES if (self.count(edge) if edge in self.changed else letter in stored)]
        return frozenset((*edges, *(MIRROR[letter] for letter in edges)))

    def _loaded(self, index: Index, is_searched: bool) -> Rows:
        (predicate, order), state, store = index, self._state, self.store
        if isinstance(predicate.key, Formula) and predicate.role == MASK:
            return store.load_mask(state.mask(predicate.key))
        if not (count := self.count(predicate)):
            return store.new_rows(predicate.places, is_searched)
        if isinstance(predicate.key, int) and state.edges.is_indexed:
            graph = state.edges.adjacency
            slot = graph.slot_of(predicate.key if order == (0, 1) else MIRROR[predicate.key])
            return store.load_slot(graph.arrays, slot, count + store.size, is_searched)
        stored = as_stored(state, predicate.key)
        if isinstance(stored, SparseRows) and (order == (0, 1) or is_symmetric(predicate.key)):
            return store.load_slot(Neighbours(*stored.as_lists(store.size), 1), 0, count + store.size, is_searched)
        columns = stored_columns(state, predicate.key)
        return store.load([columns[place] for place in order], is_searched)

    def _rows_for(self, program: JoinProgram, index: Index, is_searched: bool) -> Rows:
        if rows := self.indexes.get(index):
            if is_searched and not rows.is_searched:
                self.store.make_searchable(rows)
        elif index in program.loaded:
            rows = self.indexes[index] = self._loaded(index, is_searched)
        else:
            rows = self.indexes[index] = self.store.new_rows(index.predicate.places, is_searched)
        return rows

    def start(self, program: JoinProgram) -> Run:
        code, self._running = program.code, program
        rows = [self._rows_for(program, *wanted) for wanted in zip(code.indexes, code.searched, strict=True)]
        return Run(self.store, code, rows, self._work_of_all)

    def in_waves(self, program: JoinProgram) -> bool:
        """Run a program whose rows need each other. False if they do so in no order that could be found."""
        run = self.start(program)
        return run.in_waves([self._rows_for(program, index, False) for index in program.needed_first])

    def finish(self, program: JoinProgram) -> None:
        """The program has emptied the indexes that it does not leave."""
        self.changed |= dict.fromkeys(program.written)
        for index in [index for index in self.indexes if index not in program.left]:
            self.store.put_by(self.indexes.pop(index))

    def abandon(self) -> None:
        """After a program has failed: forget what it kept aside, and trust what it kept up."""
        assert self._running
        self.changed |= dict.fromkeys(self._running.written)
        for index in [index for index in self.indexes if index not in self._running.left]:
            del self.indexes[index]

    def end_stage(self, stage: Stage) -> None:
        """The sets that it grew are masks from now on."""
        for predicate in self.changed:
            if isinstance(predicate.key, Formula) and predicate.key.sets[0] in stage.grown:
                self._state.sets[predicate.key.sets[0]] = mask_of(self.columns(predicate)[0], self._state.size)

    def columns(self, predicate: Predicate) -> Sequence[Ids]:
        """For what is in the store: an array for each place."""
        for (_, order), rows in self._indexes_of(predicate):
            if rows.facts:
                found = self.store.columns_of(rows)
                return [found[order.index(place)] for place in range(len(order))]
        return [NO_IDS] * predicate.places

    def pairs(self, predicate: Predicate, new_id: Ids, size: int, keep_loops: bool, turned: bool = False) -> Pairs:
        """If `turned`, with the two places exchanged."""
        wanted = Index(predicate, (1, 0) if turned else (0, 1))
        index = wanted if wanted in self.indexes else next(self._indexes_of(predicate), (wanted,))[0]
        rows = self.indexes.get(index) or self._loaded(index, False)
        return self.store.pairs_of(rows, new_id, size, keep_loops, is_symmetric(predicate.key), index != wanted)
