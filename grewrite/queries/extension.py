"""One DAG that extends a partly directed graph (Dor and Tarsi 1992).

This is code and not rules because it must choose between nodes that are alike, which a rule never does.
"""

from collections import deque

from grewrite.base.errors import GrewriteError, listed
from grewrite.engine.run import run
from grewrite.graph.builder import AnyGraph
from grewrite.graph.edges import ARROW, BACK, LINE, Edges, distinct_pairs
from grewrite.graph.mixed import Origin
from grewrite.graph.pairs import as_ids
from grewrite.queries.library import builtin


class NoExtension(GrewriteError):
    """No DAG has the graph's adjacencies, its arrows and just its immoralities."""


def extension(graph: AnyGraph) -> AnyGraph:
    if "extension" not in graph.memo:
        graph.memo["extension"] = extend(graph)
    return graph.memo["extension"]


def informed(graph: AnyGraph) -> AnyGraph:
    """Without the lines that lie beside an arrow."""
    if not (graph.edge_table.has(ARROW) and graph.edge_table.has(LINE)):
        return graph
    edges = run(builtin("_informed"), graph.edge_table, [])[1]
    return graph if edges.count == graph.edge_count else type(graph)(graph.node_table, edges, graph.details)


def extend(graph: AnyGraph) -> AnyGraph:
    """Take away sinks, pointing each one's lines at it, where that makes no new immorality."""
    index, size = informed(graph).edge_table.adjacency, len(graph.node_table)
    offsets, neighbours = index.offsets.tolist(), index.neighbours.tolist()
    adjacent = [set(neighbours[offsets[4 * node] : offsets[4 * node + 4]]) for node in range(size)]
    children = [offsets[4 * node + ARROW + 1] - offsets[4 * node + ARROW] for node in range(size)]
    tails, heads = (ends.tolist() for ends in graph.edge_table.pairs[ARROW].coordinates())
    waiting, queued, left = deque(range(size - 1, -1, -1)), [True] * size, size
    while waiting:
        node = waiting.popleft()
        queued[node], around = False, adjacent[node]
        if children[node]:
            continue
        lines = [other for other in neighbours[offsets[4 * node + LINE] : offsets[4 * node + BACK]] if other in around]
        parents = neighbours[offsets[4 * node + BACK] : offsets[4 * node + 4]]
        if any(len(around - adjacent[other]) > 1 for other in lines):
            continue
        queued[node], left = True, left - 1  # for good
        tails += lines
        heads += [node] * len(lines)
        for parent in parents:
            children[parent] -= 1
        for other in sorted(around):
            adjacent[other].discard(node)
            if not queued[other]:
                queued[other] = True
                waiting.append(other)
    if left:
        stuck = [graph.nodes[node] for node in range(size) if not queued[node] and not children[node]]
        raise NoExtension(
            f"no DAG extends this graph: none exists without a cycle or a new immorality near {listed(stuck)}"
        )
    edges = Edges(size, distinct_pairs(ARROW, as_ids(tails), as_ids(heads)))
    return type(graph)(graph.node_table, edges, graph.details._replace(kind=None, blocks=()), Origin(graph))
