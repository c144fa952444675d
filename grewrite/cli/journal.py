"""What was typed in the REPL, as a script that replays it from any folder."""

import os
from collections.abc import Iterator, Sequence

from grewrite.script.loading import File
from grewrite.syntax import tree
from grewrite.syntax.tree import path_text


def _paths(part: object) -> Iterator[tree.Name]:
    match part:
        case tree.Load(path):
            yield path
        case tree.Model(_, body):
            yield from (path for inner in body for path in _paths(inner))
        case tree.Output(value, path):
            yield from (*_paths(value), *filter(None, [path]))
        case tree.Let(_, value) | tree.Assertion(_, value):
            yield from _paths(value)
        case tree.Call(tree.Name("fit" | "test"), _, [tree.Name() as path]):
            yield path
        case tree.Call(options=options):
            yield from (value for word, value in options if word.text == "from")


def _rebased(path: str, folder: str) -> str:
    if not os.path.isabs(os.path.expanduser(path)):
        path = os.path.relpath(os.path.realpath(path), os.path.realpath(folder))
    return f"`{path}`" if '"' in path else f'"{path}"'


def script_of(entries: Sequence[File], folder: str) -> Iterator[str]:
    for entry in entries:
        if entry.is_on_disk:
            yield f"load {_rebased(entry.source.name, folder)}\n"
            continue
        text = entry.source.text
        done = 0
        for path in (path for statement in entry.statements for path in _paths(statement)):
            yield text[done : path.span.start] + _rebased(path_text(path), folder)
            done = path.span.end
        yield text[done:].rstrip() + "\n"
