"""The order in which a clause's variables are bound, chosen from the rules and the sizes of the relations."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from grewrite.engine.joins.clauses import MASK, Clause, Literal, is_symmetric
from grewrite.engine.joins.costs import Census, cost_of
from grewrite.engine.joins.plans import Index, Plan, Stop, Test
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


class _Query(NamedTuple):
    """A clause in which no literal has a variable twice, or only variables that are bound beforehand."""

    clause: Clause
    copies: Mapping[str, str]  # both ways: variables that must be equal
    given: tuple[str, ...]
    unfinished: Index | None = None  # the head's relation, if the body reads other rows of it
    twice: str | None = None  # a variable that must have two values


def _without_twin(clause: Clause) -> tuple[Clause, str] | None:
    """Two different nodes that play one part between the two of the head are one that is found twice."""
    for pair in clause.differs:
        kept, twin = pair
        alone = tuple(literal for literal in clause.body if twin not in literal.terms)
        twins = {
            each._replace(terms=tuple(kept if t == twin else t for t in each.terms))
            for each in clause.body
            if twin in each.terms
        }
        others = {term for literal in clause.body for term in literal.terms} - set(pair)
        are_alike = twins == {literal for literal in alone if kept in literal.terms}
        are_apart = not any(set(pair) <= set(literal.terms) for literal in clause.body)
        rest = tuple(other for other in clause.differs if other != pair)
        is_between = others == set(clause.head.terms) and len(others) == len(clause.head.terms) == 2
        if are_alike and are_apart and is_between and not any(set(pair) & set(other) for other in rest):
            return clause._replace(body=alone, differs=rest), kept
    return None


def _with_copies(
    clause: Clause, given: tuple[str, ...], unfinished: Index | None = None, is_alone: bool = False
) -> _Query:
    copies: dict[str, str] = {}

    def distinct(terms: tuple[str, ...]) -> tuple[str, ...]:
        renamed = list(terms)
        for place, term in enumerate(terms):
            is_last_of_given = place == len(terms) - 1 and set(renamed) <= set(given)
            if term in terms[:place] or is_last_of_given:
                renamed[place] = f"{term}#{len(copies)}"
                copies[renamed[place]] = term
        return tuple(renamed)

    def entered_by_its_key(literal: Literal) -> Literal:
        """The index that is being filled is the only one, so its member must be bound after its key."""
        is_unfinished = unfinished and literal.predicate == unfinished.predicate
        member = literal.terms[unfinished.order[1]] if unfinished and is_unfinished else None
        if member not in given:
            return literal
        copies[copy := f"{member}#{len(copies)}"] = member
        return literal._replace(terms=tuple(copy if term == member else term for term in literal.terms))

    def with_copies(literal: Literal) -> Literal:
        can_stay = is_alone and literal.predicate.role == MASK
        return literal if can_stay else literal._replace(terms=distinct(entered_by_its_key(literal).terms))

    renamed = {literal: with_copies(literal) for literal in clause.body}
    trigger = renamed[clause.trigger] if clause.trigger else None
    differs = tuple(map(distinct, clause.differs))
    return _Query(
        clause._replace(body=tuple(renamed.values()), differs=differs, trigger=trigger), copies, given, unfinished
    )


def _unfinished(query: _Query) -> list[Literal]:
    return [each for each in query.clause.body if query.unfinished and each.predicate == query.unfinished.predicate]


def _orders(query: _Query) -> Iterator[Iterator[tuple[str, ...]]]:
    """For each first variable, the orders that go on along a literal wherever they can. The most promising lead."""
    clause, copies = query.clause, query.copies
    links = [set(literal.terms) for literal in clause.body if literal.positive]
    terms = [*clause.head.terms, *(term for literal in clause.body for term in literal.terms), *copies]
    variables = list(dict.fromkeys(terms))
    entered = (
        [tuple(literal.terms[place] for place in query.unfinished.order) for literal in _unfinished(query)]
        if query.unfinished
        else []
    )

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

    for first in choices(query.given):
        yield completions((*query.given, first))


def _index_for(literal: Literal, position: Mapping[str, int]) -> tuple[Index, tuple[str, ...]]:
    """The index whose places come in the order of the variables, and those variables."""
    places = tuple(sorted(range(len(literal.terms)), key=lambda place: position[literal.terms[place]]))
    order = (0, 1) if is_symmetric(literal.predicate.key) else places
    return Index(literal.predicate, order), tuple(literal.terms[place] for place in places)


def _laid_out(query: _Query, order: tuple[str, ...], target_order: Order | None) -> Plan:
    clause, position = query.clause, {variable: at for at, variable in enumerate(order)}
    target, terms = _index_for(clause.head, position)
    if target_order:
        target, terms = Index(target.predicate, target_order), tuple(clause.head.terms[at] for at in target_order)
    keys, column = terms[:-1], terms[-1]
    row_level = max(map(position.__getitem__, keys), default=-1)
    action = SCATTER if row_level == len(order) - 1 else GATHER if column == order[-1] else WITNESS
    stops, filters = [Stop(variable, query.copies.get(variable), []) for variable in order], list[Test]()

    def place(test: Test, variable: str, can_wait: bool) -> None:
        """A test of the column against the row's keys waits until repeats are gone."""
        waits = can_wait and action == GATHER and variable == column and not query.given
        is_of_the_row = all(position[key] <= row_level for key in test.keys)
        (filters if waits and is_of_the_row else stops[position[variable]].tests).append(test)

    linked = {_index_for(each, position)[1][-1] for each in clause.body if each.positive and len(each.terms) > 1}
    for literal in clause.body:
        index, variables = _index_for(literal, position)
        for at in range(len(variables)) if literal.positive else [len(variables) - 1]:
            kind = LACKS if not literal.positive else KEYS if at == 0 and len(variables) > 1 else HAS
            is_outermost = not clause.trigger and variables[:at] == order[:at]
            is_mere_mask = literal.predicate.role == MASK and variables[at] in linked
            place(Test(kind, index, variables[:at], is_outermost), variables[at], kind == LACKS or is_mere_mask)
    for pair in clause.differs:
        earlier, later = sorted(pair, key=position.__getitem__)
        place(Test(DIFFERS, None, (earlier,)), later, True)
    for literal in _unfinished(query):
        key = _index_for(literal, position)[1][0]
        stops[position[key]].tests.append(Test(FINISHED, None, keys))
    if query.twice:
        stops[-1].tests.append(Test(SEEN))
    for stop in stops:
        if stop.copy_of or any(test.kind == HAS and test.keys for test in stop.tests):
            stop.tests[:] = [test for test in stop.tests if test.kind != KEYS]
        stop.tests.sort(key=lambda test: (test.kind, test.is_outermost))
    if action == WITNESS and position[column] > row_level:
        stops[position[column]].tests.append(Test(UNGATHERED))
    if action == GATHER and not query.twice:
        _skip_repeats(stops, filters, row_level, len(query.given))
    return Plan(stops, action, target, keys, column, row_level, filters, row_level < len(set(keys)))


def _skip_repeats(stops: Sequence[Stop], filters: Sequence[Test], row_level: int, given: int) -> None:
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
    query, size = _with_copies(clause, given, unfinished, is_alone), census.size
    if not given and not clause.trigger and (single := _without_twin(clause)):
        key, column = (clause.head.terms[place] for place in target_order or (0, 1))
        if not (query_once := _with_copies(single[0], ())).copies:
            return _laid_out(query_once._replace(twice=single[1]), (key, single[1], column), target_order)
    if size is None:
        return _laid_out(query, next(next(_orders(query))), target_order)
    plans = (
        _laid_out(query, order, target_order) for orders in _orders(query) for order in islice(orders, _MOST_ORDERS)
    )
    return min(plans, key=lambda plan: cost_of(plan, census, size))


def cheapest_order(clauses: Sequence[Clause], census: Census, size: float) -> Order:
    """For clauses that write into one index: the order that suits the one with the most work."""
    plans = (planned(clause, census) for clause in clauses)
    return max(plans, key=lambda plan: cost_of(plan, census, size)).target.order
