"""Load-time checks of one transform, as written, so that errors use its author's words and positions."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, LimitError, Span, code, did_you_mean, listed
from grewrite.base.limits import MOST_PLACES
from grewrite.base.text import counted
from grewrite.engine.definitions import Linked, heads_of, parameters_of, parts_of, signature
from grewrite.engine.program import EXTEND
from grewrite.engine.variables import advice_for_a_call, check_variables
from grewrite.graph.marks import ANY, LETTER, ends_of
from grewrite.syntax import tree
from grewrite.syntax.tree import Atom, Name, SetExpression

_RESULTS = {"graph": "a graph", "nodes": "nodes", "relation": "a relation", "verdict": "a verdict"}
_MOST_CONDITIONS = 64  # planning a rule takes time cubic in this


def checked(transform: Linked, names: Sequence[str]) -> Linked:
    """With what it returns filled in. Raises the first mistake. `names` are all the transforms that it might use."""
    return _Checker(transform, names).run()


class _Declared(NamedTuple):
    """A relation's places, and where it first gets them."""

    places: int
    span: Span


def _relations_of(transform: Linked) -> dict[str, _Declared]:
    found: dict[str, _Declared] = {}
    for step in tree.every_step(transform.definition.steps):
        if isinstance(step, tree.Input):
            found.setdefault(step.name.text, _Declared(step.places, step.span))
        elif isinstance(step, tree.Assignment) and (call := transform.relation_call(step.value)):
            found.setdefault(step.name.text, _Declared(transform.applies[call.name.text].places, step.span))
        for atom in heads_of(step, "relation"):
            if atom.positive:
                found.setdefault(str(atom.subject), _Declared(len(atom.terms), atom.span))
    return found


def _sample_atom(relation: str, places: int) -> str:
    return f"{relation}({', '.join('ijk'[:places])})"


def _late_accepts(step: tree.Accepts) -> GrewriteError:
    return GrewriteError("`accepts` comes before every other step", step.span, "move it to the top")


