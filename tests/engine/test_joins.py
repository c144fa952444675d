"""The join operator against the plain interpreter: on all small programs, and on large inputs with known answers."""

import random
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from tests.support import programs, reference, thresholds
from tests.support.copies import copies, twins
from tests.support.engine import loops, outcome, result_of, transform_of

MARKS = [*programs.PLAIN, *programs.WILDCARDS]


def small_input(seed, size=6):
    generator = random.Random(seed)
    pairs = (generator.sample(range(size), 2) for _ in range(size + 1))
    sets = [set(generator.sample(range(size), size // 2)) for _ in "AB"]
    return size, [(a, generator.choice(["->", "->", "<->", "--"]), b) for a, b in pairs], sets


def expected_of(transform, small):
    size, edges, sets = small
    return outcome(reference.run, transform, sets, size, edges)


def found_by(transform, given_input):
    size, edges, sets = given_input
    return outcome(result_of, transform, sets, size, edges)


def check_copies(transform, small, count, padding=0):
    expected = expected_of(transform, small)
    large, enlarged = copies(small, count, seed=count, padding=padding)
    assert found_by(transform, large) == (expected if isinstance(expected, str) else enlarged(expected))


@pytest.mark.parametrize("head", programs.PLAIN)
def test_every_rule_on_a_v(head):
    for seed, (left, right) in enumerate(product(MARKS, repeat=2)):
        text = f"transform f(A, B) {{ stage {{ r: i {left} k {right} j => i {head} j }} }}"
        for transform, count in product((transform_of(text), transform_of(text, joins_only=True)), (1, 11, 90)):
            with loops("always"):
                check_copies(transform, small_input(seed), count)


STAGES = [
    "stage { r: i -> k -> j, k in A => i -> j }",
    "stage { r: i <- k -> j, k in B => i <-> j; s: i <- k <-> j, k in B => i <-> j }",
    "stage { r: i -> k *-> j => i <-> j }",
    "stage { r: i -> j, j in B => drop i -> j }",
    "stage { r: i -> k -- j, not i *-* j => drop k -- j, k -> j }",
    "once { r: i -> k <- j, i != j => i -- j }",
    "once { r: i <-> j, not i -> j, not j -> i, not i -- j, i in A => mark i --* j }",
    "stage { r: i in D, i *-> j => j in D }",
    "let D = an(B)",
    "stage { r: i *-* j, i in D, j not in D => i -- j }",
]


@pytest.mark.parametrize("first", STAGES)
def test_every_pair_of_stages(first):
    for seed, (second, ending) in enumerate(product(STAGES, ["", "return on D"])):
        transform = transform_of(f"transform f(A, B) {{ let D = A\n{first}\n{second}\n{ending} }}")
        for count in (1, 90):
            with loops("always"):
                check_copies(transform, small_input(seed), count)


@given(programs.GENERAL | programs.RECURSIVE, programs.inputs(), thresholds.ANY, st.sampled_from(["never", "always"]))
@settings(max_examples=300)
def test_each_side_of_each_threshold(text, small, values, mode):
    transform = transform_of(text, joins_only=True)
    with loops(mode), thresholds.moved(values):
        assert found_by(transform, small) == expected_of(transform, small)


@given(programs.CONNECTED, programs.inputs(5), st.sampled_from([13, 64, 700]), st.sampled_from([0, 5000]))
@settings(max_examples=60)
def test_recursive_programs_on_many_copies(text, small, count, padding):
    size, edges, sets = small
    with loops("always"):
        check_copies(transform_of(text), (size + bool(padding), edges, sets), count, padding)


@pytest.mark.parametrize("count", [7, 30, 70])
@pytest.mark.parametrize(
    "rules",
    [
        "a: i -> j => r(i, j); b: r(i, k), k -> j => r(i, j)",
        "a: i -> j => r(i, j); b: i -> k, r(k, j) => r(i, j)",
        "a: i -> j => r(i, j); b: r(i, k), r(k, j) => r(i, j)",
        "a: i <- k -> j => r(i, j); b: i <- k, r(k, l), l -> j => r(i, j)",
        "a: i -> j => s(i, j); b: s(i, k), k *-> j => r(i, j); c: r(i, k), k -> j => s(i, j)",
        "a: i *-* k *-* j, i *-* j => r(i, j)",
        "a: i -> k, i *-* l => t(i, l, k); b: t(i, l, k), k -> j, j in A => t(i, l, j); c: t(i, l, j) => r(l, j)",
    ],
)
def test_long_rows(rules, count):
    # The twins of a node that is related to itself are related to each other, so the loops are wanted too.
    ending = "once { mine: r(i, i) => i in D }; return on all { a: r(i, j) => i -> j }"
    text = f"transform f(A, B) {{ let D = {{}}; stage {{ {rules} }}; {ending} }}"
    for seed in range(3):
        small = small_input(seed, 5)
        nodes, edges = expected_of(transform_of(text), small)
        own, _ = expected_of(
            transform_of(text.replace("return on all { a: r(i, j) => i -> j }", "return nodes D")), small
        )
        large, enlarged = twins(small, count, seed)
        with loops("always"):
            assert found_by(transform_of(text), large) == enlarged((nodes, edges | {("->", n, n) for n in own}))


@pytest.mark.parametrize(
    ("model", "rules", "message"),
    [
        (
            "a -- b",
            "r: i -- j => mark i *-> j; s: i -- j => mark i *-- j",
            "at `.` of its edge with `.` gets two different marks in one round, from `r`, `s`",
        ),
        ("a -> b -> c", "r: i -> k -> j => mark i *-> j", "between `a` and `c`: the pair has no edge"),
        ("a -> b; a <-> b", "r: i -> j => mark i <-* j", "between `b` and `a`: the pair has several edges"),
    ],
)
@pytest.mark.parametrize("query", ["t", "trace t"])
def test_a_mark_that_cannot_be_made_names_its_rules_and_nodes(model, rules, message, query):
    with pytest.raises(gw.GrewriteError, match=message):
        gw.run(f"transform t() {{ once {{ {rules} }} }}\n{model}\n{query}")


def test_a_dense_result_is_cut_down_before_the_next_step():
    text = "transform g(A) { return on A { r: i in all, j in all => i -- j } }\n"
    text += "transform f(A, B) { apply g(A); once { r: i -- j, i in B => i -> j } }"
    small = 12, [], [set(range(0, 12, 2)) | {1, 3}, {0}]
    assert found_by(transform_of(text), small) == expected_of(transform_of(text), small)
