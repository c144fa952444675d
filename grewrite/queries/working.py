"""What a transform's working graph is, beyond its edges: its kind, and what it is conditional on."""

from collections.abc import Callable, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, code
from grewrite.base.lazy import lazy
from grewrite.engine.program import Admit, Claim
from grewrite.engine.state import MadeNode, State
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import Kind, kind_named, misfit_letter
from grewrite.graph.marks import WITH_A_CIRCLE
from grewrite.graph.mixed import Details, MixedGraph
from grewrite.graph.nodes import Label, Nodes
from grewrite.graph.pairs import Ids, Mask, full_mask, ids_of, mask_of
from grewrite.queries import reading
from grewrite.queries.stating import claimed


def _keeps_ancestry(row: Kind) -> bool:
    return row.tells_ancestry or row.criterion == "sigma" or "ancestral" in row.shapes


def source_of(model: MixedGraph, result: MixedGraph) -> str | None:
    """The kind that keeps the result's arrows from being causes, if its own kind would say that they are."""
    row, own = kind_named(model.kind), kind_named(result.kind)
    if own.tells_ancestry:
        source = model.details.source or (None if row.causal else model.kind)
        return None if source is None or _keeps_ancestry(kind_named(source)) else source
    if not own.causal:
        return None
    # The lines of a class of DAGs stand for arrows, which only another class can say.
    misreads_lines = row.criterion == "extension" and own.criterion != "extension" and not result.has_only_arrows
    return result.details.source or model.details.source or (model.kind if misreads_lines or not row.causal else None)


def _with_source(result: MixedGraph, model: MixedGraph) -> MixedGraph:
    return result.with_details(source=source_of(model, result))


def _after_steps(before: MixedGraph, now: MixedGraph, kept: Ids | None) -> MixedGraph:
    """The graph keeps its kind until a step changes its edges. `kept` are its nodes' earlier ids, if renumbered."""
    edges, old = now.edge_table, before.edge_table
    if edges.count == old.count:
        is_renumbered = kept is not None and edges.size != old.size
        if old.same_as(edges.renumbered(kept, old.size) if kept is not None and is_renumbered else edges):
            blocks = () if edges.size != old.size else before.details.blocks
            return now.with_details(kind=before.details.kind, source=before.details.source, blocks=blocks)
    if WITH_A_CIRCLE.intersection(edges.letters):
        return now.with_details(kind="pag")
    is_still_cyclic = before.kind == "cyclic" and not misfit_letter("cyclic", edges)
    return _with_source(now.with_details(kind="cyclic" if is_still_cyclic else "derived"), before)


def _after_claim(before: MixedGraph, now: MixedGraph, claim: Claim) -> MixedGraph:
    """The built-in rules are proved for the kinds that they accept, so only their choice among kinds is left."""
    is_proved = claim.is_built_in and (len(claim.kinds) == 1 or not kind_named(before.kind).cycles)
    fitting = [kind for kind in claim.kinds if not misfit_letter(kind, now.edge_table)] if is_proved else []
    return _with_source(now.with_details(kind=fitting[0]) if fitting else claimed(now, claim.kinds), before)


class _Cast(NamedTuple):
    """The nodes of a run and their details, with what the rules have added so far."""

    nodes: Nodes
    details: Details
    start: MixedGraph  # has the roles that the rules see

    def with_nodes(self, made: Sequence[MadeNode]) -> "_Cast":
        labels, taken = list(self.nodes.labels), set(self.nodes.by_name)
        for name, arguments in made:
            stem = "_".join([name, *(str(labels[node]) for node in arguments)])
            label = next(each for each in chain([stem], (f"{stem}_{n}" for n in count(2))) if each not in taken)
            labels.append(label)
            taken.add(label)
        return self._replace(nodes=Nodes(labels))

    def with_role(self, role: str, nodes: Mask) -> "_Cast":
        named = self.nodes.named(ids_of(nodes))
        other = "selected" if role == "latent" else "latent"
        if clashing := [label for label in getattr(self.details, other) if nodes[self.nodes.index[label]]]:
            raise GrewriteError(f"{code(clashing[0])} cannot be both `latent` and `selected`")

        def added_to(details: Details) -> dict[str, Any]:
            return {role: tuple(dict.fromkeys((*getattr(details, role), *named)))}

        start = self.start.with_details(**added_to(self.start.details))
        return _Cast(self.nodes, self.details._replace(**added_to(self.details)), start)

    def graph(self, edges: Edges, kept: Ids | None) -> MixedGraph:
        """Without a kind."""
        if kept is None or len(kept) == len(self.nodes):
            return MixedGraph(self.nodes, edges, Details(**self.start.roles))  # type: ignore[arg-type]
        return MixedGraph(self.nodes.subset(kept), edges)


