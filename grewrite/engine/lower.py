"""From a checked transform to a flat program."""

from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, LimitError, Span
from grewrite.engine.formula import EVERYTHING, NOTHING, WIDEST, Formula, sets_in, stored_set
from grewrite.engine.program import (
    Acceptance,
    Admit,
    Assign,
    Claim,
    Condition,
    Differ,
    Edge,
    Effect,
    Keep,
    Mark,
    Member,
    Presence,
    Program,
    Relation,
    Rule,
    Selection,
    Stage,
    Step,
    unique,
)
from grewrite.graph.marks import PATTERNS, ends_of
from grewrite.syntax import tree


class Linked(NamedTuple):
    """A definition with the transforms that it applies."""

    definition: tree.Definition
    applies: Mapping[str, "Linked"]
    depth: int
    is_built_in: bool = False


def lower(transform: Linked) -> Program:
    definition = transform.definition
    parameters = tuple(unique(p.name.text, 0) for p in (*definition.parameters, *definition.given))
    lowering = _Lowering(definition.name.span, [stored_set(name) for name in parameters[len(definition.parameters) :]])
    result_set = lowering.transform(transform, [stored_set(name) for name in parameters])
    if result_set is None:
        lowering.keep(Keep(lowering.alive))
    return Program(parameters, tuple(lowering.steps), result_set)


class _Scope(NamedTuple):
    owner: str
    number: int  # keeps this application's relations private
    sets: dict[str, Formula]


