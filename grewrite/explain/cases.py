"""Small DAGs with their sets, in batches, and what a transform makes of them."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from grewrite.engine.program import Edge, Relation, Rule, stages_of
from grewrite.engine.run import run
from grewrite.engine.transform import Transform
from grewrite.graph.edges import Edges
from grewrite.graph.marks import STORED
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Nodes
from grewrite.graph.pairs import Mask, PairList
from grewrite.queries.applying import Recipe


class Cases(NamedTuple):
    arrows: Mask  # [case, tail, head]
    sets: Mask  # [case, parameter, node]

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.arrows)

    @property
    def size(self) -> int:
        return self.arrows.shape[1]

    def part(self, start: int, stop: int) -> "Cases":
        return Cases(self.arrows[start:stop], self.sets[start:stop])


class Results(NamedTuple):
    nodes: Mask  # [case, node]
    edges: Mask  # [case, letter, first, second], where an unordered pair has the smaller id first


def side_by_side(edges: Mask) -> Edges:
    """One graph that holds every case, from [case, letter, first, second]."""
    size, pairs = edges.shape[-1], {}
    for letter in range(edges.shape[1]):
        case, first, second = (axis.astype(np.int32) for axis in edges[:, letter].nonzero())
        pairs[letter] = PairList(case * np.int32(size) + first, case * np.int32(size) + second)
    return Edges(len(edges) * size, pairs)


@cache
def distinct_dags(size: int) -> Mask:
    """One DAG of each shape, fewest arrows first. Rules cannot see names, so these stand for all."""
    tails, heads = np.triu_indices(size, 1)
    chosen = np.arange(1 << len(tails))[:, None] >> np.arange(len(tails)) & 1
    renamed = np.array(list(permutations(range(size))))
    shape = np.full(len(chosen), 1 << 62)
    for weights in 1 << (renamed[:, tails] * size + renamed[:, heads]):
        shape = np.minimum(shape, chosen @ weights)
    chosen = chosen[np.sort(np.unique(shape, return_index=True)[1])]
    dags = np.zeros((len(chosen), size, size), np.bool_)
    dags[:, tails, heads] = chosen[np.argsort(chosen.sum(axis=1), kind="stable")]
    return dags


def memberships(transform: Transform) -> Mask:
    """[choice, parameter]: a node is in any of the sets before the bar, or else in the one after it."""
    asked, given = len(transform.definition.parameters), len(transform.definition.given)
    rows = [[*row, *[False] * given] for row in product((False, True), repeat=asked)]
    return np.array(rows + [[False] * asked + [True]] * given, np.bool_).reshape(len(rows) + given, asked + given)


def every_case(size: int, choices: Mask) -> Cases:
    dags = distinct_dags(size)
    splits = choices[np.array(list(product(range(len(choices)), repeat=size)))].swapaxes(1, 2)
    return Cases(dags.repeat(len(splits), axis=0), np.tile(splits, (len(dags), 1, 1)))


def random_cases(size: int, choices: Mask, count: int, generator: np.random.Generator) -> Cases:
    density = generator.uniform(1 / size, 0.6, (count, 1, 1))
    arrows = np.triu(generator.random((count, size, size)) < density, 1)
    return Cases(arrows, choices[generator.integers(len(choices), size=(count, size))].swapaxes(1, 2))


def smaller(case: Cases) -> Iterator[Cases]:
    """The one case without a node, and then without an arrow."""
    for node in range(case.size if case.size > 1 else 0):
        others = np.arange(case.size) != node
        yield Cases(case.arrows[:, others][:, :, others], case.sets[:, :, others])
    for tail, head in zip(*case.arrows[0].nonzero(), strict=True):
        arrows = case.arrows.copy()
        arrows[0, tail, head] = False
        yield Cases(arrows, case.sets)


def _is_connected(rule: Rule) -> bool:
    links = [set(atom.terms) for atom in rule.body if isinstance(atom, Edge | Relation) and atom.positive]
    reached = set(rule.variables[:1])
    for _ in links:
        reached = reached.union(*(link for link in links if link & reached))
    return len(reached) == len(rule.variables)


def results_of(transform: Transform, cases: Cases) -> Results:
    """All cases run as one graph, unless a rule could join nodes of different cases."""
    rules = [rule for stage in stages_of(transform.program.steps) for rule in stage.rules]
    if cases.count > 1 and not all(map(_is_connected, rules)):
        singly = [results_of(transform, cases.part(case, case + 1)) for case in range(cases.count)]
        return Results(*map(np.concatenate, zip(*singly, strict=True)))
    size = cases.size
    masks = [np.ascontiguousarray(mask).reshape(-1) for mask in cases.sets.swapaxes(0, 1)]
    model = MixedGraph(Nodes(range(cases.count * size)), side_by_side(cases.arrows[:, None]))
    kept, edges = run(transform, model.edge_table, masks, Recipe(transform, masks).host(model))
    found = Results(np.zeros((cases.count, size), np.bool_), np.zeros((cases.count, len(STORED), size, size), np.bool_))
    found.nodes.reshape(-1)[kept] = True
    for letter, first, second in edges.chunks() if transform.program.result_set is None else ():
        found.edges[kept[first] // size, letter, kept[first] % size, kept[second] % size] = True
    return found
