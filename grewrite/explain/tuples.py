"""Why a node is in the set that a transform returned, or a tuple in its relation; or why not."""

from collections.abc import Sequence
from functools import partial

from grewrite.base.errors import GrewriteError, code
from grewrite.base.text import counted, printable, spelled
from grewrite.engine.formula import stored_set
from grewrite.engine.program import as_written
from grewrite.engine.proofs import rounds
from grewrite.engine.proofs.facts import Fact
from grewrite.engine.proofs.prover import Prover
from grewrite.engine.run import finished
from grewrite.explain.edges import obstacle_text
from grewrite.explain.explanation import Explanation
from grewrite.explain.proof import Proof
from grewrite.explain.wording import fact_text
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label, Nodes
from grewrite.queries.applying import Recipe


class _Run:
    def __init__(self, model: MixedGraph, recipe: Recipe) -> None:
        self._transform, self._start = recipe.transform, partial(recipe.start, model)
        self.state = finished(self._transform, self._start())
        self.nodes = Nodes(map(self.state.label, range(self.state.size)))  # type: ignore[arg-type]

    def proof(self, fact: Fact) -> Proof:
        return Proof(Prover(self._transform, self._start(), joins_only=True).prove(fact), self.nodes.labels)

    def obstacles(self, fact: Fact) -> list[str]:
        found = rounds.obstacles(self._transform, self._start(), fact)
        return list(dict.fromkeys(obstacle_text(obstacle, self.nodes.labels) for obstacle in found))


def why_node(model: MixedGraph, recipe: Recipe, label: Label) -> Explanation:
    """The result is made of stored sets, so each of those is explained."""
    run, result = _Run(model, recipe), recipe.transform.program.result_set
    node = run.nodes.id(label)
    assert result
    is_in, reasons, proofs = bool(run.state.mask(result)[node]), list[str](), list[Proof]()
    for name in result.sets:
        fact = Fact(stored_set(name), (node,))
        if run.state.sets[name][node]:
            proofs.append(run.proof(fact))
            reasons += proofs[-1].lines()
        else:
            reasons += [
                f"{spelled(label)} not in {printable(as_written(name))}",
                *(f"  {t}" for t in run.obstacles(fact)),
            ]
    where = f"the result of {code(recipe.transform.name)}"
    if recipe.transform.linked.form == "verdict":
        where = f"the nodes that make {code(recipe.transform.name)} false"
    headline = f"{str(is_in).lower()}: {spelled(label)} is {'' if is_in else 'not '}in {where}"
    return Explanation(is_in, headline, reasons, prove=(lambda: proofs[0]) if proofs else None)


def why_tuple(model: MixedGraph, recipe: Recipe, name: str, labels: Sequence[Label]) -> Explanation:
    relation, places = recipe.transform.program.result_relation, recipe.transform.linked.places
    assert relation
    if name not in (as_written(relation), recipe.transform.name):
        raise GrewriteError(f"the last result is the relation {code(as_written(relation))}, not {code(name)}")
    if len(labels) != places:
        raise GrewriteError(f"{code(name)} has {counted(places, 'place')}, but is given {len(labels)}")
    run = _Run(model, recipe)
    fact = Fact(relation, tuple(map(run.nodes.id, labels)))
    text = fact_text(fact, run.nodes.labels)
    if fact.nodes in run.state.tuples(recipe.transform.program):
        return Explanation(True, f"true: {text} holds", prove=partial(run.proof, fact), show_proof=True)
    return Explanation(False, f"false: {text} does not hold", run.obstacles(fact) or ["no rule derives it"])
