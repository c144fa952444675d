"""Where the search for the maximum begins. For a DAG with every node observed, it is there already."""

import numpy as np

from grewrite.base.errors import GrewriteError
from grewrite.graph.marks import ARROW, BACK, DASHED, LINE
from grewrite.graph.order import sweep_order
from grewrite.numbers.fitting.model import Model
from grewrite.numbers.sweeps import Array

_NOISE = 0.3  # added to a stand-in for a latent node, as a share of its variance
_ATTEMPTS = 60


def _with_stand_ins(model: Model, sample: Array) -> Array:
    """A covariance matrix of all nodes, where a latent one is the standardised sum of its children."""
    if len(model.observed) == model.size:
        return sample
    index, deviations = model.graph.edge_table.adjacency, np.sqrt(sample.diagonal())
    weights = np.zeros((model.size, len(sample)))
    weights[model.observed, np.arange(len(sample))] = 1 / deviations
    latent = np.flatnonzero(~weights.any(axis=1))
    for node in latent[np.argsort(-sweep_order(index)[1][latent])].tolist():
        children = index.along(node, ARROW)
        measured = children[~np.isin(children, latent)]
        chosen = weights[measured if len(measured) > 1 else children if len(children) else index.around(node)]
        if chosen.any():
            total = np.where(chosen @ sample @ chosen[0] < 0, -1, 1) @ chosen
            weights[node] = total / np.sqrt(total @ sample @ total)
    weights[model.observed] *= deviations[:, None]
    everything = weights @ sample @ weights.T
    everything[latent, latent] += _NOISE
    return everything


def _regressions(model: Model, everything: Array) -> Array:
    """Each node on its parents, and the residuals' variances."""
    index, slopes = model.graph.edge_table.adjacency, np.zeros_like(everything)
    for node in np.unique(model.second[model.arrows]).tolist():
        parents = index.along(node, BACK)
        if len(parents) == 1:
            slopes[node, parents] = everything[parents, node] / everything[parents, parents]
        else:
            slopes[node, parents] = np.linalg.solve(everything[parents[:, None], parents], everything[parents, node])
    values = np.zeros(len(model.edges))
    values[model.arrows] = slopes[model.second[model.arrows], model.first[model.arrows]]
    values[-model.size :] = everything.diagonal() - (slopes * everything).sum(axis=1)
    return values


def _scales(model: Model, values: Array) -> Array:
    """By which each latent node must be multiplied, for its fixed loading or variance to hold."""
    scales, is_settled = np.ones(model.size), np.isin(np.arange(model.size), model.observed)
    fixed = np.flatnonzero((model.slot < 0) & (model.fixed != 0))
    places = sweep_order(model.graph.edge_table.adjacency)[1]
    for at in fixed[np.argsort(-places[model.first[fixed]], kind="stable")].tolist():
        source, target = model.first[at], model.second[at]
        if not is_settled[source] and abs(values[at]) > 0:
            if model.edges[at][1] == "->":
                scales[source], is_settled[source] = values[at] * scales[target] / model.fixed[at], True
            elif source == target:
                scales[source], is_settled[source] = abs(model.fixed[at] / values[at]) ** 0.5, True
    return scales


def start(model: Model, sample: Array) -> Array:
    everything = _with_stand_ins(model, sample)
    values = _regressions(model, everything)
    if len(model.observed) < model.size:
        scales = _scales(model, values)
        everything = everything * np.outer(scales, scales)
        values[model.arrows] *= scales[model.second[model.arrows]] / scales[model.first[model.arrows]]
        values[-model.size :] *= scales**2
    between = model.dashed[model.first[model.dashed] != model.second[model.dashed]]
    if model.graph.edge_table.has(DASHED):
        triangular = model.triangular(values)
        values[between] = (triangular @ everything @ triangular.T)[model.first[between], model.second[between]]
    if model.graph.edge_table.has(LINE):
        own = len(model.edges) - model.size + model.on_lines
        values[own] = 1 / values[own]
    for attempt in range(_ATTEMPTS):
        if model.implied(model.values(free := model.averaged(values))):
            return free
        values[between] /= 2
        values[-model.size :] *= 1 if attempt < 2 else 2
    raise GrewriteError("no covariance matrix has the values that the model fixes")
