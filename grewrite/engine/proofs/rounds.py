"""A transform run round by round, as the language defines it: what each rule did, and what it could not do."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from grewrite.engine.joins.clauses import End, Literal, NewEdge, heads_of, is_symmetric
from grewrite.engine.joins.join import Join
from grewrite.engine.planner import make_plan
from grewrite.engine.program import (
    Condition,
    Differ,
    Edge,
    Effect,
    Keep,
    Member,
    Program,
    Relation,
    Repeat,
    Rule,
    Stage,
    Step,
)
from grewrite.engine.proofs.facts import Fact, edge_fact, heads_for, letters_between, marks_for
from grewrite.engine.proofs.history import Binding, History, Row
from grewrite.engine.repeating import unrolled
from grewrite.engine.state import State
from grewrite.engine.transform import Transform
from grewrite.graph.marks import ENDS, LETTERS, MARKS


def _stages_run(program: Program, state: State) -> Iterator[tuple[History, int, Stage]]:
    for operation in unrolled(make_plan(program, joins_only=True).operations, state):
        if isinstance(operation, Join):
            history = History(operation, state)
            yield from ((history, n, stage) for n, stage in enumerate(operation.stages) if stage.written)
        else:
            operation.run(state)


def _returns(history: History, number: int) -> bool:
    return history.join.into_new_graph and number + 1 == len(history.join.stages)


class Change(NamedTuple):
    round: int
    rule: Rule
    added: list[Fact]
    dropped: list[Fact]


class StageRecord(NamedTuple):
    stage: Stage
    changes: list[Change]
    idle: list[Rule]  # never matched
    redundant: list[Rule]  # matched, but changed nothing


def _heads(rule: Rule, into_new_graph: bool = False) -> list[Literal]:
    return [head for effect in rule.head for head in heads_of(effect, into_new_graph)]


def _shadow(stage: Stage, rule: Rule, number: int) -> Relation:
    """A relation that holds just where one effect of one rule is at work."""
    effect = _heads(rule)[number]
    return Relation(f"{stage.position} {rule.span.start} {number}#", effect.terms, True, rule.span)


def _is_shadow(effect: Effect) -> bool:
    return isinstance(effect, Relation) and effect.name.endswith("#")


def _with_shadows(step: Step) -> Step:
    if isinstance(step, Repeat):
        return step._replace(steps=tuple(map(_with_shadows, step.steps)))
    stage = step.stage if isinstance(step, Keep) else step
    if not isinstance(stage, Stage):
        return step
    extra = []
    for rule in stage.rules:
        for shadow in (_shadow(stage, rule, number) for number in range(len(_heads(rule)))):
            body = rule.body
            if isinstance(step, Keep):  # only what the result keeps is worth showing
                kept = (Member(step.nodes, (term,), rule.span) for term in shadow.terms)
                body = (*body, *kept, Differ(shadow.terms, rule.span))
            extra.append(rule._replace(body=body, head=(shadow,)))
            if stage.drops:  # a match can then lapse, and its shadow must go with it
                extra.append(rule._replace(body=(shadow,), head=(shadow._replace(positive=False),)))
    stage = stage._replace(rules=(*stage.rules, *extra))
    return step._replace(stage=stage) if isinstance(step, Keep) else stage


def _effects(history: History, head: Literal, row: Row) -> Iterator[tuple[int, Fact, bool]]:
    """The changes that the head could have made for these nodes: when, to what, and whether it was added."""
    key = head.predicate.key
    if isinstance(key, End):
        yield from _markings(history, key.mark, *row[:2])
        return
    nodes = tuple(sorted(row[:2])) if is_symmetric(key) else row[: len(head.terms)]
    for time in history.flips.get(key, {}).get(row, ()):
        if history.holds(key, row, time) == head.positive:
            yield time, Fact(key.letter if isinstance(key, NewEdge) else key, nodes), head.positive


def _markings(history: History, mark: str, near: int, far: int) -> Iterator[tuple[int, Fact, bool]]:
    """An edge with another mark at `far` goes, and one with this mark comes."""
    for letter in LETTERS:
        fact, has_mark = edge_fact(near, letter, far), ENDS[letter][1] == mark
        for time in history.flips.get(fact.key, {}).get(fact.row, ()):
            had_another = any(ENDS[old][1] != mark for old in letters_between(history, near, far, time - 1))
            if had_another and history.holds(fact.key, fact.row, time) == has_mark:
                yield time, fact, has_mark


def record(transform: Transform, state: State) -> Iterator[StageRecord]:
    """A fact that two rules derive in the same round counts for both."""
    program = transform.program
    shadowed = program._replace(steps=tuple(map(_with_shadows, program.steps)))
    for history, number, stage in _stages_run(shadowed, state):
        start, end = history.end_of(number - 1), history.end_of(number)
        rules = [rule for rule in stage.rules if rule.head and not _is_shadow(rule.head[0])]
        changes: dict[tuple[int, int], tuple[dict[Fact, None], dict[Fact, None]]] = defaultdict(lambda: ({}, {}))
        for position, rule in enumerate(rules):
            for place, head in enumerate(_heads(rule, _returns(history, number))):
                shadow = _shadow(stage, rule, place).name
                for row in history.flips.get(shadow, ()):
                    for time, fact, is_added in _effects(history, head, row):
                        if start < time <= end and history.holds(shadow, row, time):
                            changes[time - start, position][not is_added][fact] = None
        busy = {position for _, position in changes}
        quiet = [rule for position, rule in enumerate(rules) if position not in busy]
        matched = [rule for rule in quiet if _shadow(stage, rule, 0).name in history.flips]
        listed = [
            Change(time, rules[position], *(sorted(facts, key=lambda fact: fact.nodes) for facts in both))
            for (time, position), both in sorted(changes.items())
        ]
        yield StageRecord(stage, listed, [rule for rule in quiet if rule not in matched], matched)


class Obstacle(NamedTuple):
    """A rule that could give an edge, with the first of its conditions that fails; or a rule that dropped it."""

    stage: Stage
    rule: Rule
    binding: Binding
    condition: Condition | None
    dropped_in_round: int | None = None


def obstacles(transform: Transform, state: State, fact: Fact) -> list[Obstacle]:
    """For an edge that is not in the result: last stage first, and on to the facts that a `return` misses."""
    found: list[Obstacle] = []
    wanted = [fact]
    for history, number, stage in reversed(list(_stages_run(transform.program, state))):
        start, end = history.end_of(number - 1), history.end_of(number)
        here = []
        for edge in wanted:
            flips = [] if _returns(history, number) else history.flips_until(edge.key, edge.row, end)
            if flips and flips[-1] > start and not history.holds(edge.key, edge.row, end):
                return found + [
                    Obstacle(stage, rule, match, None, flips[-1] - start)
                    for rule, binding in (*heads_for(stage, edge, positive=False), *_marks_on(stage, edge, False))
                    if (match := next(history.matches(rule.body, binding, flips[-1] - 1), None)) is not None
                ]
            time = start if stage.once else end
            here += [_first_failure(history, stage, rule, binding, time) for rule, binding in heads_for(stage, edge)]
            unmarked = (_first_failure(history, stage, *head, time) for head in _marks_on(stage, edge, True))
            here += [obstacle for obstacle in unmarked if obstacle.condition]
        # A symmetric head can be tried both ways round; the attempt that got further says more.
        furthest = {
            o.rule: o for o in sorted(here, key=lambda o: o.rule.body.index(o.condition) if o.condition else 99)
        }
        found += [furthest[rule] for rule in stage.rules if rule in furthest]
        if _returns(history, number):
            wanted = list(dict.fromkeys([fact, *(missing for each in here for missing in _missing_facts(each))]))
    return found


def _marks_on(stage: Stage, edge: Fact, agreeing: bool) -> Iterator[tuple[Rule, Binding]]:
    """The rules that could give an end of the edge the mark that it has; or another."""
    if isinstance(edge.key, int):
        for pair, own in zip((edge.nodes[::-1], edge.nodes), ENDS[edge.key], strict=True):
            for mark in (mark for mark in MARKS if (mark == own) == agreeing):
                yield from marks_for(stage, pair[0], pair[1], mark)


def survivals(transform: Transform, state: State, fact: Fact) -> list[Obstacle]:
    """For an edge of the model that is still there: why no rule dropped it."""
    found = []
    for history, number, stage in _stages_run(transform.program, state):
        time = history.end_of(number - stage.once)
        found += [_first_failure(history, stage, *head, time) for head in heads_for(stage, fact, positive=False)]
    return [obstacle for obstacle in found if obstacle.condition]


def _first_failure(history: History, stage: Stage, rule: Rule, binding: Binding, time: int) -> Obstacle:
    reached = binding
    for count in range(1, len(rule.body) + 1):
        match = next(history.matches(rule.body[:count], binding, time), None)
        if match is None:
            return Obstacle(stage, rule, reached, rule.body[count - 1])
        reached = match
    return Obstacle(stage, rule, reached, None)


def _missing_facts(obstacle: Obstacle) -> list[Fact]:
    atom = obstacle.condition
    if not (isinstance(atom, Edge | Relation) and atom.positive and set(atom.terms) <= obstacle.binding.keys()):
        return []
    nodes = tuple(obstacle.binding[term] for term in atom.terms)
    if isinstance(atom, Relation):
        return [Fact(atom.name, nodes)]
    return [edge_fact(nodes[0], letter, nodes[1]) for letter in sorted(atom.letters)]
