"""A plan binds a clause's variables one after another, each from some rows and tested against others."""

from typing import NamedTuple

from grewrite.engine.joins.clauses import Predicate
from grewrite.engine.joins.steps import Order
from grewrite.engine.joins.tables import (
    DESCEND,
    FEED,
    FEED_TESTED,
    GATHER,
    HAS,
    KEYS,
    SEEN,
)


class Index(NamedTuple):
    predicate: Predicate
    order: Order


class Test(NamedTuple):
    kind: int
    index: Index | None = None  # type: ignore[assignment]
    keys: tuple[str, ...] = ()
    is_outermost: bool = False  # its row changes so seldom that it can be spread out as bits


def listing_kind(position: int, places: int) -> int:
    """The test that lists the candidates for one position of an index."""
    return KEYS if position == 0 and places > 1 else HAS


class Stop(NamedTuple):
    """One level of a plan."""

    variable: str
    copy_of: str | None
    tests: list[Test]


class Plan(NamedTuple):
    stops: list[Stop]
    action: int  # of the last stop
    target: Index
    keys: tuple[str, ...]
    column: str
    row_level: int  # the stop that binds the last key, or -1
    filters: list[Test]  # for the finished row
    is_outermost: bool  # each row of the target is written once

    def position_of(self, variable: str) -> int:
        return [stop.variable for stop in self.stops].index(variable)


def feeding(plan: Plan) -> int:
    """The action of the last level but one: whether it can gather the last level's row itself."""
    last = plan.stops[-1]
    if plan.action != GATHER or last.copy_of or len(plan.stops) - 2 <= plan.row_level:
        return DESCEND
    if [test.kind for test in last.tests] == [HAS]:
        return FEED
    if [test.kind for test in last.tests] == [HAS, SEEN]:
        return FEED_TESTED
    is_tested = [(test.kind, test.is_outermost) for test in last.tests] == [(HAS, False), (HAS, True)]
    return FEED_TESTED if is_tested and plan.stops[-2].variable not in last.tests[1].keys else DESCEND
