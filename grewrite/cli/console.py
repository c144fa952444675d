"""Results to standard output, and everything else to standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import partial
from typing import TextIO

from grewrite.base.errors import GrewriteError, GrewriteWarning
from grewrite.base.files import reason
from grewrite.formats.registry import losses
from grewrite.script import rendering
from grewrite.script.answers import Answer

FINE, FAILED, ERROR = range(3)
_COLOURS = {"error": "1;31", "warning": "1;33", "help": "1;36"}
_WIDEST_HELP = 120  # columns


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


def wants_colour(stream: TextIO | None) -> bool:
    return is_terminal(stream) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def columns_of(stream: TextIO) -> int:
    """Of a terminal. Some say 0."""
    return os.get_terminal_size(stream.fileno()).columns or 80


def _coloured(line: str) -> str:
    label, colon, rest = line.partition(":")
    return f"\x1b[{_COLOURS[label]}m{label}\x1b[0m{colon}{rest}" if label in _COLOURS else line


class Console:
    def __init__(self, format: str) -> None:
        self.format = format
        self.status = FINE
        self.shown = False  # whether any result has been
        self._last_was_long = False
        self._reader_left = sys.stdout is None
        self._meter = None
        if is_terminal(sys.stderr):
            from grewrite.cli.meter import Meter

            self._meter = Meter(partial(columns_of, sys.stderr))
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(encoding=None if is_terminal(sys.stdout) else "utf-8", errors="backslashreplace")

    def progress(self, done: int, total: int) -> None:
        if self._meter:
            self._meter.fraction = done, total

    def _without_meter(self) -> AbstractContextManager[None]:
        return self._meter.hidden() if self._meter else nullcontext()

    def say(self, text: str) -> None:
        """On standard error."""
        if wants_colour(sys.stderr):
            text = "\n".join(map(_coloured, text.split("\n")))
        with self._without_meter(), suppress(OSError):
            if sys.stderr:
                print(text, file=sys.stderr, flush=True)

    def warn(self, warning: GrewriteWarning) -> None:
        self.say(warning.render())

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show progress while the work lasts, and any error in place of a traceback."""
        try:
            with self._meter.running() if self._meter else nullcontext():
                yield
        except Exception as error:
            if os.environ.get("GREWRITE_DEBUG"):
                raise
            self.status = ERROR
            self.say(_as_our_error(error).render())

    def show_all(self, answers: Iterable[Answer]) -> None:
        for answer in answers:
            self._show(answer)
            if answer.failure:
                self.status = max(self.status, FAILED)
                self.say(answer.failure.render())

    def _pieces(self, answer: Answer) -> Iterable[str | bytes]:
        if self.format == "json":
            return rendering.json_line(answer)
        if self.format != "text":
            for note in losses(answer.value, self.format):
                self.warn(note)
            return () if answer.is_check else rendering.in_format(answer, self.format)
        if not is_terminal(sys.stdout):
            return rendering.text(answer)
        if hasattr(answer.value, "sections"):  # help, whose module is loaded only when it is asked for
            answer.value.width = min(_WIDEST_HELP, columns_of(sys.stdout)) - 1
        return rendering.terminal_text(answer)

    def _show(self, answer: Answer) -> None:
        """If the reader goes away, as `head` does, the script still runs to its end."""
        if self._reader_left:
            return
        is_long = not isinstance(answer.value, bool)
        wants_a_gap = self.format == "text" and self.shown and (is_long or self._last_was_long)
        gap = "\n" if wants_a_gap else ""
        try:
            for piece in self._pieces(answer):
                self._write(piece if isinstance(piece, bytes) else gap + piece)
                gap = ""
                self.shown = True
                self._last_was_long = is_long
            sys.stdout.flush()
        except BrokenPipeError:
            self._reader_left = True
        except OSError as error:
            raise GrewriteError(f"cannot write the results: {reason(error)}") from None

    def _write(self, piece: str | bytes) -> None:
        if isinstance(piece, str):
            with self._without_meter() if is_terminal(sys.stdout) else nullcontext():
                sys.stdout.write(piece)
        elif is_terminal(sys.stdout):
            raise GrewriteError(f"{self.format} is not text", help="redirect the output to a file")
        else:
            sys.stdout.buffer.write(piece)


def _as_our_error(error: Exception) -> GrewriteError:
    if isinstance(error, GrewriteError):
        return error
    if isinstance(error, MemoryError):
        return GrewriteError("the machine ran out of memory", help="set GREWRITE_MAX_MEMORY_MB to what it has free")
    if isinstance(error, RecursionError):
        return GrewriteError("the input is nested more deeply than Python allows")
    return GrewriteError(f"a fault in grewrite: {error!r}", help="please report it; GREWRITE_DEBUG=1 shows where")
