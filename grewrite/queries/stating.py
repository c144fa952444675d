"""A kind that someone states for a graph is kept where it is true, and never believed where it is false."""

from collections.abc import Callable, Sequence

import numpy as np

from grewrite.base.errors import GrewriteError, GrewriteWarning, code
from grewrite.graph.builder import AnyGraph
from grewrite.graph.cycles import cycle_error
from grewrite.graph.kinds import UNSTATED, kind_named, require_known, require_letters
from grewrite.graph.marks import is_symmetric
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.order import directed_cycle
from grewrite.queries.offences import Offence, offence


def require_acyclic(graph: MixedGraph) -> None:
    if kind_named(graph.kind).cycles and (cycle := directed_cycle(graph.edge_table)):
        raise cycle_error([graph.nodes[node] for node in cycle])


def _weaker(kind: str, found: Offence) -> str | None:
    row = kind_named(kind)
    return row.weaker if (found.test,) == row.shapes[-1:] else None


def _demoted(graph: AnyGraph, claimed: str, kind: str) -> AnyGraph:
    """Its arrows are no more causes than they were claimed to be."""
    gains_causes = kind_named(kind).causal and not kind_named(claimed).causal
    source = graph.details.source or (claimed if gains_causes else None)
    return graph.with_details(kind=kind, source=source, blocks=())


def claimed(graph: AnyGraph, kinds: Sequence[str]) -> AnyGraph:
    """As the first of the kinds that is true of it; or else as a weaker one, or as `derived`."""
    for kind in kinds:
        if not (found := offence(graph, kind)):
            return graph.with_details(kind=kind)
    assert found
    return _demoted(graph, kind, _weaker(kind, found) or "derived")


def _has_true_blocks(graph: MixedGraph) -> bool:
    """Arrows lead to later blocks, and other edges stay within one."""
    block = np.zeros(len(graph.nodes), np.int32)
    for number, labels in enumerate(graph.details.blocks):
        block[graph.node_table.ids(labels)] = number
    return all(
        (block[first] == block[second] if is_symmetric(letter) else block[first] < block[second]).all()
        for letter, first, second in graph.edge_table.chunks()
    )


def checked(graph: AnyGraph, warn: Callable[[GrewriteWarning], None] | None = None) -> AnyGraph:
    """A graph that was just built, with the kind that it states put to the test.

    One that only lacks the last touch gets the weaker kind. Any other is an error; or with `warn`, as for a file
    that must still open, it is `derived`.
    """
    if graph.details.blocks and not _has_true_blocks(graph):
        graph = graph.with_details(blocks=())
    kind = graph.details.kind
    if not kind or not (found := offence(graph, kind, known=kind_named(kind)._replace(shapes=()))):
        return graph
    complaint = f"this is not {kind_named(kind).with_article}: {found.text}"
    weaker = _weaker(kind, found)
    if not weaker and not warn:
        raise GrewriteError(complaint)
    if warn:
        warn(GrewriteWarning(complaint, help=f"it is read as of kind {code(weaker or 'derived')}"))
    return _demoted(graph, kind, weaker or "derived")


def as_kind(graph: AnyGraph, kind: str) -> AnyGraph:
    """The user vouches for what no test can tell, such as that the arrows are causes."""
    require_known(kind)
    require_letters(kind, graph.edge_table)
    if not kind_named(kind).cycles:
        require_acyclic(graph)
    return checked(graph.with_details(kind=None if kind in UNSTATED else kind, source=None))
