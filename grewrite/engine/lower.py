"""From a checked transform to a flat program."""

from collections.abc import Sequence
from typing import NamedTuple

from grewrite.base import limits
from grewrite.base.errors import Span
from grewrite.engine.definitions import Linked, parameters_of, rules_of
from grewrite.engine.formula import EVERYTHING, NOTHING, Formula, stored_set
from grewrite.engine.lowered_rules import Rules, grown_in
from grewrite.engine.lowered_sets import GIVEN, Draft, Scope
from grewrite.engine.program import (
    Acceptance,
    Admit,
    Assign,
    Claim,
    Keep,
    Program,
    Repeat,
    Stage,
    Step,
    as_written,
    unique,
)
from grewrite.engine.steps import Copy, Input, Presence, Recall, Remember, Selection, SetAside, TakeBack
from grewrite.syntax import tree

_ALL = "all"  # the name under which a loop carries the nodes of the working graph


class _Returned(NamedTuple):
    """For a verdict, `nodes` are those that make it false. For a relation, they are the nodes that it may mention."""

    nodes: Formula
    relation: str | None = None


def lower(transform: Linked) -> Program:
    definition = transform.definition
    parameters = tuple(unique(parameter.name.text, 0) for parameter in parameters_of(definition))
    arguments = [stored_set(name) for name in parameters]
    lowering = _Lowering(definition.name.span, arguments[-1] if definition.given else None)
    returned = lowering.transform(transform, arguments)
    if returned:
        return Program(parameters, tuple(lowering.draft.steps), returned.nodes, returned.relation)
    lowering.keep(Keep(lowering.draft.alive))
    return Program(parameters, tuple(lowering.draft.steps))


def _sets_changed_by(steps: Sequence[tree.Step], transform: Linked) -> list[str]:
    lets = [step for step in steps if isinstance(step, tree.Assignment)]
    assigned = [step.name.text for step in lets if not transform.relation_call(step.value)]
    grown = [name for step in steps for name in grown_in(step)]
    return list(dict.fromkeys(assigned + grown))


def _leaves_the_graph_alone(step: Step) -> bool:
    if isinstance(step, Admit):
        return not any(option.through for option in step.options)
    if isinstance(step, Stage):
        return not step.changes_edges
    return isinstance(step, Assign | Input | Copy)


