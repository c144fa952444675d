"""The parser's tables are cached, and a cache that is of no use does no harm."""

import sys

import pytest

from grewrite.syntax.tables import tables

read_tables = tables.__wrapped__  # without the copy that the process keeps


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GREWRITE_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_warm_cache_needs_no_lark(cache, monkeypatch):
    made = read_tables("dagitty")
    monkeypatch.setitem(sys.modules, "lark", None)
    assert read_tables("dagitty") == made


@pytest.mark.parametrize("kept", [0, 4, -1])
def test_a_file_that_is_cut_short_is_made_again(cache, kept):
    made = read_tables("dagitty")
    (file,) = cache.iterdir()
    damaged = file.read_bytes()[:kept]
    file.write_bytes(damaged)
    assert read_tables("dagitty").literals == made.literals
    assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_is_passed_over(cache):
    cache.write_text("a file, where the folder would be")
    assert read_tables("dagitty").literals == tables("dagitty").literals
