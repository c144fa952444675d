"""The row at hand: what the matches for one value of a head's keys add up to, without repeats.

It is a list and bits at once, so a test is one load. Once a row of bits has been added, the list is left behind.
"""

from grewrite.base.compiled import Buffer, bit, bit_count, helper, lowest_bit
from grewrite.engine.joins.indexes import ADD, Indexes, Target, row_at, row_to_write
from grewrite.engine.joins.rows import (
    BITS,
    COUNT,
    FORM,
    LIST,
    NONE,
    START,
    Memory,
    clear_bit,
    has_bit,
    holds,
    inner_row,
    put,
    set_bit,
    span_of,
)
from grewrite.engine.joins.tables import (
    CHANGE,
    DIFFERS,
    GATHERED,
    HAS,
    IS_DENSE,
    NO_VARIABLE,
    Instruction,
    Lane,
    Source,
)

_MEMBERS_PER_SEARCH = 6  # going through this many costs as much as looking one up


@helper
def row_of(cells: Buffer, indexes: Indexes, bound: Buffer, source: Source) -> int:
    row = row_at(indexes.bases[source.index], bound[source.key])
    return row if source.second == NO_VARIABLE else inner_row(cells, row, bound[source.second])


@helper
def gather_cells(memory: Memory, lane: Lane, start: int, stop: int, count: int) -> int:
    """Gives the new count. There is no branch, since none could be predicted."""
    cells, words = memory.cells, memory.words
    for at in range(start, stop):
        node = cells[at]
        word = lane.gathered_bits + (max(node, 0) >> 6)
        fresh = bit(node & 63) & ~words[word] & ~(node >> 31)  # a blank is negative
        words[word] |= fresh
        cells[lane.gathered + count] = node
        count += fresh != 0
    return count


@helper
def gather_words(memory: Memory, lane: Lane, start: int, count: int, must_list: int) -> int:
    own, added = memory.words[lane.gathered_bits : lane.gathered_bits + memory.width], memory.words[start:]
    if not must_list:
        lane.registers[IS_DENSE] = True
        for at in range(memory.width):
            own[at] |= added[at]
        return count
    for at in range(memory.width):
        fresh = added[at] & ~own[at]
        own[at] |= fresh
        while fresh:
            memory.cells[lane.gathered + count] = 64 * at + lowest_bit(fresh)
            count += 1
            fresh &= ~bit(lowest_bit(fresh))
    return count


@helper
def gather_row(memory: Memory, lane: Lane, row: int, count: int, must_list: int) -> int:
    start = memory.cells[row + START]
    if memory.cells[row + FORM] == BITS:
        return gather_words(memory, lane, start >> 1, count, must_list)
    return gather_cells(memory, lane, start, start + span_of(memory.cells, row), count)


@helper
def gather_node(memory: Memory, lane: Lane, node: int) -> None:
    if not has_bit(memory.words, lane.gathered_bits, node):
        set_bit(memory.words, lane.gathered_bits, node)
        memory.cells[lane.gathered + lane.registers[GATHERED]] = node
        lane.registers[GATHERED] += 1


@helper
def clear_members(memory: Memory, bits: int, row: int) -> None:
    """Of a row that is not bits itself."""
    start = memory.cells[row + START]
    for at in range(start, start + span_of(memory.cells, row)):
        node = memory.cells[at]
        memory.words[bits + (max(node, 0) >> 6)] &= ~bit(node & 63) | node >> 31  # a blank is negative


