"""The graphs that are timed. Nodes are 0 to n - 1, numbered in a random order."""

import numpy as np

import grewrite as gw


def random_dag(n, rng):
    """2n arrows between uniform pairs."""
    pairs = np.sort(rng.integers(n, size=(2 * n, 2)), axis=1)
    return pairs[pairs[:, 0] != pairs[:, 1]]


def crowded(n, rng):
    """20n arrows between uniform pairs."""
    return np.concatenate([random_dag(n, rng) for _ in range(10)])


def deep(n, rng):
    """Two parents among the 20 nodes before."""
    children = np.arange(1, n).repeat(2)
    return np.stack((np.maximum(0, children - rng.integers(1, 21, len(children))), children), axis=1)


def families(n, rng):
    """Separate groups of 40, in which each node has two parents among the earlier ones."""
    children = np.flatnonzero(np.arange(n) % 40).repeat(2)
    return np.stack((children - rng.integers(1, children % 40 + 1), children), axis=1)


def skewed(n, rng):
    """Three parents, most often among the very first nodes."""
    children = np.arange(1, n).repeat(3)
    return np.stack(((children * rng.random(len(children)) ** 3).astype(int), children), axis=1)


def chain(n, rng):
    return np.stack((np.arange(n - 1), np.arange(1, n)), axis=1)


def hub(n, rng):
    return np.stack((np.zeros(n - 1, int), np.arange(1, n)), axis=1)


def layers(n, rng):
    """Layers of 20, each node a parent of half of the next layer."""
    pairs = np.stack((np.arange(n).repeat(20), np.tile(np.arange(20), n)), axis=1)
    pairs[:, 1] += (pairs[:, 0] // 20 + 1) * 20
    return pairs[(pairs[:, 1] < n) & (rng.random(len(pairs)) < 0.5)]


def lattice(n, rng):
    """Ten time series, each depending on its own past and on its neighbour's."""
    nodes = np.arange(max(0, n - 10))
    pairs = np.stack((nodes.repeat(2), np.stack((nodes + 10, nodes // 10 * 10 + 10 + (nodes + 1) % 10), 1).ravel()), 1)
    return pairs[pairs[:, 1] < n]


class Model:
    """A DAG with a split of its nodes: by default, a tenth each in C and M."""

    def __init__(self, n, shape=random_dag, conditioned=0.1, marginalised=0.1, seed=1):
        self.n, self.rng = n, np.random.default_rng(seed)
        self.order = self.rng.permutation(n)
        self.arrows = self.order[np.unique(shape(n, self.rng), axis=0)]
        self.edges = list(map(tuple, self.arrows.tolist()))
        self.graph = gw.Graph.from_edges(self.edges, nodes=range(n))
        cuts = np.cumsum([int(conditioned * n), int(marginalised * n)])
        self.C, self.M, self.S = (np.sort(part).tolist() for part in np.split(self.rng.permutation(n), cuts))

    def pairs(self, count):
        return [self.rng.choice(self.S, 2, replace=False).tolist() for _ in range(count)]

    def questions(self, count, most_given=10):
        picks = (self.rng.choice(self.n, 2 + self.rng.integers(most_given + 1), replace=False) for _ in range(count))
        return [(a, b, given) for a, b, *given in (pick.tolist() for pick in picks)]
