"""When to stop interpreting a loop: once that has cost about as much as the alternative."""

import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from grewrite.base.cache import cache_folder, make_room_for

STEP_SECONDS = 2e-7  # what one unit of `work` takes when interpreted
_FAIR_PART = 1 / 50  # of the time that compiling takes
_TRIAL_SECONDS = 0.005  # of a job: many find no match, and end at once whatever their estimate
_MOST_OVERRUN = 2  # times the cost of loading
_DEBT, _SECONDS_PER_MARK = ".interpreted", 0.1
_NUMBA_IS_OFF = os.environ.get("NUMBA_DISABLE_JIT", "").strip() not in ("", "0")
_accounts: list["Account"] = []


class Policy:
    mode = "never" if _NUMBA_IS_OFF else os.environ.get("GREWRITE_COMPILE", "auto")  # or "always"
    load_seconds = 0.15  # of numba, and a few loops from the cache
    compile_seconds = 1.5  # of a usual loop. A program that asks once tends to ask again, so it waits no longer for any
    is_one_shot = False  # a command, which counts a long compilation in full, and what earlier commands spent
    spent = 0.0
    numba_ready = False


class Account:
    """What interpreting one loop has cost."""

    def __init__(self, source: Callable[..., Any]) -> None:
        self._source = source
        self.long_compile_seconds: float | None = None  # if it takes far longer than a usual loop
        self._spent_before_job: float | None = None  # by all loops
        self._spent = self._spent_before = 0.0
        self._is_cached: bool | None = None
        _accounts.append(self)

    def begin_job(self) -> None:
        """From now on, each call's `work` is that of the whole job which it is part of."""
        self._spent_before_job = Policy.spent

    def charge(self, seconds: float) -> None:
        self._spent += seconds
        Policy.spent += seconds

    def would_repay(self, work: float) -> bool:
        """Whether to compile the loop, or load it, before it takes that many steps."""
        coming = work * STEP_SECONDS
        if not Policy.numba_ready and self._is_too_soon_to_load(coming):
            return False
        if self._is_cached is None:
            self._is_cached = os.path.isdir(self.folder())
            self._spent_before = self._debt()
        if self._is_cached:
            return True
        if Policy.is_one_shot and self.long_compile_seconds:
            return self._spent_before + self._spent + coming > self.long_compile_seconds
        # Loops work in teams, so one that has done a fair part of the work is compiled with the rest.
        has_done_its_part = self._spent + coming > _FAIR_PART * Policy.compile_seconds
        return has_done_its_part and Policy.spent + coming > Policy.compile_seconds

    def _is_too_soon_to_load(self, coming: float) -> bool:
        if self._spent_before_job is None:
            foreseen = coming + self._spent  # a loop that was called again and again tends to go on as long
            return Policy.spent + foreseen < Policy.load_seconds
        is_untried = Policy.spent - self._spent_before_job < _TRIAL_SECONDS
        # A job may overrun its estimate, and loading near its end would pay twice.
        looks_short = self._spent_before_job + coming < Policy.load_seconds
        has_run_away = Policy.spent > _MOST_OVERRUN * Policy.load_seconds
        return (is_untried or looks_short) and not has_run_away

    def folder(self) -> str:
        """Named after the sources, with those of the helpers and constants that the loop may use."""
        folders = dict.fromkeys(map(os.path.dirname, (self._source.__code__.co_filename, __file__)))
        files = [entry for folder in folders for entry in os.scandir(folder) if entry.name.endswith(".py")]
        stamps = sorted((entry.path, entry.stat().st_mtime_ns) for entry in files)
        version = zlib.crc32(repr((stamps, sys.version)).encode())
        return os.path.join(cache_folder(), "loops", f"{self._source.__name__}-{version:08x}")

    def _debt(self) -> float:
        try:
            return os.path.getsize(self.folder() + _DEBT) * _SECONDS_PER_MARK
        except OSError:
            return 0.0

    def record_debt(self) -> None:
        """As marks in a file, to which several commands can add at once."""
        if self.long_compile_seconds and self._is_cached is False:
            with suppress(OSError):
                make_room_for(path := self.folder() + _DEBT)
                with open(path, "ab") as file:
                    file.write(b"." * int(self._spent / _SECONDS_PER_MARK))


def record_debts() -> None:
    for account in _accounts:
        account.record_debt()
