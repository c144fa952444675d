"""A proof tree, for people and for JSON. It can be as deep as the graph is long, so nothing here recurses."""

from collections.abc import Iterator, Sequence
from typing import Any

from grewrite.base import limits
from grewrite.base.text import printable
from grewrite.engine.program import EdgeAtom, Relation
from grewrite.engine.proofs.derivation import Derivation
from grewrite.explain.wording import condition_text, fact_text
from grewrite.graph.nodes import Label
from grewrite.graph.results import Report

MODEL = "model"  # in place of a rule, for the model's own edges
_DEEPEST_INDENT = 30  # below this, a line states its depth
_BYTES_PER_STEP = 500


class Proof(Report):
    """`fact` follows by `rule` from the `premises`, which are proofs, where the `conditions` hold."""

    def __init__(self, derivation: Derivation, labels: Sequence[Label]) -> None:
        self.derivation, self._labels = derivation, labels

    @property
    def fact(self) -> str:
        return fact_text(self.derivation.fact, self._labels)

    @property
    def rule(self) -> str:
        return self.derivation.rule.name if self.derivation.rule else self.derivation.cause or MODEL

    @property
    def premises(self) -> list["Proof"]:
        return [Proof(premise, self._labels) for premise in self.derivation.premises]

    @property
    def conditions(self) -> list[str]:
        rule, binding = self.derivation.rule, self.derivation.binding
        if not rule:
            return []
        # The guards that the engine adds have the place of the rule's name.
        written = [atom for atom in rule.body if atom.span.start > rule.span.start]
        tests = [atom for atom in written if not (isinstance(atom, EdgeAtom | Relation) and atom.positive)]
        proved = {premise.fact for premise in self.premises}
        texts = (condition_text(atom, binding, self._labels) for atom in tests)
        return [text for text in dict.fromkeys(texts) if text not in proved]

    def __repr__(self) -> str:
        return f"<proof of {self.fact}>"

    def lines(self) -> Iterator[str]:
        shown: set[Derivation] = set()
        waiting = [(self, 0)]
        while waiting:
            proof, depth = waiting.pop()
            margin = "  " * depth if depth <= _DEEPEST_INDENT else "  " * _DEEPEST_INDENT + f"[{depth}] "
            if not proof.derivation.rule:
                reason = "in the model" if proof.rule == MODEL else f"by {printable(proof.rule)}"
            elif proof.derivation in shown:
                reason = "as above"
            else:
                reason = ", ".join([f"by {printable(proof.rule)}", *proof.conditions])
                shown.add(proof.derivation)
                waiting += [(premise, depth + 1) for premise in reversed(proof.premises)]
            yield f"{margin}{proof.fact}    {reason}"

    def data(self) -> dict[str, Any]:
        root: dict[str, Any] = {}
        waiting = [(self, root)]
        most_steps = limits.MEMORY.value // _BYTES_PER_STEP
        steps = 0
        while waiting:
            proof, entry = waiting.pop()
            steps += 1
            if steps > most_steps:
                raise limits.MEMORY.refusal(steps * _BYTES_PER_STEP, "written as a tree, the proof takes at least")
            entry.update({"fact": proof.fact, "rule": proof.rule, "from": [{} for _ in proof.derivation.premises]})
            waiting += zip(proof.premises, entry["from"], strict=True)
        return root
