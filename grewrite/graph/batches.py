"""Many node sets at once, one for each question of a batch."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self, TypeVar

import numpy as np

from grewrite.graph.pairs import NO_IDS, Ids, Mask, as_ids, sorted_distinct

_Name = TypeVar("_Name")
_ZERO = as_ids([0])
_SETS_AT_A_TIME = 1 << 14


class SetBatch(NamedTuple):
    """Question q has the set items[starts[q] : stops[q]]. The ranges may overlap."""

    items: Ids
    starts: Ids
    stops: Ids

    @classmethod
    def end_to_end(cls, items: Ids, sizes: Ids) -> Self:
        stops = sizes.cumsum(dtype=np.int32)
        return cls(items, stops - sizes, stops)

    @classmethod
    def of(cls, sets: Sequence[Ids]) -> Self:
        return cls.end_to_end(np.concatenate((NO_IDS, *sets)), as_ids(list(map(len, sets))))

    @classmethod
    def each(cls, nodes: Ids) -> Self:
        """One node for each question."""
        positions = np.arange(len(nodes) + 1, dtype=np.int32)
        return cls(nodes, positions[:-1], positions[1:])

    @classmethod
    def same(cls, nodes: Ids, questions: int) -> Self:
        return cls(nodes, _ZERO.repeat(questions), as_ids([len(nodes)]).repeat(questions))

    @property
    def sizes(self) -> Ids:
        return self.stops - self.starts

    def at(self, question: int) -> Ids:
        return self.items[self.starts[question] : self.stops[question]]

    def chosen(self, questions: Mask | slice) -> "SetBatch":
        return SetBatch(self.items, self.starts[questions], self.stops[questions])

    def packed(self) -> "SetBatch":
        """The same sets, end to end."""
        sizes = self.sizes
        layout = SetBatch.end_to_end(NO_IDS, sizes)
        shifts = (self.starts - layout.starts).repeat(sizes)
        return layout._replace(items=self.items[shifts + np.arange(len(shifts), dtype=np.int32)])

    def sorted(self) -> "SetBatch":
        packed = self.packed()
        owners = np.arange(len(self.starts), dtype=np.int32).repeat(self.sizes)
        return packed._replace(items=sorted_distinct(owners, packed.items)[1])

    def lists(self, names: Sequence[_Name]) -> Iterator[list[_Name]]:
        for first in range(0, len(self.starts), _SETS_AT_A_TIME):
            part = self.chosen(slice(first, first + _SETS_AT_A_TIME)).packed()
            named = list(map(names.__getitem__, part.items.tolist()))
            yield from map(named.__getitem__, map(slice, part.starts.tolist(), part.stops.tolist()))


def side_by_side(batches: Sequence[SetBatch], questions: int) -> tuple[Ids, Ids]:
    """(ranges, items), where batch b gives question q the set items[ranges[q, b, 0] : ranges[q, b, 1]]."""
    ranges, shift = np.empty((questions, len(batches), 2), np.int32), 0
    for number, batch in enumerate(batches):
        ranges[:, number, 0], ranges[:, number, 1] = batch.starts + shift, batch.stops + shift
        shift += len(batch.items)
    return ranges, np.concatenate((NO_IDS, *(batch.items for batch in batches)), dtype=np.int32)
