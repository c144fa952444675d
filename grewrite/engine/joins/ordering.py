"""The order in which a clause's variables are bound, chosen from the rules and the sizes of the relations."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from grewrite.engine.joins.clauses import MASK, Clause, Literal, is_symmetric
from grewrite.engine.joins.costs import Census, cost_of
from grewrite.engine.joins.plans import Index, Plan, Stop, Test, listing_kind
from grewrite.engine.joins.preparing import Prepared, with_copies, without_twin
from grewrite.engine.joins.steps import Order
from grewrite.engine.joins.tables import (
    DIFFERS,
    FINISHED,
    GATHER,
    HAS,
    KEYS,
    LACKS,
    SCATTER,
    SEEN,
    UNGATHERED,
    UNSEEN,
    WITNESS,
)

_MOST_ORDERS = 24  # that are weighed, for each first variable


def _orders(prepared: Prepared) -> Iterator[Iterator[tuple[str, ...]]]:
    """For each first variable, the orders that go on along a literal wherever they can. The most promising lead."""
    clause, copies = prepared.clause, prepared.copies
    links = [set(literal.terms) for literal in clause.body if literal.positive]
    terms = [*clause.head.terms, *(term for literal in clause.body for term in literal.terms), *copies]
    variables = list(dict.fromkeys(terms))
    places = prepared.unfinished.order if prepared.unfinished else ()
    entered = [tuple(literal.terms[place] for place in places) for literal in prepared.unfinished_literals]

    def choices(order: tuple[str, ...]) -> list[str]:
        left = [variable for variable in variables if variable not in order and is_ready(variable, order)]
        if forced := [variable for variable in left if copies.get(variable) in order]:
            return forced[:1]
        if clause.trigger and not order:
            left = [variable for variable in left if variable in clause.trigger.terms]
        ties = {v: sum(v in link and not link.isdisjoint(order) for link in links) for v in left if v not in copies}
        return sorted((v for v in ties if ties[v] or not any(ties.values())), key=lambda v: -ties[v])

    def completions(order: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
        if not (options := choices(order)):
            yield order
        for variable in options:
            yield from completions((*order, variable))

    def is_ready(variable: str, order: tuple[str, ...]) -> bool:
        """A row that is still being made can be entered only by its key."""
        return all(key in order for key, member in entered if member == variable)

    for first in choices(prepared.given):
        yield completions((*prepared.given, first))


def _index_for(literal: Literal, position: Mapping[str, int]) -> tuple[Index, tuple[str, ...]]:
    """The index whose places come in the order of the variables, and those variables."""
    places = tuple(sorted(range(len(literal.terms)), key=lambda place: position[literal.terms[place]]))
    order = (0, 1) if is_symmetric(literal.predicate.key) else places
    return Index(literal.predicate, order), tuple(literal.terms[place] for place in places)


def _action(last: str, keys: Sequence[str], column: str) -> int:
    """By the part that the last variable has in the head."""
    if last in keys:
        return SCATTER
    return GATHER if last == column else WITNESS


def _laid_out(prepared: Prepared, order: tuple[str, ...], target_order: Order | None) -> Plan:
    clause, position = prepared.clause, {variable: at for at, variable in enumerate(order)}
    target, terms = _index_for(clause.head, position)
    if target_order:
        target, terms = Index(target.predicate, target_order), tuple(clause.head.terms[at] for at in target_order)
    keys, column = terms[:-1], terms[-1]
    row_level = max(map(position.__getitem__, keys), default=-1)
    action = _action(order[-1], keys, column)
    stops = [Stop(variable, prepared.copies.get(variable), []) for variable in order]
    filters: list[Test] = []

    def place(test: Test, variable: str, can_wait: bool) -> None:
        """A test of the column against the row's keys waits until repeats are gone."""
        waits = can_wait and action == GATHER and variable == column and not prepared.given
        is_of_the_row = all(position[key] <= row_level for key in test.keys)
        (filters if waits and is_of_the_row else stops[position[variable]].tests).append(test)

    linked = {_index_for(each, position)[1][-1] for each in clause.body if each.positive and len(each.terms) > 1}
    for literal in clause.body:
        index, variables = _index_for(literal, position)
        for at in range(len(variables)) if literal.positive else [len(variables) - 1]:
            kind = listing_kind(at, len(variables)) if literal.positive else LACKS
            is_outermost = not clause.trigger and variables[:at] == order[:at]
            is_mere_mask = literal.predicate.role == MASK and variables[at] in linked
            place(Test(kind, index, variables[:at], is_outermost), variables[at], kind == LACKS or is_mere_mask)
    for pair in clause.differs:
        earlier, later = sorted(pair, key=position.__getitem__)
        place(Test(DIFFERS, None, (earlier,)), later, True)
    for literal in prepared.unfinished_literals:
        key = _index_for(literal, position)[1][0]
        stops[position[key]].tests.append(Test(FINISHED, None, keys))
    if prepared.twice:
        stops[-1].tests.append(Test(SEEN))
    for stop in stops:
        if stop.copy_of or any(test.kind == HAS and test.keys for test in stop.tests):
            stop.tests[:] = [test for test in stop.tests if test.kind != KEYS]
        stop.tests.sort(key=lambda test: (test.kind, test.is_outermost))
    if action == WITNESS and position[column] > row_level:
        stops[position[column]].tests.append(Test(UNGATHERED))
    if action == GATHER and not prepared.twice:
        _skip_repeats(stops, row_level, len(prepared.given))
    return Plan(stops, action, target, keys, column, row_level, filters, row_level < len(set(keys)))


def _skip_repeats(stops: Sequence[Stop], row_level: int, given: int) -> None:
    """If the later levels need nothing but one variable and the row's keys, each value of it is tried once."""
    for at in range(max(row_level + 2, given), len(stops) - 1):
        needed = {key for stop in stops[at + 1 :] for test in stop.tests for key in (*test.keys, stop.copy_of)}
        if needed.isdisjoint(stop.variable for stop in stops[row_level + 1 : at]):
            stops[at].tests.append(Test(UNSEEN))


def planned(
    clause: Clause,
    census: Census,
    target_order: Order | None = None,
    given: tuple[str, ...] = (),
    is_alone: bool = False,
) -> Plan:
    """The plan that looks cheapest. It has the `given` variables first, as stops that other plans may share.

    So those stops test nothing; but for the masks of a plan that `is_alone`.
    """
    reads_its_head = given and target_order and any(each.predicate == clause.head.predicate for each in clause.body)
    unfinished = Index(clause.head.predicate, target_order) if target_order and reads_its_head else None
    prepared, size = with_copies(clause, given, unfinished, is_alone), census.size
    if not given and not clause.trigger and (single := without_twin(clause)):
        key, column = (clause.head.terms[place] for place in target_order or (0, 1))
        if not (once := with_copies(single[0], ())).copies:
            return _laid_out(once._replace(twice=single[1]), (key, single[1], column), target_order)
    if size is None:
        return _laid_out(prepared, next(next(_orders(prepared))), target_order)
    plans = (
        _laid_out(prepared, order, target_order)
        for orders in _orders(prepared)
        for order in islice(orders, _MOST_ORDERS)
    )
    return min(plans, key=lambda plan: cost_of(plan, census, size))


def cheapest_order(clauses: Sequence[Clause], census: Census, size: float) -> Order:
    """For clauses that write into one index: the order that suits the one with the most work."""
    plans = (planned(clause, census) for clause in clauses)
    return max(plans, key=lambda plan: cost_of(plan, census, size)).target.order
