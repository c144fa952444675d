"""Collects a model piece by piece, and checks it once. Every reader builds through it."""

import math
from array import array
from collections.abc import Iterable, Sequence
from itertools import chain, count, pairwise
from numbers import Real
from operator import itemgetter
from typing import Any, Self, TypeVar

import numpy as np

from grewrite.base.errors import GrewriteError, Span, code
from grewrite.base.text import clipped, spelled
from grewrite.graph.edges import ARROW, BACK, EDGE_KINDS, LINE, MARKS, Edges, distinct_pairs
from grewrite.graph.kinds import KINDS, check_kind
from grewrite.graph.mixed import ROLES, Details, Edge, FrozenDict, MixedGraph
from grewrite.graph.nodes import Label, Nodes, factorised
from grewrite.graph.order import directed_cycle
from grewrite.graph.pairs import Ids, as_ids

AnyGraph = TypeVar("AnyGraph", bound=MixedGraph)
_LETTER = {mark: letter for letter, mark in enumerate(MARKS)}


class CycleError(GrewriteError):
    """The arrows of a model go round."""

    arrows: Sequence[tuple[Label, Label]] = ()


def edge_text(edge: Edge) -> str:
    return f"{spelled(edge[0])} {edge[1]} {spelled(edge[2])}"


def cycle_error(cycle: Sequence[Label]) -> CycleError:
    names = [clipped(spelled(label)) for label in (*cycle, cycle[0])]
    shown = names if len(names) < 22 else [*names[:10], f"({len(names) - 20:,} more)", *names[-10:]]
    error = CycleError(
        f"the arrows form a directed cycle: {' -> '.join(shown)}",
        help="remove or reverse one of them, or give each variable one node for each time",
    )
    error.arrows = list(pairwise((*cycle, cycle[0])))
    return error


