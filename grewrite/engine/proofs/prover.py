"""Proof trees of least height within each stage.

A fact is followed back through the run to the operation that made it. After joins, its proof is a match from the
round before it appeared. After a walk, see `bracketing.py`.
"""

from collections.abc import Callable
from functools import cache, partial
from itertools import filterfalse

from grewrite.engine.formula import NOTHING, Formula, stored_set
from grewrite.engine.joins.clauses import Key, NewEdge
from grewrite.engine.joins.join import Join
from grewrite.engine.planner import SetValue
from grewrite.engine.program import Admit, EdgeAtom, Member, Relation, Rule
from grewrite.engine.proofs.bracketing import WalkProver
from grewrite.engine.proofs.derivation import Derivation
from grewrite.engine.proofs.facts import Fact, edge_fact, heads_for, letters_between, marks_for
from grewrite.engine.proofs.history import Binding
from grewrite.engine.proofs.replay import Replay
from grewrite.engine.state import State
from grewrite.engine.steps import Copy, Input, MakeNodes, Recall, Remember, SetAside, TakeBack
from grewrite.engine.transform import Transform
from grewrite.engine.walks.probe import TooManyStates
from grewrite.engine.walks.walk import Walk
from grewrite.graph.marks import ENDS


def proof_of(transform: Transform, start: Callable[[], State], fact: Fact) -> Derivation:
    """For an edge of the result, by the ids of the model. `start` gives the state that a run begins in."""
    try:
        return Prover(Replay(transform, start())).prove(fact)
    except TooManyStates:
        return Prover(Replay(transform, start(), joins_only=True)).prove(fact)


def _is_one_set(nodes: Formula) -> bool:
    return len(nodes.sets) == 1 and nodes == stored_set(nodes.sets[0])


