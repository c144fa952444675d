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

Entry = tuple[str, str]


class Help(Report):
    """Sections of (usage, summary)."""

    def __init__(self, sections: dict[str, Sequence[Entry]], width: int = 100) -> None:
        self.sections, self.width = sections, width

    def lines(self) -> Iterator[str]:
        from textwrap import wrap

        margin = " " * (30 if self.width >= 70 else 6)
        for title, entries in self.sections.items():
            yield from [title] if title and entries else []
            for usage, summary in ((printable(f"  {usage}"), printable(summary)) for usage, summary in entries):
                beside = len(usage) + 2 <= len(margin) and summary
                yield from [] if beside else wrap(usage, self.width, subsequent_indent="    ")
                yield from wrap(
                    summary,
                    self.width,
                    initial_indent=usage.ljust(len(margin)) if beside else margin,
                    subsequent_indent=margin,
                )

    def data(self) -> dict[str, Any]:
        return {"value": [list(entry) for entries in self.sections.values() for entry in entries]}


def help(request: Request) -> Answer:
    own = request.workspace.transforms

    def entries(names: Sequence[str]) -> list[Entry]:
        return [(query.usage, query.summary) for name in names if (query := registry.find(name, own))]

    if not request.arguments:
        sections = {"Statements": list(words.STATEMENTS.items()), "Queries": entries(registry.built_in())}
        return Answer(Help({**sections, "Your transforms": entries(list(own))}))
    name = request.word()
    found = entries([name.text]) or [
        e for e in words.STATEMENTS.items() if name.text == e[0].split()[0] or f"`{name.text}`" in e[1]
    ]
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
        definition, applies, *_ = waiting.pop()
        if definition.name.text not in texts:
            texts[definition.name.text] = definition.span.text
            waiting += applies.values()
    text = "\n\n".join(texts.values())
    return Answer(text, text=[printable(line.expandtabs(4)) for line in text.split("\n")])
