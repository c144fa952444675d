"""The values that one variable can take: its shortest row is scanned, and the other rows are tested."""

from grewrite.base.compiled import Buffer, bit, helper, lowest_bit, prefetch
from grewrite.engine.joins.gathering import clear_members, row_of
from grewrite.engine.joins.indexes import Indexes, row_at
from grewrite.engine.joins.rows import (
    BITS,
    COUNT,
    EMPTY_ROW,
    FORM,
    LIST,
    NONE,
    START,
    Memory,
    clear_bit,
    has_bit,
    holds,
    set_bit,
    span_of,
)
from grewrite.engine.joins.tables import (
    AT,
    BATCH,
    DIFFERS,
    END,
    EPOCH,
    FINISHED,
    FROM_GATHERED,
    FROM_SOURCES,
    FROM_WAVE,
    GATHERED,
    HAS,
    KEYS,
    LACKS,
    NEXT,
    READ_UNFINISHED,
    SCANNED,
    SEEN,
    STOP,
    UNGATHERED,
    UNSEEN,
    WAVE,
    WAVE_END,
    WAVE_OF,
    Lane,
    Level,
    Source,
)

# In place of a source that is scanned: the level's own bits, which have passed all tests or only those on bits.
TESTED_BITS, PARTLY_TESTED_BITS = -2, -3

CHEAP_TEST = 4  # a row that is spread out is so quick to test that it is scanned only if this many times shorter
_WORDS_PER_MEMBER = 4  # combining this many words of bits costs as much as scanning one member


@helper
def spread_out(memory: Memory, lane: Lane, scratch: int, row: int) -> int:
    """The address of bits that hold a row which is not bits itself. They are kept until another row needs them."""
    cells, start, old = memory.cells, lane.scratch_bits + scratch * memory.width, lane.spread[scratch]
    if old != row:
        lane.spread[scratch] = row
        for at in range(cells[old + START], cells[old + START] + span_of(cells, old)):
            memory.words[start + (max(cells[at], 0) >> 6)] = 0
        for at in range(cells[row + START], cells[row + START] + span_of(cells, row)):
            if cells[at] != NONE:
                set_bit(memory.words, start, cells[at])
    return start


@helper
def _not_seen_before(memory: Memory, lane: Lane, source: Source, word: int, bits: int) -> int:
    """Of those in one word, which now count as seen. Each word is stamped with its row, so none is ever cleared."""
    stamp, epoch = lane.seen + 2 * (source.scratch * memory.width + word), lane.registers[EPOCH]
    seen = memory.words[stamp + 1] if memory.words[stamp] == epoch else 0
    memory.words[stamp], memory.words[stamp + 1] = epoch, seen | bits
    return bits & ~seen


@helper
def _combine_bits(memory: Memory, indexes: Indexes, lane: Lane, sources: Buffer, level: Level, scanned: int) -> int:
    """Make the level's own bits from a row of bits, with every test that can be done a word at a time."""
    cells, words, width = memory.cells, memory.words, memory.width
    own, outcome = lane.level_bits + level.depth * width, TESTED_BITS
    start = cells[row_of(cells, indexes, lane.bound, sources[scanned]) + START] >> 1
    for at in range(width):
        words[own + at] = words[start + at]
    for number in range(level.first, level.stop):
        source = sources[number]
        if source.kind == DIFFERS:
            clear_bit(words, own, lane.bound[source.key])
        elif source.kind == UNSEEN and outcome == TESTED_BITS and number == level.stop - 1:
            for at in range(width):
                words[own + at] = _not_seen_before(memory, lane, source, at, words[own + at])
        elif source.kind > DIFFERS:
            outcome = PARTLY_TESTED_BITS
        elif source.kind != KEYS and number != scanned:
            row = row_of(cells, indexes, lane.bound, source)
            start = cells[row + START]
            if cells[row + FORM] == BITS:
                flip = 0 if source.kind == HAS else -1
                for at in range(width):
                    words[own + at] &= words[(start >> 1) + at] ^ flip
            elif source.kind == LACKS:
                clear_members(memory, own, row)
            else:
                outcome = PARTLY_TESTED_BITS
    return outcome


