"""The memory of one run of joins: its indexes, the pools that rows grow from, and each thread's scratch."""

from collections.abc import Sequence
from operator import ge
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.pages import reserved_cells
from grewrite.base.threads import cores, equal_part, in_parallel
from grewrite.engine.joins import bulk
from grewrite.engine.joins.assembly import Needs
from grewrite.engine.joins.indexes import Target
from grewrite.engine.joins.rows import BITS, FORM, HEADER, LIMIT, LIST, NONE, POOL, ROOM, START, TOP, WANTED, Memory
from grewrite.engine.joins.tables import BATCH, CURSOR, EPOCH, LEVEL, REGISTERS, Lane
from grewrite.engine.program import Rule
from grewrite.graph.adjacency import Neighbours
from grewrite.graph.pairs import NO_IDS, BitRows, Ids, Mask, Pairs, Piece, SparseRows, ids_of, words_for

SHORT_ROW = 48  # up to here, searching a list is as quick as hashing
CELLS_PER_MEMBER = 2  # a row becomes bits when they take no more than this
_CELL_BYTES = 4
_MOST_CELLS = (1 << 31) - 1024  # an address is a cell
_FIRST_CELLS_PER_NODE, _FIRST_CELLS_PER_FACT = 64, 8
_FEW_CELLS = 1 << 20
_LEAST_RESERVED, _AHEAD = 1 << 27, 8  # cells; times what is needed
_GROWTH = 0.5  # of the pools at a time. What is not yet used of them takes no memory
_LEAST_STRETCH = 4096  # cells for a pool
_LEAST_CELLS = 4 * _LEAST_STRETCH
_FACTS_ALONE = 150_000  # fewer are listed sooner than a thread wakes
_NEARLY_SPENT = 8  # a pool with less than this part of a stretch is refilled with the others
_USUAL_NEEDS = Needs(variables=8, depth=8, scratches=4, stamps=0)  # so that one lane serves most programs
_CACHE_LINE = 16  # cells
_ROW_WORK, _FACT_WORK = 3, 6  # steps for each row; for each fact that is loaded or listed


class OutOfMemory(Exception):
    """The join would pass the memory limit."""

    rule: Rule | None = None
    projected: float = 0  # bytes


class Rows:
    """An index in the store."""

    def __init__(self, base: int, places: int, is_searched: bool) -> None:
        self.base, self.places, self.is_searched, self.facts = base, places, is_searched, 0

    @property
    def target(self) -> Target:
        return Target(self.base, self.base, self.is_searched)


class Waves(NamedTuple):
    """Addresses in the store."""

    wave_of: int  # each node's wave
    bounds: NDArray[np.int64]  # of the lists of each wave's nodes, which lie end to end


