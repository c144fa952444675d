"""What a model fixes or ties together among its parameters, while it is being built."""

import math
from collections.abc import Callable, Container, Iterable
from typing import Any

from grewrite.base.errors import GrewriteError
from grewrite.graph.mixed import Details, Edge, FrozenDict, edge_text
from grewrite.graph.nodes import Label


class Constraints:
    """Edges are given as they are stored, and a variance as (a, "<->", a)."""

    def __init__(self) -> None:
        self.fixed: dict[Edge, float] = {}
        self.markers: dict[Label, Edge] = {}  # each factor's first loading, which is 1 unless it has another scale
        self.equal: list[list[Edge]] = []
        self.others: dict[str, None] = {}

    def fix(self, edge: Edge, value: float) -> None:
        if not math.isfinite(value):
            raise GrewriteError(f"`{edge_text(edge)}` must be fixed at a finite number")
        if self.fixed.setdefault(edge, float(value)) != value:
            raise GrewriteError(f"`{edge_text(edge)}` is fixed at two values, {self.fixed[edge]:g} and {value:g}")

    def tie(self, edges: Iterable[Edge]) -> None:
        group = dict.fromkeys(edges)
        linked = [tie for tie in self.equal if not group.keys().isdisjoint(tie)]
        self.equal = [tie for tie in self.equal if tie not in linked]
        self.equal.append(list(dict.fromkeys([*(edge for tie in linked for edge in tie), *group])))

    def edges(self) -> list[Edge]:
        return [*self.fixed, *self.markers.values(), *(edge for tie in self.equal for edge in tie)]

    def forget(self, edges: Container[Edge]) -> None:
        self.fixed = {edge: value for edge, value in self.fixed.items() if edge not in edges}
        self.markers = {factor: edge for factor, edge in self.markers.items() if edge not in edges}
        self.equal = [[edge for edge in tie if edge not in edges] for tie in self.equal]

    def include(self, details: Details, stored: Callable[..., Edge]) -> None:
        for edge, value in details.fixed.items():
            self.fix(stored(*edge), value)
        for tie in details.equal:
            self.tie(stored(*edge) for edge in tie)
        self.others |= dict.fromkeys(details.constraints)

    def details(self, has_edge: Callable[[Edge], bool]) -> dict[str, Any]:
        if not (self.fixed or self.markers or self.equal or self.others):
            return {}
        for edge in self.edges():
            if not has_edge(edge):
                raise GrewriteError(f"`{edge_text(edge)}` is fixed or tied, but is no parameter of the model")
        fixed = dict.fromkeys(self.markers.values(), 1.0) | self.fixed
        for tie in self.equal:
            if len({fixed[edge] for edge in tie if edge in fixed}) > 1:
                raise GrewriteError(f"`{edge_text(tie[0])}` is tied to parameters that are fixed at different values")
        equal = tuple(tuple(tie) for tie in self.equal if len(tie) > 1)
        return {"fixed": FrozenDict(fixed), "equal": equal, "constraints": tuple(self.others)}


def of_unit_variance(details: Details) -> list[Label]:
    """The latent nodes that get no scale from a fixed loading or variance, nor from a tie to another node's."""

    def sources(edges: Iterable[Edge]) -> list[Label]:
        return list(dict.fromkeys(a for a, mark, b in edges if mark == "->" or a == b))

    scaled = set(sources(details.fixed))
    for tie in details.equal:
        tied = sources(tie)
        has_a_scale = any(label in scaled or label not in details.latent for label in tied)
        scaled.update(tied if has_a_scale else tied[1:])
    return [label for label in details.latent if label not in scaled]
