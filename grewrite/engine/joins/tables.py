"""The tables that drive the join loop, so that a new rule needs no compilation, and the state of a thread.

A table is an array of records with the fields of one of these classes.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.compiled import Buffer
from grewrite.engine.joins.rows import NONE

NO_VARIABLE = 0  # a variable that always has the value NONE

# What a source says of a level's candidates. The first two can also list them.
HAS, KEYS, LACKS, DIFFERS, UNSEEN, SEEN, UNGATHERED, FINISHED = range(8)


class Source(NamedTuple):
    """HAS, LACKS: the index's row for two variables has the candidate, or lacks it. KEYS: it has a row there.

    DIFFERS: it is not the value of `key`. UNSEEN, SEEN: whether this level has had it before, for the row at hand.
    UNGATHERED: the row at hand lacks it so far. FINISHED: its row is in an earlier wave than that of `key`.
    """

    kind: int
    index: int = NONE  # type: ignore[assignment]
    key: int = NO_VARIABLE
    second: int = NO_VARIABLE
    scratch: int = NONE  # the bits that the row is spread out on, to be tested; or which UNSEEN it is


# What a level does with its candidates:
#   DESCEND  binds each, and goes on to the level below
#   GATHER   adds them to the row at hand
#   FEED     a DESCEND to a GATHER of one row, in one loop. FEED_TESTED is the same with one test
#   APPEND   a DESCEND to a GATHER of one row whose members are all new, which are copied straight to the target
#   WITNESS  given any, adds the value of the plan's column, and goes back to the level `below`
#   SCATTER  binds each, and writes that one fact
# The first three descend from any candidate that they have no quicker way for.
DESCEND, APPEND, FEED_TESTED, FEED, GATHER, WITNESS, SCATTER = range(7)
FROM_SOURCES, FROM_GATHERED, FROM_WAVE = -1, -2, -3


class Level(NamedTuple):
    """One variable of a rule. Its candidates are what sources[first:stop] agree on."""

    variable: int
    depth: int
    origin: int  # FROM_SOURCES, FROM_GATHERED, FROM_WAVE, or a variable whose value is the only candidate
    first: int
    stop: int
    action: int
    below: int
    above: int
    beside: int  # the level to take up when this one is through: another rule for the same row
    is_shared: int  # it binds the key of the target's row, so each thread takes only its own
    ends_row: int  # it binds the last key, so the row at hand is written after each candidate
    first_ahead: int = 0  # sources whose rows for its candidates will be wanted soon
    stop_ahead: int = 0


# MATCH runs a plan. NEWS and DIFFERENCE count the facts of `target` for END_ROUND, which goes on at `other` if
# there is news, and else at `target`.
# CHECK stops the loop if `target` has a fact.
MATCH, CLEAR, SWAP, CHECK, NEWS, DIFFERENCE, END_ROUND = range(7)


class Instruction(NamedTuple):
    operation: int
    target: int = NONE
    other: int = NONE  # for MATCH, an index without whose facts there is no match; for CLEAR, the number of places
    root: int = NONE  # the first level
    mode: int = NONE
    key: int = NO_VARIABLE  # the target's variables
    second: int = NO_VARIABLE
    column: int = NO_VARIABLE
    first_filter: int = 0  # the sources that the row at hand is tested against before it is written
    stop_filter: int = 0
    is_recursive: int = False  # a level takes its candidates from the row at hand


class Tables(NamedTuple):
    instructions: Buffer
    levels: Buffer
    sources: Buffer


def table_of(records: Sequence[Any], record_type: Any) -> Buffer:
    return np.array(list(records), [(field, np.int32) for field in record_type._fields])


# The registers of a thread, which let the loop pause and go on.
# GATHERED counts the listed members of the row at hand. If IS_DENSE, its bits have more.
POSITION, LEVEL, IS_ENTERING, GATHERED, IS_DENSE, EPOCH, CHANGE, ROUND, SNAPSHOT, NEW_FACTS, DIFFERING = range(11)
# The keys of the wave at hand lie from WAVE to WAVE_END, and each node's wave number from WAVE_OF on.
WAVE, WAVE_END, WAVE_OF, READ_UNFINISHED = range(11, 15)
REGISTERS = 16

# A cursor, one for each depth: the candidates that are ready, from NEXT to END, and what is left of the row that
# is SCANNED, from AT to STOP.
NEXT, END, AT, STOP, SCANNED = range(5)
CURSOR = 8
BATCH = 256  # candidates that are tested at a time


class Lane(NamedTuple):
    """One thread's state. The numbers are addresses of its working memory."""

    number: int
    registers: Buffer
    bound: Buffer  # the value of each variable
    cursors: Buffer
    spread: Buffer  # the row that each scratch holds
    gathered: int  # the row at hand, as a list
    gathered_bits: int  # and as bits
    batches: int  # for each depth
    level_bits: int  # for each depth
    scratch_bits: int
    stamps: int  # for SEEN: a word for each node
    seen: int  # for each UNSEEN: two words for each of a row of bits
    keys: int  # a list's header


# Why the loop returned.
DONE, PAUSED, NEEDS_MEMORY, NEEDS_THREADS, ROUND_DONE, SNAPSHOT_DUE, OSCILLATES, FAULT = range(8)
