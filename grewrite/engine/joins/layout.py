"""The columns of the tables that the join loop reads and writes."""

NONE = -1

# A fact. The counts are there only if some rule drops; then come the links of the lists that it is in.
RELATION, A, B, C, FLAGS, NEXT_CHANGED = range(6)
ADDS, DROPS, EPOCH = range(6, 9)
OLD, NEW, QUEUED = 1, 2, 4  # flags: it held before the last round; it holds now; it awaits the commit

# A relation. Its indexes and its views are ranges of those tables. GAINED and LOST begin the lists of its
# changed facts; in a stage's first round, EVERY begins that of all its facts if it OPENS some rule.
MODE, INDEX_START, INDEX_STOP, VIEW_START, VIEW_STOP, REMOVABLE, OPENS, SIZE, GAINED, LOST, EVERY = range(11)
# Modes: it only grows; its live adds and drops decide; it holds while an edge does.
STICKY, COUNTED, SUPPORTED = range(3)
# How an edge goes into a view. A symmetric view that is only ever tested keeps each pair once.
STRAIGHT, SWAPPED, SORTED = range(3)

# An index: lists of one relation's facts, by no, one or two of their columns. Two make a GROUP fact.
LIST_BASE, KEY, SECOND_KEY, GROUP, LINK = range(5)

# A test of bound variables. Bit (flags & 3) of PASSES says whether a fact's state is accepted.
FORM, SUBJECT, X, Y, Z, PASSES = range(6)
FACT, SORTED_FACT, MASK, DIFFER = range(4)

# A head is like a test, but begins with the count that a match changes, if any.
COUNTER = 0

# An option, one way to list candidates: an index with variables for keys. It binds variables to A, B and C.
OWN_TEST, BINDS = range(5, 7)

# A level binds variables by its shortest option.
OPTION_START, OPTION_STOP, TEST_START, TEST_STOP = range(4)

# A plan: the matches of one rule that begin with one list of one relation's facts.
LEVEL_START, LEVEL_STOP, HEAD_START, HEAD_STOP, TRIGGER, CHANGES, SIGN, LAST_USEFUL, RULE, FIRED = range(10)

# A cursor, one for each level.
NEXT, OPTION = range(2)

# The registers, which let the loop pause and go on.
PHASE, POSITION, DEPTH, USED, HASHED, QUEUE_SIZE, ROUND, EPOCH_NOW, DIFFERING, SNAPSHOT, FLIPS, SCANNED = range(12)
REGISTERS = 12
STARTING, MATCHING, COMMITTING, LOADING = range(4)

# Why the loop returned.
SETTLED, PAUSED, FULL, OSCILLATES, ROUND_DONE = range(5)
