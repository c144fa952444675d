"""Causal models on binary nodes, by enumeration. A table has an axis for each node, of length 1 where it is constant."""

import random
from itertools import combinations

import numpy as np

import grewrite as gw


def random_admg(generator: random.Random, size, arrows=0.45, dashed=0.2):
    pairs = list(combinations([f"v{n}" for n in range(size)], 2))
    edges = [
        (a, mark, b)
        for mark, share in (("->", arrows), ("<->", dashed))
        for a, b in pairs
        if generator.random() < share
    ]
    return gw.Graph.from_edges(edges, generator.sample([f"v{n}" for n in range(size)], size))


class BinaryModel:
    """Each dashed edge is a hidden binary cause."""

    def __init__(self, graph, seed=0):
        generator = np.random.default_rng(seed)
        hidden = [edge for edge in graph.edges() if edge[1] == "<->"]
        self.nodes, every = list(graph.nodes), [*graph.nodes, *hidden]
        self._tables = {}
        for axis, node in enumerate(every):
            parents = {a for a, mark, b in graph.edges() if (mark, b) == ("->", node)}
            parents |= {edge for edge in hidden if node in edge[::2]}
            weights = generator.uniform(0.1, 1, [2 if other == node or other in parents else 1 for other in every])
            self._tables[node] = weights / weights.sum(axis, keepdims=True)
        self.observed = self.after_setting([])

    def after_setting(self, X):
        """The distribution of the other nodes, for each value of X."""
        joint = np.ones([2] * len(self._tables))
        for node in self._tables.keys() - set(X):
            joint = joint * self._tables[node]
        return joint.sum(tuple(range(len(self.nodes), joint.ndim)))

    def summed(self, table, nodes):
        axes = tuple(map(self.nodes.index, nodes))
        shape = [2 if axis in axes else length for axis, length in enumerate(table.shape)]
        return np.broadcast_to(table, shape).sum(axes, keepdims=True)

    def conditional(self, table, of, given, set_nodes=()):
        joint = self.summed(table, set(self.nodes) - {*of, *given, *set_nodes})
        return joint / self.summed(joint, of)

    def effect(self, X, Y, Z=()):
        return self.conditional(self.after_setting(X), Y, Z, X)

    def value(self, formula):
        if "p" in formula:
            return self.conditional(self.observed, formula["p"], formula["given"])
        if "sum" in formula:
            return self.summed(self.value(formula["of"]), formula["sum"])
        if "ratio" in formula:
            return np.divide(*map(self.value, formula["ratio"]))
        result = 1
        for factor in formula["product"]:
            result = result * self.value(factor)
        return result
