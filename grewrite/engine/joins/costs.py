"""How long a plan will take, at a guess from the sizes of the relations."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from grewrite.engine.joins.clauses import HELD, Predicate
from grewrite.engine.joins.plans import Index, Plan, Test, feeding
from grewrite.engine.joins.tables import (
    DESCEND,
    HAS,
    KEYS,
    UNSEEN,
)

# Rough costs in nanoseconds. Only their ratios matter.
_ENTER, _FEED, _WRITE = 25, 6, 40  # a level; one row of a FEED; a row into its target
_SCAN, _PROBE, _SCATTERED_FACT = 1.5, 5, 8
_INDEXED_FACT = {2: 12, 3: 100}  # by the number of places
_NODES_PER_NANOSECOND = 200  # in a row of bits
_START_BITS = 5  # a loop over such a row
_TRIED_FOR_A_WITNESS = 2  # candidates, once the head is known
_LEAST_SHARE = 0.05  # of candidates that pass a test: real graphs close far more triangles than random ones
_NEWS_PER_NODE = 2  # facts that are assumed to pass through a trigger, over all rounds


class Census(NamedTuple):
    """What is known of the data. Without `size`, it is too little to be worth weighing any orders."""

    size: float | None
    facts: Mapping[Predicate, float]
    indexed: Collection[Index]


def cost_of(plan: Plan, census: Census, size: float) -> float:
    """As if the facts were spread evenly."""

    def facts_of(index: Index) -> float:
        return census.facts.get(index.predicate, _NEWS_PER_NODE * size)

    def length_of(test: Test) -> float:
        assert test.index
        facts, places = facts_of(test.index), test.index.predicate.places
        if places == 1 or test.kind == KEYS:
            return min(facts, size)
        return min(max(facts / size, 1) ** (1 / (places - 1)), size)

    def chance_of(test: Test) -> float:
        """That it has any members for keys that were not drawn from it."""
        assert test.index
        return min(facts_of(test.index) / size, 1) if test.keys and len(test.keys) == 1 else 1

    cost, bindings, rows, has_head = 0.0, 1.0, 1.0, False
    drawn: set[Index | None] = set()
    for at, stop in enumerate(plan.stops):
        listing = sorted((test for test in stop.tests if test.kind <= KEYS), key=length_of)
        scanned = passed = 1.0 if stop.copy_of or not listing else length_of(listing[0])
        for test in listing[1:]:
            passed *= max(length_of(test) / size, _LEAST_SHARE if test.keys else 0) if test.kind == HAS else 1
        for test in (test for test in listing if test.index not in drawn):
            scanned, passed = scanned * chance_of(test), passed * chance_of(test)
        drawn.update(test.index for test in listing[:1] if test.kind == KEYS)
        tests = [test for test in stop.tests if test.kind != KEYS and test not in listing[:1]]
        each = _SCAN + sum(_PROBE if test.keys and not test.is_outermost else _SCAN for test in tests)
        is_fed = at == len(plan.stops) - 1 and feeding(plan) != DESCEND
        as_bits = each * size / _NODES_PER_NANOSECOND + _START_BITS
        cost += bindings * ((_FEED if is_fed else _ENTER) + min(scanned * each, as_bits))
        bindings *= min(passed, _TRIED_FOR_A_WITNESS) if has_head else passed
        if Test(UNSEEN) in stop.tests:
            bindings = min(bindings, rows * size)
        rows = bindings if at == plan.row_level else rows
        has_head = at >= plan.row_level and at >= plan.position_of(plan.column)
    cost += min(rows, bindings) * _WRITE
    if not plan.is_outermost:
        cost += min(bindings * _SCATTERED_FACT, rows * size / _NODES_PER_NANOSECOND)
    used = {test.index for test in (*plan.filters, *(test for stop in plan.stops for test in stop.tests)) if test.index}
    if plan.target.predicate.role == HELD and any(index.predicate == plan.target.predicate for index in census.indexed):
        used.add(plan.target)
    missing = [index for index in used if index.predicate.places > 1 and index not in census.indexed]
    return cost + sum(_INDEXED_FACT[index.predicate.places] * facts_of(index) for index in missing)
