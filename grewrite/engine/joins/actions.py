"""What a level does with all of its ready candidates in one loop, without going through the levels below."""

from grewrite.base.compiled import helper, subroutine
from grewrite.engine.joins.candidates import CHEAP_TEST, spread_out
from grewrite.engine.joins.gathering import gather_node, gather_row, row_of
from grewrite.engine.joins.indexes import SPENT, Indexes, Target, change, row_to_write
from grewrite.engine.joins.rows import BITS, COUNT, FORM, LIST, NONE, START, Memory, has_bit, owner_of, put
from grewrite.engine.joins.tables import (
    CHANGE,
    END,
    EPOCH,
    GATHERED,
    HAS,
    IS_DENSE,
    NEXT,
    Instruction,
    Lane,
    Level,
    Tables,
)

_LONGEST_FEED = 1 << 16  # steps
_STEPS_PER_ROW = 4  # beside those for its members
_FEW_WORDS = 64  # in a row of bits: so few that no shorter row is worth looking for


@helper
def feed(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, plan: Instruction, level: Level) -> int:
    """Gather the row of each candidate that is ready. Gives the steps that it took."""
    cells, source = memory.cells, tables.sources[tables.levels[level.below].first]
    at, end = lane.cursors[level.depth, NEXT], lane.cursors[level.depth, END]
    count, steps = lane.registers[GATHERED], 0
    while at < end and steps < _LONGEST_FEED:
        lane.bound[level.variable] = cells[at]
        row = row_of(cells, indexes, lane.bound, source)
        count = gather_row(memory, lane, row, count, plan.is_recursive)
        steps += _STEPS_PER_ROW + min(cells[row + COUNT], memory.dense)
        at += 1
    lane.cursors[level.depth, NEXT], lane.registers[GATHERED] = at, count
    return steps


@helper
def feed_tested(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, plan: Instruction, level: Level) -> int:
    """The same for the members that one fixed row has too, or that are seen twice.

    It stops at a candidate whose row had better not be scanned.
    """
    cells, words, first = memory.cells, memory.words, tables.levels[level.below].first
    source, test = tables.sources[first], tables.sources[first + 1]
    bits, longest = NONE, _LONGEST_FEED
    if test.kind == HAS:
        fixed = row_of(cells, indexes, lane.bound, test)
        is_bits = cells[fixed + FORM] == BITS
        bits = cells[fixed + START] >> 1 if is_bits else spread_out(memory, lane, test.scratch, fixed)
        longest = max(CHEAP_TEST * cells[fixed + COUNT], memory.short)
    may_go_by_words = bits != NONE and memory.width <= _FEW_WORDS and not plan.is_recursive
    stamps, epoch = lane.stamps, lane.registers[EPOCH]
    at, end, steps = lane.cursors[level.depth, NEXT], lane.cursors[level.depth, END], 0
    while at < end and steps < _LONGEST_FEED:
        lane.bound[level.variable] = cells[at]
        row = row_of(cells, indexes, lane.bound, source)
        start, count, form = cells[row + START], cells[row + COUNT], cells[row + FORM]
        if form == BITS and may_go_by_words:
            lane.registers[IS_DENSE] = True
            own, added, allowed = words[lane.gathered_bits :], words[start >> 1 :], words[bits:]
            for word in range(memory.width):
                own[word] |= added[word] & allowed[word]
        elif count > longest or form > LIST:
            break
        elif bits != NONE:
            for member in range(start, start + count):
                if has_bit(words, bits, cells[member]):
                    gather_node(memory, lane, cells[member])
        else:
            for member in range(start, start + count):
                node = cells[member]
                if words[stamps + node] == epoch:
                    gather_node(memory, lane, node)
                words[stamps + node] = epoch
        steps += _STEPS_PER_ROW + count
        at += 1
    lane.cursors[level.depth, NEXT] = at
    return steps


@subroutine
def append(
    memory: Memory,
    indexes: Indexes,
    lane: Lane,
    tables: Tables,
    plan: Instruction,
    level: Level,
    target: Target,
    is_shared: bool,
) -> int:
    """Copy the row of each candidate that is ready, up to one that is no list or finds the pool spent."""
    cells, bound, source = memory.cells, lane.bound, tables.sources[tables.levels[level.below].first]
    at, end, total = lane.cursors[level.depth, NEXT], lane.cursors[level.depth, END], 0
    while at < end:
        key = bound[level.variable] = cells[at]
        row = row_of(cells, indexes, bound, source)
        start, count = cells[row + START], cells[row + COUNT]
        if count and (not is_shared or owner_of(memory, key) == lane.number):
            if cells[row + FORM] > LIST:
                break
            own = row_to_write(memory, target, bound[plan.key], bound[plan.second], count)
            if own == NONE:
                break
            for member in range(start, start + count):
                put(memory, own, cells[member])
            total += count
        at += 1
    lane.cursors[level.depth, NEXT] = at
    lane.registers[CHANGE] += total
    return total


@subroutine
def scatter(memory: Memory, lane: Lane, plan: Instruction, level: Level, target: Target, is_shared: bool) -> bool:
    """Write a fact for each candidate that is ready. False if the pool is spent."""
    bound, cursors, total = lane.bound, lane.cursors, 0
    at, end = cursors[level.depth, NEXT], cursors[level.depth, END]
    while at < end:
        node = bound[level.variable] = memory.cells[at]
        if not is_shared or owner_of(memory, node) == lane.number:
            outcome = change(memory, target, plan.mode, bound[plan.key], bound[plan.second], bound[plan.column])
            if outcome == SPENT:
                break
            total += outcome
        at += 1
    cursors[level.depth, NEXT] = at
    lane.registers[CHANGE] += total
    return at == end
