"""The smallest deterministic automaton that accepts the walks behind some edges of a view.

Associativity lets every derivation take one stored edge at a time, so an edge i Z j of the view is a
walk from i to j. The automaton reads each node's class and each edge's letter in turn.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base.lazy import lazy
from grewrite.engine.walks.shapes import Band, View
from grewrite.graph.marks import MIRROR

START, DEAD = 0, -1
# The columns of moves[state, class]. From NEXT on come the next states, one for each slot of the graph's index.
# ENDS says that the state goes on at no class.
ACCEPTS, GOES_ON, MEETS, ENDS, NEXT = range(5)

# The (band, letter) that the walk so far derives, and the classes at which its last edge is cut.
_Subset = tuple[frozenset[tuple[int, int]], int]


class _Move(NamedTuple):
    """What one state does at a node of one class."""

    accepts: int  # a bit for each result
    onward: tuple[int, ...]  # the next state for each slot


_Row = list[_Move]  # by class


class Automaton:
    """`letters` are those of the graph's index, in the order of its slots.

    It can serve several `results` at once: these say which one each band is for.
    """

    def __init__(
        self,
        view: View,
        bands: Sequence[Band],
        sets: tuple[str, ...],
        letters: Sequence[int],
        classes: Iterable[int],
        results: Sequence[int] = (),
    ) -> None:
        self._results = results or [0] * len(bands)
        self.classes, self.letters = sorted(classes), letters
        self._rows = _minimised(self._determinised(view, bands, sets))
        self.size = len(self._rows)
        self.moves = np.zeros((self.size, 1 << len(sets), NEXT + len(letters)), np.int64)
        self.moves[:, :, NEXT:] = DEAD
        self.first_classes = self.last_classes = 0  # as tables
        for state, row in enumerate(self._rows):
            self.moves[state, :, ENDS] = not _successors(row)
            for c, (accepts, onward) in zip(self.classes, row, strict=True):
                goes_on = any(later != DEAD for later in onward)
                self.moves[state, c, :MEETS] = accepts, goes_on
                self.moves[state, c, NEXT:] = onward
                self.first_classes |= (state == START and goes_on) << c
                self.last_classes |= bool(accepts) << c

    def _determinised(self, view: View, bands: Sequence[Band], sets: tuple[str, ...]) -> list[_Row]:
        table = view.table(sets)
        ends = [(band.first.over(sets), band.last.over(sets)) for band in bands]
        cuts = [(cut.first.over(sets), cut.letters, cut.last.over(sets)) for cut in view.cuts]
        subsets: list[_Subset] = [(frozenset(), 0)]
        number: dict[_Subset, int] = {}

        def after(state: int, c: int, letter: int) -> int:
            derived, cut_at = subsets[state]
            if cut_at >> c & 1:
                return DEAD
            if state == START:
                items = {(b, letter) for b, (first, _) in enumerate(ends) if first >> c & 1}
            else:
                items = {(b, z) for b, left in derived for x, y, z in table[c] if x == left and y == letter}
            if not items:
                return DEAD
            cut_at = 0
            for first, cut_letters, last in cuts:
                cut_at |= last if first >> c & 1 and letter in cut_letters else 0
            subset = frozenset(items), cut_at
            if subset not in number:
                number[subset] = len(subsets)
                subsets.append(subset)
            return number[subset]

        def accepts(state: int, c: int) -> int:
            derived, cut_at = subsets[state]
            accepted = {self._results[b] for b, x in derived if x in bands[b].letters and ends[b][1] >> c & 1}
            return 0 if cut_at >> c & 1 else sum(1 << result for result in accepted)

        rows: list[_Row] = []
        while (state := len(rows)) < len(subsets):
            rows.append(
                [_Move(accepts(state, c), tuple(after(state, c, x) for x in self.letters)) for c in self.classes]
            )
        return rows

    def successors(self, state: int) -> set[int]:
        return _successors(self._rows[state])

    @lazy
    def two_way_moves(self) -> NDArray[np.int64]:
        """The moves with MEETS filled in, for bands that are closed under mirroring.

        Bit u of moves[s, c, MEETS] says that a walk in state s, and one from the other end in state u,
        make an accepted walk where they meet at a node of class c. One example walk for u decides it.
        """
        examples: dict[int, list[tuple[int, int]]] = {START: []}
        for state in (order := [START]):
            for c, move in zip(self.classes, self._rows[state], strict=True):
                for letter, later in zip(self.letters, move.onward, strict=True):
                    if later != DEAD and later not in examples:
                        examples[later] = [*examples[state], (c, letter)]
                        order.append(later)
        moves, table = self.moves.copy(), self.moves.tolist()
        for state in range(self.size):
            for c in self.classes:
                for other, example in examples.items():
                    now, here = state, c
                    for behind, letter in reversed(example):
                        if now != DEAD:
                            now, here = table[now][here][NEXT + self.letters.index(MIRROR[letter])], behind
                    if now != DEAD and table[now][here][ACCEPTS]:
                        moves[state, c, MEETS] |= 1 << other
        return moves


def _successors(row: _Row) -> set[int]:
    return {later for move in row for later in move.onward} - {DEAD}


def _minimised(rows: list[_Row]) -> list[_Row]:
    """Drop the states that lead to no acceptance, and merge those that behave alike. START stays apart."""
    useful = {state for state, row in enumerate(rows) if any(move.accepts for move in row)}
    while more := {state for state, row in enumerate(rows) if state not in useful and _successors(row) & useful}:
        useful |= more
    kept = sorted(useful | {START})
    group = {state: int(state != START) for state in kept}
    while True:
        behaviour = {
            state: tuple(
                _Move(accepts, tuple(group.get(later, DEAD) for later in onward)) for accepts, onward in rows[state]
            )
            for state in kept
        }
        number: dict[object, int] = {}
        finer = {state: number.setdefault((group[state], behaviour[state]), len(number)) for state in kept}
        if finer == group:
            return [list(row) for row in {group[state]: behaviour[state] for state in kept}.values()]
        group = finer
