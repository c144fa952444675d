"""Edges as someone states them: in any order, either way round, and perhaps twice."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from grewrite.base.lazy import lazy
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.marks import MIRROR, STORED
from grewrite.graph.pairs import Coordinates, Ids, PairList, Pairs, as_ids, in_turn


class _StatedPairs(Pairs):
    """Sorted only if someone reads them: most queries read just the index, which does its own sorting."""

    is_empty = False

    def __init__(self, letter: int, ends: Ids) -> None:
        self._letter, self._ends = letter, ends

    @lazy
    def _distinct(self) -> PairList:
        return distinct_pairs(self._letter, self._ends[0::2], self._ends[1::2])

    @property
    def count(self) -> int:
        return self._distinct.count

    def chunks(self) -> Iterator[Coordinates]:
        return self._distinct.chunks()

    def coordinates(self) -> Coordinates:
        return self._distinct.coordinates()

    def ends(self) -> Ids:
        return self._ends


class StatedEdges:
    """A growing list of edges between node ids."""

    def __init__(self) -> None:
        self._batches: dict[int, list[Ids]] = {}  # by stored letter, each with its ends in turn
        self._singles: dict[int, list[int]] = defaultdict(list)

    def add(self, first: int, stored_letter: int, second: int) -> None:
        self._singles[stored_letter] += first, second

    def add_in_turn(self, stored_letter: int, ends: Ids) -> None:
        """Each two ids are an edge."""
        if len(ends):
            self._batches.setdefault(stored_letter, []).append(ends)

    def add_many(self, firsts: Ids, letter: int, seconds: Ids) -> None:
        if letter not in STORED:
            firsts, letter, seconds = seconds, MIRROR[letter], firsts
        self.add_in_turn(letter, in_turn(firsts, seconds))

    def on(self, size: int) -> Edges:
        """Those so far, on that many nodes."""
        while self._singles:
            letter, ends = self._singles.popitem()
            self.add_in_turn(letter, as_ids(ends))
        pairs: dict[int, _StatedPairs] = {}
        for letter, batches in self._batches.items():
            pairs[letter] = _StatedPairs(letter, batches[0] if len(batches) == 1 else np.concatenate(batches))
        return Edges(size, pairs)
