"""Completion and highlighting for the REPL's prompt."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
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
_OPEN_PATH = r'(?:\b(?:load|fit|test|save|from)|(?<![-=])>)\s*"([^"]*)$'
_BEFORE_A_QUERY = (
    r"(?:^|[;=]|\b(?:assert|not|why|trace|plan|matrix|numeric|symbolic|help|rules|verify|against|apply))\s*$"
)


def _start_of_last_word(line: str) -> int:
    is_in_quotes = line.count('"') % 2 == 1
    if is_in_quotes:
        return line.rindex('"')
    return len(line) - len(re.split(r"[^\w.]", line)[-1])


class Completions(Completer):
    def __init__(self, session: Session, commands: Iterable[str]) -> None:
        self._session, self._commands = session, list(commands)

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.current_line_before_cursor
        if path := re.search(_OPEN_PATH, line):
            for found in PathCompleter(expanduser=True).get_completions(Document(path[1]), complete_event):
                yield Completion(found.text + ("/" if found.display_text.endswith("/") else '"'), display=found.display)
            return
        start = _start_of_last_word(line)
        typed = line[start:].lstrip('"').casefold()
        offers = (word for word in self._words(line[:start]) if word.lstrip('"').casefold().startswith(typed))
        for word in dict.fromkeys(islice(offers, _MOST_OFFERS)):
            query = self._session.workspace.query(word)
            yield Completion(word, start - len(line), display_meta=query.usage if query else "")

    def _words(self, before: str) -> Iterator[str]:
        workspace = self._session.workspace
        last_word = re.search(r"(\w+)\s+$", before)
        query = workspace.query(last_word[1]) if last_word else None
        if re.search(r"\bas\s+$", before):
            yield from KINDS if re.search(r"\buse\b", before) else FORMATS
        elif re.search(r"\b(?:use|equivalent)\b[^;]*$", before):
            yield from map(spelled, workspace.models)
        elif query and query.variants:
            yield from query.variants
        else:
            if re.search(_BEFORE_A_QUERY, before):
                yield from (*workspace.transforms, *words.known())
            if not before.strip():
                yield from self._commands
            yield from map(spelled, workspace.sets)
            with suppress(GrewriteError):
                yield from map(spelled, workspace.node_names(workspace.current))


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
