"""What a transform's working graph is, beyond its edges: its kind, and what it is conditional on."""

from collections.abc import Callable, Sequence
from itertools import chain, count

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.engine.program import Acceptance, Admit, Claim
from grewrite.engine.state import MadeNode, State
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import Kind, kind_named, misfit_letter
from grewrite.graph.marks import WITH_A_CIRCLE
from grewrite.graph.mixed import Details, MixedGraph
from grewrite.graph.nodes import Label, Nodes
from grewrite.graph.pairs import Ids, Mask, ids_of, mask_of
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


class Working:
    """The engine's host for one run. A kind is worked out when someone first asks, as testing it can be slow."""

    def __init__(self, model: MixedGraph, takes_in_selected: bool) -> None:
        self._nodes, self._details = model.node_table, model.details
        start = model.with_details(selected=()) if takes_in_selected and model.details.selected else model
        self._roles, self._edges = start.roles, model.edge_table
        self._model = model
        self._graph: Callable[[], MixedGraph] = lambda: start
        self.conditioned: list[Mask] = []  # by the transforms that were applied

    @property
    def labels(self) -> Sequence[Label]:
        return self._nodes.labels

    def selected(self) -> Mask:
        return mask_of(self._nodes.ids(self._roles.get("selected")), len(self._nodes))

    def facts(self, name: str) -> Sequence[Ids]:
        if ("facts", name) not in (memo := self._model.memo):
            memo["facts", name] = list(map(self._nodes.ids, zip(*self._details.facts.get(name, ()), strict=True)))
        return memo["facts", name]

    def add_nodes(self, nodes: Sequence[MadeNode]) -> None:
        labels, taken = list(self._nodes.labels), set(self._nodes.by_name)
        for name, arguments in nodes:
            stem = "_".join([name, *(str(labels[node]) for node in arguments)])
            label = next(each for each in chain([stem], (f"{stem}_{n}" for n in count(2))) if each not in taken)
            labels.append(label)
            taken.add(label)
        self._nodes = Nodes(labels)

    def give_role(self, role: str, nodes: Mask) -> None:
        other = "selected" if role == "latent" else "latent"
        named = self._nodes.named(ids_of(nodes))
        for label in set(named).intersection(getattr(self._details, other)):
            raise GrewriteError(f"{code(label)} cannot be both `latent` and `selected`")
        self._details = self._details._replace(**{role: tuple(dict.fromkeys((*getattr(self._details, role), *named)))})  # type: ignore[arg-type]
        self._roles = self._roles | {role: (*self._roles.get(role, ()), *named)}

    def remembered(self) -> Callable[[], None]:
        before = vars(self) | {"conditioned": list(self.conditioned)}
        return lambda: vars(self).update(before)

    @property
    def model(self) -> MixedGraph:
        """With the nodes that the rules made, and the roles that they gave."""
        model = self._model
        if self._nodes is model.node_table and self._details is model.details:
            return model
        return type(model)(self._nodes, model.edge_table.on_more_nodes(len(self._nodes)), self._details)

    def _bare(self, edges: Edges, kept: Ids | None) -> MixedGraph:
        if kept is None or len(kept) == len(self._nodes):
            return MixedGraph(self._nodes, edges, Details(**self._roles))  # type: ignore[arg-type]
        return MixedGraph(self._nodes.subset(kept), edges)

    def admit(self, step: Admit, state: State) -> None:
        def applies(option: Acceptance) -> bool:
            left, right = option.condition
            return np.array_equal(state.mask(left), state.mask(right))

        graph = self._graph()
        if state.edges is not self._edges:
            without_loops = state.edges.restricted(np.ones(state.size, np.bool_))
            graph = _after_steps(graph, self._bare(without_loops, None), None)
        readable = reading.admitted(graph, step, step.owner, applies)
        if readable is not graph:
            state.edges = readable.edge_table
        self._edges, self._graph = state.edges, lambda: readable

    def claim(self, claim: Claim, state: State) -> None:
        if claim.given:
            self.conditioned.append(state.mask(claim.given))
        if claim.kinds:
            before, edges = self._graph, state.edges
            kept = None if edges.size == state.size else state.mask(claim.nodes)
            if not claim.is_built_in:
                before()  # or a long run of claims would be worked out by one deep recursion
            known: list[MixedGraph] = []

            def after() -> MixedGraph:
                if not known:
                    known.append(
                        _after_claim(before(), self._bare(edges, None if kept is None else ids_of(kept)), claim)
                    )
                return known[0]

            self._edges, self._graph = edges, after

    def outcome(self, edges: Edges, kept: Ids) -> MixedGraph:
        """The result, with its kind. `kept` are the model's ids for its nodes."""
        if edges is self._edges:
            return self._graph()
        return _after_steps(self._graph(), self._bare(edges, kept), kept)
