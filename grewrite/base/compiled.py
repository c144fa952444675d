"""Hot loops, written once: interpreted at first, and compiled by numba when that would pay.

A kernel takes numbers, numpy arrays and named tuples of those, allocates nothing, and never indexes from the end.
Interpreted, it sees each array as a memoryview, whose items are plain ints and far quicker to reach than numpy's,
and an array of records, which it may only read, as a list of named tuples.
"""

import os
import sys
import threading
import time
import zlib
from collections import namedtuple
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import numpy as np

from grewrite.base.files import cache_folder

Buffer = Any  # an array inside a kernel
_Function = TypeVar("_Function", bound=Callable[..., Any])

STEP_SECONDS = 3e-7  # what one unit of `work` takes when interpreted
_DEBT, _SECONDS_PER_MARK = ".interpreted", 0.1
_NUMBA_IS_OFF = os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0")
_lock = threading.Lock()
_kernels: list["Kernel"] = []
_helpers: list[tuple[Callable[..., Any], bool]] = []  # and whether to inline it


class Policy:
    """When to stop interpreting: once it has cost about as much as the alternative."""

    mode = "never" if _NUMBA_IS_OFF else os.environ.get("GREWRITE_COMPILE", "auto")  # or "always"
    load_seconds = 0.55  # of numba, and a first loop from the cache
    compile_seconds = 1.5  # of a usual loop. A program that asks once tends to ask again, so it waits no longer for any
    is_one_shot = False  # a command, which counts each loop's own cost, and what earlier commands spent on it
    spent = 0.0
    numba_ready = False


@cache
def _record_type(fields: tuple[str, ...]) -> Any:
    return namedtuple("Record", fields)


def _for_python(argument: Any) -> Any:
    if type(argument) is np.ndarray:
        fields = argument.dtype.names
        return list(map(_record_type(fields)._make, argument.tolist())) if fields else argument.data
    return argument._make(map(_for_python, argument)) if hasattr(argument, "_make") else argument


class Kernel:
    def __init__(self, source: Callable[..., Any]) -> None:
        self.source = source
        self.cost = 1.0  # of compiling it, in usual loops
        _kernels.append(self)
        self.compiled: Callable[..., Any] | None = None
        self._spent = self._spent_before = 0.0
        self._cached: bool | None = None

    def __call__(self, work: float, *arguments: Any) -> Any:
        """Run the loop. `work` estimates the steps that it will take."""
        if self.compiled and Policy.mode != "never":
            return self.compiled(*arguments)
        if self.will_compile(work):
            return self._compile(arguments)(*arguments)
        start = time.perf_counter()
        result = self.source(*map(_for_python, arguments))
        elapsed = time.perf_counter() - start
        self._spent += elapsed
        Policy.spent += elapsed
        return result

    def will_compile(self, work: float) -> bool:
        if Policy.mode != "auto":
            return Policy.mode != "never"
        if self.compiled:
            return True
        coming = work * STEP_SECONDS
        # A costly loop is told of its whole job at each call. It may overrun: loading near the end would pay twice.
        own = coming if self.cost > 1 else self._spent + coming
        is_short = own < Policy.load_seconds and Policy.spent < 2 * Policy.load_seconds
        if is_short and not Policy.numba_ready:
            return False
        if self._cached is None:
            self._cached = os.path.isdir(self._folder())
            self._spent_before = self._debt() if Policy.is_one_shot and not self._cached else 0.0
        if Policy.is_one_shot and self.cost > 1 and not self._cached:
            return self._spent_before + self._spent + coming > self.cost * Policy.compile_seconds
        # Kernels work in teams, so one that has done a fair part of the work is compiled with the rest.
        fair_part = self._spent + coming > Policy.compile_seconds / 50
        return self._cached or (fair_part and Policy.spent + coming > Policy.compile_seconds)

    def _debt(self) -> float:
        try:
            return os.path.getsize(self._folder() + _DEBT) * _SECONDS_PER_MARK
        except OSError:
            return 0.0

    def record_debt(self) -> None:
        """As marks in a file, to which several commands can add at once."""
        if self.cost > 1 and self._cached is False and not self.compiled:
            with suppress(OSError):
                os.makedirs(os.path.dirname(self._folder()), mode=0o700, exist_ok=True)
                with open(self._folder() + _DEBT, "ab") as file:
                    file.write(b"." * int(self._spent / _SECONDS_PER_MARK))

    def _folder(self) -> str:
        """Named after the sources: numba itself would miss a change to a helper or a constant in another file."""
        folders = dict.fromkeys(map(os.path.dirname, (self.source.__code__.co_filename, __file__)))
        files = [entry for folder in folders for entry in os.scandir(folder) if entry.name.endswith(".py")]
        stamps = sorted((entry.path, entry.stat().st_mtime_ns) for entry in files)
        version = zlib.crc32(repr((stamps, sys.version)).encode())
        return os.path.join(cache_folder(), "loops", f"{self.source.__name__}-{version:08x}")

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
                while _helpers:
                    jit.allow(*_helpers.pop())
                folder = self._folder()
                try:
                    os.makedirs(folder, mode=0o700, exist_ok=True)
                    self.compiled = jit.compiled(self.source, arguments, folder)
                except Exception:  # a damaged or read-only cache fails in any number of ways
                    import shutil

                    shutil.rmtree(folder, ignore_errors=True)
                    self.compiled = jit.compiled(self.source, arguments, None)
            return self.compiled


def record_debts() -> None:
    for kernel in _kernels:
        kernel.record_debt()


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
