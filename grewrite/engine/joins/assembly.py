"""From plans to the tables of the join loop."""

from collections.abc import Sequence
from typing import NamedTuple

from grewrite.engine.joins.clauses import MASK
from grewrite.engine.joins.indexes import ADD_NEW
from grewrite.engine.joins.layout import Match, Plain
from grewrite.engine.joins.plans import Index, Plan, Stop, Test, feeding
from grewrite.engine.joins.rows import NONE
from grewrite.engine.joins.tables import (
    APPEND,
    CLEAR,
    DESCEND,
    END_ROUND,
    FINISHED,
    FROM_GATHERED,
    FROM_SOURCES,
    FROM_WAVE,
    GATHER,
    HAS,
    KEYS,
    LACKS,
    MATCH,
    NO_VARIABLE,
    SCATTER,
    SEEN,
    UNSEEN,
    Instruction,
    Level,
    Source,
    Tables,
    table_of,
)
from grewrite.engine.program import Rule

_SPARE_VARIABLE = 1  # takes what the first level of every plan binds
_FIRST_VARIABLE = _SPARE_VARIABLE + 1


class Needs(NamedTuple):
    """The working memory of a thread."""

    variables: int
    depth: int
    scratches: int
    stamps: int


class Assembled(NamedTuple):
    tables: Tables
    indexes: Sequence[Index]  # by their numbers in the tables
    searched: Sequence[bool]
    rules: Sequence[Rule | None]  # by instruction
    needs: Needs


Block = tuple[Sequence[Match | Plain], Sequence[Match | Plain]]  # an opening, and what is then repeated


def assembled(blocks: Sequence[Block]) -> Assembled:
    return _Assembler().of(blocks)


def _masks_of(stop: Stop) -> list[Test]:
    return [test for test in stop.tests if test.index and test.index.predicate.role == MASK]


def _two_slots(keys: Sequence[str], slots: dict[str, int]) -> tuple[int, int]:
    first, second, *_ = *map(slots.__getitem__, keys), NO_VARIABLE, NO_VARIABLE
    return first, second


