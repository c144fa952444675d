"""What worked in 0.1.0 gives the same answers.

data/release_0_1 has that release's examples, the scripts of its pages, files that it saved, and what it printed for
each with `--format json`.
"""

import json
import shutil

import pytest

from tests.support.command import ROOT, grewrite

RELEASE = ROOT / "tests/data/release_0_1"
RUNS = [json.loads(line) for line in (RELEASE / "answers.jsonl").read_text(encoding="utf-8").splitlines()]


def differences(old, new, place=""):
    """An object may have gained keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            yield from differences(old[key], new.get(key), f"{place}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place}[{number}]")
    elif new != (pytest.approx(old, rel=1e-6, abs=1e-9) if isinstance(old, float) else old):
        yield f"{place}: {old} became {new}"


@pytest.mark.parametrize("then", RUNS, ids=lambda run: run["arguments"][0])
def test_the_answers_are_the_same(then, folder):
    shutil.copytree(RELEASE, ".", dirs_exist_ok=True)
    now = grewrite(*then["arguments"], "--format", "json")
    assert now.status == then["status"], now.err
    pairs = zip(then["answers"], now.objects, strict=True)
    assert [found for old, new in pairs for found in differences(old, new, old["query"])] == []
