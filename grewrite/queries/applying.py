"""Calling a transform as a query: roles, default sets, and the graph that results."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code, did_you_mean
from grewrite.base.text import counted
from grewrite.engine.definitions import signature
from grewrite.engine.program import as_written
from grewrite.engine.run import finished, initial_state
from grewrite.engine.state import State
from grewrite.engine.transform import Transform
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import UNSTATED, kind_by_edges, kind_named
from grewrite.graph.marks import LINE
from grewrite.graph.mixed import Details, FrozenDict, MixedGraph, Origin
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids, Mask, ids_of, mask_of
from grewrite.graph.results import NodeSet, Tuples
from grewrite.queries import sets
from grewrite.queries.library import builtin
from grewrite.queries.working import Working
from grewrite.syntax.tree import Input, Name, Parameter, SetExpression, every_step


class Recipe(NamedTuple):
    transform: Transform
    sets: Sequence[Mask]
    model: MixedGraph | None = None  # what it ran on, if the result's model has nodes or roles that the rules added

    def host(self, model: MixedGraph) -> Working:
        return Working(model, takes_in_selected=bool(self.transform.definition.given))

    def start(self, model: MixedGraph) -> State:
        """The state that a run begins in, for whoever wants to watch it."""
        model = self.model or model
        return initial_state(self.transform, model.edge_table, self.sets, self.host(model))


def recipe(graph: MixedGraph, transform: Transform, asked: Sequence[Ids], given: Ids | None) -> tuple[Recipe, Ids]:
    """The transform's sets, with defaults for those left out, and all that is conditioned on."""
    definition, size = transform.definition, graph.edge_table.size
    if given is not None and not definition.given:
        raise _misuse(transform, "nothing after a bar")
    if len(asked) > len(definition.parameters):
        raise _misuse(transform)
    values, conditioned = list(asked), NO_IDS
    for parameter in definition.given:
        if given is None and parameter.default:
            given = _evaluated(parameter.default, graph, transform, values, NO_IDS)
        conditioned = sets.conditioning_set(graph, NO_IDS if given is None else given)
    for parameter in definition.parameters[len(asked) :]:
        values.append(_default(parameter, graph, transform, values, conditioned))
    masks = []
    for nodes in values:
        masks.append(mask := mask_of(nodes, size))
        if len(conditioned) and np.count_nonzero(is_shared := mask.take(conditioned)):
            raise sets.overlap_error(graph, conditioned[is_shared], sets.BOTH_SIDES)
    if definition.given:
        masks.append(mask_of(conditioned, size))
    return Recipe(transform, masks), conditioned


def _default(parameter: Parameter, graph: MixedGraph, transform: Transform, earlier: list[Ids], given: Ids) -> Ids:
    """The nodes for a parameter that was left out."""
    if parameter.default:
        return _evaluated(parameter.default, graph, transform, earlier, given)
    if parameter.is_required:
        usage = f"as in `{transform.name} {parameter.name.text}`"
        raise GrewriteError(f"{code(transform.name)} needs the nodes {parameter.name.text}", help=usage)
    if len(transform.definition.parameters) > 1:
        raise _misuse(transform)
    return sets.without(sets.every_node(graph), sets.with_role(graph, "latent"), given)


def _evaluated(default: SetExpression, graph: MixedGraph, transform: Transform, earlier: list[Ids], given: Ids) -> Ids:
    names = (parameter.name.text for parameter in transform.definition.parameters)
    values = dict(zip(names, earlier, strict=False))

    def value_of(name: Name) -> Ids:
        if name.text not in values:
            raise _misuse(transform)
        return values[name.text]

    return sets.evaluate(default, graph, value_of, given)


def _misuse(transform: Transform, takes: str = "") -> GrewriteError:
    takes = takes or counted(len(transform.definition.parameters), "set")
    return GrewriteError(
        f"{code(transform.name)} takes {takes}", help=f"it is defined as `{signature(transform.definition)}`"
    )


class Verdict(NamedTuple):
    """The nodes that are in just one of the two sets which a transform says are equal."""

    against: NodeSet


def outcome_of(graph: AnyGraph, made: Recipe, conditioned: Ids) -> Any:
    """The graph that the transform returns, its nodes, its tuples or its verdict."""
    transform, working = made.transform, made.host(graph)
    state = finished(transform, initial_state(transform, graph.edge_table, made.sets, working))
    model, kept = working.model, ids_of(state.mask(transform.plan.result_nodes))
    if relation := transform.program.result_relation:
        rows = state.tuples(transform.program)
        return Tuples(as_written(relation), (tuple(map(model.nodes.__getitem__, row)) for row in rows))
    if transform.program.result_set is not None:
        nodes = NodeSet(model.node_table.named(kept))
        return Verdict(nodes) if transform.linked.form == "verdict" else nodes
    details = partial(_details, working, state.edges, kept, conditioned, bool(transform.definition.given))
    origin = Origin(model, made if model is graph else made._replace(model=graph))
    return type(graph)(model.node_table.subset(kept), state.edges, details, origin)


