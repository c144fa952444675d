"""What kept the rules from adding a fact, or from dropping one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grewrite.engine.program import Condition, EdgeAtom, Relation, Rule, Stage
from grewrite.engine.proofs.facts import Fact, edge_fact, heads_for, marks_for
from grewrite.engine.proofs.history import Binding
from grewrite.engine.proofs.replay import StageRun
from grewrite.graph.marks import ENDS, MARKS


class Obstacle(NamedTuple):
    """A rule that could give a fact, with the first of its conditions that fails; or a rule that dropped it."""

    run: StageRun
    rule: Rule
    binding: Binding
    condition: Condition | None
    dropped_in_round: int | None = None

    @property
    def conditions_met(self) -> int:
        return self.rule.body.index(self.condition) if self.condition else len(self.rule.body)


def obstacles(runs: Sequence[StageRun], fact: Fact) -> list[Obstacle]:
    """For a fact that does not hold at the end: last stage first, and on to the facts that a `return` misses."""
    found: list[Obstacle] = []
    wanted = [fact]
    for run in reversed(runs):
        attempts = []
        for missing in wanted:
            if dropped_at := _time_of_dropping(run, missing):
                return found + _droppers(run, missing, dropped_at)
            attempts += _attempts(run, missing)
        # A symmetric head can be tried both ways round; the attempt that got further says more.
        furthest = {each.rule: each for each in sorted(attempts, key=lambda each: each.conditions_met)}
        found += [furthest[rule] for rule in run.stage.rules if rule in furthest]
        if run.returns:
            wanted = list(dict.fromkeys([fact, *(missing for each in attempts for missing in _missing_facts(each))]))
    return found


def survivals(runs: Iterable[StageRun], fact: Fact) -> list[Obstacle]:
    """For an edge of the model that is still there: why no rule dropped it."""
    attempts = (_first_failure(run, *head) for run in runs for head in heads_for(run.stage, fact, positive=False))
    return [attempt for attempt in attempts if attempt.condition]


def _time_of_dropping(run: StageRun, fact: Fact) -> int | None:
    """When the stage took the fact away for good, if it did."""
    if run.returns or run.history.holds(fact.key, fact.row, run.end):
        return None
    flips = run.history.flips_until(fact.key, fact.row, run.end)
    return flips[-1] if flips and flips[-1] > run.start else None


def _droppers(run: StageRun, fact: Fact, time: int) -> list[Obstacle]:
    heads = (*heads_for(run.stage, fact, positive=False), *_marks_on(run.stage, fact, agreeing=False))
    matches = (run.history.first_match([head], time - 1) for head in heads)
    return [Obstacle(run, *match, None, time - run.start) for match in matches if match]


def _attempts(run: StageRun, fact: Fact) -> list[Obstacle]:
    """By the rules that add the fact; and by those that would mark an edge into it, but failed."""
    adding = (_first_failure(run, *head) for head in heads_for(run.stage, fact))
    marking = (_first_failure(run, *head) for head in _marks_on(run.stage, fact, agreeing=True))
    return [*adding, *(attempt for attempt in marking if attempt.condition)]


def _marks_on(stage: Stage, edge: Fact, agreeing: bool) -> Iterator[tuple[Rule, Binding]]:
    """The rules that could give an end of the edge the mark that it has; or another."""
    if isinstance(edge.key, int):
        for (near, far), own in zip((edge.nodes[::-1], edge.nodes), ENDS[edge.key], strict=True):
            for mark in MARKS:
                if (mark == own) == agreeing:
                    yield from marks_for(stage, near, far, mark)


def _first_failure(run: StageRun, rule: Rule, binding: Binding) -> Obstacle:
    reached = binding
    for count, condition in enumerate(rule.body, 1):
        match = next(run.history.matches(rule.body[:count], binding, run.last_reading), None)
        if match is None:
            return Obstacle(run, rule, reached, condition)
        reached = match
    return Obstacle(run, rule, reached, None)


def _missing_facts(obstacle: Obstacle) -> list[Fact]:
    """Those that would meet the failing condition, if it asks for a fact and says which."""
    atom = obstacle.condition
    if not (isinstance(atom, EdgeAtom | Relation) and atom.positive):
        return []
    if any(term not in obstacle.binding for term in atom.terms):
        return []
    nodes = tuple(obstacle.binding[term] for term in atom.terms)
    if isinstance(atom, Relation):
        return [Fact(atom.name, nodes)]
    return [edge_fact(nodes[0], letter, nodes[1]) for letter in sorted(atom.letters)]
