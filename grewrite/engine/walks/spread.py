"""The spread operator: rules that only grow sets, along the edges of the stored graph or of a view."""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.threads import cores, share_out
from grewrite.engine.formula import EVERYTHING, Cube, simplified
from grewrite.engine.state import State
from grewrite.engine.walks.automaton import ACCEPTS, NEXT, START, Automaton
from grewrite.engine.walks.shapes import Band, Growth, Phase, View
from grewrite.engine.walks.spread_loop import LANES, SAME_NODE, Memory, Questions, Script, spread
from grewrite.graph.adjacency import Adjacency
from grewrite.graph.batches import SetBatch, side_by_side
from grewrite.graph.order import sweep_order
from grewrite.graph.pairs import NO_IDS, Ids, as_ids, ids_of, mask_of

_THREAD_STEPS = 500_000  # less work than this does not repay starting a thread


class _Step(NamedTuple):
    source: Cube
    slot: int
    destination: Cube
    target: str


def _steps(growth: Growth, view: View, letters: tuple[int, ...], number: object) -> Iterator[_Step]:
    band, target = growth
    firsts, lasts = band.first.cubes(), band.last.cubes()
    if not band.letters or view == View():
        slots = [slot for slot, letter in enumerate(letters) if letter in band.letters]
        for first, slot, last in product(firsts, slots if band.letters else [SAME_NODE], lasts):
            yield _Step(first, slot, last, target)
        return
    # Each state of the view's automaton becomes a set: the nodes that a walk reaches in that state.
    sets = view.sets()
    classes = range(1 << len(sets))
    automaton = Automaton(view, [Band(EVERYTHING, band.letters, EVERYTHING)], sets, letters, classes)

    def where(state: int, column: int, value: int) -> list[Cube]:
        table = sum(int(automaton.moves[state, c, column] == value) << c for c in classes)
        return simplified(sets, table).cubes()

    for state in range(automaton.size):
        sources = firsts if state == START else [((f"{number}:{state}", True),)]
        for slot, later in product(range(len(letters)), sorted(automaton.successors(state))):
            for source, guard in product(sources, where(state, NEXT + slot, later)):
                yield _Step(source + guard, slot, (), f"{number}:{later}")
        for source, guard, last in product(sources, where(state, ACCEPTS, 1), lasts):
            yield _Step(source + guard + last, SAME_NODE, (), target)


