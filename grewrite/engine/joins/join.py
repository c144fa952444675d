"""The join operator: a run of stages over one store of rows."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from grewrite.engine.formula import EVERYTHING, Formula
from grewrite.engine.joins import failures
from grewrite.engine.joins.clauses import Clause, Key, NewEdge, is_symmetric
from grewrite.engine.joins.programs import is_view
from grewrite.engine.joins.relations import Relations
from grewrite.engine.joins.rows import NONE
from grewrite.engine.joins.running import Fault, Oscillation
from grewrite.engine.joins.scheduling import Batch, batches_of, live_letters, stage_clauses, stage_passes
from grewrite.engine.joins.steps import GAINED, LOST
from grewrite.engine.joins.store import OutOfMemory
from grewrite.engine.joins.transfer import part_of, take_back
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.graph.edges import Edges
from grewrite.graph.marks import LETTERS, Letters
from grewrite.graph.pairs import Ids, ids_of, is_full, ranks

# Called after each round that changed something, with the stage's number and the facts that came or went.
Observer = Callable[[int, Sequence[tuple[Key, Sequence[Ids]]]], None]
_Labeller = Callable[[int], object]

FEW_EDGES = 12_000  # with no more, starting each pass on its own takes longer than running it


class Ending(NamedTuple):
    """A `return`: the graph is cut down to `nodes` and loses its loops. If it is the `last`, nodes are renumbered."""

    nodes: Formula
    into_new_graph: bool  # the last stage is its block
    last: bool


def _renamings(block: Stage) -> dict[int, Clause]:
    """The letters that a `return` block fills from just one relation, as it is. That relation is then the result."""
    clauses, found = stage_clauses(block, frozenset(LETTERS), True)[0], {}
    for clause in clauses:
        head, (source, *rest) = clause.head, clause.body
        is_whole = not rest and not clause.differs and isinstance(source.predicate.key, str)
        is_only = sum(other.head.predicate == head.predicate for other in clauses) == 1
        has_its_places = head.terms[0] != head.terms[1] and source.terms in (head.terms, head.terms[::-1])
        key = head.predicate.key
        if is_whole and is_only and has_its_places and isinstance(key, NewEdge) and not is_symmetric(key):
            found[key.letter] = clause
    return found


class Join:
    """Nothing outside `alive` can take part in a match."""

    def __init__(self, stages: Sequence[Stage], ending: Ending | None = None, alive: Formula = EVERYTHING) -> None:
        self.stages, self._ending, self._alive = stages, ending, alive
        self.into_new_graph = ending is not None and ending.into_new_graph
        self._renamings = _renamings(stages[-1]) if self.into_new_graph else {}
        self._rule_count = sum(len(stage.rules) for stage in stages)
        self._batches: dict[object, list[Batch]] = {}

    def _returns(self, number: int) -> bool:
        return self.into_new_graph and number == len(self.stages) - 1

    def _batches_for(self, numbers: range, present: Letters, observed: bool = False) -> list[Batch]:
        """For those stages, on a graph that has those letters before them."""
        if (key := (numbers, present, observed)) not in self._batches:
            stages = []
            for number in numbers:
                stage, returns = self.stages[number], self._returns(number)
                renamed = list(self._renamings.values()) if returns and not observed else []
                stages.append((stage, stage_passes(stage, present, returns, observed, renamed)))
                present = live_letters(stage, present, returns)
            self._batches[key] = batches_of(stages, together=len(numbers) > 1)
        return self._batches[key]

    def run(self, state: State, observer: Observer | None = None) -> None:
        """Rows of bits are as long as there are nodes, so a few that remain of many are renumbered first."""
        keep = None if observer or self._alive == EVERYTHING else state.mask(self._alive)
        if keep is None or 2 * np.count_nonzero(keep) >= state.size:
            self._run(state, observer, state.label)
            return
        part = part_of(state, keep)
        before = dict(part.relations)
        self._run(part, None, lambda node: state.label(int(ids_of(keep)[node])))
        take_back(state, part, keep, (name for name, facts in part.relations.items() if facts is not before.get(name)))
        is_renumbered = self._ending and self._ending.last
        state.edges = part.edges if is_renumbered else part.edges.renumbered(ids_of(keep), state.size)

    def _run(self, state: State, observer: Observer | None, label: _Labeller) -> None:
        relations = None
        if not observer and len(self.stages) > 1 and state.edges.count <= FEW_EDGES:
            relations = self._all_at_once(state)
        relations = relations or self._stage_by_stage(state, observer, label)
        self._hand_back(relations, state, {} if observer else self._renamings)

    def _all_at_once(self, state: State) -> Relations | None:
        """None if anything goes wrong, since only a run of its own can say where."""
        sets = dict(state.sets)
        with suppress(Fault, Oscillation, OutOfMemory):
            relations = Relations(state, self._rule_count)
            for batch in self._batches_for(range(len(self.stages)), relations.letters()):
                batch.run(relations)
            return relations
        state.sets = sets
        return None

    def _stage_by_stage(self, state: State, observer: Observer | None, label: _Labeller) -> Relations:
        number = 0
        try:
            relations = Relations(state, self._rule_count)
            for number in range(len(self.stages)):
                present = relations.letters()
                for batch in self._batches_for(range(number, number + 1), present, observer is not None):
                    for _ in batch.rounds(relations, each_round=observer is not None):
                        assert observer
                        observer(number, _last_changes(relations, batch))
        except OutOfMemory as failure:
            raise failures.too_large(self.stages[number], failure) from None
        except Oscillation as oscillation:
            raise failures.never_settles(self.stages[number], oscillation) from None
        except Fault as fault:
            raise failures.marking_error(relations, self.stages[number], present, fault, label) from None
        return relations

    def _letter_of(self, key: Key) -> int | None:
        """The letter of the resulting graph that a relation is, if any."""
        if self.into_new_graph:
            return key.letter if isinstance(key, NewEdge) else None
        return key if isinstance(key, int) else None

    def _hand_back(self, relations: Relations, state: State, renamings: Mapping[int, Clause]) -> None:
        ending, size = self._ending, state.size
        every_id = new_id = relations.store.nodes
        edges = Edges(size, {}) if self.into_new_graph else state.edges
        written = {letter: each for each in relations.changed if (letter := self._letter_of(each.key)) is not None}
        if ending:
            kept = state.mask(ending.nodes)
            if not is_full(kept):
                new_id = np.where(kept, ranks(kept) if ending.last else every_id, np.int32(NONE))
            unchanged = {letter: edges.of(letter) for letter in edges.letters if letter not in written}
            edges = Edges(size, unchanged).restricted(kept, renumber=ending.last)
        found = {letter: relations.pairs(each, new_id, edges.size, not ending) for letter, each in written.items()}
        for letter, clause in renamings.items():
            (source,), head = clause.body, clause.head
            found[letter] = relations.pairs(source.predicate, new_id, edges.size, False, source.terms != head.terms)
        state.edges = edges.replaced(found) if found else edges
        for predicate in () if ending and ending.last else relations.changed:
            if isinstance(predicate.key, str):
                is_pairs = predicate.places == 2
                facts = relations.pairs(predicate, every_id, size, True) if is_pairs else relations.columns(predicate)
                state.relations[predicate.key] = facts


def _last_changes(relations: Relations, batch: Batch) -> list[tuple[Key, Sequence[Ids]]]:
    changed = [predicate for steps in batch.passes for predicate in steps.changed if not is_view(predicate)]
    return [(each.key, relations.columns(each.aside(role))) for each in changed for role in (GAINED, LOST)]
