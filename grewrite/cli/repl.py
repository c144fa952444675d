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
from grewrite.base.cache import cache_folder, make_room_for
from grewrite.base.errors import GrewriteError, code
from grewrite.base.files import read_source, source_of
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

# A word and perhaps a path. A dot, a colon, brackets or a semicolon are let pass, as the habits of other shells.
_COMMAND = re.compile(r"""\s*[.:]?(?P<word>\w+)(?:\s+(?P<argument>"[^"]*"|[\w./~][^\s+]*))?(?:\(\))?\s*;?\s*""")
_LONGEST_NAME_IN_PROMPT = 20


class _Checkpoint(NamedTuple):
    workspace: Workspace
    journal_length: int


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
        make_room_for(path := os.path.join(cache_folder(), "history"))
        os.close(os.open(path, os.O_CREAT | os.O_APPEND | os.O_WRONLY, 0o600))
        return FileHistory(path)
    return InMemoryHistory()


def _enter(event: KeyPressEvent) -> None:
    buffer = event.current_buffer
    if is_unfinished(buffer.text):
        buffer.insert_text("\n")
    else:
        buffer.validate_and_handle()


def _prompt_for(session: Session) -> PromptSession[str]:
    keys = KeyBindings()
    keys.add("enter")(_enter)
    coloured = wants_colour(sys.stdout)
    return PromptSession(
        multiline=True,
        prompt_continuation=lambda width, *_: "... ".rjust(width),
        key_bindings=keys,
        history=_history(),
        completer=Completions(session, COMMANDS),
        complete_while_typing=False,
        lexer=Highlighter(session) if coloured else None,
        style=STYLE,
        color_depth=None if coloured else ColorDepth.MONOCHROME,
    )


class Repl:
    def __init__(self, session: Session, console: Console, already_run: Sequence[File]) -> None:
        self._session, self._console = session, console
        self._journal = list(already_run)
        self._earlier: list[_Checkpoint] = []
        self._saved: set[str] = set()
        self._leaving = False

    def run(self) -> int:
        prompt = _prompt_for(self._session)
        self._console.say(f"grewrite {grewrite.__version__}. Type a model such as Y ~ X + U, or help. Ctrl-D leaves.")
        while not self._leaving:
            try:
                self._take(prompt.prompt(self._prompt_text()))
            except KeyboardInterrupt:
                continue
            except EOFError:
                break
        return FINE

    def _prompt_text(self) -> str:
        model = self._session.workspace.current
        return "grewrite> " if model == "main" else f"grewrite:{printable(model)[:_LONGEST_NAME_IN_PROMPT]}> "

    def _take(self, text: str) -> None:
        """All of an input takes effect, or none of it."""
        session, console = self._session, self._console
        before = session.workspace.copy()
        console.status = FINE
        console.shown = False
        command = _COMMAND.fullmatch(text)
        word, argument = command.groups("") if command else ("", "")
        try:
            with console.reporting():
                if word in COMMANDS:
                    COMMANDS[word].run(self, argument.strip('"'))
                elif word == "help" and argument in COMMANDS:
                    self._help([argument])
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
            self._help([name for name in COMMANDS if name != "exit"])
        has_changed_something = not self._session.workspace.defines_the_same(before)
        is_worth_replaying = self._console.status == FINE and text.split()[0] not in ("help", "rules")
        if has_changed_something:
            self._earlier.append(_Checkpoint(before, len(self._journal)))
        if has_changed_something or is_worth_replaying:
            self._journal.append(entry)

    def _help(self, names: Sequence[str]) -> None:
        entries = [(COMMANDS[name].usage, COMMANDS[name].summary) for name in names]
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
