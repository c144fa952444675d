"""`help` and `rules`, from the table of queries and the transforms' own descriptions."""

from collections.abc import Iterator, Sequence
from typing import Any

from grewrite.base.errors import GrewriteError, code, did_you_mean
from grewrite.base.text import printable
from grewrite.graph.results import Report
from grewrite.queries import registry
from grewrite.script import words
from grewrite.script.answers import Answer
from grewrite.script.request import Request

Entry = tuple[str, str]  # a usage and its summary
_SUMMARY_COLUMN = 30
_NARROW_SUMMARY_COLUMN = 6
_LEAST_WIDE = 70  # columns; with fewer, a summary needs the whole line


class Help(Report):
    def __init__(self, sections: dict[str, Sequence[Entry]], width: int = 100) -> None:
        self.sections, self.width = sections, width

    def lines(self) -> Iterator[str]:
        for title, entries in self.sections.items():
            if title and entries:
                yield title
            for usage, summary in entries:
                yield from self._entry_lines(printable(f"  {usage}"), printable(summary))

    def _entry_lines(self, usage: str, summary: str) -> Iterator[str]:
        from textwrap import wrap

        margin = " " * (_SUMMARY_COLUMN if self.width >= _LEAST_WIDE else _NARROW_SUMMARY_COLUMN)
        if summary and len(usage) + 2 <= len(margin):
            yield from wrap(summary, self.width, initial_indent=usage.ljust(len(margin)), subsequent_indent=margin)
        else:
            yield from wrap(usage, self.width, subsequent_indent="    ")
            yield from wrap(summary, self.width, initial_indent=margin, subsequent_indent=margin)

    def data(self) -> dict[str, Any]:
        return {"value": [list(entry) for entries in self.sections.values() for entry in entries]}


def _statements_with(word: str) -> list[Entry]:
    entries = words.STATEMENTS.items()
    return [(usage, summary) for usage, summary in entries if word == usage.split()[0] or f"`{word}`" in summary]


def help(request: Request) -> Answer:
    own = request.workspace.transforms

    def entries(names: Sequence[str]) -> list[Entry]:
        return [(query.usage, query.summary) for name in names if (query := registry.find(name, own))]

    if not request.arguments:
        sections = {"Statements": list(words.STATEMENTS.items()), "Queries": entries(registry.built_in())}
        return Answer(Help({**sections, "Your transforms": entries(list(own))}))
    name = request.word()
    found = entries([name.text]) or _statements_with(name.text)
    if not found:
        advice = did_you_mean(name.text, [*own, *registry.built_in()]) or "`help` lists everything"
        raise GrewriteError(f"there is no help on {code(name.text)}", name.span, advice)
    query = registry.find(name.text, own)
    if query and query.transforms():
        found.append((f"rules {name.text}", "Shows its rules."))
    return Answer(Help({"": found}))


def rules(request: Request) -> Answer:
    """With those of the transforms that it applies."""
    texts = {}
    waiting = [transform.linked for transform in reversed(request.workspace.behind(request.word()))]
    while waiting:
        linked = waiting.pop()
        if (name := linked.definition.name.text) not in texts:
            texts[name] = linked.definition.span.text
            waiting += linked.applies.values()
    text = "\n\n".join(texts.values())
    return Answer(text, text=[printable(line.expandtabs(4)) for line in text.split("\n")])
