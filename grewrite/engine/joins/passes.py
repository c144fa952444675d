"""A stage as passes, each a list of steps over whole relations: what a round does, and how it learns from the last."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from grewrite.engine.joins import marking
from grewrite.engine.joins.clauses import HELD, Clause, End, Literal, Predicate, is_symmetric, letters_of, reads
from grewrite.engine.joins.indexes import ADD_NEW, REMOVE, TOGGLE
from grewrite.engine.joins.recursion import recursions_of
from grewrite.engine.joins.steps import (
    ADDING,
    DIFFERS,
    DOOMED,
    DROPPING,
    GAINED,
    LOST,
    MATCHED,
    TOUCHED,
    WANTED,
    Apply,
    Count,
    EndRound,
    Seal,
    Step,
    Swap,
    Wipe,
    plain,
)
from grewrite.engine.joins.tables import DIFFERENCE, NEWS
from grewrite.graph.marks import Letters


class Pass(NamedTuple):
    opening: Sequence[Step]
    repeated: Sequence[Step]
    changed: Sequence[Predicate]
    otherwise: "Pass | None" = None  # finishes the job, if this one gives up
    is_for_short_rows: bool = False


def view_pass(view: Predicate) -> Pass:
    """Builds a view from its letters."""
    whole = plain(view)
    return Pass([Clause(whole, (edge,)) for edge in letters_of(whole)], [], [view])


def passes_of(clauses: Sequence[Clause], once: bool, observed: bool, live: Letters) -> list[Pass]:
    """Where more facts can only mean more matches, rounds do not matter unless they are `observed`.

    The relations are then finished one after another, together only if each needs the other.
    """
    heads = {clause.head.predicate for clause in clauses}
    only_adds = all(clause.head.positive and not marking.is_mark(clause.head.predicate) for clause in clauses)
    negated = {edge.predicate for c in clauses for each in c.body if not each.positive for edge in letters_of(each)}
    is_monotone = only_adds and heads.isdisjoint(negated)
    if once or observed or not is_monotone:
        return [_Rounds(clauses, once, observed, live).as_pass()]
    groups = ([clause for clause in clauses if clause.head.predicate in group] for group in _in_order(clauses))
    return [_finishing(group, live) for group in groups]


def _finishing(clauses: Sequence[Clause], live: Letters) -> Pass:
    head, by_rounds = clauses[0].head.predicate, _Rounds(clauses, False, False, live).as_pass()
    recursive = [clause for clause in clauses if head in reads(clause)]
    base = [clause for clause in clauses if clause not in recursive]
    is_lone = all(clause.head.predicate == head for clause in clauses)
    if not (is_lone and recursive and (ways := recursions_of(recursive))):
        return by_rounds
    best, last = ways[0], ways[-1]
    if best.needed_first:
        return Pass([*base, best], [], [head], by_rounds)
    if not last.needed_first:
        return Pass([*base, best], [], [head])
    # A long row is far sooner made from whole rows than member by member, but putting rows in order has its cost.
    in_waves = Pass([last], [], [head], otherwise=Pass([best], [], [head]))
    return Pass([*base, best], [], [head], in_waves, is_for_short_rows=True)


def _in_order(clauses: Sequence[Clause]) -> list[frozenset[Predicate]]:
    """The groups of heads that need each other, each after those that it needs."""
    needs: dict[Predicate, set[Predicate]] = {clause.head.predicate: {clause.head.predicate} for clause in clauses}
    for clause in clauses:
        needs[clause.head.predicate] |= reads(clause) & needs.keys()
    for middle in needs:
        for needed in needs.values():
            if middle in needed:
                needed |= needs[middle]
    ordered = sorted(needs, key=lambda head: len(needs[head]))
    return list(dict.fromkeys(frozenset(other for other in needs[head] if head in needs[other]) for head in ordered))


class _Rounds:
    """A round writes what it will add and drop aside, and then applies it.

    A later round looks only for the matches that the last one made. That settles a relation that is only added to,
    or only dropped from. In one that is `contested`, an old match may undo a new one, so each fact that a new or a
    broken match touches is decided afresh by all of its rules.
    """

    def __init__(self, clauses: Sequence[Clause], once: bool, observed: bool, live: Letters) -> None:
        self._clauses, self._live = clauses, live
        heads = [clause.head for clause in clauses]
        self._marks = list(dict.fromkeys(head.predicate for head in heads if marking.is_mark(head.predicate)))
        marked = marking.edges_of(live) if self._marks else []
        heads = [head for head in heads if head.predicate not in self._marks]
        self._gaining = dict.fromkeys([*(head.predicate for head in heads if head.positive), *marked])
        self._losing = dict.fromkeys([*(head.predicate for head in heads if not head.positive), *marked])
        self._changed = list({**self._gaining, **self._losing})
        self._contested = [head for head in self._gaining if head in self._losing]
        read = set().union(*map(reads, clauses))
        self._repeats = not once and (bool(self._contested) or not read.isdisjoint(self._changed))
        self._is_counted = self._repeats or observed
        # What nothing here reads or drops is written straight into its relation.
        untouched = [head for head in self._changed if head not in read and head not in self._losing]
        self._direct = [] if observed else [head for head in untouched if not is_symmetric(head.key)]
        views = (each.predicate for c in clauses for each in c.body if isinstance(each.predicate.key, frozenset))
        self._views = [view for view in dict.fromkeys(views) if self._repeats and self._changes_to(plain(view))]

    def as_pass(self) -> Pass:
        opening = [*self._matches(lambda clause: [clause]), *self._ending()]
        repeated = [*self._later_matches(), *self._ending()] if self._repeats else []
        return Pass(opening, repeated, [*self._changed, *self._views])

    def _is_contested(self, clause: Clause) -> bool:
        return clause.head.predicate in self._contested or clause.head.predicate in self._marks

    def _aimed(self, clause: Clause) -> Clause:
        head = clause.head
        if head.predicate in self._direct:
            return clause
        if self._is_contested(clause):
            return clause._replace(head=head.aside(WANTED if head.positive else DOOMED))
        body = tuple(dict.fromkeys((*clause.body, head.negated)))  # only what would be a change
        return clause._replace(head=head.aside(ADDING if head.positive else DROPPING), body=body)

    def _matches(self, variants: Callable[[Clause], Iterable[Clause]], but: Sequence[Clause] = ()) -> Iterator[Step]:
        """Heads on the same variables share the search for their rule's matches."""
        groups: dict[object, list[Clause]] = {}
        for clause in self._clauses:
            if clause not in but:
                groups.setdefault((clause.body, clause.differs, frozenset(clause.head.terms)), []).append(clause)
        for first, *others in groups.values():
            variables = tuple(dict.fromkeys(first.head.terms))
            if not others or all(set(literal.terms) <= set(variables) for literal in first.body):
                yield from (self._aimed(each) for clause in (first, *others) for each in variants(clause))
                continue
            matched = Literal(Predicate("", len(variables), MATCHED), variables)
            yield from (each._replace(head=matched) for each in variants(first))
            yield Seal(matched.predicate)
            yield from (self._aimed(Clause(each.head, (matched,), (), each.rule, matched)) for each in (first, *others))
            yield Wipe(matched.predicate)

    def _touched(self, head: Literal) -> Literal:
        """With marks, the edges of a pair are decided together."""
        is_of_a_pair = self._marks and isinstance(head.predicate.key, int | End)
        return Literal(marking.PAIR, head.terms) if is_of_a_pair else head.aside(TOUCHED)

    def _gains(self, literal: Literal, role: str = GAINED) -> list[Literal]:
        return [edge.aside(role) for edge in letters_of(literal) if edge.predicate in self._gaining]

    def _losses(self, literal: Literal, role: str = LOST) -> list[Literal]:
        return [edge.aside(role) for edge in letters_of(literal) if edge.predicate in self._losing]

    def _changes_to(self, literal: Literal) -> list[Literal]:
        return self._gains(literal) + self._losses(literal)

    def _new_matches(self, clause: Clause) -> Iterator[Clause]:
        for literal in _changeable(clause):
            if literal.positive and self._gains(literal):
                yield clause.triggered(literal.aside(GAINED), instead_of=literal)
            elif not literal.positive and self._losses(literal):
                yield clause.triggered(literal.aside(LOST), instead_of=literal)

    def _broken_matches(self, clause: Clause) -> Iterator[Clause]:
        """These are sought before the changes are applied."""
        for literal in _changeable(clause):
            for trigger in self._losses(literal, DROPPING) if literal.positive else self._gains(literal, ADDING):
                yield clause.triggered(trigger)._replace(head=self._touched(clause.head), rule=None)

    def _later_matches(self) -> Iterator[Step]:
        contested = [clause for clause in self._clauses if self._is_contested(clause)]
        yield from self._matches(self._new_matches, contested)
        for clause in contested:
            yield from (later._replace(head=self._touched(clause.head)) for later in self._new_matches(clause))
        for edge in marking.edges_of(self._live) if self._marks else ():
            for change in self._changes_to(plain(edge)):
                yield Clause(plain(marking.PAIR), (change,), trigger=change)
        touched = list(dict.fromkeys(self._touched(clause.head).predicate for clause in contested))
        yield from map(Seal, touched)
        yield from (self._aimed(clause.triggered(self._touched(clause.head))) for clause in contested)
        yield from map(Wipe, touched)

    def _decisions(self) -> Iterator[Step]:
        """From what is wanted and doomed to what is added and dropped. An addition wins."""
        yield from (Seal(head.aside(DOOMED)) for head in self._contested)
        if self._marks:
            yield from marking.steps(self._marks, self._live)
        for head in map(plain, self._contested):
            wanted, doomed = head.aside(WANTED), head.aside(DOOMED)
            yield Seal(wanted.predicate)
            yield Clause(head.aside(ADDING), (wanted, head.negated), trigger=wanted)
            yield Clause(head.aside(DROPPING), (doomed, head, wanted.negated), trigger=doomed)
            yield from (Wipe(wanted.predicate), Wipe(doomed.predicate))

    def _can_lapse(self, clause: Clause) -> bool:
        """Whether the end of one of its matches can change anything."""
        if self._marks and isinstance(clause.head.predicate.key, int | End):
            return any(isinstance(other.head.predicate.key, int) for other in self._clauses)
        return clause.head.positive and self._is_contested(clause)

    def _ending(self) -> Iterator[Step]:
        yield from self._decisions()
        kept_aside = [head for head in self._changed if head not in self._direct]
        yield from (Seal(head.aside(role)) for head in kept_aside for role in (ADDING, DROPPING))
        for clause in filter(self._can_lapse, self._clauses if self._repeats else ()):
            yield from self._broken_matches(clause)
        may_oscillate = self._repeats and bool(self._contested)
        for head in kept_aside:
            yield from _applied(head)
            for role in (GAINED, LOST) if self._is_counted else ():
                yield Count(NEWS, head.aside(role))
                if may_oscillate:
                    yield Apply(head.aside(role), head.aside(DIFFERS), TOGGLE)
            if may_oscillate:
                yield Count(DIFFERENCE, head.aside(DIFFERS))
        for view in self._views:
            yield from self._kept_up(plain(view))
        if self._is_counted:
            yield EndRound(may_oscillate)

    def _kept_up(self, view: Literal) -> Iterator[Step]:
        none_is_left = tuple(edge.negated for edge in letters_of(view))
        for gain in self._gains(view):
            yield Clause(view.aside(ADDING), (gain, view.negated), trigger=gain)
        for loss in self._losses(view):
            yield Clause(view.aside(DROPPING), (loss, *none_is_left), trigger=loss)
        yield from (Seal(view.predicate.aside(role)) for role in (ADDING, DROPPING))
        yield from _applied(view.predicate)


def _changeable(clause: Clause) -> list[Literal]:
    return [literal for literal in clause.body if literal.predicate.role == HELD]


def _applied(relation: Predicate) -> Iterator[Step]:
    for pending, done, mode in ((DROPPING, LOST, REMOVE), (ADDING, GAINED, ADD_NEW)):
        yield Wipe(relation.aside(done))
        yield Swap(relation.aside(pending), relation.aside(done))
        yield Apply(relation.aside(done), relation, mode)
