"""Whether one node is an ancestor of another, for many pairs."""

import numpy as np

from grewrite.engine.run import search
from grewrite.graph.batches import SetBatch
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.queries.library import builtin

_QUESTIONS_AT_A_TIME = 1024


def first_pair(graph: MixedGraph, firsts: Ids, seconds: Ids, related: bool) -> int | None:
    """The position of the first pair where the first node is an ancestor of the second; or is not."""
    for start in range(0, len(firsts), _QUESTIONS_AT_A_TIME):
        batches = [SetBatch.each(ends[start : start + _QUESTIONS_AT_A_TIME]) for ends in (firsts, seconds)]
        reaches = search(builtin("_reaches"), graph.edge_table, batches).sizes > 0
        if len(positions := np.flatnonzero(reaches == related)):
            return start + int(positions[0])
    return None
