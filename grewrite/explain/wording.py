"""Facts and conditions with the model's names in place of ids and variables."""

import re
from collections.abc import Sequence

from grewrite.base.text import printable, spelled
from grewrite.engine.formula import Formula
from grewrite.engine.program import Condition, Member, as_written
from grewrite.engine.proofs.facts import Fact
from grewrite.engine.proofs.history import Binding
from grewrite.graph.marks import SPELLING
from grewrite.graph.nodes import Label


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
    return re.sub(variable, lambda match: spelled(labels[binding[match[0]]]), text, count=isinstance(atom, Member))
