"""Relations out of the state and back into it, for either way of joining."""

from collections.abc import Mapping

import numpy as np

from grewrite.engine.formula import Formula
from grewrite.engine.joins.clauses import Key, NewEdge, is_symmetric, views_fed_by
from grewrite.engine.state import State
from grewrite.graph.edges import Edges
from grewrite.graph.marks import STORED
from grewrite.graph.pairs import (
    Coordinates,
    Ids,
    Mask,
    PairList,
    Pairs,
    ids_of,
    joined,
    mask_of,
    ranks,
)

_NO_ROWS = np.empty((0, 3), np.int32)


def as_stored(state: State, key: Key) -> Pairs | Ids:
    if isinstance(key, int):
        return state.edges.of(key)
    return state.relations.get(key, _NO_ROWS) if isinstance(key, str) else _NO_ROWS


def stored_facts(state: State, key: Key) -> Ids:
    """One row a fact, and a symmetric one both ways round. Views and new edges have none of their own."""
    if isinstance(key, Formula):
        return ids_of(state.mask(key))[:, None]
    stored = as_stored(state, key)
    if not isinstance(stored, Pairs):
        return stored
    if not stored.count:
        return _NO_ROWS
    first, second = stored.coordinates()
    if is_symmetric(key):
        apart = first != second
        first, second = np.concatenate((first, second[apart])), np.concatenate((second, first[apart]))
    return np.array((first, second)).T


def pairs_in(state: State, key: Key, places: int) -> Coordinates:
    """The first and last place of each fact, views included."""
    if not isinstance(key, frozenset):
        rows = stored_facts(state, key)
        return rows[:, 0], rows[:, places - 1]
    parts = [
        pairs_in(state, kind, 2)[:: -1 if swapped else 1] for kind in STORED for _, swapped in views_fed_by(kind, [key])
    ]
    return joined(parts)


def store_results(state: State, results: Mapping[Key, Pairs | Ids], into_new_graph: bool) -> None:
    pairs: dict[int, Pairs] = {}
    for key, found in results.items():
        if isinstance(key, Formula):
            state.sets[key.sets[0]] = mask_of(found[:, 0], state.size)  # type: ignore[index]
        elif isinstance(key, str):
            state.relations[key] = found
        elif isinstance(key, NewEdge) == into_new_graph:
            if not isinstance(found, Pairs):
                first, second = found[:, 0], found[:, 1]
                once = first <= second if is_symmetric(key) else slice(None)
                found = PairList(first[once].copy(), second[once].copy())
            pairs[key.kind if isinstance(key, NewEdge) else key] = found  # type: ignore[index]
    if into_new_graph:
        state.edges = Edges(state.size, pairs)
    elif pairs:
        state.edges = state.edges.replaced(pairs)


def part_of(state: State, keep: Mask) -> State:
    """The state on those nodes, which hold every edge, renumbered. Node 0 stays, since it pads short facts."""
    keep = np.concatenate(([True], keep[1:]))
    new_id, relations = ranks(keep), {name: stored_facts(state, name) for name in state.relations}
    return State(
        state.edges.renumbered(new_id, int(np.count_nonzero(keep))),
        {name: members[keep] for name, members in state.sets.items()},
        {name: new_id[rows[keep[rows].all(axis=1)]] for name, rows in relations.items()},
    )


def take_back(state: State, part: State, keep: Mask) -> None:
    """The inverse of `part_of`."""
    old_id = ids_of(np.concatenate(([True], keep[1:])))
    state.edges = part.edges.renumbered(old_id, state.size)
    state.relations = {name: old_id[stored_facts(part, name)] for name in part.relations}
    for name, members in part.sets.items():
        state.sets[name] = state.sets[name].copy()
        state.sets[name][old_id] = members
