"""Collects a model piece by piece, and checks it once. Every reader builds through it."""

import math
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count, filterfalse
from numbers import Real
from operator import itemgetter
from typing import Any, Self, TypeVar

import numpy as np

from grewrite.base.errors import GrewriteError, Span, code
from grewrite.base.limits import MOST_PLACES
from grewrite.base.text import counted
from grewrite.graph.constraints import Constraints
from grewrite.graph.cycles import cycle_error, loop_error
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.kinds import UNSTATED, kind_named, require_letters
from grewrite.graph.marks import (
    ARROW,
    DASHED,
    LETTER,
    LINE,
    MIRROR,
    SPELLING,
    STORED,
    WITH_A_CIRCLE,
    as_stored,
    letter_of,
)
from grewrite.graph.mixed import ROLES, Details, Edge, FrozenDict, MixedGraph, Uncertainty, edge_text, stated_kind
from grewrite.graph.nodes import Label, Nodes, factorised
from grewrite.graph.order import directed_cycle
from grewrite.graph.pairs import Ids, as_ids

_MANY_LABELS = 5000
_PLAIN_DETAILS = ("kind", "source", "given", "blocks", "uncertainty")
_NO_DETAILS = Details()
AnyGraph = TypeVar("AnyGraph", bound=MixedGraph)


def _no_ends() -> "tuple[array[int], array[int]]":
    return array("i"), array("i")


