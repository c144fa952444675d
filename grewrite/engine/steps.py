"""The steps that are neither rules nor sets: they move relations, make nodes, and set the working graph aside."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Span, code, listed
from grewrite.engine.formula import NOTHING, Formula
from grewrite.graph.pairs import NO_IDS, as_ids

if TYPE_CHECKING:
    from grewrite.engine.state import State


class Selection(NamedTuple):
    """Stores the nodes that every conditioning set takes in."""

    name: str

    def run(self, state: "State") -> None:
        state.sets[self.name] = state.host.selected() if state.host else state.mask(NOTHING)


class Presence(NamedTuple):
    """A transform is to condition on nodes, of which these were left out before and must be none."""

    gone: Formula
    transform: str
    span: Span

    def run(self, state: "State") -> None:
        if names := [state.label(node) for node in state.mask(self.gone).nonzero()[0].tolist()]:
            message = f"{code(self.transform)} cannot condition on {listed(names)}, which an earlier step left out"
            raise GrewriteError(message, self.span, "keep those nodes until here, or condition on them first")


class Input(NamedTuple):
    """The model's facts of that name become a relation."""

    relation: str
    name: str
    places: int
    span: Span

    def run(self, state: "State") -> None:
        columns = state.host.facts(self.name) if state.host else ()
        if columns and len(columns) != self.places:
            message = f"the model's facts {code(self.name)} have {len(columns)} places, not {self.places}"
            raise GrewriteError(message, self.span)
        state.relations[self.relation] = columns or [NO_IDS] * self.places


class Copy(NamedTuple):
    """One relation gets the facts of another."""

    relation: str
    source: str

    def run(self, state: "State") -> None:
        state.relations[self.relation] = state.relations.get(self.source, [NO_IDS])


class GiveRole(NamedTuple):
    role: str
    nodes: Formula
    span: Span

    def run(self, state: "State") -> None:
        try:
            if state.host:
                state.host.give_role(self.role, state.mask(self.nodes))
        except GrewriteError as error:
            raise error.at(self.span) from None


class SetAside(NamedTuple):
    """Remembers the working graph, for the TakeBack that follows."""

    def run(self, state: "State") -> None:
        state.set_aside.append((state.edges, state.host.remembered() if state.host else None))


class TakeBack(NamedTuple):
    alive: Formula

    def run(self, state: "State") -> None:
        state.edges, remind_host = state.set_aside.pop()
        if remind_host:
            remind_host()


class Remember(NamedTuple):
    """Keeps the working graph's edges under a name."""

    name: str

    def run(self, state: "State") -> None:
        state.remembered[self.name] = state.edges


class Recall(NamedTuple):
    name: str
    alive: Formula  # the nodes of the graph that was remembered

    def run(self, state: "State") -> None:
        edges = state.remembered[self.name]
        state.edges = edges if edges.size == state.size else edges.on_more_nodes(state.size)


class NewNode(NamedTuple):
    """One `new`. The relation `wanted` has its argument lists, and `table` gets each with its node."""

    name: str
    arguments: int
    is_unordered: bool
    wanted: str
    table: str


class MakeNodes(NamedTuple):
    uses: Sequence[NewNode]
    alive: Formula  # afterwards

    def run(self, state: "State") -> None:
        known, tables = len(state.made), {}
        first_id = state.size - known
        for use in self.uses:
            columns = state.columns(use.wanted)
            fewest = len(columns[0]) // (1 + use.is_unordered) if use.arguments else 0
            limits.NEW_NODES.check(max(fewest, len(state.made)), "the rules would make at least")
            rows = sorted({row[: use.arguments] for row in zip(*(column.tolist() for column in columns), strict=True)})
            keys = [(use.name, tuple(sorted(row)) if use.is_unordered else row) for row in rows]
            nodes = [state.made.setdefault(key, first_id + len(state.made)) for key in keys]
            arguments = np.array(rows, np.int32).reshape(len(rows), use.arguments).T
            tables[use.table] = [*arguments, as_ids(nodes)]
        state.add_nodes(list(state.made)[known:])
        state.relations |= tables


Plain = Selection | Presence | Input | Copy | GiveRole | SetAside | TakeBack | Remember | Recall | MakeNodes
