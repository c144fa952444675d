"""A line on the terminal that shows that long work is going on, and how far it is where that is known."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS, _TICK_SECONDS = 0.5, 0.1


class Meter:
    def __init__(self) -> None:
        self.fraction: tuple[int, int] | None = None
        self._lock, self._since, self._drawn = threading.Lock(), 0.0, 0

    @contextmanager
    def running(self) -> Iterator[None]:
        finished, self._since = threading.Event(), time.monotonic()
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
            self._since, self.fraction = time.monotonic(), None

    def _tick(self, finished: threading.Event) -> None:
        while not finished.wait(_TICK_SECONDS):
            with self._lock:
                elapsed = time.monotonic() - self._since
                if self.fraction:
                    done, total = self.fraction
                    self._draw(f"[{'#' * (20 * done // total):.<20}] {done / total:.0%} of {total:,} cases")
                elif elapsed > _QUIET_SECONDS:
                    self._draw(f"working, {elapsed:.0f} s (Ctrl-C stops)")

    def _draw(self, text: str) -> None:
        if text or self._drawn:
            text = text[: (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1]
            sys.stderr.write(f"\r{text.ljust(self._drawn)}\r")
            sys.stderr.flush()
            self._drawn = len(text)
