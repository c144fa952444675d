"""python -m benchmarks [NAME ...]: grewrite against its peers, with every answer compared."""

import sys

import grewrite as gw
from benchmarks.tasks import TASKS
from benchmarks.timing import HEADER
from grewrite.base.policy import Policy

if unknown := set(sys.argv[1:]) - {task.__name__ for task in TASKS}:
    sys.exit(f"no such task: {', '.join(unknown)}; choose from {', '.join(task.__name__ for task in TASKS)}")
Policy.mode = "always"  # a warm process, without waiting for it to warm
gw.model("a -> c <- b").essential()  # compiles the join loop, which would otherwise count as a long first run
print(HEADER)
for task in TASKS:
    if task.__name__ in sys.argv or not sys.argv[1:]:
        for row in task():
            print(row, flush=True)
