"""The errors of a stage that goes round for ever, marks what it cannot, or derives too much."""

from collections.abc import Callable

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, LimitError, code, listed
from grewrite.engine.joins import marking
from grewrite.engine.joins.clauses import Predicate
from grewrite.engine.joins.passes import Pass
from grewrite.engine.joins.relations import Relations
from grewrite.engine.joins.running import Fault, Oscillation
from grewrite.engine.joins.scheduling import Batch, stage_clauses
from grewrite.engine.joins.store import OutOfMemory
from grewrite.engine.program import MarkingError, Rule, Stage
from grewrite.graph.marks import Letters


def never_settles(stage: Stage, oscillation: Oscillation) -> GrewriteError:
    rules = [rule for rule in stage.rules if rule in oscillation.rules] or stage.rules
    return GrewriteError(
        f"the {stage.title} never settles: it returns to the same state every {oscillation.period} rounds, "
        f"through {listed(dict.fromkeys(rule.name for rule in rules), 20)}",
        rules[0].span,
        "use `once` for a single round, or add a condition that a rule's own effect makes false",
    )


def _pairs_of(relations: Relations, predicate: Predicate) -> set[tuple[int, int]]:
    return set(zip(*(column.tolist() for column in relations.columns(predicate)), strict=True))


def marking_error(
    relations: Relations, stage: Stage, present: Letters, fault: Fault, label: Callable[[int], object]
) -> MarkingError:
    """The store is as the round began. Each rule runs again alone, to see if it marks the first faulty end."""
    ends = _pairs_of(relations, fault.predicate)
    if fault.predicate != marking.TWO_MARKS:
        ends |= {(j, i) for i, j in ends}
    relations.abandon()
    marked: dict[tuple[int, int], list[Rule]] = {}
    for number, clause in enumerate(stage_clauses(stage, present, False)[0]):
        if clause.rule and marking.is_mark(clause.head.predicate):
            head = clause.head.aside(f"marked by clause {number}")
            Batch([Pass([clause._replace(head=head)], [], [head.predicate])], stage).run(relations)
            for end in ends & _pairs_of(relations, head.predicate):
                marked.setdefault(end, []).append(clause.rule)
    rules = marked[min(marked)]
    names = listed(dict.fromkeys(rule.name for rule in rules))
    near, far = (code(label(node)) for node in min(marked))
    if fault.predicate == marking.TWO_MARKS:
        return MarkingError(
            f"the end at {far} of its edge with {near} gets two different marks in one round, from {names}",
            rules[0].span,
            "add a condition that keeps them apart, or put them in different steps",
        )
    return MarkingError(
        f"{names} cannot mark the edge between {near} and {far}: the pair has {fault.predicate.role}",
        rules[0].span,
        "mark only a pair that has one edge; `drop` the others, or add the edge itself",
    )


def too_large(stage: Stage, failure: OutOfMemory) -> LimitError:
    subject = f"rule {code(failure.rule.name)}" if failure.rule else f"the {stage.title}"
    span = (failure.rule or stage).span
    if failure.projected > limits.MEMORY.value:
        return limits.MEMORY.refusal(failure.projected, f"{subject} derives too much: its facts would take about", span)
    return LimitError(
        f"{subject} derives too much: its facts fill the limit of {limits.MEMORY.value // limits.MEGABYTE:,} MB",
        span,
        "add a condition that narrows it, or raise the environment variable GREWRITE_MAX_MEMORY_MB",
    )
