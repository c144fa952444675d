"""The join loop: it follows the instructions of a pass, and goes through the levels of each plan.

It allocates nothing, and can stop anywhere: for memory, for more threads, or so that Ctrl-C is heard.
"""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, Kernel, helper, subroutine
from grewrite.engine.joins.candidates import CHEAP_TEST, TESTED_BITS, enter, fetch_ahead, refill, spread_out
from grewrite.engine.joins.gathering import gather_cells, gather_node, gather_row, gather_words, row_of, write_row
from grewrite.engine.joins.indexes import ADD, SPENT, Indexes, Target, change, clear
from grewrite.engine.joins.rows import BITS, COUNT, EMPTY_ROW, FORM, LIST, NONE, START, Memory, has_bit, owner_of
from grewrite.engine.joins.tables import (
    BATCH,
    CHANGE,
    CHECK,
    CLEAR,
    DIFFERENCE,
    DIFFERING,
    DONE,
    END,
    EPOCH,
    FAULT,
    FEED,
    FEED_TESTED,
    GATHER,
    GATHERED,
    IS_DENSE,
    IS_ENTERING,
    LEVEL,
    MATCH,
    NEEDS_MEMORY,
    NEEDS_THREADS,
    NEW_FACTS,
    NEWS,
    NEXT,
    NO_VARIABLE,
    OSCILLATES,
    PAUSED,
    POSITION,
    ROUND,
    ROUND_DONE,
    SCANNED,
    SCATTER,
    SNAPSHOT,
    SNAPSHOT_DUE,
    SWAP,
    WITNESS,
    Instruction,
    Lane,
    Level,
    Tables,
)

_STEPS_PER_TURN = 8  # of the loop, where a step is one member of a row
_STEPS_PER_FACT = 16  # that a plan starts from, as a first guess at its work
_WITNESS_BATCH = 32  # one witness is enough, so fewer are tested at a time
_LONGEST_FEED = 1 << 16  # steps


class Terms(NamedTuple):
    """How far the loop may go in this call."""

    fuel: int  # steps
    end: int  # the instruction to stop before
    alone: int  # the steps after which a plan is worth several threads; or NONE
    in_order: int  # an instruction whose rows must be taken in order, and so by one thread; or NONE
    is_shared: bool  # all threads are at work on one plan, and each returns at its end
    each_round: bool  # return after every round
    fired: Buffer  # by instruction: the last round in which it had a match, counted from 1
    halt: Buffer  # one flag, by which a thread asks the others to pause


@helper
def _feed(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, plan: Instruction, level: Level) -> int:
    """Gather the row of each candidate that is ready. Gives the steps that it took."""
    cells, source = memory.cells, tables.sources[tables.levels[level.below].first]
    at, end = lane.cursors[level.depth, NEXT], lane.cursors[level.depth, END]
    count, steps = lane.registers[GATHERED], 0
    while at < end and steps < _LONGEST_FEED:
        lane.bound[level.variable] = cells[at]
        row = row_of(cells, indexes, lane.bound, source)
        count = gather_row(memory, lane, row, count, plan.is_recursive)
        steps += 4 + min(cells[row + COUNT], memory.dense)
        at += 1
    lane.cursors[level.depth, NEXT], lane.registers[GATHERED] = at, count
    return steps


@helper
def _feed_tested(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, level: Level) -> int:
    """The same for the members that one fixed row has too, up to a candidate whose row had better not be scanned."""
    cells, first = memory.cells, tables.levels[level.below].first
    source, test = tables.sources[first], tables.sources[first + 1]
    fixed = row_of(cells, indexes, lane.bound, test)
    is_bits = cells[fixed + FORM] == BITS
    bits = cells[fixed + START] >> 1 if is_bits else spread_out(memory, lane, test.scratch, fixed)
    at, end = lane.cursors[level.depth, NEXT], lane.cursors[level.depth, END]
    longest, steps = max(CHEAP_TEST * cells[fixed + COUNT], memory.short), 0
    while at < end and steps < _LONGEST_FEED:
        lane.bound[level.variable] = cells[at]
        row = row_of(cells, indexes, lane.bound, source)
        start, count = cells[row + START], cells[row + COUNT]
        if count > longest or cells[row + FORM] > LIST:
            break
        for member in range(start, start + count):
            if has_bit(memory.words, bits, cells[member]):
                gather_node(memory, lane, cells[member])
        steps += 4 + count
        at += 1
    lane.cursors[level.depth, NEXT] = at
    return steps


@subroutine
def _scatter(memory: Memory, lane: Lane, plan: Instruction, level: Level, target: Target, is_shared: bool) -> bool:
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


@helper
def _can_share(terms: Terms, plan: Instruction, position: int) -> bool:
    return terms.alone != NONE and plan.key != NO_VARIABLE and position != terms.in_order


