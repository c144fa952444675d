"""`show`, `dsep` and every transform."""

import numpy as np

from grewrite.base.errors import listed
from grewrite.base.text import spelled
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.results import Independence, NodeSet, names_text
from grewrite.queries import sets
from grewrite.queries.applying import Verdict, absent_facts, outcome_of, recipe
from grewrite.script.answers import Answer
from grewrite.script.request import Request
from grewrite.script.workspace import Run
from grewrite.syntax import tree


def show(request: Request) -> Answer:
    workspace = request.workspace
    arguments = request.arguments
    if not arguments:
        return Answer(request.graph)
    name = arguments[0]
    if len(arguments) == 1 and isinstance(name, tree.Name) and name.text not in request.graph.node_table.by_name:
        if name.text in workspace.values:
            return Answer(workspace.values[name.text])
        if name.text in workspace.models and name.text not in workspace.sets:
            return Answer(workspace.model(name))
    nodes = np.sort(workspace.nodes(tree.Union(arguments, request.call.span)))
    return Answer(NodeSet(request.graph.node_table.named(nodes)))


def transform(request: Request) -> Answer:
    assert request.query.transform
    made, conditioned = recipe(request.graph, request.query.transform, request.sets, request.given)
    outcome = outcome_of(request.graph, made, conditioned)
    if not isinstance(outcome, MixedGraph):
        request.workspace.last_run = Run(request.graph, made)
    notes = absent_facts(request.graph, request.query.transform)
    if not isinstance(outcome, Verdict):
        return Answer(outcome, notes=notes)
    name = spelled(request.name)
    if not outcome.against:
        return Answer(True, f"{name} holds", notes=notes)
    extra = {"nodes": list(map(str, outcome.against))}
    return Answer(False, f"{name} fails at {listed(outcome.against)}", extra, notes=notes)


def dsep(request: Request) -> Answer:
    from grewrite.queries.separation.verdicts import separated

    graph = request.graph
    named = graph.node_table.named
    a, b = request.sets
    value = separated(graph, a, b, request.given_or_empty)
    given = tuple(dict.fromkeys(named(sets.conditioning_set(graph, request.given_or_empty)) + graph.context))
    caption = f"{'' if value else 'the model does not imply '}{Independence(named(a), named(b), given)}"
    if selected := graph.details.selected:
        caption += f" (selected: {names_text(selected)})"
    return Answer(value, caption, {"given": list(map(str, given))} if selected or graph.context else None)
