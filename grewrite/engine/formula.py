"""Node sets as Boolean functions of a few stored sets, so that the planner can reason about them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from operator import and_, or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.graph.pairs import Mask, full_mask

WIDEST = 8  # stored sets in one formula, so that a node's class fits a byte
Cube = tuple[tuple[str, bool], ...]  # a conjunction: each set, and whether the node is in it
Classes = NDArray[np.uint8]


class Formula(NamedTuple):
    """A node's class has bit b set if it is in sets[b]. Bit c of `table` says if class c is in the formula."""

    sets: tuple[str, ...]
    table: int

    def __and__(self, other: "Formula") -> "Formula":
        return _combine(self, other, and_)

    def __or__(self, other: "Formula") -> "Formula":
        return _combine(self, other, or_)

    def __invert__(self) -> "Formula":
        return Formula(self.sets, self.table ^ ((1 << (1 << len(self.sets))) - 1))

    def over(self, sets: tuple[str, ...]) -> int:
        """The table for the classes of these sets, which must include the formula's own."""
        return _widened(self, sets)

    def mask(self, stored: Mapping[str, Mask], size: int) -> Mask:
        """Its members. The caller must not change the array."""
        if not self.sets:
            return full_mask(size, bool(self.table))
        if len(self.sets) == 1:
            return stored[self.sets[0]] if self.table == 0b10 else ~stored[self.sets[0]]
        return lookup(self.table).take(classes_of(self.sets, stored, size))

    def admits(self, is_in: Callable[[str], bool]) -> bool:
        """Whether one node is a member, from the stored sets that it is in."""
        return bool(self.table >> sum(is_in(name) << b for b, name in enumerate(self.sets)) & 1)

    def cubes(self) -> list[Cube]:
        """The formula as a union of few conjunctions."""
        literals = [stored_set(name).over(self.sets) for name in self.sets]
        everything, uncovered, cubes = EVERYTHING.over(self.sets), self.table, []
        while uncovered:
            example = uncovered.bit_length() - 1
            cube = {b: literal if example >> b & 1 else ~literal for b, literal in enumerate(literals)}
            for b in range(len(literals)):
                if not _meet(everything, (t for other, t in cube.items() if other != b)) & ~self.table:
                    del cube[b]
            uncovered &= ~_meet(everything, cube.values())
            cubes.append(tuple((self.sets[b], bool(example >> b & 1)) for b in cube))
        return cubes


EVERYTHING = Formula((), 1)
NOTHING = Formula((), 0)


def stored_set(name: str) -> Formula:
    return Formula((name,), 0b10)


def sets_in(formulas: Iterable[Formula]) -> tuple[str, ...]:
    return tuple(sorted({name for formula in formulas for name in formula.sets}))


def simplified(sets: tuple[str, ...], table: int) -> Formula:
    """The formula without the sets that make no difference to it."""
    for bit in reversed(range(len(sets))):
        without = [c for c in range(1 << len(sets)) if not c >> bit & 1]
        if all(table >> c & 1 == table >> (c | 1 << bit) & 1 for c in without):
            sets, table = (sets[:bit] + sets[bit + 1 :], sum((table >> c & 1) << at for at, c in enumerate(without)))
    return Formula(sets, table)


def classes_of(sets: Sequence[str], stored: Mapping[str, Mask], size: int) -> Classes:
    if not sets:
        return np.zeros(size, np.uint8)
    classes = stored[sets[-1]].view(np.uint8).copy()
    for name in reversed(sets[:-1]):
        classes += classes
        classes += stored[name].view(np.uint8)
    return classes


@lru_cache(1024)
def lookup(table: int) -> Mask:
    """A table as an array that classes index."""
    octets = np.frombuffer(table.to_bytes(1 << WIDEST >> 3, "little"), np.uint8)
    return np.unpackbits(octets, bitorder="little").view(np.bool_)


def _meet(table: int, others: Iterable[int]) -> int:
    for other in others:
        table &= other
    return table


@lru_cache(4096)
def _combine(a: Formula, b: Formula, operator: Callable[[int, int], int]) -> Formula:
    sets = sets_in((a, b))
    return simplified(sets, operator(a.over(sets), b.over(sets)))


@lru_cache(4096)
def _widened(formula: Formula, sets: tuple[str, ...]) -> int:
    places = [sets.index(name) for name in formula.sets]
    own_classes = (sum((c >> place & 1) << b for b, place in enumerate(places)) for c in range(1 << len(sets)))
    return sum((formula.table >> own & 1) << c for c, own in enumerate(own_classes))