class GraphBuilder:
    """Methods raise errors without a place; the reader that knows it adds it with `error.at(span)`."""

    def __init__(self) -> None:
        self.index: dict[Label, int] = {}
        self.kind: str | None = None
        self.source: str | None = None
        self.has_numbers = True
        self.given: tuple[Label, ...] = ()
        self.blocks: tuple[tuple[Label, ...], ...] = ()
        self.roles: dict[str, dict[Label, None]] = {role: {} for role in ROLES}
        self.positions: dict[Label, tuple[float, float]] = {}
        self.coefficients: dict[Edge, float] = {}  # a zero says that there is no such edge
        self.variances: dict[Label, float] = {}
        self.concentrations: dict[Edge, float] = {}
        self.facts: dict[str, dict[tuple[Label, ...], None]] = {}
        self.constraints = Constraints()
        self.uncertainty: Uncertainty | None = None
        self.mutual: list[tuple[Ids, Ids]] = []  # a matrix's opposite arrows: a line, unless the graph is cyclic
        self._ends: dict[int, tuple[array[int], array[int]]] = defaultdict(_no_ends)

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

    def _numbers_of(self, labels: Sequence[Label]) -> "array[int]":
        """Add many nodes at once, and give the id of each."""
        if len(labels) > _MANY_LABELS:  # each is then hashed once, not twice
            distinct, positions = factorised(labels)
            if self.index:
                positions = as_ids(list(map(self.node, distinct)))[positions]
            else:
                self.index = dict(zip(distinct, count()))
            return array("i", positions.tobytes())
        try:
            return array("i", map(self.index.__getitem__, labels))
        except KeyError:
            self.add_nodes(labels)
            return array("i", map(self.index.__getitem__, labels))

    def add_nodes(self, labels: Iterable[Label]) -> None:
        index = self.index
        index.update(zip(filterfalse(index.__contains__, dict.fromkeys(labels)), count(len(index))))

    def nodes(self, labels: Sequence[Label]) -> Ids:
        return np.array(self._numbers_of(labels), np.int32)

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
            self._ends[letter][0].append(first)
            self._ends[letter][1].append(second)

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
        letter = letter_of(mark)
        if letter not in STORED:
            letter, firsts, seconds = MIRROR[letter], seconds, firsts
        self._ends[letter][0].frombytes(firsts.tobytes())
        self._ends[letter][1].frombytes(seconds.tobytes())

    def edge_list(self, edges: Sequence[Sequence[Any]]) -> None:
        """Add many (a, mark, b) at once; a pair is an arrow."""
        sizes = set(map(len, edges)) if set(map(type, edges)) <= {tuple, list} else {0}
        if sizes == {2}:
            ids = self._numbers_of(list(chain.from_iterable(edges)))
            self._ends[ARROW][0].extend(ids[0::2])
            self._ends[ARROW][1].extend(ids[1::2])
            return
        if len(edges) < 20 or not sizes <= {2, 3}:
            for edge in edges:
                self.edge(*as_triple(edge))
            return
        ends = self.nodes(list(chain.from_iterable(map(itemgetter(0, -1), edges)))).reshape(-1, 2)
        marks, which = factorised([edge[1] if len(edge) == 3 else "->" for edge in edges])
        for number, mark in enumerate(marks):
            self.edges(mark, *ends[which == number].T)

    def replace_edges(self, edges: Edges) -> None:
        """A graph that is revised no longer has its blocks."""
        self._ends.clear()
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
        for name, row in ((name, row) for name, rows in details.facts.items() for row in rows):
            self.fact(name, row)
        self.constraints.include(details, self.stored)
        self.uncertainty = details.uncertainty
        self.positions.update(details.positions)
        self.concentrations |= {self.stored(*edge): value for edge, value in details.concentrations.items()}

    def build(self, graph_type: type[AnyGraph], span: Span | None = None) -> AnyGraph:
        try:
            nodes = Nodes(_checked_labels(self.index))
            edges = self._checked_edges(nodes)
            constraints = self.constraints.details(lambda edge: self._has_parameter(edges, *edge))
        except GrewriteError as error:
            raise error.at(span) from None
        nodes.index = dict(self.index)
        _ = edges.adjacency  # indexed now, so that the first query is as quick as the rest
        details = self._details() | constraints
        return graph_type(nodes, edges, Details(**details) if details else _NO_DETAILS)

    def _details(self) -> dict[str, Any]:
        """Those that differ from a bare graph's."""
        found: dict[str, Any] = {name: value for name in _PLAIN_DETAILS if (value := getattr(self, name))}
        for role, labels in self.roles.items():
            if labels:
                found[role] = tuple(sorted(labels, key=self.index.__getitem__))
        for name in ("positions", "variances", "concentrations"):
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
        pairs = {
            letter: distinct_pairs(letter, np.frombuffer(firsts, np.int32), np.frombuffer(seconds, np.int32))
            for letter, (firsts, seconds) in self._ends.items()
        }
        return Edges(len(self.index), pairs)

    def _checked_edges(self, nodes: Nodes) -> Edges:
        edges = self.build_edges()
        if not self.kind and WITH_A_CIRCLE.intersection(edges.letters):
            self.kind = "pag"
        may_cycle = self.kind and kind_named(self.kind).cycles
        for letter in (letter for letter in edges.letters if may_cycle or letter != ARROW):  # or it is a cycle
            first, second = edges.of(letter).coordinates()
            if len(loops := first[first == second]):
                raise loop_error(nodes.labels[loops[0]], letter)
        if self.kind:
            require_letters(self.kind, edges)
        if not may_cycle and (cycle := directed_cycle(edges)):
            raise cycle_error([nodes.labels[node] for node in cycle])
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


def _checked_labels(index: dict[Label, int]) -> Iterable[Label]:
    if "" in index:
        raise GrewriteError("a node's name cannot be empty")
    if set(map(type, index)) in ({str}, {int}):
        return index
    labels = [label.item() if isinstance(label, np.generic) else label for label in index]
    for label in labels:
        if isinstance(label, bool) or not isinstance(label, str | int):
            raise GrewriteError(f"a node is a string or an integer, not {code(repr(label))}")
        if isinstance(label, int) and str(label) in index:
            raise GrewriteError(f"the nodes {label} and {str(label)!r} would have the same name")
    return labels
