"""Load-time checks of one transform, as written, so that errors use its author's words and positions."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from grewrite.base.errors import GrewriteError, LimitError, code, did_you_mean, listed
from grewrite.base.text import counted
from grewrite.engine.program import EXTEND
from grewrite.graph.marks import ANY, LETTER, ends_of
from grewrite.syntax import tree
from grewrite.syntax.tree import Atom, Definition, Name, SetExpression

MOST_PLACES = 3
MOST_CONDITIONS = 64  # planning a rule takes time cubic in this


def check(definition: Definition, others: Mapping[str, Definition], names: Sequence[str]) -> None:
    """Raise the first mistake. `others` is what it applies, and `names` all that it might."""
    _Checker(definition, others, names).run()


def parts_of(expression: SetExpression) -> Iterator[SetExpression]:
    yield expression
    match expression:
        case tree.Union(items):
            inner = items
        case tree.Combination(first, rest):
            inner = [first, *(operand for _, operand in rest)]
        case tree.Relatives(_, argument):
            inner = [argument]
        case _:
            inner = []
    for part in inner:
        yield from parts_of(part)


def signature(definition: Definition) -> str:
    sides = (", ".join(p.name.text for p in side) for side in (definition.parameters, definition.given))
    return f"{definition.name.text}({' | '.join(sides).removesuffix(' | ').strip()})"


class _Checker:
    def __init__(self, definition: Definition, others: Mapping[str, Definition], names: Sequence[str]) -> None:
        self._definition, self._others, self._names = definition, others, names
        self._parameters: list[str] = []
        self._lets: list[str] = []
        self._derived: dict[str, Atom] = {}
        for rule in (rule for step in definition.steps for rule in getattr(step, "rules", None) or ()):
            for atom in rule.head:
                if atom.form == "relation" and atom.positive:
                    self._derived.setdefault(str(atom.subject), atom)

    def run(self) -> None:
        self._signature()
        steps = self._definition.steps
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            self._step(step)
            if isinstance(following, tree.Accepts) and not isinstance(step, tree.Accepts):
                raise GrewriteError("`accepts` comes before every other step", following.span, "move it to the top")
            if isinstance(step, tree.Return) and following:
                raise GrewriteError("nothing can follow `return`", following.span, "move this step above it")

    def _signature(self) -> None:
        definition = self._definition
        if len(definition.given) > 1:
            raise GrewriteError("only one set can follow the bar", definition.given[1].name.span)
        for name, default, _ in (*definition.parameters, *definition.given):
            if name.text in self._parameters:
                raise GrewriteError(f"there are two parameters called {code(name.text)}", name.span)
            if default:
                self._set(default)
            self._parameters.append(self._new_set(name))

    def _new_set(self, name: Name) -> str:
        if name.text == "all":
            raise GrewriteError("`all` is every node, and cannot be redefined", name.span)
        return name.text

    def _step(self, step: tree.Step) -> None:
        match step:
            case tree.Accepts():
                self._accepts(step)
            case tree.Assignment(name, value):
                self._set(value)
                self._lets.append(self._new_set(name))
            case tree.Application():
                self._application(step)
            case tree.Stage():
                for rule in step.rules:
                    self._rule(rule)
            case tree.Return():
                if step.nodes:
                    self._set(step.nodes)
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
            self._set(side)
        if not step.through or step.through.text == EXTEND:
            return
        converter = self._transform(step.through)
        last = converter.steps[-1:]
        keeps_its_nodes = not any(isinstance(end, tree.Return) and end.as_set for end in last)
        if converter.parameters or converter.given or not keeps_its_nodes:
            advice = f"use `{EXTEND}`, or a transform without parameters that returns a graph on all nodes"
            raise GrewriteError(f"{code(step.through.text)} cannot convert a graph", step.through.span, advice)

    def _transform(self, name: Name) -> Definition:
        if name.text not in self._others:
            public = [other for other in self._names if not other.startswith("_")]
            advice = did_you_mean(name.text, public) or "a query can be used here only if it is one transform"
            raise GrewriteError(f"there is no transform {code(name.text)}", name.span, advice)
        return self._others[name.text]

    def _application(self, step: tree.Application) -> None:
        name, applied = step.name, self._transform(step.name)
        wanted = len(applied.parameters) + len(applied.given)
        if len(step.arguments) != wanted:
            raise GrewriteError(
                f"{code(name.text)} takes {counted(wanted, 'set')}, but is given {len(step.arguments)}",
                step.span,
                f"it is defined as `{signature(applied)}`; write `{{}}` for an empty set",
            )
        for argument in step.arguments:
            self._set(argument)

    def _set(self, expression: SetExpression, in_rule: bool = False) -> None:
        known = [*self._parameters, *self._lets]
        for part in parts_of(expression):
            if isinstance(part, Name) and not part.is_all and part.text not in known:
                advice = did_you_mean(part.text, [*known, "all"]) or "make it a parameter, or define it with `let`"
                raise GrewriteError(f"there is no set {code(part.text)} here", part.span, advice)
            if isinstance(part, tree.Relatives) and in_rule:
                raise GrewriteError(
                    "a rule can use named sets only", part.span, f"put `let L = {part.span.text}` before the stage"
                )

    def _rule(self, rule: tree.Rule) -> None:
        if len(rule.body) + len(rule.head) > MOST_CONDITIONS:
            raise LimitError(
                f"a rule can have {MOST_CONDITIONS} conditions and effects at most",
                rule.name.span,
                "split it with a relation",
            )
        binders = [atom for atom in rule.body if atom.positive and atom.form != "differ"]
        bound = list(dict.fromkeys(term.text for atom in binders for term in atom.terms))
        for atom in rule.body:
            if atom.form == "relation":
                self._relation(atom)
            elif not isinstance(atom.subject, str):
                self._set(atom.subject, in_rule=True)
        for atom in rule.head:
            self._effect(atom)
        for atom in (*rule.body, *rule.head):
            _require_bound(atom.terms, bound, rule)

    def _effect(self, atom: Atom) -> None:
        if atom.form == "relation":
            self._relation(atom)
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
            self._set(atom.subject, in_rule=True)
            if not isinstance(atom.subject, Name) or atom.subject.text not in self._lets:
                text = atom.subject.span.text
                raise GrewriteError(
                    f"a rule can add nodes only to a `let` set, and {code(text)} is not one",
                    atom.subject.span,
                    f"put `let D = {text}` before the stage, and add to D",
                )

    def _relation(self, atom: Atom) -> None:
        name, places = str(atom.subject), len(atom.terms)
        if name not in self._derived:
            is_set = name in (*self._parameters, *self._lets)
            advice = f"it is a set: write `{atom.terms[0].text} in {name}`" if is_set else None
            raise GrewriteError(
                f"no rule of this transform derives the relation {code(name)}",
                atom.span,
                advice or did_you_mean(name, self._derived),
            )
        if places > MOST_PLACES:
            raise GrewriteError(f"a relation has at most {MOST_PLACES} places, not {places}", atom.span)
        first = self._derived[name]
        if places != len(first.terms):
            raise GrewriteError(
                f"{code(name)} has {counted(len(first.terms), 'place')}, but is given {places} here",
                atom.span,
                f"line {first.span.line} derives it as `{first.span.text}`",
            )


def _require_bound(terms: Sequence[Name], bound: Collection[str], rule: tree.Rule) -> None:
    for term in terms:
        if term.quoted:
            advice = "pass the node as a set, and write `k in S`"
            raise GrewriteError("a rule has variables, and cannot name a node", term.span, advice)
        if term.text not in bound:
            general = f"use it in an edge or a relation of the body, or add `{term.text} in all`"
            raise GrewriteError(
                f"the variable {code(term.text)} is not bound in rule {code(rule.name.text)}",
                term.span,
                did_you_mean(term.text, bound) or (f"the rule binds {listed(bound)}: {general}" if bound else general),
            )
