"""What a missing edge says, in each kind of result."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from grewrite.base.errors import GrewriteError
from grewrite.graph.kinds import CHAINS
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import NO_IDS, as_ids
from grewrite.graph.results import Independence

_GIVEN = "the conditioning set"
_BY_SEPARATOR = "a pair without an edge is independent given some other nodes"
# In each, {also} is filled in if the graph is conditional.
_RULES = {
    "covariance": "a missing edge means that the pair is independent{given}",
    "concentration": "a missing edge means that the pair is independent given all the other nodes{also}",
    "moral": "a missing edge means that the pair is independent given all the other nodes{also}",
    "regression": "a missing arrow means independence given the other conditioned nodes",
    "blockcon": "a missing arrow means independence given all the other nodes",
    "ancestor": "a missing arrow means that no such directed path leads from one node to the other",
    "reorder": "a missing arrow means independence given the other earlier nodes{also}",
    "lwf": "a missing edge means independence given the rest of the later node's block and its past{also}",
    "amp": "a missing arrow means independence given the rest of the past; a missing line, given the block too{also}",
    "mrg": "a missing edge means independence given the rest of the later node's past{also}",
    **dict.fromkeys(("mag", "essential"), _BY_SEPARATOR + "{also}"),
    **dict.fromkeys(
        ("summary", "ribbonless", "admg"), "a pair that some other nodes separate is independent given them{also}"
    ),
}
_BASIC = {"covariance": "cov", "concentration": "con", "moral": "con", "regression": "reg", "blockcon": "blockcon"}


def _kind(graph: MixedGraph) -> str | None:
    return graph.details.kind or ("reorder" if graph.details.blocks else None)


def missing_edge_rule(graph: MixedGraph) -> str | None:
    conditional = bool(graph.given)
    rule = _RULES.get(_kind(graph) or "")
    return rule and rule.format(given=f" given {_GIVEN}" * conditional, also=f", with {_GIVEN}" * conditional)


def deciding_query(graph: MixedGraph, a: Label, b: Label) -> tuple[str, Sequence[Label], Sequence[Label]] | None:
    """The basic transform, with its S and C, whose edge between the pair is this graph's."""
    kind, given, blocks = _kind(graph), graph.given, graph.details.blocks
    if kind in _BASIC:
        conditioned = set(given)
        asked = [label for label in graph.nodes if label not in conditioned]
        between = _BASIC[kind] in ("reg", "blockcon")
        return (_BASIC[kind], asked, given) if ((a in conditioned) != (b in conditioned)) == between else None
    if not blocks or not (kind == "reorder" or kind in CHAINS):
        return None
    earlier, later = sorted(next(n for n, block in enumerate(blocks) if node in block) for node in (a, b))
    past = [label for block in blocks[:later] for label in block]
    return CHAINS.get(kind, CHAINS["mrg"])[earlier != later], blocks[later], [*past, *given]


def statement_for(graph: MixedGraph, a: Label, b: Label) -> Independence | None:
    """The independence that the lack of an edge between the pair stands for."""
    if query := deciding_query(graph, a, b):
        transform, asked, given = query
        rest = [*asked, *given] if transform in ("con", "blockcon") else given
        return Independence((a,), (b,), tuple(label for label in rest if label not in (a, b)))
    if _kind(graph) not in ("mag", "essential", "summary", "ribbonless", "admg"):
        return None
    from grewrite.queries.separators import for_separators, pair_separators  # not needed at start-up

    table = graph.node_table
    try:
        edges = for_separators(graph, "why").edge_table
    except GrewriteError:  # a user's transform can claim a kind that its result is not
        return None
    separable, found = pair_separators(edges, as_ids([table.id(a)]), as_ids([table.id(b)]), NO_IDS, NO_IDS)
    return Independence((a,), (b,), table.named(found.sorted().at(0)) + graph.given) if separable[0] else None


def statements(graph: MixedGraph) -> Iterator[Independence]:
    joined = {frozenset((a, b)) for a, _, b in graph.edges()}
    missing = (pair for pair in combinations(graph.nodes, 2) if frozenset(pair) not in joined)
    return filter(None, (statement_for(graph, *pair) for pair in missing))
