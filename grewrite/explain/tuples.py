"""Why a tuple is in the relation that a transform returned, or is not."""

from collections.abc import Sequence

from grewrite.base.errors import GrewriteError, code
from grewrite.base.text import counted
from grewrite.engine.program import as_written
from grewrite.engine.proofs.facts import Fact
from grewrite.engine.proofs.obstacles import obstacles
from grewrite.engine.proofs.prover import Prover
from grewrite.engine.proofs.replay import Replay, stage_runs
from grewrite.engine.run import finished
from grewrite.explain.explanation import Explanation
from grewrite.explain.proof import Proof
from grewrite.explain.wording import fact_text, nodes_of, obstacle_texts
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.queries.applying import Recipe


def why_tuple(model: MixedGraph, recipe: Recipe, name: str, labels: Sequence[Label]) -> Explanation:
    transform = recipe.transform
    relation, places = transform.program.result_relation, transform.linked.places
    assert relation
    if name not in (as_written(relation), transform.name):
        raise GrewriteError(f"the last result is the relation {code(as_written(relation))}, not {code(name)}")
    if len(labels) != places:
        raise GrewriteError(f"{code(name)} has {counted(places, 'place')}, but is given {len(labels)}")
    state = finished(transform, recipe.start(model))
    nodes = nodes_of(state)
    fact = Fact(relation, tuple(map(nodes.id, labels)))
    text = fact_text(fact, nodes.labels)

    def prove() -> Proof:
        return Proof(Prover(Replay(transform, recipe.start(model), joins_only=True)).prove(fact), nodes.labels)

    if fact.nodes in state.tuples(transform.program):
        return Explanation(True, f"true: {text} holds", prove=prove, show_proof=True)
    found = obstacles(list(stage_runs(transform.program, recipe.start(model))), fact)
    reasons = obstacle_texts(found, nodes.labels) or ["no rule derives it"]
    return Explanation(False, f"false: {text} does not hold", reasons)
