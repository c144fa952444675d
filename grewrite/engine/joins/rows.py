"""A row is a set of nodes: a list, a hash table or bits, whichever suits its length.

All rows lie in one array of cells. A row is named by the address of its header, and each belongs to one thread,
which alone changes it and whose pool it grows from.
"""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, bit, helper, lowest_bit, subroutine

NONE = -1  # no address; and a blank in a hash table

# A header. ROOM is how many cells a list or a table has.
START, COUNT, ROOM, FORM = range(4)
HEADER = 4
EMPTY_ROW = 0  # the address of a header that stays all zeros

# A MAP is a table whose members have rows of their own. Their headers follow its ROOM cells.
UNUSED, LIST, TABLE, MAP, BITS = range(5)

# A pool: the free stretch from TOP to LIMIT, what a failed request WANTED, and a chain of spare blocks for each size.
TOP, LIMIT, WANTED, SPARE_BITS, SPARE = range(5)
SPARE_MAPS = SPARE + 32
POOL = SPARE_MAPS + 44  # whole cache lines

_BLOCK_SHIFT = 5  # threads own the rows in alternate blocks of 32
_GOLDEN = 0x9E3779B1  # 2 ** 32 over the golden ratio, which spreads neighbouring nodes far apart
_SHRINK_AT = 8  # a row is made smaller only at this part of what it grew for, so that it does not go to and fro


class Memory(NamedTuple):
    cells: Buffer
    words: Buffer  # the same memory, two cells to a word
    pools: Buffer  # [thread, POOL]
    width: int  # words in a row of bits
    short: int  # a list that is searched has at most this many members
    dense: int  # a row with this many is bits


@helper
def owner_of(memory: Memory, key: int) -> int:
    return (key >> _BLOCK_SHIFT) & (len(memory.pools) - 1)


@helper
def has_bit(words: Buffer, start: int, node: int) -> int:
    return words[start + (node >> 6)] >> (node & 63) & 1


@helper
def set_bit(words: Buffer, start: int, node: int) -> None:
    words[start + (node >> 6)] |= bit(node & 63)


@helper
def clear_bit(words: Buffer, start: int, node: int) -> None:
    words[start + (node >> 6)] &= ~bit(node & 63)


@helper
def span_of(cells: Buffer, row: int) -> int:
    """How many cells to look at in a row that is not bits."""
    return cells[row + COUNT] if cells[row + FORM] == LIST else cells[row + ROOM]


@helper
def _home(node: int, room: int) -> int:
    return (node * _GOLDEN & 0xFFFFFFFF) * room >> 32


@helper
def slot_of(cells: Buffer, start: int, room: int, node: int) -> int:
    """The address in a table where the node is, or belongs."""
    slot = _home(node, room)
    while cells[start + slot] != node and cells[start + slot] != NONE:
        slot = (slot + 1) & (room - 1)
    return start + slot


@helper
def holds(memory: Memory, row: int, node: int) -> bool:
    cells = memory.cells
    start, form = cells[row + START], cells[row + FORM]
    if form == BITS:
        return has_bit(memory.words, start >> 1, node) != 0
    if form > LIST:
        return cells[slot_of(cells, start, cells[row + ROOM], node)] == node
    found = False
    for at in range(start, start + cells[row + COUNT]):
        found |= cells[at] == node
    return found


@helper
def inner_row(cells: Buffer, row: int, node: int) -> int:
    """The row that a map has for the node."""
    if cells[row + FORM] != MAP:
        return EMPTY_ROW
    start, room = cells[row + START], cells[row + ROOM]
    at = slot_of(cells, start, room, node)
    return start + room + HEADER * (at - start) if cells[at] == node else EMPTY_ROW


@helper
def form_for(memory: Memory, count: int, searched: bool) -> int:
    if count >= memory.dense:
        return BITS
    return TABLE if searched and count > memory.short else LIST


@helper
def room_for(form: int, count: int) -> int:
    """A power of two. A table stays a third empty."""
    least, room = count if form == LIST else count + (count + 1 >> 1), 2
    while room < least:
        room += room
    return room


@helper
def _table_has_room(room: int, count: int) -> bool:
    return 3 * count <= 2 * room


@helper
def cells_for(memory: Memory, form: int, room: int) -> int:
    if form == BITS:
        return 2 * memory.width
    return room * (1 + HEADER) if form == MAP else room


@helper
def _chain_for(form: int, room: int) -> int:
    if form == BITS:
        return SPARE_BITS
    chain = SPARE_MAPS if form == MAP else SPARE
    while room > 1:
        chain, room = chain + 1, room >> 1
    return chain


@helper
def blank(memory: Memory, start: int, form: int, room: int) -> None:
    """Make a block an empty row."""
    if form == BITS:
        for at in range(start >> 1, (start >> 1) + memory.width):
            memory.words[at] = 0
    elif form != LIST:
        for at in range(start, start + cells_for(memory, form, room)):
            memory.cells[at] = NONE if at < start + room else 0


