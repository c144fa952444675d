"""The REPL: the language of scripts, and a few commands that steer the session."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import ColorDepth

import grewrite
from grewrite.base.errors import GrewriteError, code
from grewrite.base.files import cache_folder, read_source, source_of
from grewrite.base.text import printable
from grewrite.cli import journal
from grewrite.cli.console import ERROR, FINE, Console, wants_colour
from grewrite.cli.editing import STYLE, Completions, Highlighter
from grewrite.formats.registry import by_extension
from grewrite.script.answers import Answer
from grewrite.script.handlers.helping import Help
from grewrite.script.loading import File
from grewrite.script.session import Session
from grewrite.script.workspace import Workspace
from grewrite.syntax.mistakes import Unfinished
from grewrite.syntax.parser import parse


class Command(NamedTuple):
    usage: str
    summary: str
    run: Callable[["Repl", str], None]


def is_unfinished(text: str) -> bool:
    """Two empty lines in a row give up on a statement, so that its error is shown."""
    try:
        parse(source_of("", text))
    except GrewriteError as error:
        return isinstance(error, Unfinished) and not re.search(r"\n *\n *\Z", text)
    return False


def _history() -> History:
    with suppress(OSError):
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        path = os.path.join(cache_folder(), "history")
        os.close(os.open(path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
        return FileHistory(path)
    return InMemoryHistory()


class Repl:
    def __init__(self, session: Session, console: Console, already_run: Sequence[File]) -> None:
        self._session, self._console, self._journal = session, console, list(already_run)
        self._earlier: list[tuple[Workspace, int]] = []  # with the journal's length then
        self._saved: set[str] = set()
        self._leaving = False

    def run(self) -> int:
        keys, coloured = KeyBindings(), wants_colour(sys.stdout)

        @keys.add("enter")
        def _(event: KeyPressEvent) -> None:
            buffer = event.current_buffer
            buffer.insert_text("\n") if is_unfinished(buffer.text) else buffer.validate_and_handle()

        prompt = PromptSession[str](
            multiline=True,
            prompt_continuation=lambda width, *_: "... ".rjust(width),
            key_bindings=keys,
            history=_history(),
            completer=Completions(self._session, COMMANDS),
            complete_while_typing=False,
            lexer=Highlighter(self._session) if coloured else None,
            style=STYLE,
            color_depth=None if coloured else ColorDepth.MONOCHROME,
        )
        self._console.say(f"grewrite {grewrite.__version__}. Type a model such as Y ~ X + U, or help. Ctrl-D leaves.")
        while not self._leaving:
            current = self._session.workspace.current
            try:
                self._take(
                    prompt.prompt("grewrite> " if current == "main" else f"grewrite:{printable(current)[:20]}> ")
                )
            except KeyboardInterrupt:
                continue
            except EOFError:
                break
        return FINE

    def _take(self, text: str) -> None:
        """All of an input takes effect, or none of it."""
        session, console = self._session, self._console
        before, console.status, console.shown = session.workspace.copy(), FINE, False
        command = re.fullmatch(r"\s*[.:]?(\w+)(?:\s+(\"[^\"]*\"|[\w./~][^\s+]*))?(?:\(\))?\s*;?\s*", text)
        try:
            with console.reporting():
                if command and command[1] in COMMANDS:
                    COMMANDS[command[1]].run(self, (command[2] or "").strip('"'))
                elif command and command[1] == "help" and command[2] in COMMANDS:
                    self._help([command[2]])
                elif text.strip():
                    self._statements(text, before)
        except KeyboardInterrupt:
            console.status = ERROR
            console.say("\ninterrupted; nothing was changed")
        if console.status == ERROR:
            session.workspace = before

    def _statements(self, text: str, before: Workspace) -> None:
        entry = File(source_of("<input>", text), "dag", is_on_disk=False)
        self._console.show_all(self._session.run_file(entry))
        self._session.finish(complete=False)
        if text.strip() == "help":
            self._help(list(COMMANDS))
        if not self._session.workspace.defines_the_same(before):
            self._earlier.append((before, len(self._journal)))
        elif self._console.status != FINE or text.split()[0] in ("help", "rules"):
            return
        self._journal.append(entry)

    def _help(self, names: Sequence[str]) -> None:
        entries = [COMMANDS[name][:2] for name in names if name != "exit"]
        self._console.show_all([Answer(Help({"In the REPL": entries}))])

    def undo(self, _: str) -> None:
        if not self._earlier:
            raise GrewriteError("there is nothing to undo")
        self._session.workspace, length = self._earlier.pop()
        self._console.say(f"undid {code(printable(self._journal[length].source.text.strip()))}")
        del self._journal[length:]

    def reload(self, path: str) -> None:
        paths = [os.path.expanduser(path)] if path else list(self._session.rule_files)
        if not paths:
            raise GrewriteError("no rule file has been loaded", help='load one with `load "my.rules"`')
        known = set(self._session.rule_files)
        files = [File(read_source(name), "rules") for name in paths]
        for file in files:
            self._console.show_all(self._session.run_file(file))
        self._journal += [file for file in files if file.source.name not in known]
        self._console.say(f"reloaded {', '.join(map(code, paths))}")

    def save(self, path: str) -> None:
        if not path:
            raise GrewriteError("`save` needs a file's name", help='as in `save "work.dag"`')
        path = os.path.expanduser(path)
        if by_extension(path) not in (None, "dag"):
            raise GrewriteError("`save` writes a script", help=f'for the model in that format, say `show > "{path}"`')
        if os.path.exists(path) and os.path.realpath(path) not in self._saved:
            raise GrewriteError(f"`{path}` exists, and this session did not save it", help="choose another name")
        self._session.write(path, journal.script_of(self._journal, os.path.dirname(path) or "."))
        self._saved.add(os.path.realpath(path))
        self._console.say(f"saved {code(path)}")

    def quit(self, _: str) -> None:
        self._leaving = True


COMMANDS = {
    "undo": Command("undo", "Take back the last input that changed something.", Repl.undo),
    "reload": Command('reload ["my.rules"]', "Read the loaded rule files again.", Repl.reload),
    "save": Command('save "work.dag"', "Write the work so far as a script that replays it.", Repl.save),
    "quit": Command("quit", "Leave. So does Ctrl-D.", Repl.quit),
    "exit": Command("exit", "The same as `quit`.", Repl.quit),
}
