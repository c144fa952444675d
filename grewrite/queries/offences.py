"""What keeps a graph from being of a kind. Each test gives the offence in words, or None."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import code
from grewrite.base.text import spelled
from grewrite.engine.program import EdgeAtom, Rule, stages_of
from grewrite.engine.run import run
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.kinds import Kind, Shape, kind_named, misfit_letter
from grewrite.graph.marks import ARROW, DASHED, LINE, SPELLING
from grewrite.graph.mixed import MixedGraph, edge_text
from grewrite.graph.order import components, directed_cycle
from grewrite.graph.pairs import NO_IDS, Ids, full_mask, packed
from grewrite.queries.ancestry import first_pair
from grewrite.queries.equivalence.extension import NoExtension, extension
from grewrite.queries.library import builtin


class Offence(NamedTuple):
    test: Shape | str  # or "letters", or "cycle"
    text: str


def _rules_on(edges: Edges, graph: MixedGraph, name: str) -> MixedGraph:
    """A built-in transform's edges on every node, with nothing conditioned on."""
    transform, everything = builtin(name), full_mask(edges.size)
    definition = transform.definition
    sets = [everything] * len(definition.parameters) + [~everything] * len(definition.given)
    return MixedGraph(graph.node_table, run(transform, edges, sets)[1])


def walk_text(graph: MixedGraph, nodes: Sequence[int], letters: Sequence[int]) -> str:
    steps = (
        f" {SPELLING[letter]} {spelled(graph.nodes[node])}" for letter, node in zip(letters, nodes[1:], strict=True)
    )
    return spelled(graph.nodes[nodes[0]]) + "".join(steps)


def _v_through(graph: MixedGraph, rule: Rule, start: int, middle: int) -> tuple[list[int], list[int]]:
    """The nodes and letters of a V that matches `i X k Y j`, and `not i *-* j` if the rule goes on to say that."""
    index = graph.edge_table.adjacency
    i, k, _ = rule.variables
    first, second, *ends_apart = (atom for atom in rule.body if isinstance(atom, EdgeAtom))
    arriving = min(letter for letter in first.read_from(i) if middle in index.along(start, letter))
    excluded = np.append(index.around(start), start) if ends_apart else NO_IDS
    for leaving in sorted(second.read_from(k)):
        ends = index.along(middle, leaving)
        if len(ends := ends[~np.isin(ends, excluded)]):
            return [start, middle, int(ends[0])], [arriving, leaving]
    raise AssertionError("the rule matched no such V")


def offending_v(graph: MixedGraph, name: str, complaint: str = "has ends that are not adjacent") -> str | None:
    """For a transform of one rule, which returns only the first edge of each V: a hub has too many to list."""
    transform = builtin(name)
    found = next(run(transform, graph.edge_table, [])[1].chunks(), None)
    if not found:
        return None
    _, starts, middles = found
    (stage,) = stages_of(transform.program.steps)
    nodes, letters = _v_through(graph, stage.rules[0], int(starts[0]), int(middles[0]))
    return f"{walk_text(graph, nodes, letters)} {complaint}"


def cycle(graph: MixedGraph) -> str | None:
    nodes = directed_cycle(graph.edge_table)
    return f"it has a directed cycle through {spelled(graph.nodes[nodes[0]])}" if nodes else None


def head_at_line(graph: MixedGraph) -> str | None:
    """The place where the readings of a graph part."""
    if LINE not in graph.edge_table.letters or graph.edge_table.letters == (LINE,):
        return None
    edge = next(_rules_on(graph.edge_table, graph, "_head_at_line").edges(), None)
    return f"an arrowhead meets a full line at {code(edge[2])}" if edge else None


def dashed_from_ancestor(graph: MixedGraph) -> str | None:
    a, b = graph.edge_table.of(DASHED).coordinates()
    firsts, seconds = np.concatenate((a, b)), np.concatenate((b, a))
    if (at := first_pair(graph, firsts, seconds, related=True)) is None:
        return None
    return f"{edge_text((graph.nodes[firsts[at]], '<->', graph.nodes[seconds[at]]))} joins a node to its descendant"


def inseparable_pair(graph: MixedGraph) -> str | None:
    """For an ancestral graph."""
    if not graph.edge_table.has(DASHED):
        return None
    completed = _rules_on(graph.edge_table, graph, "mag")
    if completed.edge_count == graph.edge_count:
        return None
    joined = {frozenset((a, b)) for a, _, b in graph.edges()}
    a, _, b = next(edge for edge in completed.edges() if frozenset(edge[::2]) not in joined)
    return f"{spelled(a)} and {spelled(b)} are not adjacent, yet nothing separates them"


def not_essential(graph: MixedGraph) -> str | None:
    try:
        essential = _rules_on(extension(graph).edge_table, graph, "essential")
    except NoExtension:
        return "no DAG extends it"
    if essential.edge_table.same_as(graph.edge_table):
        return None
    for letter, firsts, seconds in essential.edge_table.chunks():
        is_lacking = ~np.isin(packed(firsts, seconds), graph.edge_table.of(letter).keys())
        if is_lacking.any():
            at = is_lacking.argmax()
            return f"the essential graph of its class has {walk_text(graph, [firsts[at], seconds[at]], [letter])}"
    return "a line lies beside an arrow"


def block_graph(graph: MixedGraph) -> tuple[Ids, Edges]:
    """Each node's block, which is all that edges other than arrows join it to, and the arrows between blocks."""
    edges = graph.edge_table
    block = components(edges, DASHED if edges.has(DASHED) else LINE)
    tails, heads = edges.of(ARROW).coordinates()
    return block, Edges(len(block), {ARROW: distinct_pairs(ARROW, block[tails], block[heads])})


def not_a_chain(graph: MixedGraph) -> str | None:
    if graph.has_only_arrows:
        return None
    block, between = block_graph(graph)
    if not (blocks := directed_cycle(between)):
        return None
    tails, heads = graph.edge_table.of(ARROW).coordinates()
    node = graph.nodes[tails[(block[tails] == blocks[0]) & np.isin(block[heads], blocks)][0]]
    return f"arrows and edges without a direction lead from {code(node)} back to it"


_TESTS: dict[Shape, Callable[[MixedGraph], str | None]] = {
    "lines apart": head_at_line,
    "ancestral": dashed_from_ancestor,
    "maximal": inseparable_pair,
    "chain": not_a_chain,
    "essential": not_essential,
}


def offence(graph: MixedGraph, kind: str, known: Kind | None = None) -> Offence | None:
    """The first thing that keeps the graph from being of the kind. What is `known` of it is not tested again."""
    wanted = kind_named(kind)
    if spelling := misfit_letter(kind, graph.edge_table):
        return Offence("letters", f"it has `{spelling}` edges")
    may_have_cycles = known is None or known.cycles
    if may_have_cycles and not wanted.cycles and (text := cycle(graph)):
        return Offence("cycle", text)
    for shape in wanted.shapes:
        is_known = known is not None and shape in known.shapes
        if not is_known and (text := _TESTS[shape](graph)):
            return Offence(shape, text)
    return None
