"""What a statement gives back."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError
from grewrite.graph.results import NodeSet, Report, set_text


class Answer(NamedTuple):
    value: Any  # what Python sees: a graph, a bool, a NodeSet, None for no such set, or a Report
    caption: str = ""  # for a person: the sentence for a verdict, or what a set is
    extra: dict[str, Any] | None = None  # further keys for JSON
    text: Sequence[str] | None = None  # in place of the value's own
    note: str = ""  # a last line, for a person
    statement: str = ""
    failure: GrewriteError | None = None  # of an `assert` or a `verify`
    is_check: bool = False
    explain: "Callable[[], Answer | None] | None" = None  # a verdict, on demand


class Listing(list[NodeSet], Report):
    """Sets, smallest first. `complete` is false if the listing stopped at its limit."""

    def __init__(self, found: Sequence[NodeSet], title: str, complete: bool) -> None:
        super().__init__(found)
        self.title, self.complete = title, complete

    def lines(self) -> Iterator[str]:
        yield self.title + (":" if self or not self.complete else ": none, there is no such set")
        yield from (f"  {set_words(nodes)}" for nodes in self)
        if not self.complete:
            yield f"stopped after {len(self):,}, and there are more: raise the limit with `limit {10 * len(self) or 9}`"

    def data(self) -> dict[str, Any]:
        return {"value": [list(map(str, nodes)) for nodes in self], "complete": self.complete}


def set_words(nodes: NodeSet) -> str:
    return set_text(nodes) if nodes else "{} (the empty set)"
