"""The REPL, through a pseudo-terminal and a terminal emulator."""

import os
import re
import time
from pathlib import Path

import pexpect
import pyte
import pytest

from tests.support.command import COMMAND, grewrite


class Terminal:
    def __init__(self, *arguments, columns=100, **environment):
        self.screen, self.raw = pyte.Screen(columns, 300), ""
        self._stream = pyte.Stream(self.screen)
        environment = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", "NO_COLOR": "", **environment}
        self.child = pexpect.spawn(
            COMMAND[0], [*COMMAND[1:], *arguments], env=environment, encoding="utf-8", dimensions=(300, columns)
        )
        self.wait_for(r"grewrite>$")

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self.screen.display).rstrip()

    def wait_for(self, pattern):
        deadline = time.monotonic() + 60
        while not re.search(pattern, self.text):
            assert time.monotonic() < deadline, f"{pattern!r} is not in:\n{self.text}"
            try:
                self.raw += (data := self.child.read_nonblocking(1 << 16, 0.05))
                self._stream.feed(data)
            except pexpect.TIMEOUT:
                continue

    def enter(self, line):
        """What appears between this line and the next prompt."""
        prompts = len(re.findall(r"(?m)^grewrite\S*>", self.text))
        self.child.send(line + "\r")
        self.wait_for(rf"(?s)\A(?:.*?\ngrewrite\S*>){{{prompts + 1}}}$")
        return re.split(r"(?m)^grewrite\S*>", self.text)[-2]


@pytest.fixture
def start(folder):
    opened = []

    def start(*arguments, **options):
        opened.append(Terminal(*arguments, **options))
        return opened[-1]

    yield start
    for terminal in opened:
        assert "Traceback" not in terminal.raw
        terminal.child.close(force=True)


def test_queries_errors_and_undo(start):
    terminal = start()
    terminal.enter("a -> b -> c")
    assert "true: a _||_ c | b" in terminal.enter("dsep a, c | b")
    assert "cycle" in terminal.enter("x -> y; c -> a")
    assert "DAG on a, b, c\n" in terminal.enter("show")
    terminal.enter("c -> d")
    assert "undid `c -> d`" in terminal.enter("undo")
    assert "DAG on a, b, c\n" in terminal.enter("show")
    assert "reload" in terminal.enter("help")
    terminal.child.sendeof()
    terminal.child.expect(pexpect.EOF)
    assert terminal.child.wait() == 0


def test_a_statement_can_take_several_lines(start):
    terminal = start()
    terminal.enter("y ~ a +\rb")
    terminal.enter("transform t() {\r\rreturn on all { r: i -> j => i -- j }\r}")
    assert "y -- b" in terminal.enter("t")


def test_completion_of_queries_nodes_sets_and_paths(start, folder):
    folder("elsewhere.dag", "k -> l")
    terminal = start("-e", '"blood pressure" -> income; let Chosen = income', "-i")
    for typed, completed in (
        ("blockc", "blockcon"),
        ("cov blo", 'cov "blood pressure"'),
        ("cov Cho", "cov Chosen"),
        ('load "els', 'load "elsewhere.dag'),
    ):
        terminal.child.send(typed + "\t")
        terminal.wait_for(f"> {completed}")
        terminal.child.send("\x15")


def test_history_outlives_the_process(start, tmp_path):
    start(GREWRITE_CACHE_DIR=str(tmp_path)).enter("remembered -> b")
    terminal = start(GREWRITE_CACHE_DIR=str(tmp_path))
    time.sleep(0.3)
    terminal.child.send("\x1b[A")
    terminal.wait_for("> remembered -> b")


def test_reloading_rules_and_saving_a_script_that_replays(start, folder):
    folder("my.rules", "transform t() { return on all { r: i -> j => i -- j } }")
    folder("out/keep", "")
    terminal = start(folder("m.csv", "from,to\na,b"), "-i")
    terminal.enter('load "my.rules"')
    folder("my.rules", "transform t() { return on all { r: i -> j => i <-> j } }")
    terminal.enter("reload")
    terminal.enter("b -> typo -> b")
    terminal.enter("assert a _||_ b")
    assert "writes a script" in terminal.enter('save "graph.png"')
    assert "did not save it" in terminal.enter('save "out/keep"')
    assert "a <-> b" in terminal.enter("t")
    terminal.enter('save "out/work.dag"')
    assert Path("out/work.dag").read_text() == 'load "../m.csv"\nload "../my.rules"\nt\n'
    assert "a <-> b" in grewrite("out/work.dag").out


def test_ctrl_c_in_a_long_query_changes_nothing(start):
    terminal = start()
    terminal.enter("a -> b")
    terminal.child.send("b -> c; verify mag preserves independence upto 6 samples 1000000\r")
    terminal.wait_for(r"\[[#.]+\] \d+% of")
    terminal.child.sendintr()
    terminal.wait_for(r"nothing was changed\ngrewrite>$")
    assert "DAG on a, b\n" in terminal.enter("show")


def test_a_long_result_is_shortened_and_says_so(start):
    terminal = start("-e", "h -> {" + ", ".join(f"v{n}" for n in range(30)) + "}", "-i")
    assert "and 365 more edges, shortened" in terminal.enter("cov")


@pytest.mark.parametrize("no_colour", ["", "1"])
def test_colour_and_narrow_terminals(start, no_colour):
    terminal = start(columns=40, NO_COLOR=no_colour)
    terminal.enter("cov nothing")
    assert "\n      Covariance graph: i <-> j unless\n" in terminal.enter("help cov")
    assert bool(re.search(r"\x1b\[(?:\d+;)*3[1-6]", terminal.raw)) == (not no_colour)
