"""why, trace, plan and verify. Proofs are replayed against the rules by the reference interpreter."""

import json
from itertools import combinations, pairwise, product

import networkx as nx
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grewrite as gw
from grewrite.engine.program import MarkingError, as_written
from grewrite.graph.marks import SPELLING
from grewrite.graph.mixed import Details
from grewrite.graph.nodes import Nodes
from grewrite.queries.library import PUBLIC
from grewrite.syntax import tree
from grewrite.testing import dags, mixed_graphs, models_with_splits
from tests.support import oracles, programs, reference
from tests.support.command import objects, script
from tests.support.engine import edges_of, transform_of


def recorded_rounds(transform, sets, size, edges):
    """Each round of the reference interpreter: its rules, and the state that they saw."""
    rounds, one_round = [], reference.one_round
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reference, "one_round", lambda *state: rounds.append(state) or one_round(*state))
        reference.run(transform, sets, size, edges)
    return rounds


def as_reference(fact):
    return (SPELLING[fact.key] if isinstance(fact.key, int) else as_written(fact.key), *fact.nodes)


def replay(derivation, rounds, model):
    """Every step is a match of its rule in some round, from its premises, with its fact in the head."""
    if not derivation.rule:
        assert as_reference(derivation.fact) in model
        return
    binding, premises = derivation.binding, {as_reference(premise.fact) for premise in derivation.premises}
    seen = [(rule, state) for rules, *state in rounds for rule in rules if rule.span == derivation.rule.span]
    assert any(all(reference.holds(atom, binding, *state) for atom in rule.body) for rule, state in seen)
    rule = seen[0][0]
    for atom in (atom for atom in rule.body if atom.positive and atom.form in ("edge", "relation")):
        assert reference.holds(atom, binding, {}, set(), premises)
    is_marked = any(atom.form == "mark" for atom in rule.head)
    assert (is_marked and set(derivation.premises[0].fact.nodes) == set(derivation.fact.nodes)) or any(
        atom.positive
        and atom.form not in ("member", "mark")
        and reference.holds(atom, binding, {}, set(), {as_reference(derivation.fact)})
        for atom in rule.head
    )
    for premise in derivation.premises:
        replay(premise, rounds, model)


def check_every_edge(transform, sets, size, edges):
    graph = gw.Graph(Nodes(range(size)), edges_of(size, edges), Details("ribbonless"))
    asked = len(transform.definition.parameters)
    result = graph.apply(transform, *sets[:asked], given=(sets[asked:] or [None])[0])
    rounds, present = recorded_rounds(transform, sets, size, edges), set(result.edges())
    for (a, b), mark in product(combinations(range(size), 2), SPELLING[:3]):
        explanation = result.why(a, mark, b)
        assert explanation.value == ((a, mark, b) in present)
        assert str(explanation)
        if explanation:
            replay(explanation.proof.derivation, rounds, {reference.fact(*edge) for edge in edges})


@given(programs.WALKING | programs.GENERAL, programs.inputs(4))
@settings(max_examples=100)
def test_proofs_replay_on_random_programs(text, case):
    (size, edges, sets), transform = case, transform_of(text)
    assume(transform.program.result_set is None)
    try:
        check_every_edge(transform, sets, size, edges)
    except gw.GrewriteError as error:
        assert isinstance(error, MarkingError) or "never settles" in error.message or "left out" in error.message


@pytest.mark.parametrize("name", ["cov", "con", "reg", "blockcon", "summary", "ribbonless", "mag"])
@given(models_with_splits(mixed_graphs(4, 5)))
@settings(max_examples=12)
def test_proofs_replay_on_the_built_in_transforms(name, case):
    graph, (S, C, _) = case
    index = graph.node_table.index
    edges = [(index[a], mark, index[b]) for a, mark, b in graph.edges()]
    check_every_edge(PUBLIC[name], [{index[n] for n in S}, {index[n] for n in C}], len(index), edges)


def height(proof):
    return max((1 + height(premise) for premise in proof.premises), default=0)


