"""Why a node is in the set that a transform returned, or is not.

That set is a formula over stored sets, of which only those that decide the matter are explained. For one that has
the node, there is a proof. For one that lacks it, there are the rules that failed to add it, and then the formula
that the set was made from; in a `repeat`, as it was in the pass that took the node away.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from grewrite.base.errors import code
from grewrite.base.text import printable, spelled
from grewrite.engine.formula import EVERYTHING, Formula, stored_set
from grewrite.engine.planner import SetValue
from grewrite.engine.program import Keep, Program, Repeat, as_written
from grewrite.engine.proofs.facts import Fact
from grewrite.engine.proofs.obstacles import obstacles
from grewrite.engine.proofs.prover import Prover
from grewrite.engine.proofs.replay import Replay
from grewrite.engine.steps import MakeNodes, Recall, TakeBack
from grewrite.explain.explanation import Explanation
from grewrite.explain.proof import Proof
from grewrite.explain.wording import nodes_of, obstacle_texts
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label, Nodes
from grewrite.queries.applying import Recipe


def why_node(model: MixedGraph, recipe: Recipe, label: Label) -> Explanation:
    transform = recipe.transform
    result, alive = transform.program.result_set, _last_nodes(transform.program)
    assert result
    state = recipe.start(model)
    replay = Replay(transform, state, joins_only=True)
    nodes = nodes_of(state)
    node = nodes.id(label)
    account = _Account(replay, nodes, node)
    if state.mask(alive)[node]:
        reasons = list(account.lines(result))
    else:
        reasons = [f"a step left {spelled(label)} out of the working graph", *account.lines(alive, depth=1)]

    is_in = bool(state.mask(result)[node])
    where = f"the result of {code(transform.name)}"
    if transform.linked.form == "verdict":
        where = f"the nodes that make {code(transform.name)} false"
    headline = f"true: {spelled(label)} is in {where}" if is_in else f"false: {spelled(label)} is not in {where}"
    proof = min(account.proofs, key=lambda proof: not proof.derivation.rule, default=None)  # by a rule, if any is
    return Explanation(is_in, headline, reasons, prove=(lambda: proof) if proof else None)


def _last_nodes(program: Program) -> Formula:
    """Those of the working graph at the end."""
    for step in reversed(program.steps):
        if isinstance(step, Keep):
            return step.nodes
        if isinstance(step, Repeat | TakeBack | Recall | MakeNodes):
            return step.alive
    return EVERYTHING


class _Assignment(NamedTuple):
    number: int  # of its operation
    value: Formula


class _Absence(NamedTuple):
    """A stored set lacks the node just before an operation, which is still to be explained."""

    name: str
    number: int


class _Entry(NamedTuple):
    depth: int
    content: str | _Absence


class _Mention(NamedTuple):
    has_node: bool
    assigned_at: int


class _Account:
    """The reasons for one node. Each set is explained once, so their length does not grow with a loop's passes."""

    def __init__(self, replay: Replay, nodes: Nodes, node: int) -> None:
        self.proofs: list[Proof] = []
        self._replay, self._labels, self._node = replay, nodes.labels, node
        self._prover = Prover(replay)
        self._explained: set[str] = set()
        self._first_mentions: dict[str, _Mention] = {}  # by the name as written
        self._assignments: dict[str, list[_Assignment]] = defaultdict(list)
        for number, operation in enumerate(replay.operations):
            if isinstance(operation, SetValue):
                self._assignments[operation.step.name].append(_Assignment(number, operation.step.value))

    def lines(self, nodes: Formula, depth: int = 0) -> Iterator[str]:
        """Why those nodes have it at the end, or lack it."""
        waiting = list(self._decided(nodes, self._replay.end, depth))[::-1]  # a long program would outgrow the stack
        while waiting:
            depth, content = waiting.pop()
            if isinstance(content, str):
                yield "  " * depth + content
            elif content.name not in self._explained:
                self._explained.add(content.name)
                waiting += reversed(list(self._absent(content, depth)))

    def _exists(self, number: int) -> bool:
        return self._node < self._replay.before[number].size

    def _has(self, name: str, number: int) -> bool:
        return self._exists(number) and bool(self._replay.before[number].sets[name][self._node])

    def _deciding_sets(self, nodes: Formula, number: int) -> list[str]:
        """As few as settle whether the formula has the node."""
        side = nodes if nodes.admits(lambda name: self._has(name, number)) else ~nodes
        fitting = (cube for cube in side.cubes() if all(self._has(name, number) == is_in for name, is_in in cube))
        return [name for name, _ in min(fitting, key=len)]

    def _decided(self, nodes: Formula, number: int, depth: int, heading: str = "") -> Iterator[_Entry]:
        """One name can stand for several stored sets, and that the node is not in it is said once.

        `heading` is a name of which that has been said already.
        """
        deciding = self._deciding_sets(nodes, number)
        for (written, has_node), group in groupby(deciding, lambda name: (as_written(name), self._has(name, number))):
            names = list(group)
            if written == heading and not has_node:
                yield from (_Entry(depth, _Absence(name, number)) for name in names)
                continue
            inner = depth
            if remark := self._other_time(names[0], number):
                yield _Entry(depth, remark)
                inner += 1
            if has_node:
                yield from (_Entry(inner, line) for name in names for line in self._proof(name, number).lines())
            else:
                yield _Entry(inner, f"{spelled(self._labels[self._node])} not in {printable(written)}")
                yield from (_Entry(inner + 1, _Absence(name, number)) for name in names)

    def _other_time(self, name: str, number: int) -> str | None:
        """A remark for a set of whose name the opposite has been said."""
        assigned_at = max((each.number for each in self._assignments.get(name, ()) if each.number < number), default=-1)
        mention = _Mention(self._has(name, number), assigned_at)
        first = self._first_mentions.setdefault(as_written(name), mention)
        if first.has_node == mention.has_node:
            return None
        return "at an earlier step:" if assigned_at < first.assigned_at else "at a later step:"

    def _proof(self, name: str, number: int) -> Proof:
        derivation = self._prover.prove(Fact(stored_set(name), (self._node,)), before=number)
        self.proofs.append(proof := Proof(derivation, self._labels))
        return proof

    def _absent(self, absence: _Absence, depth: int) -> Iterator[_Entry]:
        name, heading = absence.name, as_written(absence.name)
        if not (history := self._since_made(absence)):  # an argument
            return
        made, *passes = history
        if not self._exists(made.number):
            yield _Entry(depth, "it is a new node, and the set is older")
            return
        for count, carried in reversed(list(enumerate(passes, 1))):
            if self._has(name, carried.number):
                yield _Entry(depth, f"it left the set in pass {count} of the `repeat`")
                yield from self._decided(carried.value, carried.number, depth + 1, heading)
                return
        found = obstacles(self._replay.stage_runs(made.number, absence.number), Fact(stored_set(name), (self._node,)))
        yield from (_Entry(depth, text) for text in obstacle_texts(found, self._labels))
        for assignment in (*passes[-1:], made):
            yield from self._decided(assignment.value, assignment.number, depth, heading)

    def _since_made(self, absence: _Absence) -> list[_Assignment]:
        """The assignment that made the set, and if a loop carries it, one for each pass since."""
        earlier = [each for each in self._assignments.get(absence.name, ()) if each.number < absence.number]
        makings = [at for at, each in enumerate(earlier) if each.value == earlier[0].value]  # several, in an outer loop
        return earlier[makings[-1] :] if earlier else []
