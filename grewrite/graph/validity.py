"""What every graph must be like, whoever built it."""

from collections.abc import Iterable

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.graph.cycles import cycle_error, loop_error
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import kind_named, require_letters
from grewrite.graph.marks import ARROW
from grewrite.graph.nodes import Label, Nodes
from grewrite.graph.order import directed_cycle

_ONE_TYPE = ({str}, {int})


def checked_labels(index: dict[Label, int]) -> Iterable[Label]:
    """With numpy's numbers and strings as Python's."""
    if "" in index:
        raise GrewriteError("a node's name cannot be empty")
    if set(map(type, index)) in _ONE_TYPE:
        return index
    labels = [label.item() if isinstance(label, np.generic) else label for label in index]
    for label in labels:
        if isinstance(label, bool) or not isinstance(label, str | int):
            raise GrewriteError(f"a node is a string or an integer, not {code(repr(label))}")
        if isinstance(label, int) and str(label) in index:
            raise GrewriteError(f"the nodes {label} and {str(label)!r} would have the same name")
    return labels


def check_edges(edges: Edges, nodes: Nodes, kind: str | None) -> None:
    """No loops, no edges that a stated kind lacks, and no directed cycle unless it allows them."""
    may_cycle = kind and kind_named(kind).cycles
    for letter in edges.letters:
        if may_cycle or letter != ARROW:  # or it is found as a cycle
            first, second = edges.of(letter).ends().reshape(-1, 2).T
            if len(loops := first[first == second]):
                raise loop_error(nodes.labels[loops.min()], letter)
    if kind:
        require_letters(kind, edges)
    if not may_cycle and (cycle := directed_cycle(edges)):
        raise cycle_error([nodes.labels[node] for node in cycle])
