"""Compiles a run of stages into the tables of layout.py."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from grewrite.engine.formula import Formula
from grewrite.engine.joins import layout as at
from grewrite.engine.joins.clauses import Clause, Key, clauses_of, is_symmetric, views_fed_by
from grewrite.engine.program import Rule, Stage
from grewrite.graph.marks import STORED
from grewrite.graph.pairs import Ids

_ZERO, _UNUSED = 0, 1  # two variables of every clause: one stays 0, and the other takes what is not wanted


class StageTables(NamedTuple):
    stage: Stage
    modes: Ids
    openings: Sequence[Sequence[Sequence[int]]]  # for each clause, the plans that could find its first matches
    later: Sequence[Sequence[int]]


def _passes(required: int, positive: bool) -> int:
    """The states of a fact in which a literal holds at all the `required` times: OLD, NEW or both."""
    return sum((state & required == (required if positive else 0)) << state for state in range(4))


def _array(rows: Sequence[Sequence[int]], width: int) -> Ids:
    return np.array(rows, np.int32).reshape(-1, width)


class Tables:
    def __init__(self, stages: Sequence[Stage], into_new_graph: bool) -> None:
        growing = frozenset().union(*(stage.grown for stage in stages))
        clauses = [
            [c for rule in stage.rules for c in clauses_of(rule, growing, into_new_graph and n == len(stages))]
            for n, stage in enumerate(stages, 1)
        ]
        everything = [clause for group in clauses for clause in group]
        heads = [head for clause in everything for head in clause.heads]
        keys = [literal.key for clause in everything for literal in (*clause.literals, *clause.heads)]
        self._views = [key for key in dict.fromkeys(keys) if isinstance(key, frozenset)]
        listed = {literal.key for clause in everything for literal in clause.literals if literal.positive}
        self._sorted = {view for view in self._views if is_symmetric(view) and view not in listed}
        keys += [kind for kind in STORED if any(kind in view for view in self._views)]
        self.number: dict[Key, int] = {key: n for n, key in enumerate(dict.fromkeys(keys))}
        self.changed = list(dict.fromkeys(head.key for head in heads))
        self._removable = self._with_views({head.key for head in heads if not head.positive})
        self.masks: dict[Formula, int] = {}
        self.rules: list[Rule] = []
        self._indexes: dict[tuple[Key, tuple[int, ...]], list[int]] = {}
        self._first_link = self.width = at.EPOCH + 1 if self._removable else at.ADDS
        self.list_blocks = self.groups = 0
        self._levels: list[list[int]] = []
        self._options: list[list[int]] = []
        self._tests: list[list[int]] = []
        self._heads: list[list[int]] = []
        self.stages = [self._stage(stage, group) for stage, group in zip(stages, clauses, strict=True)]
        self.variables = 2 + max((len(clause.rule.variables) for clause in everything), default=0)
        self.levels, self.options = _array(self._levels, 4), _array(self._options, 9)
        self.tests, self.heads = _array(self._tests, 6), _array(self._heads, 5)
        self.relations, self.indexes, self.views = self._relation_tables()

    def _with_views(self, keys: set[Key]) -> set[Key]:
        return keys | {view for view in self._views if view & keys}

    def _modes(self, counted: set[Key]) -> Ids:
        modes = np.full(len(self.number), at.STICKY, np.int32)
        modes[[self.number[key] for key in counted]] = at.COUNTED
        modes[[self.number[view] for view in self._views if view in self._removable]] = at.SUPPORTED
        return modes

    def _relation_tables(self) -> tuple[Ids, Ids, Ids]:
        relations, indexes, views = [], list[list[int]](), list[list[int]]()
        for key in [*self.number, *[None] * self.groups]:
            first_index, first_view = len(indexes), len(views)
            indexes += [row for (owner, _), row in self._indexes.items() if owner == key]
            for view, swapped in views_fed_by(key, self._views):
                views.append(
                    [self.number[view], at.SORTED if view in self._sorted else at.SWAPPED if swapped else at.STRAIGHT]
                )
            views[first_view:] = map(list, dict.fromkeys(map(tuple, views[first_view:])))
            ranges = (first_index, len(indexes), first_view, len(views))
            relations.append([at.STICKY, *ranges, key in self._removable, 0, 0, at.NONE, at.NONE, at.NONE])
        table = _array(relations, 11)
        table[: len(self.number), at.MODE] = self._modes(set())
        return table, _array(indexes, 5), _array(views, 2)

    def _stage(self, stage: Stage, clauses: Sequence[Clause]) -> StageTables:
        heads = [head for clause in clauses for head in clause.heads]
        counted = {head.key for head in heads if not head.positive}
        shrinking, growing = self._with_views(counted), self._with_views({h.key for h in heads if h.positive})
        openings, later = [], []
        for clause in clauses:
            self.rules.append(clause.rule)
            exact = not stage.once and any(head.key in counted for head in clause.heads)
            starts = [n for n, literal in enumerate(clause.literals) if literal.positive]
            # On a tie in size, begin where the head is bound soonest: the rest is then a search for one witness.
            in_head = {term for head in clause.heads for term in head.terms}
            starts.sort(key=lambda n: -len(in_head.intersection(clause.literals[n].terms)))
            by_key = {clause.literals[n].key: n for n in reversed(starts)}
            openings.append([self._plan(clause, n, 0, counted, exact) for n in starts if n in by_key.values()])
            for n, literal in enumerate(() if stage.once else clause.literals):
                turned = [*clause.literals[:n], literal._replace(terms=literal.terms[::-1]), *clause.literals[n + 1 :]]
                for reading in (clause, clause._replace(literals=turned))[: 1 + (literal.key in self._sorted)]:
                    if literal.key in (growing if literal.positive else shrinking):
                        later.append(self._plan(reading, n, 1, counted, exact))
                    if exact and literal.key in (shrinking if literal.positive else growing):
                        later.append(self._plan(reading, n, -1, counted, exact))
        return StageTables(stage, self._modes(counted), openings, later)

    def _plan(self, clause: Clause, trigger: int, sign: int, counted: set[Key], exact: bool) -> list[int]:
        """The matches that the trigger's changes made (sign 1) or broke (-1), or all matches (0).

        Literals before the trigger must not have changed, so that each match is found once.
        """
        slot = {variable: n for n, variable in enumerate(clause.rule.variables, 2)}
        now = at.OLD if sign < 0 else at.NEW
        passes = [
            _passes(at.OLD | at.NEW if sign and n < trigger else now, literal.positive)
            for n, literal in enumerate(clause.literals)
        ]
        heads = [head for head in clause.heads if sign >= 0 or head.key in counted]
        first_level, first_head, last_useful = len(self._levels), len(self._heads), 0
        bound: set[str] = set()
        for depth, choices in enumerate(_levels(clause, trigger)):
            before, bound = bound, bound | set(clause.literals[choices[0]].terms)
            # A fact from the trigger's list passes its own test, and in the first round so does any.
            self._level(
                clause, choices, before, bound, slot, passes, trusted=len(choices) == 1 and not (sign and depth)
            )
            if exact or (bound - before).intersection(term for head in heads for term in head.terms):
                last_useful = depth
        for head in heads:
            counter = 0 if head.key not in counted else at.ADDS if head.positive else at.DROPS
            for terms in (head.terms, head.terms[::-1])[: 1 + is_symmetric(head.key)]:
                self._heads.append([counter, self.number[head.key], *_slots(terms, slot)])
        literal = clause.literals[trigger]
        changes = at.EVERY if not sign else at.GAINED if literal.positive == (sign > 0) else at.LOST
        ranges = (first_level, len(self._levels), first_head, len(self._heads))
        return [*ranges, self.number[literal.key], changes, sign or 1, last_useful, len(self.rules) - 1, 0]

    def _level(
        self,
        clause: Clause,
        choices: Sequence[int],
        before: set[str],
        bound: set[str],
        slot: dict[str, int],
        passes: Sequence[int],
        trusted: bool,
    ) -> None:
        def is_due(terms: Sequence[str]) -> bool:
            return bound.issuperset(terms) and not before.issuperset(terms)

        first_test, first_option = len(self._tests), len(self._options)
        for nodes, variable in clause.masks:
            if is_due([variable]):
                self._tests.append([at.MASK, self.masks.setdefault(nodes, len(self.masks)), slot[variable], 0, 0, 0])
        self._tests += [[at.DIFFER, 0, *_slots(terms, slot), 0] for terms in clause.differs if is_due(terms)]
        for n, (key, terms, _) in sorted(enumerate(clause.literals), key=lambda pair: pair[0] not in choices):
            if n in choices:
                fresh = [term for term in terms if term not in before]
                own_test = len(self._tests) if len(set(fresh)) == len(fresh) else at.NONE
                self._options.append(self._option(key, terms, before, slot, at.NONE if trusted else own_test))
                if trusted and own_test != at.NONE:
                    continue
            if is_due(terms):
                self._tests.append(
                    [
                        at.SORTED_FACT if key in self._sorted else at.FACT,
                        self.number[key],
                        *_slots(terms, slot),
                        passes[n],
                    ]
                )
        self._levels.append([first_option, len(self._options), first_test, len(self._tests)])

    def _option(
        self, key: Key, terms: Sequence[str], before: set[str], slot: dict[str, int], own_test: int
    ) -> list[int]:
        if is_symmetric(key) and terms[1] in before:
            terms = terms[::-1]
        places = tuple(place for place, term in enumerate(terms) if term in before)
        index = self._index(key, places) if before else [0, 0, 0, at.NONE, at.NEXT_CHANGED]
        keys = _slots([terms[place] for place in places], slot)[:2]
        binds = [_UNUSED if term in before else slot[term] for term in terms] + [_UNUSED] * (3 - len(terms))
        return [index[at.LIST_BASE], *keys, index[at.GROUP], index[at.LINK], own_test, *binds]

    def _index(self, key: Key, places: tuple[int, ...]) -> list[int]:
        """LIST_BASE counts blocks of one list a node here, and is NONE for groups. The store scales it."""
        if (key, places) not in self._indexes:
            grouped = len(places) == 2
            link = self._first_link + sum(owner == key for owner, _ in self._indexes) * (1 + (key in self._removable))
            self.width = max(self.width, link + 1 + (key in self._removable))
            columns = [*(at.A + place for place in places), at.NONE, at.NONE][:2]
            base, group = (at.NONE, len(self.number) + self.groups) if grouped else (self.list_blocks, at.NONE)
            self._indexes[key, places] = [base, *columns, group, link]
            self.groups += grouped
            self.list_blocks += not grouped
        return self._indexes[key, places]


def _slots(terms: Sequence[str], slot: dict[str, int]) -> list[int]:
    return [slot[term] for term in terms] + [_ZERO] * (3 - len(terms))


def _levels(clause: Clause, trigger: int) -> Iterator[list[int]]:
    """For each level, the literals that could bind its variables: the most constrained ones first."""
    yield [trigger]
    bound = set(clause.literals[trigger].terms)
    in_head = {term for head in clause.heads for term in head.terms}
    while True:
        candidates: dict[tuple[bool, frozenset[str]], list[int]] = {}
        for n, (_, terms, positive) in enumerate(clause.literals):
            if positive and (fresh := frozenset(terms) - bound):
                candidates.setdefault((not bound.isdisjoint(terms), fresh), []).append(n)
        if not candidates:
            return
        best = max(candidates, key=lambda c: (c[0], -len(c[1]), len(candidates[c]), len(c[1] & in_head)))
        yield candidates[best]
        bound |= best[1]
