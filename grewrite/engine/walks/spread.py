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
from grewrite.engine.walks.spread_loop import (
    LANES,
    PHASE_COLUMNS,
    RULE_COLUMNS,
    SAME_NODE,
    Memory,
    Script,
    spread,
)
from grewrite.graph.adjacency import Adjacency
from grewrite.graph.batches import SetBatch, side_by_side
from grewrite.graph.order import sweep_order
from grewrite.graph.pairs import NO_IDS, Ids, as_ids, ids_of, is_full, mask_of

_THREAD_STEPS = 500_000  # less work than this does not repay starting a thread
_SHARE_VISITED = 0.25  # of all edges, by each rule
_ROOM_AHEAD = 4  # times the members that did not fit
_BYTES_PER_MEMBER = 16  # at the peak of joining and sorting the answers
_SHARE_THAT_TELLS = 1 / 8  # of the memory limit; from less, the size of all answers cannot be foreseen


class _Desk(NamedTuple):
    """What `search_one` needs on a graph, whatever the question. Spreads of the same shape share it."""

    order: Ids
    places: Ids
    ranges: Ids
    bounds: Any  # the same as one row, which is quick to write
    memories: list[Memory]
    sizes: Ids
    found: Ids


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


def _trigger(cube: Cube) -> str | None:
    """A set that holds all its nodes."""
    return next((name for name, inside in cube if inside), None)


def _steps_for(index: Adjacency, script: Script) -> float:
    """Of one block of questions, at a guess."""
    return index.work * len(script.rules) * _SHARE_VISITED


def _check_projection(held: float, share_done: float) -> None:
    most = limits.MEMORY.value
    if held > _SHARE_THAT_TELLS * most and held / share_done > most:
        raise limits.MEMORY.refusal(held / share_done, "the answers would take about")


def _spare_memories(index: Adjacency, width: int) -> list[Memory]:
    """All spreads with that many sets share them."""
    return index.spare.setdefault(("spread", width), [])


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
            steps = [
                step for n, growth in enumerate(growths) for step in _steps(growth, view, letters, (len(phases), n))
            ]
            if not steps:
                continue
            read = {name for step in steps for name, _ in step.source}
            triggers = [_trigger(step.source) for step in steps]
            watched = literal_range(tuple((name, True) for name in triggers if name is not None))
            phases.append((len(rules), len(rules) + len(steps), None in triggers, *watched))
            for source, slot, destination, target in steps:
                conditions = (*literal_range(source), slot, *literal_range(destination))
                rules.append((*conditions, slots.setdefault(target, len(slots)), target in read))
        outputs = [slots.setdefault(name, len(slots)) for name in self._outputs]
        script = Script(
            phases=np.array(phases, np.int32).reshape(-1, len(PHASE_COLUMNS)),
            rules=np.array(rules, np.int32).reshape(-1, len(RULE_COLUMNS)),
            literals=as_ids(literals),
            outputs=as_ids(outputs),
        )
        return len(slots), script

    def _tables_for(self, index: Adjacency) -> tuple[int, Script]:
        if index.letters not in self._tables:
            self._tables[index.letters] = self._compile(index.letters)
        return self._tables[index.letters]

    def search_one(self, index: Adjacency, inputs: Sequence[Ids]) -> list[Ids]:
        """The members of each output. For one question, laying out a batch would take longer than a small search."""
        width, script = self._tables_for(index)
        spare = index.spare.setdefault(("desk", width, len(inputs), len(self._outputs)), [])
        try:
            desk = spare.pop()
        except IndexError:
            desk = self._new_desk(index, width)
        order, places, ranges, bounds, memories, sizes, found = desk
        end = 0
        for number, nodes in enumerate(inputs):
            bounds[2 * number] = end
            bounds[2 * number + 1] = end = end + len(nodes)
        items, memory = np.concatenate(inputs, dtype=np.int32), _borrowed(memories, index.size, width)
        spread(_steps_for(index, script), index.arrays, order, places, script, ranges, items, memory, sizes, found)
        outputs, end = [], 0
        for output in range(len(sizes)):
            start, end = end, end + sizes.item(output, 0)
            outputs.append(found[start:end].copy())
        memories.append(memory)
        spare.append(desk)
        return outputs

    def _new_desk(self, index: Adjacency, width: int) -> _Desk:
        ranges = np.empty((1, len(self._inputs), 2), np.int32)
        return _Desk(
            *sweep_order(index),
            ranges,
            bounds=ranges.reshape(-1).data,
            memories=_spare_memories(index, width),
            sizes=np.empty((len(self._outputs), LANES), np.int32),
            found=np.empty(index.size * len(self._outputs), np.int32),
        )

    def search(self, index: Adjacency, inputs: Sequence[SetBatch], questions: int) -> tuple[Ids, Ids]:
        """For a single output: its members for each question, end to end, and their numbers."""
        width, script = self._tables_for(index)
        ranges, items = side_by_side(inputs, questions)
        sizes = np.empty((-(-questions // LANES), 1, LANES), np.int32)
        steps, blocks = _steps_for(index, script) * len(sizes), len(sizes)
        threads = cores() if blocks > 1 and steps > _THREAD_STEPS and spread.will_compile(steps) else 1
        answers, order = [NO_IDS] * blocks, sweep_order(index)

        def fill(own_blocks: Iterator[int]) -> None:
            memories = _spare_memories(index, width)
            memory, members = _borrowed(memories, index.size, width), 0
            found = np.empty(index.size, np.int32)
            for block in own_blocks:
                asked = ranges[block * LANES : (block + 1) * LANES]
                arguments = (index.arrays, *order, script, asked, items, memory, sizes[block])
                while (total := spread(steps, *arguments, found)) > len(found):
                    found = np.empty(_ROOM_AHEAD * total, np.int32)
                answers[block] = found[:total].copy()
                members += total
                if blocks > 1:
                    _check_projection(_BYTES_PER_MEMBER * threads * members, (block + 1) / blocks)
            memories.append(memory)

        share_out(fill, range(blocks), threads)
        members = answers[0] if len(answers) == 1 else np.concatenate((NO_IDS, *answers))
        return members, sizes.reshape(-1)[:questions]

    def run(self, state: State) -> None:
        if all(is_full(state.sets[name]) for name in self._outputs):
            return
        outputs = self.search_one(state.edges.adjacency, [ids_of(state.sets[name]) for name in self._inputs])
        for name, members in zip(self._outputs, outputs, strict=True):
            state.sets[name] = mask_of(members, state.size)
