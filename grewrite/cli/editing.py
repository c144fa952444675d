"""Completion and highlighting for the REPL's prompt."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from grewrite.base.errors import GrewriteError
from grewrite.base.text import spelled
from grewrite.formats.registry import FORMATS
from grewrite.graph.kinds import KINDS
from grewrite.script import words
from grewrite.script.session import Session
from grewrite.script.workspace import Unknowable
from grewrite.syntax.machine import token_pattern
from grewrite.syntax.tables import tables

STYLE = Style.from_dict(
    {
        "keyword": "ansiblue bold",
        "mark": "ansimagenta",
        "quoted": "ansigreen",
        "number": "ansicyan",
        "comment": "ansibrightblack",
    }
)
_MOST_OFFERS = 200
_BEFORE_A_QUERY = (
    r"(?:^|[;=]|\b(?:assert|not|why|trace|plan|matrix|numeric|symbolic|help|rules|verify|against|apply))\s*$"
)


class Completions(Completer):
    def __init__(self, session: Session, commands: Iterable[str]) -> None:
        self._session, self._commands = session, list(commands)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.current_line_before_cursor
        if path := re.search(r'(?:\b(?:load|fit|test|save|from)|(?<![-=])>)\s*"([^"]*)$', line):
            for found in PathCompleter(expanduser=True).get_completions(Document(path[1]), complete_event):
                yield Completion(found.text + ("/" if found.display_text.endswith("/") else '"'), display=found.display)
            return
        start = line.rindex('"') if line.count('"') % 2 else len(line) - len(re.split(r"[^\w.]", line)[-1])
        typed = line[start:].lstrip('"').casefold()
        offers = (word for word in self._words(line[:start]) if word.lstrip('"').casefold().startswith(typed))
        for word in dict.fromkeys(islice(offers, _MOST_OFFERS)):
            query = self._session.workspace.query(word)
            yield Completion(word, start - len(line), display_meta=query.usage if query else "")

    def _words(self, before: str) -> Iterator[str]:
        workspace = self._session.workspace
        if re.search(r"\bas\s+$", before):
            yield from KINDS if re.search(r"\buse\b", before) else FORMATS
        elif re.search(r"\b(?:use|equivalent)\b[^;]*$", before):
            yield from map(spelled, workspace.models)
        elif (word := re.search(r"(\w+)\s+$", before)) and (query := workspace.query(word[1])) and query.variants:
            yield from query.variants
        else:
            if re.search(_BEFORE_A_QUERY, before):
                yield from (*workspace.transforms, *words.known(), *self._commands * (not before.strip()))
            yield from map(spelled, workspace.sets)
            try:
                yield from map(spelled, workspace.models[workspace.current].graph(workspace.graph_type, False).nodes)
            except (GrewriteError, Unknowable):
                return


class Highlighter(Lexer):
    """By the grammar's own tokens."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._keywords = {*words.known()} | {word for word in tables("script").literals if word.isalpha()}

    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        return lambda number: list(self._fragments(document.lines[number]))

    def _fragments(self, line: str) -> Iterator[tuple[str, str]]:
        for match in token_pattern("script").finditer(line):
            kind = str(match.lastgroup)
            is_keyword = match[kind] in self._keywords or match[kind] in self._session.workspace.transforms
            skipped = line[match.start() : match.start(kind)]
            yield "class:comment" if "#" in skipped else "", skipped
            yield f"class:{'keyword' if is_keyword else kind.lower()}", match[kind]
