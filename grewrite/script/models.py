"""A model as the statements and files that make it up. It never changes, so undoing is free."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, Span, code, did_you_mean
from grewrite.base.text import spelled
from grewrite.formats.declarations import declare, place_of_cycle
from grewrite.graph import revising
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.cycles import CycleError
from grewrite.graph.marks import BACK, DASHED
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Nodes
from grewrite.queries.stating import checked
from grewrite.script.spelling import Spelling
from grewrite.syntax.tree import Declaration, Name, NamedEdge


class Marked(NamedTuple):
    """A role for nodes that some other statement must bring in, so that a misspelt name is caught."""

    role: str
    names: list[Name]


class Dropped(NamedTuple):
    """Edges; or else nodes, or just a role of theirs."""

    span: Span
    edges: Sequence[NamedEdge] = ()
    names: Sequence[Name] = ()
    role: str | None = None


Part = Declaration | Marked | Dropped | MixedGraph


class Model:
    def __init__(self, part: Part | None = None, before: "Model | None" = None) -> None:
        self._part = part
        self._before = before if before and not before.is_empty else None
        self._graph = part if isinstance(part, MixedGraph) and not self._before else None
        self._unsettled: GrewriteError | None = None  # what a later statement could still put right

    @property
    def is_empty(self) -> bool:
        return self._part is None

    @property
    def lone_kind(self) -> str:
        """The kind that it states, if it has nothing else."""
        part = self._part
        if self._before or not isinstance(part, Declaration) or part.nodes or part.given:
            return ""
        return part.kind or ""

    def _parts(self) -> list[Part]:
        parts = []
        model = self
        while model._part is not None:
            parts.append(model._part)
            model = model._before or EMPTY
        return parts[::-1]

    def graph(self, graph_type: type[MixedGraph], finished: bool = True) -> MixedGraph:
        """Unless `finished`, what a later statement could still put right is let pass."""
        if self.is_empty:
            return GraphBuilder().build(graph_type)
        if self._graph is None:
            self._graph = self._built(graph_type)
            if self._before:
                self._before._graph = None  # or a long session would hold every version
        if finished and self._unsettled:
            raise self._unsettled
        return self._graph

    def _built(self, graph_type: type[MixedGraph]) -> MixedGraph:
        parts = self._parts()
        declarations = [part for part in parts if isinstance(part, Declaration)]
        builder = _builder_with(parts)
        _require_known(parts)
        if isinstance(parts[0], MixedGraph) and any(part.nodes for part in declarations):
            builder.blocks = ()  # a result that is added to no longer has them
            _require_not_given(parts[0], declarations)
        try:
            graph = checked(builder.build(graph_type))
        except CycleError as error:
            raise error.at(place_of_cycle(error, declarations)) from None
        except GrewriteError as error:
            raise error.at(declarations[-1].span if declarations else None) from None
        self._unsettled = _unstated_covariance(graph, builder, parts)
        return graph


EMPTY = Model()
UNKNOWN = Model()  # the result of a query that `--check` did not run


def _builder_with(parts: list[Part]) -> GraphBuilder:
    builder = GraphBuilder()
    spelling = Spelling(parts[0].node_table if isinstance(parts[0], MixedGraph) else Nodes(()))
    for part in parts:
        if isinstance(part, MixedGraph):
            builder.include(part)
        elif isinstance(part, Declaration):
            declare(builder, spelling.declaration(part))
        elif isinstance(part, Dropped):
            _drop(builder, part, spelling)
        else:
            for name in part.names:
                declare(builder, Declaration(name.span, roles=[(spelling.label(name.text), part.role)]))
    return builder


def _require_not_given(result: MixedGraph, additions: list[Declaration]) -> None:
    gone = set(map(str, result.given)).difference(result.node_table.by_name)
    for part in additions:
        for name in part.nodes:
            if name in gone:
                message = f"this graph is conditional on {code(name)}, so that cannot be a node of it"
                raise GrewriteError(message, part.span)


def _drop(builder: GraphBuilder, part: Dropped, spelling: Spelling) -> None:
    nodes = [spelling.label(name.text) for name in part.names]
    try:
        if part.edges:
            revising.drop_edges(builder, list(map(spelling.edge, part.edges)))
        elif part.role:
            revising.drop_role(builder, part.role, nodes)
        else:
            revising.drop_nodes(builder, nodes)
    except GrewriteError as error:
        raise error.at(part.span) from None


def _require_known(parts: list[Part]) -> None:
    if not any(isinstance(part, Marked) for part in parts):
        return
    known: set[str] = set()
    marked: list[Name] = []
    for part in parts:
        if isinstance(part, Marked):
            marked += part.names
        elif isinstance(part, Dropped):
            gone = {name.text for name in part.names}
            marked = [name for name in marked if name.text not in gone]
            if not part.role:
                known -= gone
        else:
            known.update(map(str, part.nodes))
    if name := next((name for name in marked if name.text not in known), None):
        advice = did_you_mean(name.text, sorted(known)) or f"declare it first, as in `{spelled(name.text)} ~ 1`"
        raise GrewriteError(f"there is no node {code(name.text)}", name.span, advice)


def _unstated_covariance(graph: MixedGraph, builder: GraphBuilder, parts: list[Part]) -> GrewriteError | None:
    """lavaan lets factors without parents covary unasked, and we do not. So a script must say which it means."""
    declarations = [part for part in parts if isinstance(part, Declaration)]
    places: dict[str, Span] = {name: part.span for part in reversed(declarations) for name in part.factors}
    if len(places) < 2:
        return None
    index = graph.edge_table.adjacency
    table = graph.node_table
    dropped = {frozenset(edge[::2]) for part in parts if isinstance(part, Dropped) for edge in part.edges}
    factors = (name for name in places if name in table.index)
    parentless = sorted((name for name in factors if not len(index.along(table.id(name), BACK))), key=table.id)
    for a, b in combinations(parentless, 2):
        is_denied = (a, "<->", b) in builder.coefficients or {a, b} in dropped
        if not is_denied and table.id(b) not in index.along(table.id(a), DASHED):
            first, second = spelled(a), spelled(b)
            return GrewriteError(
                f"the model does not say whether the factors {code(a)} and {code(b)} are correlated",
                places[b],
                f"lavaan would assume so: add `{first} ~~ {second}`, or else `{first} ~~ 0*{second}`",
            )
    return None
