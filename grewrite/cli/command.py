"""The command line."""

import argparse
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import grewrite
from grewrite.base.errors import GrewriteError
from grewrite.base.files import read_stream, source_of
from grewrite.base.policy import Policy, record_debts
from grewrite.cli.console import FAILED, Console, is_terminal
from grewrite.formats.registry import OF_RESULTS, WRITABLE
from grewrite.graph.mixed import MixedGraph
from grewrite.script.answers import Answer
from grewrite.script.loading import File
from grewrite.script.session import Mode, Session
from grewrite.syntax import tree

_TEXT_OF_E = "<-e>"  # its name in messages
_EXAMPLES = """examples:
  grewrite                               the REPL, where `help` lists the queries
  grewrite -e "Y ~ X + U; X ~ Z; cov"    a model and a query
  grewrite model.dagitty -e "adjust"     a query on a file
  grewrite alarm.bif --format dot        a model in another format

exit status: 0 fine, 1 an assert or verify failed, 2 any error"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="grewrite",
        description="What a graphical model implies after marginalising and conditioning.",
        epilog=_EXAMPLES,
        formatter_class=partial(argparse.RawDescriptionHelpFormatter, width=80),
    )
    add = parser.add_argument
    formats = [*OF_RESULTS, *WRITABLE]
    add("files", nargs="*", metavar="FILE", help="scripts, rules and models, in order; - is standard input")
    add("-e", action="append", default=[], metavar="TEXT", dest="texts", help="statements to run after the files")
    add("-i", action="store_true", dest="stay", help="then stay in the REPL")
    add("--format", choices=formats, default="text", metavar="FORMAT", help=f"of the results: {', '.join(formats)}")
    add("--check", action="store_true", help="report mistakes, and run no query")
    add("--version", action="version", version=f"grewrite {grewrite.__version__}")
    return parser


def _standard_input(session: Session) -> File:
    if sys.stdin is None:
        raise GrewriteError("standard input is closed")
    with suppress(OSError, ValueError):
        session.redirected_input = os.fstat(sys.stdin.fileno())
    return File(read_stream("<stdin>", sys.stdin.buffer), is_on_disk=False)


def _prints(file: File) -> bool:
    return any(isinstance(statement, tree.Output) and not statement.path for statement in file.statements)


def _files(options: argparse.Namespace, session: Session, then_input: bool) -> list[File]:
    """All are parsed before any is run."""
    files = [_standard_input(session) if name == "-" else File.on_disk(name) for name in options.files]
    files += [File(source_of(_TEXT_OF_E, text), "dag", is_on_disk=False) for text in options.texts]
    if then_input:
        files.append(_standard_input(session))
    return files


def _mode_for(file: File, options: argparse.Namespace) -> Mode:
    if options.check:
        return "check"
    may_convert = options.format in WRITABLE and options.format != "json"
    is_wanted_for_its_model = may_convert and file.source.name != _TEXT_OF_E and not _prints(file)
    return "define" if is_wanted_for_its_model else "run"  # converting must not write the files that it names


def main(arguments: Sequence[str]) -> int:
    try:
        options = _parser().parse_intermixed_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    console = Console(options.format)
    session = Session(MixedGraph, console.warn)
    session.progress = console.progress
    wants_input = options.stay or not (options.files or options.texts)
    interactive = wants_input and is_terminal(sys.stdin)
    Policy.is_one_shot = not interactive
    files: list[File] = []
    with console.reporting():
        files = _files(options, session, then_input=wants_input and not interactive)
        for file in files:
            session.mode = _mode_for(file, options)
            console.show_all(session.run_file(file))
        session.finish(complete=not interactive)
        has_nothing_to_show = not (console.shown or options.check or interactive)
        if has_nothing_to_show and options.format not in ("text", "json"):
            console.show_all([Answer(session.workspace.graph)])  # a conversion
    if interactive and console.status <= FAILED:
        from grewrite.cli.repl import Repl

        session.mode = "check" if options.check else "run"
        return Repl(session, console, files).run()
    record_debts()
    return console.status
