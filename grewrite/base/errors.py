"""Errors as data: a message, a place in some text, and advice."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from grewrite.base.text import clipped, display_width, printable

_CONTEXT = 50  # characters shown on each side of the place in a long line
_MOST_COMPARED_LETTERS, _MOST_COMPARED_NAMES = 80, 20_000  # a million names would take longer than reading them


class Source(NamedTuple):
    """A text whose lines end in a line feed, and the name that messages call it by."""

    name: str
    text: str

    def __repr__(self) -> str:
        return f"Source({self.name!r})"

    def span(self, start: int, end: int | None = None) -> "Span":
        return Span(self, start, start + 1 if end is None else end)

    def line_span(self, line: int) -> "Span":
        """The whole of a line, counted from 1."""
        rest = self.text.split("\n", line - 1)[-1]
        start = len(self.text) - len(rest)
        return Span(self, start, start + len(rest.partition("\n")[0]))


class Span(NamedTuple):
    """A stretch of a source, by character offsets."""

    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        return self.source.text.count("\n", 0, self.start) + 1

    @property
    def column(self) -> int:
        return self.start - self.source.text.rfind("\n", 0, self.start)

    @property
    def place(self) -> str:
        return f"{self.source.name}:{self.line}:{self.column}"

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def excerpt(self) -> list[str]:
        """The line, clipped if long, and a second line that underlines the place."""
        text = self.source.text
        line_start = self.start - self.column + 1
        line_end = text.find("\n", self.start)
        line_end = len(text) if line_end < 0 else line_end
        marked_end = min(self.end, line_end, self.start + _CONTEXT)
        left, right = max(line_start, self.start - _CONTEXT), min(line_end, marked_end + _CONTEXT)
        before = ("..." if left > line_start else "") + text[left : self.start]
        after = text[marked_end:right] + ("..." if right < line_end else "")
        before, marked, after = (
            printable(part.replace("\t", " ")) for part in (before, text[self.start : marked_end], after)
        )
        return [before + marked + after, " " * display_width(before) + "^" * max(1, display_width(marked))]


def diagnostic(level: str, message: str, span: Span | None, help: str | None) -> str:
    lines = [f"{level}: {printable(message)}"]
    if span:
        number = str(span.line)
        shown, underline = span.excerpt()
        margin = " " * len(number)
        lines += [f"{margin}--> {printable(span.place)}", f"{number} | {shown}", f"{margin} | {underline}"]
    if help:
        lines.append(f"help: {printable(help)}")
    return "\n".join(lines)


class GrewriteError(Exception):
    """Any mistake in a model, a rule, a query or a file."""

    def __init__(self, message: str, span: Span | None = None, help: str | None = None) -> None:
        super().__init__(message)
        self.message, self.span, self.help = message, span, help

    def at(self, span: Span | None) -> Self:
        """Give the error a place, unless it has a narrower one already."""
        self.span = self.span or span
        return self

    def __str__(self) -> str:
        return self.render().removeprefix("error: ")

    def render(self) -> str:
        return diagnostic("error", self.message, self.span, self.help)


class LimitError(GrewriteError):
    """The job is larger than a stated limit."""


class GrewriteWarning(UserWarning):
    """Something that is allowed but probably not meant, or that was added unasked."""

    def __init__(self, message: str, span: Span | None = None, help: str | None = None) -> None:
        super().__init__(message)
        self.message, self.span, self.help = message, span, help

    def render(self) -> str:
        return diagnostic("warning", self.message, self.span, self.help)


def code(name: object) -> str:
    """A name as messages show it."""
    return f"`{clipped(str(name))}`"


def listed(names: Iterable[object], most: int = 8) -> str:
    """Names as messages show them, the first few only."""
    names = list(names)
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(code, names[:most])) + rest


def did_you_mean(name: object, candidates: Iterable[object], likeness: float = 0.6) -> str | None:
    """Advice that offers the nearest candidate, if any is near."""
    import difflib
    import itertools

    wanted = str(name).casefold()[:_MOST_COMPARED_LETTERS]
    by_folded = {str(candidate).casefold(): candidate for candidate in candidates}
    if wanted in by_folded:
        return f"did you mean {code(by_folded[wanted])}?"
    near = difflib.get_close_matches(wanted, list(itertools.islice(by_folded, _MOST_COMPARED_NAMES)), 1, likeness)
    return f"did you mean {code(by_folded[near[0]])}?" if near else None


def missing_extra(purpose: str, extra: str, package: str) -> GrewriteError:
    return GrewriteError(
        f"{purpose} needs {package}, which is not installed",
        help=f'run `pip install {package}`, or `pip install ".[{extra}]"` in a clone of grewrite',
    )
