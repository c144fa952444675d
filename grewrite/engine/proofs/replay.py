"""A transform run again, with what an ordinary run forgets."""

from collections.abc import Iterator
from typing import NamedTuple

from grewrite.engine.joins.join import Join
from grewrite.engine.planner import make_plan
from grewrite.engine.program import Claim, Program, Stage
from grewrite.engine.proofs.history import History
from grewrite.engine.repeating import Operation, unrolled
from grewrite.engine.state import State
from grewrite.engine.transform import Transform
from grewrite.engine.walks.walk import Walk


class StageRun(NamedTuple):
    """One run of a stage, between two times of its history."""

    stage: Stage
    history: History
    start: int
    end: int
    returns: bool  # it is a `return` block, which writes into a new graph

    @property
    def last_reading(self) -> int:
        """The time of the last state that its rules saw."""
        return self.start if self.stage.once else self.end


def _written_stages(history: History) -> Iterator[StageRun]:
    join = history.join
    for number, stage in enumerate(join.stages):
        if stage.written:
            returns = join.into_new_graph and number == len(join.stages) - 1
            yield StageRun(stage, history, history.end_of(number - 1), history.end_of(number), returns)


def stage_runs(program: Program, state: State) -> Iterator[StageRun]:
    """Runs the program round by round, as the language defines it. A stage in a loop comes once for each pass."""
    for operation in unrolled(make_plan(program, joins_only=True).operations, state):
        if isinstance(operation, Join):
            yield from _written_stages(History(operation, state))
        else:
            operation.run(state)


class Replay:
    """A run's operations, with its loops unrolled. `before[n]` is the state that operation n found.

    The edges that a last walk gives are not built, since a proof needs only one of them.
    """

    def __init__(self, transform: Transform, state: State, joins_only: bool = False) -> None:
        plan = make_plan(transform.program, joins_only=True) if joins_only else transform.plan
        planned = list(plan.operations)
        while planned and isinstance(planned[-1], Claim):
            planned.pop()
        self.operations: list[Operation] = []
        self.before: list[State] = []
        self.histories: dict[int, History] = {}  # of the joins
        for number, operation in enumerate(unrolled(planned, state)):
            self.operations.append(operation)
            self.before.append(state.snapshot())
            is_last_walk = isinstance(operation, Walk) and operation is planned[-1]
            if isinstance(operation, Join):
                self.histories[number] = History(operation, state)
            elif not is_last_walk:
                operation.run(state)
        self.before.append(state.snapshot())

    @property
    def end(self) -> int:
        """The number that an operation after the last would have."""
        return len(self.operations)

    def stage_runs(self, start: int, stop: int) -> list[StageRun]:
        """Those of a range of the operations."""
        histories = (self.histories[number] for number in range(start, stop) if number in self.histories)
        return [run for history in histories for run in _written_stages(history)]
