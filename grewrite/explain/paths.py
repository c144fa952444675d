"""Why two sets are connected or separated, and why a set is or is not valid for adjustment."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from grewrite.base.text import spelled
from grewrite.engine.asking import Route
from grewrite.engine.proofs.facts import edge_fact
from grewrite.engine.proofs.prover import proof_of
from grewrite.engine.walks.probe import APART, request
from grewrite.explain.explanation import Explanation
from grewrite.explain.proof import Proof
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW, DASHED, SPELLING, has_head_far, has_head_near
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, Ids, mask_of
from grewrite.graph.results import Independence, names_text
from grewrite.queries import reading, sets
from grewrite.queries.applying import Recipe
from grewrite.queries.causal.adjustment import Adjustment
from grewrite.queries.library import builtin
from grewrite.queries.separation import verdicts
from grewrite.queries.separation.separators import for_separators

_MEMBERS = {"extension": "DAGs", "mags": "MAGs"}


def _note_on_members(kind: str) -> list[str]:
    """For a path in one member of the class that a graph of this kind stands for."""
    members = _MEMBERS.get(kind_named(kind).criterion)
    if not members:
        return []
    return [f"the path is in one of the equivalent {members}; each of the others has such a path too"]


def _why_open(walk: Route, at: int, conditioned: set[int], labels: Sequence[Label]) -> str:
    """A walk passes a collider by going down to a conditioned descendant and back. That detour is the reason."""
    nodes, letters = walk
    turn = at
    while nodes[turn] not in conditioned and letters[turn] == ARROW:
        turn += 1
    descent = " -> ".join(spelled(labels[below]) for below in nodes[at : turn + 1])
    if nodes[turn] not in conditioned:
        return f"it leads to a full line: {descent}"
    return "it is conditioned on" if turn == at else f"its descendant is conditioned on: {descent}"


def open_path(graph: MixedGraph, walk: Route, given: Ids) -> tuple[list[Label], list[str]]:
    """The path within an open walk, and the reason that each collider on it is open."""
    nodes, letters = walk
    conditioned = set(given.tolist())
    last_visit = {node: at for at, node in enumerate(nodes)}
    path: list[Label] = []
    reasons: list[str] = []
    at = 0
    arrived_by_head = False
    while True:
        label = graph.nodes[nodes[at]]
        path.append(label)
        leaves = last_visit[nodes[at]]
        if leaves == len(letters):
            return path, reasons
        if arrived_by_head and has_head_near(letters[leaves]):
            reason = _why_open(walk, at, conditioned, graph.nodes)
            reasons.append(f"the collider {spelled(label)} is open because {reason}")
        path.append(SPELLING[letters[leaves]])
        arrived_by_head = has_head_far(letters[leaves])
        at = leaves + 1


def blockers(graph: MixedGraph, a: Ids, b: Ids, given: Ids) -> tuple[Sequence[Label], str]:
    """A minimal part of the given nodes that still separates, and what it does."""
    needs_none = not len(given) or verdicts.prober(graph, "why").ask(request(a, b, NO_IDS)) == APART
    found = NO_IDS if needs_none else sets.searched(for_separators(graph, "why"), "_blockers", a, b, given)
    labels = graph.node_table.named(found)
    if not labels:
        return labels, "no conditioning is needed: any path between them has a collider that is closed"
    reason = f"blocked by {names_text(labels)}: every path has a non-collider there, or a collider that is closed"
    return labels, reason


def why_separated(graph: MixedGraph, a: Ids, b: Ids, given: Ids) -> Explanation:
    prober = verdicts.prober(graph, "why")
    given = sets.conditioning_set(graph, given)
    named = graph.node_table.named
    statement = Independence(named(a), named(b), named(given))
    walk = prober.shortest_walk(request(a, b, given))
    if not walk:
        sets.require_disjoint(graph, [a, b], given)
        labels, reason = blockers(graph, a, b, given)
        return Explanation(True, lambda: f"true: {statement}", [reason], independence=statement, blockers=labels)
    readable = reading.for_independence(graph, "why")
    path, reasons = open_path(readable, walk, given)
    if readable is not graph:
        reasons += _note_on_members(graph.kind)
    if graph.kind == "cyclic":
        reasons.append("the path is in the acyclification, where an edge into a cycle goes to each of its nodes")

    def prove() -> Proof:
        masks = [mask_of(nodes, len(graph.node_table)) for nodes in (np.concatenate((a, b)), given)]
        fact = edge_fact(walk[0][0], DASHED, walk[0][-1])
        recipe = Recipe(builtin("cov"), masks)
        return Proof(proof_of(recipe.transform, partial(recipe.start, graph), fact), graph.nodes)

    return Explanation(False, lambda: f"false: the model does not imply {statement}", reasons, path=path, prove=prove)


def why_adjust(effect: Adjustment, given: Ids) -> Explanation:
    if effect.is_valid(given):
        spared = "that descends from the outcome" if effect.is_direct else "on or below a causal one"
        blocked = "every path but the arrow itself" if effect.is_direct else "every non-causal path"
        reasons = [f"it blocks {blocked}, and has no node {spared}", *effect.notes()]
        return Explanation(True, f"true: {effect.verdict(given, True)}", reasons)
    headline = f"false: {effect.verdict(given, False)}"
    conditioned = effect.with_required(given)
    if objections := effect.objections(conditioned):
        return Explanation(False, headline, objections)
    prober, question = effect.open_path_question(conditioned, effect.causal)
    walk = prober.shortest_walk(question)
    assert walk
    path, reasons = open_path(effect.graph, walk, conditioned)
    wanted = "the arrow itself" if effect.is_direct else "causal"
    reasons.append(f"this path is not {wanted}, so it biases the estimate")
    if effect.is_of_a_class:
        reasons += _note_on_members(effect.model.kind)
    return Explanation(False, headline, reasons, path=path)