@pytest.mark.parametrize("guard", ["", ", i != j"], ids=["walk", "joins"])
@given(dags(4, 12))
@settings(max_examples=25)
def test_proofs_are_of_least_height(guard, dag):
    closed = dag.apply(transform_of(f"transform t() {{ stage {{ r: i -> k -> j{guard} => i -> j }} }}"))
    distance = dict(nx.shortest_path_length(oracles.arrows_of(dag)))
    for a, mark, b in closed.edges():
        assert height(closed.why(a, mark, b).proof) == (distance[a][b] - 1).bit_length()


def test_a_proof_deeper_than_the_call_stack():
    run = script(
        "x -> 0 <- y; " + " -> ".join(map(str, range(3000))) + "; let g = essential; why 2998 -> 2999",
        "--format",
        "json",
    )
    assert run.status == 0
    assert run.out.count('"rule": "chain"') == 2999


@given(models_with_splits(mixed_graphs(3, 8)))
def test_the_path_is_open_and_the_blockers_are_minimal(case):
    graph, (S, C, _) = case
    separated, edges, arrows = oracles.separation_in(graph), oracles.edge_set(graph), oracles.arrows_of(graph)
    for a, b in combinations(S[:4], 2):
        found = graph.why_dsep(a, b, C)
        assert found.value == separated(a, b, C)
        if found:
            assert separated(a, b, found.blockers)
            assert not any(separated(a, b, set(found.blockers) - {node}) for node in found.blockers)
            continue
        nodes, marks = found.path[::2], found.path[1::2]
        assert (nodes[0], nodes[-1], len(set(nodes))) == (a, b, len(nodes))
        steps = [
            (v, "->", u) if mark == "<-" else (u, mark, v) for (u, v), mark in zip(pairwise(nodes), marks, strict=True)
        ]
        assert oracles.edge_set(steps) <= edges
        colliders = [
            k for k, (before, after) in zip(nodes[1:], pairwise(marks), strict=False) if before[-1] + after[0] == "><"
        ]
        assert all(({k} | nx.descendants(arrows, k)) & set(C) for k in colliders)
        assert not (set(nodes) - set(colliders)) & set(C)
        assert len(found.reasons) == len(colliders)


@given(models_with_splits(dags(3, 6)), st.sampled_from(["lwf", "amp", "mrg"]))
@settings(max_examples=30)
def test_every_edge_of_a_chain_graph_is_explained(case, kind):
    dag, (S, C, _) = case
    assume(len(S) > 1)
    for result in (dag.chain(kind, [S[:1], S[1:3], S[3:]], C), dag.reorder(S[::-1], C)):
        joined = {frozenset(edge[::2]) for edge in result.edges()}
        assert all(result.why(*edge).proof.rule == "connected" for edge in result.edges())
        for a, b in (pair for pair in combinations(S, 2) if frozenset(pair) not in joined):
            assert dag.dsep(*result.why(a, "->", b).independence)


def test_why_in_json():
    _, edge, path = objects("a <- u -> b; b -> c <- d; c -> e; cov a, b; why a <-> b; why dsep a, d | e")
    source = {
        "fact": "a <-> b",
        "rule": "source",
        "from": [{"fact": f"u -> {n}", "rule": "model", "from": []} for n in "ab"],
    }
    assert edge["proof"] == {"fact": "a <-> b", "rule": "connected", "from": [source]}
    assert " ".join(path["path"]) == "a <- u -> b -> c <- d"
    assert path["reasons"] == ["the collider c is open because its descendant is conditioned on: c -> e"]


def test_why_a_users_edge_is_absent():
    rules = (
        "transform t(M) { stage { share: i <- k -> j, k in M => i -- j }; once { cut: i -> j, j in M => drop i -> j } }"
    )
    out = script(rules + "; z -> p -> {a, b}; q -> {b, c}; t p; why b -- c; why z -> p; why a -- c; why a <-> b").out
    for line in (
        "fails at `q in M`",
        "cut (once of t) dropped it in round 1",
        "fails at `p -> c`",
        "no rule has such an edge",
    ):
        assert line in out or line.replace("p -> c", "q -> a") in out


def test_why_a_return_block_left_an_edge_behind():
    rules = "transform t() { once { s: i -> j => i -- j }; return on all { k: i -> j => i -> j } }"
    assert "s (once of t) derives it, but a later step" in script(rules + "; a -> b; t; why a -- b").out


def test_why_an_arrow_stays_in_the_essential_graph():
    assert "relax (once of essential) fails at `not fixed(a, c)`" in str(
        gw.model("a -> c <- b").essential().why("a", "->", "c")
    )


