"""Rules that are allowed, but seldom say what their author meant."""

from collections.abc import Iterator, Sequence

from grewrite.base.errors import GrewriteWarning, code, did_you_mean
from grewrite.graph.kinds import KINDS
from grewrite.syntax import tree
from grewrite.syntax.tree import Atom, Rule


def _relations(atoms: Sequence[Atom]) -> list[Atom]:
    return [atom for atom in atoms if atom.form == "relation"]


def doubts(definition: tree.Definition) -> Iterator[GrewriteWarning]:
    derived: dict[object, Atom] = {}
    read, brought_in = set[object](), set[object]()
    for step in tree.every_step(definition.steps):
        if isinstance(step, tree.Input | tree.Assignment):
            brought_in.add(step.name.text)
        elif isinstance(step, tree.Return) and step.relation:
            read.add(step.relation.text)
        elif isinstance(step, tree.Repeat):  # from an earlier pass
            inner = (rule for each in tree.every_step(step.steps) for rule in getattr(each, "rules", None) or ())
            brought_in.update(atom.subject for rule in inner for atom in _relations(rule.head))
        rules: Sequence[Rule] = getattr(step, "rules", None) or ()
        here = {atom.subject: atom for rule in reversed(rules) for atom in _relations(rule.head) if atom.positive}
        repeats = isinstance(step, tree.Stage) and not step.once
        for rule in rules:
            yield from _about_variables(rule)
            for atom in _relations(rule.body):
                read.add(atom.subject)
                if atom.subject not in {*derived, *brought_in} and not (repeats and atom.subject in here):
                    advice = "derive it in an earlier step, or in the same `stage`"
                    yield GrewriteWarning(f"{code(atom.subject)} is always empty here", atom.span, advice)
                elif repeats and not atom.positive and atom.subject in here:
                    advice = "`not` sees each round as it starts; to see the finished relation, use a later stage"
                    yield GrewriteWarning(f"{code(atom.subject)} is negated while it still grows", atom.span, advice)
        derived = here | derived
        for kind in step.kinds if isinstance(step, tree.Return | tree.Accepts) else ():
            if kind.text not in KINDS and (near := did_you_mean(kind.text.replace("cpdag", "essential"), KINDS, 0.8)):
                yield GrewriteWarning("this is not a known kind of graph", kind.span, near)
    for name in (name for name in derived if name not in read):
        advice = f"use it in a rule's body, or end with `return relation {name}`"
        yield GrewriteWarning(f"the relation {code(name)} is derived but never read", derived[name].span, advice)


def _about_variables(rule: Rule) -> Iterator[GrewriteWarning]:
    for blank in [term for atom in rule.body for term in atom.terms if term.text == "_"][1:2]:
        yield GrewriteWarning("each `_` in a rule is the same node", blank.span, "give the others different names")
    links = [atom for atom in rule.body if atom.positive and atom.form in ("edge", "relation") and len(atom.terms) > 1]
    reached = {term.text for atom in links[:1] for term in atom.terms}
    for atom in [*rule.body] * len(rule.body):
        if atom.form in ("edge", "relation") and any(term.text in reached for term in atom.terms):
            reached.update(term.text for term in atom.terms)
    for atom in [atom for atom in links if atom.terms[0].text not in reached][:1]:
        message = f"this shares no variable with `{links[0].span.text}`, so every combination of the two matches"
        yield GrewriteWarning(message, atom.span, "is a variable misspelt?")
