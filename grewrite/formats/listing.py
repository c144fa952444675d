"""Edges as text, in bulk: what every writer of a large graph needs."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from grewrite.graph.marks import SPELLING
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label


def spelled_in(pattern: str) -> Callable[[int], str]:
    """For `edge_lines`: the pattern with a letter's spelling in place of its `~`."""
    return lambda letter: pattern.replace("~", SPELLING[letter])


def edge_lines(
    graph: MixedGraph,
    names: Sequence[str],
    pattern: Callable[[int], str],
    numbered: Callable[[str, int, str, float], str] | None = None,
) -> Iterator[str]:
    """Many edges to a piece. Each letter has a pattern such as "{} -> {}\\n".

    `numbered(a, letter, b, coefficient)` writes the edges that have a coefficient.
    """
    coefficients, labels = graph.details.coefficients, graph.nodes
    name_of = np.array(names, object)
    halves: dict[int, tuple[np.ndarray, np.ndarray]] = {}  # by letter: each node's text as a first end, and a second
    for letter, first, second in graph.edge_table.chunks():
        if letter not in halves:
            before, between, after = pattern(letter).split("{}")
            halves[letter] = before + name_of + between, name_of + after
        as_first, as_second = halves[letter]
        parts = np.stack((as_first[first], as_second[second]), axis=1)
        if numbered and coefficients:
            for row, (a, b) in enumerate(zip(first.tolist(), second.tolist(), strict=True)):
                if value := coefficients.get((labels[a], SPELLING[letter], labels[b])):
                    parts[row] = numbered(names[a], letter, names[b], value), ""
        yield "".join(parts.reshape(-1).tolist())


def isolated(graph: MixedGraph) -> list[int]:
    alone = np.ones(len(graph.node_table), np.bool_)
    for _, first, second in graph.edge_table.chunks():
        alone[first] = alone[second] = False
    return alone.nonzero()[0].tolist()


def roles_by_node(graph: MixedGraph) -> dict[Label, list[str]]:
    found: dict[Label, list[str]] = {}
    for role, labels in graph.roles.items():
        for label in labels:
            found.setdefault(label, []).append(role)
    return found