class GraphBuilder:
    """Methods raise errors without a place; the reader that knows it adds it with `error.at(span)`."""

    def __init__(self) -> None:
        self.index: dict[Label, int] = {}
        self.kind: str | None = None
        self.given: tuple[Label, ...] = ()
        self.blocks: tuple[tuple[Label, ...], ...] = ()
        self.roles: dict[str, dict[Label, None]] = {role: {} for role in ROLES}
        self.positions: dict[Label, tuple[float, float]] = {}
        self.coefficients: dict[Edge, float] = {}  # a zero says that there is no such edge
        self.variances: dict[Label, float] = {}
        self.concentrations: dict[Edge, float] = {}
        self._ends = [(array("i"), array("i")) for _ in EDGE_KINDS]

    @classmethod
    def of(cls, graph: MixedGraph) -> Self:
        builder = cls()
        builder.include(graph)
        return builder

    def node(self, label: Label) -> int:
        return self.index.setdefault(label, len(self.index))

    def nodes(self, labels: Sequence[Label]) -> Ids:
        """Add many nodes at once, and give the id of each."""
        if len(labels) < 100:
            return as_ids(list(map(self.node, labels)))
        distinct, positions = factorised(labels)
        if self.index:
            return as_ids(list(map(self.node, distinct)))[positions]
        self.index = dict(zip(distinct, count()))
        return positions

    def edge(self, a: Label, mark: str, b: Label, coefficient: float | None = None) -> None:
        """Add `a mark b`, where the mark is one of ->, <-, <-> and --."""
        letter = letter_of(mark)
        first, second = self.node(a), self.node(b)
        if letter == BACK or (letter != ARROW and first > second):
            a, b, first, second = b, a, second, first
        kind = ARROW if letter == BACK else letter
        if first == second:
            raise _loop_error(a, kind)
        if coefficient is not None:
            if kind == LINE:
                raise GrewriteError(f"the full line `{edge_text((a, '--', b))}` cannot have a coefficient")
            edge = (a, MARKS[kind], b)
            _set_once(self.coefficients, edge, coefficient, f"`{edge_text(edge)}`")
        if coefficient != 0:
            self._ends[kind][0].append(first)
            self._ends[kind][1].append(second)

    def edges(self, mark: str, firsts: Ids, seconds: Ids) -> None:
        """Add many edges at once, between ids from `nodes`."""
        letter = letter_of(mark)
        kind, firsts, seconds = (ARROW, seconds, firsts) if letter == BACK else (letter, firsts, seconds)
        self._ends[kind][0].frombytes(firsts.tobytes())
        self._ends[kind][1].frombytes(seconds.tobytes())

    def edge_list(self, edges: Sequence[Sequence[Any]]) -> None:
        """Add many (a, mark, b) at once; a pair is an arrow."""
        sizes = set(map(len, edges)) if set(map(type, edges)) <= {tuple, list} else {0}
        if len(edges) < 20 or not sizes <= {2, 3}:
            for edge in edges:
                self.edge(*as_triple(edge))
            return
        ends = self.nodes(list(chain.from_iterable(map(itemgetter(0, -1), edges)))).reshape(-1, 2)
        marks, which = factorised([edge[1] if len(edge) == 3 else "->" for edge in edges])
        for number, mark in enumerate(marks):
            self.edges(mark, *ends[which == number].T)

    def role(self, label: Label, role: str) -> None:
        self.node(label)
        for one, other in (("latent", "selected"), ("exposure", "outcome")):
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
            self.kind, self.given, self.blocks = details.kind, details.given, details.blocks
        new_id = self.nodes(graph.nodes)
        for kind, pairs in enumerate(graph.edge_table.pairs):
            self.edges(MARKS[kind], *(new_id[ends] for ends in pairs.coordinates()))
        for edge, coefficient in details.coefficients.items():
            self.edge(*edge, coefficient)
        for role, labels in graph.roles.items():
            for label in labels:
                self.role(label, role)
        for label, value in details.variances.items():
            self.variance(label, value)
        self.positions.update(details.positions)
        self.concentrations.update(details.concentrations)

    def build(self, graph_type: type[AnyGraph], span: Span | None = None) -> AnyGraph:
        try:
            nodes = Nodes(_checked_labels(self.index))
            edges = self._checked_edges(nodes)
        except GrewriteError as error:
            raise error.at(span) from None
        roles = {role: tuple(sorted(self.roles[role], key=self.index.__getitem__)) for role in ROLES}
        details = Details(
            self.kind,
            self.given,
            self.blocks,
            **roles,
            positions=FrozenDict(self.positions),
            coefficients=FrozenDict({edge: value for edge, value in self.coefficients.items() if value}),
            variances=FrozenDict(self.variances),
            concentrations=FrozenDict(self.concentrations),
        )
        nodes.index = dict(self.index)
        _ = edges.adjacency  # indexed now, so that the first query is as quick as the rest
        return graph_type(nodes, edges, details)

    def build_edges(self) -> Edges:
        """Unchecked."""
        ends = ([np.array(ids, np.int32) for ids in both] for both in self._ends)
        return Edges(len(self.index), *(distinct_pairs(kind, *both) for kind, both in enumerate(ends)))

    def _checked_edges(self, nodes: Nodes) -> Edges:
        edges = self.build_edges()
        for kind, (first, second) in enumerate(pairs.coordinates() for pairs in edges.pairs):
            if len(loops := first[first == second]):
                raise _loop_error(nodes.labels[loops[0]], kind)
        if self.kind:
            check_kind(self.kind, edges)
        # Conditioning can close a cycle in a ribbonless graph, and a user's transform can do anything.
        may_cycle = self.kind and (self.kind == "ribbonless" or self.kind not in KINDS)
        if not may_cycle and (cycle := directed_cycle(edges)):
            raise cycle_error([nodes.labels[node] for node in cycle])
        for (a, mark, b), value in self.coefficients.items():
            if value == 0 and self.index[b] in edges.adjacency.along(self.index[a], _LETTER[mark]):
                raise GrewriteError(f"`{edge_text((a, mark, b))}` is stated both as an edge and as zero")
        return edges


def as_triple(edge: Any) -> Edge:
    if not isinstance(edge, tuple | list) or len(edge) not in (2, 3) or isinstance(edge[-1], float | dict):
        advice = "for coefficients, pass a dict from such edges to their numbers"
        raise GrewriteError(f"an edge is (cause, effect) or (a, mark, b), not {edge!r:.60}", help=advice)
    return edge[0], edge[1] if len(edge) == 3 else "->", edge[-1]


def letter_of(mark: str) -> int:
    if not isinstance(mark, str) or mark not in _LETTER:
        raise GrewriteError(f"{code(mark)} is not a kind of edge", help="use `->`, `<-`, `<->` or `--`")
    return _LETTER[mark]


def _loop_error(label: Label, kind: int) -> GrewriteError:
    if kind == ARROW:
        return cycle_error([label])
    return GrewriteError(f"`{edge_text((label, MARKS[kind], label))}` joins a node to itself")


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
