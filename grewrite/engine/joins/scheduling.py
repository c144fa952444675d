"""Which passes run together as one program, and the programs that were made for data of various sizes."""

from collections.abc import Iterator, Sequence

from grewrite.engine.joins import marking
from grewrite.engine.joins.clauses import Clause, clauses_of
from grewrite.engine.joins.passes import Pass, passes_of
from grewrite.engine.joins.programs import JoinProgram, Situation, predicates_in, program_of
from grewrite.engine.joins.projecting import without_idle_variables
from grewrite.engine.joins.relations import Relations
from grewrite.engine.program import EdgeAtom, Mark, Stage
from grewrite.graph.marks import ANY, Letters, mirrored

FEW_FACTS = 400  # any order of the variables is quicker than weighing them
_MOST_PROGRAMS = 64  # that are kept for one batch


def _rough(count: int) -> int:
    """To a power of four, so that a program serves many graphs."""
    return count.bit_length() + 1 >> 1


def live_letters(stage: Stage, present: Letters, into_new_graph: bool = False) -> Letters:
    """Those that the working graph can come to have in the stage."""
    heads = [] if into_new_graph else [head for rule in stage.rules for head in rule.head]
    added = frozenset().union(*(head.letters for head in heads if isinstance(head, EdgeAtom) and head.positive))
    marks = {mark for head in heads if isinstance(head, Mark) for mark in (head.near, head.far)} - {ANY}
    letters = present | added | mirrored(added)
    return marking.letters_after(letters, marks) if marks else letters


def stage_clauses(stage: Stage, present: Letters, into_new_graph: bool) -> tuple[list[Clause], Letters]:
    """With the letters that they were written out for."""
    marks = any(isinstance(head, Mark) for rule in stage.rules for head in rule.head)
    live = present if stage.once and not marks else live_letters(stage, present, into_new_graph)
    return [clause for rule in stage.rules for clause in clauses_of(rule, stage.grown, live, into_new_graph)], live


class Batch:
    """Passes that run as one program. If `ends_stage`, that stage's sets are then complete."""

    def __init__(self, passes: Sequence[Pass], stage: Stage) -> None:
        self.passes, self.stage, self.ends_stage = passes, stage, False
        self._used = list(dict.fromkeys(predicate for steps in passes for predicate in predicates_in(steps)))
        self._otherwise = Batch([passes[0].otherwise], stage) if passes and passes[0].otherwise else None
        self._programs: dict[object, JoinProgram] = {}

    def _program(self, relations: Relations) -> JoinProgram:
        counts, size = list(map(relations.count, self._used)), relations.store.size
        is_small = sum(counts) < FEW_FACTS
        sizes = (*map(bool, counts), None) if is_small else (*map(_rough, counts), _rough(size))
        key = sizes, frozenset(relations.indexes), frozenset(relations.changed)
        if key not in self._programs:
            if len(self._programs) == _MOST_PROGRAMS:
                self._programs.clear()
            facts = dict(zip(self._used, map(float, counts), strict=True))
            self._programs[key] = program_of(
                self.passes, Situation(None if is_small else max(size, 1), facts, *key[1:])
            )
        return self._programs[key]

    def rounds(self, relations: Relations, each_round: bool = False) -> Iterator[None]:
        """Run to the end. If asked, pause after each round that changed something."""
        program, is_finished = self._program(relations), True
        if program.needed_first:
            is_finished = relations.in_waves(program)
        elif program.written and self.passes[0].is_for_short_rows:
            is_finished = relations.start(program).if_rows_are_short()
        elif program.written:
            yield from relations.start(program).rounds(each_round)
        relations.finish(program)
        if self._otherwise and not is_finished:
            self._otherwise.run(relations)
        if self.ends_stage:
            relations.end_stage(self.stage)

    def run(self, relations: Relations) -> None:
        for _ in self.rounds(relations):
            pass


def batches_of(stages: Sequence[tuple[Stage, Sequence[Pass]]], together: bool) -> list[Batch]:
    """Apart, each pass is planned on the true sizes of what it reads. Together, they cost less to start."""
    batches: list[Batch] = []
    waiting: list[Pass] = []
    for stage, passes in stages:
        for steps in passes:
            if waiting and (not together or steps.otherwise or waiting[-1].otherwise):
                batches.append(Batch(waiting, stage))
                waiting = []
            waiting.append(steps)
        if stage.grown or stage is stages[-1][0]:
            batches.append(Batch(waiting, stage))
            batches[-1].ends_stage, waiting = bool(stage.grown), []
    return batches


def stage_passes(
    stage: Stage, present: Letters, into_new_graph: bool, observed: bool, but: Sequence[Clause]
) -> list[Pass]:
    clauses, live = stage_clauses(stage, present, into_new_graph)
    clauses = [clause for clause in clauses if clause not in but]
    clauses, projections = without_idle_variables(clauses, stage)
    first = [Pass([clause], [], [clause.head.predicate]) for clause in projections]
    return first + passes_of(clauses, stage.once, observed, live) if clauses else []
