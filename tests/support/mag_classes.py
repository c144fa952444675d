"""Classes of maximal ancestral graphs by brute force. Many graphs on one skeleton are heads[graph, node, other]:
whether the edge between the two has an arrowhead at `node`."""

from itertools import combinations, product

import numpy as np


def orientations(skeleton):
    """Every ancestral graph with these adjacencies."""
    ends = np.argwhere(skeleton)
    choices = np.arange(1 << len(ends))
    heads = np.zeros((len(choices), *skeleton.shape), bool)
    for place, (node, other) in enumerate(ends):
        heads[:, node, other] = choices >> place & 1
    has_line = (skeleton & ~heads & ~heads.swapaxes(1, 2)).any(axis=2)
    heads = heads[~(has_line & heads.any(axis=2)).any(axis=1)]
    leads_to = heads.swapaxes(1, 2) & ~heads
    for middle in range(len(skeleton)):
        leads_to |= leads_to[:, :, [middle]] & leads_to[:, [middle], :]
    return heads[~(leads_to & heads).any(axis=(1, 2))]


def separated(skeleton, heads, a, b, given):
    """No walk has all its colliders in the set, and nothing else there."""
    is_given = np.isin(np.arange(len(skeleton)), given)
    by_head, by_tail = heads[:, :, a] & skeleton[a], ~heads[:, :, a] & skeleton[a]
    while True:
        may_leave_by_head = by_head & is_given | by_tail & ~is_given
        may_leave_by_tail = (by_head | by_tail) & ~is_given
        steps = (skeleton & np.where(heads, may_leave_by_head[:, :, None], may_leave_by_tail[:, :, None])).swapaxes(
            1, 2
        )
        more = by_head | (steps & heads).any(axis=2), by_tail | (steps & ~heads).any(axis=2)
        if np.array_equal(more, (by_head, by_tail)):
            return ~(by_head | by_tail)[:, b]
        by_head, by_tail = more


def questions(skeleton):
    nodes = range(len(skeleton))
    for a, b in combinations(nodes, 2):
        others = [node for node in nodes if node not in (a, b)]
        for chosen in product((False, True), repeat=len(others)) if not skeleton[a, b] else ():
            yield a, b, [node for node, is_in in zip(others, chosen, strict=True) if is_in]


def classes(skeleton):
    """The maximal ancestral graphs on a skeleton, class by class."""
    heads, asked = orientations(skeleton), list(questions(skeleton))
    answers = np.array([np.ones(len(heads), bool), *(separated(skeleton, heads, *each) for each in asked)]).T
    is_maximal = np.ones(len(heads), bool)
    for pair in {each[:2] for each in asked}:
        is_maximal &= answers[:, [1 + n for n, each in enumerate(asked) if each[:2] == pair]].any(axis=1)
    numbers = np.unique(answers[is_maximal], axis=0, return_inverse=True)[1]
    return [heads[is_maximal][numbers == number] for number in np.unique(numbers)]


def class_of(skeleton, member):
    def colliders(heads):
        open_pairs = ~skeleton & ~np.eye(len(skeleton), dtype=bool)
        return heads[:, :, :, None] & heads[:, :, None, :] & open_pairs

    heads = orientations(skeleton)
    heads = heads[(colliders(heads) == colliders(member[None])).all(axis=(1, 2, 3))]
    for question in questions(skeleton):
        heads = heads[separated(skeleton, heads, *question) == separated(skeleton, member[None], *question)]
    return heads


_SPELLINGS = {"-->": "->", "<--": "<-", "---": "--"}


def shared_edges(skeleton, members):
    """With a circle wherever the members differ."""

    def mark(node, other, head):
        return head if members[:, node, other].all() else "o" if members[:, node, other].any() else "-"

    spelt = [(a, f"{mark(a, b, '<')}-{mark(b, a, '>')}", b) for a, b in np.argwhere(np.triu(skeleton)).tolist()]
    return [(a, _SPELLINGS.get(spelling, spelling), b) for a, spelling, b in spelt]