@helper
def _match(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, terms: Terms, fuel: int) -> tuple[int, int]:
    """Go on with the plan at POSITION. Gives why it stopped, and the fuel that is left."""
    cells, registers, cursors, sources = memory.cells, lane.registers, lane.cursors, tables.sources
    plan, base = (
        tables.instructions[registers[POSITION]],
        indexes.bases[tables.instructions[registers[POSITION]].target],
    )
    target = Target(base, lane.keys if terms.is_shared else base, indexes.searched[plan.target])
    can_start_again = _can_share(terms, plan, registers[POSITION]) and plan.mode == ADD
    number, is_entering, outcome, start = registers[LEVEL], registers[IS_ENTERING] != 0, DONE, fuel
    has_matched = False
    while number != NONE:
        level = tables.levels[number]
        depth = level.depth
        if is_entering:
            enter(memory, indexes, lane, sources, level)
            fetch_ahead(memory, indexes, lane, sources, level)
            is_entering = False
        elif level.ends_row:
            if registers[GATHERED] or registers[IS_DENSE]:
                has_matched = True
                if not write_row(memory, indexes, lane, sources, plan, target):
                    outcome = NEEDS_MEMORY
                    break
            registers[EPOCH] += 1
            if can_start_again and start - fuel > terms.alone:
                outcome = NEEDS_THREADS
                break
        fuel -= _STEPS_PER_TURN
        if fuel < 0 or terms.halt[0]:
            outcome = PAUSED
            break

        if cursors[depth, NEXT] == cursors[depth, END]:
            if level.action == GATHER and cursors[depth, SCANNED] == TESTED_BITS:
                own = lane.level_bits + depth * memory.width
                registers[GATHERED] = gather_words(memory, lane, own, registers[GATHERED], plan.is_recursive)
                fuel -= memory.width
                scanned = 0
            else:
                most = _WITNESS_BATCH if level.action == WITNESS else BATCH
                scanned = refill(memory, indexes, lane, sources, level, most)
                fetch_ahead(memory, indexes, lane, sources, level)
                fuel -= scanned
            if not scanned:
                is_entering = level.beside != NONE
                number = level.beside if is_entering else level.above
                continue

        if level.action == FEED_TESTED:
            fuel -= _feed_tested(memory, indexes, lane, tables, level)
        at, end = cursors[depth, NEXT], cursors[depth, END]
        if level.action <= FEED_TESTED:
            while terms.is_shared and level.is_shared and at < end and owner_of(memory, cells[at]) != lane.number:
                at += 1
            if at < end:
                lane.bound[level.variable] = cells[at]
                at, number, is_entering = at + 1, level.below, True
            cursors[depth, NEXT] = at
        elif level.action == GATHER:
            registers[GATHERED] = gather_cells(memory, lane, at, end, registers[GATHERED])
            cursors[depth, NEXT] = end
            fuel -= end - at
        elif level.action == FEED:
            fuel -= _feed(memory, indexes, lane, tables, plan, level)
        elif level.action == SCATTER:
            has_matched |= at < end
            fuel -= _STEPS_PER_TURN * (end - at)
            if not _scatter(memory, lane, plan, level, target, terms.is_shared and level.is_shared != 0):
                outcome = NEEDS_MEMORY
                break
        elif at < end:
            gather_node(memory, lane, lane.bound[plan.column])
            number = level.below
    registers[LEVEL], registers[IS_ENTERING] = number, is_entering
    if has_matched:
        terms.fired[registers[POSITION]] = registers[ROUND] + 1
    for scratch in range(len(lane.spread)):
        spread_out(memory, lane, scratch, EMPTY_ROW)
    return outcome, fuel


@helper
def _end_round(registers: Buffer, instruction: Instruction, each_round: bool) -> int:
    """`mode` says whether the state could come round again. Brent's method finds a cycle of any length."""
    has_news, differs = registers[NEW_FACTS] != 0, registers[DIFFERING] != 0
    registers[NEW_FACTS] = registers[DIFFERING] = 0
    if not has_news:
        registers[POSITION], registers[ROUND], registers[SNAPSHOT] = instruction.target, 0, 0
        return NONE
    registers[ROUND] += 1
    registers[POSITION] = instruction.other
    if instruction.mode and not differs:
        return OSCILLATES
    if instruction.mode and registers[ROUND] >= 2 * registers[SNAPSHOT]:
        return SNAPSHOT_DUE
    return ROUND_DONE if each_round else NONE


@Kernel
def advance(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, terms: Terms) -> int:
    """Go on from where the lane stopped, and give the reason for stopping again."""
    registers, sizes, fuel = lane.registers, indexes.sizes, terms.fuel
    while registers[POSITION] < terms.end:
        instruction = tables.instructions[registers[POSITION]]
        operation, target, other = instruction.operation, instruction.target, instruction.other
        if operation == MATCH:
            if registers[LEVEL] == NONE and sizes[other]:
                if _can_share(terms, instruction, registers[POSITION]) and _STEPS_PER_FACT * sizes[other] > terms.alone:
                    return NEEDS_THREADS
                registers[LEVEL], registers[IS_ENTERING] = instruction.root, True
            if registers[LEVEL] != NONE:
                outcome, fuel = _match(memory, indexes, lane, tables, terms, fuel)
                if terms.is_shared:
                    terms.halt[0] |= outcome == NEEDS_MEMORY
                    return outcome
                sizes[target] += registers[CHANGE]
                registers[CHANGE] = 0
                if outcome != DONE:
                    return outcome
        elif operation == CLEAR:
            clear(memory, indexes, target, other)
        elif operation == SWAP:
            indexes.bases[target], indexes.bases[other] = indexes.bases[other], indexes.bases[target]
            sizes[target], sizes[other] = sizes[other], sizes[target]
        elif operation == CHECK:
            if sizes[target]:
                return FAULT
        elif operation == NEWS:
            registers[NEW_FACTS] += sizes[target]
        elif operation == DIFFERENCE:
            registers[DIFFERING] += sizes[target]
        else:
            outcome = _end_round(registers, instruction, terms.each_round)
            if outcome != NONE:
                return outcome
            continue
        registers[POSITION] += 1
    return DONE
