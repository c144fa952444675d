"""Compiled loops release the interpreter's lock, so a job in parts can use every core."""

import os
import threading
from collections.abc import Callable, Iterator
from functools import cache
from queue import SimpleQueue
from typing import TypeVar

_Result = TypeVar("_Result")
_MOST_THREADS = 8  # the loops wait for memory, so more gain little

# Starting a thread takes as long as a mid-sized query does, so they are kept. Each waits on its own queue.
_idle: list[SimpleQueue[Callable[[], None]]] = []
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


@cache
def cores() -> int:
    available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(available or 1, _MOST_THREADS)


def _serve(tasks: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        tasks.get()()


def _hand_out(job: Callable[[int], None], number: int, outcomes: SimpleQueue[BaseException | None]) -> None:
    try:
        tasks = _idle.pop()
    except IndexError:
        tasks = SimpleQueue()
        threading.Thread(target=_serve, args=(tasks,), name="grewrite", daemon=True).start()

    def task() -> None:
        outcome = None
        try:
            job(number)
        except BaseException as failure:
            outcome = failure
        _idle.append(tasks)
        outcomes.put(outcome)

    tasks.put(task)


def in_parallel(job: Callable[[int], _Result], count: int) -> list[_Result]:
    """The results of job(0) to job(count - 1), each run on a thread of its own."""
    if count == 1:
        return [job(0)]
    results: dict[int, _Result] = {}
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

    def run(number: int) -> None:
        results[number] = job(number)

    for number in range(1, count):
        _hand_out(run, number, outcomes)
    run(0)
    for _ in range(1, count):
        if failure := outcomes.get():
            raise failure
    return [results[number] for number in range(count)]


def equal_part(length: int, part: int, parts: int) -> slice:
    return slice(length * part // parts, length * (part + 1) // parts)


def share_out(job: Callable[[Iterator[int]], None], parts: range, count: int) -> None:
    """Let that many threads take the parts as they go. After an error or Ctrl-C, none takes another."""
    remaining = iter(parts)
    try:
        in_parallel(lambda _: job(remaining), count)
    finally:
        for _ in remaining:
            pass