def _details(working: Working, edges: Edges, kept: Ids, conditioned: Ids, takes_given: bool) -> Details:
    model = working.model
    all_given = sets.union(conditioned, *map(ids_of, working.conditioned))
    conditions = takes_given or len(all_given) > 0
    found = carried(model, kept, working.outcome(edges, kept), all_given if conditions else None)
    return found._replace(facts=_facts_among(model, kept)) if model.facts else found


def apply(graph: AnyGraph, transform: Transform, asked: Sequence[Ids] = (), given: Ids | None = None) -> Any:
    """With a verdict as a bool."""
    outcome = outcome_of(graph, *recipe(graph, transform, asked, given))
    return not outcome.against if isinstance(outcome, Verdict) else outcome


def absent_facts(graph: MixedGraph, transform: Transform) -> list[str]:
    """A note for each `input` that finds nothing, while the model has facts of a like name that none reads."""
    wanted = [step.name.text for step in every_step(transform.definition.steps) if isinstance(step, Input)]
    unread = [name for name in graph.facts if name not in wanted]
    nearest = {name: did_you_mean(name, unread) for name in wanted if name not in graph.facts}
    return [f"the model has no facts {code(name)}; {advice}" for name, advice in nearest.items() if advice]


def _facts_among(model: MixedGraph, kept: Ids) -> FrozenDict[str, tuple[tuple[Label, ...], ...]]:
    labels = set(model.node_table.named(kept))
    left = {name: tuple(filter(labels.issuperset, rows)) for name, rows in model.facts.items()}
    return FrozenDict({name: rows for name, rows in left.items() if rows})


def induced(graph: AnyGraph, query: str, asked: Sequence[Ids] = (), given: Ids | None = None) -> AnyGraph:
    return apply(graph, builtin(query), asked, given)


def _numbers(model: MixedGraph, outcome: MixedGraph) -> dict[str, Any]:
    """For a result on all the nodes, with nothing conditioned on.

    The model's numbers hold in a graph that is the same, and in a causal one that only lacks some of its edges.
    """
    old, edges = model.details, outcome.edge_table
    may_differ = kind_named(outcome.kind).causal and edges.of(LINE).count == model.edge_table.of(LINE).count
    if not (may_differ or edges.count == model.edge_count) or not edges.is_part_of(model.edge_table):
        return {}
    remaining = set(outcome.edges()) if old.coefficients or old.fixed or old.equal else set()
    ties = (tuple(edge for edge in tie if edge in remaining or edge[0] == edge[2]) for tie in old.equal)
    return {
        "fixed": FrozenDict(
            {edge: value for edge, value in old.fixed.items() if edge in remaining or edge[0] == edge[2]}
        ),
        "equal": tuple(tie for tie in ties if len(tie) > 1),
        "constraints": old.constraints,
        "coefficients": FrozenDict({edge: value for edge, value in old.coefficients.items() if edge in remaining}),
        "variances": old.variances,
        "concentrations": old.concentrations,
        "has_numbers": old.has_numbers,
    }


def carried(model: MixedGraph, kept: Ids, outcome: MixedGraph, conditioned: Ids | None) -> Details:
    """The details of a result on the ascending nodes `kept`, whose edges and kind are those of `outcome`."""
    old, named = model.details, model.node_table.named
    found: dict[str, Any] = {}
    for role in model.roles:
        nodes = sets.common(sets.with_role(model, role), kept)
        found[role] = named(
            sets.without(nodes, conditioned) if role == "selected" and conditioned is not None else nodes
        )
    if old.positions:
        found["positions"] = FrozenDict({n: old.positions[n] for n in named(kept) if n in old.positions})
    given = model.given if outcome.kind == model.kind else model.context
    if conditioned is not None and len(conditioned):
        given = tuple(dict.fromkeys(given + named(np.unique(conditioned))))
    elif len(kept) == len(model.node_table):
        found |= _numbers(model, outcome)
    found.setdefault("has_numbers", outcome.edge_count > 0)  # an edge without a coefficient says so already
    kind, source, blocks = outcome.details.kind, outcome.details.source, outcome.details.blocks
    if kind in UNSTATED and not kind_named(kind).missing and kind == kind_by_edges(outcome.edge_table):
        kind = None  # it says nothing that the edges do not
    return Details(kind, source, given, blocks, **found)
