"""Drives the join loop through one pass: it hands out memory and threads, and watches for a stage that never ends."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from grewrite.base.threads import in_parallel
from grewrite.engine.joins import bulk, tables
from grewrite.engine.joins.assembly import Assembled
from grewrite.engine.joins.clauses import Predicate
from grewrite.engine.joins.gathering import row_of
from grewrite.engine.joins.indexes import Indexes
from grewrite.engine.joins.loop import Terms, advance
from grewrite.engine.joins.rows import COUNT, NONE
from grewrite.engine.joins.steps import DIFFERS
from grewrite.engine.joins.store import OutOfMemory, Rows, Store, Waves
from grewrite.engine.joins.tables import (
    CHANGE,
    IS_ENTERING,
    LEVEL,
    POSITION,
    READ_UNFINISHED,
    ROUND,
    SNAPSHOT,
    WAVE,
    Lane,
    Level,
    Source,
)
from grewrite.engine.program import Rule

FUEL = 20_000_000  # steps between chances to hear Ctrl-C
STEPS_ALONE = 200_000  # less work than this does not repay waking a thread
TRIAL_STEPS = 60_000  # enough to tell short rows from long ones
LONG_GROWTH = 12  # rows are long if they grow by this many facts for each node and fact that there was
_INTERPRETED_FUEL = 20_000  # and between chances to change to the compiled loop
_WORK_PER_FACT = 130
_STEPS_PER_ROW = 200  # of a wave, at a guess
_HOPELESS = 16  # a plan is refused early if it looks like taking this many times the limit


class Oscillation(Exception):
    def __init__(self, period: int, rules: Sequence[Rule]) -> None:
        self.period, self.rules = period, rules


class Fault(Exception):
    """A CHECK found a fact."""

    def __init__(self, predicate: Predicate) -> None:
        self.predicate = predicate


class Run:
    def __init__(self, store: Store, program: Assembled, rows: Sequence[Rows], work_of_all: int) -> None:
        """`work_of_all` foresees the passes that follow, since together they may repay the compiled loop."""
        self._store, self._program, self._rows = store, program, rows
        self._indexes = Indexes(
            np.array([each.base for each in rows], np.int64),
            np.array([each.facts for each in rows], np.int64),
            np.array([each.is_searched for each in rows], np.bool_),
        )
        self._work = max(_WORK_PER_FACT * sum(each.facts for each in rows), work_of_all)
        advance.account.begin_job()
        self._fired, self._halt = np.zeros(len(program.rules), np.int64), np.zeros(1, np.bool_)
        self._lane = store.lane(0, program.needs)
        self._lane.registers[POSITION] = self._lane.registers[ROUND] = self._lane.registers[SNAPSHOT] = 0
        self._in_order, self._end = NONE, len(program.rules)
        self._growing = NONE, 0  # the instruction that last wanted memory, and the bytes that were in use before

    def in_waves(self, needs: Sequence[Rows]) -> bool:
        """The last plan runs for one wave after another. False if there are none, or a row was wanted too soon."""
        position = self._run_to_last_plan()
        waves = self._store.load_waves(needs)
        is_finished = waves is not None and self._each_wave(waves, position)
        self._lane.registers[POSITION] = position + 1
        self._run_to(len(self._program.rules))
        return is_finished

    def if_rows_are_short(self) -> bool:
        """The last plan is tried on its first rows. False if it is given up, since they grew long."""
        position, registers = self._run_to_last_plan(), self._lane.registers
        sizes, target = self._indexes.sizes, self._instruction["target"]
        before = int(sizes[target])
        registers[LEVEL], registers[IS_ENTERING], self._end = self._instruction["root"], True, position + 1
        is_short = True
        if self._advance(TRIAL_STEPS, each_round=False) == tables.NEEDS_THREADS:
            done = self._share_done(self._lane)
            is_short = (sizes[target] - before) / done < LONG_GROWTH * (before + self._store.size)
            if not is_short:
                registers[LEVEL], registers[POSITION] = NONE, position + 1
            elif self._may_share() and TRIAL_STEPS / done > TRIAL_STEPS + STEPS_ALONE:
                self._share()
        self._run_to(len(self._program.rules))
        return bool(is_short)

    def _run_to_last_plan(self) -> int:
        position = int(np.flatnonzero(self._program.tables.instructions["operation"] == tables.MATCH)[-1])
        self._run_to(position)
        return position

    def _run_to(self, end: int) -> None:
        self._end = end
        for _ in self.rounds(each_round=False):
            pass

    def _each_wave(self, waves: Waves, position: int) -> bool:
        """Small waves go together on one thread, which takes their rows in order."""
        is_large = np.diff(waves.bounds) * _STEPS_PER_ROW > STEPS_ALONE
        cuts = np.flatnonzero(np.concatenate(([True], is_large[1:] | is_large[:-1], [True])))
        lanes = [self._store.lane(n, self._program.needs) for n in range(self._store.threads if is_large.any() else 1)]
        for first, stop in pairwise(cuts.tolist()):
            for lane in lanes:
                lane.registers[WAVE : READ_UNFINISHED + 1] = *waves.bounds[[first, stop]], waves.wave_of, False
            self._lane.registers[POSITION], self._in_order = position, NONE if is_large[first] else position
            self._run_to(position + 1)
            if any(lane.registers[READ_UNFINISHED] for lane in lanes):
                return False
        return True

    def _may_share(self) -> bool:
        return self._store.threads > 1 and advance.will_compile(self._work)

    def _advance(self, alone: int | None, each_round: bool) -> int:
        """Until the loop stops for something other than memory or a breath. Gives the reason."""
        store, outcome = self._store, tables.PAUSED
        while outcome in (tables.PAUSED, tables.NEEDS_MEMORY):
            if outcome == tables.NEEDS_MEMORY:
                self._refill(self._lane)
            fuel = FUEL if advance.will_compile(self._work) else _INTERPRETED_FUEL
            usually_alone = STEPS_ALONE if self._may_share() else NONE
            steps = min(usually_alone if alone is None else alone, fuel // 2)
            terms = Terms(fuel, self._end, steps, self._in_order, False, each_round, self._fired, self._halt)
            outcome = advance(self._work, store.memory, self._indexes, self._lane, self._program.tables, terms)
        return int(outcome)

    def rounds(self, each_round: bool) -> Iterator[None]:
        """Run to the end. If asked, pause after each round that changed something."""
        while True:
            if (outcome := self._advance(None, each_round)) == tables.NEEDS_THREADS:
                self._share()
                continue
            for rows, base, facts in zip(self._rows, *(part.tolist() for part in self._indexes[:2]), strict=True):
                rows.base, rows.facts = base, facts
            if outcome == tables.DONE:
                return
            self._check_round(outcome)
            if each_round:
                yield

    @property
    def _instruction(self) -> np.void:
        return self._program.tables.instructions[self._lane.registers[POSITION]]

    def _check_round(self, outcome: int) -> None:
        registers = self._lane.registers
        if outcome == tables.FAULT:
            raise Fault(self._program.indexes[self._instruction["target"]].predicate)
        if outcome == tables.OSCILLATES:
            busy = (self._program.rules[at] for at in np.flatnonzero(self._fired > registers[SNAPSHOT]).tolist())
            raise Oscillation(int(registers[ROUND] - registers[SNAPSHOT]), list(filter(None, busy)))
        if outcome == tables.SNAPSHOT_DUE:
            registers[SNAPSHOT] = registers[ROUND]
            for number, (predicate, _) in enumerate(self._program.indexes):
                if predicate.role == DIFFERS:
                    bulk.clear_index(0, self._store.memory, self._indexes, number, predicate.places)

    def _share(self) -> None:
        """Run the plan at hand on every thread, each for the rows that it owns."""
        store, first, instruction = self._store, self._lane.registers, self._instruction
        lanes = [store.lane(number, self._program.needs) for number in range(store.threads)]
        for lane in lanes:
            lane.registers[POSITION], lane.registers[ROUND] = first[POSITION], first[ROUND]
            lane.registers[LEVEL], lane.registers[IS_ENTERING] = instruction["root"], True
        terms, busy = Terms(FUEL, self._end, NONE, NONE, True, False, self._fired, self._halt), lanes

        def work(number: int) -> None:
            advance(self._work, store.memory, self._indexes, busy[number], self._program.tables, terms)

        while busy:
            in_parallel(work, len(busy))
            busy = [lane for lane in busy if lane.registers[LEVEL] != NONE]
            if self._halt[0]:
                self._halt[0] = False
                self._refill(busy[0])
        for lane in lanes:
            store.hand_over_keys(lane, self._indexes.bases[instruction["target"]])
            self._indexes.sizes[instruction["target"]] += lane.registers[CHANGE]
            lane.registers[CHANGE] = 0
        first[POSITION] += 1

    def _share_done(self, lane: Lane) -> float:
        """About how far the plan has got, as if each candidate of a level took as long as any other."""
        levels, number, done = self._program.tables.levels, int(lane.registers[LEVEL]), 1.0
        if number != NONE and lane.registers[IS_ENTERING]:
            number = int(levels[number]["above"])
        while number != NONE:
            level = Level(*levels[number].tolist())
            taken, total = self._candidates_taken(lane, level)
            done, number = (max(taken - 1, 0) + done) / total, level.above
        return done

    def _candidates_taken(self, lane: Lane, level: Level) -> tuple[float, float]:
        """How many so far, and out of how many."""
        cursor, memory = lane.cursors[level.depth].tolist(), self._store.memory
        sources = (Source(*source) for source in self._program.tables.sources[level.first : level.stop].tolist())
        rows = [row_of(memory.cells.data, self._indexes, lane.bound, s) for s in sources if s.kind <= tables.KEYS]
        if level.origin != tables.FROM_SOURCES or not rows:
            return 1, 1
        total = max(min(int(memory.cells[row + COUNT]) for row in rows), 1)
        left = cursor[tables.STOP] - cursor[tables.AT]
        if cursor[tables.SCANNED] < NONE:  # words of bits
            left = left * total // memory.width
        return min(total - left - (cursor[tables.END] - cursor[tables.NEXT]), total), total

    def _refill(self, lane: Lane) -> None:
        store, position = self._store, int(self._lane.registers[POSITION])
        if self._growing[0] != position:
            self._growing = position, store.used_bytes
        grown = store.used_bytes - self._growing[1]
        projected = grown / self._share_done(lane) if grown > store.most_bytes / _HOPELESS else 0
        try:
            if projected > _HOPELESS * store.most_bytes:
                raise OutOfMemory
            store.refill_pools()
        except OutOfMemory as failure:
            failure.rule, failure.projected = self._program.rules[position], projected
            raise
