"""The syntax tree. Named tuples, since they cost a third of what dataclasses do at start-up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, Span

# Sets


class Name(NamedTuple):
    text: str
    span: Span
    quoted: bool = False

    @property
    def is_all(self) -> bool:
        return self.text == "all" and not self.quoted


def path_text(name: Name) -> str:
    """A path as typed: a backslash in it is a Windows separator, not an escape."""
    return name.span.text[1:-1] if name.quoted else name.text


class Union(NamedTuple):
    """Sets separated by commas, with or without brackets."""

    items: Sequence["SetExpression"]
    span: Span


class Combination(NamedTuple):
    first: "SetExpression"
    rest: Sequence[tuple[str, "SetExpression"]]  # applied left to right: "+", "-" or "&"
    span: Span


class Relatives(NamedTuple):
    function: str  # pa, ch, an or de
    argument: Union
    span: Span


class Invocation(NamedTuple):
    """What a transform returns for these sets, of which the last may stand after a bar."""

    name: Name
    arguments: Sequence["SetExpression"]
    given: Union | None
    span: Span

    @property
    def sets(self) -> list["SetExpression"]:
        return [*self.arguments, *(self.given.items if self.given else ())]


SetExpression = Name | Union | Combination | Relatives | Invocation

# Models

NamedEdge = tuple[str, str, str]


class Declaration(NamedTuple):
    """A piece of a model, in whichever notation it was written."""

    span: Span
    nodes: Sequence[str] = ()  # in order of appearance
    edges: Sequence[NamedEdge] = ()
    coefficients: Sequence[tuple[NamedEdge, float]] = ()  # further edges, with their numbers
    variances: Sequence[tuple[str, float]] = ()
    roles: Sequence[tuple[str, str]] = ()
    positions: Sequence[tuple[str, float, float]] = ()
    factors: Sequence[str] = ()  # left of `=~`
    kind: str | None = None  # as stated: "mag", or "admg from mag"
    facts: Sequence[tuple[str, Sequence[str]]] = ()
    fixed: Sequence[tuple[NamedEdge, float]] = ()
    equal: Sequence[NamedEdge] = ()
    given: Sequence[str] = ()
    details: str | None = None  # packed, as another format would carry them
    constraint: str | None = None  # one that `fit` cannot keep


class Role(NamedTuple):
    role: str
    nodes: Union
    span: Span


class Drop(NamedTuple):
    """Takes edges, or nodes, or a role of theirs out of the model."""

    what: Declaration | Union
    role: str | None
    span: Span


class Model(NamedTuple):
    name: Name
    body: Sequence["Declaration | Role | Drop | Load"]
    span: Span


class Use(NamedTuple):
    name: Name
    kind: Name | None
    span: Span


class Load(NamedTuple):
    path: Name
    format: Name | None
    span: Span


# Queries


class Option(NamedTuple):
    word: Name
    value: Name


class Call(NamedTuple):
    name: Name
    span: Span
    arguments: Sequence[SetExpression] = ()
    given: Union | None = None
    options: Sequence[Option] = ()
    subject: "Call | None" = None  # the query after `matrix`, `why` and their like
    edge: tuple[Name, str, Name] | None = None  # after `why`


Value = Call | Union


def as_call(value: Value) -> Call:
    """A lone word, read as a query."""
    if isinstance(value, Call):
        return value
    if word := lone_word(value):
        return Call(word, word.span)
    raise GrewriteError("expected a query, found a set", value.span, "to see a set, put `show` before it")


def lone_word(value: Value | SetExpression) -> Name | None:
    if isinstance(value, Union) and len(value.items) == 1 and value.span == value.items[0].span:
        value = value.items[0]
    return value if isinstance(value, Name) else None


class Literal(NamedTuple):
    """What stands in braces after `==`: edges, nodes, or sets of nodes."""

    parts: Sequence[Declaration]
    span: Span


class Let(NamedTuple):
    name: Name
    value: Value
    span: Span


class Output(NamedTuple):
    value: Value
    path: Name | None
    format: Name | None
    span: Span


class Assertion(NamedTuple):
    negated: bool
    left: Value
    right: Value | Literal | None
    span: Span


class EdgeAssertion(NamedTuple):
    negated: bool
    edges: Declaration
    span: Span


# Rules


class Atom(NamedTuple):
    """A condition or an effect of a rule."""

    form: str  # "edge", "relation", "member", "differ", "mark", "new" or "role"
    subject: "str | SetExpression"  # the edge's marks, the set, or the name of the relation, new node or role
    terms: Sequence[Name]  # for "new", its variable and then its arguments
    span: Span
    positive: bool = True  # false after `not` and `drop`
    is_unordered: bool = False  # the arguments of "new" are in braces


class Rule(NamedTuple):
    name: Name
    body: Sequence[Atom]
    head: Sequence[Atom]
    span: Span


class Assignment(NamedTuple):
    name: Name
    value: Union
    span: Span


class Stage(NamedTuple):
    once: bool
    name: Name | None
    rules: Sequence[Rule]
    span: Span


class Application(NamedTuple):
    name: Name
    arguments: Sequence[SetExpression]
    span: Span


class Accepts(NamedTuple):
    kinds: Sequence[Name]
    span: Span
    causal: bool = False
    through: Name | None = None
    condition: tuple[SetExpression, ...] = ()  # two sets that must be equal
    without: str | None = None  # a role


class Return(NamedTuple):
    kinds: Sequence[Name]  # the result is of the first that is true
    nodes: SetExpression | None
    rules: Sequence[Rule] | None
    span: Span
    form: str = "graph"  # or "nodes", "relation" or "verdict"
    relation: Name | None = None
    equal_to: SetExpression | None = None  # what a verdict compares the nodes with


class Input(NamedTuple):
    name: Name
    places: int
    span: Span


class Repeat(NamedTuple):
    steps: Sequence["Step"]
    span: Span


Step = Accepts | Input | Assignment | Stage | Repeat | Application | Return


def every_step(steps: Sequence[Step]) -> Iterator[Step]:
    """With those in loops."""
    for step in steps:
        yield step
        if isinstance(step, Repeat):
            yield from every_step(step.steps)


class Parameter(NamedTuple):
    name: Name
    default: SetExpression | None
    is_required: bool = False  # even if it is the only one

    @property
    def has_default(self) -> bool:
        return self.default is not None


class Definition(NamedTuple):
    name: Name
    parameters: Sequence[Parameter]
    given: Sequence[Parameter]
    description: str
    steps: Sequence[Step]
    span: Span


Statement = Declaration | Role | Drop | Model | Use | Load | Let | Output | Assertion | EdgeAssertion | Definition
