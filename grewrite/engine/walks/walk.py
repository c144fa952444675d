"""The walk operator: builds just the edges of a view that are asked for."""

from collections.abc import Sequence

from grewrite.engine.formula import EVERYTHING, Formula
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.engine.walks.automaton import Automaton
from grewrite.engine.walks.condensing import condensed_pairs
from grewrite.engine.walks.ground import Ground
from grewrite.engine.walks.searching import searched_pairs
from grewrite.engine.walks.shapes import Band, Pick, View
from grewrite.graph.edges import Edges
from grewrite.graph.marks import is_symmetric
from grewrite.graph.pairs import Pairs

_LOPSIDED = 2  # times as many nodes at one end of an arrow as at the other decide which end it is read from


class Walk:
    """Stores the picks of a view. With `keep`, loops are left out; if also `last`, nodes are renumbered."""

    def __init__(
        self, view: View, picks: Sequence[Pick], stages: Sequence[Stage], keep: Formula | None, last: bool
    ) -> None:
        self.view, self.picks, self.stages, self.keep, self.last = view, picks, stages, keep, last
        self.sets = view.sets(pick.band for pick in picks)
        self._numbered = keep if keep and last else EVERYTHING
        self._automata: dict[object, Automaton] = {}
        self._results = sorted({pick.letter for pick in picks})

    def bands(self, letter: int) -> list[Band]:
        """What makes an edge of this stored letter, read from its first end."""
        bands = [pick.band for pick in self.picks if pick.letter == letter]
        mirrors = [band.mirror() for band in bands] if is_symmetric(letter) else []
        return list(dict.fromkeys([*bands, *mirrors]))

    def _automaton(self, ground: Ground, results: tuple[int, ...], flipped: bool) -> Automaton:
        """If `flipped`, it reads each edge of the results from its second end."""
        key = results, flipped, ground.index.letters, ground.present
        if key not in self._automata:
            numbered = [(number, band) for number, letter in enumerate(results) for band in self.bands(letter)]
            bands = [band.mirror() if flipped else band for _, band in numbered]
            numbers = [number for number, _ in numbered]
            self._automata[key] = Automaton(self.view, bands, self.sets, ground.index.letters, ground.present, numbers)
        return self._automata[key]

    def _searched(self, ground: Ground, letters: tuple[int, ...], flipped: bool) -> dict[int, Pairs]:
        return searched_pairs(ground, self._automaton(ground, letters, flipped), letters, flipped)

    def run(self, state: State) -> None:
        ground = Ground(state, self.sets, self._numbered, keeps_loops=self.keep is None)

        # Searching wants few sources, and condensing few columns. Arrows can be read from either end.
        letters, few_sources, few_columns = [], [], []
        for letter in self._results:
            automaton = self._automaton(ground, (letter,), False)
            if automaton.last_classes:
                letters.append(letter)
            if not is_symmetric(letter):
                sources, columns = ground.count(automaton.first_classes), ground.count(automaton.last_classes)
                if columns > _LOPSIDED * sources:
                    few_sources.append(letter)
                elif sources > _LOPSIDED * columns:
                    few_columns.append(letter)

        forwards = tuple([letter for letter in letters if letter not in few_columns])
        found = self._searched(ground, forwards, False) if len(forwards) > 1 else {}
        for letter in letters:
            if letter not in found:
                found |= self._searched(ground, (letter,), letter in few_columns)
            if letter not in found:
                flipped = letter in few_sources
                found[letter] = condensed_pairs(ground, self._automaton(ground, (letter,), flipped), letter, flipped)
        state.edges = Edges(ground.result_size, found)
