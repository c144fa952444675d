"""The classes of models that a graph belongs to, and what keeps it out of the others."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from grewrite.graph.kinds import KINDS, misfit_letter
from grewrite.graph.marks import ARROW, MIRROR
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import topological_order
from grewrite.graph.pairs import sorted_distinct
from grewrite.graph.results import Report
from grewrite.queries import reading
from grewrite.queries.ancestry import first_pair
from grewrite.queries.equivalence.pags import not_a_pag
from grewrite.queries.offences import (
    cycle,
    dashed_from_ancestor,
    inseparable_pair,
    not_essential,
    offending_v,
    walk_text,
)


class Classification(Report):
    """`classes` are those that the graph is in, and `offences` says why it is not in each of the others."""

    def __init__(self, graph: MixedGraph) -> None:
        if not reading.has_reading(graph):
            raise reading.refusal(graph, "classify")
        plain = MixedGraph(graph.node_table, graph.edge_table)
        self.offences: dict[str, str] = {}
        self._tried = [name for name in _CLASSES if name != "pag" or graph.kind == "pag"]
        for name in self._tried:
            row = _CLASSES[name]
            if row.within in self.offences:
                self.offences[name] = f"it is not {_CALLED[row.within]}"
            elif found := row.offence(plain):
                self.offences[name] = found
        self.classes = [name for name in self._tried if name not in self.offences]

    def __contains__(self, name: str) -> bool:
        return name in self.classes

    def lines(self) -> Iterator[str]:
        for name in self._tried:
            yield f"{name + ':':20}" + (f"no, {self.offences[name]}" if name in self.offences else "yes")

    def data(self) -> dict[str, Any]:
        return {"value": self.classes, "offences": self.offences}


def _edge_beyond(graph: MixedGraph, kind: str) -> str | None:
    """An edge that the kind does not allow; or else a cycle."""
    if not misfit_letter(kind, graph.edge_table):
        return cycle(graph)
    letter, firsts, seconds = next(chunk for chunk in graph.edge_table.chunks() if chunk[0] not in KINDS[kind].letters)
    return f"it has {walk_text(graph, [firsts[0], seconds[0]], [letter])}"


def _not_ancestral(graph: MixedGraph) -> str | None:
    return (
        _edge_beyond(graph, "ancestral")
        or offending_v(graph, "_head_at_line", "has an arrowhead at a line")
        or dashed_from_ancestor(graph)
    )


def _unrelated_siblings(graph: MixedGraph) -> str | None:
    """The ancestor graph has no open source V just if each node's children, in order, descend from each other."""
    order = topological_order(graph.edge_table)
    tails, heads = graph.edge_table.of(ARROW).coordinates()
    parents, ranks = sorted_distinct(tails, np.argsort(order).astype(np.int32)[heads])
    same = (parents[1:] == parents[:-1]).nonzero()[0]
    elder, younger = order[ranks[same]], order[ranks[same + 1]]
    if (at := first_pair(graph, elder, younger, related=False)) is None:
        return None
    v = walk_text(graph, [elder[at], parents[same[at]], younger[at]], [MIRROR[ARROW], ARROW])
    return f"in {v}, neither end is an ancestor of the other"


class _Class(NamedTuple):
    offence: Callable[[MixedGraph], str | None]
    within: str = ""  # the class that it presupposes


_CALLED = {"dag": "a DAG", "ancestral": "ancestral"}
_CLASSES = {
    "dag": _Class(lambda g: _edge_beyond(g, "dag")),
    "admg": _Class(lambda g: _edge_beyond(g, "admg")),
    "ancestral": _Class(_not_ancestral),
    "maximal": _Class(inseparable_pair, within="ancestral"),
    "essential": _Class(lambda g: _edge_beyond(g, "essential") or not_essential(g)),
    "pag": _Class(not_a_pag),  # for a graph that is read as one
    "decomposable": _Class(lambda g: offending_v(g, "_not_decomposable"), within="dag"),
    "lattice": _Class(lambda g: offending_v(g, "_not_lattice"), within="dag"),
    "ancestor-is-cov": _Class(_unrelated_siblings, within="dag"),
    "disjoint-cliques": _Class(lambda g: offending_v(g, "_not_cliques"), within="dag"),
}
