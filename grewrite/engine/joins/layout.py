"""Plans the clauses of a pass, and turns its other steps into work on just the indexes that those plans need."""

from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from grewrite.engine.joins.clauses import HELD, Clause, Predicate, is_symmetric
from grewrite.engine.joins.costs import Census
from grewrite.engine.joins.indexes import ADD, ADD_NEW
from grewrite.engine.joins.ordering import cheapest_order, planned
from grewrite.engine.joins.passes import Pass
from grewrite.engine.joins.plans import Index, Plan, Stop, Test, listing_kind
from grewrite.engine.joins.recursion import own_row
from grewrite.engine.joins.rows import NONE
from grewrite.engine.joins.steps import Apply, Count, EndRound, Order, Recursion, Seal, Step, Swap, Wipe, plain
from grewrite.engine.joins.tables import (
    CLEAR,
    END_ROUND,
    GATHER,
    KEYS,
    SCATTER,
    SWAP,
)
from grewrite.engine.program import Rule

_AS_DERIVED: Order = (1, 0)  # the index in which a symmetric relation's facts wait, one way round, to be sealed


class Match(NamedTuple):
    """One plan; or for a recursion, one for each clause."""

    plans: Sequence[Plan]
    guard: Index
    rule: Rule | None = None
    mode: int = ADD
    from_own_row: Sequence[bool] = ()  # for a recursion: whether each plan starts from the members of its own row
    in_waves: bool = False


def _own_order(predicate: Predicate) -> Order:
    return tuple(range(predicate.places))


def _tests_of(plan: Plan) -> list[Test]:
    return [*(test for stop in plan.stops for test in stop.tests), *plan.filters]


def copying(source: Index, target: Index, mode: int, turned: bool = False) -> Match:
    """Each fact of one index into another: a row at a time if they agree in order, and else a fact at a time."""
    terms = plain(source.predicate).terms
    variables = tuple(terms[place] for place in source.order)
    if is_symmetric(source.predicate.key):
        *keys, column = variables[::-1] if turned else variables
    else:
        *keys, column = (terms[place] for place in target.order)
    stops = [
        Stop(variable, None, [Test(listing_kind(at, len(variables)), source, variables[:at])])
        for at, variable in enumerate(variables)
    ]
    is_row_by_row = (*keys, column) == variables and mode in (ADD, ADD_NEW)
    row_level = max(map(variables.index, keys), default=-1)
    plan = Plan(stops, GATHER if is_row_by_row else SCATTER, target, tuple(keys), column, row_level, [], is_row_by_row)
    return Match([plan], source, mode=mode)


class Plain(NamedTuple):
    """An instruction that is not a match."""

    operation: int
    target: Index | None = None
    other: Index | None = None
    mode: int = NONE


def indexes_in(steps: Sequence[Match | Plain]) -> Iterator[Index]:
    for step in steps:
        if isinstance(step, Plain):
            yield from filter(None, (step.target, step.other))
        else:
            yield from (plan.target for plan in step.plans)
            yield from (test.index for plan in step.plans for test in _tests_of(plan) if test.index)


_Planned = Match | Seal | Wipe | Swap | Apply | Count | EndRound


def _read_by(step: Seal | Wipe | Swap | Apply | Count) -> Predicate:
    if isinstance(step, Swap):
        return step.one
    return step.source if isinstance(step, Apply) else step.predicate


