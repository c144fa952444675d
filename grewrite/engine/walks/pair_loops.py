"""The loops that find all accepted pairs.

A place is a (node, state) pair. `condense` turns the graph of places into a DAG of items, in topological
order. An item holds tokens: a token below `width` is a column of the result, and any other is item
`token - width`. An item's row is its columns with the rows of its items. The last items are the sources.
"""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.engine.walks.automaton import ACCEPTS, DEAD, ENDS, GOES_ON, NEXT, START
from grewrite.graph.edges import Neighbours

NOTHING = -1  # the token of a place that leads to no column
FRAME_WIDTH = 7


class Places(NamedTuple):
    """The graph of places: the model's edges, each node's class, and the automaton."""

    graph: Neighbours
    classes: Buffer
    moves: Buffer


class Items(NamedTuple):
    """Item n holds tokens[bounds[n] : bounds[n + 1]]."""

    bounds: Buffer
    tokens: Buffer


class Tarjan(NamedTuple):
    """The working memory of `condense`."""

    marks: Buffer  # by place, zero at first
    frames: Buffer  # the suspended visits
    unfinished: Buffer  # the places of open components
    pending: Buffer  # their tokens
    taken: Buffer  # by token, zero at first


class Columns(NamedTuple):
    """Of `width` columns, every `stride`th from `first`."""

    width: int
    first: int
    stride: int


class Block(NamedTuple):
    """Rows of bits, of which row r begins at bits[start + r * pitch]. `filled` says which have any."""

    bits: Buffer
    filled: Buffer
    start: int
    pitch: int


class Lists(NamedTuple):
    """Row r is members[starts[r] : starts[r] + lengths[r]]."""

    starts: Buffer
    lengths: Buffer
    members: Buffer


class Search(NamedTuple):
    """The working memory of `search_rows`, and where its rows go."""

    seen: Buffer  # a stretch for each state, zero at first
    stack: Buffer
    accepted: Buffer  # by node, zero at first: a bit for each result whose row at hand has it
    found: Buffer  # the nodes with any such bit
    lengths: Buffer  # [result, source]
    members: Buffer  # [result, the rows end to end]
    used: Buffer  # by result


@helper
def _finished(token: int) -> int:
    """A place's mark is 0 before its visit, its rank while it is open, and then this. Its own inverse."""
    return -2 - token


@Kernel
def condense(
    places: Places, sources: Buffer, column: Buffer, width: int, memory: Tarjan, inner: Items, outer: Items
) -> int:
    """Tarjan's algorithm without recursion. A component with one token is that token, not an item.

    Fills `inner` with the items and `outer` with the sources, and gives the number of items.
    """
    (offsets, neighbours, stride), classes, moves = places
    marks, frames, unfinished, pending, taken = memory
    bounds, tokens = inner
    source_bounds, source_tokens = outer
    states = moves.shape[0] - 1
    items = used = opened = waiting = source_used = 0
    bounds[0] = source_bounds[0] = 0
    for row in range(len(sources)):
        node, state, slot, at, stop, lowest, base, depth = sources[row], START, -1, 0, 0, 0, 0, 0
        while True:
            if at < stop:
                target = neighbours[at]
                later = moves[state, classes[node], NEXT + slot]
                at += 1
                place = target * states + later - 1
                mark = marks[place]
                if mark > 0:
                    lowest = min(lowest, mark)
                    continue
                if mark < 0:
                    pending[waiting] = _finished(mark)
                    waiting += mark != _finished(NOTHING)
                    continue
                accepted = moves[later, classes[target], ACCEPTS]
                if moves[later, classes[target], GOES_ON]:
                    frames[depth, 0], frames[depth, 1], frames[depth, 2] = node, state, slot
                    frames[depth, 3], frames[depth, 4], frames[depth, 5] = at, stop, lowest
                    frames[depth, 6] = base
                    depth += 1
                    unfinished[opened] = place
                    opened += 1
                    marks[place] = opened
                    node, state, slot, at, stop, lowest, base = target, later, -1, 0, 0, opened, waiting
                pending[waiting] = column[target]
                waiting += accepted
                continue
            slot += 1
            while slot < stride and moves[state, classes[node], NEXT + slot] == DEAD:
                slot += 1
            if slot < stride:
                at, stop = offsets[stride * node + slot], offsets[stride * node + slot + 1]
                continue
            if depth == 0:
                break
            if lowest == marks[node * states + state - 1]:
                first = used
                if waiting - base == 1:
                    token = pending[base]
                else:
                    for held in range(base, waiting):
                        token = tokens[used] = pending[held]
                        used += taken[token] != first + 1
                        taken[token] = first + 1
                    if used - first > 1:
                        token = width + items
                        items += 1
                        bounds[items] = used
                    elif used > first:
                        token, used = tokens[first], first
                        taken[token] = 0
                    else:
                        token = NOTHING
                while opened >= lowest:
                    opened -= 1
                    marks[unfinished[opened]] = _finished(token)
                pending[base] = token
                waiting = base + (token != NOTHING)
            depth -= 1
            node, state, slot = frames[depth, 0], frames[depth, 1], frames[depth, 2]
            at, stop, lowest = frames[depth, 3], frames[depth, 4], min(lowest, frames[depth, 5])
            base = frames[depth, 6]
        for held in range(waiting):
            source_tokens[source_used + held] = pending[held]
        source_used += waiting
        source_bounds[row + 1] = source_used
        waiting = 0
    return items


