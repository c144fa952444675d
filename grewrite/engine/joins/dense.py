"""A stage on packed bits, for relations of one or two places on few nodes, or with many facts.

The cost is per row and not per fact. A stage that both repeats and drops needs the counts of store.py.
"""

from collections.abc import Iterator, Sequence
from math import prod
from typing import NamedTuple

import numpy as np

from grewrite.engine.joins.bit_loops import DIFFERS, HAS, LACKS, NONE, WHOLE_ROW, match_bits, settle
from grewrite.engine.joins.clauses import Clause, Key, Literal, clauses_of, is_symmetric, views_fed_by
from grewrite.engine.joins.transfer import as_stored, pairs_in, store_results
from grewrite.engine.program import Stage
from grewrite.engine.state import State
from grewrite.graph.pairs import BitRows, Ids, Pairs, as_ids, words_for

_HELD, _NEWS, _ADDED, _DROPPED = range(4)
_FUEL = 2_000_000


class _Order(NamedTuple):
    """One way through a clause. Its tables name matrices by number, until a run gives them their rows."""

    levels: Ids
    sources: Ids  # (matrix, whether its summary row is meant, key, form)
    targets: Ids
    last_useful: int
    loops: int  # how many outer levels are gone through in full
    outer: Sequence[tuple[Key, int, int]]  # the literals that the outer levels must satisfy: key, part, places


class _Square(BitRows):
    """A relation as a stage leaves it, by each of its places, so that the next stage can take it as it is."""

    def __init__(self, nodes: Ids, sides: Sequence[np.ndarray], symmetric: bool) -> None:
        super().__init__(nodes, nodes, sides[0][:-1].view(np.uint64), symmetric, False)
        self.sides = sides


def fits_bits(stage: Stage) -> bool:
    for clause in (clause for rule in stage.rules for clause in clauses_of(rule, stage.grown, False)):
        atoms = [*(literal.terms for literal in (*clause.literals, *clause.heads)), *clause.differs]
        if any(len(terms) > 2 or len(set(terms)) < len(terms) for terms in atoms):
            return False
        if not stage.once and not all(head.positive for head in clause.heads):
            return False
    return True