@helper
def enter(memory: Memory, indexes: Indexes, lane: Lane, sources: Buffer, level: Level) -> None:
    """Choose the row to scan. So a triangle at a hub costs less than the hub's degree."""
    cells, cursors, depth = memory.cells, lane.cursors, level.depth
    scanned, row, start, stop, ready = NONE, EMPTY_ROW, 0, 0, 0
    if level.origin == FROM_GATHERED:
        start = stop = lane.gathered
    elif level.origin == FROM_WAVE:
        start, stop = lane.registers[WAVE], lane.registers[WAVE_END]
    elif level.origin != FROM_SOURCES:
        start = lane.batches + depth * BATCH
        cells[start], stop = max(lane.bound[level.origin], 0), start + 1
    else:
        least = 1 << 62
        for number in range(level.first, level.stop):
            source = sources[number]
            if source.kind > KEYS:
                break
            other = row_of(cells, indexes, lane.bound, source)
            cost = cells[other + COUNT] * (1 if source.scratch == NONE else CHEAP_TEST)
            if cost and cells[other + FORM] == BITS:
                cost = cells[other + COUNT] + memory.width // _WORDS_PER_MEMBER
            if cost < least:
                least, scanned, row = cost, number, other
        if least and cells[row + FORM] == BITS:
            scanned, stop = _combine_bits(memory, indexes, lane, sources, level, scanned), memory.width
        elif least:
            start = cells[row + START]
            stop = start + span_of(cells, row)
            needs_no_test = level.stop - level.first == 1 and cells[row + FORM] == LIST
            ready = min(stop - start, BATCH) if needs_no_test else 0
    cursors[depth, NEXT], cursors[depth, END] = start, start + ready
    cursors[depth, AT], cursors[depth, STOP], cursors[depth, SCANNED] = start + ready, stop, scanned


@helper
def _sift(memory: Memory, indexes: Indexes, lane: Lane, source: Source, start: int, stop: int, kept: int) -> int:
    """Copy the candidates that pass a test to `kept`, which may be where they are. Gives their end."""
    cells, words = memory.cells, memory.words
    if source.kind == DIFFERS:
        other = lane.bound[source.key]
        for at in range(start, stop):
            node = cells[kept] = cells[at]
            kept += node != other
        return kept
    if source.kind == FINISHED:
        wave_of = lane.registers[WAVE_OF]
        own = cells[wave_of + lane.bound[source.key]]
        end = kept + stop - start
        for at in range(start, stop):
            node = cells[kept] = cells[at]
            kept += cells[wave_of + node] < own
        lane.registers[READ_UNFINISHED] |= kept < end
        return kept
    if source.kind == UNSEEN:
        for at in range(start, stop):
            node = cells[kept] = cells[at]
            kept += _not_seen_before(memory, lane, source, node >> 6, bit(node & 63)) != 0
        return kept
    if source.kind == SEEN:
        stamps, epoch = lane.stamps, lane.registers[EPOCH]
        for at in range(start, stop):
            node = cells[kept] = cells[at]
            kept += words[stamps + node] == epoch
            words[stamps + node] = epoch
        return kept
    bits, unwanted = lane.gathered_bits, 0 if source.kind == HAS else 1
    if source.kind != UNGATHERED:
        row = row_of(cells, indexes, lane.bound, source)
        if cells[row + FORM] == BITS:
            bits = cells[row + START] >> 1
        elif source.scratch != NONE:
            bits = spread_out(memory, lane, source.scratch, row)
        else:
            for at in range(start, stop):
                node = cells[kept] = cells[at]
                kept += holds(memory, row, node) != unwanted
            return kept
    for at in range(start, stop):
        node = cells[kept] = cells[at]
        kept += has_bit(words, bits, node) ^ unwanted
    return kept


@helper
def refill(memory: Memory, indexes: Indexes, lane: Lane, sources: Buffer, level: Level, most: int) -> int:
    """Test up to that many more of the scanned row, or a word more. Gives how much of the row that took."""
    cells, cursors, depth = memory.cells, lane.cursors, level.depth
    before, scanned = cursors[depth, AT], cursors[depth, SCANNED]
    if level.origin == FROM_GATHERED:
        cursors[depth, STOP] = lane.gathered + lane.registers[GATHERED]
    if before == cursors[depth, STOP]:
        return 0
    batch = lane.batches + depth * BATCH
    start = end = batch
    if scanned <= TESTED_BITS:
        own, after = lane.level_bits + depth * memory.width, before
        while after < memory.width and end - batch <= max(most - 64, 0):
            word = memory.words[own + after]
            while word:
                cells[end] = 64 * after + lowest_bit(word)
                end += 1
                word &= ~bit(lowest_bit(word))
            after += 1
    else:
        after = min(before + most, cursors[depth, STOP])
        if scanned != NONE and cells[row_of(cells, indexes, lane.bound, sources[scanned]) + FORM] != LIST:
            for at in range(before, after):
                node = cells[end] = cells[at]
                end += node != NONE
        else:
            start, end = before, after
    for number in range(level.first, level.first if scanned == TESTED_BITS else level.stop):
        if number != scanned and sources[number].kind != KEYS and start < end:
            start, end = batch, _sift(memory, indexes, lane, sources[number], start, end, batch)
    cursors[depth, NEXT], cursors[depth, END], cursors[depth, AT] = start, end, after
    return after - before


@helper
def fetch_ahead(memory: Memory, indexes: Indexes, lane: Lane, sources: Buffer, level: Level) -> None:
    """Ask for the rows of all ready candidates at once. One by one, each would be waited for in turn."""
    cells, start, end = memory.cells, lane.cursors[level.depth, NEXT], lane.cursors[level.depth, END]
    for number in range(level.first_ahead, level.stop_ahead if end - start > 1 else 0):
        base = indexes.bases[sources[number].index]
        for at in range(start, end):
            prefetch(cells, cells[row_at(base, cells[at]) + START])
