"""A checked transform with every `apply` written out: what the planner reads.

No stored set changes after the stage that makes it, and every name is unique.
"""

from collections.abc import Iterable
from typing import NamedTuple

from grewrite.base.errors import Span
from grewrite.engine.formula import Formula
from grewrite.graph.edges import ARROW, BACK, DASHED, LINE, MARKS, MIRROR

Letters = frozenset[int]
PATTERNS: dict[str, Letters] = {
    **{mark: frozenset({letter}) for letter, mark in enumerate(MARKS)},
    "*->": frozenset({ARROW, DASHED}),
    "<-*": frozenset({BACK, DASHED}),
    "*--": frozenset({BACK, LINE}),
    "--*": frozenset({ARROW, LINE}),
    "*-*": frozenset({ARROW, DASHED, LINE, BACK}),
}


def mirrored(letters: Letters) -> Letters:
    return frozenset(MIRROR[letter] for letter in letters)


def unique(name: str, number: int) -> str:
    return f"{name}#{number}"


def as_written(unique_name: str) -> str:
    return unique_name.rpartition("#")[0] or unique_name


class Edge(NamedTuple):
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


class Member(NamedTuple):
    nodes: Formula  # in a head, always one stored set
    terms: tuple[str, ...]
    span: Span


class Differ(NamedTuple):
    terms: tuple[str, ...]
    span: Span


Condition = Edge | Relation | Member | Differ
Effect = Edge | Relation | Member


class Rule(NamedTuple):
    name: str
    body: tuple[Condition, ...]
    head: tuple[Effect, ...]
    span: Span

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term for atom in self.body for term in atom.terms))


class Assign(NamedTuple):
    name: str
    value: Formula


class Stage(NamedTuple):
    title: str  # such as "stage meek of essential"
    rules: tuple[Rule, ...]
    once: bool
    span: Span
    position: int  # among the program's steps, which tells two applications of one transform apart
    written: bool = True  # false for the rules behind an(...) and its like

    @property
    def grown(self) -> frozenset[str]:
        return frozenset(e.nodes.sets[0] for rule in self.rules for e in rule.head if isinstance(e, Member))

    @property
    def drops(self) -> bool:
        return any(not isinstance(e, Member) and not e.positive for rule in self.rules for e in rule.head)


class Keep(NamedTuple):
    """Replace the working graph by its part on `nodes`, or by what the stage's one round derives there."""

    nodes: Formula
    stage: Stage | None = None


Step = Assign | Stage | Keep


class Program(NamedTuple):
    parameters: tuple[str, ...]
    steps: tuple[Step, ...]  # ends in a Keep, unless the result is a set
    result_set: Formula | None = None


def stages_of(steps: Iterable[Step]) -> list[Stage]:
    inner = (step.stage if isinstance(step, Keep) else step for step in steps)
    return [stage for stage in inner if isinstance(stage, Stage)]