class _Lowering:
    def __init__(self, span: Span, given: Sequence[Formula]) -> None:
        self._recorded = [NOTHING, *given]  # conditioning sets that the caller knows of
        self._takes_in_selected = bool(given)
        self._conditioned = given[0] if given else NOTHING  # so far, as far as is known
        self.steps: list[Step] = []
        self.alive = EVERYTHING  # the nodes of the working graph
        self._numbers = count(1)
        self._growing: set[str] = set()
        self._written: set[str] = set()  # relations
        self._stale: set[str] = set()  # those written before an applied transform left nodes out
        self._span, self._size = span, 0

    def transform(self, transform: Linked, arguments: Sequence[Formula], query: str | None = None) -> Formula | None:
        """`query` is the built-in transform that this one is a part of, which a refusal then names."""
        definition = transform.definition
        query = query or (definition.name.text if transform.is_built_in else None)
        names = [parameter.name.text for parameter in (*definition.parameters, *definition.given)]
        scope = _Scope(definition.name.text, next(self._numbers), dict(zip(names, arguments, strict=True)))
        options = [self._acceptance(s, transform, scope) for s in definition.steps if isinstance(s, tree.Accepts)]
        if options:
            self.steps.append(Admit(query or scope.owner, options))
        for step in definition.steps:
            self._size += 1 + len(getattr(step, "rules", None) or ())
            limits.TRANSFORM_SIZE.check(self._size, "with all that it applies, this has at least", self._span)
            match step:
                case tree.Assignment(name, value):
                    scope.sets[name.text] = self._set(value, scope)
                case tree.Stage():
                    self._stage(step, scope)
                case tree.Application(name, sets):
                    values = [self._set(nodes, scope) for nodes in sets]
                    if transform.applies[name.text].is_built_in and not transform.is_built_in:
                        values = self._as_in_a_call(transform.applies[name.text].definition, values, step.span)
                    found = self.transform(transform.applies[name.text], values, query)
                    if found is not None and step is not definition.steps[-1]:
                        raise GrewriteError(f"`{name.text}` returns nodes, so no step can follow it", name.span)
                    if found is not None:
                        return found
                case tree.Return():
                    nodes = self._set(step.nodes, scope) if step.nodes else EVERYTHING
                    kept = self._combine(nodes, Formula.__and__, self.alive, step.span)
                    if step.as_set:
                        return kept
                    self._return(kept, step, scope, self._claim(kept, step, transform, arguments))
        return None

    def _as_in_a_call(self, applied: tree.Definition, arguments: list[Formula], span: Span) -> list[Formula]:
        """The conditioning set takes in the selected nodes, and the other sets leave it out."""
        if not applied.given:
            return arguments
        *asked, given = arguments
        if not self._takes_in_selected:
            self.steps.append(selection := Selection(unique("selected", next(self._numbers))))
            given = self._combine(
                given,
                Formula.__or__,
                self._combine(stored_set(selection.name), Formula.__and__, self.alive, span),
                span,
            )
        dealt_with = self._combine(self.alive, Formula.__or__, self._conditioned, span)
        if (gone := self._combine(given, Formula.__and__, ~dealt_with, span)) != NOTHING:
            self.steps.append(Presence(gone, applied.name.text, span))
        self._conditioned = self._combine(self._conditioned, Formula.__or__, given, span)
        return [*(self._combine(nodes, Formula.__and__, ~given, span) for nodes in asked), given]

    def _acceptance(self, step: tree.Accepts, transform: Linked, scope: _Scope) -> Acceptance:
        through = step.through.text if step.through else None
        condition = tuple(self._set(side, scope) for side in step.condition)
        kinds = tuple(kind.text for kind in step.kinds)
        return Acceptance(kinds, step.causal, through, transform.applies.get(through or ""), condition, step.without)

    def _claim(self, kept: Formula, step: tree.Return, transform: Linked, arguments: Sequence[Formula]) -> Claim | None:
        given = arguments[-1] if transform.definition.given and arguments[-1] not in self._recorded else None
        kinds = tuple(kind.text for kind in step.kinds)
        return Claim(kinds, kept, given, transform.is_built_in) if kinds or given else None

    def _return(self, kept: Formula, step: tree.Return, scope: _Scope, claim: Claim | None) -> None:
        stage = None
        if step.rules is not None:
            rules = tuple(self._rule(rule, scope, scope) for rule in step.rules)
            stage = Stage(f"return of {scope.owner}", rules, True, step.span, len(self.steps))
        self.keep(Keep(kept, stage, claim))

    def keep(self, step: Keep) -> None:
        just_returned = self.steps and isinstance(self.steps[-1], Keep) and step == Keep(self.alive)
        if not just_returned:
            self.steps.append(step)
        if step.nodes != self.alive:
            self._stale |= self._written
        self.alive = step.nodes

    def _stage(self, stage: tree.Stage, scope: _Scope) -> None:
        before = scope._replace(sets=dict(scope.sets))
        heads = (atom.subject for rule in stage.rules for atom in rule.head)
        for name in dict.fromkeys(head.text for head in heads if isinstance(head, tree.Name)):
            scope.sets[name] = self._store(name, scope.sets[name])
            self._growing.update(scope.sets[name].sets)
        rules = tuple(self._rule(rule, before if stage.once else scope, scope) for rule in stage.rules)
        self._growing.clear()
        name = f"{'once' if stage.once else 'stage'} {stage.name.text if stage.name else ''}".strip()
        self.steps.append(Stage(f"{name} of {scope.owner}", rules, stage.once, stage.span, len(self.steps)))

    def _rule(self, rule: tree.Rule, reading: _Scope, writing: _Scope) -> Rule:
        body: list[Condition] = []
        for atom in rule.body:
            terms = tuple(term.text for term in atom.terms)
            if atom.form == "differ" or (atom.form == "edge" and not atom.positive):
                body.append(Differ(terms, atom.span))
            if atom.form != "differ":
                body.append(self._atom(atom, reading))
        if self.alive != EVERYTHING:
            sure = {term for atom in body if self._holds_only_of_the_living(atom) for term in atom.terms}
            loose = dict.fromkeys(term for atom in body for term in atom.terms if term not in sure)
            body += [Member(self.alive, (term,), rule.name.span) for term in loose]
        head = tuple(self._effect(atom, writing) for atom in rule.head)
        self._written.update(effect.name for effect in head if isinstance(effect, Relation))
        return Rule(rule.name.text, tuple(body), head, rule.span)

    def _holds_only_of_the_living(self, atom: Condition) -> bool:
        """Sets and older relations may still mention nodes that an applied transform left out."""
        is_current = isinstance(atom, Edge) or (isinstance(atom, Relation) and atom.name not in self._stale)
        return is_current and atom.positive  # type: ignore[union-attr]

    def _effect(self, atom: tree.Atom, scope: _Scope) -> Effect:
        if atom.form != "mark":
            return self._atom(atom, scope)
        return Mark(*ends_of(str(atom.subject)), tuple(term.text for term in atom.terms), atom.span)

    def _atom(self, atom: tree.Atom, scope: _Scope) -> Edge | Relation | Member:
        terms = tuple(term.text for term in atom.terms)
        if not isinstance(atom.subject, str):
            nodes = self._set(atom.subject, scope)
            return Member(nodes if atom.positive else ~nodes, terms, atom.span)
        if atom.form == "edge":
            return Edge(PATTERNS[atom.subject], terms, atom.positive, atom.span)
        return Relation(unique(atom.subject, scope.number), terms, atom.positive, atom.span)

    def _set(self, expression: tree.SetExpression, scope: _Scope) -> Formula:
        if isinstance(expression, tree.Name):
            return self.alive if expression.is_all else scope.sets[expression.text]
        if isinstance(expression, tree.Relatives):
            return self._relatives(expression, self._set(expression.argument, scope))
        if isinstance(expression, tree.Union):
            result, rest = NOTHING, [("+", item) for item in expression.items]
        else:
            result, rest = self._set(expression.first, scope), list(expression.rest)
        for operator, operand in rest:
            other = self._set(operand, scope)
            combine = Formula.__or__ if operator == "+" else Formula.__and__
            result = self._combine(result, combine, ~other if operator == "-" else other, expression.span)
        return result

    def _combine(self, a: Formula, combine: Callable[[Formula, Formula], Formula], b: Formula, span: Span) -> Formula:
        if len(sets_in((a, b))) > WIDEST:
            if any(len(side.sets) > 1 and self._growing.intersection(side.sets) for side in (a, b)):
                raise LimitError(
                    f"a set that this stage grows can be combined with {WIDEST - 1} others at most",
                    span,
                    "split the condition into several",
                )
            a, b = (self._store("part", side) if len(side.sets) > 1 else side for side in (a, b))
        return combine(a, b)

    def _store(self, name: str, value: Formula) -> Formula:
        self.steps.append(assign := Assign(unique(name, next(self._numbers)), value))
        return stored_set(assign.name)

    def _relatives(self, call: tree.Relatives, nodes: Formula) -> Formula:
        found, span = self._store(call.function, NOTHING), call.span
        edge = Edge(PATTERNS["<-" if call.function in ("pa", "an") else "->"], ("i", "j"), True, span)
        starts = (nodes, found) if call.function in ("an", "de") else (nodes,)
        rules = tuple(
            Rule(call.function, (Member(start, ("i",), span), edge), (Member(found, ("j",), span),), span)
            for start in starts
        )
        self.steps.append(Stage(span.text, rules, False, span, len(self.steps), written=False))
        return found
