"""Planned against round by round, and compiled against interpreted, on random rule programs."""

import random
from itertools import product

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from grewrite.base.errors import GrewriteError
from grewrite.engine.joins import scheduling
from grewrite.engine.run import search
from grewrite.engine.walks import condensing, searching, walk
from grewrite.graph.batches import SetBatch
from tests.support import programs, reference
from tests.support.engine import edges_of, loops, outcome, result_of, transform_of


@pytest.mark.parametrize("family", [programs.WALKING, programs.GENERAL], ids=["walks", "joins"])
@given(data=st.data())
@settings(max_examples=200)
def test_planned_equals_round_by_round(family, data):
    text, (size, edges, sets) = data.draw(family), data.draw(programs.inputs(5))
    transform = transform_of(text)
    expected = outcome(reference.run, transform, sets, size, edges)
    for mode, general in product(("never", "always"), (False, True)):
        with loops(mode), pytest.MonkeyPatch.context() as patch:
            if general:  # the methods that a graph this small would not get
                patch.setattr(scheduling, "FEW_FACTS", 0)
                patch.setattr(walk, "searched_pairs", lambda *_: {})
            assert outcome(result_of, transform, sets, size, edges) == expected


def random_input(seed, size, density):
    generator = random.Random(seed)
    marks = generator.choice([["->"], ["->", "->", "->", "<->", "--"]])
    ends = (generator.sample(range(size), 2) for _ in range(int(size * density)))
    sets = [set(generator.sample(range(size), int(size * generator.random()))) for _ in "AB"]
    return [(a, generator.choice(marks), b) for a, b in ends], sets


@given(programs.WALKING, st.integers(0, 999), st.sampled_from([0.6, 1, 1.5]), st.booleans())
@settings(max_examples=100)
def test_walks_equal_joins_across_words_and_in_lists(text, seed, density, as_lists):
    edges, sets = random_input(seed, 140, density)
    with loops("always"), pytest.MonkeyPatch.context() as patch:
        expected = outcome(result_of, transform_of(text, joins_only=True), sets, 140, edges)
        patch.setattr(condensing, "THREAD_STEPS", 1)
        patch.setattr(searching, "THREAD_STEPS", 1)
        patch.setattr(searching, "_FEW_STEPS", 10**6 * (seed % 2))
        if as_lists:
            patch.setattr(walk, "searched_pairs", lambda *_: {})
            patch.setattr(condensing, "_FEW_WORDS", 0)
            patch.setattr(condensing, "_WORDS_PER_LIST_STEP", 1e-3)
        assert outcome(result_of, transform_of(text), sets, 140, edges) == expected


@given(programs.GENERAL, st.integers(0, 999))
@settings(max_examples=40)
def test_compiled_equals_interpreted_as_the_store_grows(text, seed):
    edges, sets = random_input(seed, 14, 1.5)
    with loops("never"):
        expected = outcome(result_of, transform_of(text), sets, 14, edges)
    with loops("always"):
        assert outcome(result_of, transform_of(text), sets, 14, edges) == expected


@given(programs.some(programs.WALKING_STEPS), st.integers(0, 999), st.sampled_from(["never", "always"]))
@settings(max_examples=60)
def test_a_batch_of_searches_equals_each_alone(steps, seed, mode):
    transform = transform_of(
        "\n".join(["transform f(A, B) { let D = A - B", *steps, "let D = an(D); return nodes D }"])
    )
    assume(transform.plan.search)
    edges, _ = random_input(seed, 9, 1.3)
    generator = np.random.default_rng(seed)
    batches = [
        SetBatch(generator.permutation(9).astype(np.int32), *np.sort(generator.integers(10, size=(2, 70)), axis=0))
        for _ in "AB"
    ]
    with loops(mode):
        found = search(transform, edges_of(9, edges), batches)
    for question in (0, 1, 31, 62, 63, 64, 69):
        *sets, answer = (set(b.items[b.starts[question] : b.stops[question]].tolist()) for b in (*batches, found))
        assert answer == reference.run(transform, sets, 9, edges)[0]


def operators(rules):
    return [choice.operator for choice in transform_of(f"transform f(A, B) {{ {rules} }}").plan.choices]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("apply complete(A, B)", ["walk"]),
        ("stage { r: x -> y -> z, y in A => x -> z }", ["walk"]),
        ("stage { r: x -> y -> z, x in A => x -> z }", ["joins"]),
        ("stage { r: x -> y -> z => x -- z; s: x -- y -> z => x -> z }", ["joins"]),
        ("once { r: x -> y -> z => x -> z }", ["joins"]),
        ("once { r: x -> y, y in A => drop x -> y }", ["walk"]),
        ("let D = A; stage { r: x in D, x -> y => y in D }", ["spread"]),
        ("let D = A; stage { r: x not in D, x -> y => y in D }", ["joins"]),
    ],
)
def test_the_planner_looks_only_at_the_rules(rules, expected):
    assert operators(rules) == expected


def test_an_old_match_keeps_adding_what_a_new_one_drops():
    transform = transform_of("transform f() { stage { keep: i -- j => i <-> j; cut: i <-> j => drop i <-> j } }")
    assert result_of(transform, [], 4, [(0, "--", 1), (2, "<->", 3)])[1] == {("--", 0, 1), ("<->", 0, 1)}


def test_a_long_oscillation_names_only_its_own_rules():
    text = "transform f() { stage { still: i -- j => i <-> j; walk: i -> j, j -- k => drop i -> j, i -> k } }"
    ring = [(0, "->", 1), *((n, "--", n % 6 + 1) for n in range(1, 7))]
    with pytest.raises(GrewriteError, match="never settles") as caught:
        result_of(transform_of(text), [], 7, ring)
    assert "`walk`" in caught.value.message
    assert "`still`" not in caught.value.message


def test_a_symmetric_head_feeds_a_wildcard_in_both_directions():
    transform = transform_of("transform f() { stage { r: i -> k *-> j => i <-> j } }")
    found = result_of(transform, [], 3, [(0, "->", 1), (1, "->", 2)])[1]
    assert found == {("->", 0, 1), ("->", 1, 2), ("<->", 0, 2), ("<->", 0, 1)}
