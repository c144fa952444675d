"""Where the search for the maximum begins: at each node's regression on its parents."""

import numpy as np

from grewrite.graph.adjacency import Adjacency
from grewrite.graph.marks import ARROW, BACK
from grewrite.graph.order import sweep_order
from grewrite.graph.pairs import Ids, Mask, mask_of
from grewrite.numbers.fitting.model import FIXED, Implied, Model, impossible_values
from grewrite.numbers.sweeps import Array

_NOISE = 0.3  # added to a stand-in for a latent node, as a share of its variance
_ATTEMPTS = 60
_GENTLE_ATTEMPTS = 2  # these shrink the covariances, and leave the variances alone


def _indicators(index: Adjacency, node: int, is_observed: Mask) -> Ids:
    """Of a latent node: its observed children if there are several, or else all its children, or its neighbours."""
    children = index.along(node, ARROW)
    measured = children[is_observed[children]]
    if len(measured) > 1:
        return measured
    return children if len(children) else index.around(node)


def _with_stand_ins(model: Model, sample: Array) -> Array:
    """A covariance matrix of all nodes, where a latent one is the standardised sum of its indicators."""
    index = model.graph.edge_table.adjacency
    _, places = sweep_order(index)
    is_observed = mask_of(model.observed, model.size)
    latent = np.flatnonzero(~is_observed)
    deviations = np.sqrt(sample.diagonal())
    weights = np.zeros((model.size, len(sample)))
    weights[model.observed, np.arange(len(sample))] = 1 / deviations
    for node in latent[np.argsort(-places[latent])].tolist():  # children first
        chosen = weights[_indicators(index, node, is_observed)]
        if chosen.any():
            signs = np.where(chosen @ sample @ chosen[0] < 0, -1, 1)  # so that each agrees with the first
            total = signs @ chosen
            weights[node] = total / np.sqrt(total @ sample @ total)
    weights[model.observed] *= deviations[:, None]
    everything = weights @ sample @ weights.T
    everything[latent, latent] += _NOISE
    return everything


def _regressions(model: Model, everything: Array) -> Array:
    """Each node on its parents, and the residuals' variances."""
    index = model.graph.edge_table.adjacency
    slopes = np.zeros_like(everything)
    for node in np.unique(model.second[model.arrows]).tolist():
        parents = index.along(node, BACK)
        if len(parents) == 1:
            slopes[node, parents] = everything[parents, node] / everything[parents, parents]
        else:
            slopes[node, parents] = np.linalg.solve(everything[parents[:, None], parents], everything[parents, node])
    values = np.zeros(len(model.edges))
    values[model.arrows] = slopes[model.second[model.arrows], model.first[model.arrows]]
    values[model.own] = everything.diagonal() - (slopes * everything).sum(axis=1)
    return values


def _scales(model: Model, values: Array) -> Array:
    """By which each latent node must be multiplied, for its fixed loading or variance to hold."""
    _, places = sweep_order(model.graph.edge_table.adjacency)
    scales = np.ones(model.size)
    is_settled = mask_of(model.observed, model.size)
    fixed = np.flatnonzero((model.slot == FIXED) & (model.fixed != 0) & (np.abs(values) > 0))
    for at in fixed[np.argsort(-places[model.first[fixed]], kind="stable")].tolist():  # children first
        source, target = model.first[at], model.second[at]
        if is_settled[source]:
            continue
        # Only arrows and variances have values yet.
        ratio = values[at] / model.fixed[at]
        scales[source] = abs(ratio) ** -0.5 if source == target else ratio * scales[target]
        is_settled[source] = True
    return scales


def _covariances(model: Model) -> Array:
    """Among the parameters, those of the dashed edges."""
    return model.dashed[model.first[model.dashed] != model.second[model.dashed]]


def guess(model: Model, sample: Array) -> Array:
    """A value for each parameter, whatever the model fixes or ties. For a plain DAG, these are the best."""
    everything = _with_stand_ins(model, sample) if model.has_latent else sample
    values = _regressions(model, everything)
    if model.has_latent:
        scales = _scales(model, values)
        everything = everything * np.outer(scales, scales)
        values[model.arrows] *= scales[model.second[model.arrows]] / scales[model.first[model.arrows]]
        values[model.own] *= scales**2
    if len(between := _covariances(model)):
        triangular = model.triangular(values)
        residuals = triangular @ everything @ triangular.T
        values[between] = residuals[model.first[between], model.second[between]]
    own = values[model.own]
    own[model.on_lines] = 1 / own[model.on_lines]  # these are concentrations
    return values


def feasible(model: Model, guessed: Array) -> Implied:
    """Near the guess, values that the model allows and that imply a covariance matrix."""
    values = guessed.copy()
    for attempt in range(_ATTEMPTS):
        if implied := model.implied(model.nearest_allowed(values)):
            return implied
        values[_covariances(model)] /= 2
        if attempt >= _GENTLE_ATTEMPTS:
            values[model.own] *= 2
    raise impossible_values()
