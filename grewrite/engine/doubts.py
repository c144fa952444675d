"""Rules that are allowed, but seldom say what their author meant."""

from collections.abc import Container, Iterator, Sequence

from grewrite.base.errors import GrewriteWarning, code, did_you_mean
from grewrite.engine.definitions import heads_of, rules_of
from grewrite.graph.kinds import KINDS
from grewrite.syntax import tree
from grewrite.syntax.tree import Atom, Rule

_NEAR_A_KIND = 0.8  # users may name kinds of their own, so only a name this like a known one is doubted


def doubts(definition: tree.Definition) -> Iterator[GrewriteWarning]:
    filled: set[str] = set()  # the relations that may have facts by now
    for step in tree.every_step(definition.steps):
        if isinstance(step, tree.Input | tree.Assignment):
            filled.add(step.name.text)
        derived = _derived_in(step)
        growing = derived if isinstance(step, tree.Stage) and not step.once else {}
        for rule in rules_of(step):
            yield from _about_blanks(rule)
            yield from _about_links(rule)
            yield from _about_relations(rule, filled, growing)
        filled.update(derived)  # for a loop, before its steps, since an earlier pass may have filled them
        if isinstance(step, tree.Return | tree.Accepts):
            yield from _about_kinds(step.kinds)
    yield from _about_the_unread(definition.steps)


def _derived_in(*steps: tree.Step) -> dict[str, Atom]:
    """Each relation, with the first head that adds to it."""
    found: dict[str, Atom] = {}
    for step in tree.every_step(steps):
        for atom in heads_of(step, "relation"):
            if atom.positive:
                found.setdefault(str(atom.subject), atom)
    return found


def _read_by(rule: Rule) -> list[Atom]:
    return [atom for atom in rule.body if atom.form == "relation"]


def _about_relations(rule: Rule, filled: Container[str], growing: Container[str]) -> Iterator[GrewriteWarning]:
    for atom in _read_by(rule):
        if atom.subject in growing:
            if not atom.positive:
                advice = "`not` sees each round as it starts; to see the finished relation, use a later stage"
                yield GrewriteWarning(f"{code(atom.subject)} is negated while it still grows", atom.span, advice)
        elif atom.subject not in filled:
            advice = "derive it in an earlier step, or in the same `stage`"
            yield GrewriteWarning(f"{code(atom.subject)} is always empty here", atom.span, advice)


def _about_the_unread(steps: Sequence[tree.Step]) -> Iterator[GrewriteWarning]:
    read: set[str] = set()
    for step in tree.every_step(steps):
        read.update(str(atom.subject) for rule in rules_of(step) for atom in _read_by(rule))
        if isinstance(step, tree.Return) and step.relation:
            read.add(step.relation.text)
    for name, head in _derived_in(*steps).items():
        if name not in read:
            advice = f"use it in a rule's body, or end with `return relation {name}`"
            yield GrewriteWarning(f"the relation {code(name)} is derived but never read", head.span, advice)


def _about_kinds(kinds: Sequence[tree.Name]) -> Iterator[GrewriteWarning]:
    for kind in kinds:
        meant = kind.text.replace("cpdag", "essential")
        if kind.text not in KINDS and (near := did_you_mean(meant, KINDS, _NEAR_A_KIND)):
            yield GrewriteWarning("this is not a known kind of graph", kind.span, near)


def _about_blanks(rule: Rule) -> Iterator[GrewriteWarning]:
    blanks = [term for atom in rule.body for term in atom.terms if term.text == "_"]
    if len(blanks) > 1:
        yield GrewriteWarning("each `_` in a rule is the same node", blanks[1].span, "give the others different names")


def _about_links(rule: Rule) -> Iterator[GrewriteWarning]:
    """Two conditions that nothing joins. A `not` can join them."""
    links = [atom for atom in rule.body if atom.form in ("edge", "relation") and len(atom.terms) > 1]
    positive = [atom for atom in links if atom.positive]
    if not positive:
        return
    apart = [{term.text for term in atom.terms} for atom in links]
    reached = {term.text for term in positive[0].terms}
    while touching := [variables for variables in apart if variables & reached]:
        reached.update(*touching)
        apart = [variables for variables in apart if variables not in touching]
    if loose := [atom for atom in positive if atom.terms[0].text not in reached]:
        message = f"this shares no variable with `{positive[0].span.text}`, so every combination of the two matches"
        yield GrewriteWarning(message, loose[0].span, "is a variable misspelt?")
