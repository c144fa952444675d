"""The walk operator: builds just the edges of a view that are asked for."""

from collections.abc import Sequence

import numpy as np

from grewrite.engine.formula import Formula, classes_of
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.engine.walks.all_pairs import Layout, condensed_pairs, searched_pairs
from grewrite.engine.walks.automaton import Automaton
from grewrite.engine.walks.shapes import Band, Pick, View
from grewrite.graph.edges import Adjacency, Edges
from grewrite.graph.marks import is_symmetric
from grewrite.graph.pairs import Pairs, ranks


class Walk:
    """Stores the picks of a view. With `keep`, loops are left out; if also `last`, nodes are renumbered."""

    def __init__(
        self, view: View, picks: Sequence[Pick], stages: Sequence[Stage], keep: Formula | None, last: bool
    ) -> None:
        self.view, self.picks, self.stages, self.keep, self.last = view, picks, stages, keep, last
        self.sets = view.sets(pick.band for pick in picks)
        self._automata: dict[object, Automaton] = {}
        self._results = sorted({pick.letter for pick in picks})

    def bands(self, letter: int) -> list[Band]:
        """What makes an edge of this stored letter, read from its first end."""
        bands = [pick.band for pick in self.picks if pick.letter == letter]
        mirrors = [band.mirror() for band in bands] if is_symmetric(letter) else []
        return list(dict.fromkeys([*bands, *mirrors]))

    def _automaton(
        self, results: tuple[int, ...], flipped: bool, index: Adjacency, present: tuple[int, ...]
    ) -> Automaton:
        key = results, flipped, index.letters, present
        if key not in self._automata:
            numbered = [(number, band) for number, letter in enumerate(results) for band in self.bands(letter)]
            bands, numbers = [band.mirror() if flipped else band for _, band in numbered], [n for n, _ in numbered]
            self._automata[key] = Automaton(self.view, bands, self.sets, index.letters, present, numbers)
        return self._automata[key]

    def run(self, state: State) -> None:
        index = state.edges.adjacency
        classes = classes_of(self.sets, state.sets, state.size)
        counts = np.bincount(classes).tolist()
        present = tuple(c for c, count in enumerate(counts) if count)
        size, new_id = state.size, None
        if self.last and self.keep:
            kept = state.mask(self.keep)
            size = int(np.count_nonzero(kept))
            new_id = ranks(kept) if size < state.size else None

        def layout(letter: int, flipped: bool) -> Layout:
            return Layout(new_id, is_symmetric(letter), flipped, loops=self.keep is None)

        def searched(letters: tuple[int, ...], flipped: bool) -> dict[int, Pairs]:
            automaton, layouts = (
                self._automaton(letters, flipped, index, present),
                [layout(x, flipped) for x in letters],
            )
            return dict(zip(letters, searched_pairs(index, classes, automaton, layouts), strict=False))

        # Searching wants few sources, and condensing few columns. Arrows can be read from either end.
        few_sources, few_columns, letters = [], [], []
        for letter in self._results:
            automaton = self._automaton((letter,), False, index, present)
            ends = (automaton.first_classes, automaton.last_classes) if not is_symmetric(letter) else (0, 0)
            sources, columns = (sum(counts[c] for c in present if table >> c & 1) for table in ends)
            if automaton.last_classes:
                letters.append(letter)
            if columns > 2 * sources:
                few_sources.append(letter)
            elif sources > 2 * columns:
                few_columns.append(letter)
        forwards = tuple(letter for letter in letters if letter not in few_columns)
        found = searched(forwards, False) if len(forwards) > 1 else {}
        for letter in letters:
            if letter not in found:
                found |= searched((letter,), letter in few_columns)
            if letter not in found:
                automaton = self._automaton((letter,), letter in few_sources, index, present)
                found[letter] = condensed_pairs(index, classes, automaton, layout(letter, letter in few_sources))
        state.edges = Edges(size, found)