class _Lowering:
    def __init__(self, span: Span, given: Formula | None) -> None:
        """`given` is the conditioning set of the outermost transform, if it has one."""
        self.draft = Draft(lambda call, scope: self._invoked(call, scope).nodes)
        self._rules = Rules(self.draft)
        self._scopes: list[Scope] = []
        self._given = given
        self._conditioned = NOTHING if given is None else given  # so far, as far as is known
        self._span = span
        self._size = 0
        self._open_loops = 0

    def transform(self, transform: Linked, arguments: Sequence[Formula]) -> _Returned | None:
        """None if it returns a graph, which is then the working one."""
        definition = transform.definition
        query = self._scopes[-1].query if self._scopes else None
        if not query and transform.is_built_in:
            query = definition.name.text
        names = [parameter.name.text for parameter in parameters_of(definition)]
        scope = Scope(transform, next(self.draft.numbers), dict(zip(names, arguments, strict=True)), query, {})
        if definition.given:
            scope.sets[GIVEN] = arguments[-1]
        self._scopes.append(scope)
        if options := [self._acceptance(step, scope) for step in definition.steps if isinstance(step, tree.Accepts)]:
            self.draft.steps.append(Admit(query or scope.owner, options))
        first = len(self.draft.steps)
        start = self.draft.starts[scope.number] = Recall(unique("start", scope.number), self.draft.alive)
        returned = None
        for step in definition.steps:
            returned = self._step(step, scope)
        if scope.number in self.draft.recalled:
            self.draft.steps.insert(first, Remember(start.name))
        self._scopes.pop()
        return returned

    def _step(self, step: tree.Step, scope: Scope) -> _Returned | None:
        self._size += 1 + len(rules_of(step))
        limits.TRANSFORM_SIZE.check(self._size, "with all that it applies, this has at least", self._span)
        match step:
            case tree.Assignment(name, value) if call := scope.transform.relation_call(value):
                self._let_relation(name.text, str(self._invoked(call, scope).relation), scope)
            case tree.Assignment(name, value):
                scope.sets[name.text] = self.draft.set(value, scope)
            case tree.Input(name, places):
                self._bring_in(Input(scope.relation(name.text), name.text, places, step.span))
            case tree.Stage():
                self._rules.stage(step, self._scopes)
            case tree.Repeat():
                self._repeat(step, scope)
            case tree.Application(name, sets):
                return self._applied(name, sets, scope, step.span)
            case tree.Return():
                return self._return(step, scope)
        return None

    def _let_relation(self, name: str, returned: str, scope: Scope) -> None:
        """Without a copy between them, the stages before and after share their indexes."""
        if as_written(returned) == name and not self._open_loops:
            scope.taken_over[name] = returned
            self._rules.written.add(returned)
        else:
            self._bring_in(Copy(scope.relation(name), returned))

    def _bring_in(self, step: Copy | Input) -> None:
        self.draft.steps.append(step)
        self._rules.written.add(step.relation)
        self._rules.stale.add(step.relation)

    def _applied(
        self, name: tree.Name, sets: Sequence[tree.SetExpression], scope: Scope, span: Span
    ) -> _Returned | None:
        applied = scope.transform.applies[name.text]
        values = [self.draft.set(nodes, scope) for nodes in sets]
        if applied.is_built_in and applied.definition.given and not scope.transform.is_built_in:
            values = self._as_in_a_call(name.text, values, span)
        return self.transform(applied, values)

    def _as_in_a_call(self, name: str, arguments: list[Formula], span: Span) -> list[Formula]:
        """The conditioning set takes in the selected nodes, and the other sets leave it out."""
        draft = self.draft
        *asked, given = arguments
        if self._given is None:  # or else the caller has put them there
            draft.steps.append(selection := Selection(draft.fresh("selected")))
            given = draft.either(given, draft.both(stored_set(selection.name), draft.alive, span), span)
        gone = draft.both(given, ~draft.either(draft.alive, self._conditioned, span), span)
        if gone != NOTHING:
            draft.steps.append(Presence(gone, name, span))
        self._conditioned = draft.either(self._conditioned, given, span)
        return [*(draft.both(nodes, ~given, span) for nodes in asked), given]

    def _invoked(self, call: tree.Invocation, scope: Scope) -> _Returned:
        draft = self.draft
        start = len(draft.steps)
        alive, conditioned = draft.alive, self._conditioned
        returned = self._applied(call.name, call.sets, scope, call.span)
        assert returned
        if not all(map(_leaves_the_graph_alone, draft.steps[start:])):
            draft.steps.insert(start, SetAside())
            draft.steps.append(TakeBack(alive))
        draft.alive, self._conditioned = alive, conditioned
        if returned.relation and returned.nodes != alive:
            places = scope.transform.applies[call.name.text].places
            return returned._replace(relation=self._rules.within(returned.relation, places, returned.nodes, call.span))
        return returned

    def _repeat(self, loop: tree.Repeat, scope: Scope) -> None:
        """Each set that the loop changes is carried from pass to pass under one name."""
        draft, rules = self.draft, self._rules
        inner = list(tree.every_step(loop.steps))
        changed = _sets_changed_by(inner, scope.transform)
        carried = {name: draft.store(name, scope.sets.get(name, NOTHING)) for name in changed}
        scope.sets.update(carried)
        lasting = frozenset(rules.written).union(map(scope.relation, scope.transform.relations))
        may_lose_nodes = any(isinstance(step, tree.Application) for step in inner)
        if may_lose_nodes:
            carried[_ALL] = draft.alive = draft.store(_ALL, draft.alive)
            rules.stale |= lasting
        alive = draft.alive

        outer, draft.steps = draft.steps, []
        self._open_loops += 1
        for step in loop.steps:
            self._step(step, scope)
        self._open_loops -= 1
        values = {**scope.sets, _ALL: draft.alive}
        carry = tuple(Assign(nodes.sets[0], draft.store(name, values[name])) for name, nodes in carried.items())
        scope.sets.update({name: carried[name] for name in changed})
        draft.alive = alive
        outer.append(Repeat(tuple(draft.steps), carry, lasting, alive, loop.span))
        draft.steps = outer

    def _acceptance(self, step: tree.Accepts, scope: Scope) -> Acceptance:
        through = step.through.text if step.through else None
        condition = tuple(self.draft.set(side, scope) for side in step.condition)
        converter = scope.transform.applies.get(through or "")
        return Acceptance(
            tuple(kind.text for kind in step.kinds), step.causal, through, converter, condition, step.without
        )

    def _return(self, step: tree.Return, scope: Scope) -> _Returned | None:
        draft, span = self.draft, step.span
        nodes = draft.set(step.nodes, scope) if step.nodes else EVERYTHING
        if step.equal_to:
            other = draft.set(step.equal_to, scope)
            nodes = draft.either(draft.both(nodes, ~other, span), draft.both(other, ~nodes, span), span)
        kept = draft.both(nodes, draft.alive, span)
        if step.form != "graph":
            return _Returned(kept, step.relation and scope.relation(step.relation.text))
        stage = None
        if step.rules is not None:
            rules = tuple(self._rules.rule(rule, scope, scope) for rule in step.rules)
            stage = Stage(f"return of {scope.owner}", rules, True, span, next(draft.numbers))
        given = scope.sets.get(GIVEN)
        if given in (NOTHING, self._given):  # the caller knows of these
            given = None
        kinds = tuple(kind.text for kind in step.kinds)
        claim = Claim(kinds, kept, given, scope.transform.is_built_in) if kinds or given else None
        self.keep(Keep(kept, stage, claim))
        return None

    def keep(self, step: Keep) -> None:
        draft = self.draft
        just_returned = draft.steps and isinstance(draft.steps[-1], Keep) and step == Keep(draft.alive)
        if not just_returned:
            draft.steps.append(step)
        if step.nodes != draft.alive:
            self._rules.stale |= self._rules.written
        draft.alive = step.nodes
