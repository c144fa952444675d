"""`fit`: from a model and its data to the estimates of greatest Gaussian likelihood."""

from itertools import combinations, product

import numpy as np

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.marks import ARROW, BACK, LINE
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.numbers.fitting import likelihood
from grewrite.numbers.fitting.model import Model
from grewrite.numbers.fitting.report import Fit
from grewrite.numbers.fitting.starting import start
from grewrite.numbers.sample import Moments, Sample, Source
from grewrite.numbers.sweeps import Array
from grewrite.queries import reading, sets
from grewrite.queries.applying import induced
from grewrite.queries.offences import head_at_line
from grewrite.queries.stating import require_acyclic

_LARGEST_SCALE = 1e70  # the information holds the fourth powers of the standard deviations


def _way_round(graph: MixedGraph) -> str:
    mag = induced(graph, "mag")
    if mag.edge_count == len(mag.nodes) * (len(mag.nodes) - 1) // 2:
        return "the observed nodes inherit no independence from it, so no graph on them can test it"
    return "fit the graph that the observed nodes inherit: `let g = mag; use g`"


def _fittable(stated: MixedGraph) -> MixedGraph:
    graph = stated if stated.kind == "cyclic" else reading.for_independence(stated, "fit")
    if selected := graph.details.selected:
        raise GrewriteError(f"`fit` has no model for the selection by {listed(selected)}", help=_way_round(graph))
    if graph.kind != "cyclic":
        require_acyclic(graph)
    if head_at_line(graph):
        raise reading.refusal(graph, "fit", f"an arrowhead meets a full line; {_way_round(graph)}")
    if constraints := graph.details.constraints:
        raise GrewriteError(
            f"`fit` cannot keep the model's constraint {listed(constraints)}",
            help="it keeps fixed values and equalities, in one group and without means; take the others out",
        )
    return graph


def _identified(graph: MixedGraph) -> Model:
    if "fitting model" not in graph.memo:
        model = Model(graph.with_details())  # a graph that held itself would outlive its use
        likelihood.require_identified(model)
        graph.memo["fitting model"] = model
    return graph.memo["fitting model"]


def _with_dummies(graph: MixedGraph, moments: Moments) -> MixedGraph:
    """Each dummy has the edges of its category, and a covariance with its other dummies."""
    dummies: dict[Label, list[Label]] = {}
    for variable in (variable for variable in moments.variables if variable.level is not None):
        dummies.setdefault(variable.node, []).append(variable.name)
    index, details = graph.edge_table.adjacency, graph.details
    constrained = {end for a, _, b in (*details.fixed, *(e for tie in details.equal for e in tie)) for end in (a, b)}
    for label, names in dummies.items():
        node, subject = graph.node_table.id(label), f"{code(label)} is a category with {len(names) + 1} levels"
        advice = "`test` takes it; or if its levels are numbers on a scale, mark it `continuous`"
        if len(index.along(node, BACK)) or len(index.along(node, LINE)):
            raise GrewriteError(f"{subject}, so it cannot be a response in a linear model", help=advice)
        if label in constrained or any(name in graph.node_table.index for name in names):
            raise GrewriteError(f"{subject}, so its edges have no one number to fix or to tie", help=advice)
    builder = GraphBuilder()
    builder.kind = "cyclic" if graph.kind == "cyclic" else None
    builder.nodes([name for label in graph.nodes for name in dummies.get(label, [label])])
    builder.edge_list(
        [e for a, mark, b in graph.edges() for e in product(dummies.get(a, [a]), [mark], dummies.get(b, [b]))]
    )
    builder.edge_list([(a, "<->", b) for names in dummies.values() for a, b in combinations(names, 2)])
    return builder.build(MixedGraph).with_details(latent=details.latent, fixed=details.fixed, equal=details.equal)


def _with_positive_loadings(model: Model, values: Array) -> Array:
    """A latent node whose scale is its variance could as well be its own negative."""
    index, table = model.graph.edge_table.adjacency, model.graph.node_table
    for node in table.ids(model.unit_latent).tolist():
        children = index.along(node, ARROW)
        first = (model.first == node) & np.isin(model.second, children[:1])
        turned = np.where((model.first == node) != (model.second == node), -values, values)
        is_allowed = np.array_equal(model.values(model.averaged(turned)), turned) or not model.graph.details.equal
        if (values[first] < 0).any() and is_allowed and (turned == values)[model.slot < 0].all():
            values = turned
    return values


def fit(stated: MixedGraph, source: Source) -> Fit:
    graph = _fittable(stated)
    labels = graph.node_table.named(sets.observed(graph))
    model = _identified(graph) if labels else None
    sample = Sample(graph, labels, source)
    moments = sample.moments()
    moments.require_rows(len(moments.variables) + 1, f"fitting {len(moments.variables):,} variables")
    moments = moments.given_the_last(sum(variable.node in sample.conditioned for variable in moments.variables))
    moments.require_full_rank()
    for at in np.flatnonzero(np.abs(np.log(moments.deviations)) > np.log(_LARGEST_SCALE))[:1].tolist():
        raise GrewriteError(
            f"the values of {code(moments.variables[at].name)} are too extreme to fit", help="rescale them"
        )
    if not model or any(variable.level is not None for variable in moments.variables):
        model = _identified(_with_dummies(graph, moments))
    with np.errstate(all="ignore"):
        free = start(model, moments.covariances)
        free = likelihood.maximum(model, moments.covariances, free) if model.free else free
    return Fit(graph, model, _with_positive_loadings(model, model.values(free)), sample, moments)