class _Assembler:
    def __init__(self) -> None:
        self._numbers: dict[Index, int] = {}
        self._searched: set[Index] = set()
        self._levels: list[Level] = []
        self._sources: list[Source] = []
        self._needs = Needs(_FIRST_VARIABLE, 0, 0, 0)
        self._scratches = self._stamps = 0

    def of(self, blocks: Sequence[Block]) -> Assembled:
        steps: list[Match | Plain] = []
        instructions = []
        for opening, repeated in blocks:
            again, end = len(steps) + len(opening), len(steps) + len(opening) + len(repeated)
            steps += (block := (*opening, *repeated))
            instructions += [self._match(s) if isinstance(s, Match) else self._plain(s, again, end) for s in block]
        for step in steps:
            if isinstance(step, Plain) and step.target and step.other in self._searched:
                self._searched.add(step.target)  # its rows become the other's
        tables = Tables(
            table_of(instructions, Instruction), table_of(self._levels, Level), table_of(self._sources, Source)
        )
        rules = [step.rule if isinstance(step, Match) else None for step in steps]
        searched = [index in self._searched for index in self._numbers]
        return Assembled(tables, list(self._numbers), searched, rules, self._needs)

    def _number(self, index: Index | None) -> int:
        return self._numbers.setdefault(index, len(self._numbers)) if index else NONE

    def _plain(self, step: Plain, again: int, end: int) -> Instruction:
        if step.operation == END_ROUND:
            return Instruction(END_ROUND, end, again, mode=step.mode)
        other = self._number(step.other)
        if step.operation == CLEAR and step.target:
            other = step.target.predicate.places
        return Instruction(step.operation, self._number(step.target), other, mode=step.mode)

    def _add_sources(self, tests: Sequence[Test], slots: dict[str, int], are_filters: bool = False) -> tuple[int, int]:
        first = len(self._sources)
        is_only_scanned = sum(test.kind <= KEYS for test in tests) == 1
        for test in tests:
            scratch = NONE
            is_tested = test.kind == LACKS or (test.kind == HAS and not is_only_scanned)
            if test.kind in (SEEN, UNSEEN):
                scratch, self._stamps = self._stamps, self._stamps + 1
            elif test.index and is_tested and not test.is_outermost:
                self._searched.add(test.index)
            elif is_tested and not are_filters:
                scratch, self._scratches = self._scratches, self._scratches + 1
            self._sources.append(Source(test.kind, self._number(test.index), *_two_slots(test.keys, slots), scratch))
        return first, len(self._sources)

    def _add_level(self, variable: int, above: int, origin: int, sources: tuple[int, int] = (0, 0)) -> int:
        """Below its parent, or beside the levels that are there."""
        number, depth = len(self._levels), self._levels[above].depth + 1 if above != NONE else 0
        self._levels.append(Level(variable, depth, origin, *sources, DESCEND, NONE, above, NONE, False, False))
        if above != NONE and (last := self._levels[above].below) != NONE:
            while self._levels[last].beside != NONE:
                last = self._levels[last].beside
            self._change(last, beside=number)
        elif above != NONE:
            self._change(above, below=number)
        return number

    def _change(self, level: int, **fields: int) -> None:
        self._levels[level] = self._levels[level]._replace(**fields)

    def _add_stops(self, plan: Plan, slots: dict[str, int], chain: list[int], is_only_plan: bool = True) -> list[int]:
        """`chain` has a level for the stops so far, after one for the root or NONE. Gives them all."""
        chain, shared = list(chain), len(chain)
        for stop in plan.stops[shared - 1 :]:
            if stop.copy_of:  # nothing is scanned, so every row is tested
                self._searched.update(test.index for test in stop.tests if test.index and not test.is_outermost)
            origin = slots[stop.copy_of] if stop.copy_of else FROM_SOURCES
            chain.append(self._add_level(slots[stop.variable], chain[-1], origin, self._add_sources(stop.tests, slots)))
        column = plan.position_of(plan.column)
        self._change(chain[-1], action=plan.action, below=chain[1 + max(column, plan.row_level)])
        if len(plan.stops) > 1 and (is_only_plan or len(chain) - 2 >= shared):
            self._change(chain[-2], action=feeding(plan))
        for at, level in enumerate(chain[1:]):
            self._fetch_ahead(level, plan, at)
        return chain

    def _fetch_ahead(self, level: int, plan: Plan, at: int) -> None:
        variable = plan.stops[at].variable
        later = [test for stop in plan.stops[at + 1 :] for test in stop.tests]
        keyed = [test.index for test in (*later, *plan.filters) if test.index and test.keys[:1] == (variable,)]
        first = len(self._sources)
        self._sources += (Source(HAS, self._number(index)) for index in dict.fromkeys(keyed))
        self._change(level, first_ahead=first, stop_ahead=len(self._sources))

    def _add_rows(self, plan: Plan, slots: dict[str, int], root: int, in_waves: bool) -> list[int]:
        """For a recursion: the levels that go through the target's rows, and take up what each one holds."""
        chain = [root]
        for at, variable in enumerate(plan.keys):
            tests = [] if in_waves else [Test(HAS if at else KEYS, plan.target, plan.keys[:at])]
            tests += _masks_of(plan.stops[at])
            origin = FROM_WAVE if in_waves else FROM_SOURCES
            chain.append(self._add_level(slots[variable], chain[-1], origin, self._add_sources(tests, slots)))
        return chain

    def _add_own_row(self, plan: Plan, slots: dict[str, int], above: int, are_keys: bool) -> int:
        """A level that takes up what the row holds, and one that goes through its members as it grows.

        If some plan takes the members as keys of other rows, those must be finished.
        """
        member, held = plan.stops[len(plan.keys)], Test(HAS, plan.target, plan.keys)
        taking_up = self._add_level(slots[member.variable], above, FROM_SOURCES, self._add_sources([held], slots))
        self._change(taking_up, action=GATHER)
        tests = _masks_of(member)
        if are_keys:
            tests.append(Test(FINISHED, None, plan.keys))
        return self._add_level(slots[member.variable], above, FROM_GATHERED, self._add_sources(tests, slots))

    def _add_plans(self, match: Match, column: int) -> tuple[list[int], dict[str, int]]:
        """Gives the levels of the last plan, as `_add_stops` does, and the slots of its variables."""
        rows = [NONE if match.plans[0].keys else self._add_level(_SPARE_VARIABLE, NONE, NO_VARIABLE)]
        own_plans = [plan for plan, is_own in zip(match.plans, match.from_own_row, strict=False) if is_own]
        are_keys = any(test.kind == FINISHED for plan in own_plans for test in plan.stops[len(plan.keys)].tests)
        members = NONE  # the level that goes through the row's own
        for number, plan in enumerate(match.plans):
            slots = {stop.variable: at for at, stop in enumerate(plan.stops, _FIRST_VARIABLE)}
            slots[plan.column] = column
            if match.from_own_row and number == 0:
                rows = self._add_rows(plan, slots, rows[0], match.in_waves)
            if match.from_own_row and match.from_own_row[number]:
                if members == NONE:
                    members = self._add_own_row(plan, slots, rows[-1], are_keys)
                chain = self._add_stops(plan, slots, [*rows, members], len(own_plans) == 1)
            else:
                chain = self._add_stops(plan, slots, rows)
        return chain, slots

    def _match(self, match: Match) -> Instruction:
        self._scratches = self._stamps = 0
        root = len(self._levels)
        column = _FIRST_VARIABLE + max(len(plan.stops) for plan in match.plans)  # a slot that all plans share
        chain, slots = self._add_plans(match, column)
        plan = match.plans[-1]
        if plan.keys:
            self._change(chain[1 + plan.position_of(plan.keys[0])], is_shared=True)
        if plan.action != SCATTER:
            self._change(chain[1 + plan.row_level], ends_row=True)
        if match.mode == ADD_NEW and plan.action == GATHER and plan.keys:
            self._change(chain[-2], action=APPEND)
        if match.mode != ADD_NEW and not plan.is_outermost:
            self._searched.add(plan.target)
        wanted = Needs(column + 1, column, self._scratches, self._stamps)
        self._needs = Needs(*map(max, self._needs, wanted))
        target, guard = self._number(plan.target), self._number(match.guard)
        filters = self._add_sources(plan.filters, slots, are_filters=True)
        keys = _two_slots(plan.keys, slots)
        return Instruction(MATCH, target, guard, root, match.mode, *keys, column, *filters, any(match.from_own_row))
