"""The steps of a program so far, and how sets become formulas over the stored ones."""

from collections.abc import Callable
from itertools import count
from typing import NamedTuple

from grewrite.base.errors import LimitError, Span
from grewrite.engine.definitions import Linked
from grewrite.engine.formula import EVERYTHING, NOTHING, WIDEST, Formula, sets_in, stored_set
from grewrite.engine.program import Assign, EdgeAtom, Member, Rule, Stage, Step, unique
from grewrite.engine.steps import Recall, Remember
from grewrite.graph.marks import PATTERNS
from grewrite.syntax import tree

GIVEN = ""  # among a scope's sets, its conditioning set as it was passed: a name that no `let` can have


class Scope(NamedTuple):
    """One application of a transform."""

    transform: Linked
    number: int  # keeps its relations private
    sets: dict[str, Formula]
    query: str | None  # the built-in transform that it is a part of, which a refusal then names
    taken_over: dict[str, str]  # relations that other transforms returned, and that it goes on with in place

    @property
    def owner(self) -> str:
        return self.transform.definition.name.text

    def relation(self, name: str) -> str:
        return self.taken_over.get(name) or unique(name, self.number)


class Draft:
    def __init__(self, invoke: Callable[[tree.Invocation, Scope], Formula]) -> None:
        self.steps: list[Step] = []
        self.alive = EVERYTHING  # the nodes of the working graph
        self.numbers = count(1)
        self.growing: set[str] = set()  # the stored sets that the stage at hand adds to
        self.starts: dict[int, Recall] = {}  # by scope: the way back to the graph that it began with
        self.recalled: set[int] = set()  # the scopes that take it
        self._invoke = invoke

    def set(self, expression: tree.SetExpression, scope: Scope) -> Formula:
        if isinstance(expression, tree.Name):
            return self.alive if expression.is_all else scope.sets[expression.text]
        if isinstance(expression, tree.Relatives):
            nodes = self.set(expression.argument, scope)
            found = self._relatives(expression, nodes)
            return self.either(found, self._of_gone(expression, nodes, scope), expression.span)
        if isinstance(expression, tree.Invocation):
            return self._invoke(expression, scope)
        if isinstance(expression, tree.Union):
            result, rest = NOTHING, [("+", item) for item in expression.items]
        else:
            result, rest = self.set(expression.first, scope), list(expression.rest)
        for operator, operand in rest:
            other = self.set(operand, scope)
            combine = self.either if operator == "+" else self.both
            result = combine(result, ~other if operator == "-" else other, expression.span)
        return result

    def either(self, a: Formula, b: Formula, span: Span) -> Formula:
        a, b = self._narrowed(a, b, span)
        return a | b

    def both(self, a: Formula, b: Formula, span: Span) -> Formula:
        a, b = self._narrowed(a, b, span)
        return a & b

    def _narrowed(self, a: Formula, b: Formula, span: Span) -> list[Formula]:
        """Stores them first, if together they read more sets than one formula can."""
        if len(sets_in((a, b))) <= WIDEST:
            return [a, b]
        if any(len(side.sets) > 1 and self.growing.intersection(side.sets) for side in (a, b)):
            raise LimitError(
                f"a set that this stage grows can be combined with {WIDEST - 1} others at most",
                span,
                "split the condition into several",
            )
        return [self.store("part", side) if len(side.sets) > 1 else side for side in (a, b)]

    def fresh(self, name: str) -> str:
        return unique(name, next(self.numbers))

    def store(self, name: str, value: Formula) -> Formula:
        self.steps.append(assign := Assign(self.fresh(name), value))
        return stored_set(assign.name)

    def add_stage(self, title: str, rules: tuple[Rule, ...], span: Span, *, once: bool, written: bool = True) -> None:
        self.steps.append(Stage(title, rules, once, span, next(self.numbers), written))

    def _of_gone(self, call: tree.Relatives, nodes: Formula, scope: Scope) -> Formula:
        """Conditioning takes nodes out of the working graph. They keep the relatives that they had at the start."""
        span, start = call.span, self.starts[scope.number]
        if self.alive == start.alive:
            return NOTHING
        left_out = self.both(start.alive, ~self.alive, span)
        gone = self.both(self.both(nodes, scope.sets.get(GIVEN, NOTHING), span), left_out, span)
        if gone == NOTHING:
            return NOTHING
        self.recalled.add(scope.number)
        self.steps += [now := Remember(self.fresh("graph")), start]
        found = self._relatives(call, gone)
        self.steps.append(Recall(now.name, self.alive))
        return found

    def _relatives(self, call: tree.Relatives, nodes: Formula) -> Formula:
        span = call.span
        found = self.store(" ".join(span.text.split()), NOTHING)
        edge = EdgeAtom(PATTERNS["<-" if call.function in ("pa", "an") else "->"], ("i", "j"), True, span)
        starts = (nodes, found) if call.function in ("an", "de") else (nodes,)
        rules = tuple(
            Rule(call.function, (Member(start, ("i",), span), edge), (Member(found, ("j",), span),), span)
            for start in starts
        )
        self.add_stage(span.text, rules, span, once=False, written=False)
        return found
