"""Positive definite matrices, by LAPACK itself: on a small model, SciPy's checks would take longer than the work."""

import math

import numpy as np
from scipy.linalg import lapack

from grewrite.numbers.sweeps import Array


def factor_of(matrix: Array) -> Array | None:
    """The lower triangular L of L L'. None unless the matrix is positive definite."""
    factor, has_failed = lapack.dpotrf(matrix, lower=True)
    return None if has_failed or not math.isfinite(factor.trace()) else factor


def solve(factor: Array, vector: Array) -> Array:
    return lapack.dpotrs(factor, vector, lower=True)[0]


def inverse(factor: Array) -> Array:
    half = lapack.dtrtri(factor, lower=True)[0]
    return half.T @ half


def log_determinant(factor: Array) -> float:
    return 2 * float(np.log(factor.diagonal()).sum())
