"""The edges between numbered nodes."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from grewrite.base.lazy import lazy
from grewrite.graph.adjacency import Adjacency
from grewrite.graph.marks import ARROW, STORED, is_symmetric
from grewrite.graph.pairs import NO_PAIRS, Ids, Mask, PairList, Pairs, is_full, ranks, sorted_distinct


class Edges:
    """The pairs of each stored letter, on the nodes 0 to size - 1. A letter without edges may be left out."""

    def __init__(self, size: int, pairs: Mapping[int, Pairs]) -> None:
        self.size, self._pairs = size, pairs

    def __reduce__(self) -> tuple[Any, ...]:
        return Edges, (self.size, self._pairs)

    @lazy
    def adjacency(self) -> Adjacency:
        return Adjacency(self.size, self.letters, [self._pairs[letter].ends() for letter in self.letters])

    @property
    def is_indexed(self) -> bool:
        return "adjacency" in vars(self)

    @lazy
    def letters(self) -> tuple[int, ...]:
        """The stored letters that have edges."""
        return tuple(sorted([letter for letter, pairs in self._pairs.items() if not pairs.is_empty]))

    @property
    def count(self) -> int:
        return sum(map(self.count_of, self.letters))

    def count_of(self, letter: int) -> int:
        if letter == ARROW and self.letters == (ARROW,) and self.is_indexed:  # which spares sorting stated arrows
            return len(self.adjacency.neighbours) // 2
        return self.of(letter).count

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
        within = None if is_full(keep) else keep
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
