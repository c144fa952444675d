"""What a statement gives back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from grewrite.base.errors import GrewriteError
from grewrite.formats.pictures.emphasis import Emphasis
from grewrite.graph.results import NodeSet, Report, record_of, set_text

_Item = TypeVar("_Item")


class Answer(NamedTuple):
    value: Any  # what Python sees: a graph, a bool, a NodeSet, None for no such set, or a Report
    caption: str = ""  # for a person: the sentence for a verdict, or what a set is
    extra: dict[str, Any] | None = None  # further keys for JSON
    text: Sequence[str] | None = None  # in place of the value's own
    notes: Sequence[str] = ()  # last lines, for a person
    statement: str = ""
    failure: GrewriteError | None = None  # of an `assert` or a `verify`
    is_check: bool = False
    drawing: Emphasis | None = None  # what a picture of it shows
    explain: "Callable[[], Answer | None] | None" = None  # a verdict, on demand


class Listing(list[_Item], Report):
    """`complete` is false if the listing stopped at its limit."""

    nothing = "none, there is no such set"
    columns: tuple[str, ...] = ("value",)

    def __init__(self, found: Iterable[_Item], title: str, complete: bool) -> None:
        super().__init__(found)
        self.title, self.complete = title, complete

    def _line(self, item: Any) -> str:
        return set_words(item)

    def records(self) -> list[dict[str, Any]]:
        return list(map(record_of, self))

    def lines(self) -> Iterator[str]:
        is_known_to_be_empty = self.complete and not self
        yield f"{self.title}: {self.nothing}" if is_known_to_be_empty else f"{self.title}:"
        yield from (f"  {self._line(item)}" for item in self)
        if not self.complete:
            higher = 10 * len(self) or 9
            yield f"stopped after {len(self):,}, and there are more: raise the limit with `limit {higher}`"

    def data(self) -> dict[str, Any]:
        return {"value": [record.get("value", record) for record in self.records()], "complete": self.complete}


class PathListing(Listing[Any]):
    nothing = "none"
    columns = ("path", "open", "causal")

    def _line(self, item: Any) -> str:
        return f"{'open' if item.open else 'closed':8}{'causal' if item.causal else 'non-causal':12}{item}"


class InstrumentListing(Listing[Any]):
    nothing = "none found"
    columns = ("instrument", "given")

    def _line(self, item: Any) -> str:
        return str(item)


def set_words(nodes: NodeSet) -> str:
    return set_text(nodes) if nodes else "{} (the empty set)"
