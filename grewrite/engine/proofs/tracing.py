"""What each rule did in each round.

A history says only which facts changed. So each effect of each rule is given a *shadow*: a further relation, which
holds just where that effect is at work. A change counts for the rule if its shadow held at the time.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from grewrite.engine.joins.clauses import End, Literal, NewEdge, heads_of, is_symmetric
from grewrite.engine.program import Differ, Effect, Keep, Member, Relation, Repeat, Rule, Stage, Step
from grewrite.engine.proofs.facts import Fact, edge_fact, letters_between
from grewrite.engine.proofs.history import History, Row
from grewrite.engine.proofs.replay import StageRun, stage_runs
from grewrite.engine.state import State
from grewrite.engine.transform import Transform
from grewrite.graph.marks import ENDS, LETTERS

_SHADOW_ENDING = "#"  # the names of other relations end in a number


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


class _Flip(NamedTuple):
    time: int
    fact: Fact
    is_added: bool


def record(transform: Transform, state: State) -> Iterator[StageRecord]:
    """A fact that two rules derive in the same round counts for both."""
    program = transform.program
    shadowed = program._replace(steps=tuple(map(_with_shadows, program.steps)))
    return map(_record_of, stage_runs(shadowed, state))


def _heads(rule: Rule, into_new_graph: bool = False) -> list[Literal]:
    return [head for effect in rule.head for head in heads_of(effect, into_new_graph)]


def _shadows(stage: Stage, rule: Rule) -> list[Relation]:
    """One for each of its heads."""
    return [
        Relation(f"{stage.position} {rule.span.start} {number}{_SHADOW_ENDING}", head.terms, True, rule.span)
        for number, head in enumerate(_heads(rule))
    ]


def _is_shadow(effect: Effect) -> bool:
    return isinstance(effect, Relation) and effect.name.endswith(_SHADOW_ENDING)


def _with_shadows(step: Step) -> Step:
    if isinstance(step, Repeat):
        return step._replace(steps=tuple(map(_with_shadows, step.steps)))
    stage = step.stage if isinstance(step, Keep) else step
    if not isinstance(stage, Stage):
        return step
    extra = []
    for rule in stage.rules:
        for shadow in _shadows(stage, rule):
            body = rule.body
            if isinstance(step, Keep):  # only what the result keeps is worth showing
                kept = (Member(step.nodes, (term,), rule.span) for term in shadow.terms)
                body = (*body, *kept, Differ(shadow.terms, rule.span))
            extra.append(rule._replace(body=body, head=(shadow,)))
            if stage.drops:  # a match can then lapse, and its shadow must go with it
                extra.append(rule._replace(body=(shadow,), head=(shadow._replace(positive=False),)))
    stage = stage._replace(rules=(*stage.rules, *extra))
    return step._replace(stage=stage) if isinstance(step, Keep) else stage


def _record_of(run: StageRun) -> StageRecord:
    found = StageRecord(run.stage, [], [], [])
    for rule in run.stage.rules:
        if not rule.head or _is_shadow(rule.head[0]):
            continue
        if changes := _changes_by(rule, run):
            found.changes.extend(changes)
        elif _shadows(run.stage, rule)[0].name in run.history.flips:
            found.redundant.append(rule)
        else:
            found.idle.append(rule)
    found.changes.sort(key=lambda change: change.round)
    return found


def _changes_by(rule: Rule, run: StageRun) -> list[Change]:
    history = run.history
    by_round: dict[int, list[_Flip]] = defaultdict(list)
    for head, shadow in zip(_heads(rule, run.returns), _shadows(run.stage, rule), strict=True):
        for row in history.flips.get(shadow.name, ()):
            for flip in _possible_flips(history, head, row):
                if run.start < flip.time <= run.end and history.holds(shadow.name, row, flip.time):
                    by_round[flip.time - run.start].append(flip)
    return [
        Change(number, rule, _facts(flips, added=True), _facts(flips, added=False))
        for number, flips in by_round.items()
    ]


def _facts(flips: Iterable[_Flip], added: bool) -> list[Fact]:
    distinct = dict.fromkeys(flip.fact for flip in flips if flip.is_added == added)
    return sorted(distinct, key=lambda fact: fact.nodes)


def _possible_flips(history: History, head: Literal, row: Row) -> Iterator[_Flip]:
    """The changes that the head could have made for these nodes."""
    key = head.predicate.key
    if isinstance(key, End):
        yield from _markings(history, key.mark, *row[:2])
        return
    nodes = tuple(sorted(row[:2])) if is_symmetric(key) else row[: len(head.terms)]
    for time in history.flips.get(key, {}).get(row, ()):
        if history.holds(key, row, time) == head.positive:
            yield _Flip(time, Fact(key.letter if isinstance(key, NewEdge) else key, nodes), head.positive)


def _markings(history: History, mark: str, near: int, far: int) -> Iterator[_Flip]:
    """An edge with another mark at `far` goes, and one with this mark comes."""
    for letter in LETTERS:
        fact = edge_fact(near, letter, far)
        has_mark = ENDS[letter][1] == mark
        for time in history.flips.get(fact.key, {}).get(fact.row, ()):
            had_another = any(ENDS[old][1] != mark for old in letters_between(history, near, far, time - 1))
            if had_another and history.holds(fact.key, fact.row, time) == has_mark:
                yield _Flip(time, fact, has_mark)
