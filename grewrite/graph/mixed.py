"""An immutable graph with arrows, dashed edges and full lines, and what is attached to it."""

from collections.abc import Callable, Iterator, Mapping
from itertools import repeat
from typing import Any, NamedTuple, NoReturn, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.lazy import lazy
from grewrite.base.text import counted, spelled
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import kind_by_edges, kind_named
from grewrite.graph.marks import ARROW, SPELLING
from grewrite.graph.nodes import Label, Nodes

Edge = tuple[Label, str, Label]
ROLES = ("latent", "selected", "exposure", "outcome", "adjusted", "categorical", "continuous")
_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class FrozenDict(dict[_Key, _Value]):
    """A read-only mapping that can be pickled, which MappingProxyType cannot."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a graph cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


class Uncertainty(NamedTuple):
    """What a fit knew of its estimates. It holds while the graph has those numbers and no further edge."""

    estimates: Mapping[Edge, float]
    edge_count: int
    slots: Mapping[Edge, int]  # the free parameters' places
    covariance: Any


class Details(NamedTuple):
    """Everything about a graph beyond its nodes and edges."""

    kind: str | None = None  # None if nobody has said how to read the graph
    source: str | None = None  # the kind of graph that it was made from, if its arrows are therefore no causes
    given: tuple[Label, ...] = ()  # conditioned on; only `reg` and `blockcon` keep these as nodes
    blocks: tuple[tuple[Label, ...], ...] = ()  # of a chain or regression graph, past first
    latent: tuple[Label, ...] = ()
    selected: tuple[Label, ...] = ()
    exposure: tuple[Label, ...] = ()
    outcome: tuple[Label, ...] = ()
    adjusted: tuple[Label, ...] = ()
    categorical: tuple[Label, ...] = ()
    continuous: tuple[Label, ...] = ()
    positions: Mapping[Label, tuple[float, float]] = FrozenDict()  # x grows rightwards, y downwards
    coefficients: Mapping[Edge, float] = FrozenDict()  # of arrows, and residual covariances of dashed edges
    variances: Mapping[Label, float] = FrozenDict()  # residual; 1 where absent
    concentrations: Mapping[Edge, float] = FrozenDict()  # of full lines, as fitted; (a, "--", a) is the diagonal
    facts: Mapping[str, tuple[tuple[Label, ...], ...]] = FrozenDict()  # labelled, of one to three places
    # What `fit` must keep. A variance is (a, "<->", a).
    fixed: Mapping[Edge, float] = FrozenDict()
    equal: tuple[tuple[Edge, ...], ...] = ()
    constraints: tuple[str, ...] = ()  # any others, in the words of their file
    uncertainty: Uncertainty | None = None
    has_numbers: bool = True  # false for a result without edges that lost its variances, so that none is assumed


NO_DETAILS = Details()


class Origin(NamedTuple):
    """How a result came about, so that it can be explained and drawn against its model."""

    model: "MixedGraph"
    recipe: Any = None  # the transform and its sets, if one transform made the result


class MixedGraph:
    """The data of a graph. `grewrite.Graph` adds the queries."""

    node_table: Nodes
    edge_table: Edges
    origin: Origin | None

    def __init__(
        self,
        nodes: Nodes,
        edges: Edges,
        details: Details | Callable[[], Details] | None = None,
        origin: Origin | None = None,
    ) -> None:
        """`details` may be a function, which is called when they are first wanted."""
        if origin and origin.model.origin:  # or a long line of results would hold on to every one
            origin = origin._replace(model=origin.model._without_origin())
        own = vars(self)
        own["node_table"], own["edge_table"], own["origin"] = nodes, edges, origin
        own["_find_details" if callable(details) else "details"] = details or NO_DETAILS

    def _without_origin(self) -> Self:
        twin = type(self)(self.node_table, self.edge_table, self.details)
        vars(twin)["memo"] = self.memo
        return twin

    @lazy
    def details(self) -> Details:
        found = vars(self)["_find_details"]()
        vars(self)["_find_details"] = lambda: found  # lets go of what finding them took
        return found

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a graph cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.node_table, self.edge_table, self.details, self.origin)

    @property
    def nodes(self) -> tuple[Label, ...]:
        """The labels, in order of first appearance."""
        return self.node_table.labels

    @property
    def edge_count(self) -> int:
        return self.edge_table.count

    @property
    def given(self) -> tuple[Label, ...]:
        """The nodes that were conditioned on to get this graph."""
        return self.details.given

    @lazy
    def context(self) -> tuple[Label, ...]:
        """Those of them that are gone from the graph, so that everything read from it is conditional on them."""
        return tuple(label for label in self.given if label not in self.node_table.index)

    @property
    def has_only_arrows(self) -> bool:
        return self.edge_table.letters in ((), (ARROW,))

    @lazy
    def kind(self) -> str:
        """How the graph is read: "dag", "covariance", "essential" and so on."""
        return self.details.kind or kind_by_edges(self.edge_table)

    @property
    def model(self) -> "MixedGraph":
        """The graph that this one was derived from; or itself."""
        return self.origin.model if self.origin else self

    @property
    def roles(self) -> dict[str, tuple[Label, ...]]:
        """The nodes of each role that has some, such as "latent"."""
        return {role: labels for role in ROLES if (labels := getattr(self.details, role))}

    @property
    def facts(self) -> Mapping[str, tuple[tuple[Label, ...], ...]]:
        """The tuples of each labelled relation."""
        return self.details.facts

    @lazy
    def memo(self) -> dict[object, Any]:
        """Facts about this graph that queries work out once: never answers."""
        return {}

    def edges(self) -> Iterator[Edge]:
        """Triples such as ("X", "->", "Y"): arrows, then `<->`, then `--`, each in the order of the nodes."""
        named = self.node_table.named
        for letter, first, second in self.edge_table.chunks():
            yield from zip(named(first), repeat(SPELLING[letter]), named(second))

    def edge_matrix(self) -> NDArray[np.uint8]:
        """E[i, j] is 1 if i = j, or j -> i, or a dashed edge or a line joins them."""
        size = len(self.node_table)
        limits.MEMORY.check(size * size, f"a matrix of {size:,} nodes would take")
        matrix = np.eye(size, dtype=np.uint8)
        for letter, first, second in self.edge_table.chunks():
            matrix[second, first] = 1
            if letter != ARROW:
                matrix[first, second] = 1
        return matrix

    def with_details(self, **changes: Any) -> Self:
        return type(self)(self.node_table, self.edge_table, self.details._replace(**changes), self.origin)

    def __eq__(self, other: object) -> bool:
        """The same nodes and edges, in any order. Kinds, roles and numbers are not compared."""
        if not isinstance(other, MixedGraph):
            return NotImplemented
        if self.edge_count != other.edge_count or set(self.nodes) != set(other.nodes):
            return False
        renumbered = other.edge_table.renumbered(self.node_table.ids(other.nodes), len(self.nodes))
        return self.edge_table.same_as(renumbered)

    def __hash__(self) -> int:
        return hash((frozenset(self.nodes), self.edge_count))

    def __repr__(self) -> str:
        sizes = f"{counted(len(self.node_table), 'node')}, {counted(self.edge_count, 'edge')}"
        return f"<{kind_named(self.kind).title}: {sizes}>"


def stated_kind(graph: MixedGraph) -> str | None:
    """What a file must say, if the edges do not: "mag", or "admg from mag"."""
    return f"{graph.kind} from {graph.details.source}" if graph.details.source else graph.details.kind


def edge_text(edge: Edge) -> str:
    return f"{spelled(edge[0])} {edge[1]} {spelled(edge[2])}"