def _borrowed(spare: list[Memory], size: int, width: int) -> Memory:
    try:
        return spare.pop()
    except IndexError:
        limits.MEMORY.check(8 * width * size, "the search would take")
        summaries = 2 * (size // 4096 + 1)
        return Memory(
            members=np.zeros((size, width), np.int64),
            flags=np.zeros(size, np.uint8),
            touched=np.empty(size, np.int32),
            agenda=np.zeros(64 * summaries, np.int64),
            summary=np.zeros(summaries, np.int64),
            ends=np.empty(LANES, np.int32),
        )


class Spread:
    """Runs phases in turn, each to its fixpoint, from the `inputs` to the `outputs`."""

    def __init__(self, phases: Sequence[Phase], inputs: Sequence[str], outputs: Sequence[str]) -> None:
        self._phases, self._inputs, self._outputs = phases, inputs, outputs
        self._tables: dict[tuple[int, ...], tuple[int, Script]] = {}

    def _compile(self, letters: tuple[int, ...]) -> tuple[int, Script]:
        slots = {name: slot for slot, name in enumerate(self._inputs)}
        phases, rules, literals = list[tuple[int, ...]](), list[tuple[int, ...]](), list[int]()

        def literal_range(cube: Cube) -> tuple[int, int]:
            ordered = sorted(dict.fromkeys(cube), key=lambda literal: not literal[1])
            literals.extend(2 * slots.setdefault(name, len(slots)) + (not inside) for name, inside in ordered)
            return len(literals) - len(ordered), len(literals)

        for growths, view in self._phases:
            steps = [s for n, g in enumerate(growths) for s in _steps(g, view, letters, (len(phases), n))]
            read = {name for step in steps for name, _ in step.source}
            anywhere = any(not any(inside for _, inside in step.source) for step in steps)
            phases.append((len(rules), len(rules) + len(steps), anywhere))
            for source, slot, destination, target in steps:
                conditions = (*literal_range(source), slot, *literal_range(destination))
                rules.append((*conditions, slots.setdefault(target, len(slots)), target in read))
        outputs = [slots.setdefault(name, len(slots)) for name in self._outputs]
        tables = np.array([p for p in phases if p[0] < p[1]], np.int32), np.array(rules, np.int32)
        return len(slots), Script(tables[0].reshape(-1, 3), tables[1].reshape(-1, 7), as_ids(literals), as_ids(outputs))

    def _tables_for(self, index: Adjacency) -> tuple[int, Script]:
        if index.letters not in self._tables:
            self._tables[index.letters] = self._compile(index.letters)
        return self._tables[index.letters]

    def search_one(self, index: Adjacency, inputs: Sequence[Ids]) -> Ids:
        """`search` for one question and one output. Laying out a batch would take longer than a small search."""
        spare = index.spare.get(self) or index.spare.setdefault(self, [])
        try:
            desk = spare.pop()
        except IndexError:
            desk = self._new_desk(index)
        steps, fixed, ranges, bounds, memory, sizes, found = desk
        end = 0
        for number, nodes in enumerate(inputs):
            bounds[2 * number] = end
            bounds[2 * number + 1] = end = end + len(nodes)
        asked, pool = Questions(ranges, np.concatenate(inputs, dtype=np.int32)), index.spare[memory]
        scratch = _borrowed(pool, index.size, memory[1])
        total = spread(steps, *fixed, asked, scratch, sizes, found)
        members = found[:total].copy()
        pool.append(scratch)
        spare.append(desk)
        return members

    def _new_desk(self, index: Adjacency) -> tuple[Any, ...]:
        """What `search_one` needs on a graph, whatever the question."""
        width, script = self._tables_for(index)
        index.spare.setdefault(memory := ("spread", width), [])
        ranges, steps = np.empty((1, len(self._inputs), 2), np.int32), index.work * len(script.rules) / 4
        answers = np.empty((1, LANES), np.int32), np.empty(index.size, np.int32)
        return steps, (index.arrays, *sweep_order(index), script), ranges, ranges.reshape(-1).data, memory, *answers

    def search(self, index: Adjacency, inputs: Sequence[SetBatch], questions: int) -> tuple[Ids, Ids]:
        """The members of the outputs, end to end, and their sizes. Several questions need a single output."""
        width, script = self._tables_for(index)
        ranges, items = side_by_side(inputs, questions)
        sizes = np.empty((-(-questions // LANES), len(self._outputs), LANES), np.int32)
        steps = index.work * len(script.rules) * len(sizes) / 4
        threads = cores() if len(sizes) > 1 and steps > _THREAD_STEPS and spread.will_compile(steps) else 1
        answers = [NO_IDS] * len(sizes)
        most = limits.MEMORY.value if len(sizes) > 1 else 1 << 62

        order = sweep_order(index)

        def fill(blocks: Iterator[int]) -> None:
            spare = index.spare.setdefault(("spread", width), [])
            scratch, held = _borrowed(spare, index.size, width), 0
            found = np.empty(index.size * len(self._outputs), np.int32)
            for block in blocks:
                asked = Questions(ranges[block * LANES : (block + 1) * LANES], items)
                arguments = (index.arrays, *order, script, asked, scratch, sizes[block])
                while (total := spread(steps, *arguments, found)) > len(found):
                    found = np.empty(4 * total, np.int32)
                answers[block], held = found[:total].copy(), held + 16 * threads * total
                if held > most / 8 and held * len(sizes) / (block + 1) > most:
                    raise limits.MEMORY.refusal(held * len(sizes) / (block + 1), "the answers would take about")
            spare.append(scratch)

        share_out(fill, range(len(sizes)), threads)
        members = answers[0] if len(answers) == 1 else np.concatenate((NO_IDS, *answers))
        return members, (sizes[0, :, 0] if questions == 1 else sizes.reshape(-1)[:questions])

    def run(self, state: State) -> None:
        if all(state.sets[name].all() for name in self._outputs):
            return
        inputs = [SetBatch.same(ids_of(state.sets[name]), 1) for name in self._inputs]
        found, sizes = self.search(state.edges.adjacency, inputs, 1)
        for name, size in zip(self._outputs, sizes.tolist(), strict=True):
            state.sets[name], found = mask_of(found[:size], state.size), found[size:]
