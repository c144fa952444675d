"""Timing two sides of one task in the same run, with their answers compared."""

import gc
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Row(NamedTuple):
    task: str
    size: int
    ours: float
    peer: str
    theirs: float
    target: float

    def __str__(self):
        ratio = self.theirs / self.ours
        cells = (
            self.task,
            f"{self.size:,}",
            shown(self.ours),
            self.peer,
            shown(self.theirs),
            f"{ratio:,.{2 if ratio < 1 else 1}f}x",
        )
        return "| " + " | ".join(cells) + f" | {self.target:g}x{'' if ratio >= self.target else ', missed'} |"


HEADER = "| task | n | grewrite | peer | its time | ratio | target |\n|---|---:|---:|---|---:|---:|---:|"


def shown(seconds):
    unit, scale = ("s", 1) if seconds >= 1 else ("ms", 1e3) if seconds >= 1e-3 else ("µs", 1e6)
    return f"{seconds * scale:.3g} {unit}" if seconds * scale < 999.5 else f"1000 {unit}"


def timed(job: Callable, budget=0.6):
    """The median of the runs that fit the budget, after one to warm up; and the answer."""
    gc.collect()
    start = time.perf_counter()
    answer, times = job(), []
    first = time.perf_counter() - start
    while first < 8 and (not times or (sum(times) < budget and len(times) < 500)):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return float(np.median(times or [first])), answer


def compared(task, size, target, ours, peers, each=1):
    """Each side is (job, what makes its answer comparable). The fastest peer counts."""
    seconds, answer = timed(ours[0])
    expected, times = ours[1](answer), {}
    for name, (job, comparable) in peers.items():
        times[name], theirs = timed(job)
        require_same(task, name, expected, comparable(theirs))
    fastest = min(times, key=times.get)
    return Row(task, size, seconds / each, fastest, times[fastest] / each, target)


def require_same(task, peer, ours, theirs):
    if len(ours) != len(theirs) or not (
        np.array_equal(ours, theirs) if isinstance(ours, np.ndarray) else ours == theirs
    ):
        raise SystemExit(f"{task}: the answers of grewrite and {peer} differ")
