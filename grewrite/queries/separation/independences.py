"""Lists of the independencies that a model implies."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, did_you_mean
from grewrite.base.text import spelled
from grewrite.engine.run import search
from grewrite.graph.batches import SetBatch
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.graph.results import Independence, LongReport
from grewrite.queries import reading, sets
from grewrite.queries.library import builtin
from grewrite.queries.separation.separators import for_separators, pair_separators

VARIANTS = ("pairs", "basis", "local")
_BYTES_PER_STATEMENT = 100


class Independences(LongReport, Sequence[Independence]):
    """A sequence of statements, kept as arrays until one is asked for."""

    columns = ("a", "b", "given")

    def __init__(self, graph: MixedGraph, a: Ids, b: SetBatch, given: SetBatch) -> None:
        self._nodes, self._a, self._b, self._given = graph.nodes, a, b, given.sorted()
        self._hides_nodes = bool(graph.details.latent or graph.details.selected)
        self._always = (*graph.context, *graph.details.selected)

    def __len__(self) -> int:
        return len(self._a)

    @overload
    def __getitem__(self, index: int) -> Independence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Independence]: ...
    def __getitem__(self, index: int | slice) -> Independence | list[Independence]:
        if isinstance(index, slice):
            return [self[at] for at in range(len(self))[index]]
        b, given = (tuple(self._nodes[n] for n in batch.at(index).tolist()) for batch in (self._b, self._given))
        return Independence((self._nodes[self._a[index]],), b, given + self._always)

    def _rows(self, names: Sequence[Any], always: list[Any]) -> Iterator[tuple[Any, list[Any], list[Any]]]:
        for a, b, given in zip(self._a.tolist(), self._b.lists(names), self._given.lists(names), strict=True):
            yield names[a], b, given + always

    def __iter__(self) -> Iterator[Independence]:
        rows = self._rows(self._nodes, list(self._always))
        return (Independence((a,), tuple(b), tuple(given)) for a, b, given in rows)

    def __repr__(self) -> str:
        return f"<{len(self):,} independences>"

    def lines(self) -> Iterator[str]:
        if not self:
            among = " among its observed nodes" if self._hides_nodes else ""
            yield f"none: the model implies no independence{among}"
        for a, b, given in self._rows(list(map(spelled, self._nodes)), list(map(spelled, self._always))):
            yield Independence.text(a, ", ".join(b), ", ".join(given))

    def streamed_data(self) -> dict[str, Any]:
        rows = self._rows(list(map(str, self._nodes)), list(map(str, self._always)))
        return {"value": ({"a": [a], "b": b, "given": given} for a, b, given in rows)}

    def records(self) -> list[dict[str, Any]]:
        return self.data()["value"]


def require_variant(variant: str) -> None:
    if variant not in VARIANTS:
        advice = did_you_mean(variant, VARIANTS) or "the lists are `pairs`, `basis` and `local`"
        raise GrewriteError(f"there is no list of independences called {code(variant)}", help=advice)


def independences(graph: MixedGraph, variant: str = "pairs") -> Independences:
    require_variant(variant)
    nodes = sets.observed(graph)
    pairs = len(nodes) * (len(nodes) - 1) // 2
    limits.MEMORY.check(pairs * _BYTES_PER_STATEMENT, f"statements for {pairs:,} pairs of nodes would take")
    if variant == "pairs":
        edges = for_separators(graph, "independences").edge_table
        a, b = (nodes[ends] for ends in np.triu_indices(len(nodes), 1))
        hidden, selected = sets.with_role(graph, "latent"), sets.with_role(graph, "selected")
        separable, given = pair_separators(edges, a, b, hidden, selected)
        return Independences(graph, a[separable], SetBatch.each(b[separable]), given.chosen(separable))
    dag = reading.for_independence(graph, f"independences {variant}")
    reading.require(graph if graph.kind == "cyclic" else dag, f"independences {variant}", "dag")
    if len(nodes) < len(graph.nodes):
        raise GrewriteError(
            f"`independences {variant}` conditions on parents, so it needs a DAG without latent or selected nodes",
            help="plain `independences` works on this model",
        )
    return _basis(dag) if variant == "basis" else _local(dag)


def _basis(dag: MixedGraph) -> Independences:
    """Each pair that is not adjacent, given the parents of both (Shipley 2000)."""
    matrix = dag.edge_matrix()
    a, b = (ends.astype(np.int32) for ends in np.triu((matrix | matrix.T) == 0).nonzero())
    pairs = SetBatch.end_to_end(np.stack((a, b), axis=1).reshape(-1), np.full(len(a), 2, np.int32))
    return Independences(dag, a, SetBatch.each(b), search(builtin("_pa"), dag.edge_table, [pairs]))


def _local(dag: MixedGraph) -> Independences:
    """Each node and its other non-descendants, given its parents."""
    nodes = sets.every_node(dag)
    parents, others = (search(builtin(name), dag.edge_table, [SetBatch.each(nodes)]) for name in ("_pa", "_unrelated"))
    stated = others.sizes > 0
    return Independences(dag, nodes[stated], others.chosen(stated).sorted(), parents.chosen(stated))
