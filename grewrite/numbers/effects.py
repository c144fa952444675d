"""`effects`: the total, direct and indirect effect by a model's own numbers, with errors by the delta method."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.marks import BACK
from grewrite.graph.mixed import Edge, MixedGraph, Uncertainty, edge_text
from grewrite.graph.order import sweep_order
from grewrite.graph.pairs import Ids
from grewrite.graph.results import Report
from grewrite.queries.causal.effect import Effect, require_single


class Size(NamedTuple):
    estimate: float
    se: float | None  # None before a fit


class Effects(Report):
    def __init__(self, title: str, total: Size, direct: Size, indirect: Size, notes: list[str]) -> None:
        self._title, self.total, self.direct, self.indirect, self.notes = title, total, direct, indirect, notes

    @property
    def _sizes(self) -> dict[str, Size]:
        return {"total": self.total, "direct": self.direct, "indirect": self.indirect}

    def lines(self) -> Iterator[str]:
        yield self._title
        for name, (estimate, se) in self._sizes.items():
            yield f"  {name:9}{estimate:10.6g}" + ("" if se is None else f"  (se {se:.4g})")
        yield from (f"({note})" for note in self.notes)

    def records(self) -> list[dict[str, Any]]:
        return [{"effect": name, **size._asdict()} for name, size in self._sizes.items()]

    def data(self) -> dict[str, Any]:
        sizes = {name: size._asdict() for name, size in self._sizes.items()}
        return {**sizes, "notes": self.notes} if self.notes else sizes


def _causal_arrows(effect: Effect) -> list[Edge]:
    """The arrows on the causal paths, ordered so that those into a node come before those out of it."""
    graph = effect.graph
    index = graph.edge_table.adjacency
    _, places = sweep_order(index)
    inside = {*effect.causal.tolist(), *effect.x.tolist()}
    children = effect.causal[np.argsort(places[effect.causal])].tolist()
    return [
        (graph.nodes[a], "->", graph.nodes[b]) for b in children for a in index.along(b, BACK).tolist() if a in inside
    ]


def _from_a_fit(graph: MixedGraph) -> Uncertainty | None:
    """Unless edges have come or gone since."""
    known = graph.details.uncertainty
    return known if known and known.edge_count == graph.edge_count else None


def _error(graph: MixedGraph, gradient: Mapping[Edge, float]) -> float | None:
    known = _from_a_fit(graph)
    if not known or known.estimates != graph.details.coefficients:
        return None
    weights = np.zeros(known.covariance.shape[0])
    for edge in gradient.keys() & known.slots.keys():
        weights[known.slots[edge]] += gradient[edge]
    return float(max(weights @ (known.covariance @ weights), 0) ** 0.5)


def _numbers(graph: MixedGraph, arrows: Sequence[Edge]) -> dict[Edge, float]:
    numbers = {**graph.details.fixed, **graph.details.coefficients}
    if missing := [arrow for arrow in arrows if arrow not in numbers]:
        advice = "write it as in `Y ~ 0.5*X`, or estimate it with `fit`"
        if _from_a_fit(graph):
            advice = "a category with more than two levels has a number for each; `fit` lists them"
        message = f"`effects` needs each arrow's number, and there is none for {listed(map(edge_text, missing))}"
        raise GrewriteError(message, help=advice)
    return {arrow: numbers[arrow] for arrow in arrows}


def effects(graph: MixedGraph, x: Ids | None, y: Ids | None) -> Effects:
    effect = Effect(graph, "effects", x, y)
    require_single("effects", effect.x, effect.y)
    numbers = _numbers(graph, _causal_arrows(effect))
    start, end = graph.nodes[effect.x[0]], graph.nodes[effect.y[0]]
    from_x, to_y = {start: 1.0}, {end: 1.0}  # the total effects on each node, and of each
    for (a, _, b), number in numbers.items():
        from_x[b] = from_x.get(b, 0.0) + from_x[a] * number
    for (a, _, b), number in reversed(numbers.items()):
        to_y[a] = to_y.get(a, 0.0) + to_y[b] * number
    gradient = {(a, mark, b): from_x[a] * to_y[b] for a, mark, b in numbers}
    shortcut = (start, "->", end)
    total, direct = from_x.get(end, 0.0), numbers.get(shortcut, 0.0)
    return Effects(
        f"effects of {effect.names(effect.x)} on {effect.names(effect.y)}",
        total=Size(total, _error(graph, gradient)),
        direct=Size(direct, _error(graph, {shortcut: 1.0})),
        indirect=Size(total - direct, _error(graph, {**gradient, shortcut: 0.0})),
        notes=effect.if_chosen(),
    )
