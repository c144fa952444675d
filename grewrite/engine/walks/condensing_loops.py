"""The loops that find all accepted pairs by sharing the work of their sources.

`condense` turns the graph of places into a DAG of items, in topological order.
An item holds tokens: a token below `width` is a column of the result, and any other is item
`token - width`. An item's row is its columns with the rows of its items. The last items are the sources.
"""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.engine.walks.automaton import ACCEPTS, DEAD, GOES_ON, NEXT, START
from grewrite.engine.walks.ground import Places

NOTHING = -1  # the token of a place that leads to no column
FRAME_WIDTH = 7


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
    rows, filled, row_start, pitch = out
    for item in range(len(bounds) - 1):
        start = row_start + item * pitch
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
