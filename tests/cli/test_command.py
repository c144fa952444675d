"""The command: its arguments, its streams and its exit statuses."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from tests.support.command import COMMAND, grewrite, in_process, script


def test_files_run_in_order_and_then_each_text(folder):
    rules = folder("my.rules", "transform turned() { return on all { r: i -> j => j -> i } }")
    run = grewrite("-e", "turned", folder("m.dag", "a -> b"), rules, "-e", "show a", "--format", "json")
    assert [result.get("edges", result.get("value")) for result in run.objects] == [[["b", "->", "a"]], ["a"]]


def test_piped_input_is_a_script():
    assert grewrite(stdin=b"\xef\xbb\xbfa -> b\r\ndsep a, b\r\n") == (
        0,
        "false: the model does not imply a _||_ b\n",
        "",
    )
    assert grewrite(stdin=b"") == (0, "", "")


def test_nothing_runs_unless_all_of_it_parses():
    run = script("a -> b; show", "-e", "cov (")
    assert (run.status, run.out) == (2, "")


@pytest.mark.parametrize(
    ("content", "words"), [(None, "no file"), (b"\x89PNG\0\0", "binary"), (b"a -> b\nGr\xf6\xdfe ~ a", "m.dag:2:3")]
)
def test_files_that_cannot_be_read(folder, content, words):
    run = grewrite("m.dag" if content is None else folder("m.dag", content))
    assert run.status == 2
    assert words in run.err


def test_check_reports_mistakes_and_runs_no_query(folder):
    good = 'a -> b -> c; cov > "out.json"; assert a _||_ b; let g = mag a, c; use g; c -> d; dsep a, d'
    assert script(good, "--check") == (0, "", "")
    assert not Path("out.json").exists()
    for bad in (
        "a -> b; cov z",
        "a -> b; let g = mag; use g; cov Q",
        "a -> b -> a",
        "a -> b; dsep a, b | a",
        "a -> b; assert cov == cvo",
        "a -> b; why a -> z",
    ):
        assert script(bad, "--check").status == 2


def test_a_graph_format_converts_a_model():
    assert script("a -> b", "--format", "csv").out == "from,to,type\na,b,directed\n"


LONG = "hub -> {" + ", ".join(f"v{n}" for n in range(600)) + "}; cov"


def test_a_closed_pipe_ends_quietly_and_keeps_the_status():
    with subprocess.Popen(
        [*COMMAND, "-e", LONG + "; assert not v1 _||_ v2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.read(10)
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*COMMAND, "-e", LONG], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "error: cannot write the results: no space left on device\n")


def test_ctrl_c_leaves_no_half_written_file(folder):
    model = folder("m.dag", "hub -> {" + ", ".join(f"v{n}" for n in range(20_000)) + '}; cov > "out.csv"')
    with subprocess.Popen([*COMMAND, model], stderr=subprocess.PIPE, text=True) as run:
        while len(os.listdir()) == 1 and run.poll() is None:
            time.sleep(0.02)
        run.send_signal(signal.SIGINT)
        assert (run.stderr.read().strip(), run.wait()) == ("interrupted", 130)
    assert os.listdir() == [model]


def test_a_small_script_imports_none_of_the_slow_libraries():
    in_process("-e", "a -> b")  # fills the cache of parser tables
    run = in_process("-e", "a -> b -> c; cov; mag; essential", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in run.err.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "lark", "scipy", "prompt_toolkit", "sympy"}


@pytest.mark.parametrize("state", ["damaged", "unwritable"])
def test_a_bad_cache_does_no_harm(tmp_path, state):
    cache = tmp_path / "cache"
    environment = {**os.environ, "GREWRITE_CACHE_DIR": str(cache), "GREWRITE_COMPILE": "always"}
    if state == "unwritable":
        cache.write_text("a file in the folder's place stops even root")
    else:
        in_process("-e", "a ~ b; b -> c <- a", env=environment)
        files = [path for path in cache.rglob("*") if path.is_file()]
        assert len(files) > 2
        for path in files:
            path.write_bytes(path.read_bytes()[:-9][:200])
    assert in_process("-e", "a ~ b; b -> c <- a; show", env=environment)[::2] == (0, "")
