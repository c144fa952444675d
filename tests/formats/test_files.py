"""Writing loses no file, and a packed one is read within the limits."""

import gzip
import subprocess
from pathlib import Path

import grewrite as gw
from tests.support.command import COMMAND, grewrite


def test_converting_runs_no_output(folder):
    folder("notes.txt", "mine")
    assert "a,b" in grewrite(folder("m.dag", 'a -> b; show > "notes.txt"'), "--format", "csv").out
    assert Path("notes.txt").read_text() == "mine"


def test_standard_streams_are_never_replaced(folder):
    with open(folder("out.txt", "before\n"), "a") as out:
        subprocess.run([*COMMAND, "-e", 'a -> b; show a; show > "/dev/stdout" as csv; show b'], stdout=out, check=True)
    assert Path("out.txt").read_text() == "before\n{a}\nfrom,to,type\na,b,directed\n\n{b}\n"
    with open(folder("m.dag", "a -> b # mine\n")) as model:
        run = subprocess.run([*COMMAND, "-", "-e", 'cov > "m.dag"'], stdin=model, capture_output=True)
    assert (run.returncode, Path("m.dag").read_text()) == (2, "a -> b # mine\n")


def test_a_packed_file_counts_as_it_unpacks(folder, monkeypatch):
    assert gw.load(folder("m.csv.gz", gzip.compress(b"from,to\na,b\n"))) == gw.model("a -> b")
    assert "cannot unpack" in grewrite(folder("cut.dot.gz", gzip.compress(b"digraph { a -> b }")[:-9])).err
    monkeypatch.setenv("GREWRITE_MAX_FILE_MB", "1")
    assert "GREWRITE_MAX_FILE_MB" in grewrite(folder("m.dag.gz", gzip.compress(b" " * 9_000_000))).err
