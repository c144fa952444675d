"""Effects in a graph that stands for many DAGs. The criterion is in rules/amenability.rules."""

from grewrite.base.text import spelled
from grewrite.engine.run import run, search_one, tuples_of
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import ENDS, LINE, TAIL
from grewrite.graph.mixed import MixedGraph, edge_text
from grewrite.graph.pairs import Ids
from grewrite.graph.revising import edges_between
from grewrite.queries import reading
from grewrite.queries.library import builtin


def is_class(graph: MixedGraph) -> bool:
    row = kind_named(graph.kind)
    return row.tells_ancestry or row.criterion == "extension"


def member(graph: MixedGraph, query: str) -> MixedGraph:
    """One of its DAGs or MAGs."""
    if "causal member" not in graph.memo:
        reading.for_rules(graph, "_classes", query)
        row = kind_named(graph.kind)
        if row.tells_ancestry:
            _require_causes(graph, query)
        graph.memo["causal member"] = None if row.criterion == "m" else reading.member_of(graph)
    return graph.memo["causal member"] or graph


def _require_causes(graph: MixedGraph, query: str) -> None:
    if graph.details.source:
        raise reading.refusal(graph, query, f"if its marks do stand for causes, say `use NAME as {graph.kind}`")
    if any(ENDS[letter][1] == TAIL for letter in graph.edge_table.letters):
        raise reading.refusal(graph, query, "its `--` or `o--` edges show selection, under which no criterion is known")


def _closed(graph: MixedGraph) -> MixedGraph:
    """With every line directed that its background knowledge decides."""
    if graph.kind == "essential":
        return graph
    if "closed" not in graph.memo:
        graph.memo["closed"] = MixedGraph(graph.node_table, run(builtin("meek"), graph.edge_table, [])[1])
    return graph.memo["closed"]


def _with_a_line(graph: MixedGraph) -> set[int]:
    """The nodes at which a path can begin with a line."""
    if "with a line" not in graph.memo:
        graph.memo["with a line"] = set(_closed(graph).edge_table.of(LINE).ends().tolist())
    return graph.memo["with a line"]


def _line_may_lead_to(graph: MixedGraph, x: Ids, y: Ids) -> bool:
    if _with_a_line(graph).isdisjoint(x.tolist()):
        return False
    return len(search_one(builtin("_after_a_line"), _closed(graph).edge_table, [x, y])) > 0


def is_amenable(graph: MixedGraph, x: Ids, y: Ids) -> bool:
    only_lines_spoil = not kind_named(graph.kind).tells_ancestry
    if only_lines_spoil and not _line_may_lead_to(graph, x, y):
        return True
    return graph.kind != "essential" and not _spoiling(graph, x, y)


def _spoiling(graph: MixedGraph, x: Ids, y: Ids) -> list[tuple[int, ...]]:
    if kind_named(graph.kind).tells_ancestry:
        return tuples_of(builtin("_first_invisible"), graph.edge_table, [x, y])
    return tuples_of(builtin("_first_lines"), _closed(graph).edge_table, [x, y])


def what_is_lacking(graph: MixedGraph, x: Ids, y: Ids) -> str:
    """For a graph that is not amenable."""
    a, b = (graph.nodes[node] for node in _spoiling(graph, x, y)[0])
    edge = edges_between(graph.edge_table, graph.node_table, a, b)[0]
    if edge[1] == "->":
        return f"{edge_text(edge)} is not visible: a hidden cause of {spelled(a)} and {spelled(b)} may lie behind it"
    return f"the direction of {edge_text(edge)} is not known, and a causal path may begin with it"
