"""Why an edge is in a result, or is not."""

from collections.abc import Iterable, Sequence

from grewrite.base.errors import listed
from grewrite.base.text import printable
from grewrite.engine.program import stages_of
from grewrite.engine.proofs import rounds
from grewrite.engine.proofs.facts import Fact, edge_fact
from grewrite.engine.proofs.prover import Derivation, Prover
from grewrite.engine.transform import Transform
from grewrite.explain import paths
from grewrite.explain.explanation import Explanation
from grewrite.explain.proof import Proof
from grewrite.explain.wording import condition_text
from grewrite.graph.builder import edge_text, letter_of
from grewrite.graph.edges import MARKS
from grewrite.graph.kinds import kind_named
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import Ids, mask_of
from grewrite.graph.results import Independence
from grewrite.queries import meaning, reading
from grewrite.queries.applying import Recipe
from grewrite.queries.library import PUBLIC, builtin


def why_edge(result: MixedGraph, a: Label, mark: str, b: Label) -> Explanation:
    letter, model = letter_of(mark), result.model
    fact, edge = edge_fact(model.node_table.id(a), letter, model.node_table.id(b)), edge_text((a, mark, b))
    title = (
        kind_named(result.kind).title
        if result.details.kind not in (None, "derived")
        else "result"
        if result.origin
        else "model"
    )
    absent = f"false: {edge} is not in the {title}"
    if a == b:
        return Explanation(False, absent, ["loops are left out of every graph"])
    if outside := [label for label in (a, b) if label not in result.node_table.index]:
        return Explanation(False, absent, [f"the result has no node {listed(outside)}"])
    between = _letters_between(result, a, b)
    recipe: Recipe | None = result.origin.recipe if result.origin else None
    own = recipe is not None and recipe.transform.name not in PUBLIC
    statement = meaning.statement_for(result, a, b) if result.origin and not own else None
    if letter in between:
        return _present(result, model, fact, f"true: {edge} is in the {title}", recipe, statement)
    if statement and not between:
        labels, reason = paths.blockers(model, *_in_model(model, statement))
        return Explanation(False, absent, [f"that means {statement}", reason], independence=statement, blockers=labels)
    reasons = [f"the pair is joined by {edge_text((a, MARKS[other], b))}" for other in between]
    if recipe and (own or not between):
        found = rounds.obstacles(recipe.transform, model.edge_table, recipe.sets, fact)
        reasons += [*dict.fromkeys(_obstacle_text(obstacle, model) for obstacle in found)] or [
            "no rule has such an edge in its head"
        ]
    return Explanation(False, absent, reasons)


def _letters_between(graph: MixedGraph, a: Label, b: Label) -> list[int]:
    first, second = graph.node_table.id(a), graph.node_table.id(b)
    facts = {letter: edge_fact(first, letter, second) for letter in range(len(MARKS))}
    return [letter for letter, (kind, ends) in facts.items() if graph.edge_table.pairs[kind].contains(*ends)]  # type: ignore[index]


def _in_model(model: MixedGraph, parts: Iterable[Sequence[Label]]) -> list[Ids]:
    """What an earlier query conditioned on is no longer a node."""
    index = model.node_table.index
    return [model.node_table.ids([label for label in part if label in index]) for part in parts]


def _present(
    result: MixedGraph,
    model: MixedGraph,
    fact: Fact,
    headline: str,
    recipe: Recipe | None,
    statement: Independence | None,
) -> Explanation:
    ends = [model.nodes[node] for node in fact.nodes]
    query = meaning.deciding_query(result, *ends) if statement else None
    if query and not recipe:  # a chain graph, whose every edge is that of a basic transform
        model, (name, *parts) = reading.for_independence(model, "why"), query
        recipe = Recipe(builtin(name), [mask_of(nodes, len(model.node_table)) for nodes in _in_model(model, parts)])
    if not recipe and fact.key not in _letters_between(model, *ends):
        return Explanation(True, headline, ["`extend` chose this direction for a line; others may do as well"])

    def prove() -> Proof:
        prover = recipe and Prover(recipe.transform, model.edge_table, recipe.sets)
        return Proof(prover.prove(fact) if prover else Derivation(fact), model.nodes)

    path, reasons = None, []
    if recipe and fact.key in _letters_between(model, *ends) and _drops(recipe.transform):
        found = rounds.survivals(recipe.transform, model.edge_table, recipe.sets, fact)
        reasons = [f"it could be dropped, but {_obstacle_text(obstacle, model)}" for obstacle in found]
    if query and statement:
        opened = paths.why_separated(model.with_details(selected=()), *_in_model(model, statement))
        path, reasons = opened.path, list(opened.reasons)
    return Explanation(True, headline, reasons, path=path, prove=prove, show_proof=True)


def _drops(transform: Transform) -> bool:
    return any(stage.drops for stage in stages_of(transform.program.steps))


def _obstacle_text(obstacle: rounds.Obstacle, model: MixedGraph) -> str:
    rule = f"{printable(obstacle.rule.name)} ({printable(obstacle.stage.title)})"
    if obstacle.dropped_in_round:
        return f"{rule} dropped it in round {obstacle.dropped_in_round}"
    if not obstacle.condition:
        return f"{rule} derives it, but a later step does not keep it"
    text = condition_text(obstacle.condition, obstacle.binding, model.nodes)
    free = [term for term in dict.fromkeys(obstacle.condition.terms) if term not in obstacle.binding]
    when = " as its one round starts" * (obstacle.stage.once and not obstacle.stage.title.startswith("return"))
    return f"{rule} fails at `{text}`" + (f", for every {' and '.join(free)}" if free else "") + when
