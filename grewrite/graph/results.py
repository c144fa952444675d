"""Results other than graphs and truth values."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from grewrite.base.cells import cell_for
from grewrite.base.text import counted, spelled
from grewrite.graph.nodes import Label

_NOTEBOOK_LINES = 200


class Report(ABC):
    """A result that knows its own text and JSON."""

    @abstractmethod
    def lines(self) -> Iterable[str]:
        """Text for a person. Names go through `spelled`, so they cannot act on a terminal."""

    @abstractmethod
    def data(self) -> dict[str, Any]:
        """The keys of its JSON object. Names are strings."""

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

    def table(self, separator: str) -> Iterator[str]:
        """As an edge list, which reads back as facts."""
        places = len(self[0]) if self else 2
        yield separator.join(["relation", *("from", "to", "third")[: max(places, 2)]]) + "\n"
        yield from (separator.join(map(cell_for, (self.name, *row, "")[: max(places, 2) + 1])) + "\n" for row in self)


class LazySets(Iterator[NodeSet]):
    """An iterator that is false when no set is left, so that `if graph.adjust(...)` means what it seems to."""

    def __init__(self, found: Iterable[NodeSet]) -> None:
        self._found, self._ahead = iter(found), list[NodeSet]()

    def __bool__(self) -> bool:
        self._ahead = self._ahead or list(islice(self._found, 1))
        return bool(self._ahead)

    def __next__(self) -> NodeSet:
        return self._ahead.pop() if self._ahead else next(self._found)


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
