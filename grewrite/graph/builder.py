"""Collects a model piece by piece, and checks it once. Every reader builds through it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from numbers import Real
from operator import attrgetter, itemgetter
from typing import Any, Self, TypeVar

from grewrite.base.errors import GrewriteError, Span, code
from grewrite.base.limits import MOST_PLACES
from grewrite.base.text import counted
from grewrite.graph.constraints import Constraints
from grewrite.graph.cycles import loop_error
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import UNSTATED
from grewrite.graph.marks import (
    ARROW,
    DASHED,
    LETTER,
    LINE,
    SPELLING,
    WITH_A_CIRCLE,
    as_stored,
    letter_of,
)
from grewrite.graph.mixed import Details, Edge, FrozenDict, MixedGraph, Uncertainty, edge_text, stated_kind
from grewrite.graph.nodes import Label, Nodes, factorised, looked_up
from grewrite.graph.pairs import Ids, as_ids
from grewrite.graph.stated import StatedEdges
from grewrite.graph.validity import check_edges, checked_labels

_MANY_LABELS = 5000  # with more, it pays to hash each once, not twice
_FEW_EDGES = 20  # are added sooner one by one than grouped by their marks
_SEQUENCES = {tuple, list}
_PLAIN_DETAILS = ("kind", "source", "given", "blocks", "uncertainty")
_MAPPED_DETAILS = ("positions", "variances", "concentrations")
_every_detail = attrgetter(*_PLAIN_DETAILS, *_MAPPED_DETAILS, "roles", "coefficients", "facts")
AnyGraph = TypeVar("AnyGraph", bound=MixedGraph)


class GraphBuilder:
    """Methods raise errors without a place; the reader that knows it adds it with `error.at(span)`."""

    def __init__(self) -> None:
        self.index: dict[Label, int] = {}
        self.kind: str | None = None
        self.source: str | None = None
        self.has_numbers = True
        self.given: tuple[Label, ...] = ()
        self.blocks: tuple[tuple[Label, ...], ...] = ()
        self.roles: dict[str, dict[Label, None]] = defaultdict(dict)
        self.positions: dict[Label, tuple[float, float]] = {}
        self.coefficients: dict[Edge, float] = {}  # a zero says that there is no such edge
        self.variances: dict[Label, float] = {}
        self.concentrations: dict[Edge, float] = {}
        self.facts: dict[str, dict[tuple[Label, ...], None]] = {}
        self.constraints = Constraints()
        self.uncertainty: Uncertainty | None = None
        self.mutual: list[tuple[Ids, Ids]] = []  # a matrix's opposite arrows: a line, unless the graph is cyclic
        self._edges = StatedEdges()

    @classmethod
    def of(cls, graph: MixedGraph) -> Self:
        builder = cls()
        builder.include(graph)
        return builder

    def state_kind(self, stated: str) -> None:
        """As a file has it: "mag", or "admg from mag". A kind that the edges tell is left to them."""
        kind, _, source = stated.partition(" from ")
        self.kind = self.kind if kind in UNSTATED else kind
        self.source = source or self.source

    def node(self, label: Label) -> int:
        return self.index.setdefault(label, len(self.index))

    def nodes(self, labels: Sequence[Label]) -> Ids:
        """Add many nodes at once, and give the id of each."""
        if len(labels) > _MANY_LABELS:
            distinct, positions = factorised(labels)
            if self.index:
                return as_ids(list(map(self.node, distinct)))[positions]
            self.index = dict(zip(distinct, count()))
            return positions
        try:
            return as_ids(looked_up(labels, self.index))
        except KeyError:
            self.add_nodes(labels)
            return as_ids(looked_up(labels, self.index))

    def add_nodes(self, labels: Iterable[Label]) -> None:
        index = self.index
        for label in labels:
            if label not in index:
                index[label] = len(index)

    def edge(self, a: Label, mark: str, b: Label, coefficient: float | None = None) -> None:
        """Add `a mark b`, where the mark is spelled as in a script."""
        read_as = letter_of(mark)
        start, end = self.node(a), self.node(b)
        first, letter, second = as_stored(start, read_as, end)
        if first == second:
            raise loop_error(a, letter)
        if coefficient is not None:
            edge = self.stored(a, mark, b)
            if letter not in (ARROW, DASHED):
                raise GrewriteError(f"`{edge_text(edge)}` cannot have a coefficient: only `->` and `<->` can")
            _set_once(self.coefficients, edge, coefficient, f"`{edge_text(edge)}`")
        if coefficient != 0:
            self._edges.add(first, letter, second)

    def stored(self, a: Label, mark: str, b: Label) -> Edge:
        """The edge the way round in which it is stored."""
        first, letter, _ = as_stored(self.node(a), letter_of(mark), self.node(b))
        return (a, SPELLING[letter], b) if first == self.index[a] else (b, SPELLING[letter], a)

    def fix(self, a: Label, mark: str, b: Label, value: float) -> None:
        """An edge or a variance that `fit` leaves at that value. An edge of 0 is none."""
        if a != b or mark != "<->":
            self.edge(a, mark, b, None if value else 0)
        if value or a == b:
            self.constraints.fix(self.stored(a, mark, b), value)

    def edges(self, mark: str, firsts: Ids, seconds: Ids) -> None:
        """Add many edges at once, between ids from `nodes`."""
        self._edges.add_many(firsts, letter_of(mark), seconds)

    def edge_list(self, edges: Sequence[Sequence[Any]]) -> None:
        """Add many (a, mark, b) at once; a pair is an arrow."""
        sizes = set(map(len, edges)) if _SEQUENCES.issuperset(map(type, edges)) else {0}
        if sizes == {2}:
            self._edges.add_in_turn(ARROW, self.nodes(list(chain.from_iterable(edges))))
            return
        if len(edges) < _FEW_EDGES or not sizes <= {2, 3}:
            for edge in edges:
                self.edge(*as_triple(edge))
            return
        ends = self.nodes(list(chain.from_iterable(map(itemgetter(0, -1), edges)))).reshape(-1, 2)
        marks, which = factorised([edge[1] if len(edge) == 3 else "->" for edge in edges])
        for number, mark in enumerate(marks):
            self.edges(mark, *ends[which == number].T)

    def replace_edges(self, edges: Edges) -> None:
        """A graph that is revised no longer has its blocks."""
        self._edges = StatedEdges()
        self.blocks = ()
        for letter in edges.letters:
            self.edges(SPELLING[letter], *edges.of(letter).coordinates())

    def numbered_edges(self) -> list[Edge]:
        return [*self.coefficients, *self.concentrations, *self.constraints.edges()]

    def forget_edges(self, edges: Iterable[Edge]) -> None:
        """What is attached to them."""
        self.constraints.forget(edges := set(edges))
        for edge in edges:
            self.coefficients.pop(edge, None)
            self.concentrations.pop(edge, None)

    def fact(self, name: str, labels: Sequence[Label]) -> None:
        known = self.facts.setdefault(name, {})
        places = len(next(iter(known), labels))
        if not 1 <= len(labels) <= MOST_PLACES:
            raise GrewriteError(f"a fact has 1 to {MOST_PLACES} places, not {len(labels)}")
        if len(labels) != places:
            raise GrewriteError(f"{code(name)} has {counted(places, 'place')}, but is given {len(labels)} here")
        for label in labels:
            self.node(label)
        known[tuple(labels)] = None

    def role(self, label: Label, role: str) -> None:
        self.node(label)
        for one, other in (("latent", "selected"), ("exposure", "outcome"), ("categorical", "continuous")):
            if role in (one, other) and label in self.roles[one if role == other else other]:
                raise GrewriteError(f"{code(label)} cannot be both `{one}` and `{other}`")
        self.roles[role][label] = None

    def position(self, label: Label, x: float, y: float) -> None:
        if not all(isinstance(value, Real) and math.isfinite(value) for value in (x, y)):
            raise GrewriteError(f"the position of {code(label)} must be two finite numbers")
        self.node(label)
        self.positions[label] = (float(x), float(y))

    def variance(self, label: Label, value: float) -> None:
        self.node(label)
        _set_once(self.variances, label, value, f"the residual variance of {code(label)}")

    def include(self, graph: MixedGraph) -> None:
        """Add all that a graph holds. Its kind carries over only into an empty model."""
        details = graph.details
        if not self.index:
            self.state_kind(stated_kind(graph) or graph.kind)
            self.given, self.blocks, self.has_numbers = details.given, details.blocks, details.has_numbers
        new_id = self.nodes(graph.nodes)
        for letter in graph.edge_table.letters:
            self.edges(SPELLING[letter], *(new_id[ends] for ends in graph.edge_table.of(letter).coordinates()))
        for edge, coefficient in details.coefficients.items():
            self.edge(*edge, coefficient)
        for role, labels in graph.roles.items():
            for label in labels:
                self.role(label, role)
        for label, value in details.variances.items():
            self.variance(label, value)
        for name, rows in details.facts.items():
            for row in rows:
                self.fact(name, row)
        self.constraints.include(details, self.stored)
        self.uncertainty = details.uncertainty
        self.positions.update(details.positions)
        self.concentrations |= {self.stored(*edge): value for edge, value in details.concentrations.items()}

    def build(self, graph_type: type[AnyGraph], span: Span | None = None) -> AnyGraph:
        try:
            nodes = Nodes(checked_labels(self.index))
            edges = self._checked_edges(nodes)
            details = self._details() | self.constraints.details(lambda edge: self._has_parameter(edges, *edge))
        except GrewriteError as error:
            raise error.at(span) from None
        nodes.index = self.index.copy()
        _ = edges.adjacency  # indexed now, so that the first query is as quick as the rest
        return graph_type(nodes, edges, Details(**details) if details else None)

    def _details(self) -> dict[str, Any]:
        """Those that differ from a bare graph's."""
        if self.has_numbers and not any(_every_detail(self)):
            return {}
        found: dict[str, Any] = {name: value for name in _PLAIN_DETAILS if (value := getattr(self, name))}
        for role, labels in self.roles.items():
            if labels:
                found[role] = tuple(sorted(labels, key=self.index.__getitem__))
        for name in _MAPPED_DETAILS:
            if mapping := getattr(self, name):
                found[name] = FrozenDict(mapping)
        if self.coefficients:
            found["coefficients"] = FrozenDict({edge: value for edge, value in self.coefficients.items() if value})
        if self.facts:
            found["facts"] = FrozenDict({name: tuple(rows) for name, rows in self.facts.items()})
        if not (self.has_numbers or self.coefficients or self.variances):
            found["has_numbers"] = False
        return found

    def _has_parameter(self, edges: Edges, a: Label, mark: str, b: Label) -> bool:
        if a == b:
            return mark == ("--" if len(edges.adjacency.along(self.index[a], LINE)) else "<->")
        return self.index[b] in edges.adjacency.along(self.index[a], LETTER[mark])

    def build_edges(self) -> Edges:
        """Unchecked."""
        while self.mutual:
            self.edges("->" if self.kind == "cyclic" else "--", *self.mutual.pop())
        return self._edges.on(len(self.index))

    def _checked_edges(self, nodes: Nodes) -> Edges:
        edges = self.build_edges()
        if not self.kind and not WITH_A_CIRCLE.isdisjoint(edges.letters):
            self.kind = "pag"
        check_edges(edges, nodes, self.kind)
        for (a, mark, b), value in self.coefficients.items():
            if value == 0 and self.index[b] in edges.adjacency.along(self.index[a], LETTER[mark]):
                raise GrewriteError(f"`{edge_text((a, mark, b))}` is stated both as an edge and as zero")
        return edges


def as_triple(edge: Any) -> Edge:
    if isinstance(edge, str | int):
        raise GrewriteError(f"expected an edge, not {edge!r:.60}", help='pass a list of them, as in [("X", "Y")]')
    if not isinstance(edge, tuple | list) or len(edge) not in (2, 3) or isinstance(edge[-1], float | dict):
        advice = "for coefficients, pass a dict from such edges to their numbers"
        raise GrewriteError(f"an edge is (cause, effect) or (a, mark, b), not {edge!r:.60}", help=advice)
    return edge[0], edge[1] if len(edge) == 3 else "->", edge[-1]


_Key = TypeVar("_Key")


def _set_once(values: dict[_Key, float], key: _Key, value: float, what: str) -> None:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise GrewriteError(f"{what} must be a finite number")
    if values.setdefault(key, float(value)) != value:
        raise GrewriteError(f"{what} is given two values, {values[key]:g} and {value:g}")