@Kernel
def or_rows(items: Items, columns: Columns, own: Buffer, words: int, inner: Block, out: Block) -> None:
    """Rows of bits for as many of the columns as fit in `words`, from the rows of the `inner` items.

    Row r is left without the column own[r], if `own` is not empty.
    """
    bounds, tokens = items
    width, first_column, stride = columns
    item_rows, item_filled = inner.bits, inner.filled
    rows, filled, row_start, row_words = out
    for item in range(len(bounds) - 1):
        start = row_start + item * row_words
        row = rows[start : start + words]
        for word in range(words):
            row[word] = 0
        any_bit = False
        for at in range(bounds[item], bounds[item + 1]):
            token = tokens[at]
            if token >= width:
                if item_filled[token - width]:
                    any_bit = True
                    other = item_rows[(token - width) * words : (token - width + 1) * words]
                    for word in range(words):
                        row[word] |= other[word]
                continue
            bit = token - first_column
            if stride > 1:
                bit = -1 if bit % stride else bit // stride
            if 0 <= bit < 64 * words:
                any_bit = True
                row[bit >> 6] |= 1 << (bit & 63)
        filled[item] = any_bit
        if len(own) and 0 <= own[item] - first_column < 64 * words:
            bit = own[item] - first_column
            row[bit >> 6] &= ~(1 << (bit & 63))


@Kernel
def merge_lists(items: Items, width: int, own: Buffer, inner: Lists, taken: Buffer, out: Lists, budget: int) -> int:
    """Rows as lists, and their total length; or -1 once they outgrow `out` or the budget of steps.

    With `own`, the rows are sources: they lie end to end, each without the column own[r] unless that is
    negative. Without, they are items, and one that equals the list of one of its items shares that list.
    """
    bounds, tokens = items
    item_starts, item_lengths, item_lists = inner
    starts, lengths, lists = out
    used = 0
    for item in range(len(bounds) - 1):
        stamp, start, longest = item + 1, used, -1
        if len(own) and own[item] >= 0:
            taken[own[item]] = stamp
        for at in range(bounds[item], bounds[item + 1]):
            token = tokens[at]
            length = 1 if token < width else item_lengths[token - width]
            budget -= length
            if budget < 0 or used + length >= len(lists):
                return -1
            if token < width:
                lists[used] = token
                used += taken[token] != stamp
                taken[token] = stamp
                continue
            if longest < 0 or length > item_lengths[longest]:
                longest = token - width
            for member in item_lists[item_starts[token - width] : item_starts[token - width] + length]:
                lists[used] = member
                used += taken[member] != stamp
                taken[member] = stamp
        starts[item], lengths[item] = start, used - start
        if not len(own) and longest >= 0 and item_lengths[longest] == used - start:
            starts[item], used = item_starts[longest], start
    return used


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
