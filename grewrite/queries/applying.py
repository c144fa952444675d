"""Calling a transform as a query: roles, default sets, and the graph that results."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.base.text import counted
from grewrite.engine.check import signature
from grewrite.engine.run import run
from grewrite.engine.transform import Transform
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import UNSTATED, misfit_mark
from grewrite.graph.mixed import ROLES, Details, FrozenDict, MixedGraph, Origin
from grewrite.graph.pairs import NO_IDS, Ids, Mask, ids_of, mask_of
from grewrite.graph.results import NodeSet
from grewrite.queries import sets
from grewrite.queries.library import PUBLIC


class Recipe(NamedTuple):
    transform: Transform
    sets: Sequence[Mask]


def recipe(graph: MixedGraph, transform: Transform, asked: Sequence[Ids], given: Ids | None) -> tuple[Recipe, Ids]:
    """The transform's sets, with defaults for those left out, and all that is conditioned on."""
    definition, size = transform.definition, len(graph.node_table)
    if len(asked) > len(definition.parameters) or (given is not None and not definition.given):
        raise _misuse(transform, "nothing after a bar" if given is not None and not definition.given else "")
    values = {parameter.name.text: nodes for parameter, nodes in zip(definition.parameters, asked, strict=False)}

    def default(parameter: Any, excluded: Ids) -> Ids:
        def earlier(name: Any) -> Ids:
            if name.text not in values:
                raise _misuse(transform)
            return values[name.text]

        return sets.evaluate(parameter.default, graph, earlier, excluded)

    conditioned = NO_IDS
    for parameter in definition.given:
        stated = given if given is not None else default(parameter, NO_IDS) if parameter.default else NO_IDS
        conditioned = sets.conditioning_set(graph, stated)
    for parameter in definition.parameters[len(asked) :]:
        if parameter.default:
            values[parameter.name.text] = default(parameter, conditioned)
        elif len(definition.parameters) == 1:
            hidden = sets.with_role(graph, "latent")
            values[parameter.name.text] = sets.without(sets.every_node(graph), hidden, conditioned)
        else:
            raise _misuse(transform)
    masks = [mask_of(nodes, size) for nodes in values.values()]
    for mask in masks if len(conditioned) else ():
        if np.count_nonzero(mask[conditioned]):
            raise sets.overlap_error(graph, conditioned[mask[conditioned]], sets.BOTH_SIDES)
    return Recipe(transform, masks + [mask_of(conditioned, size) for _ in definition.given]), conditioned


def _misuse(transform: Transform, takes: str = "") -> GrewriteError:
    takes = takes or counted(len(transform.definition.parameters), "set")
    return GrewriteError(
        f"{code(transform.name)} takes {takes}", help=f"it is defined as `{signature(transform.definition)}`"
    )


def apply(graph: AnyGraph, transform: Transform, asked: Sequence[Ids] = (), given: Ids | None = None) -> AnyGraph:
    made, conditioned = recipe(graph, transform, asked, given)
    kept, edges = run(transform, graph.edge_table, made.sets)
    kind = None if transform.kind and misfit_mark(transform.kind, edges) else transform.kind
    if kind in (None, *UNSTATED) and transform.name not in PUBLIC:
        kind = "derived"  # nothing vouches that it is a DAG, or even acyclic
    return result(graph, kept, edges, kind, conditioned if transform.definition.given else None, made)


def apply_any(graph: AnyGraph, transform: Transform, asked: Sequence[Ids], given: Ids | None) -> AnyGraph | NodeSet:
    """A user's transform may return nodes."""
    if transform.program.result_set is None:
        return apply(graph, transform, asked, given)
    made, _ = recipe(graph, transform, asked, given)
    return NodeSet(graph.node_table.named(run(transform, graph.edge_table, made.sets)[0]))


def result(
    graph: AnyGraph, kept: Ids, edges: Edges, kind: str | None, conditioned: Ids | None, made: Recipe | None = None
) -> AnyGraph:
    """A graph on the ascending nodes `kept`, which keep their roles and positions."""
    nodes, old = graph.node_table.subset(kept), graph.details
    carried: dict[str, Any] = {}
    for role in ROLES:
        if getattr(old, role) and (role != "selected" or conditioned is None):
            carried[role] = graph.node_table.named(sets.common(sets.with_role(graph, role), kept))
    if old.positions:
        carried["positions"] = FrozenDict({n: old.positions[n] for n in nodes.labels if n in old.positions})
    given = graph.context
    if conditioned is not None and len(conditioned):
        given += graph.node_table.named(ids_of(mask_of(conditioned, len(graph.node_table))))
    details = Details(kind, given, **carried)
    return type(graph)(nodes, edges, details, Origin(graph, made))