@helper
def _filter(memory: Memory, lane: Lane, row: int, is_wanted: bool) -> None:
    """Clear the bits of the row's members; or of all others, if the row is bits and is wanted."""
    cells, words, own = memory.cells, memory.words, lane.gathered_bits
    start, form, count = cells[row + START], cells[row + FORM], lane.registers[GATHERED]
    is_long_list = form == LIST and cells[row + COUNT] > memory.short
    if form == BITS and lane.registers[IS_DENSE]:
        flip = 0 if is_wanted else -1
        for at in range(memory.width):
            words[own + at] &= words[(start >> 1) + at] ^ flip
    elif form == BITS:
        for node in cells[lane.gathered : lane.gathered + count]:
            words[own + (node >> 6)] &= ~(bit(node & 63) * (has_bit(words, start >> 1, node) != is_wanted))
    elif lane.registers[IS_DENSE] or is_long_list or span_of(cells, row) < _MEMBERS_PER_SEARCH * count:
        clear_members(memory, own, row)
    else:
        for node in cells[lane.gathered : lane.gathered + count]:
            words[own + (node >> 6)] &= ~(bit(node & 63) * holds(memory, row, node))


@helper
def _count_survivors(memory: Memory, lane: Lane) -> int:
    """Unless the row is dense, the list is made to agree with the bits."""
    cells, words, count = memory.cells, memory.words, 0
    if lane.registers[IS_DENSE]:
        for word in words[lane.gathered_bits : lane.gathered_bits + memory.width]:
            count += bit_count(word)
        return count
    for at in range(lane.gathered, lane.gathered + lane.registers[GATHERED]):
        node = cells[lane.gathered + count] = cells[at]
        count += has_bit(words, lane.gathered_bits, node)
    lane.registers[GATHERED] = count
    return count


@helper
def _move_into(memory: Memory, lane: Lane, row: int, count: int) -> None:
    """Empty the row at hand into one that has room for it."""
    cells, words, own = memory.cells, memory.words, lane.gathered_bits
    if lane.registers[IS_DENSE] and cells[row + FORM] == BITS:
        start = cells[row + START] >> 1
        cells[row + COUNT] += count
        for at in range(memory.width):
            words[start + at] |= words[own + at]
        for at in range(memory.width):
            words[own + at] = 0
    elif lane.registers[IS_DENSE]:
        for at in range(memory.width):
            word, words[own + at] = words[own + at], 0
            while word:
                put(memory, row, 64 * at + lowest_bit(word))
                word &= ~bit(lowest_bit(word))
    elif cells[row + FORM] == LIST:
        end = cells[row + START] + cells[row + COUNT]
        cells[row + COUNT] += count
        for at in range(count):
            node = cells[end + at] = cells[lane.gathered + at]
            words[own + (node >> 6)] = 0
    else:
        for node in cells[lane.gathered : lane.gathered + count]:
            put(memory, row, node)
            words[own + (node >> 6)] = 0


@helper
def write_row(memory: Memory, indexes: Indexes, lane: Lane, sources: Buffer, plan: Instruction, target: Target) -> bool:
    """Filter the row at hand and add it to the target. False if the pool is spent; it can then be called again."""
    cells, bound = memory.cells, lane.bound
    key, second = bound[plan.key], bound[plan.second]
    present = row_at(target.base, key) if second == NONE else inner_row(cells, row_at(target.base, key), second)
    is_filtered = False
    for number in range(plan.first_filter, plan.stop_filter + (plan.mode == ADD)):
        row, is_wanted = present, False  # the last filter is the target's own row
        if number < plan.stop_filter:
            source = sources[number]
            if source.kind == DIFFERS:
                clear_bit(memory.words, lane.gathered_bits, bound[source.key])
                is_filtered = True
                continue
            row, is_wanted = row_of(cells, indexes, bound, source), source.kind == HAS
        if is_wanted or cells[row + COUNT]:
            _filter(memory, lane, row, is_wanted)
            is_filtered = True
    count = _count_survivors(memory, lane) if is_filtered or lane.registers[IS_DENSE] else lane.registers[GATHERED]
    if count:
        row = row_to_write(memory, target, key, second, count)
        if row == NONE:
            return False
        _move_into(memory, lane, row, count)
        lane.registers[CHANGE] += count
    lane.registers[GATHERED] = lane.registers[IS_DENSE] = 0
    return True
