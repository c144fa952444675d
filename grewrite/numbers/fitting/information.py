"""The expected information in one row of data, and whether it identifies the model."""

from typing import Any

import numpy as np
from scipy import linalg

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, listed
from grewrite.graph.mixed import edge_text
from grewrite.numbers.fitting import cholesky
from grewrite.numbers.fitting.model import Implied, Model, ParameterBlock, impossible_values
from grewrite.numbers.sweeps import TINY, Array

_MATRICES_AT_ONCE = 5
_SINGULAR = 1e-11  # an eigenvalue of the information, scaled to a unit diagonal
_INVOLVED = 1e-5  # a smaller entry of its eigenvector is round-off
_DAMPINGS = (1e-6, 1e-4, 1e-2, 1, 1e2, 1e4, 1e6)  # shares of the diagonal, added in turn to a singular matrix
_MOST_WIDENINGS = 40
_EDGES_NAMED = 12


def information(model: Model, implied: Implied) -> list[Array]:
    """A matrix for the free parameters of each block."""
    vectors = model.vectors(implied)
    weighted = vectors @ implied.concentration
    return [_of_block(model, block, weighted[block.rows] @ vectors[block.rows].T) for block in model.blocks]


def _of_block(model: Model, block: ParameterBlock, products: Array) -> Array:
    """From the inner products of its vectors, which many parameters share."""
    count = len(block.parameters)
    limits.MEMORY.check(8 * _MATRICES_AT_ONCE * count**2, f"fitting {count:,} parameters together would take")
    weights = model.weights[block.parameters]
    with_u, with_v = products.take(block.u, axis=1) * weights, products.take(block.v, axis=1)
    matrix = with_u[block.u] * with_v[block.v]
    matrix += with_u[block.v] * with_v[block.u]
    matrix *= weights[:, None]
    if len(block.slots) == count:
        return matrix
    ties = np.eye(model.free_count)[model.slot[block.parameters]]
    return ties.T @ matrix @ ties


def damped_factor(matrix: Array) -> Array | None:
    """Cholesky's factor, with as much added to the diagonal as that takes."""
    factor = cholesky.factor_of(matrix)
    for damping in _DAMPINGS:
        if factor is not None:
            break
        factor = cholesky.factor_of(matrix + damping * np.diag(matrix.diagonal() + TINY))
    return factor


def _confused(model: Model, matrices: list[Array]) -> list[str]:
    """The parameters that can change together without any change in the covariances."""
    slots: set[int] = set()
    for block, matrix in zip(model.blocks, matrices, strict=True):
        scale = np.sqrt(np.maximum(matrix.diagonal(), TINY))
        scaled = matrix / scale / scale[:, None]
        if cholesky.factor_of(scaled - _SINGULAR * np.eye(len(scale))) is None:
            values, vectors = linalg.eigh(scaled)
            idle = vectors[:, values <= max(values[0], _SINGULAR)]
            slots.update(block.slots[np.abs(idle).max(axis=1) > _INVOLVED].tolist())
    return [edge_text(edge) for edge, slot in zip(model.edges, model.slot.tolist(), strict=True) if slot in slots]


def _at_arbitrary_values(model: Model) -> Implied:
    """They are far from zero, yet the variances stay moderate and Omega has a dominant diagonal."""
    generator, count = np.random.default_rng(0), len(model.edges)
    values = generator.uniform(0.4, 0.9, count) * generator.choice([-1, 1], count)
    responses = model.second[model.arrows]
    values[model.arrows] /= np.sqrt(np.bincount(responses)[responses])
    greatest_degree = np.bincount(np.append(model.first, model.second)).max()
    values[model.dashed] /= 2 * greatest_degree
    values[model.lines] /= 2 * greatest_degree
    values[model.own] = generator.uniform(1, 2, model.size)
    for _ in range(_MOST_WIDENINGS):
        if implied := model.implied(model.nearest_allowed(values)):
            return implied
        values[model.own] *= 4  # to make room for covariances that are fixed
    raise impossible_values()


def require_identified(model: Model) -> None:
    """By the rank of the information at arbitrary values, which is the same at almost all."""
    if model.is_surely_identified or not model.free_count:
        return
    if confused := _confused(model, information(model, _at_arbitrary_values(model))):
        raise GrewriteError(
            f"the model is not identified: no data can tell apart {listed(confused, _EDGES_NAMED)}",
            help="drop one of those edges, give one a value with `fixed`, or tie two with `equal`",
        )


def covariance_of_estimates(model: Model, implied: Implied, rows: int) -> Any:
    """A matrix on the free parameters, which is sparse if there are several blocks."""
    if not model.free_count:
        return np.zeros((0, 0))
    matrices = information(model, implied)
    if confused := _confused(model, matrices):
        raise GrewriteError(
            "these data do not identify the model: "
            f"at the best fit, they cannot tell apart {listed(confused, _EDGES_NAMED)}",
            help="an edge that they depend on is nearly zero, or an estimate grows without bound",
        )
    inverses = []
    for matrix in matrices:
        factor = damped_factor(matrix)
        assert factor is not None  # since nothing is confused
        inverses.append(cholesky.inverse(factor) / rows)
    return inverses[0] if len(inverses) == 1 else _assembled(model, inverses)


def _assembled(model: Model, matrices: list[Array]) -> Any:
    from scipy import sparse

    rows = np.concatenate([block.slots.repeat(len(block.slots)) for block in model.blocks])
    columns = np.concatenate([np.tile(block.slots, len(block.slots)) for block in model.blocks])
    return sparse.csr_array((np.concatenate(matrices, axis=None), (rows, columns)))
