"""The facts of one run of the join loop, and the memory that they grow into."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.engine.joins import layout as at
from grewrite.engine.joins.clauses import Key
from grewrite.engine.joins.loop import HEADROOM, advance
from grewrite.engine.joins.tables import StageTables, Tables
from grewrite.graph.pairs import Ids, Mask

_FUEL = 20_000_000  # steps between chances to hear Ctrl-C
_INTERPRETED_FUEL = 10_000  # and between chances to switch to the compiled loop
_WORK_PER_STEP = 8
_NO_PLANS = np.empty((0, 10), np.int32)


class Crowded(Exception):
    """The facts have become so many that another form would be better."""


class Store:
    def __init__(self, tables: Tables, size: int, initial: Mapping[Key, Ids], masks: Mask) -> None:
        self._tables, self._size, self._masks = tables, size, masks
        self.relations = tables.relations.copy()
        self._indexes, self._options = self._placed(tables.indexes), self._placed(tables.options)
        self._bound = np.zeros(tables.variables, np.int32)
        self._cursors = np.zeros((tables.variables, 2), np.int32)
        self._registers = np.zeros(at.REGISTERS, np.int64)
        self._plans = _NO_PLANS
        self._stage: StageTables | None = None
        self._facts, self._queue = np.empty((0, tables.width), np.int32), np.empty(0, np.int32)
        self._lists = np.empty((0, 2), np.int32)
        self.is_crowded: Callable[[int], bool] | None = None  # asked, with the number of facts, at each pause
        count = sum(map(len, initial.values()))
        self._make_room(count, 5 * count + 2 * HEADROOM if count < 1 << 21 else 2 * count)
        self._facts[:count], start = 0, 0
        for key, rows in initial.items():
            block, start = self._facts[start : start + len(rows)], start + len(rows)
            block[:, at.RELATION], block[:, at.A : at.A + rows.shape[1]] = tables.number[key], rows
        self._queue[:count] = np.arange(count)
        self._registers[[at.USED, at.QUEUE_SIZE, at.PHASE, at.EPOCH_NOW]] = count, count, at.LOADING, 1
        self._advance(0, True)

    def _placed(self, table: Ids) -> Ids:
        table = table.copy()
        blocks = np.where(table[:, at.LIST_BASE] == at.NONE, self._tables.list_blocks, table[:, at.LIST_BASE])
        table[:, at.LIST_BASE] = blocks * self._size
        return table

    def _bytes(self, capacity: float) -> float:
        # Growing holds the old table of facts beside the new one.
        return capacity * (6 * self._tables.width + 32 + 8 * bool(self._tables.groups))

    def _make_room(self, least: int, capacity: int) -> None:
        tables, used = self._tables, int(self._registers[at.USED])
        capacity = min(capacity, int(limits.MEMORY.value / self._bytes(1)), 1 << 29)
        if capacity < max(1.2 * least, least + 2 * HEADROOM):
            raise self._too_large(max(least, self._projected()))

        def extended(old: Ids, filled: int, length: int, make: Callable[..., Ids] = np.empty) -> Ids:
            new = make((length, *old.shape[1:]), np.int32)
            new[:filled] = old[:filled]
            return new

        self._facts = extended(self._facts, used, capacity)
        self._queue = extended(self._queue, int(self._registers[at.QUEUE_SIZE]), capacity)
        lists = tables.list_blocks * self._size + (capacity if tables.groups else 0)
        self._lists = extended(self._lists, len(self._lists), lists, np.zeros)
        self._table = np.zeros(1 << (3 * capacity).bit_length(), np.int32)
        self._registers[at.HASHED] = 0

    def _projected(self) -> float:
        """How many facts there will be, if the rest of the current plan goes as it began."""
        registers, used = self._registers, float(self._registers[at.USED])
        if registers[at.PHASE] != at.MATCHING or not self._stage:
            return used
        trigger = self._plans[registers[at.POSITION], at.TRIGGER]
        rest = float(self.relations[trigger, at.SIZE]) / float(max(1, registers[at.SCANNED])) - 1
        return used + (float(registers[at.QUEUE_SIZE]) * rest if not registers[at.ROUND] else 0)

    def _too_large(self, facts: float) -> GrewriteError:
        what, span = "the graph's", None
        if self._stage:
            what, span = f"the {self._stage.stage.title} derives too much: its", self._stage.stage.span
            if self._registers[at.PHASE] == at.MATCHING:
                rule = self._tables.rules[self._plans[self._registers[at.POSITION], at.RULE]]
                what, span = f"rule {code(rule.name)} derives too much: the", rule.span
        needed = max(self._bytes(facts), 1.5 * limits.MEMORY.value)
        return limits.MEMORY.refusal(needed, f"{what} {float(f'{facts:.2g}'):,.0f} facts or more would take", span)

    def _advance(self, opening_plans: int, single_round: bool) -> int:
        tables = self._tables
        while True:
            work = _WORK_PER_STEP * 3 * int(self._registers[at.USED])
            outcome = advance(
                work,
                *(self._facts, self._table, self._queue, self._registers, self.relations, self._indexes),
                *(tables.views, self._lists, self._masks, self._plans, tables.levels, self._options),
                *(tables.tests, tables.heads, self._bound, self._cursors, opening_plans, single_round),
                _FUEL if advance.will_compile(work) else _INTERPRETED_FUEL,
            )
            if outcome in (at.FULL, at.PAUSED) and self.is_crowded and self.is_crowded(int(self._registers[at.USED])):
                raise Crowded
            if outcome == at.FULL:
                most, projected = limits.MEMORY.value, self._projected()
                if self._bytes(len(self._facts)) > most / 16 and self._bytes(projected) > 16 * most:
                    raise self._too_large(projected)
                self._make_room(len(self._facts), len(self._facts) * (4 if len(self._facts) < 1 << 21 else 2))
            elif outcome != at.PAUSED:
                return outcome

    def rounds(self, stage: StageTables, each_round: bool) -> Iterator[None]:
        """Run a stage. If asked, pause after each round that changed something."""
        sizes = self.relations[:, at.SIZE].tolist()
        opening = [min(plans, key=lambda plan: sizes[plan[at.TRIGGER]]) for plans in stage.openings]
        self._plans, self._stage = np.array([*opening, *stage.later], np.int32).reshape(-1, 10), stage
        self.relations[: len(stage.modes), at.MODE] = stage.modes
        self.relations[:, at.OPENS], self.relations[:, at.EVERY] = 0, at.NONE
        self.relations[self._plans[: len(opening), at.TRIGGER], at.OPENS] = 1
        self._registers[[at.PHASE, at.DEPTH, at.ROUND, at.SNAPSHOT, at.DIFFERING]] = at.STARTING, -1, 0, 0, 0
        self._registers[at.EPOCH_NOW] += 1
        while (outcome := self._advance(len(opening), each_round or stage.stage.once)) == at.ROUND_DONE:
            yield
            if stage.stage.once:
                return
        if outcome == at.OSCILLATES:
            busy = self._plans[self._plans[:, at.FIRED] > self._registers[at.SNAPSHOT], at.RULE]
            rules = list({self._tables.rules[n].name: self._tables.rules[n] for n in sorted(busy)}.values())
            period = int(self._registers[at.ROUND] - self._registers[at.SNAPSHOT])
            raise GrewriteError(
                f"the {stage.stage.title} never settles: it returns to the same state every {period} rounds, "
                f"through {listed((rule.name for rule in rules), 20)}",
                rules[0].span,
                "use `once` for a single round, or add a condition that a rule's own effect makes false",
            )

    def holding(self, keys: list[Key]) -> Iterator[Ids]:
        """The (A, B, C) of each relation's facts."""
        facts = self._facts[: self._registers[at.USED]]
        relation = np.where(facts[:, at.FLAGS] & at.NEW, facts[:, at.RELATION], at.NONE)
        for key in keys:
            yield facts.take((relation == self._tables.number[key]).nonzero()[0], axis=0)[:, at.A : at.C + 1]

    @property
    def flips(self) -> int:
        return int(self._registers[at.FLIPS])

    def last_changes(self) -> Iterator[tuple[Key, list[tuple[int, int, int]]]]:
        """For each relation but the views, the facts that the last round gained or lost."""
        facts = self._facts.data
        for key, relation in self._tables.number.items():
            for column in () if isinstance(key, frozenset) else (at.GAINED, at.LOST):
                fact, rows = int(self.relations[relation, column]), []
                while fact != at.NONE:
                    rows.append((facts[fact, at.A], facts[fact, at.B], facts[fact, at.C]))
                    fact = facts[fact, at.NEXT_CHANGED]
                if rows:
                    yield key, rows
