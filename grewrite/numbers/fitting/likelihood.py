"""The Gaussian likelihood of one row: its information, whether that identifies the model, and its maximum."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import linalg

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.mixed import edge_text
from grewrite.numbers.fitting.model import Implied, Model, positive_inverse
from grewrite.numbers.sweeps import Array

MOST_ITERATIONS = 500
_CONVERGED = 1e-19  # of the gain that a full step promises
_ROUND_OFF = 1e-12  # a gain under this cannot be seen in the discrepancy
_NEAR = 1e-3  # from here on, the gradients say more about the curvature than a new information matrix would
_REMEMBERED = 12  # steps
_SINGULAR = 1e-11  # an eigenvalue of the information, scaled to a unit diagonal
_MOST_HALVINGS = 40


def information(model: Model, implied: Implied) -> list[Array]:
    """The expected information on the free parameters of each block."""
    u, v = model.directions(implied)
    weighted_u, weighted_v, found = u @ implied.concentration, v @ implied.concentration, []
    for block in model.blocks:
        limits.MEMORY.check(40 * len(block) ** 2, f"fitting {len(block):,} parameters together would take")
        mixed = weighted_u[block] @ v[block].T
        matrix = (weighted_u[block] @ u[block].T) * (weighted_v[block] @ v[block].T) + mixed * mixed.T
        if model.free < len(model.varying):
            ties = np.eye(model.free)[model.slot[block]]
            matrix = ties.T @ matrix @ ties
        found.append(matrix)
    return found


def _assembled(model: Model, inverses: Sequence[Array]) -> Any:
    """One matrix on all free parameters, which is sparse if there are several blocks."""
    if len(inverses) == 1:
        return inverses[0]
    from scipy import sparse

    order = np.argsort(model.slot[np.concatenate(model.blocks)])
    return sparse.csr_array(sparse.block_diag(list(map(sparse.coo_array, inverses))))[order][:, order]


def _damped_inverse(matrix: Array) -> Array:
    damping = 0.0
    while not (inverted := positive_inverse(matrix + damping * np.diag(matrix.diagonal() + 1e-300))):
        damping = max(1e-6, 100 * damping)
        if damping > 1e6:
            raise _no_convergence("its estimates grow without bound")
    return inverted[0]


def _confused(model: Model, matrices: Sequence[Array]) -> list[str]:
    """The parameters that can change together without any change in the covariances."""
    slots: list[int] = []
    for block, matrix in zip(model.blocks, matrices, strict=True):
        scale = np.sqrt(np.maximum(matrix.diagonal(), 1e-300))
        scaled = matrix / np.outer(scale, scale)
        if not positive_inverse(scaled - _SINGULAR * np.eye(len(scale))):
            values, vectors = linalg.eigh(scaled)
            idle = vectors[:, values <= max(values[0], _SINGULAR)]
            slots += np.unique(model.slot[block])[np.abs(idle).max(axis=1) > 1e-5].tolist()
    return [edge_text(model.edges[at]) for at in np.flatnonzero(np.isin(model.slot, slots)).tolist()] if slots else []


def require_identified(model: Model) -> None:
    """By the rank of the information at arbitrary values, which is the same at almost all."""
    if model.is_bow_free_and_observed or not model.free:
        return
    generator, count = np.random.default_rng(0), len(model.edges)
    values = generator.uniform(0.4, 0.9, count) * generator.choice([-1, 1], count)
    values[model.arrows] /= np.sqrt(np.bincount(model.second[model.arrows])[model.second[model.arrows]])
    values[model.dashed] /= 2 * np.bincount(np.append(model.first, model.second)).max()
    values[model.lines] /= 2 * np.bincount(np.append(model.first, model.second)).max()
    values[-model.size :] = generator.uniform(1, 2, model.size)
    for _ in range(_MOST_HALVINGS):
        if implied := model.implied(model.values(model.averaged(values))):
            break
        values[-model.size :] *= 4  # to make room for covariances that are fixed
    else:
        raise GrewriteError("no covariance matrix has the values that the model fixes")
    if confused := _confused(model, information(model, implied)):
        raise GrewriteError(
            f"the model is not identified: no data can tell apart {listed(confused, 12)}",
            help="drop one of those edges, give one a value with `fixed`, or tie two with `equal`",
        )


def covariance_of_estimates(model: Model, implied: Implied, rows: int) -> Any:
    matrices = information(model, implied)
    if confused := _confused(model, matrices):
        raise GrewriteError(
            f"these data do not identify the model: at the best fit, they cannot tell apart {listed(confused, 12)}",
            help="an edge that they depend on is nearly zero, or an estimate grows without bound",
        )
    return _assembled(model, list(map(_damped_inverse, matrices))) / rows


def discrepancy(implied: Implied, sample: Array) -> float:
    """Minus the log-likelihood of a row, but for a constant."""
    return (implied.log_determinant + float(np.vdot(implied.concentration, sample))) / 2


def _score(model: Model, implied: Implied, sample: Array) -> Array:
    (u, v), inverse = model.directions(implied), implied.concentration
    each = np.einsum("ij,ij->i", u @ (inverse @ sample @ inverse - inverse), v)
    return np.bincount(model.slot[model.varying], each[model.varying], model.free)


def _step(score: Array, inverse: Any, history: Sequence[tuple[Array, Array, float]]) -> Array:
    """Fisher's scoring step, bent by the last steps and the changes that they made to the score (L-BFGS)."""
    weights = []
    for step, change, curvature in reversed(history):
        weights.append(step @ score / curvature)
        score = score - weights[-1] * change
    direction = inverse @ score
    for step, change, curvature in history:
        direction += (weights.pop() - change @ direction / curvature) * step
    return direction


