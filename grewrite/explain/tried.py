"""The graphs of each kind that `verify` tries, as edges[graph, letter, first, second]."""

from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.engine.run import run
from grewrite.graph.edges import Edges
from grewrite.graph.marks import ARROW, DASHED, LINE, STORED
from grewrite.graph.pairs import Ids, Mask, PairList
from grewrite.queries.library import builtin

_MOST_DRAFTS = 400_000  # of one size
_GREATEST_DENSITY = 0.6  # of a random graph's arrows; a denser one has few independencies to get wrong
_SHARE_OF_OTHER_EDGES = 0.5  # beside the arrows of a random graph


class Family(NamedTuple):
    """Its drafts are the DAGs with any further edges of some letters. A transform then makes each one of the kind."""

    title: str
    letters: tuple[int, ...] = ()
    by: str | None = None
    has_cycles: bool = False


FAMILIES = {
    "dag": Family("DAG"),
    "admg": Family("ADMG", (DASHED,)),
    "mag": Family("MAG", (DASHED, LINE), "mag"),
    "essential": Family("essential graph", (), "essential"),
    "pag": Family("PAG", (DASHED, LINE), "pag"),
    "cyclic": Family("cyclic graph", (DASHED,), has_cycles=True),
}


def family_named(kind: str) -> Family:
    if kind not in FAMILIES:
        raise GrewriteError(f"`verify` cannot try graphs of kind {code(kind)}", help=f"it has {listed(FAMILIES, 20)}")
    return FAMILIES[kind]


def side_by_side(edges: Mask) -> Edges:
    """One graph that holds them all."""
    size = edges.shape[-1]
    pairs = {}
    for letter in range(edges.shape[1]):
        case, first, second = (axis.astype(np.int32) for axis in edges[:, letter].nonzero())
        pairs[letter] = PairList(case * np.int32(size) + first, case * np.int32(size) + second)
    return Edges(len(edges) * size, pairs)


def apart(edges: Edges, kept: Ids, count: int, size: int) -> Mask:
    """The inverse, for edges on the nodes `kept`."""
    found = np.zeros((count, len(STORED), size, size), np.bool_)
    for letter, first, second in edges.chunks():
        found[kept[first] // size, letter, kept[first] % size, kept[second] % size] = True
    return found


def subsets(count: int) -> np.ndarray:
    """[subset, member], as 0 or 1."""
    return np.arange(1 << count)[:, None] >> np.arange(count) & 1


@cache
def distinct_dags(size: int) -> Mask:
    """[graph, tail, head]: one of each shape, fewest arrows first. Rules cannot see names, so these stand for all."""
    tails, heads = np.triu_indices(size, 1)
    chosen = subsets(len(tails))
    renamed = np.array(list(permutations(range(size))))
    # A graph is a number, with a bit for each arrow. Its shape is the least such number under any renaming.
    shape = np.full(len(chosen), np.iinfo(np.int64).max)
    for weights in 1 << (renamed[:, tails] * size + renamed[:, heads]):
        shape = np.minimum(shape, chosen @ weights)
    chosen = chosen[np.sort(np.unique(shape, return_index=True)[1])]
    dags = np.zeros((len(chosen), size, size), np.bool_)
    dags[:, tails, heads] = chosen[np.argsort(chosen.sum(axis=1), kind="stable")]
    return dags


def of_the_kind(family: Family, drafts: Mask) -> Mask:
    """A graph that is of the kind already stays as it is, or is represented by one that is like it."""
    if not family.by or not len(drafts):
        return drafts
    transform = builtin(family.by)
    edges = side_by_side(drafts)
    everything = np.ones(edges.size, np.bool_)
    kept, found = run(transform, edges, [everything, ~everything][: len(transform.program.parameters)])
    return apart(found, kept, len(drafts), drafts.shape[-1])


def _further_places(family: Family, size: int) -> list[tuple[int, int, int]]:
    pairs = [(a, b) for b in range(size) for a in range(b)]
    backwards = [(ARROW, b, a) for a, b in pairs] if family.has_cycles else []
    return backwards + [(letter, a, b) for letter in family.letters for a, b in pairs]


@cache
def every_draft(family: Family, size: int) -> Mask | None:
    """One at least for each graph of the kind, fewest edges first; or None, if they are too many."""
    places = _further_places(family, size)
    dags = distinct_dags(size)
    if len(dags) << len(places) > _MOST_DRAFTS:
        return None
    drafts: Mask = np.zeros((len(dags), 1 << len(places), len(STORED), size, size), np.bool_)
    drafts[:, :, ARROW] = dags[:, None]
    for (letter, a, b), is_there in zip(places, subsets(len(places)).T, strict=True):
        drafts[:, :, letter, a, b] = is_there
    drafts = drafts.reshape(-1, *drafts.shape[2:])
    if family.by:  # its graphs have one edge to a pair, and many drafts give the same
        drafts = drafts[(drafts.sum(axis=1) <= 1).all(axis=(1, 2))]
        packed = np.packbits(of_the_kind(family, drafts).reshape(len(drafts), -1), axis=1)
        drafts = drafts[np.sort(np.unique(packed, axis=0, return_index=True)[1])]
    return drafts[np.argsort(drafts.sum(axis=(1, 2, 3)), kind="stable")]


def random_drafts(family: Family, size: int, count: int, generator: np.random.Generator) -> Mask:
    density = generator.uniform(1 / size, _GREATEST_DENSITY, (count, 1, 1))
    drafts = np.zeros((count, len(STORED), size, size), np.bool_)
    drafts[:, ARROW] = np.triu(generator.random((count, size, size)) < density, 1)
    if places := _further_places(family, size):
        share = density[:, 0] * generator.uniform(0, _SHARE_OF_OTHER_EDGES, (count, 1))
        letters, firsts, seconds = np.transpose(places)
        drafts[:, letters, firsts, seconds] = generator.random((count, len(places))) < share
    return drafts
