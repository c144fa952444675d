"""`fit`: from a model and its data to the estimates of greatest Gaussian likelihood."""

import numpy as np

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.graph.marks import ARROW
from grewrite.graph.mixed import MixedGraph
from grewrite.numbers.fitting import likelihood, starting
from grewrite.numbers.fitting.dummies import with_dummies
from grewrite.numbers.fitting.information import require_identified
from grewrite.numbers.fitting.model import Implied, Model
from grewrite.numbers.fitting.report import Fit
from grewrite.numbers.moments import Moments
from grewrite.numbers.sample import Sample, Source, observed_labels, read_sample
from grewrite.numbers.sweeps import Array
from grewrite.queries import reading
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
        require_identified(model)
        graph.memo["fitting model"] = model
    return graph.memo["fitting model"]


def _checked_moments(sample: Sample) -> Moments:
    """Of the model's own variables, given what it is conditional on."""
    moments = sample.moments()
    count = len(moments.variables)
    moments.require_rows(count + 1, f"fitting {count:,} variables")
    moments = moments.given_the_last(sum(variable.node in sample.conditioned for variable in moments.variables))
    moments.require_full_rank()
    is_extreme = np.abs(np.log(moments.deviations)) > np.log(_LARGEST_SCALE)
    if is_extreme.any():
        name = moments.variables[is_extreme.argmax()].name
        raise GrewriteError(f"the values of {code(name)} are too extreme to fit", help="rescale them")
    return moments


def _best(model: Model, covariances: Array) -> Implied:
    guessed = starting.guess(model, covariances)
    if model.is_plain_dag and (implied := model.implied(guessed)):
        return implied
    start = starting.feasible(model, guessed)
    return likelihood.maximum(model, covariances, start) if model.free_count else start


def _with_positive_loadings(model: Model, implied: Implied) -> Implied:
    """A latent node whose scale is its variance could as well be its own negative."""
    graph = model.graph
    for node in graph.node_table.ids(model.unit_latent).tolist():
        first_child = graph.edge_table.adjacency.along(node, ARROW)[:1]
        is_first_loading = (model.first == node) & np.isin(model.second, first_child)
        if (implied.values[is_first_loading] < 0).any():
            changes_sign = (model.first == node) != (model.second == node)
            turned = np.where(changes_sign, -implied.values, implied.values)
            allowed = model.values(model.free(turned))
            if np.array_equal(turned, allowed):
                implied = model.implied(allowed) or implied
    return implied


def fit(stated: MixedGraph, source: Source) -> Fit:
    graph = _fittable(stated)
    labels = observed_labels(graph)
    model = _identified(graph)  # before the data are read, since no data could mend it
    sample = read_sample(graph, labels, source)
    moments = _checked_moments(sample)
    if any(variable.is_dummy for variable in moments.variables):
        model = _identified(with_dummies(graph, moments.variables))
    with np.errstate(all="ignore"):
        best = _best(model, moments.covariances)
    return Fit(graph, model, _with_positive_loadings(model, best), sample, moments)
