"""Formulas against true interventions, and hedges against their definition."""

import random

import networkx as nx
import numpy as np
import pytest

import grewrite as gw
from tests.support import oracles
from tests.support.binary import BinaryModel, random_admg
from tests.support.command import objects, script
from tests.support.surgery import cut


def questions(count, seed, sizes=(4, 5, 6, 7)):
    generator = random.Random(seed)
    while count:
        graph = random_admg(
            generator, generator.choice(sizes), generator.uniform(0.3, 0.6), generator.uniform(0.1, 0.3)
        )
        nodes = generator.sample(graph.nodes, len(graph.nodes))
        nodes = sorted(nodes[:4]) + nodes[4:] if generator.random() < 0.7 else nodes
        X, Y, Z = generator.choice(
            [([0], [3], []), ([0, 2], [3], []), ([1], [2, 3], []), ([1], [3], [2]), ([0], [2], [1, 3])]
        )
        if sum(mark == "<->" for _, mark, _ in graph.edges()) <= 7:
            count -= 1
            yield graph, *([nodes[at] for at in part] for part in (X, Y, Z))


def probabilities(formula):
    if "p" in formula:
        return [formula]
    parts = [formula["of"]] if "sum" in formula else formula.get("product") or formula["ratio"]
    return [term for part in parts for term in probabilities(part)]


def check_hedge(graph, X, Y, Z, hedge):
    as_set = [z for z in Z if oracles.separation_in(cut(graph, X, [z]))(Y, z, {*X, *Z} - {z})]
    X, Y = {*X, *as_set}, {*Y, *Z} - set(as_set)
    outer, inner = map(set, hedge)
    assert inner < outer and outer & X and not inner & X
    dashed = nx.Graph((a, b) for a, mark, b in graph.edges() if mark == "<->")
    assert nx.is_connected(dashed.subgraph(outer)) and nx.is_connected(dashed.subgraph(inner))
    within, free = oracles.arrows_of(graph).subgraph(outer), oracles.arrows_of(cut(graph, X))
    assert all(node in inner or nx.descendants(within, node) & inner for node in outer)
    assert all(node in Y or nx.descendants(free, node) & Y for node in inner)


def check(graph, X, Y, Z):
    found = graph.identify(X, Y, Z)
    if not found:
        check_hedge(graph, X, Y, Z, found.hedge)
        return None
    model, separated = BinaryModel(graph), oracles.separation_in(graph)
    assert np.allclose(model.value(found.formula), model.effect(X, Y, Z), atol=1e-12), found
    for term in probabilities(found.formula):
        assert not any(separated(term["p"], node, set(term["given"]) - {node}) for node in term["given"]), found
    if not Z and graph.adjust(X, Y):
        assert found.method in ("adjustment", "conditioning")
    elif not Z and graph.frontdoor(X, Y) is not None:
        assert found.method != "districts"
    return found.method


@pytest.mark.parametrize("count", [400, pytest.param(4000, marks=pytest.mark.exhaustive)])
def test_each_formula_is_the_intervention_and_each_hedge_is_one(count):
    methods = {check(*question) for question in questions(count, count)}
    assert methods == {None, "conditioning", "adjustment", "front door", "districts"}


@pytest.mark.parametrize(
    ("model", "question", "formula"),
    [
        ("x <- z -> y <- x; w -> x", "x, y", "sum_{z} P(y | x, z) P(z)"),
        ("x -> m -> y; x <- u -> y; latent u", "x, y", "sum_{m} P(m | x) sum_{x'} P(y | x', m) P(x')"),
        ("a -> l -> b -> y; a -> {b, y}; l <-> y", "{a, b}, y", "sum_{l} P(l | a) P(y | a, l, b)"),
        (
            "w -> r -> x -> y; w <-> {x, y}",
            "x, y",
            "[sum_{w} P(w) P(x | w, r) P(y | w, r, x)] / [sum_{w} P(w) P(x | w, r)]",
        ),
        ("x <- {z, w} -> y <- x; z -> w", "x, y | z", "sum_{w} P(y | x, z, w) P(w | z)"),
        ("y -> x", "x, y", "P(y)"),
    ],
)
def test_the_formula_is_the_one_in_the_books(model, question, formula):
    assert objects(f"{model}; identify {question}")[0]["text"].partition(" = ")[2] == formula


def test_the_text_says_what_may_take_any_value_and_keeps_names_as_text():
    assert "for any value of r" in script("w -> r -> x -> y; w <-> {x, y}; identify x, y").out
    latex = script('"a_$" -> y; identify "a_$", y as latex').out
    assert latex == "P(\\text{y} \\mid \\mathrm{do}(\\text{a\\_\\$})) = P(\\text{y} \\mid \\text{a\\_\\$})\n"


def test_latent_nodes_are_projected_out():
    for graph, X, Y, Z in questions(40, 1):
        mine, theirs = graph.canonical().identify(X, Y, Z), graph.identify(X, Y, Z)
        assert bool(mine) == bool(theirs)
        if mine:
            model = BinaryModel(graph)
            assert np.allclose(model.value(mine.formula), model.effect(X, Y, Z))


def test_a_formula_past_the_limit_is_refused_and_the_verdict_stays(monkeypatch):
    monkeypatch.setenv("GREWRITE_MAX_FORMULA", "8")
    found = gw.model("w -> r -> x -> y; w <-> {x, y}").identify("x", "y")
    assert found
    with pytest.raises(gw.LimitError, match="is identified"):
        str(found)


def test_adjust_says_whether_identify_succeeds():
    found, lost = (objects(f"{model}; x <-> y; adjust x, y")[0] for model in ("x -> m -> y", "x -> y"))
    assert (found["identified"], lost["identified"]) == (True, False)
    assert "`identify` gives the formula" in repr(gw.model("x -> m -> y; x <-> y").adjust("x", "y"))
