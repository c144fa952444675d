"""The loops for joins on packed bits: a variable's candidates are the AND of some rows.

Every row lies in one `bank`. A matrix is named by its first row, and the row after its last says which of
its rows may have bits.
"""

from grewrite.base.compiled import Buffer, Kernel, bit, helper, lowest_bit

NONE = -1
# A source of a level's candidates, or a target of a head: the row BASE + the value of the variable KEY.
BASE, KEY, FORM = range(3)
HAS, LACKS, DIFFERS = range(3)  # forms of a source
# A target's FORM is the variable whose bit is set, or WHOLE_ROW for all of the last level's candidates.
WHOLE_ROW = -1


@helper
def _mark(bank: Buffer, base: int, row: int, column: int, size: int) -> None:
    bank[base + row, column >> 6] |= bit(column & 63)
    bank[base + size, row >> 6] |= bit(row & 63)


@helper
def _fill(bank: Buffer, sources: Buffer, first: int, stop: int, bound: Buffer, candidates: Buffer, depth: int) -> bool:
    """The first source is always one that HAS."""
    words, row = bank.shape[1], sources[first, BASE] + bound[sources[first, KEY]]
    for word in range(words):
        candidates[depth, word] = bank[row, word]
    for source in range(first + 1, stop):
        row = sources[source, BASE] + bound[sources[source, KEY]]
        if sources[source, FORM] == DIFFERS:
            candidates[depth, row >> 6] &= ~bit(row & 63)
        else:
            flip = -1 if sources[source, FORM] == LACKS else 0
            for word in range(words):
                candidates[depth, word] &= bank[row, word] ^ flip
    found = 0
    for word in range(words):
        found |= candidates[depth, word]
    return found != 0


@Kernel
def match_bits(
    bank: Buffer,
    size: int,
    levels: Buffer,
    sources: Buffer,
    targets: Buffer,
    last_useful: int,
    bound: Buffer,
    cursors: Buffer,
    candidates: Buffer,
    depth: int,
    fuel: int,
) -> int:
    """Level d binds variable d + 1 from sources[levels[d] : levels[d + 1]].

    Begin at depth -1. Gives the depth to go on from when the fuel runs out, or -1 at the end.
    """
    words, last, entering = bank.shape[1], len(levels) - 2, depth < 0
    while entering or (depth >= 0 and fuel > 0):
        fuel -= 1
        if entering:
            entering = False
            if not _fill(bank, sources, levels[depth + 1], levels[depth + 2], bound, candidates, depth + 1):
                continue
            if depth + 1 < last:
                depth += 1
                cursors[depth] = 0
                continue
            for target in range(len(targets)):
                base, key = targets[target, BASE], bound[targets[target, KEY]]
                if targets[target, FORM] != WHOLE_ROW:
                    _mark(bank, base, key, bound[targets[target, FORM]], size)
                    continue
                bank[base + size, key >> 6] |= bit(key & 63)
                for word in range(words):
                    bank[base + key, word] |= candidates[last, word]
            depth = min(depth, last_useful)
            continue
        word = cursors[depth]
        while word < words and not candidates[depth, word]:
            word += 1
        if word == words:
            depth -= 1
            continue
        position = lowest_bit(candidates[depth, word])
        candidates[depth, word] &= ~bit(position)
        cursors[depth], bound[depth + 1], entering = word, 64 * word + position, True
    return depth


@Kernel
def settle(bank: Buffer, size: int, pending: Buffer, held: Buffer, news: Buffer, adding: bool) -> int:
    """Move a relation's pending bits into what it holds and into its news, or take them out. Gives how many.

    Each of the three is a pair of matrices: by the first place, and by the second (NONE if there is one place).
    """
    words, changed = bank.shape[1], 0
    for side in range(2):
        for summary in range(words if news[side] != NONE else 0):
            while bank[news[side] + size, summary]:
                position = lowest_bit(bank[news[side] + size, summary])
                bank[news[side] + size, summary] &= ~bit(position)
                for word in range(words):
                    bank[news[side] + 64 * summary + position, word] = 0
    for side in range(2):
        for summary in range(words if pending[side] != NONE else 0):
            while bank[pending[side] + size, summary]:
                position = lowest_bit(bank[pending[side] + size, summary])
                bank[pending[side] + size, summary] &= ~bit(position)
                row = 64 * summary + position
                for word in range(words):
                    present = bank[held[side] + row, word]
                    fresh = bank[pending[side] + row, word] & (~present if adding else present)
                    bank[pending[side] + row, word] = 0
                    if not fresh:
                        continue
                    bank[held[side] + row, word] ^= fresh
                    if adding:
                        bank[news[side] + row, word] |= fresh
                        bank[news[side] + size, summary] |= bit(position)
                        bank[held[side] + size, summary] |= bit(position)
                    while fresh:
                        column = 64 * word + lowest_bit(fresh)
                        fresh &= ~bit(column & 63)
                        changed += 1
                        if held[1] != NONE and adding:
                            _mark(bank, held[1 - side], column, row, size)
                            _mark(bank, news[1 - side], column, row, size)
                        elif held[1] != NONE:
                            bank[held[1 - side] + column, row >> 6] &= ~bit(row & 63)
    return changed
