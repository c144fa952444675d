"""Is there an accepted walk between two sets? A search from both ends that stops when they meet."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.engine.walks.automaton import DEAD, GOES_ON, MEETS, NEXT, START, Automaton
from grewrite.engine.walks.shapes import Band, View
from grewrite.graph.adjacency import Adjacency
from grewrite.graph.batches import SetBatch, side_by_side
from grewrite.graph.marks import MIRROR
from grewrite.graph.pairs import Ids, as_ids

APART, JOINED, OVERLAP = range(3)
_FIRST_GROUP = 512  # above its class, a node's mark has a bit for each group of the question that it is in
_CLASS_BITS = _FIRST_GROUP - 1
_MOST_STATES = 63  # the states seen at a node are bits of one word
_MARK, _SEEN = 0, 1  # columns of `nodes`; the second side's states are in _SEEN + 1
_NODE, _STATE, _SLOT, _PARENT = range(4)  # columns of `queue`
_MOST_AT_A_TIME, _STEPS_AT_A_TIME = 2000, 10**8  # questions and their steps, so that Ctrl-C is heard
_SHARE_VISITED = 0.25  # of the graph, by one search at a guess
_STEPS_PER_ROOT = 4  # searches from two ends mostly meet after about the root of the graph's size


class TooManyStates(Exception):
    """The rules have more combinations of guards than a search from both ends can tell apart."""


@helper
def _grow_level(
    offsets: Buffer, neighbours: Buffer, moves: Buffer, nodes: Buffer, queue: Buffer, side: int, first: int, end: int
) -> tuple[int, bool]:
    """Extend the walks queue[first:end] by an edge. Gives the new end, and whether the last one has met."""
    stride = moves.shape[2] - NEXT
    for entry in range(first, end):
        node, state = queue[entry, _NODE], queue[entry, _STATE]
        here = nodes[node, _MARK] & _CLASS_BITS
        for slot in range(stride):
            later = moves[state, here, NEXT + slot]
            if later == DEAD:
                continue
            for at in range(offsets[stride * node + slot], offsets[stride * node + slot + 1]):
                target = neighbours[at]
                if nodes[target, _SEEN + side] >> later & 1:
                    continue
                there = nodes[target, _MARK] & _CLASS_BITS
                met = moves[later, there, MEETS] & nodes[target, _SEEN + 1 - side] != 0
                if met or moves[later, there, GOES_ON]:
                    nodes[target, _SEEN + side] |= 1 << later
                    queue[end, _NODE], queue[end, _STATE] = target, later
                    queue[end, _SLOT], queue[end, _PARENT] = slot, entry
                    end += 1
                    if met:
                        return end, True
    return end, False


@Kernel
def _probe(
    offsets: Buffer,
    neighbours: Buffer,
    moves: Buffer,
    group_marks: Buffer,
    nodes: Buffer,
    queue: Buffer,
    request: Buffer,
    answers: Buffer,
) -> int:
    """`request` holds each question's group sizes, then all their members. Groups 0 and 1 are the ends.

    The last row of `queue` is left holding the two entries that met in the last question.
    """
    groups, half, last = len(group_marks), len(queue) // 2, len(queue) - 1
    at, answer = len(answers) * groups, APART
    for question in range(len(answers)):
        begin, answer = at, APART
        first_a, end_a, first_b, end_b = 0, 0, half, half
        for group in range(groups):
            mark = group_marks[group]
            for _ in range(request[question * groups + group]):
                node = request[at]
                at += 1
                if mark >= _FIRST_GROUP and nodes[node, _MARK] & ~mark >= _FIRST_GROUP:
                    answer = OVERLAP
                nodes[node, _MARK] |= mark
                if group < 2 and not nodes[node, _SEEN + group]:
                    nodes[node, _SEEN + group] = 1 << START
                    entry = end_b if group else end_a
                    queue[entry, _NODE], queue[entry, _STATE], queue[entry, _PARENT] = node, START, -1
                    end_a, end_b = end_a + 1 - group, end_b + group
        while answer == APART and first_a < end_a and first_b < end_b:
            side = 1 if end_b - first_b < end_a - first_a else 0
            first, end = (first_b, end_b) if side else (first_a, end_a)
            grown, met = _grow_level(offsets, neighbours, moves, nodes, queue, side, first, end)
            if side:
                first_b, end_b = end, grown
            else:
                first_a, end_a = end, grown
            if met:
                answer, node = JOINED, queue[grown - 1, _NODE]
                partners = moves[queue[grown - 1, _STATE], nodes[node, _MARK] & _CLASS_BITS, MEETS]
                other = 0 if side else half
                while queue[other, _NODE] != node or not partners >> queue[other, _STATE] & 1:
                    other += 1
                queue[last, side], queue[last, 1 - side] = grown - 1, other
        for entry in range(end_a):
            nodes[queue[entry, _NODE], _SEEN] = 0
        for entry in range(half, end_b):
            nodes[queue[entry, _NODE], _SEEN + 1] = 0
        for member in range(begin, at):
            nodes[request[member], _MARK] = 0
        answers[question] = answer
    return answer


def request(*groups: Ids) -> Ids:
    return np.concatenate((list(map(len, groups)), *groups), dtype=np.int32)


class Prober:
    """A probe on one graph."""

    def __init__(self, index: Adjacency, moves: NDArray[np.int64], group_marks: Ids) -> None:
        self._index = index
        self._fixed = (index.offsets, index.neighbours, moves, group_marks)
        self._entries = 2 * (index.size * len(moves) + 1)
        self._spare = index.spare.setdefault(("probe", len(moves)), [])
        self._work = index.work * _SHARE_VISITED

    def _borrow(self) -> tuple[Any, ...]:
        try:
            return self._spare.pop()
        except IndexError:
            nodes = np.zeros((self._index.size, 3), np.int64)
            return nodes, np.empty((self._entries, 4), np.int32), np.empty(1, np.int8)

    def ask(self, request: Ids) -> int:
        """APART, JOINED or OVERLAP, for the group sizes followed by the members."""
        scratch = nodes, queue, answers = self._borrow()
        answer = _probe(self._work, *self._fixed, nodes, queue, request, answers)
        self._spare.append(scratch)
        return answer

    def ask_many(self, groups: Sequence[SetBatch]) -> NDArray[np.int8]:
        answers = np.empty(len(groups[0].starts), np.int8)
        ranges, items = side_by_side(groups, len(answers))
        scratch = nodes, queue, _ = self._borrow()
        step = max(1, min(_MOST_AT_A_TIME, _STEPS_AT_A_TIME // (self._index.work + 1)))
        for first in range(0, len(answers), step):
            asked = SetBatch(items, *ranges[first : first + step].reshape(-1, 2).T)
            request = np.concatenate((asked.sizes, asked.packed().items))
            work = (len(answers) - first) * _STEPS_PER_ROOT * self._index.work**0.5
            _probe(work, *self._fixed, nodes, queue, request, answers[first : first + step])
        self._spare.append(scratch)
        return answers

    def shortest_walk(self, request: Ids) -> tuple[list[int], list[int]] | None:
        """The nodes and letters of a shortest accepted walk from group 0 to group 1."""
        scratch = nodes, queue, answers = self._borrow()
        walk = None
        if _probe(self._work, *self._fixed, nodes, queue, request, answers) == JOINED:
            entries = queue.data
            near, near_letters = _trail(entries, entries[len(queue) - 1, 0], self._index.letters)
            far, far_letters = _trail(entries, entries[len(queue) - 1, 1], self._index.letters)
            walk = near[::-1] + far[1:], near_letters[::-1] + [MIRROR[letter] for letter in far_letters]
        self._spare.append(scratch)
        return walk


def _trail(queue: Buffer, entry: int, alphabet: Sequence[int]) -> tuple[list[int], list[int]]:
    nodes, letters = [queue[entry, _NODE]], []
    while queue[entry, _PARENT] >= 0:
        letters.append(alphabet[queue[entry, _SLOT]])
        entry = queue[entry, _PARENT]
        nodes.append(queue[entry, _NODE])
    return nodes, letters


class Probe:
    """Asks whether a view has an edge of some bands between two sets, on any graph.

    A question is a list of groups of nodes: the two ends, then any others. `groups` names the stored sets
    that each group's members are in, and the first `disjoint` groups must not overlap.
    """

    def __init__(self, view: View, bands: Sequence[Band], groups: Sequence[Sequence[str]], disjoint: int) -> None:
        self._view, self._bands = view, [*bands, *(band.mirror() for band in bands)]
        self._sets = view.sets(bands)
        marks = [sum(1 << b for b, name in enumerate(self._sets) if name in group) for group in groups]
        self._marks = as_ids([mark | (_FIRST_GROUP << g if g < disjoint else 0) for g, mark in enumerate(marks)])
        self._moves: dict[object, NDArray[np.int64]] = {}

    def on(self, index: Adjacency) -> Prober:
        if index.letters not in self._moves:
            automaton = Automaton(self._view, self._bands, self._sets, index.letters, range(1 << len(self._sets)))
            if automaton.size > _MOST_STATES:
                raise TooManyStates
            self._moves[index.letters] = automaton.two_way_moves
        return Prober(index, self._moves[index.letters], self._marks)
