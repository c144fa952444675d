"""A checked transform with every `apply` written out: what the planner reads.

Every name is unique, and no stored set changes after the stage that makes it, but between the passes of a loop.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from grewrite.base.errors import GrewriteError, Span
from grewrite.engine.formula import Formula
from grewrite.engine.steps import Plain
from grewrite.graph.marks import Letters, mirrored

if TYPE_CHECKING:
    from grewrite.engine.state import State


def unique(name: str, number: int) -> str:
    return f"{name}#{number}"


def as_written(unique_name: str) -> str:
    return unique_name.rpartition("#")[0] or unique_name


class EdgeAtom(NamedTuple):
    letters: Letters
    terms: tuple[str, ...]
    positive: bool  # false: in a body, `not`; in a head, `drop`
    span: Span

    def read_from(self, start: str) -> Letters:
        return self.letters if self.terms[0] == start else mirrored(self.letters)


class Relation(NamedTuple):
    name: str
    terms: tuple[str, ...]
    positive: bool
    span: Span


class Mark(NamedTuple):
    """In a head: the marks that the ends of an edge get, or ANY for an end that stays as it is."""

    near: str
    far: str
    terms: tuple[str, ...]
    span: Span


class Member(NamedTuple):
    nodes: Formula  # in a head, always one stored set
    terms: tuple[str, ...]
    span: Span


class Differ(NamedTuple):
    terms: tuple[str, ...]
    span: Span


Condition = EdgeAtom | Relation | Member | Differ
Effect = EdgeAtom | Relation | Member | Mark


class Rule(NamedTuple):
    name: str
    body: tuple[Condition, ...]
    head: tuple[Effect, ...]
    span: Span

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term for atom in self.body for term in atom.terms))


def _takes_away(effect: Effect) -> bool:
    is_dropped = isinstance(effect, EdgeAtom | Relation) and not effect.positive
    return is_dropped or isinstance(effect, Mark)


class MarkingError(GrewriteError):
    """A `mark` that cannot be carried out."""


class Assign(NamedTuple):
    name: str
    value: Formula


class Stage(NamedTuple):
    title: str  # such as "stage meek of essential"
    rules: tuple[Rule, ...]
    once: bool
    span: Span
    position: int  # tells two applications of one transform apart
    written: bool = True  # false for the rules behind an(...) and its like

    @property
    def grown(self) -> frozenset[str]:
        return frozenset(e.nodes.sets[0] for rule in self.rules for e in rule.head if isinstance(e, Member))

    @property
    def changes_edges(self) -> bool:
        return any(isinstance(effect, EdgeAtom | Mark) for rule in self.rules for effect in rule.head)

    @property
    def drops(self) -> bool:
        return any(_takes_away(effect) for rule in self.rules for effect in rule.head)


EXTEND = "extend"  # the one conversion that is not a transform


class Acceptance:
    """One `accepts` step. The engine only hands it to its host."""

    def __init__(
        self,
        kinds: tuple[str, ...],
        causal: bool = False,
        through: str | None = None,
        converter: Any = None,
        condition: tuple[Formula, ...] = (),
        without: str | None = None,
    ) -> None:
        self.kinds, self.causal, self.condition, self.without = kinds, causal, condition, without
        self.through = through  # the name of a conversion
        self.converter = converter  # its linked transform, unless it is EXTEND


class Admit:
    """The host must take the working graph by one of the options, and may convert it."""

    def __init__(self, owner: str, options: Sequence[Acceptance]) -> None:
        self.owner, self.options = owner, options

    def run(self, state: "State") -> None:
        if state.host:
            state.host.admit(self, state)


class Claim(NamedTuple):
    """What a `return` says of the working graph, which is now on `nodes`."""

    kinds: tuple[str, ...]
    nodes: Formula
    given: Formula | None  # what an applied transform conditioned on
    is_built_in: bool

    def run(self, state: "State") -> None:
        if state.host:
            state.host.claim(self, state)


class Keep(NamedTuple):
    """Replace the working graph by its part on `nodes`, or by what the stage's one round derives there."""

    nodes: Formula
    stage: Stage | None = None
    claim: Claim | None = None


class Repeat(NamedTuple):
    """The steps run until a pass changes nothing. After each, `carry` gives the loop's sets their new values."""

    steps: tuple["Step", ...]
    carry: tuple[Assign, ...]
    lasting: frozenset[str]  # the relations that outlive a pass; those of applied transforms do not
    alive: Formula
    span: Span

    @property
    def carried(self) -> list[str]:
        return [assign.name for assign in self.carry]


Step = Admit | Assign | Stage | Keep | Repeat | Plain


class Program(NamedTuple):
    parameters: tuple[str, ...]
    steps: tuple[Step, ...]  # ends in a Keep, if the result is a graph
    result_set: Formula | None = None  # for a verdict, the nodes that make it false
    result_relation: str | None = None  # of which the facts within `result_set` are the result


def stages_of(steps: Iterable[Step]) -> Iterator[Stage]:
    for step in steps:
        if isinstance(step, Repeat):
            yield from stages_of(step.steps)
        elif isinstance(step, Stage):
            yield step
        elif isinstance(step, Keep) and step.stage:
            yield step.stage
