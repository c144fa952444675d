"""What can be read off a transform's definition."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from grewrite.engine.program import EXTEND
from grewrite.syntax import tree
from grewrite.syntax.tree import Definition, Name, SetExpression


class Linked(NamedTuple):
    """A checked definition, with the transforms that it uses."""

    definition: Definition
    applies: Mapping[str, "Linked"]
    depth: int
    is_built_in: bool = False
    form: str = "graph"  # of what it returns: see `tree.Return`
    places: int = 0  # of a relation that it returns
    relations: tuple[str, ...] = ()
    makes_nodes: bool = False

    def relation_call(self, value: tree.Union) -> tree.Invocation | None:
        """The value of a `let`, if it is just a transform that returns a relation."""
        match value.items:
            case [tree.Invocation(name) as call] if name.text in self.applies:
                return call if self.applies[name.text].form == "relation" else None
        return None


def parameters_of(definition: Definition) -> list[tree.Parameter]:
    """With the one after the bar last."""
    return [*definition.parameters, *definition.given]


def rules_of(step: tree.Step) -> Sequence[tree.Rule]:
    """Its own, so a loop has none."""
    return (step.rules or ()) if isinstance(step, tree.Stage | tree.Return) else ()


def heads_of(step: tree.Step, form: str) -> list[tree.Atom]:
    return [atom for rule in rules_of(step) for atom in rule.head if atom.form == form]


def transforms_named_in(definition: Definition) -> Iterator[Name]:
    for step in tree.every_step(definition.steps):
        sets: Sequence[SetExpression | None] = ()
        match step:
            case tree.Accepts(through=through) if through and through.text != EXTEND:
                yield through
            case tree.Application(name, sets):
                yield name
            case tree.Assignment(_, value):
                sets = [value]
            case tree.Return():
                sets = [step.nodes, step.equal_to]
        parts = (part for nodes in sets if nodes for part in parts_of(nodes))
        yield from (part.name for part in parts if isinstance(part, tree.Invocation))


def parts_of(expression: SetExpression) -> Iterator[SetExpression]:
    yield expression
    match expression:
        case tree.Union(items):
            inner = items
        case tree.Combination(first, rest):
            inner = [first, *(operand for _, operand in rest)]
        case tree.Relatives(_, argument):
            inner = [argument]
        case tree.Invocation():
            inner = expression.sets
        case _:
            inner = []
    for part in inner:
        yield from parts_of(part)


def signature(definition: Definition) -> str:
    sides = (", ".join(p.name.text for p in side) for side in (definition.parameters, definition.given))
    return f"{definition.name.text}({' | '.join(sides).removesuffix(' | ').strip()})"
