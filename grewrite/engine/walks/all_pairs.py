"""All the pairs that an automaton accepts, as lists if they are few and as bits if they are many."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.threads import cores, in_parallel, share_out
from grewrite.engine.formula import Classes, lookup
from grewrite.engine.walks.automaton import Automaton
from grewrite.engine.walks.pair_loops import (
    FRAME_WIDTH,
    Block,
    Columns,
    Items,
    Lists,
    Places,
    Search,
    Tarjan,
    condense,
    merge_lists,
    or_rows,
    search_rows,
)
from grewrite.graph.edges import Adjacency
from grewrite.graph.pairs import NO_IDS, BitRows, Ids, Pairs, SparseRows, ids_of, ranks, words_for

_WORDS_PER_LIST_STEP = 12  # ORing this many words costs about as much as merging one member of a list
_FEW_WORDS = 32  # rows this short are always bits, and longer ones too while there are few tokens
_SCRATCH_WORDS = 1 << 20  # for one thread's block of columns, where the cache can hold it
_STEPS_PER_EDGE = 8  # separate searches that take more than this would be beaten by condensing
_TRIAL_SHARE = 64  # the first searches may spend this part of the budget, since one source proves little
_LEAST_TRIAL, _MOST_TRIAL = 200, 10_000  # steps
_FEW_TOKENS = 100_000
_SMALL_RESULT = 16 * limits.MEGABYTE  # as bits; not worth an estimate
_THREAD_STEPS = 100_000  # less work than this does not repay waking a thread


class Layout(NamedTuple):
    """How the answer is to be stored."""

    new_id: Ids | None  # of each node in the result, if the nodes are renumbered
    symmetric: bool
    flipped: bool  # the automaton reads pairs from their second end
    loops: bool


def searched_pairs(index: Adjacency, classes: Classes, automaton: Automaton, layouts: Sequence[Layout]) -> list[Pairs]:
    """For each of the automaton's results, by a search from each source; or for none, if that proves wasteful."""
    sources = ids_of(lookup(automaton.first_classes).take(classes))
    budget, results, (new_id, _, _, loops) = _STEPS_PER_EDGE * index.work * len(layouts), len(layouts), layouts[0]
    threads = cores() if budget > _THREAD_STEPS else 1
    pieces: list[list[tuple[Ids, Ids, Ids]]] = [[]] * threads
    places = Places(index.arrays, classes, automaton.moves)
    allowance = _LEAST_TRIAL + min(budget // _TRIAL_SHARE, _MOST_TRIAL)
    rate = budget // max(len(sources), 1)

    def fill(part: int) -> None:
        own = sources[len(sources) * part // threads : len(sources) * (part + 1) // threads]
        search = Search(
            seen=np.zeros(index.size * (automaton.size - 1), np.int32),
            stack=np.empty((index.size * automaton.size + 1, 2), np.int32),
            accepted=np.zeros(index.size, np.int8),
            found=_ids(index.size + 1),
            lengths=np.empty((results, len(own)), np.int32),
            members=np.empty((results, allowance + rate * len(own) + 1), np.int32),
            used=np.zeros(results, np.int64),
        )
        if search_rows(budget / 2, places, own, loops, search, allowance, rate):
            rows = own if new_id is None else new_id.take(own)
            pieces[part] = [(rows, search.lengths[n], search.members[n, : search.used[n]]) for n in range(results)]

    in_parallel(fill, threads)
    if not all(pieces):
        return []
    found = [SparseRows([piece[n] for piece in pieces], new_id, layouts[n].symmetric) for n in range(results)]
    return [rows.transposed() if layout.flipped else rows for rows, layout in zip(found, layouts, strict=True)]


def condensed_pairs(index: Adjacency, classes: Classes, automaton: Automaton, layout: Layout) -> Pairs:
    """By sharing the work of all sources, through the strongly connected components."""
    return _Search(index, classes, automaton, layout).pairs()


def _ids(size: int) -> Ids:
    return np.empty(size, np.int32)


class _Search:
    def __init__(self, index: Adjacency, classes: Classes, automaton: Automaton, layout: Layout) -> None:
        self._layout = layout
        sources = ids_of(lookup(automaton.first_classes).take(classes))
        is_column = lookup(automaton.last_classes).take(classes)
        columns, column = ids_of(is_column), ranks(is_column)
        self._width = len(columns)
        self._own = np.where(is_column[sources] & (not layout.loops), column[sources], np.int32(-1))
        self._rows, self._columns = (
            (sources, columns) if layout.new_id is None else (layout.new_id[sources], layout.new_id[columns])
        )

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
        graph = Places(index.arrays, classes, automaton.moves)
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
            if lists := self._lists(room, budget if packed <= most else 1 << 62):
                return lists
        edges = members // (1 + self._layout.symmetric)
        needed = min(packed, max(8 * steps, most + 1))
        limits.MEMORY.check(needed, f"the result has about {float(f'{edges:.2g}'):,.0f} edges, which would take")
        return self._bits()

    def _estimate(self) -> tuple[int, int]:
        """From 64 columns: the total length of the result's rows, and of the lists that get merged."""
        stride = -(-self._width // 64)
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
        threads = cores() if self._token_count * self._words > 4 * _THREAD_STEPS else 1
        widest = max(8, min(128, _SCRATCH_WORDS // max(1, self._count) // 16 * 16))
        step = min(widest, words_for(self._width // threads + 1))

        def fill(blocks: Iterator[int]) -> None:
            scratch = np.empty(self._count * step, np.uint64)
            for word in blocks:
                self._or_block(word, min(step, self._words - word), scratch, bits.reshape(-1), self._words, 1)

        share_out(fill, range(0, self._words, step), threads)
        return BitRows(self._rows, self._columns, bits, self._layout.symmetric, self._layout.flipped)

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
        threads = cores() if steps > _THREAD_STEPS else 1
        cuts = [len(self._rows) * part // threads for part in range(threads + 1)]
        pieces = [(NO_IDS, NO_IDS, NO_IDS)] * threads

        def fill(part: int) -> None:
            first, last = cuts[part], cuts[part + 1]
            bounds = sources.bounds[first : last + 1]
            most = int(steps_before[bounds[-1]] - steps_before[bounds[0]])
            out = Lists(_ids(last - first), _ids(last - first), _ids(most + 1))
            own, taken = self._own[first:last], np.zeros(width, np.int32)
            used = merge_lists(most, Items(bounds, sources.tokens), width, own, shared, taken, out, most)
            pieces[part] = (self._rows[first:last], out.lengths, out.members[:used])

        in_parallel(fill, threads)
        rows = SparseRows(pieces, self._columns, self._layout.symmetric)
        return rows.transposed() if self._layout.flipped else rows
