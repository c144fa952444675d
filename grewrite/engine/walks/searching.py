"""All the pairs that an automaton accepts, by a search from each source."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grewrite.base.compiled import Buffer, Kernel
from grewrite.base.threads import cores, equal_part, in_parallel
from grewrite.engine.walks.automaton import ACCEPTS, DEAD, ENDS, GOES_ON, NEXT, START, Automaton
from grewrite.engine.walks.ground import THREAD_STEPS, Ground, Places
from grewrite.graph.marks import is_symmetric
from grewrite.graph.pairs import Ids, Pairs, Piece, SparseRows

_STEPS_PER_EDGE = 8  # separate searches that take more than this would be beaten by condensing
_TRIAL_SHARE = 64  # the first searches may spend this part of the budget, since one source proves little
_LEAST_TRIAL, _MOST_TRIAL = 200, 10_000  # steps
_FEW_STEPS = 60_000  # compiled, even so many take no longer than setting out to condense


class Search(NamedTuple):
    """The working memory of `search_rows`, and where its rows go."""

    seen: Buffer  # a stretch for each state, zero at first
    stack: Buffer
    accepted: Buffer  # by node, zero at first: a bit for each result whose row at hand has it
    found: Buffer  # the nodes with any such bit
    lengths: Buffer  # [result, source]
    members: Buffer  # [result, the rows end to end]
    used: Buffer  # by result


@Kernel
def search_rows(places: Places, sources: Buffer, keep_loops: bool, search: Search, allowance: int, rate: int) -> bool:
    """A search of its own from each source: the quickest way while few searches cover the same ground.

    False as soon as the steps exceed the allowance, which grows by `rate` with each source.
    """
    (offsets, neighbours, stride), classes, moves = places
    seen, stack, accepted, found, lengths, lists, used = search
    for row in range(len(sources)):
        node, state, stamp, count, depth = sources[row], START, row + 1, 0, 0
        allowance += rate
        accepted[node] = not keep_loops  # so it is never listed
        while True:
            here = classes[node]
            for slot in range(stride):
                later = moves[state, here, NEXT + slot]
                if later == DEAD:
                    continue
                targets = neighbours[offsets[stride * node + slot] : offsets[stride * node + slot + 1]]
                allowance -= len(targets) + 1
                if allowance < 0:
                    return False
                # These loops do without branches, which could not be predicted.
                for target in targets:
                    earlier, results = accepted[target], moves[later, classes[target], ACCEPTS]
                    accepted[target], found[count] = earlier | results, target
                    count += (earlier == 0) & (results != 0)
                if moves[later, 0, ENDS]:
                    continue
                for target in targets:
                    place = (later - 1) * len(classes) + target
                    stack[depth, 0], stack[depth, 1] = target, later
                    depth += moves[later, classes[target], GOES_ON] & (seen[place] != stamp)
                    seen[place] = stamp
            if depth == 0:
                break
            depth -= 1
            node, state = stack[depth, 0], stack[depth, 1]
        for result in range(len(used)):
            end = used[result]
            for at in range(count):
                target = lists[result, end] = found[at]
                end += accepted[target] & 1
                accepted[target] >>= 1
            lengths[result, row], used[result] = end - used[result], end
        accepted[sources[row]] = 0
    return True


def _budget(ground: Ground, results: int) -> int:
    return _STEPS_PER_EDGE * ground.index.work * results


def _searched_pieces(
    ground: Ground, automaton: Automaton, results: int, sources: Ids, rows: Ids, allowance: int, rate: int
) -> list[Piece]:
    """A piece for each result; or none, if the steps run out. `rows` are the sources' numbers in the result."""
    size = ground.index.size
    most_members = min(allowance + rate * len(sources), size * len(sources))
    seen = np.zeros(size * (automaton.size - 1), np.int32)
    stack = np.empty((size * automaton.size + 1, 2), np.int32)
    accepted, found = np.zeros(size, np.int8), np.empty(size + 1, np.int32)
    lengths = np.empty((results, len(sources)), np.int32)
    members, used = np.empty((results, most_members + 1), np.int32), np.zeros(results, np.int64)
    search = Search(seen, stack, accepted, found, lengths, members, used)
    places = Places(ground.index.arrays, ground.classes, automaton.moves)
    if not search_rows(_budget(ground, results) / 2, places, sources, ground.keeps_loops, search, allowance, rate):
        return []
    return [(rows, lengths[result], members[result, :total]) for result, total in enumerate(used.tolist())]


def searched_pairs(ground: Ground, automaton: Automaton, letters: Sequence[int], flipped: bool) -> dict[int, Pairs]:
    """For each letter that the automaton serves; or for none, if searching proves wasteful."""
    sources, rows = ground.members(automaton.first_classes)
    budget = _budget(ground, len(letters))
    rate = budget // (len(sources) or 1)
    if len(sources) * ground.index.work * automaton.size < _FEW_STEPS and search_rows.will_compile(0):
        allowance = _FEW_STEPS
    else:
        allowance = _LEAST_TRIAL + min(budget // _TRIAL_SHARE, _MOST_TRIAL)
    threads = cores() if budget > THREAD_STEPS else 1

    def search(part: int) -> list[Piece]:
        own = equal_part(len(sources), part, threads)
        return _searched_pieces(ground, automaton, len(letters), sources[own], rows[own], allowance, rate)

    parts = in_parallel(search, threads)
    if not all(parts):
        return {}
    found: dict[int, Pairs] = {}
    for result, letter in enumerate(letters):
        pairs = SparseRows([pieces[result] for pieces in parts], ground.new_id, is_symmetric(letter))
        found[letter] = pairs.transposed() if flipped else pairs
    return found
