"""`identify`: whether P(Y | do(X), Z) follows from the observed distribution, and by which formula."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.base.lazy import lazy
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids
from grewrite.graph.results import NodeSet, Report, set_text
from grewrite.queries import sets
from grewrite.queries.applying import induced
from grewrite.queries.causal import formulas, front_door
from grewrite.queries.causal.formulas import Writer
from grewrite.queries.causal.identifying import Identifier

_BY = {
    "conditioning": "conditioning, since the exposure has no effect here",
    "adjustment": "adjustment",
    "front door": "the front door",
    "districts": "its districts",
}


class Hedge(NamedTuple):
    """Dashed edges connect each set. Within `outer`, which holds an exposure, every node leads to `inner`."""

    outer: NodeSet
    inner: NodeSet


class Identification(Report):
    """True if the effect is identified. It then has a `formula` and a `method`, and otherwise a `hedge`."""

    def __init__(self, graph: MixedGraph, x: Ids, y: Ids, given: Ids) -> None:
        """The graph has no latent nodes."""
        self._graph = graph
        self._asked = x, y, given
        self._identifier = Identifier(graph, x, y, given)

    @lazy
    def hedge(self) -> Hedge | None:
        found = self._identifier.hedge()
        return Hedge(*(NodeSet(self._graph.node_table.named(nodes)) for nodes in found)) if found else None

    def __bool__(self) -> bool:
        return self.hedge is None

    @property
    def method(self) -> str | None:
        """One of "conditioning", "adjustment", "front door" and "districts"."""
        return None if self.hedge else self._identifier.method

    @property
    def formula(self) -> dict[str, Any] | None:
        """The tree, as in JSON."""
        return None if self.hedge else formulas.data(self._identifier.formula, self._graph.nodes)

    @property
    def _arbitrary(self) -> list[int]:
        return sorted(self._identifier.formula.free.difference(np.concatenate(self._asked).tolist()))

    def _equation(self, notation: formulas.Notation) -> str:
        writer = Writer(self._graph.nodes, notation)
        asked = [nodes.tolist() for nodes in self._asked]
        if self.hedge:
            return writer.effect(*asked)
        primes = dict.fromkeys([*self._identifier.formula.free, *(node for nodes in asked for node in nodes)], 0)
        return f"{writer.effect(*asked)} = {writer.written(self._identifier.formula, primes)}"

    def latex(self) -> str:
        """For mathematics mode, with amsmath."""
        return self._equation(formulas.LATEX) + (r" \text{ is not identified}" if self.hedge else "")

    def remarks(self) -> Iterator[str]:
        if self.hedge:
            outer, inner = map(set_text, self.hedge)
            yield f"the hedge: dashed edges connect {outer}, and also its part {inner}"
            yield "each node of the whole leads to the part, which holds no exposure and leads on to an outcome"
        elif self._arbitrary:
            yield f"this holds for any value of {Writer(self._graph.nodes, formulas.TEXT).names(self._arbitrary)}"

    def lines(self) -> Iterator[str]:
        equation = self._equation(formulas.TEXT)
        if self.method:
            yield f"true: identified by {_BY[self.method]}"
            yield f"  {equation}"
        else:
            yield f"false: {equation} is not identified"
        yield from (f"  {remark}" for remark in self.remarks())

    def __repr__(self) -> str:
        return f"<{self._equation(formulas.TEXT)}{' is not identified' if self.hedge else ''}>"

    def data(self) -> dict[str, Any]:
        hedge = self.hedge and {part: list(map(str, nodes)) for part, nodes in self.hedge._asdict().items()}
        text = None if self.hedge else self._equation(formulas.TEXT)
        return {"value": bool(self), "formula": self.formula, "text": text, "method": self.method, "hedge": hedge}


def identify(model: MixedGraph, x: Ids | None, y: Ids | None, given: Ids) -> Identification:
    effect = front_door.effect_for(model, "identify", x, y)
    sets.require_disjoint(model, [effect.x, effect.y], given)
    asked = [sets.union(nodes) for nodes in (effect.x, effect.y, given)]
    if not len(effect.latent):
        return Identification(model, *asked)
    if len(hidden := sets.common(np.concatenate(asked), effect.latent)):
        message = f"`identify` is about observed nodes, and {listed(effect.named(hidden))} is latent"
        raise GrewriteError(message, help="if it is measured, say `drop latent` before its name")
    above = sets.searched(model, "_shaping", NO_IDS, np.concatenate(asked))
    projection = induced(model, "admg", [sets.without(above, effect.latent)])
    return Identification(projection, *(projection.node_table.ids(model.node_table.named(nodes)) for nodes in asked))
