"""Sets of node pairs, in the three forms in which the engine computes them."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import pairwise
from struct import pack

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.lazy import lazy

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]
Coordinates = tuple[Ids, Ids]
Piece = tuple[Ids, Ids, Ids]  # ascending rows, the lengths of their lists, and the lists end to end

NO_IDS: Ids = np.empty(0, np.int32)
_32 = np.int64(32)
_FEW_NUMBERS = 80  # which numpy reads as soon as they could be packed
_CHUNK = 1 << 20  # cells or pairs unpacked at a time
_INDEXED_PAIR_BYTES = 40  # at the peak of sorting a pair into the neighbour lists


def words_for(columns: int) -> int:
    """The length of a row of bits. Compiled loops take 16 words at a time, and any rest slowly."""
    words = max(1, (columns + 63) // 64)
    return words if words < 12 else -(-words // 16) * 16


def as_ids(numbers: Sequence[int]) -> Ids:
    if len(numbers) < _FEW_NUMBERS:
        return np.fromiter(numbers, np.int32, len(numbers))
    return np.frombuffer(bytearray(pack(f"{len(numbers)}i", *numbers)), np.int32)


def ids_of(mask: Mask) -> Ids:
    return mask.nonzero()[0].astype(np.int32)


def mask_of(ids: Ids, size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask.put(ids, True)
    return mask


def full_mask(size: int, value: bool = True) -> Mask:
    mask = np.empty(size, np.bool_)
    mask.fill(value)  # in a third of the time that `np.full` takes to start
    return mask


def is_full(mask: Mask) -> bool:
    return np.count_nonzero(mask) == len(mask)  # `all` takes four times as long to start


def ranks(mask: Mask) -> Ids:
    """For each member of the mask, its position among the members."""
    positions = mask.astype(np.int32)
    if len(positions):
        positions[0] -= 1
    return np.add.accumulate(positions, 0, np.int32, positions)


def in_turn(first: Ids, second: Ids) -> Ids:
    """first[0], second[0], first[1] and so on."""
    ends = np.empty(2 * len(first), np.int32)
    ends[0::2], ends[1::2] = first, second
    return ends


def packed(first: Ids, second: Ids) -> NDArray[np.int64]:
    """Each pair as one number, which sorts as the pair does."""
    keys = first << _32
    keys |= second
    return keys


def sorted_distinct(first: Ids, second: Ids) -> Coordinates:
    keys = packed(first, second)
    keys.sort()
    if np.count_nonzero(repeats := keys[1:] == keys[:-1]):
        keys = np.delete(keys, repeats.nonzero()[0])
    return (keys >> _32).astype(np.int32), keys.astype(np.int32)


class Pairs:
    """Pairs of node ids. If they are unordered, each is given once, with the smaller id first."""

    @property
    @abstractmethod
    def count(self) -> int:
        """Exact without loops, which no result has; and in any case zero only if there are no pairs."""

    @property
    def is_empty(self) -> bool:
        return not self.count

    @abstractmethod
    def chunks(self) -> Iterator[Coordinates]:
        """The pairs in sorted order, a bounded number at a time."""

    def contains(self, a: int, b: int) -> bool:
        return any(((first == a) & (second == b)).any() for first, second in self.chunks())

    def _unsorted_chunks(self) -> Iterator[Coordinates]:
        return self.chunks()

    def coordinates(self) -> Coordinates:
        """All the pairs, in any order."""
        if self.count > _CHUNK:
            limits.MEMORY.check(self.count * _INDEXED_PAIR_BYTES, f"listing {self.count:,} edges would take")
        chunks = list(self._unsorted_chunks())
        return chunks[0] if len(chunks) == 1 else joined(chunks)

    def ends(self) -> Ids:
        """Each two are a pair, in any order. A pair may come twice, and an unordered one either way round."""
        return in_turn(*self.coordinates())

    def keys(self) -> NDArray[np.int64]:
        """Each pair as one number, in any order."""
        return packed(*self.coordinates())

    def restricted(self, keep: Mask | None, new_id: Ids | None) -> "Pairs":
        """Without loops; within `keep`, and renumbered in order, if those are given."""
        first, second = self.coordinates()
        inside = first != second if keep is None else (first != second) & keep[first] & keep[second]
        if not is_full(inside):
            first, second = first[inside], second[inside]
        return PairList(first, second) if new_id is None else PairList(new_id[first], new_id[second])


def joined(chunks: Sequence[Sequence[Ids]]) -> Coordinates:
    firsts, seconds = zip((NO_IDS, NO_IDS), *chunks, strict=True)
    return np.concatenate(firsts), np.concatenate(seconds)


class PairList(Pairs):
    """Distinct pairs as two arrays."""

    def __init__(self, first: Ids, second: Ids) -> None:
        self._first, self._second = first, second

    @property
    def count(self) -> int:
        return len(self._first)

    def chunks(self) -> Iterator[Coordinates]:
        first, second = sorted_distinct(self._first, self._second)
        for start in range(0, len(first), _CHUNK):
            yield first[start : start + _CHUNK], second[start : start + _CHUNK]

    def coordinates(self) -> Coordinates:
        return self._first, self._second


NO_PAIRS = PairList(NO_IDS, NO_IDS)


def _upper_half(first: Ids, second: Ids) -> Coordinates:
    keep = first <= second
    return first[keep], second[keep]


class SparseRows(Pairs):
    """Unsorted lists of partners for ascending rows, in pieces.

    The lists hold positions in `columns`, if there are any. A symmetric relation has each pair in both rows.
    """

    def __init__(self, pieces: Sequence[Piece], columns: Ids | None, symmetric: bool) -> None:
        self._pieces, self._columns, self._symmetric = pieces, columns, symmetric

    @property
    def count(self) -> int:
        return (sum(len(items) for _, _, items in self._pieces) + self._symmetric) // (1 + self._symmetric)

    def _unsorted_chunks(self) -> Iterator[Coordinates]:
        for rows, lengths, items in self._pieces:
            cuts, offsets = [0, len(rows)], [0, len(items)]
            if len(items) > _CHUNK:
                before = np.concatenate(([0], lengths.cumsum()))
                cuts = sorted({*cuts, *before.searchsorted(np.arange(0, len(items), _CHUNK)).tolist()})
                offsets = before[cuts].tolist()
            for (start, stop), (first, last) in zip(pairwise(cuts), pairwise(offsets), strict=True):
                partners = items[first:last] if self._columns is None else self._columns.take(items[first:last])
                found = rows[start:stop].repeat(lengths[start:stop]), partners
                yield _upper_half(*found) if self._symmetric else found

    def chunks(self) -> Iterator[Coordinates]:
        return (sorted_distinct(*chunk) for chunk in self._unsorted_chunks())

    def as_lists(self, size: int) -> tuple[Ids, Ids]:
        """Where the list of each of so many nodes begins and the last ends; and the lists, end to end."""
        rows, lengths, items = map(np.concatenate, zip(*self._pieces, strict=True))
        offsets = np.zeros(size + 1, np.int32)
        offsets[1:][rows] = lengths
        return offsets.cumsum(out=offsets), items if self._columns is None else self._columns.take(items)

    def transposed(self) -> PairList:
        return PairList(*self.coordinates()[::-1])


class BitRows(Pairs):
    """A packed Boolean matrix between ascending rows and columns. If `flipped`, pairs read (column, row)."""

    def __init__(self, rows: Ids, columns: Ids, bits: NDArray[np.uint64], symmetric: bool, flipped: bool) -> None:
        self._rows, self._columns, self._bits = rows, columns, bits
        self._symmetric, self._flipped = symmetric, flipped

    @lazy
    def count(self) -> int:
        words = self._bits.reshape(-1)
        ones = sum(int(np.bitwise_count(words[at : at + _CHUNK]).sum()) for at in range(0, len(words), _CHUNK))
        return (ones + self._symmetric) // (1 + self._symmetric)

    def contains(self, a: int, b: int) -> bool:
        a, b = (b, a) if self._flipped else (a, b)
        rows, columns = (self._rows == a).nonzero()[0], (self._columns == b).nonzero()[0]
        return any(int(self._bits[row, column >> 6]) >> int(column & 63) & 1 for row in rows for column in columns)

    def _cells(self, rows: slice, words: slice) -> Coordinates:
        """Row by row. Only the words that have bits are unpacked."""
        block = self._bits[rows, words]
        filled = np.flatnonzero(block != 0)
        row, word = np.divmod(filled, block.shape[1])
        values = block[row, word]
        ones = np.flatnonzero(np.unpackbits(values.view(np.uint8), bitorder="little").view(np.bool_))
        owner = ones >> 6
        return self._rows[rows][row][owner], self._columns[64 * (word + (words.start or 0))[owner] + (ones & 63)]

    def _unsorted_chunks(self) -> Iterator[Coordinates]:
        step = max(1, 4 * _CHUNK // (64 * self._bits.shape[1]))
        for start in range(0, len(self._rows), step):
            first, second = self._cells(slice(start, start + step), slice(None))
            if self._symmetric:
                yield _upper_half(first, second)
            else:
                yield (second, first) if self._flipped else (first, second)

    def chunks(self) -> Iterator[Coordinates]:
        if not self._flipped:
            return self._unsorted_chunks()
        step = max(1, _CHUNK // (64 * len(self._rows) or 1))
        starts = range(0, self._bits.shape[1], step)
        return (sorted_distinct(*self._cells(slice(None), slice(word, word + step))[::-1]) for word in starts)

    def restricted(self, keep: Mask | None, new_id: Ids | None) -> Pairs:
        if keep is not None or self._rows is not self._columns:
            return super().restricted(keep, new_id)
        bits, diagonal = self._bits.copy(), np.arange(len(self._rows))
        bits[diagonal, diagonal >> 6] &= ~(np.uint64(1) << (diagonal & 63).astype(np.uint64))
        return BitRows(self._rows, self._columns, bits, self._symmetric, self._flipped)
