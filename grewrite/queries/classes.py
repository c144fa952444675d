"""The classes of models that a graph belongs to, and what keeps it out of the others."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from grewrite.base.errors import GrewriteError
from grewrite.base.text import spelled
from grewrite.engine.proofs.facts import edge_fact
from grewrite.engine.proofs.prover import Prover
from grewrite.engine.run import run
from grewrite.graph.builder import edge_text
from grewrite.graph.edges import ARROW, DASHED, LINE, MARKS, MIRROR
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import directed_cycle, topological_order
from grewrite.graph.pairs import mask_of, sorted_distinct
from grewrite.graph.results import Report
from grewrite.queries import graphs, reading, sets
from grewrite.queries.ancestry import dashed_from_ancestor, first_pair
from grewrite.queries.library import builtin


class Classification(Report):
    """`classes` are those that the graph is in, and `offences` says why it is not in each of the others."""

    def __init__(self, graph: MixedGraph) -> None:
        reading.for_arrows(graph, "classify")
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


def _v_text(graph: MixedGraph, i: int, left: int, k: int, right: int, j: int) -> str:
    first, middle, last = (spelled(graph.nodes[node]) for node in (i, k, j))
    return f"{first} {MARKS[left]} {middle} {MARKS[right]} {last}"


def _offending_v(graph: MixedGraph, name: str, complaint: str = "has ends that are not adjacent") -> str | None:
    for _, firsts, seconds in run(builtin(name), graph.edge_table, [])[1].chunks():
        around = mask_of(graph.edge_table.adjacency.around(seconds[0]), len(graph.nodes))
        around[seconds[0]] = True
        proof = Prover(builtin(name), graph.edge_table.restricted(around, renumber=False), []).prove(
            edge_fact(int(firsts[0]), ARROW, int(seconds[0]))
        )
        i, k, j = (proof.binding[variable] for variable in "ikj")
        left, right = (
            kind if ends[0] == start else MIRROR[kind]  # type: ignore[index]
            for (kind, ends), start in zip((premise.fact for premise in proof.premises), (i, k), strict=True)
        )
        return f"{_v_text(graph, i, left, k, right, j)} {complaint}"  # type: ignore[arg-type]
    return None


def _edge_of(graph: MixedGraph, kind: int) -> str | None:
    for firsts, seconds in graph.edge_table.pairs[kind].chunks():
        if len(firsts):
            return f"it has {edge_text((graph.nodes[firsts[0]], MARKS[kind], graph.nodes[seconds[0]]))}"
    return None


def _cycle(graph: MixedGraph) -> str | None:
    cycle = directed_cycle(graph.edge_table)
    return f"it has a directed cycle through {spelled(graph.nodes[cycle[0]])}" if cycle else None


def _unrelated_siblings(graph: MixedGraph) -> str | None:
    """The ancestor graph has no open source V just if each node's children, in order, descend from each other."""
    order = topological_order(graph.edge_table)
    tails, heads = graph.edge_table.pairs[ARROW].coordinates()
    parents, ranks = sorted_distinct(tails, np.argsort(order).astype(np.int32)[heads])
    same = (parents[1:] == parents[:-1]).nonzero()[0]
    elder, younger = order[ranks[same]], order[ranks[same + 1]]
    if (at := first_pair(graph, elder, younger, related=False)) is None:
        return None
    v = _v_text(graph, elder[at], MIRROR[ARROW], parents[same[at]], ARROW, younger[at])
    return f"in {v}, neither end is an ancestor of the other"


def _inseparable_pair(graph: MixedGraph) -> str | None:
    if not graph.edge_table.has(DASHED):
        return None
    completed = graphs.induced(graph, "mag", [sets.every_node(graph)])
    if completed.edge_count == graph.edge_count:
        return None
    joined = {frozenset((a, b)) for a, _, b in graph.edges()}
    a, _, b = next(edge for edge in completed.edges() if frozenset(edge[::2]) not in joined)
    return f"{spelled(a)} and {spelled(b)} are not adjacent, yet nothing separates them"


def _not_essential(graph: MixedGraph) -> str | None:
    try:
        essential = graphs.induced(graphs.extend(graph), "essential")
    except GrewriteError:
        return "no DAG extends it"
    if essential.edge_table.same_as(graph.edge_table):
        return None
    own = set(graph.edges())
    return f"the essential graph of its class has {edge_text(next(e for e in essential.edges() if e not in own))}"


_CALLED = {"dag": "a DAG", "ancestral": "ancestral"}
# Each class: the class that it presupposes, and the search for an offence.
_CLASSES: dict[str, tuple[str, Callable[[MixedGraph], str | None]]] = {
    "dag": ("", lambda g: _edge_of(g, DASHED) or _edge_of(g, LINE) or _cycle(g)),
    "admg": ("", lambda g: _edge_of(g, LINE) or _cycle(g)),
    "ancestral": (
        "",
        lambda g: (
            _cycle(g) or _offending_v(g, "_head_at_line", "has an arrowhead at a line") or dashed_from_ancestor(g)
        ),
    ),
    "maximal": ("ancestral", _inseparable_pair),
    "essential": ("", lambda g: _edge_of(g, DASHED) or _cycle(g) or _not_essential(g)),
    "decomposable": ("dag", lambda g: _offending_v(g, "_not_decomposable")),
    "lattice": ("dag", lambda g: _offending_v(g, "_not_lattice")),
    "ancestor-is-cov": ("dag", _unrelated_siblings),
    "disjoint-cliques": ("dag", lambda g: _offending_v(g, "_not_cliques")),
}
