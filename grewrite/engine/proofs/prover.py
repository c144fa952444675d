"""Proof trees of least height within each stage.

After a walk, the proof is a shortest walk, bracketed evenly. After joins, it is a match from the round
before the fact appeared.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import filterfalse, permutations

from grewrite.engine.formula import NOTHING, Formula, stored_set
from grewrite.engine.joins.clauses import NewEdge
from grewrite.engine.joins.join import Join
from grewrite.engine.planner import Store, make_plan
from grewrite.engine.program import Admit, Claim, Edge, Member, Relation, Rule
from grewrite.engine.proofs.facts import Fact, edge_fact, heads_for, letters_between, marks_for
from grewrite.engine.proofs.history import Binding, History
from grewrite.engine.repeating import Operation, unrolled
from grewrite.engine.state import State
from grewrite.engine.steps import Copy, Input, MakeNodes, Recall, Remember, SetAside, TakeBack
from grewrite.engine.transform import Transform
from grewrite.engine.walks.probe import Probe, Prober, TooManyStates, request
from grewrite.engine.walks.shapes import Band, Production
from grewrite.engine.walks.walk import Walk
from grewrite.graph.marks import ENDS, MIRROR, is_symmetric
from grewrite.graph.pairs import as_ids, ids_of

_FIRST_END = "first end"  # a set of one node, which tells a walk from its mirror image


class Derivation:
    """A fact, with the rule and premises that gave it. An edge of the model has no rule."""

    def __init__(self, fact: Fact) -> None:
        self.fact = fact
        self.rule: Rule | None = None
        self.binding: Binding = {}
        self.premises: Sequence[Derivation] = ()
        self.conversion: str | None = None  # what made it, if neither a rule nor the model

    def by(self, rule: Rule, binding: Binding, premises: Sequence["Derivation"]) -> "Derivation":
        self.rule, self.binding, self.premises = rule, binding, premises
        return self

    def _legs(self, start: int, end: int) -> list[tuple["Derivation", int]]:
        """The premises that lead from one node to the other, each with the node that it is entered at."""
        edges = [premise for premise in self.premises if isinstance(premise.fact.key, int)]
        for count in range(len(edges), 0, -1):
            for chosen in permutations(edges, count):
                legs, here = [], start
                for premise in chosen:
                    if here in premise.fact.nodes:
                        legs.append((premise, here))
                        here = sum(premise.fact.nodes) - here
                if len(legs) == count and here == end:
                    return legs
        return []

    def trail(self, start: int) -> tuple[list[int], list[int]]:
        """Its premises as a walk from a node, for as long as one of them goes on: the nodes, and the letters."""
        nodes, letters, unused = [start], [], [premise.fact for premise in self.premises]
        while fact := next((f for f in unused if isinstance(f.key, int) and nodes[-1] in f.nodes), None):
            unused.remove(fact)
            letters.append(fact.letter_from(nodes[-1]))
            nodes.append(sum(fact.nodes) - nodes[-1])
        return nodes, letters

    def route(self, start: int) -> tuple[list[int], list[int]]:
        """The walk behind an edge, from one of its ends: its nodes, and the letters between them."""
        nodes, letters, waiting = [start], [], [(self, start)]
        while waiting:
            derivation, here = waiting.pop()
            there = sum(derivation.fact.nodes) - here
            if legs := derivation._legs(here, there):
                waiting += reversed(legs)
            else:
                nodes.append(there)
                letters.append(derivation.fact.letter_from(here))
        return nodes, letters


def _by_no_rule(fact: Fact, cause: str) -> Derivation:
    derivation = Derivation(fact)
    derivation.conversion = cause
    return derivation


def _is_one_set(nodes: Formula) -> bool:
    return len(nodes.sets) == 1 and nodes == stored_set(nodes.sets[0])


def proof_of(transform: Transform, start: Callable[[], State], fact: Fact) -> Derivation:
    """For an edge of the result, by the ids of the model. `start` gives the state that a run begins in."""
    try:
        return Prover(transform, start()).prove(fact)
    except TooManyStates:
        return Prover(transform, start(), joins_only=True).prove(fact)


class Prover:
    def __init__(self, transform: Transform, state: State, joins_only: bool = False) -> None:
        planned = (make_plan(transform.program, joins_only=True) if joins_only else transform.plan).operations
        while planned and isinstance(planned[-1], Claim):
            planned = planned[:-1]
        self._operations: list[Operation] = []
        self._before: list[State] = []
        self._histories: dict[int, History] = {}
        for number, operation in enumerate(unrolled(planned, state)):
            self._operations.append(operation)
            self._before.append(state.snapshot())
            if isinstance(operation, Join):
                self._histories[number] = History(operation, state)
            elif not (isinstance(operation, Walk) and operation is planned[-1]):
                operation.run(state)
        self._before.append(state.snapshot())
        self._known: dict[tuple[Fact, int, int], Derivation] = {}
        self._unproved: list[tuple[Derivation, int, int]] = []  # a list, since proofs outgrow the call stack
        self._prober = cache(self._new_prober)

    def prove(self, fact: Fact) -> Derivation:
        """For a fact that holds at the end, by the ids of the model."""
        root = self._after(fact, len(self._operations) - 1)
        while self._unproved:
            self._match(*self._unproved.pop())
        return root

    def _after(self, fact: Fact, operation: int, time: int | None = None) -> Derivation:
        """The derivation of a fact that holds after an operation, or at a time within it."""
        number = operation + 1
        while (number := number - 1) >= 0:
            step, history = self._operations[number], self._histories.get(number)
            if history:
                returned = time is None and history.join.into_new_graph and isinstance(fact.key, int)
                key = NewEdge(fact.key) if returned else fact.key  # type: ignore[arg-type]
                if flips := history.flips_until(key, fact.row, len(history.stage_at) if time is None else time):
                    if (fact, number, flips[-1]) not in self._known:
                        self._known[fact, number, flips[-1]] = derivation = Derivation(fact)
                        self._unproved.append((derivation, number, flips[-1]))
                    return self._known[fact, number, flips[-1]]
            elif isinstance(step, Walk) and isinstance(fact.key, int):
                if (fact, number, 0) not in self._known:
                    self._known[fact, number, 0] = self._walked(fact, number, step)
                return self._known[fact, number, 0]
            elif isinstance(step, Admit) and self._is_converted(fact, number):
                return _by_no_rule(fact, " or ".join(filter(None, (option.through for option in step.options))))
            elif isinstance(step, TakeBack) and isinstance(fact.key, int):
                number = self._setting_aside(number)
            elif isinstance(step, Recall) and isinstance(fact.key, int):
                number = self._remembering(step.name, number)
            elif isinstance(step, Copy) and fact.key == step.relation:
                fact = fact._replace(key=step.source)
            elif isinstance(step, Store) and fact.key == stored_set(step.step.name):
                if not (part := self._part_with(fact.nodes[0], step.step.value, number)):
                    return _by_no_rule(fact, "let")
                fact = fact._replace(key=part)
            elif isinstance(step, MakeNodes) and any(fact.key == use.table for use in step.uses):
                return _by_no_rule(fact, "new")
            elif isinstance(step, Input) and fact.key == step.relation:
                break
            time = None
        if isinstance(fact.key, Formula):
            return _by_no_rule(fact, "argument")
        return self._known.setdefault((fact, -1, 0), Derivation(fact))

    def _part_with(self, node: int, nodes: Formula, operation: int) -> Formula | None:
        """A stored set that has the node, and lies wholly within those nodes."""
        parts = (stored_set(name) for name in nodes.sets if self._before[operation].sets[name][node])
        return next((part for part in parts if part & ~nodes == NOTHING), None)

    def _setting_aside(self, taking_back: int) -> int:
        number, depth = taking_back, 1
        while depth:
            number -= 1
            depth += isinstance(self._operations[number], TakeBack) - isinstance(self._operations[number], SetAside)
        return number

    def _remembering(self, name: str, recalling: int) -> int:
        earlier = enumerate(self._operations[:recalling])
        return max(number for number, step in earlier if isinstance(step, Remember) and step.name == name)

    def _is_converted(self, fact: Fact, operation: int) -> bool:
        before, after = self._before[operation].edges, self._before[operation + 1].edges
        return before is not after and isinstance(fact.key, int) and not before.of(fact.key).contains(*fact.nodes)

    def _match(self, derivation: Derivation, operation: int, time: int) -> None:
        history = self._histories[operation]
        heads = heads_for(history.join.stages[history.stage_at[time]], derivation.fact)
        if match := history.first_match(heads, time - 1):
            premises = self._premises(*match, operation, time - 1)
            if isinstance(derivation.fact.key, Formula):  # a set's proof goes on through the sets that it grew from
                members = (atom for atom in match[0].body if isinstance(atom, Member) and _is_one_set(atom.nodes))
                facts = (Fact(atom.nodes, (match[1][atom.terms[0]],)) for atom in members)
                premises += [self._after(fact, operation, time - 1) for fact in facts]
            derivation.by(*match, premises)
        else:
            self._marked(derivation, operation, time)

    def _marked(self, derivation: Derivation, operation: int, time: int) -> None:
        """One step for each end that changed, each with the edge as it was for its first premise."""
        history, (a, b) = self._histories[operation], derivation.fact.nodes
        stage, wanted = history.join.stages[history.stage_at[time]], ENDS[derivation.fact.letter_from(a)]

        def is_dropped(letter: int) -> bool:
            return history.first_match(heads_for(stage, edge_fact(a, letter, b), positive=False), time - 1) is not None

        letter = next(filterfalse(is_dropped, letters_between(history, a, b, time - 1)))
        ends, edge = list(ENDS[letter]), self._after(edge_fact(a, letter, b), operation, time - 1)
        for side, pair in enumerate(((b, a), (a, b))):
            if ends[side] != wanted[side]:
                ends[side] = wanted[side]
                match = history.first_match(marks_for(stage, *pair, wanted[side]), time - 1)
                assert match
                others = [each for each in self._premises(*match, operation, time - 1) if each is not edge]
                fact = edge_fact(a, ENDS.index((ends[0], ends[1])), b)
                edge = (derivation if fact == derivation.fact else Derivation(fact)).by(*match, [edge, *others])

    def _premises(self, rule: Rule, binding: Binding, operation: int, time: int) -> list[Derivation]:
        premises = []
        for atom in rule.body:
            if isinstance(atom, Edge | Relation) and atom.positive:
                key, row = self._histories[operation].witness(atom, binding, time)  # type: ignore[misc]
                fact = edge_fact(row[0], key, row[1]) if isinstance(key, int) else Fact(key, row[: len(atom.terms)])
                premises.append(self._after(fact, operation, time))
        return premises

    def _new_prober(self, operation: int, band: Band) -> Prober:
        walk = self._operations[operation]
        assert isinstance(walk, Walk)
        marked = band._replace(first=band.first & stored_set(_FIRST_END))
        groups = [[_FIRST_END], [], *([name] for name in walk.sets)]
        return Probe(walk.view, [marked], groups, 0).on(self._before[operation].edges.adjacency)

    def _walked(self, fact: Fact, operation: int, walk: Walk) -> Derivation:
        sets = self._before[operation].sets
        found = []
        for pick in (pick for pick in walk.picks if pick.letter == fact.key):
            for a, b in (fact.nodes, fact.nodes[::-1])[: 1 + is_symmetric(pick.letter)]:
                question = request(as_ids([a]), as_ids([b]), *(ids_of(sets[name]) for name in walk.sets))
                if route := self._prober(operation, pick.band).shortest_walk(question):
                    found.append((pick, *route))
        pick, nodes, letters = min(found, key=lambda route: len(route[1]))

        @cache
        def productions_at(node: int) -> list[Production]:
            return [p for p in walk.view.productions if p.middle.admits(lambda name: bool(sets[name][node]))]

        @cache
        def derivable(start: int, stop: int) -> dict[int, Production | None]:
            if stop - start == 1:
                return {letters[start]: None}
            middle = (start + stop) // 2
            left, right = derivable(start, middle), derivable(middle, stop)
            return {p.result: p for p in productions_at(nodes[middle]) if p.left in left and p.right in right}

        def build(start: int, stop: int, letter: int) -> Derivation:
            edge, middle = edge_fact(nodes[start], letter, nodes[stop]), (start + stop) // 2
            if not (production := derivable(start, stop)[letter]):
                return self._after(edge, operation - 1)
            halves = [build(start, middle, production.left), build(middle, stop, production.right)]
            binding = dict(zip(production.variables, (nodes[start], nodes[middle], nodes[stop]), strict=True))
            return Derivation(edge).by(production.rule, binding, halves)

        if pick.band.letters.isdisjoint(derivable(0, len(letters))):  # a loop was found the other way round
            nodes, letters = nodes[::-1], [MIRROR[letter] for letter in reversed(letters)]
            derivable.cache_clear()
        whole = build(0, len(letters), min(pick.band.letters.intersection(derivable(0, len(letters)))))
        if not pick.rule:
            return whole
        return Derivation(fact).by(pick.rule, dict(zip(pick.variables, (nodes[0], nodes[-1]), strict=True)), [whole])
