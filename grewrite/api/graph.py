"""The graph that Python users hold: how to make one, and how to get it out again."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grewrite.api.numbers import NumberMethods
from grewrite.api.sessions import new_session, results_of, warn
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.base.files import FilePath, write_atomically
from grewrite.formats import networkx_graphs
from grewrite.formats import registry as formats
from grewrite.formats.tables.adjacency import adjacency_matrix, from_matrix
from grewrite.graph import revising
from grewrite.graph.builder import GraphBuilder, as_triple
from grewrite.graph.kinds import require_known
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import ROLES, Edge
from grewrite.graph.nodes import Label, Labels, Nodes, label_list
from grewrite.queries.stating import checked
from grewrite.script.models import Model
from grewrite.script.rendering import graph_text

_MOST_DRAWN_UNASKED = 300  # nodes and edges
_MOST_LISTED_UNASKED, _EDGES_SHOWN = 500, 100  # nodes, and edges

EdgeInput = Iterable[tuple[Label, Label] | Edge] | dict[Any, float]


def _wrong_type(error: TypeError) -> GrewriteError:
    return GrewriteError(f"nodes are strings or integers, and coefficients numbers: {error}")


def _add_edges(builder: GraphBuilder, edges: EdgeInput) -> None:
    if isinstance(edges, dict):
        for edge, value in edges.items():
            builder.edge(*as_triple(edge), value)
    else:
        builder.edge_list(edges.tolist() if isinstance(edges, np.ndarray) else list(edges))


def _require_role(role: str) -> None:
    if role not in ROLES:
        raise GrewriteError(f"there is no role {code(role)}", help=f"the roles are {listed(ROLES)}")


def _add_details(
    builder: GraphBuilder,
    facts: Mapping[str, Iterable[Labels]],
    variances: Mapping[Label, float],
    roles: Mapping[str, Labels],
) -> None:
    for name, rows in facts.items():
        for row in rows:
            builder.fact(name, label_list(row))
    known = len(builder.index)
    for label, value in variances.items():
        builder.variance(label, value)
    for role, labels in roles.items():
        _require_role(role)
        for label in label_list(labels):
            builder.role(label, role)
    if known and len(builder.index) > known:
        raise GrewriteError(f"there is no node {code(list(builder.index)[-1])}")


def _in_order_of(labels: list[Label], matrix: Any, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """A labelled matrix is read by its own labels."""
    columns = list(matrix.columns)
    rows = list(matrix.rows if isinstance(matrix, Matrix) else getattr(matrix, "index", columns))
    if set(rows) == set(columns):
        values = values[Nodes(rows).ids(columns)]
    elif rows != list(range(len(columns))):
        raise GrewriteError("the matrix's rows and columns have different labels")
    order = Nodes(columns).ids(labels if set(labels) == set(columns) else columns)
    return values[np.ix_(order, order)]


class Graph(NumberMethods):
    """An immutable graph with arrows, dashed edges, full lines and circles. It is safe to share between threads."""

    @classmethod
    def from_edges(
        cls,
        edges: EdgeInput,
        nodes: Labels | None = None,
        *,
        variances: Mapping[Label, float] | None = None,
        facts: Mapping[str, Iterable[Labels]] | None = None,
        kind: str | None = None,
        **roles: Labels,
    ) -> Self:
        """From (cause, effect) pairs and (a, mark, b) triples, or from a dict of those to their coefficients.

        `nodes` come first, in that order. The roles are `latent`, `selected`, `exposure`, `outcome` and `adjusted`.
        `facts` has the tuples of each labelled relation. `kind="cyclic"` allows directed cycles.
        """
        builder = GraphBuilder()
        try:
            builder.add_nodes(label_list(nodes))
            _add_edges(builder, edges)
            if facts or variances or roles:
                _add_details(builder, facts or {}, variances or {}, roles)
        except TypeError as error:
            raise _wrong_type(error) from None
        return cls._built(builder, kind)

    @classmethod
    def from_matrix(
        cls,
        matrix: ArrayLike | Matrix,
        nodes: Labels | None = None,
        weights: bool = False,
        *,
        kind: str | None = None,
        coding: str | None = None,
    ) -> Self:
        """From an adjacency matrix whose entries or `coding` tell how to read it, or of coefficients if `weights`."""
        try:
            values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float)
        except (TypeError, ValueError):
            raise GrewriteError("an adjacency matrix holds numbers") from None
        own = list(getattr(matrix, "columns", range(len(np.atleast_1d(values)))))
        labels = own if nodes is None else list(label_list(nodes))
        if values.shape != (len(labels), len(labels)):
            raise GrewriteError(f"a matrix of shape {values.shape} does not fit {len(labels)} nodes")
        if hasattr(matrix, "columns"):
            values = _in_order_of(labels, matrix, values)
        return cls._built(from_matrix(values, labels, "weights" if weights else coding), kind)

    @classmethod
    def from_networkx(cls, graph: Any, *, kind: str | None = None) -> Self:
        """A directed graph's edges become arrows and any other's lines, unless an edge has a `mark`."""
        builder = networkx_graphs.builder_of(graph)
        return cls._built(builder, kind) if kind else checked(builder.build(cls), warn)

    @classmethod
    def _built(cls, builder: GraphBuilder, kind: str | None) -> Self:
        if not kind:
            return checked(builder.build(cls), warn) if builder.kind else builder.build(cls)
        require_known(kind)
        builder.state_kind(kind)
        return checked(builder.build(cls))

    def _revised(self, change: Callable[[GraphBuilder], None]) -> Self:
        builder = GraphBuilder.of(self)
        try:
            change(builder)
        except TypeError as error:
            raise _wrong_type(error) from None
        if returned := [label for label in self.context if label in builder.index]:
            raise GrewriteError(f"this graph is conditional on {code(returned[0])}, so that cannot be a node of it")
        return checked(builder.build(type(self)))

    def with_edges(self, edges: EdgeInput) -> Self:
        """A new graph with those edges too, and any nodes that they bring. They are given as to `from_edges`."""
        return self._revised(lambda builder: _add_edges(builder, edges))

    def without_edges(self, edges: Iterable[tuple[Label, Label] | Edge]) -> Self:
        """A new graph without those edges, each of which must be there."""
        return self._revised(lambda builder: revising.drop_edges(builder, map(as_triple, edges)))

    def without_nodes(self, nodes: Labels) -> Self:
        """A new graph without those nodes and their edges. To marginalise over them instead, ask `admg`."""
        return self._revised(lambda builder: revising.drop_nodes(builder, self.node_table.named(self._ids(nodes))))

    def with_roles(self, **roles: Labels | None) -> Self:
        """A new graph in which just those nodes have each named role. `latent=[]` leaves no node latent."""

        def change(builder: GraphBuilder) -> None:
            for role in roles:
                _require_role(role)
                builder.roles[role].clear()
            for role, labels in roles.items():
                for label in self.node_table.named(self._ids(labels)):
                    builder.role(label, role)

        return self._revised(change)

    def to_networkx(self) -> Any:
        """A DiGraph if all edges are arrows, a Graph if none is, and else a MultiDiGraph. Each edge has its `mark`."""
        return networkx_graphs.converted(self)

    def adjacency_matrix(self, coding: Literal["ggm", "marchetti", "pcalg"] = "ggm") -> Matrix:
        """Rows are causes. `.values` is the numpy array."""
        return adjacency_matrix(self, coding)

    def query(self, text: str) -> Any:
        """The result of a query in the script language; of the last one, if there are several."""
        session = new_session(type(self))
        session.workspace.models["main"] = Model(self)
        if not (results := results_of(session, text)):
            raise GrewriteError(f"{code(text)} holds no query")
        return results[-1]

    def to_text(self, format: str = "dag") -> str:
        """The graph in any format that is text: "dag", "json", "dagitty", "dot", "mermaid", "tikz", "csv", "svg"."""
        if format in ("png", "pdf"):
            raise GrewriteError(f"{format} is not text", help="use `save`")
        return "".join(formats.written(self, format))

    def save(self, path: FilePath, format: str | None = None) -> None:
        """Write a file whole or not at all, in the format of its extension."""
        if not (format := format or formats.by_extension(os.fspath(path))):
            raise GrewriteError(
                f"cannot tell a format from the name {code(path)}", help='pass one, as in format="json"'
            )
        for note in formats.losses(self, format):
            warn(note)
        write_atomically(path, formats.written(self, format))

    def __str__(self) -> str:
        return "".join(graph_text(self)).rstrip("\n")

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        is_small = len(self.nodes) < _MOST_LISTED_UNASKED
        printer.text("".join(graph_text(self, _EDGES_SHOWN)).rstrip("\n") if is_small else repr(self))

    def _repr_svg_(self) -> str | None:
        try:
            return self.to_text("svg") if len(self.nodes) + self.edge_count <= _MOST_DRAWN_UNASKED else None
        except GrewriteError:  # without the `plot` extra, the text is shown
            return None
