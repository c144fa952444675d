"""The edges between numbered nodes, and their index."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.lazy import lazy
from grewrite.graph.marks import MIRROR, STORED, is_symmetric
from grewrite.graph.pairs import NO_IDS, NO_PAIRS, Ids, Mask, PairList, Pairs, ranks, sorted_distinct


class Neighbours(NamedTuple):
    """An index as the loops see it. A node has `stride` slots, one for each letter that the graph has.

    Its neighbours in a slot are nodes[offsets[at] : offsets[at + 1]], where at = stride * node + slot.
    """

    offsets: Ids
    nodes: Ids
    stride: int


@cache
def _with_mirrors(letters: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(sorted({*letters, *(MIRROR[letter] for letter in letters)}))


class Adjacency:
    """Each node's neighbours, letter by letter."""

    def __init__(self, edges: "Edges") -> None:
        self.size = edges.size
        self.letters = _with_mirrors(edges.letters)
        self.stride = len(self.letters)
        nodes, partners, slots, sizes = [NO_IDS], [NO_IDS], list[int](), list[int]()
        for letter in edges.letters:
            first, second = edges.of(letter).coordinates()
            nodes += first, second
            partners += second, first
            slots += self.letters.index(letter), self.letters.index(MIRROR[letter])
            sizes += len(first), len(first)
        places = np.concatenate(nodes)
        places *= self.stride
        places += np.array(slots, np.int32).repeat(sizes)
        places, self.neighbours = sorted_distinct(places, np.concatenate(partners))
        places += 1
        self.offsets = np.add.accumulate(np.bincount(places, minlength=self.stride * self.size + 1), dtype=np.int32)
        self.arrays = Neighbours(self.offsets, self.neighbours, self.stride)
        self.work = self.size + len(self.neighbours)
        # Clean working memory that searches borrow, so that a small search costs nothing of size n.
        self.spare: dict[object, list[Any]] = {}
        self.sweep_order: tuple[Ids, Ids] | None = None  # see `graph.order.sweep_order`

    def slot_of(self, letter: int) -> int:
        """Or -1, if the graph has no such edge."""
        return self.letters.index(letter) if letter in self.letters else -1

    def around(self, node: int) -> Ids:
        return self.neighbours[self.offsets[self.stride * node] : self.offsets[self.stride * (node + 1)]]

    def along(self, node: int, letter: int) -> Ids:
        if letter not in self.letters:
            return NO_IDS
        at = self.stride * node + self.letters.index(letter)
        return self.neighbours[self.offsets[at] : self.offsets[at + 1]]


class Edges:
    """The pairs of each stored letter, on the nodes 0 to size - 1. A letter without edges may be left out."""

    def __init__(self, size: int, pairs: Mapping[int, Pairs]) -> None:
        self.size, self._pairs = size, pairs

    def __reduce__(self) -> tuple[Any, ...]:
        return Edges, (self.size, self._pairs)

    @lazy
    def adjacency(self) -> Adjacency:
        return Adjacency(self)

    @property
    def is_indexed(self) -> bool:
        return "adjacency" in vars(self)

    @lazy
    def letters(self) -> tuple[int, ...]:
        """The stored letters that have edges."""
        return tuple(sorted(letter for letter, pairs in self._pairs.items() if pairs.count))

    @property
    def count(self) -> int:
        return sum(pairs.count for pairs in self._pairs.values())

    def of(self, letter: int) -> Pairs:
        return self._pairs.get(letter, NO_PAIRS)

    def has(self, letter: int) -> bool:
        return letter in self.letters

    def chunks(self) -> Iterator[tuple[int, Ids, Ids]]:
        """(letter, first ends, second ends), letter by letter, each sorted."""
        for letter in self.letters:
            for first, second in self.of(letter).chunks():
                if len(first):
                    yield letter, first, second

    def replaced(self, pairs: Mapping[int, Pairs]) -> "Edges":
        """With other edges for those letters."""
        return Edges(self.size, {**self._pairs, **pairs})

    def on_more_nodes(self, size: int) -> "Edges":
        return Edges(size, self._pairs)

    def restricted(self, keep: Mask, renumber: bool = True) -> "Edges":
        """The edges within `keep`, without loops."""
        within = None if keep.all() else keep
        new_id = ranks(keep) if renumber and within is not None else None
        size = self.size if new_id is None else int(np.count_nonzero(keep))
        return Edges(size, {letter: self.of(letter).restricted(within, new_id) for letter in self.letters})

    def renumbered(self, new_id: Ids, size: int) -> "Edges":
        ends = {letter: self.of(letter).coordinates() for letter in self.letters}
        return Edges(size, {letter: distinct_pairs(letter, new_id[a], new_id[b]) for letter, (a, b) in ends.items()})

    def same_as(self, other: "Edges") -> bool:
        return self is other or (self.count == other.count and self.is_part_of(other))

    def is_part_of(self, other: "Edges") -> bool:
        if any(self.of(letter).count > other.of(letter).count for letter in self.letters):
            return False
        return all(np.isin(self.of(x).keys(), other.of(x).keys(), assume_unique=True).all() for x in self.letters)


def distinct_pairs(letter: int, first: Ids, second: Ids) -> PairList:
    """The edges of one stored letter, from ends in any order and with repeats."""
    assert letter in STORED
    if is_symmetric(letter):
        first, second = np.minimum(first, second), np.maximum(first, second)
    return PairList(*sorted_distinct(first, second))
