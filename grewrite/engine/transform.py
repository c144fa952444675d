"""Transforms, and the one loader that both built-in and users' rules go through."""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from typing import Any

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, code
from grewrite.base.lazy import lazy
from grewrite.engine.check import checked
from grewrite.engine.definitions import Linked, signature, transforms_named_in
from grewrite.engine.lower import lower
from grewrite.engine.planner import Plan, make_plan
from grewrite.engine.program import Admit, Assign
from grewrite.engine.steps import Selection
from grewrite.syntax import tree
from grewrite.syntax.parser import parse


class Transform:
    """A query written as rules. Run it with `graph.apply(transform, ...)`."""

    def __init__(self, linked: Linked) -> None:
        self.linked = linked
        self.definition = linked.definition
        self.name, self.description = self.definition.name.text, self.definition.description
        self.program = lower(linked)
        self.kinds = _kinds_returned(linked)
        self.is_built_in = linked.is_built_in

    @lazy
    def plan(self) -> Plan:
        return make_plan(self.program)

    @lazy
    def opening(self) -> list[Admit]:
        """What it accepts, and what the transforms do that it applies before any rule."""
        leading = takewhile(lambda step: isinstance(step, Admit | Assign | Selection), self.program.steps)
        return [step for step in leading if isinstance(step, Admit)]

    @lazy
    def is_vouched_for(self) -> bool:
        """It is built in, or does nothing to the graph but apply one such transform."""
        linked = self.linked
        while not linked.is_built_in:
            steps = [step for step in linked.definition.steps if not isinstance(step, tree.Assignment)]
            if len(steps) != 1 or not isinstance(steps[0], tree.Application):
                return False
            linked = linked.applies[steps[0].name.text]
        return True

    @property
    def warnings(self) -> list[GrewriteWarning]:
        from grewrite.engine.doubts import doubts  # the built-in rules never need it

        return list(doubts(self.definition))

    @property
    def text(self) -> str:
        """The rules as they were written."""
        return self.definition.span.text

    def __reduce__(self) -> tuple[Any, ...]:
        return Transform, (self.linked,)

    def __repr__(self) -> str:
        return f"<transform {signature(self.definition)}>"


def _kinds_returned(linked: Linked) -> list[str]:
    match linked.definition.steps[-1:]:
        case [tree.Return(kinds)]:
            return [kind.text for kind in kinds]
        case [tree.Application(name)]:
            return _kinds_returned(linked.applies[name.text])
    return []


def definitions_in(source: Source) -> list[tree.Definition]:
    """The transforms of a rule file."""
    definitions = []
    for statement in parse(source):
        if not isinstance(statement, tree.Definition):
            raise GrewriteError(
                "a rule file holds only transforms", statement.span, "put models and queries in a `.dag` script"
            )
        definitions.append(statement)
    return definitions


def link(
    definitions: Sequence[tree.Definition],
    outer: Mapping[str, Transform],
    reserved: Collection[str] = (),
    built_in: bool = False,
) -> dict[str, Transform]:
    """Check definitions that may apply each other, and those of `outer`."""
    own: dict[str, tree.Definition] = {}
    for definition in definitions:
        name = definition.name
        if name.text in reserved:
            raise GrewriteError(
                f"{code(name.text)} is a word of the language, so a transform cannot have that name",
                name.span,
                f"call yours `my_{name.text}`",
            )
        if name.text in own:
            first = own[name.text].name.span
            raise GrewriteError(f"{code(name.text)} is defined twice", name.span, f"the first is on line {first.line}")
        own[name.text] = definition
    linked: dict[str, Transform] = {}

    def resolve(name: tree.Name, callers: list[str]) -> Transform:
        if [name.text] == callers[-1:] and name.text in outer and not built_in:  # it wraps the built-in of its name
            return outer[name.text]
        if name.text in callers:
            circle = " applies ".join(map(code, [*callers[callers.index(name.text) :], name.text]))
            raise GrewriteError(f"`apply` cannot recurse: {circle}", name.span, "`stage` and `repeat` go round")
        if name.text not in own:
            return outer[name.text]
        if name.text not in linked:
            limits.NESTING.check(len(callers) + 1, "`apply` is nested at least", name.span)
            definition = own[name.text]
            known = [other for other in transforms_named_in(definition) if other.text in own or other.text in outer]
            applies = {other.text: resolve(other, [*callers, name.text]).linked for other in known}
            depth = 1 + max((other.depth for other in applies.values()), default=0)
            limits.NESTING.check(depth, "`apply` is nested", definition.name.span)
            linked[name.text] = Transform(checked(Linked(definition, applies, depth, built_in), [*own, *outer]))
        return linked[name.text]

    return {name: resolve(definition.name, []) for name, definition in own.items()}