def _no_convergence(reason: str) -> GrewriteError:
    advice = "the data may be nearly collinear or far from the model, or a latent node may have too few indicators"
    return GrewriteError(f"the fit did not converge: {reason}", help=advice)


def maximum(model: Model, sample: Array, free: Array) -> Array:
    """From free parameters that imply a covariance matrix, to those of greatest likelihood."""
    implied = model.implied(model.values(free))
    assert implied
    value, score = discrepancy(implied, sample), _score(model, implied, sample)
    history: list[tuple[Array, Array, float]] = []
    for _ in range(MOST_ITERATIONS):
        if not history:
            inverse = _assembled(model, list(map(_damped_inverse, information(model, implied))))
        step = _step(score, inverse, history[-_REMEMBERED:])
        if (promise := score @ step) < _CONVERGED:
            return free
        for halvings in range(_MOST_HALVINGS):  # noqa: B007
            tried = model.implied(model.values(free + step))
            if tried and discrepancy(tried, sample) <= value + _ROUND_OFF * (1 + abs(value)):
                break
            step /= 2
        else:
            if promise < _ROUND_OFF:
                return free
            raise _no_convergence("no step improves it")
        earlier, implied, free = score, tried, free + step
        gain, value, score = (
            value - discrepancy(implied, sample),
            discrepancy(implied, sample),
            _score(model, implied, sample),
        )
        if promise < _ROUND_OFF**1.25 and gain <= 0 and len(history) > _REMEMBERED:  # round-off is all that is left
            return free
        curvature = step @ (earlier - score)
        is_near = promise < _NEAR and not halvings and curvature > 0 and len(history) < 2 * _REMEMBERED
        history = [*history, (step, earlier - score, curvature)] if is_near else []
    worst = model.edges[int(np.flatnonzero(model.slot == np.argmax(np.abs(step) / (np.abs(free) + 1e-300)))[0])]
    raise _no_convergence(f"after {MOST_ITERATIONS:,} iterations, `{edge_text(worst)}` is still moving")
