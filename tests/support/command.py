"""The command, run in this process or in one of its own."""

import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest import mock

from grewrite.base.policy import Policy
from grewrite.cli.command import main

ROOT = Path(__file__).parents[2]
COMMAND = [sys.executable, "-m", "grewrite"]


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


def grewrite(*arguments, stdin=b""):
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
        mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))),
        mock.patch.object(Policy, "is_one_shot", False),
    ):
        status = main(list(map(str, arguments)))
    assert "a fault in grewrite" not in err.getvalue()
    return Run(status, out.getvalue(), err.getvalue())


def script(text, *arguments):
    return grewrite("-e", text, *arguments)


def objects(text):
    run = script(text, "--format", "json")
    assert run.status < 2, run.err
    return run.objects


def in_process(*arguments, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)
    assert "Traceback" not in done.stderr
    return Run(done.returncode, done.stdout, done.stderr)
