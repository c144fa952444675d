"""The join loop. It is driven by the tables of layout.py, so a new rule needs no new compilation.

A round finds only the matches that the last round's changes made or broke. Where facts can be dropped,
each keeps a count of the live matches that add it and of those that drop it.
"""

from grewrite.base.compiled import Buffer, Kernel, helper
from grewrite.engine.joins import layout as at

HEADROOM = 160  # more facts than one match or one commit can create


@helper
def _search(facts: Buffer, table: Buffer, relation: int, a: int, b: int, c: int) -> tuple[int, int]:
    """The fact or NONE, and the slot of the hash table where it is or belongs.

    The first slot that is tried lies beside those of a's other facts, which are probably in the cache.
    Those places can be crowded, so the later tries are scattered.
    """
    mixed = (a * 0x9E3779B1 + b * 0x85EBCA77 + c * 0x42B2AE3D + relation * 0x27D4EB2F) & 0xFFFFFFFF
    slot = (32 * a + (mixed >> 27)) & (len(table) - 1)
    mixed = (mixed ^ mixed >> 15) * 0x2C1B3C6D & 0xFFFFFFFF
    following = mixed * len(table) >> 32
    while True:
        fact = table[slot] - 1
        if fact < 0 or (
            facts[fact, at.A] == a
            and facts[fact, at.B] == b
            and facts[fact, at.RELATION] == relation
            and facts[fact, at.C] == c
        ):
            return fact, slot
        slot, following = following, (following + (mixed | 1)) & (len(table) - 1)


@helper
def _obtain(facts: Buffer, table: Buffer, registers: Buffer, relation: int, a: int, b: int, c: int) -> int:
    fact, slot = _search(facts, table, relation, a, b, c)
    if fact == at.NONE:
        fact = registers[at.USED]
        registers[at.USED] = registers[at.HASHED] = table[slot] = fact + 1
        for column in range(at.FLAGS, min(at.EPOCH + 1, facts.shape[1])):
            facts[fact, column] = 0
        facts[fact, at.RELATION], facts[fact, at.A], facts[fact, at.B], facts[fact, at.C] = relation, a, b, c
    return fact


@helper
def _enqueue(facts: Buffer, queue: Buffer, registers: Buffer, fact: int) -> None:
    if not facts[fact, at.FLAGS] & at.QUEUED:
        facts[fact, at.FLAGS] |= at.QUEUED
        queue[registers[at.QUEUE_SIZE]] = fact
        registers[at.QUEUE_SIZE] += 1


@helper
def _note_change(facts: Buffer, relations: Buffer, fact: int, changes: int) -> None:
    relation = facts[fact, at.RELATION]
    facts[fact, at.NEXT_CHANGED] = relations[relation, changes]
    relations[relation, changes] = fact


@helper
def _relink(store: Buffer, fact: int, change: int) -> None:
    """Put a fact into its lists (change 1) or take it out (-1). A list is (first fact + 1, length)."""
    facts, table, _, registers, relations, indexes, _, lists = store
    relation = facts[fact, at.RELATION]
    for index in range(relations[relation, at.INDEX_START], relations[relation, at.INDEX_STOP]):
        owner, link = indexes[index, at.LIST_BASE], indexes[index, at.LINK]
        if indexes[index, at.GROUP] != at.NONE:
            keys = facts[fact, indexes[index, at.KEY]], facts[fact, indexes[index, at.SECOND_KEY]]
            owner += _obtain(facts, table, registers, indexes[index, at.GROUP], keys[0], keys[1], 0)
        elif indexes[index, at.KEY] != at.NONE:
            owner += facts[fact, indexes[index, at.KEY]]
        lists[owner, 1] += change
        if change > 0:
            following, previous = lists[owner, 0] - 1, fact
            facts[fact, link], lists[owner, 0] = following, fact + 1
            if relations[relation, at.REMOVABLE]:
                facts[fact, link + 1] = at.NONE
        else:
            following, previous = facts[fact, link], facts[fact, link + 1]
            if previous != at.NONE:
                facts[previous, link] = following
            else:
                lists[owner, 0] = following + 1
        if relations[relation, at.REMOVABLE] and following != at.NONE:
            facts[following, link + 1] = previous


@helper
def _forget_changes(store: Buffer) -> None:
    facts, relations = store[0], store[4]
    for relation in range(len(relations)):
        for changes in range(at.GAINED, at.LOST + 1):
            fact, relations[relation, changes] = relations[relation, changes], at.NONE
            while fact != at.NONE:
                facts[fact, at.FLAGS] ^= at.OLD
                if changes == at.LOST:
                    _relink(store, fact, -1)
                fact = facts[fact, at.NEXT_CHANGED]


