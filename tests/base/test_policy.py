"""When a loop is compiled. The times are charged by hand, so nothing here is timed."""

import os

import pytest

from grewrite.base.policy import STEP_SECONDS, Account, Policy
from tests.support.command import in_process

LOAD = Policy.load_seconds


def loop():
    """Its name and its folder name its place in the cache."""


def repays(account, seconds):
    return account.would_repay(seconds / STEP_SECONDS)


@pytest.fixture(autouse=True)
def fresh_process(tmp_path, monkeypatch):
    monkeypatch.setenv("GREWRITE_CACHE_DIR", str(tmp_path))
    for name, value in {"spent": 0.0, "numba_ready": False, "is_one_shot": False}.items():
        monkeypatch.setattr(Policy, name, value)


def cached():
    os.makedirs((account := Account(loop)).folder())
    return account


def test_a_loop_is_compiled_for_a_job_that_would_take_longer():
    account = Account(loop)
    assert [repays(account, seconds) for seconds in (0.001, 1.4, 1.6)] == [False, False, True]


def test_a_loop_in_the_cache_is_loaded_for_a_job_that_would_take_longer():
    account = cached()
    assert [repays(account, seconds) for seconds in (0.001, 0.9 * LOAD, 1.1 * LOAD)] == [False, False, True]


def test_the_work_of_other_loops_adds_up():
    account = cached()
    Account(loop).charge(0.8 * LOAD)
    assert [repays(account, share * LOAD) for share in (0.1, 0.3)] == [False, True]


def test_a_loop_is_expected_to_go_on_as_long_as_it_has():
    account = cached()
    account.charge(0.4 * LOAD)
    assert [repays(account, share * LOAD) for share in (0.1, 0.3)] == [False, True]


def test_a_job_that_overruns_counts_only_against_the_next():
    account = cached()
    account.begin_job()
    account.charge(1.5 * LOAD)
    assert not repays(account, 0.5 * LOAD)
    account.begin_job()
    account.charge(0.01)
    assert repays(account, 0.5 * LOAD)


def test_a_job_is_tried_before_its_estimate_is_believed():
    account = cached()
    account.begin_job()
    assert not repays(account, 2 * LOAD)
    account.charge(0.01)
    assert repays(account, 2 * LOAD)


def test_a_job_that_runs_away_has_its_loop_loaded():
    account = cached()
    account.begin_job()
    account.charge(2.1 * LOAD)
    assert repays(account, 0)


def test_a_loop_in_the_cache_is_loaded_at_once_if_numba_is_there():
    Policy.numba_ready = True
    assert repays(cached(), 0)


def test_a_command_compiles_a_slow_loop_only_after_enough_earlier_commands():
    Policy.is_one_shot, decisions = True, []
    for _ in range(4):
        Policy.spent, account = 0.0, Account(loop)
        account.long_compile_seconds = 15
        decisions.append(repays(account, 4))
        account.charge(4)
        account.record_debt()
    assert decisions == [False, False, False, True]


def test_numba_can_be_switched_off():
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1", "GREWRITE_COMPILE": "always"}
    run = in_process("-e", "a -> b -> c; assert essential == { a -- b -- c }; assert not a _||_ c", env=environment)
    assert run.status == 0
