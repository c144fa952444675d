"""What a missing edge says, by the row of the graph's kind."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from grewrite.graph.kinds import Kind, Pairwise, kind_named
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.order import topological_order
from grewrite.graph.pairs import NO_IDS, as_ids
from grewrite.graph.results import Independence
from grewrite.queries.offences import block_graph

Blocks = Sequence[Sequence[Label]]


class Decision(NamedTuple):
    """The basic transform, with its S and C, whose edge between some pair is this graph's."""

    by: Pairwise
    asked: Sequence[Label]
    given: Sequence[Label]


def _row(graph: MixedGraph) -> Kind | None:
    """A model that states no kind gets no comment, and neither does a PAG of nothing.

    A DAG with blocks came from `reorder`.
    """
    name = graph.details.kind or ("reordered" if graph.details.blocks else None)
    if not name or (name == "pag" and _is_no_true_pag(graph)):
        return None
    return kind_named(name)


def _is_no_true_pag(graph: MixedGraph) -> bool:
    recipe = graph.origin.recipe if graph.origin else None
    if recipe and recipe.transform.is_vouched_for:
        return False
    from grewrite.queries.equivalence.pags import not_a_pag  # not needed at start-up

    return not_a_pag(graph) is not None


def missing_edge_rule(graph: MixedGraph) -> str | None:
    if not (row := _row(graph)):
        return None
    if graph.given:
        return row.missing.format(given=" given the conditioning set", also=", with the conditioning set")
    return row.missing.format(given="", also="")


def _blocks(graph: MixedGraph, row: Kind) -> Blocks:
    """Past first. A chain graph that was typed has the smallest blocks that its edges allow."""
    if not row.between:
        return [graph.nodes]
    if row.criterion == "none":
        given = set(graph.given)
        regressors = [label for label in graph.nodes if label in given]
        return [regressors, [label for label in graph.nodes if label not in given]]
    if graph.details.blocks:
        return graph.details.blocks
    block, between = block_graph(graph)
    members: dict[int, list[Label]] = {number: [] for number in topological_order(between).tolist()}
    for label, number in zip(graph.nodes, block.tolist(), strict=True):
        members[number].append(label)
    return list(members.values())


def decision_on(graph: MixedGraph, a: Label, b: Label) -> Decision | None:
    row = _row(graph)
    if not row or not (row.within or row.between):
        return None
    if "blocks" not in graph.memo:
        graph.memo["blocks"] = _blocks(graph, row)
    blocks: Blocks = graph.memo["blocks"]
    earlier, later = sorted(next(n for n, block in enumerate(blocks) if node in block) for node in (a, b))
    if not (pairwise := row.within if earlier == later else row.between):
        return None
    past = [label for block in blocks[:later] for label in block]
    return Decision(pairwise, blocks[later], graph.given if row.criterion == "none" else [*past, *graph.context])


def statement_for(graph: MixedGraph, a: Label, b: Label) -> Independence | None:
    """The independence that the lack of an edge between the pair stands for."""
    if decision := decision_on(graph, a, b):
        rest = [*decision.asked, *decision.given] if decision.by.given_block else decision.given
        return Independence((a,), (b,), tuple(label for label in rest if label not in (a, b)))
    if not (row := _row(graph)) or not row.by_separator:
        return None
    from grewrite.queries.separation.separators import for_separators, pair_separators  # not needed at start-up

    table = graph.node_table
    edges = for_separators(graph, "why").edge_table
    separable, found = pair_separators(edges, as_ids([table.id(a)]), as_ids([table.id(b)]), NO_IDS, NO_IDS)
    if not separable[0]:
        return None
    return Independence((a,), (b,), table.named(found.sorted().at(0)) + graph.given)


def has_statements(graph: MixedGraph) -> bool:
    """Whether `statements` gives all that its missing edges say, so that an empty list means something."""
    row = _row(graph)
    if row and row.criterion == "none":
        return len(graph.given) > len(graph.context)
    return row is not None and bool(row.within or row.between or row.by_separator)


def statements(graph: MixedGraph) -> Iterator[Independence]:
    joined = {frozenset((a, b)) for a, _, b in graph.edges()}
    missing = (pair for pair in combinations(graph.nodes, 2) if frozenset(pair) not in joined)
    return filter(None, (statement_for(graph, *pair) for pair in missing))
