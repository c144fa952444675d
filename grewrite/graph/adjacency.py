"""The index of a graph: each node's neighbours, letter by letter and in order."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.graph.marks import MIRROR
from grewrite.graph.pairs import NO_IDS, Ids, as_ids

_STEPS_PER_END = 11  # two to index it, and the rest for the query that is sure to follow


class Neighbours(NamedTuple):
    """An index as the loops see it. A node has `stride` slots, one for each letter that the graph has.

    Its neighbours in a slot are nodes[offsets[at] : offsets[at + 1]], where at = stride * node + slot.
    """

    offsets: Ids
    nodes: Ids
    stride: int


@helper
def _close_gaps(offsets: Buffer, neighbours: Buffer, filled: Buffer) -> int:
    """Each list reaches only as far as `filled` says. Gives their total length."""
    total = 0
    for place in range(len(offsets) - 1):
        start = offsets[place]
        offsets[place] = total
        for at in range(start, filled[place]):
            neighbours[total] = neighbours[at]
            total += 1
    offsets[len(offsets) - 1] = total
    return total


@Kernel
def _fill_index(ends: Buffer, stops: Buffer, mirror: Buffer, offsets: Buffer, neighbours: Buffer, spare: Buffer) -> int:
    """Two counting sorts, without the edges that come twice. Gives the number of neighbours.

    Each two `ends` are an edge. Those of slot s reach up to stops[s], and read from their second end they are in
    slot mirror[s]. `offsets` are zeros at first, and `spare` is as long as they and the `neighbours` together.
    """
    stride, places = len(mirror), len(offsets) - 1
    filled, unsorted = spare[: places + 1], spare[places + 1 :]
    start = 0
    for slot in range(len(stops)):
        back = mirror[slot]
        for at in range(start, stops[slot], 2):
            offsets[stride * ends[at] + slot] += 1
            offsets[stride * ends[at + 1] + back] += 1
        start = stops[slot]
    total = 0
    for place in range(places + 1):
        total += offsets[place]
        offsets[place] = total

    # The lists fill from their ends, which leaves each offset at the start of its list.
    start = 0
    for slot in range(len(stops)):
        back = mirror[slot]
        for at in range(start, stops[slot], 2):
            first, second = ends[at], ends[at + 1]
            onward, backward = stride * first + slot, stride * second + back
            offsets[onward] -= 1
            unsorted[offsets[onward]] = second
            offsets[backward] -= 1
            unsorted[offsets[backward]] = first
        start = stops[slot]
    for place in range(places):
        filled[place] = offsets[place]

    # Each node in turn enters the lists of its neighbours, so those come out sorted.
    has_repeats = False
    for place in range(places):
        node, back = place // stride, mirror[place % stride]
        for at in range(offsets[place], offsets[place + 1]):
            theirs = stride * unsorted[at] + back
            end = filled[theirs]
            if end > offsets[theirs] and neighbours[end - 1] == node:
                has_repeats = True
            else:
                neighbours[end] = node
                filled[theirs] = end + 1
    return _close_gaps(offsets, neighbours, filled) if has_repeats else total


@cache
def _slots(stored: tuple[int, ...]) -> tuple[tuple[int, ...], Ids]:
    """The letter of each slot, and the slot of its mirror image. The stored letters come first."""
    letters = tuple(sorted({*stored, *(MIRROR[letter] for letter in stored)}))
    return letters, as_ids([letters.index(MIRROR[letter]) for letter in letters])


class Adjacency:
    def __init__(self, size: int, stored: tuple[int, ...], ends: Sequence[Ids]) -> None:
        """For each of the stored letters, in order, the ends of its edges in turn."""
        self.size = size
        self.letters, mirror = _slots(stored)
        self.stride = len(self.letters)
        all_ends = ends[0] if len(ends) == 1 else np.concatenate((NO_IDS, *ends))
        places, count = self.stride * size + 1, len(all_ends)
        stops = np.array([*accumulate(map(len, ends))], np.int32)
        self.offsets, neighbours = np.zeros(places, np.int32), np.empty(count, np.int32)
        spare = np.empty(places + count, np.int32)
        total = _fill_index(places + _STEPS_PER_END * count, all_ends, stops, mirror, self.offsets, neighbours, spare)
        self.neighbours = neighbours if total == count else neighbours[:total]
        self.arrays = Neighbours(self.offsets, self.neighbours, self.stride)
        self.work = size + total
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