class Prover:
    """Throughout, `number` is that of an operation of the replay, and `time` is within the history of a join."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay
        self._unproved: list[tuple[Derivation, int, int]] = []  # a list, since proofs outgrow the call stack
        # A fact that is needed twice has one derivation, which is then shown once.
        self._of_the_model = cache(Derivation)
        self._joined = cache(self._leave_for_later)
        self._walked = cache(lambda fact, number: self._walk_prover(number).prove(fact))
        self._walk_prover = cache(self._new_walk_prover)

    def prove(self, fact: Fact, before: int | None = None) -> Derivation:
        """For a fact that holds at the end, or else just before the operation of that number."""
        root = self._after(fact, (self._replay.end if before is None else before) - 1)
        while self._unproved:
            self._match(*self._unproved.pop())
        return root

    # Back through the operations

    def _after(self, fact: Fact, number: int, time: int | None = None) -> Derivation:
        """The derivation of a fact that holds after an operation, or at a time within it."""
        while number >= 0:
            if derivation := self._made_by(fact, number, time):
                return derivation
            fact, number = self._taken_over_from(fact, number)
            time = None
        return Derivation(fact, "argument") if isinstance(fact.key, Formula) else self._of_the_model(fact)

    def _made_by(self, fact: Fact, number: int, time: int | None) -> Derivation | None:
        """None if the operation only passed the fact on."""
        match self._replay.operations[number]:
            case Join() if appeared := self._last_appearance(fact, number, time):
                return self._joined(fact, number, appeared)
            case Walk() if fact.is_edge:
                return self._walked(fact, number)
            case Admit(options=options) if self._is_converted(fact, number):
                return Derivation(fact, " or ".join(option.through for option in options if option.through))
            case SetValue(step) if fact.key == stored_set(step.name) and not self._part_with(fact, step.value, number):
                return Derivation(fact, "let")
            case MakeNodes(uses) if any(fact.key == use.table for use in uses):
                return Derivation(fact, "new")
            case Input(relation) if fact.key == relation:
                return self._of_the_model(fact)
        return None

    def _taken_over_from(self, fact: Fact, number: int) -> tuple[Fact, int]:
        """For a fact that the operation passed on: the fact as it was called, and an operation that it held after."""
        match self._replay.operations[number]:
            case TakeBack() if fact.is_edge:
                number = self._setting_aside(number)
            case Recall(name) if fact.is_edge:
                number = self._remembering(name, number)
            case Copy(relation, source) if fact.key == relation:
                fact = fact._replace(key=source)
            case SetValue(step) if fact.key == stored_set(step.name):
                fact = self._part_with(fact, step.value, number) or fact
        return fact, number - 1

    def _last_appearance(self, fact: Fact, number: int, time: int | None) -> int | None:
        history = self._replay.histories[number]
        key: Key = fact.key
        if time is None and history.join.into_new_graph and isinstance(key, int):
            key = NewEdge(key)
        flips = history.flips_until(key, fact.row, history.last_time if time is None else time)
        return flips[-1] if flips else None

    def _part_with(self, member: Fact, nodes: Formula, number: int) -> Fact | None:
        """The node's membership of a stored set that lies wholly within those nodes, if there is one."""
        (node,) = member.nodes
        parts = (stored_set(name) for name in nodes.sets if self._replay.before[number].sets[name][node])
        return next((Fact(part, member.nodes) for part in parts if part & ~nodes == NOTHING), None)

    def _setting_aside(self, taking_back: int) -> int:
        number = taking_back
        depth = 1
        while depth:
            number -= 1
            if isinstance(self._replay.operations[number], TakeBack):
                depth += 1
            elif isinstance(self._replay.operations[number], SetAside):
                depth -= 1
        return number

    def _remembering(self, name: str, recalling: int) -> int:
        earlier = enumerate(self._replay.operations[:recalling])
        return max(number for number, step in earlier if isinstance(step, Remember) and step.name == name)

    def _is_converted(self, fact: Fact, number: int) -> bool:
        before, after = self._replay.before[number].edges, self._replay.before[number + 1].edges
        return before is not after and isinstance(fact.key, int) and not before.of(fact.key).contains(*fact.nodes)

    def _new_walk_prover(self, number: int) -> WalkProver:
        walk = self._replay.operations[number]
        assert isinstance(walk, Walk)
        return WalkProver(walk, self._replay.before[number], partial(self._after, number=number - 1))

    # Within a join, for a fact that appeared at `time`

    def _leave_for_later(self, fact: Fact, number: int, time: int) -> Derivation:
        derivation = Derivation(fact)
        self._unproved.append((derivation, number, time))
        return derivation

    def _match(self, derivation: Derivation, number: int, time: int) -> None:
        history = self._replay.histories[number]
        match = history.first_match(heads_for(history.stage_leading_to(time), derivation.fact), time - 1)
        if not match:
            self._marked(derivation, number, time)
            return
        rule, binding = match
        premises = self._premises(rule, binding, number, time - 1)
        if isinstance(derivation.fact.key, Formula):  # a set's proof goes on through the sets that it grew from
            members = (atom for atom in rule.body if isinstance(atom, Member) and _is_one_set(atom.nodes))
            facts = (Fact(atom.nodes, (binding[atom.terms[0]],)) for atom in members)
            premises += [self._after(fact, number, time - 1) for fact in facts]
        derivation.by(rule, binding, premises)

    def _marked(self, derivation: Derivation, number: int, time: int) -> None:
        """One step for each end that changed, each with the edge as it was for its first premise."""
        history = self._replay.histories[number]
        stage = history.stage_leading_to(time)
        a, b = derivation.fact.nodes
        wanted = ENDS[derivation.fact.letter_from(a)]

        def is_dropped(letter: int) -> bool:
            return history.first_match(heads_for(stage, edge_fact(a, letter, b), positive=False), time - 1) is not None

        letter = next(filterfalse(is_dropped, letters_between(history, a, b, time - 1)))
        ends = list(ENDS[letter])
        edge = self._after(edge_fact(a, letter, b), number, time - 1)
        for side, (near, far) in enumerate(((b, a), (a, b))):
            if ends[side] != wanted[side]:
                ends[side] = wanted[side]
                match = history.first_match(marks_for(stage, near, far, wanted[side]), time - 1)
                assert match
                others = [each for each in self._premises(*match, number, time - 1) if each is not edge]
                fact = edge_fact(a, ENDS.index((ends[0], ends[1])), b)
                step = derivation if fact == derivation.fact else Derivation(fact)
                edge = step.by(*match, [edge, *others])

    def _premises(self, rule: Rule, binding: Binding, number: int, time: int) -> list[Derivation]:
        premises = []
        for atom in rule.body:
            if isinstance(atom, EdgeAtom | Relation) and atom.positive:
                witness = self._replay.histories[number].witness(atom, binding, time)
                assert witness
                key, row = witness
                fact = edge_fact(row[0], key, row[1]) if isinstance(key, int) else Fact(key, row[: len(atom.terms)])
                premises.append(self._after(fact, number, time))
        return premises