@helper
def _commit(store: Buffer, fact: int) -> None:
    facts, table, queue, registers, relations, _, views, _ = store
    relation = facts[fact, at.RELATION]
    facts[fact, at.FLAGS] &= ~at.QUEUED
    held, mode = facts[fact, at.FLAGS] & at.NEW != 0, relations[relation, at.MODE]
    holds = mode == at.STICKY or facts[fact, at.ADDS] > 0 or (mode == at.COUNTED and held and not facts[fact, at.DROPS])
    if holds == held:
        return
    change = 1 if holds else -1
    facts[fact, at.FLAGS] ^= at.NEW
    relations[relation, at.SIZE] += change
    registers[at.FLIPS] += 1
    if registers[at.PHASE] == at.LOADING:
        facts[fact, at.FLAGS] |= at.OLD
    else:
        _note_change(facts, relations, fact, at.GAINED if holds else at.LOST)
    if holds:
        _relink(store, fact, 1)
    if mode == at.STICKY:
        registers[at.DIFFERING] += 1
    else:  # a fact whose epoch is the current one differs from the snapshot
        returned = facts[fact, at.EPOCH] == registers[at.EPOCH_NOW]
        facts[fact, at.EPOCH] = 0 if returned else registers[at.EPOCH_NOW]
        registers[at.DIFFERING] += -1 if returned else 1
    for row in range(relations[relation, at.VIEW_START], relations[relation, at.VIEW_STOP]):
        view, a, b = views[row, 0], facts[fact, at.A], facts[fact, at.B]
        if views[row, 1] == at.SWAPPED or (views[row, 1] == at.SORTED and a > b):
            a, b = b, a
        seen = _obtain(facts, table, registers, view, a, b, 0)
        if relations[view, at.MODE] == at.SUPPORTED:
            facts[seen, at.ADDS] += change
        _enqueue(facts, queue, registers, seen)


@helper
def _open_level(store: Buffer, options: Buffer, levels: Buffer, level: int, bound: Buffer) -> tuple[int, int]:
    """The option with the shortest list, and its first fact. So a triangle at a hub costs less than its degree."""
    facts, table, lists = store[0], store[1], store[7]
    shortest, best, first = 1 << 40, 0, at.NONE
    for option in range(levels[level, at.OPTION_START], levels[level, at.OPTION_STOP]):
        owner, key = options[option, at.LIST_BASE], bound[options[option, at.KEY]]
        if options[option, at.GROUP] != at.NONE:
            key, _ = _search(facts, table, options[option, at.GROUP], key, bound[options[option, at.SECOND_KEY]], 0)
        if key == at.NONE or not lists[owner + key, 1]:
            return option, at.NONE
        if lists[owner + key, 1] < shortest:
            shortest, best, first = lists[owner + key, 1], option, lists[owner + key, 0] - 1
    return best, first


@helper
def _match(
    store: Buffer,
    masks: Buffer,
    plans: Buffer,
    levels: Buffer,
    options: Buffer,
    tests: Buffer,
    heads: Buffer,
    bound: Buffer,
    cursors: Buffer,
    plan: int,
    fuel: int,
) -> int:
    """Go through one plan's matches until DEPTH is negative, or fuel or room runs out. Gives the fuel left."""
    facts, table, queue, registers, _, _, _, _ = store
    depth, top, bottom = registers[at.DEPTH], plans[plan, at.LEVEL_START], plans[plan, at.LEVEL_STOP]
    while depth >= 0 and fuel > 0 and registers[at.USED] + HEADROOM < len(facts):
        fuel -= 1
        level, option, candidate = top + depth, cursors[depth, at.OPTION], cursors[depth, at.NEXT]
        if candidate == at.NONE:
            depth -= 1
            continue
        cursors[depth, at.NEXT] = facts[candidate, options[option, at.LINK]]
        for place in range(3):
            bound[options[option, at.BINDS + place]] = facts[candidate, at.A + place]
        registers[at.SCANNED] += depth == 0
        passes = True
        for test in range(levels[level, at.TEST_START], levels[level, at.TEST_STOP]):
            subject, x, y = tests[test, at.SUBJECT], bound[tests[test, at.X]], bound[tests[test, at.Y]]
            if tests[test, at.FORM] <= at.SORTED_FACT:
                fact = candidate
                if test != options[option, at.OWN_TEST]:
                    if tests[test, at.FORM] == at.SORTED_FACT and x > y:
                        x, y = y, x
                    fact, _ = _search(facts, table, subject, x, y, bound[tests[test, at.Z]])
                passes = tests[test, at.PASSES] >> (0 if fact == at.NONE else facts[fact, at.FLAGS] & 3) & 1 != 0
            else:
                passes = masks[subject, x] if tests[test, at.FORM] == at.MASK else x != y
            if not passes:
                break
        if not passes:
            continue
        if level + 1 < bottom:
            option, candidate = _open_level(store, options, levels, level + 1, bound)
            if candidate != at.NONE:
                depth += 1
                cursors[depth, at.OPTION], cursors[depth, at.NEXT] = option, candidate
            continue
        for head in range(plans[plan, at.HEAD_START], plans[plan, at.HEAD_STOP]):
            x, y, z = bound[heads[head, at.X]], bound[heads[head, at.Y]], bound[heads[head, at.Z]]
            fact = _obtain(facts, table, registers, heads[head, at.SUBJECT], x, y, z)
            if heads[head, at.COUNTER]:
                facts[fact, heads[head, at.COUNTER]] += plans[plan, at.SIGN]
            if heads[head, at.COUNTER] or not facts[fact, at.FLAGS] & at.NEW:
                _enqueue(facts, queue, registers, fact)
        plans[plan, at.FIRED] = registers[at.ROUND] + 1
        depth = plans[plan, at.LAST_USEFUL]
    registers[at.DEPTH] = depth
    return fuel


