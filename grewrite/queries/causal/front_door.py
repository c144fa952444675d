"""The front-door criterion. Its three conditions are in rules/identification.rules."""

from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.graph.results import names_text
from grewrite.queries import reading, sets
from grewrite.queries.causal.effect import Effect


def effect_for(graph: MixedGraph, query: str, x: Ids | None, y: Ids | None) -> Effect:
    return Effect(reading.for_rules(graph, "_identifiable", query), query, x, y)


def minimal_set(graph: MixedGraph, x: Ids, y: Ids) -> Ids | None:
    unconfounded = sets.without(sets.observed(graph), x, y, sets.searched(graph, "_confounded_with", x))
    greatest = sets.searched(graph, "_shielded", x, y, unconfounded)
    if len(sets.searched(graph, "_bypassed", x, y, greatest)):
        return None
    return sets.searched(graph, "_least_front_door", x, y, greatest)


def objection(effect: Effect, given: Ids) -> str | None:
    """The first condition that the set fails."""
    graph, x, y = effect.graph, effect.x, effect.y
    sets.require_disjoint(graph, [x, y], given)

    def first(nodes: Ids) -> str:
        return names_text(effect.named(nodes)[:1])

    if len(hidden := sets.common(given, effect.latent)):
        return f"{first(hidden)} is latent"
    if len(reached := sets.searched(graph, "_bypassed", x, y, given)):
        return f"a directed path leads from {effect.names(x)} to {first(reached)} without it"
    if len(confounded := sets.common(given, sets.searched(graph, "_confounded_with", x))):
        return f"a back-door path from {effect.names(x)} to {first(confounded)} is open"
    if len(exposed := sets.without(given, sets.searched(graph, "_shielded", x, y, given))):
        return f"{effect.names(x)} leaves a back-door path from {first(exposed)} to {effect.names(y)} open"
    return None
