"""The walk operator: builds just the edges of a view that are asked for."""

from collections.abc import Sequence

import numpy as np

from grewrite.engine.formula import Formula, classes_of
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.engine.walks.all_pairs import Layout, condensed_pairs, searched_pairs
from grewrite.engine.walks.automaton import Automaton
from grewrite.engine.walks.shapes import Band, Pick, View
from grewrite.graph.edges import Edges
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

    def _automaton(self, letter: int, flipped: bool, letters: tuple[int, ...], present: tuple[int, ...]) -> Automaton:
        key = letter, flipped, letters, present
        if key not in self._automata:
            bands = [band.mirror() if flipped else band for band in self.bands(letter)]
            self._automata[key] = Automaton(self.view, bands, self.sets, letters, present)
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
        found: dict[int, Pairs] = {}
        for letter in self._results:
            automaton = self._automaton(letter, False, index.letters, present)
            if not automaton.last_classes:
                continue
            # Searching wants few sources, and condensing few columns. Arrows can be read from either end.
            ends = (automaton.first_classes, automaton.last_classes) if not is_symmetric(letter) else (0, 0)
            sources, columns = (sum(counts[c] for c in present if table >> c & 1) for table in ends)
            for method, flipped in ((searched_pairs, sources > 2 * columns), (condensed_pairs, columns > 2 * sources)):
                layout = Layout(new_id, is_symmetric(letter), flipped, loops=self.keep is None)
                if pairs := method(index, classes, self._automaton(letter, flipped, index.letters, present), layout):
                    found[letter] = pairs
                    break
        state.edges = Edges(size, found)
