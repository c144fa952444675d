"""Why two sets are connected or separated, and why a set is or is not valid for adjustment."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from grewrite.base.text import spelled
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


def open_path(graph: MixedGraph, walk: tuple[list[int], list[int]], given: Ids) -> tuple[list[Label], list[str]]:
    """The path within an open walk, and the reason that each collider on it is open.

    A walk passes a collider by going down to a conditioned descendant and back. That detour is the reason.
    """
    (nodes, letters), labels, conditioned = walk, graph.nodes, set(given.tolist())
    last_visit = {node: at for at, node in enumerate(nodes)}
    path: list[Label] = []
    reasons, at, arrived_by_head = list[str](), 0, False
    while True:
        node, leaves = nodes[at], last_visit[nodes[at]]
        path.append(labels[node])
        if leaves == len(letters):
            return path, reasons
        if arrived_by_head and has_head_near(letters[leaves]):
            turn = at
            while nodes[turn] not in conditioned and letters[turn] == ARROW:
                turn += 1
            descent = " -> ".join(spelled(labels[below]) for below in nodes[at : turn + 1])
            reason = "it is conditioned on" if turn == at else f"its descendant is conditioned on: {descent}"
            reason = reason if nodes[turn] in conditioned else f"it leads to a full line: {descent}"
            reasons.append(f"the collider {spelled(labels[node])} is open because {reason}")
        path.append(SPELLING[letters[leaves]])
        at, arrived_by_head = leaves + 1, has_head_far(letters[leaves])


def blockers(graph: MixedGraph, a: Ids, b: Ids, given: Ids) -> tuple[Sequence[Label], str]:
    """A minimal part of the given nodes that still separates, and what it does."""
    needs_none = not len(given) or verdicts.prober(graph, "why").ask(request(a, b, NO_IDS)) == APART
    found = NO_IDS if needs_none else sets.searched(for_separators(graph, "why"), "_blockers", a, b, given)
    labels = graph.node_table.named(found)
    if not labels:
        return (labels, "no conditioning is needed: any path between them has a collider that is closed")
    return (
        labels,
        f"blocked by {names_text(labels)}: every path has a non-collider there, or a collider that is closed",
    )


def why_separated(graph: MixedGraph, a: Ids, b: Ids, given: Ids) -> Explanation:
    prober, given = verdicts.prober(graph, "why"), sets.conditioning_set(graph, given)
    named = graph.node_table.named
    statement = Independence(named(a), named(b), named(given))
    walk = prober.shortest_walk(request(a, b, given))
    if not walk:
        sets.require_disjoint(graph, [a, b], given)
        labels, reason = blockers(graph, a, b, given)
        return Explanation(True, lambda: f"true: {statement}", [reason], independence=statement, blockers=labels)
    readable = reading.for_independence(graph, "why")
    path, reasons = open_path(readable, walk, given)
    if members := _MEMBERS.get(kind_named(graph.kind).criterion) if readable is not graph else None:
        reasons.append(f"the path is in one of the equivalent {members}; each of the others has such a path too")
    elif graph.kind == "cyclic":
        reasons.append("the path is in the acyclification, where an edge into a cycle goes to each of its nodes")

    def prove() -> Proof:
        masks = [mask_of(nodes, len(graph.node_table)) for nodes in (np.concatenate((a, b)), given)]
        fact = edge_fact(walk[0][0], DASHED, walk[0][-1])
        return Proof(proof_of(builtin("cov"), partial(Recipe(builtin("cov"), masks).start, graph), fact), graph.nodes)

    return Explanation(False, lambda: f"false: the model does not imply {statement}", reasons, path=path, prove=prove)


def why_adjust(effect: Adjustment, given: Ids) -> Explanation:
    if effect.is_valid(given):
        spared = "that descends from the outcome" if effect.is_direct else "on or below a causal one"
        blocked = "every path but the arrow itself" if effect.is_direct else "every non-causal path"
        reasons = [f"it blocks {blocked}, and has no node {spared}", *effect.notes()]
        return Explanation(True, f"true: {effect.verdict(given, True)}", reasons)
    conditioned, path = effect.with_required(given), None
    if not (reasons := effect.objections(conditioned)):
        prober, question = effect.open_path_question(conditioned, effect.causal)
        path, reasons = open_path(effect.graph, prober.shortest_walk(question), conditioned)  # type: ignore[arg-type]
        reasons.append(
            f"this path is not {'the arrow itself' if effect.is_direct else 'causal'}, so it biases the estimate"
        )
        if members := _MEMBERS.get(kind_named(effect.model.kind).criterion) if effect.is_of_a_class else None:
            reasons.append(f"the path is in one of the equivalent {members}; each of the others has such a path too")
    return Explanation(False, f"false: {effect.verdict(given, False)}", reasons, path=path)
