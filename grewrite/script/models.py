"""A model as the statements and files that make it up. It never changes, so undoing is free."""

from itertools import combinations
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, Span, code, did_you_mean
from grewrite.base.text import spelled
from grewrite.formats.declarations import declare, place_of_cycle
from grewrite.graph.builder import CycleError, GraphBuilder
from grewrite.graph.marks import BACK, DASHED
from grewrite.graph.mixed import MixedGraph
from grewrite.queries.stating import checked
from grewrite.syntax.tree import Declaration, Name


class Marked(NamedTuple):
    """A role for nodes that some other statement must bring in, so that a misspelt name is caught."""

    role: str
    names: list[Name]


Part = Declaration | Marked | MixedGraph


class Model:
    def __init__(self, part: Part | None = None, before: "Model | None" = None) -> None:
        self._part, self._before = part, before if before and not before.is_empty else None
        self._graph = part if isinstance(part, MixedGraph) and not self._before else None
        self._unsettled: GrewriteError | None = None

    @property
    def is_empty(self) -> bool:
        return self._part is None

    @property
    def lone_kind(self) -> str:
        """The kind that it states, if it has nothing else."""
        part = self._part
        return (part.kind or "") if isinstance(part, Declaration) and not part.nodes and not self._before else ""

    def _parts(self) -> list[Part]:
        parts, model = [], self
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
        builder, parts = GraphBuilder(), self._parts()
        declarations = [part for part in parts if isinstance(part, Declaration)]
        for part in parts:
            if isinstance(part, MixedGraph):
                builder.include(part)
            elif isinstance(part, Declaration):
                declare(builder, part)
            else:
                for name in part.names:
                    declare(builder, Declaration(name.span, roles=[(name.text, part.role)]))
        _require_known(parts)
        if isinstance(parts[0], MixedGraph) and any(part.nodes for part in declarations):
            _loosen(builder, parts[0], declarations)
        try:
            graph = checked(builder.build(graph_type))
        except CycleError as error:
            raise error.at(place_of_cycle(error, declarations)) from None
        except GrewriteError as error:
            raise error.at(declarations[-1].span if declarations else None) from None
        self._unsettled = _unstated_covariance(graph, builder, declarations)
        return graph


EMPTY = Model()
UNKNOWN = Model()  # the result of a query that `--check` did not run


def _loosen(builder: GraphBuilder, result: MixedGraph, additions: list[Declaration]) -> None:
    """A result that is added to no longer has its blocks."""
    builder.blocks = ()
    gone = set(result.given).difference(result.nodes)
    for name, span in ((name, part.span) for part in additions for name in part.nodes if name in gone):
        raise GrewriteError(f"this graph is conditional on {code(name)}, so that cannot be a node of it", span)


def _require_known(parts: list[Part]) -> None:
    if marked := [name for part in parts if isinstance(part, Marked) for name in part.names]:
        known = set[object]().union(*(part.nodes for part in parts if not isinstance(part, Marked)))
        for name in (name for name in marked if name.text not in known):
            advice = (
                did_you_mean(name.text, sorted(map(str, known)))
                or f"declare it first, as in `{spelled(name.text)} ~ 1`"
            )
            raise GrewriteError(f"there is no node {code(name.text)}", name.span, advice)


def _unstated_covariance(
    graph: MixedGraph, builder: GraphBuilder, declarations: list[Declaration]
) -> GrewriteError | None:
    index, table = graph.edge_table.adjacency, graph.node_table
    places: dict[str, Span] = {name: part.span for part in reversed(declarations) for name in part.factors}
    parentless = sorted((name for name in places if not len(index.along(table.id(name), BACK))), key=table.id)
    for a, b in combinations(parentless, 2):
        if (a, "<->", b) not in builder.coefficients and table.id(b) not in index.along(table.id(a), DASHED):
            first, second = spelled(a), spelled(b)
            return GrewriteError(
                f"the model does not say whether the factors {code(a)} and {code(b)} are correlated",
                places[b],
                f"lavaan would assume so: add `{first} ~~ {second}`, or else `{first} ~~ 0*{second}`",
            )
    return None