@given(programs.GENERAL, programs.inputs(4))
@settings(max_examples=50)
def test_a_trace_lists_what_each_rule_changed(text, case):
    (size, edges, sets), transform = case, transform_of(text)
    assume("mark" not in text)
    assume(
        not any(
            isinstance(s, tree.Application) or (isinstance(s, tree.Return) and s.rules)
            for s in transform.definition.steps
        )
    )
    try:
        rounds = recorded_rounds(transform, sets, size, edges)
    except reference.Oscillation:
        return
    expected = []
    for rules, named, nodes, facts in rounds:
        all_added = reference.one_round(rules, named, nodes, facts)[0]
        for rule in rules:
            added, kept, grown = reference.one_round([rule], named, nodes, facts)
            counts = len(added - facts) + len(grown["D"] - named["D"]), len(facts - kept - all_added)
            expected += [(rule.name.text, *counts)] * any(counts)
    trace = gw.Graph(Nodes(range(size)), edges_of(size, edges)).trace(transform, *sets)
    assert [(c["rule"], len(c["added"]), len(c["dropped"])) for s in trace.stages for c in s["changes"]] == expected


def test_each_end_of_a_marked_edge_has_its_rule():
    rules = "transform t() { once { here: i -> j => mark i <-* j; there: i -> j => mark i *-- j } }; a -> b; "
    proof = objects(rules + "t; why b -> a")[1]["proof"]
    assert (proof["rule"], proof["from"][0]["fact"], proof["from"][0]["rule"]) == ("here", "a -- b", "there")
    for rule in ("here", "there"):
        assert f"{rule} added 1: b -> a\n  round 1: {rule} dropped 1: a -> b" in script(rules + "trace t").out


def test_why_a_mark_was_or_was_not_made():
    out = script(
        "transform t(S) { once { x: i -> j, i in S => mark i <-> j } }; a -> b -> c; t a; why b <-> c; why a -> b"
    ).out
    assert "x (once of t) fails at `b in S`" in out
    assert "x (once of t) marked it in round 1" in out


def test_a_trace_points_out_a_rule_that_never_fired():
    assert "never fired: cycle, kite, long_kite" in script("a -> b -- c; trace meek").out


def test_a_plan_names_the_rules_that_prevent_a_walk():
    rules = "transform t(S) { stage { fine: i -> k -> j => i -> j; odd: i -> k -> j, i in S => i -- j } }; plan t; plan dsep"
    mine, separation = (result["value"] for result in objects(rules))
    assert mine[0]["obstacles"] == [{"rules": ["odd"], "reason": "has a guard on an outer node"}]
    assert [stage["operator"] for stage in separation] == ["walk", "walk"]


FORGETFUL = "transform mine(S | C) { apply complete(all - C, {}); return on S { r: i *-* j => i <-> j } }"


@pytest.mark.parametrize(
    ("rules", "claim", "nodes"),
    [
        (FORGETFUL, "against cov", 3),
        ("transform mine(S | C) { apply complete(all - S - C, C); return on S }", "preserves independence", 4),
        ("transform mine() { stage { flip: i -> j => drop i -> j, j -> i } }", "preserves independence", 2),
        ("transform mine(Q) { once { r: i -> k -> j, k in Q => i -> j } }", "against ancestor upto 2", 4),
        ("transform mine(Q) { once { r: i in Q, j in Q => i -- j }; apply ancestor(Q) }", "against ancestor", 2),
    ],
)
def test_the_smallest_counterexample_can_be_pasted(rules, claim, nodes):
    run = script(f"{rules}; verify mine {claim}")
    assert run.status == 1
    assert (f"v{nodes}" in run.out, f"v{nodes + 1}" in run.out) == (True, False)
    assert script(f"{rules}\n{run.out}").status == (2 if "flip" in rules else 1)


def test_success_counts_its_cases_and_claims_no_proof():
    found = gw.verify(gw.parse_rules("transform mine(S | C) { apply con(S, C) }")["mine"], "con", upto=3, samples=10)
    assert (found.value, found.cases) == (True, 3 + 2 * 9 + 6 * 27 + 10)
    assert "not a proof" in str(found)
    assert json.dumps(found.data())
