"""`trace`, which shows what each rule did, and `plan`, which shows how the engine will run the rules."""

from collections.abc import Iterator, Sequence
from typing import Any

from grewrite.base.errors import listed
from grewrite.base.text import counted, printable
from grewrite.engine.planner import Choice
from grewrite.engine.proofs import tracing
from grewrite.engine.transform import Transform
from grewrite.explain.wording import fact_text, nodes_of
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.graph.results import Report
from grewrite.queries.applying import Recipe, recipe


class Trace(Report):
    """`stages` is a list of {"stage", "changes", "never_fired", "changed_nothing"}, as in JSON."""

    def __init__(self, graph: MixedGraph, recipe: Recipe) -> None:
        state = recipe.start(graph)
        records = list(tracing.record(recipe.transform, state))
        labels = nodes_of(state).labels
        self.stages: list[dict[str, Any]] = [
            {
                "stage": stage.title,
                "changes": [
                    {
                        "round": change.round,
                        "rule": change.rule.name,
                        "added": [fact_text(fact, labels) for fact in change.added],
                        "dropped": [fact_text(fact, labels) for fact in change.dropped],
                    }
                    for change in changes
                ],
                "never_fired": [rule.name for rule in idle],
                "changed_nothing": [rule.name for rule in redundant],
            }
            for stage, changes, idle, redundant in records
        ]

    def lines(self) -> Iterator[str]:
        if not self.stages:
            yield "this transform has no rules"
        for stage in self.stages:
            last_round = max((change["round"] for change in stage["changes"]), default=0)
            yield f"{printable(stage['stage'])}: {counted(last_round, 'round')}"
            for change in stage["changes"]:
                for verb in ("added", "dropped"):
                    if facts := change[verb]:
                        rule = printable(change["rule"])
                        yield f"  round {change['round']}: {rule} {verb} {len(facts):,}: {', '.join(facts)}"
            for key, words in (("never_fired", "never fired"), ("changed_nothing", "matched, but changed nothing")):
                if stage[key]:
                    yield f"  {words}: {printable(', '.join(stage[key]))}"

    def data(self) -> dict[str, Any]:
        return {"value": self.stages}


def trace_of(graph: MixedGraph, transform: Transform, asked: Sequence[Ids], given: Ids | None) -> Trace:
    return Trace(graph, recipe(graph, transform, asked, given)[0])


_OPERATORS = {
    "walk": "a search along the model's edges, with no closure built",
    "spread": "sets grow along edges",
    "joins": "rows of the edge matrix are joined",
}


class PlanReport(Report):
    """`stages` is a list of {"stage", "operator", "obstacles"}, as in JSON."""

    def __init__(self, transforms: Sequence[Transform]) -> None:
        choices = [choice for transform in transforms for choice in transform.plan.choices]
        self.stages = list(map(_entry, choices))

    def lines(self) -> Iterator[str]:
        if not self.stages:
            yield "this transform has no rules"
        for stage in self.stages:
            yield f"{printable(stage['stage'])}: {stage['operator']} ({_OPERATORS[stage['operator']]})"
            for obstacle in stage["obstacles"]:
                subject = listed(obstacle["rules"], 20) or "it"
                yield printable(f"  no walk: {subject} {obstacle['reason']}")

    def data(self) -> dict[str, Any]:
        return {"value": self.stages}


def _entry(choice: Choice) -> dict[str, Any]:
    obstacles = [
        {"rules": [rule.name for rule in misfit.rules], "reason": misfit.reason} for misfit in choice.obstacles
    ]
    return {"stage": choice.stage.title, "operator": choice.operator, "obstacles": obstacles}
