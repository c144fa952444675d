"""Linear systems in exact arithmetic, by the textbook formulas."""

import random
from fractions import Fraction

import numpy as np

import grewrite as gw
from grewrite.testing import dags, mixed_graphs, models_with_splits

ADMGS = models_with_splits(dags(2, 7) | mixed_graphs(2, 6, lines=False))


def generic(graph, seed=0):
    """The graph with arbitrary numbers, whose residual covariance matrix is diagonally dominant."""
    generator = random.Random(seed)
    scale = {"->": 1, "<->": 1 / 16}
    numbers = {
        edge: scale[edge[1]] * generator.choice([-1, 1]) * generator.randint(2**15, 2**16) / 2**16
        for edge in graph.edges()
    }
    variances = {node: generator.randint(2**16, 2**17) / 2**16 for node in graph.nodes}
    return gw.Graph.from_edges(numbers, graph.nodes, variances=variances)


def exact(matrix):
    return np.frompyfunc(Fraction, 1, 1)(np.array(matrix, object))


def inverse(matrix):
    """Row reduction of [M | I], with row exchanges."""
    size = len(matrix)
    rows = np.hstack((matrix, exact(np.eye(size, dtype=int))))
    for k in range(size):
        pivot = k + next(n for n, value in enumerate(rows[k:, k]) if value)
        rows[[k, pivot]] = rows[[pivot, k]]
        rows[k] /= rows[k, k]
        for other in set(range(size)) - {k}:
            rows[other] -= rows[k] * rows[other, k]
    return rows[:, size:]


def matrices(model):
    """A, and the covariance matrix."""
    index = model.node_table.index
    A = exact(np.eye(len(index), dtype=int))
    residuals = exact(np.diag([model.details.variances.get(node, 1) for node in model.nodes]))
    for (a, mark, b), value in model.details.coefficients.items():
        if mark == "->":
            A[index[b], index[a]] = -Fraction(value)
        else:
            residuals[index[a], index[b]] = residuals[index[b], index[a]] = Fraction(value)
    return A, inverse(A) @ residuals @ inverse(A).T


def positions(graph, *sets):
    return [[graph.nodes.index(node) for node in nodes] for nodes in sets]
