"""Node sets as arrays of distinct ids, in the order in which they were named."""

from collections.abc import Callable, Sequence

import numpy as np

from grewrite.base.errors import GrewriteError, listed
from grewrite.engine.run import search_one
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids, as_ids, mask_of
from grewrite.queries.library import builtin
from grewrite.syntax import tree

_FEW = 40  # nodes, which Python's sets handle sooner than numpy can be called
_FEW_TO_COMPARE, _FEW_TO_UNITE = 160, 200  # the same, where numpy takes more calls


def every_node(graph: MixedGraph) -> Ids:
    return np.arange(len(graph.node_table), dtype=np.int32)


def with_role(graph: MixedGraph, role: str) -> Ids:
    if not getattr(graph.details, role):
        return NO_IDS
    if role not in graph.memo:
        graph.memo[role] = graph.node_table.ids(getattr(graph.details, role))
    return graph.memo[role]


def observed(graph: MixedGraph) -> Ids:
    return without(every_node(graph), with_role(graph, "latent"), with_role(graph, "selected"))


def _among(nodes: Ids, others: Ids) -> np.ndarray:
    if len(nodes) + len(others) < _FEW:
        wanted = set(others.tolist())
        return np.array([node in wanted for node in nodes.tolist()], np.bool_)
    return mask_of(others, 1 + max(nodes.max(initial=0), others.max(initial=0)))[nodes]


def union(*sets: Ids) -> Ids:
    nodes = np.concatenate((NO_IDS, *sets))
    if len(nodes) < _FEW_TO_UNITE:
        return as_ids(list(dict.fromkeys(nodes.tolist())))
    return nodes[np.sort(np.unique(nodes, return_index=True)[1])]


def without(nodes: Ids, *others: Ids) -> Ids:
    removed = np.concatenate(others)
    return nodes[~_among(nodes, removed)] if len(removed) else nodes


def common(nodes: Ids, others: Ids) -> Ids:
    return nodes[_among(nodes, others)] if len(others) else NO_IDS


def are_disjoint(nodes: Ids, others: Ids) -> bool:
    if len(nodes) + len(others) < _FEW_TO_COMPARE:
        return set(nodes.tolist()).isdisjoint(others.tolist())
    return not _among(nodes, others).any()


def searched(graph: MixedGraph, transform: str, *sets: Ids) -> Ids:
    """What a built-in search returns, in the graph's order."""
    found = search_one(builtin(transform), graph.edge_table, sets)
    found.sort()
    return found


def conditioning_set(graph: MixedGraph, given: Ids) -> Ids:
    """A selected node is always conditioned on."""
    return union(given, with_role(graph, "selected")) if graph.details.selected else given


def overlap_error(graph: MixedGraph, shared: Ids, where: str) -> GrewriteError:
    labels = graph.node_table.named(union(shared))
    advice = "take it out of one of them" if len(labels) == 1 else "take them out of one"
    if where == BOTH_SIDES and labels[0] in graph.details.selected:
        advice = "a selected node is always conditioned on, so leave it out of the query"
    return GrewriteError(f"{listed(labels)} {'is' if len(labels) == 1 else 'are'} {where}", help=advice)


BOTH_SIDES = "both asked about and conditioned on"


def require_disjoint(graph: MixedGraph, sets: Sequence[Ids], given: Ids) -> None:
    if sum(map(len, sets), len(given)) < _FEW_TO_COMPARE:
        members = given.tolist()
        for nodes in sets:
            members += nodes.tolist()
        if len(set(members)) == len(members):
            return
    asked = np.concatenate((NO_IDS, *sets))
    if len(shared := common(asked, given)):
        raise overlap_error(graph, shared, BOTH_SIDES)
    if len(sets) > 1 and len(union(asked)) < len(asked):
        nodes, counts = np.unique(np.concatenate([union(nodes) for nodes in sets]), return_counts=True)
        if counts.max() > 1:
            raise overlap_error(graph, nodes[counts > 1], "in two sets that must not overlap")


def evaluate(
    expression: tree.SetExpression,
    graph: MixedGraph,
    lookup: Callable[[tree.Name], Ids],
    excluded: Ids = NO_IDS,
    invoke: Callable[[tree.Invocation], Ids] | None = None,
) -> Ids:
    """`lookup` gives a name's nodes, and `invoke` a transform's. `all` is every node that is not `excluded`."""

    def value(part: tree.SetExpression) -> Ids:
        if isinstance(part, tree.Name):
            return without(every_node(graph), excluded) if part.is_all else lookup(part)
        if isinstance(part, tree.Union):
            return value(part.items[0]) if len(part.items) == 1 else union(*map(value, part.items))
        if isinstance(part, tree.Relatives):
            return searched(graph, f"_{part.function}", value(part.argument))
        if isinstance(part, tree.Invocation):
            assert invoke
            return invoke(part)
        added = [value(part.first)]  # a long sum is united once, not term by term
        for operator, operand in part.rest:
            if operator == "+":
                added.append(value(operand))
            else:
                added = [(without if operator == "-" else common)(union(*added), value(operand))]
        return union(*added)

    return value(expression)
