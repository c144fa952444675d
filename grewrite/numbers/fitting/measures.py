"""How well a model fits, by the measures that lavaan reports."""

import math
from typing import NamedTuple

import numpy as np
from scipy import special

from grewrite.graph.marks import ARROW, BACK, DASHED
from grewrite.numbers.fitting.likelihood import discrepancy
from grewrite.numbers.fitting.model import Implied, Model
from grewrite.numbers.moments import Moments
from grewrite.numbers.sweeps import Array

_PERFECT = 1e-13  # a discrepancy this close to the saturated model's differs by round-off


class Measures(NamedTuple):
    deviance: float
    df: int
    p: float | None  # None for a saturated model
    aic: float
    bic: float
    cfi: float
    rmsea: float


def of_fit(model: Model, implied: Implied, moments: Moments) -> Measures:
    rows, size = moments.rows, len(model.observed)
    association = _association(moments.correlations)
    fitted = discrepancy(implied, moments.covariances)
    saturated = float(np.log(moments.deviations).sum()) + (size - association) / 2
    deviance = 2 * rows * (fitted - saturated) if fitted - saturated > _PERFECT else 0.0
    df = math.comb(size + 1, 2) - model.free_count
    excess = max(deviance - df, 0.0)

    covariates = _covariates(model)
    baseline_deviance = rows * (association - _association(moments.correlations[np.ix_(covariates, covariates)]))
    baseline_df = math.comb(size, 2) - math.comb(len(covariates), 2)

    misfit = rows * (2 * fitted + size * math.log(2 * math.pi))  # minus twice the log-likelihood
    return Measures(
        deviance,
        df,
        p=float(special.chdtrc(df, deviance)) if df else None,
        aic=misfit + 2 * model.free_count,
        bic=misfit + math.log(rows) * model.free_count,
        cfi=1 - excess / max(baseline_deviance - baseline_df, excess) if excess else 1.0,
        rmsea=(excess / df / rows) ** 0.5 if df else 0.0,
    )


def _association(correlations: Array) -> float:
    """The deviance, for one row, of the model in which those variables are all independent."""
    return -float(np.linalg.slogdet(correlations).logabsdet)


def _covariates(model: Model) -> list[int]:
    """Among the observed nodes, those whose covariances the baseline of the CFI leaves free."""
    index, observed = model.graph.edge_table.adjacency, model.observed.tolist()
    causes = {node for node in observed if len(index.along(node, ARROW)) and not len(index.along(node, BACK))}
    return [
        at
        for at, node in enumerate(observed)
        if node in causes and causes.issuperset(index.along(node, DASHED).tolist())
    ]
