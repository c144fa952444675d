"""Why an edge is in a result, or is not."""

from collections.abc import Iterable, Sequence
from functools import partial

from grewrite.base.errors import listed
from grewrite.engine.program import stages_of
from grewrite.engine.proofs.derivation import Derivation
from grewrite.engine.proofs.facts import Fact, edge_fact
from grewrite.engine.proofs.obstacles import obstacles, survivals
from grewrite.engine.proofs.prover import proof_of
from grewrite.engine.proofs.replay import stage_runs
from grewrite.engine.transform import Transform
from grewrite.explain import paths
from grewrite.explain.explanation import Explanation
from grewrite.explain.proof import Proof
from grewrite.explain.wording import obstacle_text, obstacle_texts
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import LETTERS, SPELLING, as_stored, letter_of
from grewrite.graph.mixed import MixedGraph, edge_text
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import Ids, mask_of
from grewrite.graph.results import Independence
from grewrite.queries import meaning
from grewrite.queries.applying import Recipe
from grewrite.queries.library import builtin


def _title(graph: MixedGraph) -> str:
    if graph.details.kind not in (None, "derived"):
        return kind_named(graph.kind).title
    return "result" if graph.origin else "model"


def why_edge(result: MixedGraph, a: Label, mark: str, b: Label) -> Explanation:
    letter = letter_of(mark)
    model = result.model
    fact = edge_fact(model.node_table.id(a), letter, model.node_table.id(b))
    edge = edge_text((a, mark, b))
    title = _title(result)
    absent = f"false: {edge} is not in the {title}"
    if a == b:
        return Explanation(False, absent, ["loops are left out of every graph"])
    if outside := [label for label in (a, b) if label not in result.node_table.index]:
        return Explanation(False, absent, [f"the result has no node {listed(outside)}"])
    between = _letters_between(result, a, b)
    recipe: Recipe | None = result.origin.recipe if result.origin else None
    is_users_own = recipe is not None and not recipe.transform.is_vouched_for
    statement = meaning.statement_for(result, a, b) if result.origin and not is_users_own else None
    if letter in between:
        return _present(result, fact, f"true: {edge} is in the {title}", recipe, statement)
    if statement and not between:
        labels, reason = paths.blockers(model, *_in_model(model, statement))
        return Explanation(False, absent, [f"that means {statement}", reason], independence=statement, blockers=labels)
    reasons = [f"the pair is joined by {edge_text((a, SPELLING[other], b))}" for other in between]
    if recipe and (is_users_own or not between):
        found = obstacles(list(stage_runs(recipe.transform.program, recipe.start(model))), fact)
        reasons += obstacle_texts(found, model.nodes) or ["no rule has such an edge in its head"]
    return Explanation(False, absent, reasons)


def _letters_between(graph: MixedGraph, a: Label, b: Label) -> list[int]:
    first, second = graph.node_table.id(a), graph.node_table.id(b)
    stored = {letter: as_stored(first, letter, second) for letter in LETTERS}
    return [letter for letter, (i, own, j) in stored.items() if graph.edge_table.of(own).contains(i, j)]


def _in_model(model: MixedGraph, parts: Iterable[Sequence[Label]]) -> list[Ids]:
    """What an earlier query conditioned on is no longer a node."""
    index = model.node_table.index
    return [model.node_table.ids([label for label in part if label in index]) for part in parts]


def _present(
    result: MixedGraph, fact: Fact, headline: str, recipe: Recipe | None, statement: Independence | None
) -> Explanation:
    model = result.model
    ends = [model.nodes[node] for node in fact.nodes]
    is_in_model = fact.key in _letters_between(model, *ends)
    decision = meaning.decision_on(result, *ends) if statement else None
    if decision and not recipe:  # a chain graph, whose every edge is that of a basic transform
        parts = _in_model(model, (decision.asked, decision.given))
        recipe = Recipe(builtin(decision.by.transform), [mask_of(nodes, len(model.node_table)) for nodes in parts])
    if not recipe and not is_in_model:
        return Explanation(True, headline, ["`extend` chose this direction for a line; others may do as well"])

    def prove() -> Proof:
        derivation = proof_of(recipe.transform, partial(recipe.start, model), fact) if recipe else Derivation(fact)
        return Proof(derivation, model.nodes)

    path = None
    reasons: list[str] = []
    if decision and statement:
        opened = paths.why_separated(model.with_details(selected=()), *_in_model(model, statement))
        path, reasons = opened.path, list(opened.reasons)
    elif recipe and is_in_model and _drops(recipe.transform):
        found = survivals(stage_runs(recipe.transform.program, recipe.start(model)), fact)
        reasons = [f"it could be dropped, but {obstacle_text(obstacle, model.nodes)}" for obstacle in found]
    return Explanation(True, headline, reasons, path=path, prove=prove, show_proof=True)


def _drops(transform: Transform) -> bool:
    return any(stage.drops for stage in stages_of(transform.program.steps))
