"""Results other than graphs and truth values."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, NoReturn, TypeVar

from grewrite.base.cells import cell_for
from grewrite.base.text import counted, spelled
from grewrite.graph.nodes import Label

_NOTEBOOK_LINES = 200
_ITEMS_SHOWN = 5
_Item = TypeVar("_Item")


class Report(ABC):
    """A result that knows its own text and JSON."""

    @abstractmethod
    def lines(self) -> Iterable[str]:
        """Text for a person. Names go through `spelled`, so they cannot act on a terminal."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """The keys of its JSON object. Names are strings."""

    def streamed_data(self) -> dict[str, Any]:
        """The same for writing, where a long list may be an iterator."""
        return self.data()

    def reasons_for_verdict(self) -> Iterable[str]:
        """If it holds a verdict: why, for an `assert` that expected the other."""
        return self.lines()

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        """For notebooks."""
        lines = list(islice(self.lines(), _NOTEBOOK_LINES + 1))
        if len(lines) > _NOTEBOOK_LINES:
            lines[-1] = "... shortened; print() shows all of it"
        return {"text/plain": "\n".join(lines)}


class LongReport(Report):
    """One whose JSON can be written without being held whole."""

    @abstractmethod
    def streamed_data(self) -> dict[str, Any]:
        """With an iterator for each long list."""

    def data(self) -> dict[str, Any]:
        return {key: list(part) if isinstance(part, Iterator) else part for key, part in self.streamed_data().items()}


def names_text(labels: Iterable[Label]) -> str:
    return ", ".join(map(spelled, labels))


def set_text(labels: Iterable[Label]) -> str:
    return "{" + names_text(labels) + "}"


class NodeSet(tuple[Label, ...]):
    """Labels in the graph's order."""

    __slots__ = ()


def fact_line(name: str, labels: Iterable[Label]) -> str:
    return f"{spelled(name)}({names_text(labels)})"


class Tuples(list[tuple[Label, ...]], Report):
    """A relation's tuples, in the graph's order."""

    def __init__(self, name: str, rows: Iterable[tuple[Label, ...]]) -> None:
        super().__init__(rows)
        self.name = name

    def lines(self) -> Iterator[str]:
        yield f"relation {spelled(self.name)}: {counted(len(self), 'tuple')}"
        yield from (f"  {fact_line(self.name, row)}" for row in self)

    def data(self) -> dict[str, Any]:
        return {"value": [list(map(str, row)) for row in self]}

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(("from", "to", "third"), map(str, row), strict=False)) for row in self]

    def table(self, separator: str) -> Iterator[str]:
        """As an edge list, which reads back as facts."""
        places = len(self[0]) if self else 2
        yield separator.join(["relation", *("from", "to", "third")[: max(places, 2)]]) + "\n"
        yield from (separator.join(map(cell_for, (self.name, *row, "")[: max(places, 2) + 1])) + "\n" for row in self)


def record_of(item: Any) -> dict[str, Any]:
    """An item of a listing, with the keys that it has in JSON."""
    return item.data() if hasattr(item, "data") else {"value": list(map(str, item))}


class Lazy(Iterator[_Item]):
    """An iterator that is false when nothing is left, so that `if graph.adjust(...)` means what it seems to.

    Printing it shows what comes next, and uses nothing up.
    """

    def __init__(self, found: Iterable[_Item], notes: Callable[[], Sequence[str]] = tuple) -> None:
        self._found, self._ahead, self._notes = iter(found), deque[_Item](), notes
        self._has_given = False

    @property
    def notes(self) -> Sequence[str]:
        """What a script would print below the listing."""
        return self._notes()

    def records(self) -> list[dict[str, Any]]:
        """All that is left, for `pandas.DataFrame`."""
        self._ahead.extend(self._found)
        return list(map(record_of, self._ahead))

    def _peek(self, count: int) -> list[_Item]:
        self._ahead.extend(islice(self._found, max(count - len(self._ahead), 0)))
        return list(islice(self._ahead, count))

    def __bool__(self) -> bool:
        return bool(self._peek(1))

    def __next__(self) -> _Item:
        item = self._ahead.popleft() if self._ahead else next(self._found)
        self._has_given = True
        return item

    def __reduce__(self) -> NoReturn:
        raise TypeError("a lazy listing cannot be pickled, as it may be vast: take a `list` of it")

    def __repr__(self) -> str:
        first = [set_text(item) if isinstance(item, NodeSet) else str(item) for item in self._peek(_ITEMS_SHOWN + 1)]
        if len(first) > _ITEMS_SHOWN:
            first[-1] = "..."
        nothing = "used up" if self._has_given else "none"
        return "\n".join([f"<{'; '.join(first) or nothing}>", *self.notes])


class Independence(NamedTuple):
    """The statement that `a` is independent of `b` given `given`."""

    a: tuple[Label, ...]
    b: tuple[Label, ...]
    given: tuple[Label, ...] = ()

    def __str__(self) -> str:
        return self.text(names_text(self.a) or "{}", names_text(self.b) or "{}", names_text(self.given))

    @staticmethod
    def text(a: str, b: str, given: str) -> str:
        return f"{a} _||_ {b} | {given}" if given else f"{a} _||_ {b}"

    def data(self) -> dict[str, list[str]]:
        return {key: list(map(str, labels)) for key, labels in self._asdict().items()}
