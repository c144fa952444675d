"""The join loop: it follows the instructions of a pass, and goes through the levels of each plan.

It allocates nothing, and can stop anywhere: for memory, for more threads, or so that Ctrl-C is heard.
"""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.engine.joins.actions import append, feed, feed_tested, scatter
from grewrite.engine.joins.candidates import TESTED_BITS, enter, fetch_ahead, refill, spread_out
from grewrite.engine.joins.gathering import gather_cells, gather_node, gather_words, write_row
from grewrite.engine.joins.indexes import ADD, Indexes, Target, clear
from grewrite.engine.joins.rows import EMPTY_ROW, NONE, Memory, owner_of
from grewrite.engine.joins.tables import (
    APPEND,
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
    Tables,
)

_STEPS_PER_TURN = 8  # of the loop, where a step is one member of a row
_STEPS_PER_FACT = 16  # that a plan starts from, as a first guess at its work
_WITNESS_BATCH = 32  # one witness is enough, so fewer are tested at a time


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
def _can_share(terms: Terms, plan: Instruction, position: int) -> bool:
    return terms.alone != NONE and plan.key != NO_VARIABLE and position != terms.in_order


@helper
def _match(memory: Memory, indexes: Indexes, lane: Lane, tables: Tables, terms: Terms, fuel: int) -> tuple[int, int]:
    """Go on with the plan at POSITION. Gives why it stopped, and the fuel that is left."""
    cells, registers, cursors, sources = memory.cells, lane.registers, lane.cursors, tables.sources
    plan = tables.instructions[registers[POSITION]]
    base = indexes.bases[plan.target]
    target = Target(base, lane.keys if terms.is_shared else base, indexes.searched[plan.target])
    can_start_again = _can_share(terms, plan, registers[POSITION]) and plan.mode == ADD
    number, is_entering = registers[LEVEL], registers[IS_ENTERING] != 0
    outcome, has_matched = DONE, False
    fuel_at_first = fuel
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
            if can_start_again and fuel_at_first - fuel > terms.alone:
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

        is_shared = terms.is_shared and level.is_shared != 0
        if level.action == FEED_TESTED:
            fuel -= feed_tested(memory, indexes, lane, tables, plan, level)
        elif level.action == APPEND:
            fuel -= append(memory, indexes, lane, tables, plan, level, target, is_shared)
        at, end = cursors[depth, NEXT], cursors[depth, END]
        if level.action <= FEED_TESTED:
            while is_shared and at < end and owner_of(memory, cells[at]) != lane.number:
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
            fuel -= feed(memory, indexes, lane, tables, plan, level)
        elif level.action == SCATTER:
            has_matched |= at < end
            fuel -= _STEPS_PER_TURN * (end - at)
            if not scatter(memory, lane, plan, level, target, is_shared):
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


advance.account.long_compile_seconds = 15
