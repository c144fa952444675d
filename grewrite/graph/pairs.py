"""Sets of node pairs, in the three forms in which the engine computes them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property
from struct import pack

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]
Coordinates = tuple[Ids, Ids]

NO_IDS: Ids = np.empty(0, np.int32)
_CHUNK = 1 << 20  # cells or pairs unpacked at a time
_INDEXED_PAIR_BYTES = 40  # at the peak of sorting a pair into the neighbour lists


def as_ids(numbers: Sequence[int]) -> Ids:
    if len(numbers) < 24:
        return np.array(numbers, np.int32)
    return np.frombuffer(bytearray(pack(f"{len(numbers)}i", *numbers)), np.int32)  # three times as quick


def ids_of(mask: Mask) -> Ids:
    return mask.nonzero()[0].astype(np.int32)


def mask_of(ids: Ids, size: int) -> Mask:
    mask = np.zeros(size, np.bool_)
    mask[ids] = True
    return mask


def ranks(mask: Mask) -> Ids:
    """For each member of the mask, its position among the members."""
    return mask.cumsum(dtype=np.int32) - np.int32(1)


def sorted_distinct(first: Ids, second: Ids) -> Coordinates:
    keys = first.astype(np.int64) << 32 | second
    keys.sort()
    if len(keys) > 1:
        keys = keys[np.concatenate(([True], keys[1:] != keys[:-1]))]
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


class Pairs(ABC):
    """Pairs of node ids. If they are unordered, each is given once, with the smaller id first."""

    @property
    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def chunks(self) -> Iterator[Coordinates]:
        """The pairs in sorted order, a bounded number at a time."""

    def contains(self, a: int, b: int) -> bool:
        return any(((first == a) & (second == b)).any() for first, second in self.chunks())

    def coordinates(self) -> Coordinates:
        """All the pairs, in any order."""
        limits.MEMORY.check(self.count * _INDEXED_PAIR_BYTES, f"listing {self.count:,} edges would take")
        firsts, seconds = zip((NO_IDS, NO_IDS), *self.chunks(), strict=True)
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
    """Unsorted lists of partners for ascending rows, in pieces of (rows, list lengths, lists end to end).

    The lists hold positions in `columns`. A symmetric relation holds each pair in both of its rows.
    """

    def __init__(self, pieces: list[tuple[Ids, Ids, Ids]], columns: Ids, symmetric: bool) -> None:
        self._pieces, self._columns, self._symmetric = pieces, columns, symmetric

    @property
    def count(self) -> int:
        return sum(len(items) for _, _, items in self._pieces) // (1 + self._symmetric)

    def chunks(self) -> Iterator[Coordinates]:
        for rows, lengths, items in self._pieces:
            offsets = np.concatenate(([0], lengths.cumsum()))
            start = 0
            while start < len(rows):
                stop = max(start + 1, int(offsets.searchsorted(offsets[start] + _CHUNK, "right")) - 1)
                partners = self._columns[items[offsets[start] : offsets[stop]]]
                found = rows[start:stop].repeat(lengths[start:stop]), partners
                yield sorted_distinct(*(_upper_half(*found) if self._symmetric else found))
                start = stop

    def transposed(self) -> PairList:
        rows = np.concatenate([rows.repeat(lengths) for rows, lengths, _ in self._pieces])
        return PairList(self._columns[np.concatenate([items for _, _, items in self._pieces])], rows)


class BitRows(Pairs):
    """A packed Boolean matrix between ascending rows and columns. If `flipped`, pairs read (column, row)."""

    def __init__(
        self, rows: Ids, columns: Ids, bits: NDArray[np.uint64], symmetric: bool, flipped: bool
    ) -> None:
        self._rows, self._columns, self._bits = rows, columns, bits
        self._symmetric, self._flipped = symmetric, flipped

    @cached_property
    def count(self) -> int:
        words = self._bits.reshape(-1)
        ones = sum(
            int(np.bitwise_count(words[at : at + _CHUNK]).sum()) for at in range(0, len(words), _CHUNK)
        )
        return ones // (1 + self._symmetric)

    def contains(self, a: int, b: int) -> bool:
        a, b = (b, a) if self._flipped else (a, b)
        rows, columns = (self._rows == a).nonzero()[0], (self._columns == b).nonzero()[0]
        return any(
            int(self._bits[row, column >> 6]) >> int(column & 63) & 1 for row in rows for column in columns
        )

    def chunks(self) -> Iterator[Coordinates]:
        octets = self._bits.view(np.uint8)
        firsts, seconds = (self._columns, self._rows) if self._flipped else (self._rows, self._columns)
        step = 8 * max(1, _CHUNK // (8 * len(seconds)))
        for start in range(0, len(firsts), step):
            block = (
                octets[:, start // 8 : (start + step) // 8] if self._flipped else octets[start : start + step]
            )
            cells = np.unpackbits(block, axis=1, bitorder="little")
            first, second = (cells.T if self._flipped else cells).nonzero()
            found = firsts[first + start], seconds[second]
            yield _upper_half(*found) if self._symmetric else found
