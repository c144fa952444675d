"""`effects`: the total, direct and indirect effect by a model's own numbers, with errors by the delta method."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.marks import BACK
from grewrite.graph.mixed import Edge, MixedGraph, edge_text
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
        return {name: size._asdict() for name, size in self._sizes.items()} | (
            {"notes": self.notes} if self.notes else {}
        )


def _causal_arrows(effect: Effect) -> list[Edge]:
    """Those into each node after all that come before it."""
    graph = effect.graph
    index, inside = graph.edge_table.adjacency, {*effect.causal.tolist(), *effect.x.tolist()}
    children = effect.causal[np.argsort(sweep_order(index)[1][effect.causal])].tolist()
    return [
        (graph.nodes[a], "->", graph.nodes[b]) for b in children for a in index.along(b, BACK).tolist() if a in inside
    ]


def _error(graph: MixedGraph, gradient: Mapping[Edge, float]) -> float | None:
    known = graph.details.uncertainty
    if not known or known.edge_count != graph.edge_count or known.estimates != graph.details.coefficients:
        return None
    weights = np.zeros(known.covariance.shape[0])
    for edge in gradient.keys() & known.slots.keys():
        weights[known.slots[edge]] += gradient[edge]
    return float(max(weights @ (known.covariance @ weights), 0) ** 0.5)


def effects(graph: MixedGraph, x: Ids | None, y: Ids | None) -> Effects:
    effect = Effect(graph, "effects", x, y)
    require_single("effects", effect.x, effect.y)
    arrows, numbers = _causal_arrows(effect), {**graph.details.fixed, **graph.details.coefficients}
    if missing := [arrow for arrow in arrows if arrow not in numbers]:
        raise GrewriteError(
            f"`effects` needs each arrow's number, and there is none for {listed(map(edge_text, missing))}",
            help="a category with more than two levels has a number for each; `fit` lists them"
            if graph.details.uncertainty and graph.details.uncertainty.edge_count == graph.edge_count
            else "write it as in `Y ~ 0.5*X`, or estimate it with `fit`",
        )
    start, end = graph.nodes[effect.x[0]], graph.nodes[effect.y[0]]
    from_x, to_y = {start: 1.0}, {end: 1.0}
    for arrow in arrows:
        from_x[arrow[2]] = from_x.get(arrow[2], 0.0) + from_x[arrow[0]] * numbers[arrow]
    for arrow in reversed(arrows):
        to_y[arrow[0]] = to_y.get(arrow[0], 0.0) + to_y[arrow[2]] * numbers[arrow]
    gradient, shortcut = {(a, mark, b): from_x[a] * to_y[b] for a, mark, b in arrows}, (start, "->", end)
    total, direct = from_x.get(end, 0.0), numbers[shortcut] if shortcut in gradient else 0.0
    sizes = (
        Size(total, _error(graph, gradient)),
        Size(direct, _error(graph, {shortcut: 1.0})),
        Size(total - direct, _error(graph, {**gradient, shortcut: 0.0})),
    )
    return Effects(f"effects of {effect.names(effect.x)} on {effect.names(effect.y)}", *sizes, effect.if_chosen())
