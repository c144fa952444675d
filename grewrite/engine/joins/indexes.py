"""An index is one relation with its places in one order, as rows.

It begins with a header of its own. With one place, that row is the relation. Otherwise it lists the keys that have
a row, and the header of key k follows k + 1 headers later. With three places, that row is a map.
"""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, helper
from grewrite.engine.joins.rows import (
    COUNT,
    FORM,
    HEADER,
    NONE,
    START,
    UNUSED,
    Memory,
    empty,
    holds,
    obtain_inner_row,
    owner_of,
    put,
    remove,
    reserve,
)

# What to do with a fact. ADD_NEW is for one that is known to be absent, and REMOVE for one that is known to be there.
ADD, ADD_NEW, REMOVE, TOGGLE = range(4)
SPENT = -2  # in place of a change in size: the pool ran out, and the fact is still to do


class Indexes(NamedTuple):
    """By number."""

    bases: Buffer
    sizes: Buffer  # how many facts
    searched: Buffer  # whether its long rows are kept as tables


class Target(NamedTuple):
    """An index that is being written. New keys go to the list `keys`: its own, or that of one of several threads."""

    base: int
    keys: int
    searched: bool


@helper
def row_at(base: int, key: int) -> int:
    """With NONE for a key, the index's own row."""
    return base + HEADER * (key + 1)


@helper
def row_to_write(memory: Memory, target: Target, key: int, second: int, more: int) -> int:
    """The row of those keys, with room for more members; or NONE, if the pool is spent."""
    cells, owner, outer = memory.cells, owner_of(memory, key), row_at(target.base, key)
    was_unused = cells[outer + FORM] == UNUSED
    row = outer if second == NONE else obtain_inner_row(memory, owner, outer, second)
    is_ready = row != NONE and reserve(memory, owner, row, cells[row + COUNT] + more, target.searched)
    if was_unused and key != NONE and cells[outer + FORM] != UNUSED:
        cells[cells[target.keys + START] + cells[target.keys + COUNT]] = key
        cells[target.keys + COUNT] += 1
    return row if is_ready else NONE


@helper
def change(memory: Memory, target: Target, mode: int, key: int, second: int, node: int) -> int:
    """Add or remove one fact. Gives the change in size, or SPENT."""
    row = row_to_write(memory, target, key, second, 0 if mode == REMOVE else 1)
    if row == NONE:
        return SPENT
    if mode == ADD_NEW or (mode != REMOVE and not holds(memory, row, node)):
        put(memory, row, node)
        return 1
    if mode == ADD:
        return 0
    remove(memory, owner_of(memory, key), row, node)
    return -1


@helper
def clear(memory: Memory, indexes: Indexes, index: int, places: int) -> None:
    cells, base = memory.cells, indexes.bases[index]
    indexes.sizes[index] = 0
    if places == 1:
        empty(memory, owner_of(memory, NONE), base)
        return
    for at in range(cells[base + START], cells[base + START] + cells[base + COUNT]):
        empty(memory, owner_of(memory, cells[at]), row_at(base, cells[at]))
    cells[base + COUNT] = 0
