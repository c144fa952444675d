"""When each fact held during a run of joins, and the matches of a rule at any such time.

Ordinary queries keep none of this. It is rebuilt when someone asks why.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from grewrite.base import limits
from grewrite.engine.formula import stored_set
from grewrite.engine.joins.clauses import Key, edge_literal
from grewrite.engine.joins.join import Join
from grewrite.engine.joins.transfer import stored_columns
from grewrite.engine.program import Condition, Differ, EdgeAtom, Member, Relation, Rule, Stage
from grewrite.engine.state import State
from grewrite.graph.pairs import Ids

Row = tuple[int, ...]  # three ids, padded with zeros
Binding = dict[str, int]
_BYTES_PER_CHANGE = 300


def padded(nodes: Iterable[int]) -> Row:
    return (*nodes, 0, 0)[:3]


def _rows_in(columns: Sequence[Ids]) -> Iterator[Row]:
    return map(padded, zip(*(column.tolist() for column in columns), strict=True))


def readings(atom: EdgeAtom | Relation) -> list[tuple[Key, tuple[str, ...]]]:
    """The stored relations in which the atom could hold, with its terms in their order."""
    if isinstance(atom, Relation):
        return [(atom.name, atom.terms)]
    edges = (edge_literal(letter, atom.terms) for letter in sorted(atom.letters))
    return [(edge.predicate.key, edge.terms) for edge in edges]


class _Candidates(NamedTuple):
    """Facts that held at some time, among them all that agree with a binding."""

    terms: Sequence[str]
    rows: Sequence[Row]


class History:
    """Runs the join on the state. Time 0 is its start, and time t follows the t-th round that changed anything."""

    def __init__(self, join: Join, state: State) -> None:
        self.join = join
        self.flips: dict[Key, dict[Row, list[int]]] = {}  # the times at which each fact came or went
        self._before = state.snapshot()
        self._stage_at = [0]  # the number of the stage whose round led to each time
        self._initial: dict[Key, set[Row]] = {}
        self._sorted: dict[Key, list[Row]] = {}
        self._indexes: dict[tuple[Key, int], dict[int, list[Row]]] = {}
        self._changes = 0
        join.run(state, self._record)

    def _record(self, stage: int, changes: Sequence[tuple[Key, Sequence[Ids]]]) -> None:
        self._stage_at.append(stage)
        self._changes += sum(len(columns[0]) for _, columns in changes)
        limits.MEMORY.check(self._changes * _BYTES_PER_CHANGE, "the history of this query would take at least")
        time = self.last_time
        for key, columns in changes:
            for row in _rows_in(columns):
                self.flips.setdefault(key, {}).setdefault(row, []).append(time)

    @property
    def last_time(self) -> int:
        return len(self._stage_at) - 1

    def stage_leading_to(self, time: int) -> Stage:
        return self.join.stages[self._stage_at[time]]

    def end_of(self, stage: int) -> int:
        return bisect_right(self._stage_at, stage, lo=1) - 1

    def _at_start(self, key: Key) -> set[Row]:
        if key not in self._initial:
            self._initial[key] = set(_rows_in(stored_columns(self._before, key)))
        return self._initial[key]

    def flips_until(self, key: Key, row: Row, time: int) -> list[int]:
        times = self.flips.get(key, {}).get(row, [])
        return times[: bisect_right(times, time)]

    def holds(self, key: Key, row: Row, time: int) -> bool:
        return (row in self._at_start(key)) != (len(self.flips_until(key, row, time)) % 2 == 1)

    def _ever(self, key: Key) -> list[Row]:
        """The facts that held at some time, in order."""
        if key not in self._sorted:
            self._sorted[key] = sorted(self._at_start(key).union(self.flips.get(key, ())))
        return self._sorted[key]

    def _ever_with(self, key: Key, place: int, node: int) -> list[Row]:
        if (key, place) not in self._indexes:
            index = self._indexes[key, place] = {}
            for row in self._ever(key):
                index.setdefault(row[place], []).append(row)
        return self._indexes[key, place].get(node, [])

    def _candidates(self, key: Key, terms: Sequence[str], binding: Binding) -> _Candidates:
        lists = [self._ever_with(key, place, binding[term]) for place, term in enumerate(terms) if term in binding]
        return _Candidates(terms, min(lists, key=len) if lists else self._ever(key))

    def witness(self, atom: EdgeAtom | Relation, binding: Binding, time: int) -> tuple[Key, Row] | None:
        """Of the facts that make the atom true, the one that has held longest."""
        facts = [(key, padded(binding[term] for term in terms)) for key, terms in readings(atom)]
        true = [fact for fact in facts if self.holds(*fact, time)]
        return min(true, key=lambda fact: self.flips_until(fact[0], fact[1], time)[-1:], default=None)

    def _satisfied(self, atom: Condition, binding: Binding, time: int) -> bool:
        if isinstance(atom, Differ):
            return binding[atom.terms[0]] != binding[atom.terms[1]]
        if isinstance(atom, Member):
            row = padded([binding[atom.terms[0]]])
            return atom.nodes.admits(lambda name: self.holds(stored_set(name), row, time))
        return (self.witness(atom, binding, time) is not None) == atom.positive

    def first_match(self, starts: Iterable[tuple[Rule, Binding]], time: int) -> tuple[Rule, Binding] | None:
        found = ((rule, binding) for rule, start in starts for binding in self.matches(rule.body, start, time))
        return next(found, None)

    def matches(self, conditions: Sequence[Condition], binding: Binding, time: int) -> Iterator[Binding]:
        """Ways to extend the binding. A negation whose variables nothing here binds is passed over."""
        unsettled = []
        for atom in conditions:
            if not all(term in binding for term in atom.terms):
                unsettled.append(atom)
            elif not self._satisfied(atom, binding, time):
                return
        choices = self._ways_to_go_on(unsettled, binding)
        if not choices:
            yield binding
            return
        for terms, rows in min(choices, key=lambda choice: sum(len(each.rows) for each in choice)):
            for row in rows:
                if (extended := unified(terms, row, binding)) is not None:
                    yield from self.matches(unsettled, extended, time)

    def _ways_to_go_on(self, unsettled: Sequence[Condition], binding: Binding) -> list[list[_Candidates]]:
        """For each condition that can bind a variable, its candidates. A set is the last resort."""
        if asked := [atom for atom in unsettled if isinstance(atom, EdgeAtom | Relation) and atom.positive]:
            return [[self._candidates(key, terms, binding) for key, terms in readings(atom)] for atom in asked]
        if member := next((atom for atom in unsettled if isinstance(atom, Member)), None):
            return [[_Candidates(member.terms, [(node,) for node in range(self._before.size)])]]
        return []


def unified(terms: Sequence[str], row: Row, binding: Binding) -> Binding | None:
    extended = dict(binding)
    fits = all(extended.setdefault(term, node) == node for term, node in zip(terms, row, strict=False))
    return extended if fits else None
