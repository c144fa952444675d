"""All the pairs that an automaton accepts, through the strongly connected components, so that sources share their work.

The pairs are lists if they are few, and bits if they are many.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.threads import cores, equal_part, in_parallel, share_out
from grewrite.engine.walks.automaton import Automaton
from grewrite.engine.walks.condensing_loops import (
    FRAME_WIDTH,
    Block,
    Columns,
    Items,
    Lists,
    Tarjan,
    condense,
    merge_lists,
    or_rows,
)
from grewrite.engine.walks.ground import THREAD_STEPS, Ground, Places
from grewrite.graph.marks import is_symmetric
from grewrite.graph.pairs import NO_IDS, BitRows, Ids, Pairs, Piece, SparseRows, mask_of, ranks, words_for

_WORDS_PER_LIST_STEP = 12  # ORing this many words costs about as much as merging one member of a list
_FEW_WORDS = 32  # rows this short are always bits, and longer ones too while there are few tokens
_SCRATCH_WORDS = 1 << 20  # for one thread's block of columns, where the cache can hold it
_FEW_TOKENS = 100_000
_SMALL_RESULT = 16 * limits.MEGABYTE  # as bits; not worth an estimate
_SAMPLE = 64  # columns, from which the size of the result is estimated
_NO_BUDGET = 1 << 62
_LEAST_BLOCK, _WIDEST_BLOCK = 8, 128  # words of a row that a thread takes at a time


def condensed_pairs(ground: Ground, automaton: Automaton, letter: int, flipped: bool) -> Pairs:
    """If `flipped`, the automaton reads pairs from their second end."""
    return _Condensed(ground, automaton, is_symmetric(letter), flipped).pairs()


def _ids(size: int) -> Ids:
    return np.empty(size, np.int32)


class _Condensed:
    def __init__(self, ground: Ground, automaton: Automaton, is_symmetric: bool, flipped: bool) -> None:
        self._is_symmetric, self._flipped = is_symmetric, flipped
        index = ground.index
        sources, self._rows = ground.members(automaton.first_classes)
        columns, self._columns = ground.members(automaton.last_classes)
        is_column = mask_of(columns, index.size)
        column, self._width = ranks(is_column), len(columns)
        # The column that each row must be without, or -1.
        self._own = np.where(is_column[sources] & (not ground.keeps_loops), column[sources], np.int32(-1))

        states = automaton.size - 1
        places, steps = index.size * states, index.work * states + len(index.neighbours) + 1
        limits.MEMORY.check(4 * (12 * places + 2 * steps), "the search would take")
        items = Items(_ids(places + 1), _ids(steps))
        self._sources = Items(_ids(len(sources) + 1), _ids(len(index.neighbours)))
        memory = Tarjan(
            marks=np.zeros(places, np.int32),
            frames=np.empty((places + 1, FRAME_WIDTH), np.int32),
            unfinished=_ids(places),
            pending=_ids(steps),
            taken=np.zeros(self._width + places, np.int32),
        )
        graph = Places(index.arrays, ground.classes, automaton.moves)
        self._count = condense(steps, graph, sources, column, self._width, memory, items, self._sources)
        self._items = items._replace(bounds=items.bounds[: self._count + 1])
        self._token_count = int(self._items.bounds[-1] + self._sources.bounds[-1])
        self._words = words_for(self._width)

    def pairs(self) -> Pairs:
        if self._words <= _FEW_WORDS * max(1, _FEW_TOKENS / (self._token_count + 1)):
            return self._bits()
        packed = 8 * self._words * len(self._rows)
        budget = int(self._token_count * self._words / _WORDS_PER_LIST_STEP)
        if lists := self._lists(min(budget, 2 * self._token_count), budget):
            return lists
        if packed < _SMALL_RESULT:
            return self._bits()
        members, steps = self._estimate()
        most = limits.MEMORY.value
        if 4 * members < min(packed, most) and (steps < budget or packed > most):
            room = min(2 * steps + 64 * self._token_count, most // 8)
            if lists := self._lists(room, budget if packed <= most else _NO_BUDGET):
                return lists
        edges = members // (1 + self._is_symmetric)
        needed = min(packed, max(8 * steps, most + 1))
        limits.MEMORY.check(needed, f"the result has about {float(f'{edges:.2g}'):,.0f} edges, which would take")
        return self._bits()

    def _estimate(self) -> tuple[int, int]:
        """From a sample of the columns: the total length of the result's rows, and of the lists that get merged."""
        stride = -(-self._width // _SAMPLE)
        item_rows, rows = np.empty(self._count, np.uint64), np.empty(len(self._rows), np.uint64)
        self._or_block(0, 1, item_rows, rows, 1, stride)
        used = (part.tokens[: part.bounds[-1]] for part in (self._items, self._sources))
        merged = sum(int(np.bitwise_count(item_rows[t[t >= self._width] - self._width]).sum()) for t in used)
        return stride * int(np.bitwise_count(rows).sum()), stride * merged + self._token_count

    def _or_block(
        self, word: int, words: int, scratch: NDArray[np.uint64], rows: NDArray[np.uint64], row_words: int, stride: int
    ) -> None:
        work = (self._token_count + self._count + len(self._rows)) * (1 + self._words / 6 / stride)
        columns = Columns(self._width, 64 * word, stride)
        inner = Block(scratch, np.empty(self._count, np.bool_), 0, words)
        outer = Block(rows, np.empty(len(self._rows), np.bool_), word, row_words)
        or_rows(work, self._items, columns, NO_IDS, words, inner, inner)
        or_rows(work, self._sources, columns, self._own if stride == 1 else NO_IDS, words, inner, outer)

    def _bits(self) -> BitRows:
        bits = np.empty((len(self._rows), self._words), np.uint64)
        threads = cores() if self._token_count * self._words > 4 * THREAD_STEPS else 1
        widest = max(_LEAST_BLOCK, min(_WIDEST_BLOCK, _SCRATCH_WORDS // max(1, self._count) // 16 * 16))
        step = min(widest, words_for(self._width // threads + 1))

        def fill(blocks: Iterator[int]) -> None:
            scratch = np.empty(self._count * step, np.uint64)
            for word in blocks:
                self._or_block(word, min(step, self._words - word), scratch, bits.reshape(-1), self._words, 1)

        share_out(fill, range(0, self._words, step), threads)
        return BitRows(self._rows, self._columns, bits, self._is_symmetric, self._flipped)

    def _lists(self, room: int, budget: int) -> Pairs | None:
        """The answer as lists, unless the shared ones outgrow `room` or the steps the budget."""
        width, sources = self._width, self._sources
        shared = Lists(_ids(self._count), _ids(self._count), _ids(min(room, 1 << 30) + width + 1))
        taken = np.zeros(width, np.int32)
        if merge_lists(2 * self._token_count, self._items, width, NO_IDS, shared, taken, shared, budget) < 0:
            return None
        sizes = np.concatenate((np.ones(width, np.int32), shared.lengths))
        steps_before = np.concatenate(([0], sizes[sources.tokens[: sources.bounds[-1]]].cumsum()))
        steps = int(steps_before[-1])
        if steps > budget or 4 * steps > limits.MEMORY.value:
            return None
        threads = cores() if steps > THREAD_STEPS else 1

        def piece(part: int) -> Piece:
            stretch = equal_part(len(self._rows), part, threads)
            rows, own = self._rows[stretch], self._own[stretch]
            bounds = sources.bounds[stretch.start : stretch.stop + 1]
            most = int(steps_before[bounds[-1]] - steps_before[bounds[0]])
            out = Lists(_ids(len(rows)), _ids(len(rows)), _ids(most + 1))
            taken = np.zeros(width, np.int32)
            used = merge_lists(most, Items(bounds, sources.tokens), width, own, shared, taken, out, most)
            return rows, out.lengths, out.members[:used]

        found = SparseRows(in_parallel(piece, threads), self._columns, self._is_symmetric)
        return found.transposed() if self._flipped else found
