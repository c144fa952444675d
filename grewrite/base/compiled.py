"""Hot loops, written once: interpreted at first, and compiled by numba when that would pay.

A kernel takes numbers, numpy arrays and named tuples of those, allocates nothing, and never indexes from the end.
Interpreted, it sees each array as a memoryview, whose items are plain ints and far quicker to reach than numpy's,
and an array of records, which it may only read, as a list of named tuples.

It is compiled for the types of its first call, and then called without a look at them, which would take longer than
a small job does. So an argument always has the same type, and an array is contiguous.
"""

import threading
import time
from collections import namedtuple
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import numpy as np

from grewrite.base.policy import Account, Policy

Buffer = Any  # an array inside a kernel
_Function = TypeVar("_Function", bound=Callable[..., Any])

_lock = threading.Lock()
_helpers: list[tuple[Callable[..., Any], bool]] = []  # and whether to inline it


@cache
def _record_type(fields: tuple[str, ...]) -> Any:
    return namedtuple("Record", fields)


def _for_python(argument: Any) -> Any:
    if type(argument) is np.ndarray:
        assert argument.flags.c_contiguous
        fields = argument.dtype.names
        return list(map(_record_type(fields)._make, argument.tolist())) if fields else argument.data
    return argument._make(map(_for_python, argument)) if hasattr(argument, "_make") else argument


class Kernel:
    def __init__(self, source: Callable[..., Any]) -> None:
        self.source, self.account = source, Account(source)
        self.compiled: Callable[..., Any] | None = None

    def __call__(self, work: float, *arguments: Any) -> Any:
        """Run the loop. `work` estimates the steps that it will take."""
        if self.compiled and Policy.mode != "never":
            return self.compiled(*arguments)
        if self.will_compile(work):
            return self._compile(arguments)(*arguments)
        start = time.perf_counter()
        result = self.source(*map(_for_python, arguments))
        self.account.charge(time.perf_counter() - start)
        return result

    def will_compile(self, work: float) -> bool:
        if Policy.mode != "auto":
            return Policy.mode != "never"
        return self.compiled is not None or self.account.would_repay(work)

    def _compile(self, arguments: Sequence[Any]) -> Callable[..., Any]:
        """On a thread of its own, so that Ctrl-C is heard at once and does not leave numba half way."""
        from concurrent.futures import ThreadPoolExecutor

        compiler = ThreadPoolExecutor(1, "grewrite")
        compiling = compiler.submit(self._compile_here, arguments)
        compiler.shutdown(wait=False)
        return compiling.result()

    def _compile_here(self, arguments: Sequence[Any]) -> Callable[..., Any]:
        with _lock:
            if not self.compiled:
                from grewrite.base import jit

                if jit.is_switched_off():  # by numba's own configuration file
                    Policy.mode = "never"
                    return lambda *arguments: self(0, *arguments)
                Policy.numba_ready = True
                folder = self.account.folder()
                if not (loop := jit.loaded(arguments, folder)):
                    while _helpers:
                        jit.allow(*_helpers.pop())
                    loop = jit.compiled(self.source, arguments, folder)
                self.compiled = loop
            return self.compiled


def helper(function: _Function) -> _Function:
    """Mark a function that kernels of the same folder call."""
    _helpers.append((function, True))
    return function


def subroutine(function: _Function) -> _Function:
    """A helper that is long or seldom runs, and so is not copied into its callers."""
    _helpers.append((function, False))
    return function


@helper
def bit(position: int) -> int:
    """A signed word with one bit set, whether ints wrap round or not."""
    return -1 << 63 if position == 63 else 1 << position


@helper
def lowest_bit(word: int) -> int:
    """The position of the lowest set bit; one instruction when compiled."""
    return (word & -word).bit_length() - 1


@helper
def bit_count(word: int) -> int:
    """How many of a signed word's bits are set; one instruction when compiled."""
    return (word & (1 << 64) - 1).bit_count()


@helper
def prefetch(array: Buffer, at: int) -> None:
    """Start to bring an item into the cache. It does nothing when interpreted."""