class _Claimed:
    """The working graph after a claim, which is worked out only if someone asks."""

    def __init__(self, before: "MixedGraph | _Claimed", claim: Claim, cast: _Cast, state: State) -> None:
        self._before, self._claim, self._cast, self._edges = before, claim, cast, state.edges
        self._kept = None if state.edges.size == state.size else state.mask(claim.nodes)

    @lazy
    def graph(self) -> MixedGraph:
        now = self._cast.graph(self._edges, None if self._kept is None else ids_of(self._kept))
        return _after_claim(_worked_out(self._before), now, self._claim)


def _worked_out(graph: MixedGraph | _Claimed) -> MixedGraph:
    return graph.graph if isinstance(graph, _Claimed) else graph


class Working:
    """The engine's host for one run. A kind is worked out when someone first asks, as testing it can be slow."""

    def __init__(self, model: MixedGraph, takes_in_selected: bool) -> None:
        start = model.with_details(selected=()) if takes_in_selected and model.details.selected else model
        self._model, self._edges = model, model.edge_table
        self._cast = _Cast(model.node_table, model.details, start)
        self._graph: MixedGraph | _Claimed = start
        self.conditioned: tuple[Mask, ...] = ()  # by the transforms that were applied

    @property
    def labels(self) -> Sequence[Label]:
        return self._cast.nodes.labels

    def selected(self) -> Mask:
        nodes = self._cast.nodes
        return mask_of(nodes.ids(self._cast.start.details.selected), len(nodes))

    def facts(self, name: str) -> Sequence[Ids]:
        model = self._model
        if ("facts", name) not in model.memo:
            model.memo["facts", name] = list(map(model.node_table.ids, zip(*model.facts.get(name, ()), strict=True)))
        return model.memo["facts", name]

    def add_nodes(self, nodes: Sequence[MadeNode]) -> None:
        self._cast = self._cast.with_nodes(nodes)

    def give_role(self, role: str, nodes: Mask) -> None:
        self._cast = self._cast.with_role(role, nodes)

    def remembered(self) -> Callable[[], None]:
        before = vars(self).copy()
        return lambda: vars(self).update(before)

    @property
    def model(self) -> MixedGraph:
        """With the nodes that the rules made, and the roles that they gave."""
        model, (nodes, details, _) = self._model, self._cast
        if nodes is model.node_table and details is model.details:
            return model
        return type(model)(nodes, model.edge_table.on_more_nodes(len(nodes)), details)

    def admit(self, step: Admit, state: State) -> None:
        graph = _worked_out(self._graph)
        if state.edges is not self._edges:
            without_loops = state.edges.restricted(full_mask(state.size))
            graph = _after_steps(graph, self._cast.graph(without_loops, None), None)
        elif self._cast.details is not self._model.details:  # the rules gave roles
            graph = graph.with_details(**self._cast.start.roles)
        readable = reading.admitted(graph, step, step.owner, state.has_equal_sets)
        if readable is not graph:
            state.edges = readable.edge_table
        self._edges, self._graph = state.edges, readable

    def claim(self, claim: Claim, state: State) -> None:
        if claim.given:
            self.conditioned += (state.mask(claim.given),)
        if not claim.kinds:
            return
        # A user's claims are worked out as they come, or a long run of them would make one deep recursion.
        before = self._graph if claim.is_built_in else _worked_out(self._graph)
        self._edges, self._graph = state.edges, _Claimed(before, claim, self._cast, state)

    def outcome(self, edges: Edges, kept: Ids) -> MixedGraph:
        """The result, with its kind. `kept` are the model's ids for its nodes."""
        if edges is self._edges:
            return _worked_out(self._graph)
        return _after_steps(_worked_out(self._graph), self._cast.graph(edges, kept), kept)
