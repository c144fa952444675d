"""Small graphs with their sets, in batches, and what a transform makes of them."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from grewrite.engine.program import EdgeAtom, Relation, Rule, stages_of
from grewrite.engine.run import run
from grewrite.engine.transform import Transform
from grewrite.explain import tried
from grewrite.graph.edges import Edges
from grewrite.graph.kinds import UNSTATED
from grewrite.graph.marks import SPELLING
from grewrite.graph.mixed import Details, MixedGraph
from grewrite.graph.nodes import Nodes
from grewrite.graph.pairs import Mask, mask_of
from grewrite.queries.applying import Recipe

_SUBSETS_IN_A_BATCH = 1 << 17  # bounds its memory
_FEWEST_IN_A_BATCH = 16


def node_name(node: int) -> str:
    return f"v{node + 1}"


def edge_texts(edges: Mask) -> list[str]:
    """For one case."""
    return [f"{node_name(a)} {SPELLING[letter]} {node_name(b)}" for letter, a, b in np.argwhere(edges).tolist()]


def graph_of(nodes: Nodes, edges: Mask, kind: str | None) -> MixedGraph:
    """All the cases as one graph."""
    return MixedGraph(nodes, tried.side_by_side(edges), Details(kind))


class Cases(NamedTuple):
    drafts: Mask  # [case, letter, first, second], which `tried.of_the_kind` makes into the graphs
    sets: Mask  # [case, parameter, node]
    kind: str = "dag"

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.drafts)

    @property
    def size(self) -> int:
        return self.drafts.shape[-1]

    @property
    def edges(self) -> Mask:
        return tried.of_the_kind(tried.FAMILIES[self.kind], self.drafts)

    @property
    def nodes(self) -> Nodes:
        """Those of one case are named as in its script, for the sake of messages."""
        return Nodes(map(node_name, range(self.size)) if self.count == 1 else range(self.count * self.size))

    @property
    def model(self) -> MixedGraph:
        return graph_of(self.nodes, self.edges, None if self.kind in UNSTATED else self.kind)

    def part(self, start: int, stop: int) -> "Cases":
        return Cases(self.drafts[start:stop], self.sets[start:stop], self.kind)


class Results(NamedTuple):
    nodes: Mask  # [case, node]
    edges: Mask  # [case, letter, first, second], where an unordered pair has the smaller id first


def memberships(transform: Transform) -> Mask:
    """[choice, parameter]: a node is in any of the sets before the bar, or else in the one after it."""
    asked, given = len(transform.definition.parameters), len(transform.definition.given)
    rows = [[*row, *[False] * given] for row in product((False, True), repeat=asked)]
    if given:
        rows.append([*[False] * asked, True])
    return np.array(rows, np.bool_).reshape(len(rows), asked + given)


def every_case(drafts: Mask, choices: Mask, kind: str) -> Iterator[Cases]:
    """Each draft with each choice of sets, a batch at a time."""
    size = drafts.shape[-1]
    splits = choices[np.array(list(product(range(len(choices)), repeat=size)))].swapaxes(1, 2)
    total = len(drafts) * len(splits)
    for start in range(0, total, batch_for(size)):
        numbers = np.arange(start, min(start + batch_for(size), total))
        yield Cases(drafts[numbers // len(splits)], splits[numbers % len(splits)], kind)


def batch_for(size: int) -> int:
    """There can be a statement to test for each subset of the nodes."""
    return max(_FEWEST_IN_A_BATCH, _SUBSETS_IN_A_BATCH >> size)


def random_cases(size: int, choices: Mask, count: int, kind: str, generator: np.random.Generator) -> Iterator[Cases]:
    drafts = tried.random_drafts(tried.FAMILIES[kind], size, count, generator)
    cases = Cases(drafts, choices[generator.integers(len(choices), size=(count, size))].swapaxes(1, 2), kind)
    return (cases.part(start, start + batch_for(size)) for start in range(0, count, batch_for(size)))


def smaller(case: Cases) -> Iterator[Cases]:
    """The one case without a node, and then without an edge."""
    for node in range(case.size if case.size > 1 else 0):
        others = np.arange(case.size) != node
        yield Cases(case.drafts[:, :, others][:, :, :, others], case.sets[:, :, others], case.kind)
    for edge in np.argwhere(case.drafts).tolist():
        drafts = case.drafts.copy()
        drafts[tuple(edge)] = False
        yield case._replace(drafts=drafts)


def _is_connected(rule: Rule) -> bool:
    links = [set(atom.terms) for atom in rule.body if isinstance(atom, EdgeAtom | Relation) and atom.positive]
    reached = set(rule.variables[:1])
    for _ in links:
        reached = reached.union(*(link for link in links if link & reached))
    return len(reached) == len(rule.variables)


def _mixes_cases(transform: Transform) -> bool:
    """Whether a rule could match nodes of several graphs that lie side by side."""
    return not all(_is_connected(rule) for stage in stages_of(transform.program.steps) for rule in stage.rules)


def results_of(transform: Transform, cases: Cases) -> Results:
    """All cases run as one graph where they can. A false verdict counts as all of its case's nodes."""
    if cases.count > 1 and _mixes_cases(transform):
        singly = [results_of(transform, cases.part(case, case + 1)) for case in range(cases.count)]
        return Results(*map(np.concatenate, zip(*singly, strict=True)))
    model = cases.model
    masks = [np.ascontiguousarray(mask).reshape(-1) for mask in cases.sets.swapaxes(0, 1)]
    kept, edges = run(transform, model.edge_table, masks, Recipe(transform, masks).host(model))
    nodes = mask_of(kept, cases.count * cases.size).reshape(cases.count, cases.size)
    if transform.linked.form == "verdict":
        nodes |= nodes.any(axis=1, keepdims=True)
    edges = edges if transform.linked.form == "graph" else Edges(0, {})
    return Results(nodes, tried.apart(edges, kept, cases.count, cases.size))
