"""Named results, and the files that a script reads and writes."""

import os
from pathlib import Path

import grewrite as gw
from tests.support.command import grewrite, script


def test_a_result_can_be_added_to():
    assert "b -> z" in script("a -> b; let h = chain mrg a, b; use h; b -> z; show").out
    informed = gw.run("a -> b -> c; let e = essential; use e; a -> b; meek; matrix e; dsep a, c")
    assert (informed[0], informed[2]) == (gw.model("a -> b -> c"), False)


def test_results_as_models():
    text = "a -> b -> c -> d; let g = cov | b; use g; dsep a, c; let h = con a, c; show h; use main; dsep a, c"
    first, second, third = gw.run(text)
    assert (first, second.given, third) == (True, ("b",), False)


def test_the_kind_of_a_users_result():
    rules = "a -> b; transform t(S | C) { apply reg(S, C) }; transform both() { once { r: i -> j => j -> i } }; "
    assert [graph.kind for graph in gw.run(rules + "t b | a; both")] == ["regression", "derived"]
    assert gw.model(gw.run(rules + "both")[0].to_text()).edge_count == 2
    assert "cycle" in script(rules + "let g = both; use g; dsep a, b").err


def test_paths_are_relative_to_the_file_that_says_them(folder):
    folder("sub/model.csv", "from,to\na,b\n")
    assert grewrite(folder("sub/run.dag", 'load "model.csv"; cov > "out.txt"')) == (0, "", "")
    assert "a <-> b" in Path("sub/out.txt").read_text()


def test_a_file_that_was_read_is_never_replaced(folder):
    os.symlink(folder("m.csv", "from,to\na,b\n"), "link.csv")
    for target in ("m.csv", "./m.csv", "link.csv"):
        assert "will not be replaced" in grewrite("m.csv", "-e", f'cov > "{target}"').err
    assert Path("m.csv").read_text() == "from,to\na,b\n"


def test_a_failed_write_leaves_the_old_file(folder):
    folder("old.dot", "kept")
    assert script('a -> b; dsep a, b > "old.dot"').status == 2
    assert script('a -> b; a <-> b; a -- b; show > "old.dot" as marchetti').status == 2
    assert (os.listdir(), Path("old.dot").read_text()) == (["old.dot"], "kept")


def test_two_files_are_two_models(folder):
    run = grewrite(folder("g.csv", "from,to\na,b"), folder("h.csv", "from,to\nb,a"), "-e", "assert equivalent g, h")
    assert run.status == 0
    assert "`h.csv` is now the current model" in run.err
