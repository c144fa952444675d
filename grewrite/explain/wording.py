"""Facts, conditions and obstacles with the model's names in place of ids and variables."""

import re
from collections.abc import Iterable, Sequence

from grewrite.base.text import printable, spelled
from grewrite.engine.formula import Formula
from grewrite.engine.program import Condition, Mark, Member, as_written
from grewrite.engine.proofs.facts import Fact
from grewrite.engine.proofs.history import Binding
from grewrite.engine.proofs.obstacles import Obstacle
from grewrite.engine.state import State
from grewrite.graph.marks import SPELLING
from grewrite.graph.nodes import Label, Nodes


def nodes_of(state: State) -> Nodes:
    """The model's, and those that the run has made."""
    return Nodes(map(state.label, range(state.size)))  # type: ignore[arg-type]


def fact_text(fact: Fact, labels: Sequence[Label]) -> str:
    names = [spelled(labels[node]) for node in fact.nodes]
    if isinstance(fact.key, int):
        return f"{names[0]} {SPELLING[fact.key]} {names[1]}"
    if isinstance(fact.key, Formula):
        return f"{names[0]} in {printable(as_written(fact.key.sets[0]))}"
    return f"{printable(as_written(str(fact.key)))}({', '.join(names)})"


def condition_text(atom: Condition, binding: Binding, labels: Sequence[Label]) -> str:
    """As the author wrote it, with nodes for the variables that are bound."""
    text = printable(" ".join(atom.span.text.split()))
    bound = [re.escape(term) for term in atom.terms if term in binding]
    if not bound:
        return text
    variable = rf"(?<![\w.])(?:{'|'.join(bound)})(?![\w.(])"
    most = 1 if isinstance(atom, Member) else 0  # after `in`, the same word would be a set; 0 is no limit
    return re.sub(variable, lambda match: spelled(labels[binding[match[0]]]), text, count=most)


def obstacle_text(obstacle: Obstacle, labels: Sequence[Label]) -> str:
    run = obstacle.run
    rule = f"{printable(obstacle.rule.name)} ({printable(run.stage.title)})"
    if obstacle.dropped_in_round:
        verb = "marked" if any(isinstance(effect, Mark) for effect in obstacle.rule.head) else "dropped"
        return f"{rule} {verb} it in round {obstacle.dropped_in_round}"
    if not obstacle.condition:
        return f"{rule} derives it, but a later step does not keep it"
    text = f"{rule} fails at `{condition_text(obstacle.condition, obstacle.binding, labels)}`"
    if free := [term for term in dict.fromkeys(obstacle.condition.terms) if term not in obstacle.binding]:
        text += f", for every {' and '.join(free)}"
    if run.stage.once and not run.returns:
        text += " as its one round starts"
    return text


def obstacle_texts(obstacles: Iterable[Obstacle], labels: Sequence[Label]) -> list[str]:
    """Each once, though a loop meets it in every pass."""
    return list(dict.fromkeys(obstacle_text(obstacle, labels) for obstacle in obstacles))
