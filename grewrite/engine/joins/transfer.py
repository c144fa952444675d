"""Relations as the state has them, between runs of joins."""

from collections.abc import Iterable, Sequence

import numpy as np

from grewrite.engine.formula import Formula
from grewrite.engine.joins.clauses import Key, is_symmetric
from grewrite.engine.state import State
from grewrite.graph.pairs import NO_IDS, Ids, Mask, Pairs, ids_of, ranks


def as_stored(state: State, key: Key) -> Pairs | Sequence[Ids]:
    if isinstance(key, int):
        return state.edges.of(key)
    if isinstance(key, Formula):
        return [ids_of(state.mask(key))]
    return state.relations.get(key, [NO_IDS]) if isinstance(key, str) else [NO_IDS]


def stored_count(state: State, key: Key) -> int:
    if isinstance(key, int):
        return state.edges.count_of(key) * (1 + is_symmetric(key))
    stored = as_stored(state, key)
    return stored.count if isinstance(stored, Pairs) else len(stored[0])


def stored_columns(state: State, key: Key) -> Sequence[Ids]:
    """An array for each place, with a symmetric fact both ways round. Views and new edges have none."""
    stored = as_stored(state, key)
    if not isinstance(stored, Pairs):
        return stored
    first, second = stored.coordinates()
    if not is_symmetric(key):
        return [first, second]
    apart = first != second
    return [np.concatenate((first, second[apart])), np.concatenate((second, first[apart]))]


def part_of(state: State, keep: Mask) -> State:
    """The state on those nodes, which hold every edge, renumbered."""
    new_id, relations = ranks(keep), {}
    for name in state.relations:
        columns = state.columns(name)
        inside = np.logical_and.reduce([keep[column] for column in columns])
        relations[name] = [new_id[column[inside]] for column in columns]
    edges = state.edges.renumbered(new_id, int(np.count_nonzero(keep)))
    return State(edges, {name: members[keep] for name, members in state.sets.items()}, relations)


def take_back(state: State, part: State, keep: Mask, changed: Iterable[str]) -> None:
    """The sets, and the relations that changed. The others keep their facts about nodes that may yet come back."""
    old_id = ids_of(keep)
    state.relations |= {name: [old_id[column] for column in part.columns(name)] for name in changed}
    for name, members in part.sets.items():
        state.sets[name] = state.sets[name].copy()
        state.sets[name][old_id] = members
