"""Compiled loops come back from the cache, in a process that never sets numba up for compiling."""

import os

from tests.support.command import in_process

SCRIPT = "a -> c <- b; c -> d; a -> e <- d; cov a, b, e | d; assert a _||_ b; show an(d)"


def test_a_loop_from_the_cache_needs_no_compiler(tmp_path):
    environment = {**os.environ, "GREWRITE_CACHE_DIR": str(tmp_path), "GREWRITE_COMPILE": "always"}
    compiling, loading = (in_process("-e", SCRIPT, env=environment | {"PYTHONPROFILEIMPORTTIME": "1"}) for _ in "12")
    assert "numba.np.linalg" in compiling.err
    assert "numba" in loading.err and "numba.np.linalg" not in loading.err
    interpreted = in_process("-e", SCRIPT, env=environment | {"GREWRITE_COMPILE": "never"})
    assert (loading.status, loading.out) == (compiling.status, compiling.out) == (0, interpreted.out)


def test_a_loop_that_was_damaged_in_the_cache_is_compiled_again(tmp_path):
    environment = {**os.environ, "GREWRITE_CACHE_DIR": str(tmp_path), "GREWRITE_COMPILE": "always"}
    expected = in_process("-e", "a -> b; show", env=environment)
    damaged = {
        path: path.read_bytes()[:1024] + bytes(512) + path.read_bytes()[1536:] for path in tmp_path.rglob("*.loop")
    }
    assert damaged
    for path, content in damaged.items():
        path.write_bytes(content)
    assert in_process("-e", "a -> b; show", env=environment) == expected
    assert all(path.read_bytes() != content for path, content in damaged.items())