class _Checker:
    def __init__(self, transform: Linked, names: Sequence[str]) -> None:
        self._linked, self._names = transform, names
        self._definition = transform.definition
        self._others = transform.applies
        self._relations = _relations_of(transform)
        self._parameters: list[str] = []
        self._lets: list[str] = []
        self._open_loops = 0
        self._makes_nodes = False

    def run(self) -> Linked:
        self._signature()
        self._steps(self._definition.steps)
        form, places = "graph", 0
        match self._definition.steps[-1:]:
            case [tree.Return(form=form, relation=relation)]:
                places = self._relations[relation.text].places if relation else 0
            case [tree.Application(name)]:
                form, places = self._others[name.text].form, self._others[name.text].places
        return self._linked._replace(
            form=form, places=places, relations=tuple(self._relations), makes_nodes=self._makes_nodes
        )

    def _steps(self, steps: Sequence[tree.Step]) -> None:
        for step, following in zip_longest(steps, steps[1:]):
            self._step(step)
            self._position(step, following)

    def _position(self, step: tree.Step, following: tree.Step | None) -> None:
        if isinstance(step, tree.Accepts):
            if self._open_loops:
                raise _late_accepts(step)
        elif isinstance(following, tree.Accepts):
            raise _late_accepts(following)
        elif isinstance(step, tree.Return):
            if self._open_loops:
                raise GrewriteError("`repeat` cannot hold a `return`", step.span, "move it below the closing brace")
            if following:
                raise GrewriteError("nothing can follow `return`", following.span, "move this step above it")
        elif isinstance(step, tree.Application) and (following or self._open_loops):
            self._require_graph(step)

    def _require_graph(self, step: tree.Application) -> None:
        if (form := self._others[step.name.text].form) != "graph":
            advice = None if form == "verdict" else f"write `let D = {step.span.text.removeprefix('apply').strip()}`"
            message = f"{code(step.name.text)} returns {_RESULTS[form]}, so no step can follow it"
            raise GrewriteError(message, step.name.span, advice)

    def _making_nodes(self, span: Span, subject: str) -> None:
        if self._open_loops:
            raise GrewriteError(f"`repeat` cannot hold {subject}: it might never end", span, "make the nodes before it")
        self._makes_nodes = True

    def _signature(self) -> None:
        definition = self._definition
        if len(definition.given) > 1:
            raise GrewriteError("only one set can follow the bar", definition.given[1].name.span)
        for name, default, _ in parameters_of(definition):
            if name.text in self._parameters:
                raise GrewriteError(f"there are two parameters called {code(name.text)}", name.span)
            if default:
                self._set(default, may_invoke=False)
            self._parameters.append(self._new_set(name))

    def _new_set(self, name: Name) -> str:
        if name.text == "all":
            raise GrewriteError("`all` is every node, and cannot be redefined", name.span)
        return name.text

    def _step(self, step: tree.Step) -> None:
        match step:
            case tree.Accepts():
                self._accepts(step)
            case tree.Input(name, places):
                self._relation(name.text, places, step.span)
            case tree.Repeat():
                self._open_loops += 1
                self._steps(step.steps)
                self._open_loops -= 1
            case tree.Assignment(name, value) if call := self._linked.relation_call(value):
                self._invocation(call, "relation")
                for argument in call.sets:
                    self._set(argument)
                self._relation(name.text, self._others[call.name.text].places, step.span)
            case tree.Assignment(name, value):
                self._set(value)
                self._lets.append(self._new_set(name))
            case tree.Application():
                if self._called(step.name, step.arguments, step.span).makes_nodes:
                    self._making_nodes(step.span, f"{code(step.name.text)}, which makes new nodes")
                for argument in step.arguments:
                    self._set(argument)
            case tree.Stage():
                self._stage(step)
            case tree.Return():
                self._return(step)

    def _stage(self, stage: tree.Stage) -> None:
        for rule in stage.rules:
            self._rule(rule)
            for atom in rule.head:
                if atom.form != "new":
                    continue
                if not stage.once:
                    message = "a `stage` cannot make new nodes: it might never end"
                    raise GrewriteError(message, atom.span, "put this rule in a `once`")
                self._making_nodes(atom.span, "`new`")

    def _return(self, step: tree.Return) -> None:
        for nodes in filter(None, (step.nodes, step.equal_to)):
            self._set(nodes)
        if step.relation:
            self._relation(step.relation.text, None, step.relation.span)
        for rule in step.rules or ():
            self._rule(rule)
            for atom in rule.head:
                if atom.form != "edge" or not atom.positive:
                    raise GrewriteError(
                        "a `return` block writes into an empty graph, so it can only add edges",
                        atom.span,
                        "move this rule to a `once` before it",
                    )

    def _accepts(self, step: tree.Accepts) -> None:
        for side in step.condition:
            self._set(side, may_invoke=False)
        if not step.through or step.through.text == EXTEND:
            return
        converter = self._transform(step.through)
        keeps_its_nodes = converter.form == "graph" and not converter.makes_nodes
        if parameters_of(converter.definition) or not keeps_its_nodes:
            advice = f"use `{EXTEND}`, or a transform without parameters that returns a graph on all nodes"
            raise GrewriteError(f"{code(step.through.text)} cannot convert a graph", step.through.span, advice)

    def _transform(self, name: Name) -> Linked:
        if name.text not in self._others:
            public = [other for other in self._names if not other.startswith("_")]
            advice = did_you_mean(name.text, public) or "a query can be used here only if it is one transform"
            raise GrewriteError(f"there is no transform {code(name.text)}", name.span, advice)
        return self._others[name.text]

    def _called(self, name: Name, arguments: Sequence[SetExpression], span: Span) -> Linked:
        applied = self._transform(name)
        wanted = len(parameters_of(applied.definition))
        if len(arguments) != wanted:
            raise GrewriteError(
                f"{code(name.text)} takes {counted(wanted, 'set')}, but is given {len(arguments)}",
                span,
                f"it is defined as `{signature(applied.definition)}`; write `{{}}` for an empty set",
            )
        return applied

    def _invocation(self, call: tree.Invocation, form: str) -> None:
        called = self._called(call.name, call.sets, call.span)
        name = code(call.name.text)
        if called.form != form:
            advice = {"graph": f"write `apply {call.span.text}`", "relation": f"write `let r = {call.span.text}` alone"}
            raise GrewriteError(
                f"{name} returns {_RESULTS[called.form]}, not nodes", call.span, advice.get(called.form)
            )
        if called.makes_nodes:
            raise GrewriteError(f"{name} makes new nodes, so it cannot leave the working graph unchanged", call.span)

    def _set(self, expression: SetExpression, rule: tree.Rule | None = None, may_invoke: bool = True) -> None:
        known = [*self._parameters, *self._lets]
        for part in parts_of(expression):
            if isinstance(part, Name) and not part.is_all and part.text not in known:
                advice = did_you_mean(part.text, [*known, "all"]) or "make it a parameter, or define it with `let`"
                if part.text in self._relations:
                    atom = _sample_atom(part.text, self._relations[part.text].places)
                    advice = f"it is a relation: in a rule, write `{atom}`"
                raise GrewriteError(f"there is no set {code(part.text)} here", part.span, advice)
            if isinstance(part, tree.Relatives | tree.Invocation) and rule:
                raise GrewriteError("a rule can use named sets only", part.span, advice_for_a_call(part, rule, known))
            if isinstance(part, tree.Invocation):
                if not may_invoke:
                    raise GrewriteError("a transform cannot be called here", part.span, "call it in a `let`")
                self._invocation(part, "nodes")

    def _rule(self, rule: tree.Rule) -> None:
        if len(rule.body) + len(rule.head) > _MOST_CONDITIONS:
            raise LimitError(
                f"a rule can have {_MOST_CONDITIONS} conditions and effects at most",
                rule.name.span,
                "split it with a relation",
            )
        for atom in rule.body:
            if atom.form == "relation":
                self._relation(str(atom.subject), len(atom.terms), atom.span, atom.terms[0].text)
            elif not isinstance(atom.subject, str):
                self._set(atom.subject, rule)
        for atom in rule.head:
            self._effect(atom, rule)
        check_variables(rule)

    def _effect(self, atom: Atom, rule: tree.Rule) -> None:
        if atom.form in ("new", "role"):
            return
        if atom.form == "relation":
            self._relation(str(atom.subject), len(atom.terms), atom.span, atom.terms[0].text)
        elif atom.form == "mark":
            if set(ends_of(str(atom.subject))) == {ANY}:
                raise GrewriteError("this marks neither end", atom.span, "state one, as in `mark i *-> j`")
        elif isinstance(atom.subject, str):
            if atom.subject not in LETTER:
                raise GrewriteError(
                    f"a head cannot use `{atom.subject}`",
                    atom.span,
                    f"say which edge: {listed(LETTER, 20)}; or set one end with `mark`",
                )
        elif not atom.positive:
            raise GrewriteError("sets only grow, so `drop` cannot remove a node", atom.span, "use a relation")
        else:
            self._set(atom.subject, rule)
            if not isinstance(atom.subject, Name) or atom.subject.text not in self._lets:
                text = atom.subject.span.text
                raise GrewriteError(
                    f"a rule can add nodes only to a `let` set, and {code(text)} is not one",
                    atom.subject.span,
                    f"put `let D = {text}` before the stage, and add to D",
                )

    def _relation(self, name: str, places: int | None, span: Span, variable: str | None = None) -> None:
        """A `return` states no `places`. In a rule, `variable` is the first that it is used with."""
        if name not in self._relations:
            step = f"input {_sample_atom(name, places or 2)}"
            advice = did_you_mean(name, self._relations) or f"if the model has it as facts, add the step `{step}`"
            if name in (*self._parameters, *self._lets):
                use = f"{variable} in {name}" if variable else f"return nodes {name}"
                advice = f"it is a set: write `{use}`"
            raise GrewriteError(f"no rule of this transform derives the relation {code(name)}", span, advice)
        own_places, first = self._relations[name]
        if places and places > MOST_PLACES:
            raise GrewriteError(f"a relation has at most {MOST_PLACES} places, not {places}", span)
        if places and places != own_places:
            raise GrewriteError(
                f"{code(name)} has {counted(own_places, 'place')}, but is given {places} here",
                span,
                f"line {first.line} derives it as `{first.text}`",
            )
