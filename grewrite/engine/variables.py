"""The checks of a rule's variables."""

from collections.abc import Collection, Sequence

from grewrite.base.errors import GrewriteError, code, did_you_mean, listed
from grewrite.base.limits import MOST_PLACES
from grewrite.engine.definitions import parts_of
from grewrite.syntax import tree
from grewrite.syntax.tree import Name


def advice_for_a_call(call: tree.Relatives | tree.Invocation, rule: tree.Rule, sets: Collection[str]) -> str:
    """A `let` will do, unless the call is of one of the rule's variables."""
    variables = {term.text for atom in rule.body for term in atom.terms} - set(sets)
    own = [part.text for part in parts_of(call) if isinstance(part, Name) and part.text in variables]
    if not own:
        return f"put `let L = {call.span.text}` before the stage"
    variable = own[0]
    subject = f"{code(variable)} is a variable of the rule"
    if isinstance(call, tree.Invocation):
        return f"{subject}: let the transform `return relation`, and read that"
    edge = "->" if call.function in ("pa", "an") else "<-"
    if call.function in ("pa", "ch"):
        return f"{subject}: write an edge, as in `k {edge} {variable}`"
    stage = f"stage {{ one: i {edge} j => far(i, j); more: far(i, k), k {edge} j => far(i, j) }}"
    return f"{subject}: put `{stage}` first, and write `far(k, {variable})` for k in this set"


def check_variables(rule: tree.Rule) -> None:
    """Each must be bound by a condition that lists nodes, or be a `new` one in the head."""
    binders = [atom for atom in rule.body if atom.positive and atom.form != "differ"]
    bound = list(dict.fromkeys(term.text for atom in binders for term in atom.terms))
    for atom in rule.body:
        _require_bound(atom.terms, bound, rule)
    made = _new_variables(rule, bound)
    for atom in rule.head:
        _require_bound(atom.terms, [*bound, *made], rule)


def _new_variables(rule: tree.Rule, bound: Collection[str]) -> list[str]:
    made: list[str] = []
    for atom in (atom for atom in rule.head if atom.form == "new"):
        variable, *arguments = atom.terms
        if variable.text in (*bound, *made):
            raise GrewriteError(
                f"{code(variable.text)} is a node already", variable.span, "give the new one another variable"
            )
        if len(arguments) >= MOST_PLACES:
            raise GrewriteError(f"a new node has at most {MOST_PLACES - 1} arguments", atom.span)
        _require_bound(arguments, bound, rule)
        made.append(variable.text)
    return made


def _require_bound(terms: Sequence[Name], bound: Collection[str], rule: tree.Rule) -> None:
    for term in terms:
        if term.quoted:
            advice = "pass the node as a set, and write `k in S`"
            raise GrewriteError("a rule has variables, and cannot name a node", term.span, advice)
        if term.text not in bound:
            advice = f"use it in an edge or a relation of the body, or add `{term.text} in all`"
            if bound:
                advice = did_you_mean(term.text, bound) or f"the rule binds {listed(bound)}: {advice}"
            message = f"the variable {code(term.text)} is not bound in rule {code(rule.name.text)}"
            raise GrewriteError(message, term.span, advice)
