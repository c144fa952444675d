"""The scripts of examples/ run, and its rule sets agree with the built-in queries."""

from contextlib import suppress
from itertools import combinations, product

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.testing import dags, models_with_splits
from tests.support.command import ROOT, grewrite

EXAMPLES = ROOT / "examples"
RULES = {name: transform for path in EXAMPLES.glob("*.rules") for name, transform in gw.load_rules(path).items()}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.dag")), ids=lambda path: path.name)
def test_the_script_runs_and_its_assertions_hold(path):
    run = grewrite(path)
    assert (run.status, run.err) == (0, "")
    assert run.out


def test_the_five_steps_give_the_covariance_graph():
    assert gw.verify(RULES["five_steps"], "cov")


def test_evans_simplification_keeps_the_latent_projection():
    check = gw.parse_rules(RULES["evans"].text + "\ntransform projected(S) { apply evans(S); apply admg(S) }")
    assert gw.verify(check["projected"], "admg")


@given(models_with_splits(dags(2, 9)))
def test_the_covering_model_has_the_same_covariance_graph(case):
    dag, (_, C, _) = case
    covering = dag.apply(RULES["covering_model"], given=C)
    assert covering.cov() == covering.extend().cov() == dag.cov(given=C)


@pytest.mark.parametrize("criterion", ["by_paths", "by_moral_graph", "by_added_lines"])
@given(models_with_splits(dags(3, 9)))
def test_the_three_criteria_are_separation(criterion, case):
    dag, (S, C, _) = case
    for a, b in ((S[:1], S[1:2]), (S[:2], S[2:4])):
        assert (not dag.apply(RULES[criterion], a, b, given=C)) == dag.dsep(a, b, C)


@given(models_with_splits(dags(4, 8)), st.booleans())
@settings(max_examples=30)
def test_fci_finds_the_pag_and_uses_what_is_known(case, knows_the_order):
    dag, (S, C, _) = case
    mag, order = dag.mag([*S, *C]), list(nx.topological_sort(dag.to_networkx()))
    facts = {"separates": [(b, a, c) for (a,), (c,), found in mag.independences() for b in found]}
    if knows_the_order:
        facts["before"] = list(combinations([node for node in order if node in mag.nodes], 2))
    skeleton = gw.Graph.from_edges([(a, "o-o", b) for a, _, b in mag.edges()], mag.nodes, facts=facts)
    found = skeleton.apply(RULES["fci"])
    if not knows_the_order:
        assert found == mag.pag()
    true = {(a, b): mark for a, mark, b in mag.edges()}
    for a, mark, b in found.edges() if knows_the_order else ():
        assert true.get((a, b)) == mark or (mark == "o->" and (a, b) in true) or true[b, a] == "<->"


def test_the_largest_chain_graph_has_every_line_of_its_class():
    pairs, classes = list(combinations(range(4), 2)), {}
    questions = [(a, b, rest) for a, b in pairs for n in range(3) for rest in combinations({0, 1, 2, 3} - {a, b}, n)]
    for marks in product(("->", "<-", "--", None), repeat=len(pairs)):
        with suppress(gw.GrewriteError):
            edges = [(a, mark, b) for (a, b), mark in zip(pairs, marks, strict=True) if mark]
            graph = gw.Graph.from_edges(edges, range(4), kind="lwf")
            classes.setdefault(graph.dsep_many(questions).tobytes(), []).append(graph)
    for members in classes.values():
        largest = max(members, key=lambda graph: sum(mark == "--" for _, mark, _ in graph.edges()))
        assert all(graph.apply(RULES["largest_chain_graph"]) == largest for graph in members[:: len(members) // 4 + 1])


def test_the_twin_network_shows_conditional_ignorability():
    twins = gw.model("z -> x -> y; z -> y").apply(RULES["twin_network"], "x")
    assert twins == gw.model("z -> {x, y, twin_y}; x -> y <- noise_y -> twin_y <- twin_x")
    assert (twins.dsep("twin_y", "x", "z"), twins.dsep("twin_y", "x")) == (True, False)


def test_a_time_series_is_unrolled_by_one_step():
    unrolled = gw.model("a -> b <-> c; fact lag(b, a); fact lag(c, c)").apply(RULES["unroll"])
    assert unrolled == gw.model("a -> b <-> c; next_a -> next_b <-> next_c; b -> next_a; c -> next_c")


def test_points_to():
    program = "fact address(p, x); fact address(q, y); fact copy(r, p); fact write(r, q); fact read(s, p)"
    assert set(gw.model(program).apply(RULES["points_to"])) == {*map(tuple, ("px", "qy", "rx", "xy", "sy"))}