class Layout:
    """`empty` are the relations that have no facts as the pass begins."""

    def __init__(self, steps: Pass, census: Census, empty: Collection[Predicate]) -> None:
        self._indexed = set(census.indexed)
        self._census = census._replace(indexed=self._indexed)
        self._orders: dict[Predicate, dict[Order, None]] = {}  # the first is the one that the others are made from
        self._written: dict[Predicate, dict[Order, None]] = {}
        self._direct = {step.clauses[0].head.predicate: step.order for step in steps.opening if type(step) is Recursion}
        self._never = {predicate for predicate in empty if predicate not in steps.changed}
        self._filled: set[Predicate] = set()
        self.needed_first: list[Index] = []
        for step in (*steps.opening, *steps.repeated):
            if isinstance(step, Swap):  # the two trade places, so they need the same indexes
                self._orders[step.one] = self._orders.setdefault(step.other, {})
        first_round = list(takewhile(lambda step: not isinstance(step, Recursion | Swap), steps.opening))
        opening = list(self._planned(first_round, empty))
        opening += self._planned(steps.opening[len(first_round) :], self._never)
        repeated = list(self._planned(steps.repeated, self._never))
        self._rounds = opening, repeated
        self._follow_the_facts([*opening, *repeated], census)

    def _follow_the_facts(self, steps: Sequence[_Planned], census: Census) -> None:
        """Steps about relations that nothing fills will be left out."""
        for step in steps:
            if isinstance(step, Swap) and step.one in self._filled:
                self._filled.add(step.other)
            elif isinstance(step, Apply) and step.source in self._filled:
                self._filled.add(step.target)
                # Keeping an index up costs only what changes; building it again for a later pass would cost it all.
                held = sorted(index.order for index in census.indexed if index.predicate == step.target)
                orders = self._orders.setdefault(step.target, {})
                orders |= dict.fromkeys(held if held or orders else [self._main(step.source).order])

    def _use(self, index: Index) -> None:
        self._orders.setdefault(index.predicate, {})[index.order] = None
        self._indexed.add(index)

    def _planned(self, steps: Sequence[Step], empty: Collection[Predicate]) -> Iterator[_Planned]:
        def alive(clause: Clause) -> Clause | None:
            if any(literal.positive and literal.predicate in empty for literal in clause.body):
                return None
            return clause._replace(body=tuple(each for each in clause.body if each.predicate not in empty))

        self._agree_on_orders([clause for step in steps if isinstance(step, Clause) and (clause := alive(step))])
        for step in steps:
            if isinstance(step, Recursion):
                if clauses := list(filter(None, map(alive, step.clauses))):
                    self.needed_first = [Index(*link) for link in step.needed_first]
                    yield self._recursion(clauses, step.order, bool(step.needed_first))
            elif not isinstance(step, Clause):
                yield step
            elif clause := alive(step):
                yield self._match(clause)

    def _agree_on_orders(self, clauses: Sequence[Clause]) -> None:
        """Those that write straight into one relation share its index, so the first must not choose it alone."""
        for head in dict.fromkeys(clause.head.predicate for clause in clauses):
            writers = [clause for clause in clauses if clause.head.predicate == head]
            is_open = head.role == HELD and head.places == 2 and head not in self._direct and not is_symmetric(head.key)
            is_contended = len(writers) > 1 and not isinstance(head.key, frozenset)
            if is_open and is_contended and self._census.size:
                self._direct[head] = cheapest_order(writers, self._census, self._census.size)

    def _note(self, plan: Plan) -> Index:
        """Gives an index that must have facts for the plan to match."""
        for test in _tests_of(plan):
            if test.index:
                self._use(test.index)
        if plan.target.predicate.role == HELD:
            self._direct[plan.target.predicate] = plan.target.order
            self._use(plan.target)
        else:
            self._written.setdefault(plan.target.predicate, {})[plan.target.order] = None
        self._filled.add(plan.target.predicate)
        listing = [test.index for test in _tests_of(plan) if test.index and test.kind <= KEYS]
        return max(listing, key=lambda index: index.predicate.is_aside, default=plan.target)

    def _match(self, clause: Clause) -> Match:
        head = clause.head.predicate
        # A symmetric relation that is written directly has a clause for each direction, and nothing to seal it.
        order = _own_order(head) if is_symmetric(head.key) and not head.is_aside else self._direct.get(head)
        plan = planned(clause, self._census, order)
        if head.is_aside and is_symmetric(head.key):
            plan = plan._replace(target=Index(head, _AS_DERIVED))
        return Match([plan], self._note(plan), clause.rule)

    def _recursion(self, clauses: Sequence[Clause], order: Order, in_waves: bool) -> Match:
        """The plans that start from their own row come last, and go on until that row stops growing."""
        clauses = sorted(clauses, key=lambda clause: own_row(clause, order) is not None)
        plans = []
        for clause in clauses:
            own = own_row(clause, order)
            rest = clause._replace(body=tuple(literal for literal in clause.body if literal is not own))
            given = [own.terms[place] for place in order] if own else [clause.head.terms[at] for at in order[:-1]]
            plans.append(planned(rest, self._census, order, tuple(given), len(clauses) == 1))
            self._note(plans[-1])
        from_own_row = [own_row(clause, order) is not None for clause in clauses]
        return Match(plans, plans[0].target, clauses[0].rule, ADD, from_own_row, in_waves)

    def _main(self, predicate: Predicate) -> Index:
        orders = self._orders.setdefault(predicate, {})
        if not orders:
            written = () if is_symmetric(predicate.key) else self._written.get(predicate, ())
            orders[next(iter(written), _own_order(predicate))] = None
        return Index(predicate, next(iter(orders)))

    def _indexes(self, predicate: Predicate) -> list[Index]:
        self._main(predicate)
        return [Index(predicate, order) for order in self._orders[predicate]]

    def _sealed(self, predicate: Predicate) -> Iterator[Match | Plain]:
        indexes = self._indexes(predicate)
        written = [Index(predicate, order) for order in self._written.get(predicate, ())]
        main = next((index for index in written if index in indexes), indexes[0])
        for index in (index for index in written if index != main):
            yield copying(index, main, ADD)
            if is_symmetric(predicate.key):
                yield copying(index, main, ADD, turned=True)
            if index not in indexes:
                yield Plain(CLEAR, index)
        for index in (index for index in indexes if index != main):
            yield Plain(CLEAR, index)
            yield copying(main, index, ADD_NEW)

    def instructions(self) -> tuple[list[Match | Plain], list[Match | Plain]]:
        """Those of the first round, and of each later one."""
        opening, repeated = ([each for step in part for each in self._expanded(step)] for part in self._rounds)
        return opening, repeated

    def _expanded(self, step: _Planned) -> Iterator[Match | Plain]:
        if isinstance(step, Match):
            yield step
        elif isinstance(step, EndRound):
            yield Plain(END_ROUND, mode=step.may_oscillate)
        elif _read_by(step) not in self._filled:
            return
        elif isinstance(step, Seal):
            yield from self._sealed(step.predicate)
        elif isinstance(step, Wipe):
            yield from (Plain(CLEAR, index) for index in self._indexes(step.predicate))
        elif isinstance(step, Count):
            yield Plain(step.operation, self._main(step.predicate))
        elif isinstance(step, Swap):
            yield from (Plain(SWAP, one, one._replace(predicate=step.other)) for one in self._indexes(step.one))
        else:
            sources = self._indexes(step.source)
            for target in self._indexes(step.target):
                source = next((each for each in sources if each.order == target.order), sources[0])
                yield copying(source, target, step.mode)
