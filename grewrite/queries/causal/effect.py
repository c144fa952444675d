"""The effect that a question is about, and the graph in which it is worked out."""

from grewrite.base.errors import GrewriteError, code
from grewrite.base.lazy import lazy
from grewrite.engine.run import run
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ARROW
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids, mask_of
from grewrite.graph.results import NodeSet, names_text
from grewrite.queries import reading, sets
from grewrite.queries.causal import amenability
from grewrite.queries.library import builtin

EFFECTS = ("total", "direct")
_MOST_CULPRITS = 5


def ends_of(graph: MixedGraph, query: str, x: Ids | None, y: Ids | None) -> tuple[Ids, Ids]:
    """X and Y default to the model's exposure and outcome."""
    x = sets.with_role(graph, "exposure") if x is None else x
    y = sets.with_role(graph, "outcome") if y is None else y
    if not (len(x) and len(y)):
        raise GrewriteError(
            f"{code(query)} needs an {'outcome' if len(x) else 'exposure'}",
            help=f"write `{query} X, Y`, or mark `exposure X` and `outcome Y` in the model",
        )
    return x, y


def require_single(query: str, x: Ids, y: Ids) -> None:
    if len(x) > 1 or len(y) > 1:
        raise GrewriteError(f"{code(query)} takes one exposure and one outcome")


def require_unconditional(graph: MixedGraph, query: str) -> None:
    if graph.details.given:
        raise reading.refusal(graph, query, "it is conditional; mark `selected` nodes in a DAG instead")


class Effect:
    """`model` is the graph that was asked. If that stands for many, `graph` is one of them."""

    def __init__(
        self,
        model: MixedGraph,
        query: str,
        x: Ids | None,
        y: Ids | None,
        effect: str = "total",
        takes_classes: bool = False,
    ) -> None:
        if effect not in EFFECTS:
            raise GrewriteError(f"an effect is `total` or `direct`, not {code(effect)}")
        self.model, self.is_direct = model, effect == "direct"
        asked = f"{query} ... effect direct" if self.is_direct else query
        self.is_of_a_class = takes_classes and not self.is_direct and amenability.is_class(model)
        if self.is_of_a_class:
            self.graph = amenability.member(model, query)
        else:
            self.graph = reading.for_rules(model, "_causal", asked)
        require_unconditional(model, query)
        self.x, self.y = ends_of(model, query, x, y)
        self.selected, self.latent = sets.with_role(model, "selected"), sets.with_role(model, "latent")
        sets.require_disjoint(model, [self.x, self.y], self.selected)
        if self.is_direct:
            require_single(asked, self.x, self.y)

    @lazy
    def causal(self) -> Ids:
        """The nodes after X on the paths that carry the effect."""
        if self.is_direct:
            return sets.common(self.y, self.graph.edge_table.adjacency.along(int(self.x[0]), ARROW))
        return sets.searched(self.graph, "_causal", self.x, self.y)

    @lazy
    def forbidden(self) -> Ids:
        above = self.y if self.is_direct else self.causal
        return sets.searched(self.graph, "_forbidden", above) if len(above) else NO_IDS

    @lazy
    def unusable(self) -> Ids:
        return sets.union(self.latent, self.forbidden) if len(self.latent) else self.forbidden

    @lazy
    def backdoor(self) -> MixedGraph:
        """Without the first arrows of the paths that carry the effect."""
        edges = self.graph.edge_table
        masks = [mask_of(nodes, edges.size) for nodes in (self.x, self.causal)]
        return MixedGraph(self.graph.node_table, run(builtin("_backdoor"), edges, masks)[1])

    def named(self, nodes: Ids | list[int]) -> NodeSet:
        return NodeSet(map(self.graph.nodes.__getitem__, sorted(nodes)))

    def names(self, nodes: Ids) -> str:
        return names_text(self.graph.node_table.named(nodes))

    @property
    def text(self) -> str:
        among = f", among those selected by {self.names(self.selected)}" if len(self.selected) else ""
        return f"the {'direct ' if self.is_direct else ''}effect of {self.names(self.x)} on {self.names(self.y)}{among}"

    @property
    def no_effect(self) -> str | None:
        """The reason, if there is no effect to estimate."""
        if len(self.causal):
            return None
        return (
            f"there is no effect to estimate: no directed path leads from {self.names(self.x)} to {self.names(self.y)}"
        )

    @lazy
    def _selecting(self) -> Ids:
        """A direct effect is a coefficient, which is the same in any part of the population."""
        if self.is_direct or not len(self.selected):
            return NO_IDS
        return sets.searched(self.graph, "_selecting", self.x, self.y, self.selected)

    @property
    def is_the_populations(self) -> bool:
        return not len(self._selecting)

    def notes(self) -> list[str]:
        """What a reader of any answer must know."""
        notes = []
        if len(hidden := sets.common(sets.union(self.x, self.y), self.latent)):
            notes.append(f"{self.names(hidden)} is latent, so this needs a measurement of it")
        if len(self._selecting):
            culprits = names_text(self.named(self._selecting)[:_MOST_CULPRITS])
            reason = f"the selection is tied to {self.names(self.y)} through {culprits}"
            notes.append(f"the effect among the selected need not be the population's: {reason}")
        elif len(self.selected):
            notes.append("the effect among the selected is the population's too")
        return notes + self.if_chosen()

    def if_chosen(self) -> list[str]:
        origin = self.model.origin
        is_chosen = origin and not origin.recipe and kind_named(origin.model.kind).has_members
        if is_chosen and self.model != self.model.model:
            return ["this holds in the one graph that `extend` chose; ask the class itself for what holds in all"]
        return []
