"""Loops that fill a whole index from arrays, or read one out."""

from grewrite.base.compiled import Buffer, Kernel, bit, helper, lowest_bit, prefetch
from grewrite.engine.joins.indexes import ADD_NEW, SPENT, Indexes, Target, change, clear, row_at
from grewrite.engine.joins.rows import (
    BITS,
    COUNT,
    FORM,
    HEADER,
    LIST,
    MAP,
    NONE,
    ROOM,
    START,
    UNUSED,
    Memory,
    form_for,
    owner_of,
    reserve,
    set_bit,
    span_of,
)
from grewrite.graph.adjacency import Neighbours

_AHEAD = 8  # rows that are asked for before they are read


@Kernel
def group_by_key(keys: Buffer, members: Buffer, grouped: Neighbours) -> None:
    """A counting sort. The offsets are zeros at first, and there is one more of them than the result needs."""
    offsets = grouped.offsets
    for key in keys:
        offsets[key + 2] += 1
    for key in range(2, len(offsets)):
        offsets[key] += offsets[key - 1]
    for at in range(len(keys)):
        grouped.nodes[offsets[keys[at] + 1]] = members[at]
        offsets[keys[at] + 1] += 1


@Kernel
def fill_rows(memory: Memory, base: int, graph: Neighbours, slot: int, size: int, end: int) -> int:
    """Make an empty index hold one slot's neighbours, as lists from the address `end` on. Gives the longest."""
    cells, longest, keys = memory.cells, 0, 0
    offsets, neighbours, stride = graph
    for key in range(size):
        row, first = row_at(base, key), offsets[stride * key + slot]
        count = offsets[stride * key + slot + 1] - first
        cells[row + START], cells[row + COUNT], cells[row + ROOM] = end * (count > 0), count, count
        cells[row + FORM] = LIST if count else UNUSED
        cells[cells[base + START] + keys] = key
        keys += count > 0
        longest = max(longest, count)
        for at in range(first, first + count):
            cells[end] = neighbours[at]
            end += 1
    cells[base + COUNT] = keys
    return longest


@Kernel
def add_facts(memory: Memory, target: Target, facts: Buffer, start: int) -> int:
    """Distinct rows of (key, second key, member), with NONE for a key that the index lacks. Gives how far it got."""
    for at in range(start, len(facts)):
        if change(memory, target, ADD_NEW, facts[at, 0], facts[at, 1], facts[at, 2]) == SPENT:
            return at
    return len(facts)


@helper
def _keys(cells: Buffer, base: int, places: int) -> int:
    return 1 if places == 1 else cells[base + COUNT]


@helper
def _key(cells: Buffer, base: int, places: int, number: int) -> int:
    return NONE if places == 1 else cells[cells[base + START] + number]


@helper
def _rows_under(cells: Buffer, row: int) -> tuple[int, int]:
    """The first header and the number of headers: those of a map's slots, or else the row's own."""
    return (cells[row + START] + cells[row + ROOM], cells[row + ROOM] + 0) if cells[row + FORM] == MAP else (row, 1)


@Kernel
def reshape_long_lists(memory: Memory, target: Target, places: int) -> bool:
    """Give each the form that suits it. False if a pool is spent; it can then be called again."""
    base = target.base
    cells = memory.cells
    for number in range(_keys(cells, base, places)):
        key = _key(cells, base, places, number)
        first, count = _rows_under(cells, row_at(base, key))
        for row in range(first, first + HEADER * count, HEADER):
            is_long_list = cells[row + FORM] == LIST and form_for(memory, cells[row + COUNT], target.searched) != LIST
            if is_long_list and not reserve(memory, owner_of(memory, key), row, cells[row + COUNT], target.searched):
                return False
    return True


@Kernel
def clear_index(memory: Memory, indexes: Indexes, index: int, places: int) -> None:
    clear(memory, indexes, index, places)


@helper
def _list_row(memory: Memory, row: int, out: Buffer, end: int) -> int:
    """`out` needs one cell more than it gets members."""
    cells, start = memory.cells, memory.cells[row + START]
    for node in cells[start : start + span_of(cells, row)]:
        out[end] = node
        end += node != NONE
    for at in range(memory.width if cells[row + FORM] == BITS else 0):
        word = memory.words[(start >> 1) + at]
        while word:
            out[end] = 64 * at + lowest_bit(word)
            end += 1
            word &= ~bit(lowest_bit(word))
    return end