@helper
def _allocate(memory: Memory, owner: int, form: int, room: int) -> int:
    """The address of an empty block; or NONE, if the pool is spent."""
    pools, chain = memory.pools, _chain_for(form, room)
    start = pools[owner, chain]
    if start:
        pools[owner, chain] = memory.cells[start]
    else:
        start, length = pools[owner, TOP], cells_for(memory, form, room)
        if start + length > pools[owner, LIMIT]:
            pools[owner, WANTED] = length
            return NONE
        pools[owner, TOP] = start + length
    blank(memory, start, form, room)
    return start


@helper
def _release(memory: Memory, owner: int, start: int, form: int, room: int) -> None:
    if form != UNUSED:
        chain = _chain_for(form, room)
        memory.cells[start], memory.pools[owner, chain] = memory.pools[owner, chain], start


@helper
def put(memory: Memory, row: int, node: int) -> None:
    """Add a node that the row lacks, and has room for."""
    cells = memory.cells
    start, count, form = cells[row + START], cells[row + COUNT], cells[row + FORM]
    if form == LIST:
        cells[start + count] = node
    elif form == BITS:
        set_bit(memory.words, start >> 1, node)
    else:
        cells[slot_of(cells, start, cells[row + ROOM], node)] = node
    cells[row + COUNT] = count + 1


@subroutine
def _reshape(memory: Memory, owner: int, row: int, form: int, count: int) -> bool:
    """Move the row into a new block that is right for that many members."""
    cells, room = memory.cells, 0 if form == BITS else room_for(form, count)
    start = _allocate(memory, owner, form, room)
    if start == NONE:
        return False
    old, old_form, old_room, span = cells[row + START], cells[row + FORM], cells[row + ROOM], span_of(cells, row)
    cells[row + START], cells[row + COUNT], cells[row + ROOM], cells[row + FORM] = start, 0, room, form
    for at in range(old, old + span):
        if cells[at] != NONE:
            put(memory, row, cells[at])
            if form == MAP:
                inner = inner_row(cells, row, cells[at])
                for field in range(HEADER):
                    cells[inner + field] = cells[old + old_room + HEADER * (at - old) + field]
    for at in range(memory.width if old_form == BITS else 0):
        word = memory.words[(old >> 1) + at]
        while word:
            put(memory, row, 64 * at + lowest_bit(word))
            word &= ~bit(lowest_bit(word))
    _release(memory, owner, old, old_form, old_room)
    return True


@helper
def reserve(memory: Memory, owner: int, row: int, count: int, searched: bool) -> bool:
    """Let the row hold that many members. False, with nothing changed, if the pool is spent."""
    form, room = memory.cells[row + FORM], memory.cells[row + ROOM]
    wanted = form_for(memory, count, searched)
    has_room = count <= room if form == LIST else _table_has_room(room, count)
    if form == BITS or (form == wanted and has_room):
        return True
    return _reshape(memory, owner, row, wanted, count)


@helper
def obtain_inner_row(memory: Memory, owner: int, row: int, node: int) -> int:
    """`inner_row`, which is added if the map lacks it; or NONE, if the pool is spent."""
    cells = memory.cells
    inner, count = inner_row(cells, row, node), cells[row + COUNT] + 1
    if inner != EMPTY_ROW:
        return inner
    if not _table_has_room(cells[row + ROOM], count) and not _reshape(memory, owner, row, MAP, count):
        return NONE
    put(memory, row, node)
    return inner_row(cells, row, node)


@helper
def _close_gap(cells: Buffer, start: int, room: int, gap: int) -> None:
    """Empty a slot of a table, and move up the members that had to pass it."""
    wrap = room - 1
    slot = (gap + 1) & wrap
    while cells[start + slot] != NONE:
        displacement = (slot - _home(cells[start + slot], room)) & wrap
        if displacement >= (slot - gap) & wrap:
            cells[start + gap] = cells[start + slot]
            gap = slot
        slot = (slot + 1) & wrap
    cells[start + gap] = NONE


@subroutine
def remove(memory: Memory, owner: int, row: int, node: int) -> None:
    """Take out a node that the row has. A row that has become mostly empty is made smaller."""
    cells = memory.cells
    start, count, room, form = cells[row + START], cells[row + COUNT] - 1, cells[row + ROOM], cells[row + FORM]
    cells[row + COUNT] = count
    if form == LIST:
        while cells[start] != node:
            start += 1
        cells[start] = cells[cells[row + START] + count]
        return
    if form == BITS:
        clear_bit(memory.words, start >> 1, node)
    else:
        _close_gap(cells, start, room, slot_of(cells, start, room, node) - start)
    if _SHRINK_AT * (count + 1) < (memory.dense if form == BITS else room >> 1):
        _reshape(memory, owner, row, form_for(memory, count, True), count)


@helper
def _empty_one(memory: Memory, owner: int, row: int) -> None:
    cells = memory.cells
    _release(memory, owner, cells[row + START], cells[row + FORM], cells[row + ROOM])
    for field in range(HEADER):
        cells[row + field] = 0


@helper
def empty(memory: Memory, owner: int, row: int) -> None:
    """Give back the row's memory, and that of its inner rows."""
    start, room = memory.cells[row + START], memory.cells[row + ROOM]
    for slot in range(room if memory.cells[row + FORM] == MAP else 0):
        _empty_one(memory, owner, start + room + HEADER * slot)
    _empty_one(memory, owner, row)