class Store:
    def __init__(self, size: int, facts: int) -> None:
        """`facts` is about how many there will be to begin with."""
        self.size, self._width = size, size // 64 + 1
        self.nodes = np.arange(size, dtype=np.int32)
        self.most_bytes = min(limits.MEMORY.value, _MOST_CELLS * _CELL_BYTES)
        self._top = _CACHE_LINE  # address 0 is the empty row
        self.threads = 1 << cores().bit_length() - 1
        self._pools = np.zeros((self.threads, POOL), np.int64)
        self._pooled = 0
        self._spare: list[int] = []  # the bases of empty indexes with keys
        self._lanes: dict[int, tuple[Needs, Lane]] = {}
        self._move_to(self._zeros(_FIRST_CELLS_PER_NODE * size + _FIRST_CELLS_PER_FACT * facts + _LEAST_CELLS))
        self.refill_pools()

    def _zeros(self, cells: int) -> Ids:
        """At least so many. A large array is reserved far ahead, since moving it would need the memory twice."""
        if cells < _FEW_CELLS:
            return np.zeros(cells & -2, np.int32)
        return reserved_cells(min(max(_AHEAD * cells, _LEAST_RESERVED), self.most_bytes // _CELL_BYTES) & -2)

    def _move_to(self, cells: Ids) -> None:
        self._cells, self._each_cell = cells, cells.data  # the second is quicker for one cell at a time
        self._room = min(len(cells), self.most_bytes // _CELL_BYTES)
        dense = max(1, int(2 * self._width / CELLS_PER_MEMBER))
        self.memory = Memory(cells, cells.view(np.int64), self._pools, self._width, SHORT_ROW, dense)

    @property
    def used_bytes(self) -> int:
        return self._top * _CELL_BYTES

    def _take(self, cells: int) -> int:
        """The address of that many zeros."""
        start, self._top = self._top, self._top + -(-cells // _CACHE_LINE) * _CACHE_LINE
        if self._top > self._room:
            if self.used_bytes > self.most_bytes:
                raise OutOfMemory
            old = self._cells
            self._move_to(self._zeros(2 * self._top))
            self._cells[:start] = old[:start]
        return start

    def refill_pools(self) -> None:
        """Give a fresh stretch to each pool that has run out, or is about to."""
        stretch = max(_LEAST_STRETCH, self.size, int(_GROWTH * self._pooled) // self.threads)
        pools = self._pools.data
        for pool in range(self.threads):
            if pools[pool, WANTED] or pools[pool, LIMIT] - pools[pool, TOP] < stretch // _NEARLY_SPENT:
                left = (self.most_bytes - self.used_bytes) // _CELL_BYTES // 2
                length = max(min(stretch, left), _LEAST_STRETCH, 2 * pools[pool, WANTED])
                start = self._take(length)
                pools[pool, TOP], pools[pool, LIMIT], pools[pool, WANTED] = start, start + length, 0
                self._pooled += length

    def _new_list(self, headers: int) -> int:
        """A header with room for every node, and that many more headers after it."""
        base = self._take(HEADER * (1 + headers) + self.size + 1)
        cells = self._each_cell
        cells[base + START], cells[base + ROOM], cells[base + FORM] = base + HEADER * (1 + headers), self.size, LIST
        return base

    def new_rows(self, places: int, is_searched: bool) -> Rows:
        if places == 1:
            return Rows(self._take(HEADER), places, is_searched)
        return Rows(self._spare.pop() if self._spare else self._new_list(self.size), places, is_searched)

    def put_by(self, rows: Rows) -> None:
        """An index that has been emptied."""
        if rows.places > 1:
            self._spare.append(rows.base)

    def lane(self, number: int, needs: Needs) -> Lane:
        """A thread's scratch, which each pass leaves clean."""
        if number in self._lanes:
            has, lane = self._lanes[number]
            if all(map(ge, has, needs)):
                return lane
        needs = Needs(*map(max, needs, _USUAL_NEEDS))
        registers, row = np.zeros(REGISTERS, np.int64), 2 * self._width
        registers[EPOCH], registers[LEVEL] = 1, NONE
        bound = np.empty(needs.variables + _CACHE_LINE, np.int64)
        bound.fill(NONE)
        lane = Lane(
            number,
            registers,
            bound,
            cursors=np.zeros((needs.depth + 1, CURSOR), np.int64),
            spread=np.zeros(needs.scratches, np.int64),
            gathered=self._take(self.size + 1),
            gathered_bits=self._take(row) // 2,
            batches=self._take(needs.depth * BATCH + 1),
            level_bits=self._take(needs.depth * row) // 2,
            scratch_bits=self._take(needs.scratches * row) // 2,
            stamps=self._take(min(needs.stamps, 1) * 64 * row) // 2,
            seen=self._take(needs.stamps * 2 * row) // 2,
            keys=self._new_list(0) if self.threads > 1 else NONE,
        )
        self._lanes[number] = needs, lane
        return lane

    def hand_over_keys(self, lane: Lane, base: int) -> None:
        """Move the keys that a thread listed to the index that they belong to."""
        cells = self._cells
        start, count = cells[lane.keys : lane.keys + 2].tolist()
        end = int(cells[base] + cells[base + 1])
        cells[end : end + count] = cells[start : start + count]
        cells[base + 1] += count
        cells[lane.keys + 1] = 0

    def make_searchable(self, rows: Rows) -> None:
        rows.is_searched = True
        self._reshape(rows)

    def _reshape(self, rows: Rows) -> None:
        while not bulk.reshape_long_lists(_ROW_WORK * self.size, self.memory, rows.target, rows.places):
            self.refill_pools()

    # Into the store

    def load_mask(self, members: Mask) -> Rows:
        """Always as bits."""
        rows, start = self.new_rows(1, True), self._take(2 * self._width)
        packed = np.packbits(members, bitorder="little")
        self._cells[start:].view(np.uint8)[: len(packed)] = packed
        rows.facts = int(np.count_nonzero(members))
        self._cells[rows.base : rows.base + HEADER] = start, rows.facts, 0, BITS
        return rows

    def load_slot(self, graph: Neighbours, slot: int, most: int, is_searched: bool) -> Rows:
        """From the neighbours in one slot, of which there are at most so many."""
        rows = self.new_rows(2, is_searched)
        start = self._take(most)
        longest = bulk.fill_rows(_FACT_WORK * (most + self.size), self.memory, rows.base, graph, slot, self.size, start)
        rows.facts = bulk.count_rows(self.size, self.memory, rows.base, self.nodes)
        if longest >= self.memory.dense or (is_searched and longest > SHORT_ROW):
            self._reshape(rows)
        return rows

    def load_waves(self, needs: Sequence[Rows]) -> Waves | None:
        """The nodes in waves, each after the members of its rows; or None, if those go round."""
        waiting, order, wave, spare = np.zeros((4, self.size + 1), np.int32)
        bases, work = np.array([rows.base for rows in needs]), _FACT_WORK * sum(rows.facts for rows in needs)
        if bulk.number_waves(work + self.size, self.memory, bases, waiting, order[:-1], wave, spare) < self.size:
            return None
        wave_of = wave.max() - wave[:-1]
        start = self._take(2 * self.size)
        self._cells[start : start + self.size] = wave_of.astype(np.min_scalar_type(wave.max())).argsort(kind="stable")
        self._cells[start + self.size : start + 2 * self.size] = wave_of
        return Waves(start + self.size, start + np.concatenate(([0], np.bincount(wave_of).cumsum())))

    def load(self, columns: Sequence[Ids], is_searched: bool) -> Rows:
        """From distinct facts, an array for each place."""
        count, work = len(columns[0]), _FACT_WORK * len(columns[0])
        if len(columns) == 2:
            grouped = Neighbours(np.zeros(self.size + 2, np.int32), np.empty(count, np.int32), 1)
            bulk.group_by_key(work + self.size, *map(np.ascontiguousarray, columns), grouped)
            return self.load_slot(grouped, 0, count, is_searched)
        rows = self.new_rows(len(columns), is_searched)
        rows.facts = count
        facts, done = np.full((rows.facts, 3), NONE, np.int32), 0
        facts[:, 3 - len(columns) :] = np.transpose(columns)
        while (done := bulk.add_facts(work, self.memory, rows.target, facts, done)) < rows.facts:
            self.refill_pools()
        return rows

    # And out of it

    def columns_of(self, rows: Rows) -> list[Ids]:
        limits.MEMORY.check(3 * _CELL_BYTES * rows.facts, f"listing {rows.facts:,} facts would take")
        columns = np.empty((3, rows.facts + 1), np.int32)
        bulk.list_facts(_FACT_WORK * rows.facts, self.memory, rows.base, rows.places, *columns)
        keys, seconds, members = columns[:, :-1]
        return [*(keys, seconds)[: rows.places - 1], members]

    def pairs_of(self, rows: Rows, new_id: Ids, size: int, keep_loops: bool, symmetric: bool, flipped: bool) -> Pairs:
        """As lists or as bits, whichever is smaller, on the `size` nodes whose new id is not NONE."""
        work = _FACT_WORK * rows.facts + self.size
        keeps_all = new_id is self.nodes
        if _CELL_BYTES * rows.facts > 8 * size * words_for(size) > 0:
            bits, spare = np.zeros((size, words_for(size)), np.int64), np.empty(self.size + 1, np.int32)
            bulk.pack_rows(work, self.memory, rows.base, new_id, keeps_all, size, keep_loops, spare, bits.reshape(-1))
            nodes = np.arange(size, dtype=np.int32)
            return BitRows(nodes, nodes, bits.view(np.uint64), symmetric, flipped)
        keys = self.nodes if keeps_all else ids_of(new_id != NONE)
        threads = self.threads if rows.facts > _FACTS_ALONE and bulk.list_rows.will_compile(work) else 1

        def piece(part: int) -> Piece:
            own = keys[equal_part(len(keys), part, threads)]
            most = bulk.count_rows(len(own), self.memory, rows.base, own) if threads > 1 else rows.facts
            out = Neighbours(np.empty(len(own), np.int32), np.empty(most + 1, np.int32), 1)
            total = bulk.list_rows(work, self.memory, rows.base, own, NO_IDS if keeps_all else new_id, keep_loops, out)
            return own if keeps_all else new_id[own], out.offsets, out.nodes[:total]

        found = SparseRows(in_parallel(piece, threads), None, symmetric)
        return found.transposed() if flipped else found
