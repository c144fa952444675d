"""A line on the terminal that shows that long work is going on, and how far it is where that is known."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 0.5  # shorter work shows nothing
_TICK_SECONDS = 0.1
_BAR_LENGTH = 20


class Meter:
    def __init__(self, columns: Callable[[], int]) -> None:
        self.fraction: tuple[int, int] | None = None
        self._columns = columns
        self._lock = threading.Lock()
        self._since = 0.0
        self._drawn = 0  # characters

    @contextmanager
    def running(self) -> Iterator[None]:
        self._since = time.monotonic()
        finished = threading.Event()
        thread = threading.Thread(target=self._tick, args=(finished,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()
            with self.hidden():
                pass

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Out of the way of other output. The wait then starts afresh."""
        with self._lock:
            self._draw("")
            yield
            self._since = time.monotonic()
            self.fraction = None

    def _tick(self, finished: threading.Event) -> None:
        while not finished.wait(_TICK_SECONDS):
            with self._lock:
                elapsed = time.monotonic() - self._since
                if self.fraction:
                    done, total = self.fraction
                    bar = ("#" * (_BAR_LENGTH * done // total)).ljust(_BAR_LENGTH, ".")
                    self._draw(f"[{bar}] {done / total:.0%} of {total:,} cases")
                elif elapsed > _QUIET_SECONDS:
                    self._draw(f"working, {elapsed:.0f} s (Ctrl-C stops)")

    def _draw(self, text: str) -> None:
        if text or self._drawn:
            text = text[: self._columns() - 1]
            sys.stderr.write(f"\r{text.ljust(self._drawn)}\r")
            sys.stderr.flush()
            self._drawn = len(text)