@Kernel
def advance(
    facts: Buffer,
    table: Buffer,
    queue: Buffer,
    registers: Buffer,
    relations: Buffer,
    indexes: Buffer,
    views: Buffer,
    lists: Buffer,
    masks: Buffer,
    plans: Buffer,
    levels: Buffer,
    options: Buffer,
    tests: Buffer,
    heads: Buffer,
    bound: Buffer,
    cursors: Buffer,
    opening_plans: int,
    single_round: bool,
    fuel: int,
) -> int:
    """Run a stage on from where it paused. The first round uses plans[:opening_plans], and later ones the rest."""
    store = (facts, table, queue, registers, relations, indexes, views, lists)
    for fact in range(registers[at.HASHED], registers[at.USED]):
        _, slot = _search(
            facts, table, facts[fact, at.RELATION], facts[fact, at.A], facts[fact, at.B], facts[fact, at.C]
        )
        table[slot] = fact + 1
    registers[at.HASHED] = registers[at.USED]

    while True:
        if registers[at.PHASE] == at.MATCHING:
            plan = registers[at.POSITION]
            while plan < (len(plans) if registers[at.ROUND] else opening_plans):
                first = relations[plans[plan, at.TRIGGER], plans[plan, at.CHANGES]]
                if registers[at.DEPTH] < 0 and first != at.NONE:
                    registers[at.DEPTH] = registers[at.SCANNED] = 0
                    cursors[0, at.NEXT], cursors[0, at.OPTION] = (
                        first,
                        levels[plans[plan, at.LEVEL_START], at.OPTION_START],
                    )
                if registers[at.DEPTH] >= 0:
                    fuel = _match(store, masks, plans, levels, options, tests, heads, bound, cursors, plan, fuel)
                    if registers[at.DEPTH] >= 0:
                        registers[at.POSITION] = plan
                        return at.FULL if fuel > 0 else at.PAUSED
                plan += 1

        if registers[at.PHASE] < at.COMMITTING:
            _forget_changes(store)
            registers[at.POSITION] = registers[at.FLIPS] = 0
        if registers[at.PHASE] == at.STARTING:
            for fact in range(registers[at.USED]):
                if relations[facts[fact, at.RELATION], at.MODE] == at.COUNTED:
                    facts[fact, at.ADDS] = facts[fact, at.DROPS] = 0
                if relations[facts[fact, at.RELATION], at.OPENS] and facts[fact, at.FLAGS] & at.NEW:
                    _note_change(facts, relations, fact, at.EVERY)
            registers[at.PHASE] = at.MATCHING
            continue

        registers[at.PHASE] = max(registers[at.PHASE], at.COMMITTING)
        while registers[at.POSITION] < registers[at.QUEUE_SIZE]:
            if registers[at.USED] + HEADROOM >= len(facts):
                return at.FULL
            _commit(store, queue[registers[at.POSITION]])
            registers[at.POSITION] += 1
        registers[at.PHASE], registers[at.POSITION], registers[at.QUEUE_SIZE] = at.MATCHING, opening_plans, 0
        registers[at.ROUND] += 1
        if not registers[at.FLIPS]:
            return at.SETTLED
        if not registers[at.DIFFERING]:
            return at.OSCILLATES
        if registers[at.ROUND] >= 2 * registers[at.SNAPSHOT]:  # Brent's method finds a cycle of any length
            registers[at.SNAPSHOT], registers[at.DIFFERING] = registers[at.ROUND], 0
            registers[at.EPOCH_NOW] += 1
        if single_round:
            return at.ROUND_DONE
