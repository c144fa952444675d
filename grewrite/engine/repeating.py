"""`repeat`: operations that run again until a pass changes nothing."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, LimitError
from grewrite.engine.program import Repeat
from grewrite.engine.state import State
from grewrite.graph.pairs import Ids


class Operation(Protocol):
    def run(self, state: State) -> None: ...


def unrolled(operations: Sequence[Operation], state: State) -> Iterator[Operation]:
    """Without loops. The caller runs each on the state before it asks for the next."""
    for operation in operations:
        if isinstance(operation, Loop):
            yield from operation.passes(state)
        else:
            yield operation


def _same_facts(one: Sequence[Ids], other: Sequence[Ids]) -> bool:
    if len(one[0]) != len(other[0]):
        return False
    if not len(one[0]):
        return True
    first, second = (np.stack(columns)[:, np.lexsort(columns)] for columns in (one, other))
    return np.array_equal(first, second)


class Loop(NamedTuple):
    step: Repeat
    operations: Sequence[Operation]

    def run(self, state: State) -> None:
        for operation in self.passes(state):
            operation.run(state)

    def passes(self, state: State) -> Iterator[Operation]:
        """Brent's method finds a cycle of any length, with one earlier state to compare with."""
        earlier, earlier_pass = state.snapshot(), 0
        for number in count(1):
            before = state.snapshot()
            yield from unrolled(self.operations, state)
            state.relations = {name: facts for name, facts in state.relations.items() if name in self.step.lasting}
            if self._are_alike(state, before):
                return
            if self._are_alike(state, earlier):
                raise GrewriteError(
                    f"this `repeat` never settles: it returns to the same state every {number - earlier_pass} passes",
                    self.step.span,
                    "let each pass only add, or only take away",
                )
            if number > state.size + limits.PASSES.value:
                raise LimitError(
                    f"this `repeat` has not settled after {number:,} passes",
                    self.step.span,
                    f"if it will, set the environment variable {limits.PASSES.variable} to more",
                )
            if number >= 2 * earlier_pass:
                earlier, earlier_pass = state.snapshot(), number

    def _are_alike(self, one: State, other: State) -> bool:
        changed = (name for name in self.step.lasting if one.relations.get(name) is not other.relations.get(name))
        return (
            all(np.array_equal(one.sets[name], other.sets[name]) for name in self.step.carried)
            and all(_same_facts(one.columns(name), other.columns(name)) for name in changed)
            and one.edges.same_as(other.edges)
        )
