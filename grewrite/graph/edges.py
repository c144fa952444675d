"""The three kinds of edge between numbered nodes, and their index."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from grewrite.graph.pairs import NO_PAIRS, Ids, Mask, PairList, Pairs, ranks, sorted_distinct

# A letter is an edge as it reads from one of its ends. The first three are also the kinds of edge.
ARROW, DASHED, LINE, BACK = LETTERS = range(4)
MARKS = ("->", "<->", "--", "<-")
MIRROR = (BACK, DASHED, LINE, ARROW)
EDGE_KINDS = (ARROW, DASHED, LINE)


class Adjacency:
    """The neighbours of `node` along `letter`: neighbours[offsets[4 * node + letter] : offsets[... + 1]]."""

    def __init__(self, edges: "Edges") -> None:
        slots, partners = [], []
        for kind, pairs in enumerate(edges.pairs):
            first, second = pairs.coordinates()
            slots += [4 * first + np.int32(kind), 4 * second + np.int32(MIRROR[kind])]
            partners += [second, first]
        slot, self.neighbours = sorted_distinct(np.concatenate(slots), np.concatenate(partners))
        self.size = edges.size
        self.offsets = np.zeros(4 * edges.size + 1, np.int32)
        np.bincount(slot, minlength=4 * edges.size).cumsum(out=self.offsets[1:])
        self.letters = frozenset(
            letter for kind in EDGE_KINDS if len(slots[2 * kind]) for letter in (kind, MIRROR[kind])
        )
        self.work = self.size + len(self.neighbours)
        # Clean working memory that searches borrow, so that a small search costs nothing of size n.
        self.spare: dict[object, list[Any]] = {}
        self.sweep_order: tuple[Ids, Ids] | None = None  # see `graph.order.sweep_order`

    def around(self, node: int) -> Ids:
        return self.neighbours[self.offsets[4 * node] : self.offsets[4 * node + 4]]

    def along(self, node: int, letter: int) -> Ids:
        slot = 4 * node + letter
        return self.neighbours[self.offsets[slot] : self.offsets[slot + 1]]


class Edges:
    """Arrows (tail, head), dashed edges and full lines on the nodes 0 to size - 1."""

    def __init__(self, size: int, arrows: Pairs = NO_PAIRS, dashed: Pairs = NO_PAIRS, lines: Pairs = NO_PAIRS) -> None:
        self.size = size
        self.pairs = (arrows, dashed, lines)

    def __reduce__(self) -> tuple[Any, ...]:
        return Edges, (self.size, *self.pairs)

    @cached_property
    def adjacency(self) -> Adjacency:
        return Adjacency(self)

    @property
    def count(self) -> int:
        return sum(pairs.count for pairs in self.pairs)

    def has(self, kind: int) -> bool:
        return self.pairs[kind].count > 0

    def chunks(self) -> Iterator[tuple[int, Ids, Ids]]:
        """(kind, first ends, second ends): arrows, then dashed edges, then lines, each sorted."""
        for kind, pairs in enumerate(self.pairs):
            for first, second in pairs.chunks():
                if len(first):
                    yield kind, first, second

    def restricted(self, keep: Mask, renumber: bool = True) -> "Edges":
        """The edges within `keep`, without loops."""
        within = None if keep.all() else keep
        new_id = ranks(keep) if renumber and within is not None else None
        kept = (pairs.restricted(within, new_id) if pairs.count else NO_PAIRS for pairs in self.pairs)
        return Edges(self.size if new_id is None else int(np.count_nonzero(keep)), *kept)

    def renumbered(self, new_id: Ids, size: int) -> "Edges":
        ends = (pairs.coordinates() for pairs in self.pairs)
        return Edges(size, *(distinct_pairs(kind, new_id[a], new_id[b]) for kind, (a, b) in enumerate(ends)))

    def same_as(self, other: "Edges") -> bool:
        return all(
            np.array_equal(sorted_distinct(*mine.coordinates()), sorted_distinct(*theirs.coordinates()))
            for mine, theirs in zip(self.pairs, other.pairs, strict=True)
        )


def distinct_pairs(kind: int, first: Ids, second: Ids) -> PairList:
    """Edges of one kind from ends in any order, with repeats."""
    if kind != ARROW:
        first, second = np.minimum(first, second), np.maximum(first, second)
    return PairList(*sorted_distinct(first, second))
