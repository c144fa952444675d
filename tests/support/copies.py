"""Large inputs whose answers are known: made from a small graph, whose answer the plain interpreter gives."""

import random
from itertools import product

from tests.support.reference import fact


def copies(small, count, seed, padding=0):
    """The input so many times side by side, shuffled; and the function that does the same to its answer.

    That is the answer on the copies if every rule's body is connected. `padding` further nodes have no edges, and
    copy a further node of the small input, which must be its last.
    """
    size, edges, sets = small
    own = size - bool(padding)
    ids = random.Random(seed).sample(range(own * count + padding), own * count + padding)

    def nodes_of(nodes):
        copied = {ids[copy * own + node] for node in nodes if node < own for copy in range(count)}
        return copied | set(ids[own * count :] if own in nodes else ())

    def edges_of(found):
        return {fact(ids[c * own + a], mark, ids[c * own + b]) for mark, a, b in found for c in range(count)}

    large = len(ids), [(a, mark, b) for mark, a, b in edges_of({fact(*edge) for edge in edges})], [*map(nodes_of, sets)]
    return large, lambda answer: (nodes_of(answer[0]), edges_of(answer[1]))


def twins(small, count, seed):
    """The input with each node replaced by so many twins, which makes long rows; and the same for an answer.

    That is the answer on the twins if no rule tells two nodes apart, by `!=`, `not` of an edge or a repeated
    variable, and if the small answer is given with its loops.
    """
    size, edges, sets = small
    ids = random.Random(seed).sample(range(size * count), size * count)

    def nodes_of(nodes):
        return {twin for node in nodes for twin in ids[node * count : (node + 1) * count]}

    def edges_of(found):
        return {fact(i, mark, j) for mark, a, b in found for i, j in product(nodes_of([a]), nodes_of([b])) if i != j}

    large = len(ids), [(a, mark, b) for mark, a, b in edges_of({fact(*edge) for edge in edges})], [*map(nodes_of, sets)]
    return large, lambda answer: (nodes_of(answer[0]), edges_of(answer[1]))
