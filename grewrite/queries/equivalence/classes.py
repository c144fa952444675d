"""The classes of models that a graph belongs to, and what keeps it out of the others."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from grewrite.base.text import spelled
from grewrite.engine.proofs.facts import edge_fact
from grewrite.engine.proofs.prover import proof_of
from grewrite.engine.run import initial_state, run
from grewrite.graph.builder import edge_text
from grewrite.graph.kinds import KINDS, misfit_letter
from grewrite.graph.marks import ARROW, MIRROR, SPELLING
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import topological_order
from grewrite.graph.pairs import mask_of, sorted_distinct
from grewrite.graph.results import Report
from grewrite.queries import reading
from grewrite.queries.ancestry import first_pair
from grewrite.queries.library import builtin
from grewrite.queries.offences import cycle, dashed_from_ancestor, inseparable_pair, not_essential


class Classification(Report):
    """`classes` are those that the graph is in, and `offences` says why it is not in each of the others."""

    def __init__(self, graph: MixedGraph) -> None:
        if not reading.has_reading(graph):
            raise reading.refusal(graph, "classify")
        plain = MixedGraph(graph.node_table, graph.edge_table)
        self.offences: dict[str, str] = {}
        for name, (needs, offence) in _CLASSES.items():
            if found := (f"it is not {_CALLED[needs]}" if needs in self.offences else offence(plain)):
                self.offences[name] = found
        self.classes = [name for name in _CLASSES if name not in self.offences]

    def __contains__(self, name: str) -> bool:
        return name in self.classes

    def lines(self) -> Iterator[str]:
        for name in _CLASSES:
            yield f"{name + ':':20}" + (f"no, {self.offences[name]}" if name in self.offences else "yes")

    def data(self) -> dict[str, Any]:
        return {"value": self.classes, "offences": self.offences}


def _walk_text(graph: MixedGraph, nodes: Sequence[int], letters: Sequence[int]) -> str:
    steps = (
        f" {SPELLING[letter]} {spelled(graph.nodes[node])}" for letter, node in zip(letters, nodes[1:], strict=True)
    )
    return spelled(graph.nodes[nodes[0]]) + "".join(steps)


def _offending_v(graph: MixedGraph, name: str, complaint: str = "has ends that are not adjacent") -> str | None:
    """The transform returns an edge from an outer node to the middle one, and its proof has the rest."""
    transform = builtin(name)
    for letter, firsts, seconds in run(transform, graph.edge_table, [])[1].chunks():
        start, middle = int(firsts[0]), int(seconds[0])
        around = mask_of(np.append(graph.edge_table.adjacency.around(middle), middle), len(graph.nodes))
        nearby = graph.edge_table.restricted(around, renumber=False)
        proof = proof_of(transform, partial(initial_state, transform, nearby, []), edge_fact(start, letter, middle))
        return f"{_walk_text(graph, *proof.trail(start))} {complaint}"
    return None


def _edge_beyond(graph: MixedGraph, kind: str) -> str | None:
    """An edge that the kind does not allow; or else a cycle."""
    for letter, firsts, seconds in graph.edge_table.chunks() if misfit_letter(kind, graph.edge_table) else ():
        if letter not in KINDS[kind].letters:
            return f"it has {edge_text((graph.nodes[firsts[0]], SPELLING[letter], graph.nodes[seconds[0]]))}"
    return cycle(graph)


def _not_ancestral(graph: MixedGraph) -> str | None:
    return (
        _edge_beyond(graph, "ancestral")
        or _offending_v(graph, "_head_at_line", "has an arrowhead at a line")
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
    v = _walk_text(graph, [elder[at], parents[same[at]], younger[at]], [MIRROR[ARROW], ARROW])
    return f"in {v}, neither end is an ancestor of the other"


_CALLED = {"dag": "a DAG", "ancestral": "ancestral"}
# Each class: the class that it presupposes, and the search for an offence.
_CLASSES: dict[str, tuple[str, Callable[[MixedGraph], str | None]]] = {
    "dag": ("", lambda g: _edge_beyond(g, "dag")),
    "admg": ("", lambda g: _edge_beyond(g, "admg")),
    "ancestral": ("", _not_ancestral),
    "maximal": ("ancestral", inseparable_pair),
    "essential": ("", lambda g: _edge_beyond(g, "essential") or not_essential(g)),
    "decomposable": ("dag", lambda g: _offending_v(g, "_not_decomposable")),
    "lattice": ("dag", lambda g: _offending_v(g, "_not_lattice")),
    "ancestor-is-cov": ("dag", _unrelated_siblings),
    "disjoint-cliques": ("dag", lambda g: _offending_v(g, "_not_cliques")),
}