class DenseStage:
    def __init__(self, stage: Stage, into_new_graph: bool) -> None:
        self._stage, self._into_new_graph = stage, into_new_graph
        clauses = [clause for rule in stage.rules for clause in clauses_of(rule, stage.grown, into_new_graph)]
        self._places = {literal.key: len(literal.terms) for c in clauses for literal in (*c.literals, *c.heads)}
        self._results = list(dict.fromkeys(head.key for clause in clauses for head in clause.heads))
        self._views = [] if stage.once else [key for key in self._places if isinstance(key, frozenset)]
        self._matrices: dict[tuple[Key, int, int], int] = {}
        self._opening = [list(self._orders(clause, None)) for clause in clauses]
        self._changing = list(dict.fromkeys(key for key, part, _ in self._matrices if part >= _ADDED))
        self._later = [
            (literal.key, list(self._orders(clause, literal)))
            for clause in clauses * (not stage.once)
            for literal in clause.literals
            if literal.positive and literal.key in self._changing
        ]
        for key in self._changing:
            for part, side in ((part, side) for part in (_HELD, _NEWS) for side in range(self._places[key])):
                self._matrix(key, part, side)

    def bytes_for(self, size: int) -> int:
        return len(self._matrices) * (size + 1) * 8 * words_for(size)

    def _matrix(self, key: Key, part: int, side: int) -> int:
        return self._matrices.setdefault((key, part, 0 if is_symmetric(key) else side), len(self._matrices))

    def _orders(self, clause: Clause, trigger: Literal | None) -> Iterator[_Order]:
        """One for each variable that could come last, and so be handled a word at a time."""
        variables, in_head = clause.rule.variables, {term for head in clause.heads for term in head.terms}
        links = [set(literal.terms) for literal in clause.literals if literal.positive]
        for last in variables:
            order: list[str] = []
            while rest := [variable for variable in variables if variable != last and variable not in order]:
                order.append(max(rest, key=lambda v: (
                    sum(v in link and not link.isdisjoint(order) for link in links),
                    trigger is not None and v in trigger.terms,
                    v in in_head,
                )))  # fmt: skip
            yield self._order(clause, trigger, [*order, last], in_head)

    def _order(self, clause: Clause, trigger: Literal | None, order: list[str], in_head: set[str]) -> _Order:
        slot = {variable: number for number, variable in enumerate(order, 1)}
        levels, sources = [0], list[tuple[int, int, int, int]]()
        literals = [*clause.literals, *(Literal(nodes, (variable,)) for nodes, variable in clause.masks)]
        for variable in order:
            found = []
            for literal in (literal for literal in literals if variable in literal.terms):
                key, terms, positive = literal
                self._places.setdefault(key, len(terms))
                part, place, form = (
                    _NEWS if literal is trigger else _HELD,
                    terms.index(variable),
                    HAS if positive else LACKS,
                )
                if len(terms) == 1:
                    found.append((self._matrix(key, part, 0), 0, 0, form))
                elif slot[terms[1 - place]] < slot[variable]:
                    found.append((self._matrix(key, part, 1 - place), 0, slot[terms[1 - place]], form))
                elif positive:
                    found.append((self._matrix(key, part, place), 1, 0, HAS))
            for terms in (terms for terms in clause.differs if max(terms, key=slot.__getitem__) == variable):
                found.append((NONE, 0, min(map(slot.__getitem__, terms)), DIFFERS))
            sources += sorted(found, key=lambda source: source[3])
            levels.append(len(sources))
        targets = []
        for key, terms, adds in (fed for head in clause.heads for fed in (head, *self._fed(head))):
            side = int(terms[0] == order[-1] and len(terms) == 2)
            row, column = (0, slot[terms[0]]) if len(terms) == 1 else (slot[terms[side]], slot[terms[1 - side]])
            matrix = self._matrix(key, _ADDED if adds else _DROPPED, side)
            targets.append((matrix, 0, row, WHOLE_ROW if column == len(order) else column))
        # Once the head is bound, one witness is enough, so the levels after that cost little.
        last_useful = max(slot[variable] for variable in in_head) - 1
        looped = order[: min(last_useful + 1, len(order) - 1)]
        outer = [
            (literal.key, _NEWS if literal is trigger else _HELD, len(literal.terms))
            for literal in literals
            if literal.positive and set(looped).issuperset(literal.terms)
        ]
        tables = as_ids(levels), np.array(sources, np.int32), np.array(targets, np.int32)
        return _Order(*tables, last_useful, len(looped), outer)

    def _fed(self, head: Literal) -> list[Literal]:
        """The same edge in each wildcard view. A symmetric edge holds both ways round, even where the view does not."""
        readings = [head.terms, head.terms[::-1]] if is_symmetric(head.key) else [head.terms]
        return [
            Literal(view, terms[::-1] if swapped else terms)
            for view, swapped in views_fed_by(head.key, self._views)
            for terms in readings
        ]

    def run(self, state: State) -> None:
        size, words = state.size, words_for(state.size)
        bank = np.zeros((len(self._matrices) * (size + 1), words), np.int64)
        counts = {(key, _HELD): self._load(state, key, bank) for key in self._places}
        scratch = np.zeros(66, np.int32), np.zeros(66, np.int32), np.empty((66, words), np.int64)
        placed: dict[int, tuple[Ids, Ids]] = {}

        def cost(order: _Order) -> float:
            """How often the inner levels are entered, if facts were spread evenly."""
            shares = (counts[key, part] / max(size, 1) ** places for key, part, places in order.outer)
            return float(size) ** min(order.loops, 30) * prod(shares)

        def match(orders: Sequence[_Order]) -> None:
            order = min(orders, key=cost)
            if id(order) not in placed:
                placed[id(order)] = _placed(order.sources, size), _placed(order.targets, size)
            work, depth = (size + cost(order)) * (4 + words), -1
            fuel = _FUEL if match_bits.will_compile(work) else _FUEL // 1000
            tables = (bank, size, order.levels, *placed[id(order)], order.last_useful, *scratch)
            while (depth := match_bits(work, *tables, depth, fuel)) >= 0:
                pass

        sides = {(key, part): self._sides(key, part, size) for key in self._changing for part in range(4)}
        plans = self._opening
        while plans:
            for orders in plans:
                match(orders)
            for key in self._changing:
                for part in (_DROPPED, _ADDED) if self._stage.once else (_ADDED,):
                    matrices = sides[key, part], sides[key, _HELD], sides[key, _NEWS]
                    counts[key, _NEWS] = settle(size * words, bank, size, *matrices, part == _ADDED)
                counts[key, _HELD] += counts[key, _NEWS]
            plans = [orders for key, orders in self._later if counts[key, _NEWS]]
        store_results(state, {key: self._result(key, bank, size) for key in self._results}, self._into_new_graph)

    def _sides(self, key: Key, part: int, size: int) -> Ids:
        numbers = [self._matrices.get((key, part, side and not is_symmetric(key))) for side in range(self._places[key])]
        return as_ids([*(NONE if number is None else number * (size + 1) for number in numbers), NONE][:2])

    def _load(self, state: State, key: Key, bank: np.ndarray) -> int:
        size, words, starts = state.size, bank.shape[1], self._sides(key, _HELD, state.size).tolist()
        if starts == [NONE, NONE]:
            return 0
        if isinstance(stored := as_stored(state, key), _Square):
            for start, matrix in zip(starts, stored.sides, strict=True):
                if start != NONE:
                    bank[start : start + size + 1] = matrix
            return stored.count
        first, second = pairs_in(state, key, self._places[key])
        both = [(np.zeros_like(first), first)] if self._places[key] == 1 else [(first, second), (second, first)]
        for start, (rows, columns) in zip(starts, both, strict=False):
            if start != NONE and len(rows):
                np.bitwise_or.at(
                    bank.reshape(-1), (rows + np.int64(start)) * words + (columns >> 6), np.int64(1) << (columns & 63)
                )
                filled = np.zeros(64 * words, np.bool_)
                filled[rows] = True
                bank[start + size] |= np.packbits(filled, bitorder="little").view(np.int64)
        return len(first)

    def _result(self, key: Key, bank: np.ndarray, size: int) -> Pairs | Ids:
        start, nodes = self._matrices[key, _HELD, 0] * (size + 1), np.arange(size, dtype=np.int32)
        if self._places[key] == 1:
            return nodes[np.unpackbits(bank[start].view(np.uint8), count=size, bitorder="little").view(np.bool_), None]
        sides = [bank[start : start + size + 1].copy() for start in self._sides(key, _HELD, size).tolist()]
        return _Square(nodes, sides, is_symmetric(key))


def _placed(table: Ids, size: int) -> Ids:
    placed = table[:, 1:].copy()
    placed[:, 0] = np.where(table[:, 0] == NONE, 0, table[:, 0] * (size + 1) + table[:, 1] * size)
    return placed
