"""The loop that spreads sets along edges, for 64 questions at a time: one bit of each word a question."""

from typing import NamedTuple

from grewrite.base.compiled import Buffer, Kernel, bit, helper, lowest_bit
from grewrite.graph.adjacency import Neighbours

LANES = 64
SAME_NODE = -1  # in place of a slot of the index
# A rule's columns. Its two conditions are ranges of literals; a literal is 2 * set, plus 1 for "not in".
# FEEDS says that a rule of the same phase reads the target.
FROM_START, FROM_STOP, SLOT, TO_START, TO_STOP, TARGET, FEEDS = RULE_COLUMNS = range(7)
# A phase's columns. Only a node in one of a range of sets, which are written as literals, can match any of its rules;
# unless it matches ANYWHERE.
FIRST_RULE, END_OF_RULES, ANYWHERE, FIRST_TRIGGER, END_OF_TRIGGERS = PHASE_COLUMNS = range(5)
_TOUCHED, _QUEUED = 1, 2


class Script(NamedTuple):
    """A spread as tables."""

    phases: Buffer
    rules: Buffer
    literals: Buffer
    outputs: Buffer


class Memory(NamedTuple):
    """All zeros between searches, but for `touched` and `ends`."""

    members: Buffer  # [node, set]: a bit for each question
    flags: Buffer
    touched: Buffer
    agenda: Buffer  # a bit for each node in the sweep up, and in its second half for the sweep down
    summary: Buffer  # a bit for each word of the agenda
    ends: Buffer


@helper
def _holding(literals: Buffer, start: int, stop: int, members: Buffer, node: int, lanes: int) -> int:
    for at in range(start, stop):
        word = members[node, literals[at] >> 1]
        lanes &= ~word if literals[at] & 1 else word
        if not lanes:
            break
    return lanes


@helper
def _touch(flags: Buffer, touched: Buffer, count: int, node: int) -> int:
    if flags[node] & _TOUCHED:
        return count
    flags[node] |= _TOUCHED
    touched[count] = node
    return count + 1


@helper
def _schedule(agenda: Buffer, summary: Buffer, key: int) -> None:
    agenda[key >> 6] |= bit(key & 63)
    summary[key >> 12] |= bit(key >> 6 & 63)


@Kernel
def spread(
    graph: Neighbours,
    order: Buffer,
    places: Buffer,
    script: Script,
    ranges: Buffer,
    items: Buffer,
    memory: Memory,
    sizes: Buffer,
    found: Buffer,
) -> int:
    """Answer up to 64 questions. Input set s of question q is items[ranges[q, s, 0] : ranges[q, s, 1]].

    Nodes are visited in sweeps up and down the `order`, so that questions which go the same way travel together.
    Writes sizes[output, question] and gives their total; the members go to `found`, end to end, if they fit.
    """
    offsets, neighbours, stride = graph
    phases, rules, literals, outputs = script
    members, flags, touched, agenda, summary, ends = memory
    questions, size, count, half = ranges.shape[0], len(flags), 0, 32 * len(agenda)
    every_lane = -1 if questions == LANES else ~(-1 << questions)
    for given in range(ranges.shape[1]):
        shared_start, shared_stop = 0, len(items)  # questions often share a long stretch
        for question in range(questions):
            shared_start = max(shared_start, ranges[question, given, 0])
            shared_stop = min(shared_stop, ranges[question, given, 1])
        for at in range(shared_start, shared_stop):
            members[items[at], given] = every_lane
            count = _touch(flags, touched, count, items[at])
        for question in range(questions):
            at = ranges[question, given, 0]
            while at < ranges[question, given, 1]:
                if shared_start <= at < shared_stop:
                    at = shared_stop
                    continue
                members[items[at], given] |= bit(question)
                count = _touch(flags, touched, count, items[at])
                at += 1

    for phase in range(len(phases)):
        anywhere, waiting, cursor = phases[phase, ANYWHERE], 0, 0
        for at in range(size if anywhere else count):
            node, may_match = at if anywhere else touched[at], anywhere + 0
            for trigger in range(phases[phase, FIRST_TRIGGER], phases[phase, END_OF_TRIGGERS]):
                may_match |= members[node, literals[trigger] >> 1]
            if may_match:
                flags[node] |= _QUEUED
                _schedule(agenda, summary, size - 1 - places[node])
                waiting += 1
        while waiting:
            while not summary[cursor]:
                cursor = cursor + 1 if cursor + 1 < len(summary) else 0
            word = 64 * cursor + lowest_bit(summary[cursor])
            key = 64 * word + lowest_bit(agenda[word])
            agenda[word] &= ~bit(key & 63)
            if not agenda[word]:
                summary[cursor] &= ~bit(word & 63)
            place = size - 1 - key if key < half else key - half
            node = order[place]
            waiting -= 1
            flags[node] &= _TOUCHED
            for rule in range(phases[phase, FIRST_RULE], phases[phase, END_OF_RULES]):
                lanes = _holding(literals, rules[rule, FROM_START], rules[rule, FROM_STOP], members, node, every_lane)
                if not lanes:
                    continue
                slot, grown, start, stop = rules[rule, SLOT], rules[rule, TARGET], 0, 1
                if slot != SAME_NODE:
                    start, stop = offsets[stride * node + slot], offsets[stride * node + slot + 1]
                for at in range(start, stop):
                    target = node if slot == SAME_NODE else neighbours[at]
                    fresh = lanes & ~members[target, grown]
                    fresh = _holding(literals, rules[rule, TO_START], rules[rule, TO_STOP], members, target, fresh)
                    if fresh:
                        members[target, grown] |= fresh
                        count = _touch(flags, touched, count, target)
                        if not flags[target] & _QUEUED and rules[rule, FEEDS]:
                            flags[target] |= _QUEUED
                            upward = places[target] < place or (places[target] == place and key < half)
                            _schedule(agenda, summary, size - 1 - places[target] if upward else half + places[target])
                            waiting += 1

    total = 0
    for output in range(len(outputs)):
        for question in range(questions):
            sizes[output, question] = 0
        for at in range(count):
            lanes = members[touched[at], outputs[output]]
            while lanes:
                sizes[output, lowest_bit(lanes)] += 1
                lanes &= ~bit(lowest_bit(lanes))
        for question in range(questions):
            ends[question] = min(total, len(found))
            total += sizes[output, question]
        for at in range(count if total <= len(found) else 0):
            lanes = members[touched[at], outputs[output]]
            while lanes:
                question = lowest_bit(lanes)
                found[ends[question]] = touched[at]
                ends[question] += 1
                lanes &= ~bit(question)
    for at in range(count):
        flags[touched[at]] = 0
        for stored in range(members.shape[1]):
            members[touched[at], stored] = 0
    return total