@Kernel
def list_facts(memory: Memory, base: int, places: int, keys: Buffer, seconds: Buffer, members: Buffer) -> None:
    """Write the key, the second key and the member of each fact."""
    cells, end = memory.cells, 0
    for number in range(_keys(cells, base, places)):
        key = _key(cells, base, places, number)
        first, count = _rows_under(cells, row_at(base, key))
        for slot in range(count):
            begin, end = end, _list_row(memory, first + HEADER * slot, members, end)
            for at in range(begin, end):
                keys[at], seconds[at] = key, cells[first - count + slot] if places == 3 else NONE


@helper
def _renumber(members: Buffer, begin: int, end: int, new_id: Buffer, unwanted: int) -> int:
    for at in range(begin, end):
        old = members[at]
        node = members[begin] = new_id[old] if len(new_id) else old
        begin += (node != NONE) & (old != unwanted)
    return begin


@Kernel
def list_rows(memory: Memory, base: int, keys: Buffer, new_id: Buffer, keep_loops: bool, out: Neighbours) -> int:
    """Those keys' rows end to end, with their lengths for offsets. Nodes whose new id is NONE are left out.

    Gives their total. If `new_id` is empty, the ids stay.
    """
    cells, lengths, members, end = memory.cells, out.offsets, out.nodes, 0
    for number in range(len(keys)):
        key, begin = keys[number], end
        row, loop = row_at(base, key), NONE if keep_loops else key
        prefetch(cells, cells[row_at(base, keys[min(number + _AHEAD, len(keys) - 1)]) + START])
        if len(new_id) or cells[row + FORM] == BITS:
            end = _list_row(memory, row, members, end)
            end = _renumber(members, begin, end, new_id, loop)
        else:
            for at in range(cells[row + START], cells[row + START] + span_of(cells, row)):
                node = members[end] = cells[at]
                end += (node != NONE) & (node != loop)
        lengths[number] = end - begin
    return end


@Kernel
def count_rows(memory: Memory, base: int, keys: Buffer) -> int:
    total = 0
    for key in keys:
        total += memory.cells[row_at(base, key) + COUNT]
    return total


@Kernel
def number_waves(memory: Memory, bases: Buffer, waiting: Buffer, order: Buffer, wave: Buffer, spare: Buffer) -> int:
    """Order the nodes so that each comes before all members of its rows in those indexes.

    A node's wave is one more than the greatest of those whose rows it is in. Gives how many were placed: all,
    unless there is a cycle. `waiting` and `wave` are zeros at first.
    """
    placed = done = 0
    for base in bases:
        for key in range(len(order)):
            for at in range(_list_row(memory, row_at(base, key), spare, 0)):
                waiting[spare[at]] += 1
    for node in range(len(order)):
        order[placed] = node
        placed += waiting[node] == 0
    while done < placed:
        for base in bases:
            prefetch(memory.cells, memory.cells[row_at(base, order[min(done + _AHEAD, placed - 1)]) + START])
            for at in range(_list_row(memory, row_at(base, order[done]), spare, 0)):
                node = spare[at]
                waiting[node] -= 1
                if not waiting[node]:
                    order[placed], wave[node] = node, wave[order[done]] + 1
                    placed += 1
        done += 1
    return placed


@Kernel
def pack_rows(
    memory: Memory, base: int, new_id: Buffer, keeps_all: bool, size: int, keep_loops: bool, spare: Buffer, bits: Buffer
) -> None:
    """The same as a matrix of bits on `size` nodes, which is all zeros at first."""
    cells, width = memory.cells, len(bits) // size
    for key in range(len(new_id)):
        row, own = row_at(base, key), new_id[key]
        if own == NONE:
            continue
        if cells[row + FORM] == BITS and keeps_all:
            for at in range(min(width, memory.width)):
                bits[own * width + at] = memory.words[(cells[row + START] >> 1) + at]
        else:
            for node in spare[: _renumber(spare, 0, _list_row(memory, row, spare, 0), new_id, NONE)]:
                set_bit(bits, own * width, node)
        if not keep_loops:
            bits[own * width + (own >> 6)] &= ~bit(own & 63)
