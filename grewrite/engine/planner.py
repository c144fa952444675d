"""Chooses an operator for each stage, from the rules alone."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from grewrite.engine.formula import EVERYTHING, WIDEST, Formula, sets_in
from grewrite.engine.program import Admit, Assign, Claim, Keep, Program, Repeat, Stage, Step
from grewrite.engine.repeating import Loop, Operation
from grewrite.engine.state import State
from grewrite.engine.steps import MakeNodes, Plain, Recall, Remember, SetAside, TakeBack
from grewrite.engine.walks import shapes
from grewrite.engine.walks.shapes import Band, Growth, Misfit, Phase, Pick, View
from grewrite.engine.walks.walk import Walk
from grewrite.graph.marks import STORED

if TYPE_CHECKING:
    from grewrite.engine.walks.spread import Spread

_Shape = TypeVar("_Shape")
RESULT = "result"  # the stored set that a search answers with


class SetValue(NamedTuple):
    step: Assign

    def run(self, state: State) -> None:
        state.sets[self.step.name] = state.mask(self.step.value)


class Restrict(NamedTuple):
    keep: Formula
    last: bool

    def run(self, state: State) -> None:
        state.edges = state.edges.restricted(state.mask(self.keep), renumber=self.last)


class Choice(NamedTuple):
    stage: Stage
    operator: str  # "walk", "spread" or "joins"
    obstacles: Sequence[Misfit] = ()  # what rules out the walk


class Plan(NamedTuple):
    operations: Sequence[Operation]
    choices: Sequence[Choice]
    result_nodes: Formula
    search: "Spread | None"  # the whole transform as one spread, if it is that

    @property
    def lone_walk(self) -> Walk | None:
        """The whole transform as one walk, if it is that."""
        work = [operation for operation in self.operations if not isinstance(operation, Admit | Claim)]
        return work[0] if len(work) == 1 and isinstance(work[0], Walk) else None


def make_plan(program: Program, joins_only: bool = False) -> Plan:
    return _Planner(program, joins_only).plan()


def _whole(nodes: Formula) -> list[Pick]:
    return [Pick(Band(nodes, frozenset({letter}), nodes), letter) for letter in STORED]


class _Planner:
    def __init__(self, program: Program, joins_only: bool) -> None:
        self._program, self._joins_only = program, joins_only
        self._operations: list[Operation] = []
        self._choices: list[Choice] = []
        self._phases: list[Phase] = []
        self._only_sets, self._alive = True, EVERYTHING
        # What is planned but not yet stored: a view with its stages, or else stages that share one join.
        self._view, self._viewed = View(), list[Stage]()
        self._joined: list[Stage] = []

    def plan(self) -> Plan:
        steps, result = self._program.steps, self._program.result_set
        self._steps(steps, ends_in_the_result=result is None)
        self._flush_joins()
        if result is None:
            assert isinstance(steps[-1], Keep)
            return Plan(self._operations, self._choices, steps[-1].nodes, None)
        search = None
        if self._only_sets and not self._program.result_relation:
            search = _spread([*self._phases, _copy(result, RESULT)], self._program.parameters, [RESULT])
        return Plan(self._operations, self._choices, result, search)

    def _steps(self, steps: Sequence[Step], ends_in_the_result: bool) -> None:
        for number, step in enumerate(steps, 1):
            if isinstance(step, Assign):
                self._flush_joins()
                self._operations.append(SetValue(step))
                self._phases.append(_copy(step.value, step.name))
            elif isinstance(step, Stage):
                self._stage(step)
            elif isinstance(step, Repeat):
                self._repeat(step)
            elif isinstance(step, Keep):
                if not _only_claims(step, steps[number - 2] if number > 1 else None):
                    is_last = ends_in_the_result and all(_only_claims(later, step) for later in steps[number:])
                    self._keep(step, is_last)
                self._alive = step.nodes
                if step.claim:
                    self._operations.append(step.claim)
            else:
                self._other(step)

    def _other(self, step: Admit | Plain) -> None:
        if isinstance(step, TakeBack):  # nothing will see the view's edges
            self._view, self._viewed = View(), []
        elif isinstance(step, Admit | SetAside | Remember | MakeNodes):
            self._flush_view()
        self._flush_joins()
        self._operations.append(step)
        self._alive = step.alive if isinstance(step, TakeBack | Recall | MakeNodes) else self._alive
        self._only_sets &= isinstance(step, Admit)

    def _repeat(self, loop: Repeat) -> None:
        self._flush_view()
        self._flush_joins()
        outer, self._operations, self._alive = self._operations, [], loop.alive
        self._steps(loop.steps, ends_in_the_result=False)
        self._flush_view()
        self._flush_joins()
        outer.append(Loop(loop, [*self._operations, *map(SetValue, loop.carry)]))
        self._operations, self._alive, self._only_sets = outer, loop.alive, False

    def _shaped(self, shape: Callable[[Stage], _Shape], stage: Stage) -> _Shape | None:
        try:
            return None if self._joins_only else shape(stage)
        except Misfit:
            return None

    def _stage(self, stage: Stage) -> None:
        if (growths := self._shaped(shapes.growths_of, stage)) is not None:
            self._flush_joins()
            guards = sets_in(end for band, _ in growths for end in (band.first, band.last))
            inputs = sorted({*guards, *self._view.sets(), *stage.grown})
            self._phases.append((growths, self._view))
            self._operations.append(_spread(self._phases[-1:], inputs, sorted(stage.grown)))
            self._choices.append(Choice(stage, "spread"))
            return
        obstacles: Sequence[Misfit] = [Misfit("runs only once")] if stage.once or self._joins_only else []
        view = View(cuts=self._shaped(shapes.cuts_of, stage) or ())
        if len(view.sets()) > WIDEST:
            view = View()
        if not view.cuts and not obstacles:
            productions, obstacles = shapes.productions_of(stage)
            view = View(productions=productions)
        if view.cuts or not obstacles:
            self._flush_joins()
            self._extend_view(view, stage)
        else:
            self._flush_view()
            self._joined.append(stage)
            self._choices.append(Choice(stage, "joins", obstacles))

    def _extend_view(self, view: View, stage: Stage) -> None:
        both = View(self._view.cuts + view.cuts, view.productions)
        # Closures are never merged; but a table that includes the one before makes that one redundant.
        if len(both.sets()) > WIDEST or (self._view.productions and not view.includes(self._view)):
            self._flush_view()
            both = view
        self._view = both
        self._viewed.append(stage)
        self._choices.append(Choice(stage, "walk"))

    def _keep(self, keep: Keep, last: bool) -> None:
        self._only_sets = False
        nodes, stage, _ = keep
        picks = _whole(nodes) if stage is None else self._shaped(shapes.picks_of, stage)
        fits = picks is not None and len({*self._view.sets(pick.band for pick in picks), *nodes.sets}) <= WIDEST
        if picks is not None and fits and (self._viewed or (stage and not self._joined)):
            self._store_view([pick._replace(band=pick.band.within(nodes)) for pick in picks], nodes, last)
            self._choices += [Choice(stage, "walk")] if stage else []
            return
        self._flush_view()
        if stage:
            self._joined.append(stage)
            reason = "follows joins, so it shares their index" if fits else "is not one edge to one edge"
            self._choices.append(Choice(stage, "joins", [Misfit(reason)]))
        if self._joined:
            self._flush_joins(keep, last)
        else:
            self._operations.append(Restrict(nodes, last))

    def _flush_view(self) -> None:
        if self._viewed:
            self._store_view(_whole(EVERYTHING), None, False)

    def _store_view(self, picks: Sequence[Pick], keep: Formula | None, last: bool) -> None:
        self._operations.append(Walk(self._view, picks, self._viewed, keep, last))
        self._view, self._viewed, self._only_sets = View(), [], False

    def _flush_joins(self, keep: Keep | None = None, last: bool = False) -> None:
        if self._joined:
            from grewrite.engine.joins.join import Ending, Join  # most scripts never need it

            ending = Ending(keep.nodes, keep.stage is not None, last) if keep else None
            self._operations.append(Join(self._joined, ending, self._alive))
            self._joined, self._only_sets = [], False


def _only_claims(step: Step, before: Step | None) -> bool:
    """Whether it returns just what the step before it did, and so leaves the edges alone."""
    return isinstance(step, Keep) and isinstance(before, Keep) and not step.stage and step.nodes == before.nodes


def _copy(nodes: Formula, name: str) -> Phase:
    return [Growth(Band(nodes, frozenset(), EVERYTHING), name)], View()


def _spread(phases: Sequence[Phase], inputs: Sequence[str], outputs: Sequence[str]) -> "Spread":
    from grewrite.engine.walks.spread import Spread

    return Spread(phases, inputs, outputs)
