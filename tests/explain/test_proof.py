"""Proofs, replayed against the rules by the reference interpreter."""

from itertools import combinations, product

import networkx as nx
import pytest
from hypothesis import assume, given, settings

import grewrite as gw
from grewrite.engine.program import MarkingError, as_written
from grewrite.graph.marks import SPELLING
from grewrite.graph.mixed import Details
from grewrite.graph.nodes import Nodes
from grewrite.queries.library import PUBLIC
from grewrite.testing import dags, mixed_graphs, models_with_splits
from tests.support import oracles, programs, reference
from tests.support.command import objects, script
from tests.support.engine import edges_of, transform_of
from tests.support.rounds import recorded_rounds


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


def test_each_end_of_a_marked_edge_has_its_rule():
    rules = "transform t() { once { here: i -> j => mark i <-* j; there: i -> j => mark i *-- j } }; a -> b; "
    proof = objects(rules + "t; why b -> a")[1]["proof"]
    assert (proof["rule"], proof["from"][0]["fact"], proof["from"][0]["rule"]) == ("here", "a -- b", "there")
    for rule in ("here", "there"):
        assert f"{rule} added 1: b -> a\n  round 1: {rule} dropped 1: a -> b" in script(rules + "trace t").out
