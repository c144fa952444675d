"""Classes against every member, direct effects against regressions, and the roles `adjusted` and `selected`."""

import random
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import grewrite as gw
from grewrite.queries.causal import instruments
from tests.support import linear, mag_classes, oracles
from tests.support.binary import BinaryModel, random_admg
from tests.support.command import objects, script


def ends(generator, nodes):
    chosen = generator.sample(nodes, 3)
    return generator.choice(
        [(chosen[:1], chosen[2:]), (chosen[:1], chosen[2:]), (chosen[:2], chosen[2:]), (chosen[:1], chosen[1:])]
    )


def check_class(graph, X, Y, is_valid):
    candidates = list(oracles.subsets(set(graph.nodes) - {*X, *Y}))
    valid = [Z for Z in candidates if is_valid(Z)]
    assert [Z for Z in candidates if graph.adjust(X, Y, given=Z)] == valid, (graph.to_text(), X, Y)
    assert sorted(map(sorted, graph.adjust(X, Y))) == sorted(map(sorted, oracles.minimal(valid)))
    assert graph.why_adjust(X, Y, []).reasons


def check_partly_directed(generator):
    dag = random_admg(generator, generator.choice([4, 5, 5, 6]), 0.55, 0)
    arrows = {edge[::2] for edge in dag.edges()}
    known = {arrow for arrow in sorted(arrows) if generator.random() < 0.25} if generator.random() < 0.6 else set()
    graph = dag.essential()
    if known:
        graph = gw.Graph.from_edges([*graph.edges(), *known], graph.nodes, kind="pdag")
    members = [gw.Graph.from_edges(each, dag.nodes) for each in oracles.equivalence_class(dag) if known <= each]
    X, Y = ends(generator, dag.nodes)
    if len(members) < 40:
        check_class(graph, X, Y, lambda Z: all(oracles.is_valid_adjustment(member, X, Y, Z) for member in members))


@pytest.mark.parametrize("count", [80, pytest.param(400, marks=pytest.mark.exhaustive)])
def test_a_set_is_valid_in_a_class_of_dags_if_it_is_in_each(count):
    generator = random.Random(count)
    for _ in range(count):
        check_partly_directed(generator)


def hidden_behind(mag):
    """The MAG, and each ADMG that has it and one more dashed edge. An arrow is invisible if one of them confounds it."""
    yield mag
    for a, mark, b in mag.edges():
        if mark == "->" and (confounded := mag.as_kind("admg").with_edges([(a, "<->", b)])).mag() == mag:
            yield confounded


def mags_like(mag):
    index, size = mag.node_table.index, len(mag.nodes)
    skeleton, heads = np.zeros((2, size, size), bool)
    for a, mark, b in ((index[a], mark, index[b]) for a, mark, b in mag.edges()):
        skeleton[a, b] = skeleton[b, a] = heads[b, a] = True
        heads[a, b] = mark == "<->"
    for member in mag_classes.class_of(skeleton, heads):
        edges = [(mag.nodes[a], mark, mag.nodes[b]) for a, mark, b in mag_classes.shared_edges(skeleton, member[None])]
        if all(mark != "--" for _, mark, _ in edges):
            yield gw.Graph.from_edges(edges, mag.nodes, kind="mag")


def check_ancestral(generator):
    mag = random_admg(generator, generator.choice([4, 5, 5]), 0.45, 0.15).mag()
    X, Y = ends(generator, mag.nodes)
    if mag.edge_count <= 7:
        behind = list(hidden_behind(mag))
        check_class(mag, X, Y, lambda Z: all(oracles.is_valid_adjustment(each, X, Y, Z) for each in behind))
        members = list(mags_like(mag))
        check_class(mag.pag(), X, Y, lambda Z: all(member.adjust(X, Y, given=Z) for member in members))


@pytest.mark.parametrize("count", [60, pytest.param(400, marks=pytest.mark.exhaustive)])
def test_a_set_is_valid_in_a_mag_or_a_pag_if_it_is_in_all_that_it_stands_for(count):
    generator = random.Random(count)
    for _ in range(count):
        check_ancestral(generator)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("x -- m -- y; kind essential", "the direction of x -- m is not known"),
        ("x -> y; kind mag", "x -> y is not visible"),
        ("x o-o y", "the direction of x o-o y"),
        ("x -> m -> y; adjusted m", "m is marked `adjusted`, and forbidden"),
    ],
)
def test_no_set_comes_with_its_reason(model, words):
    for query in ("adjust x, y", "why adjust x, y", "adjust x, y | {}"):
        assert words in script(f"{model}; {query}").out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a -- x -> y; kind mag; adjust x, y", "selection"),
        ("z -> x -> y; kind mag; optimal x, y", "`adjust` lists"),
        ("x -- y; kind essential; adjust x, y effect direct", "effect direct"),
        ("z -> x -> y; let r = reorder y, x, z; use r; let m = mag; use m; adjust x, z", "made from"),
    ],
)
def test_refusals(text, words):
    assert words in script(text).err


def test_the_way_round_by_extend_is_called_that():
    assert "`extend` chose" in script("x -- m -- y; kind essential; let d = extend; use d; adjust x, y").out


def slope(covariance, index, y, x, Z):
    columns = [index[node] for node in (x, *Z)]
    return np.linalg.solve(covariance[np.ix_(columns, columns)], covariance[columns, index[y]])[0]


def partial(covariance, index, a, b, Z):
    columns = [index[node] for node in Z]
    return covariance[index[a], index[b]] - covariance[index[a], columns] @ np.linalg.solve(
        covariance[np.ix_(columns, columns)], covariance[columns, index[b]]
    )


def test_direct_effects_are_coefficients():
    generator = random.Random(2)
    for _ in range(80):
        model = linear.generic(random_admg(generator, 6, 0.5, 0.15))
        covariance, index = linear.matrices(model)[1].astype(float), model.node_table.index
        x, y = sorted(generator.sample(model.nodes, 2), reverse=generator.random() < 0.2)
        truth = model.details.coefficients.get((x, "->", y), 0)
        below = nx.descendants(oracles.arrows_of(model), y)
        candidates = list(oracles.subsets(set(model.nodes) - {x, y}))
        valid = [Z for Z in candidates if not below & set(Z) and abs(slope(covariance, index, y, x, Z) - truth) < 1e-10]
        assert [Z for Z in candidates if model.adjust(x, y, given=Z, effect="direct")] == valid
        assert sorted(map(sorted, model.adjust(x, y, effect="direct"))) == sorted(map(sorted, oracles.minimal(valid)))
        for node, given in model.instruments(x, y, effect="direct", sets="all"):
            ratio = partial(covariance, index, node, y, given) / partial(covariance, index, node, x, given)
            assert ratio == pytest.approx(truth, abs=1e-8)


def test_every_set_holds_the_adjusted_nodes():
    generator = random.Random(3)
    for _ in range(60):
        graph = random_admg(generator, 6, 0.4, 0.1)
        x, y, kept = generator.sample(graph.nodes, 3)
        marked = graph.with_roles(adjusted=kept)
        valid = [
            Z
            for Z in oracles.subsets(set(graph.nodes) - {x, y})
            if kept in Z and oracles.is_valid_adjustment(graph, [x], [y], Z)
        ]
        assert sorted(map(sorted, marked.adjust(x, y))) == sorted(map(sorted, oracles.minimal(valid)))
        assert marked.adjust(x, y, given=[]) == ((kept,) in valid)
    assert gw.model("w -> x -> y <- p; adjusted w").optimal("x", "y") == ("w", "p")


def check_selection(generator):
    graph = random_admg(generator, 5, 0.4, 0.12)
    x, y, chooser = generator.sample(graph.nodes, 3)
    if (Z := next(graph.with_roles(selected=chooser).adjust(x, y), None)) is None:
        return None
    model = BinaryModel(graph)
    outcome, weights = (
        model.conditional(model.observed, *sides) for sides in (([y], [x, chooser, *Z]), (Z, [chooser]))
    )
    is_the_same = np.allclose(model.summed(outcome * weights, Z), model.effect([x], [y]), atol=1e-12)
    assert objects(f"{graph.to_text()}selected {chooser}; adjust {x}, {y}")[0]["population"] == is_the_same
    return is_the_same


def test_the_effect_among_the_selected_is_the_populations_just_where_that_is_said():
    generator = random.Random(4)
    assert {check_selection(generator) for _ in range(120)} == {None, True, False}


def check_instruments(generator):
    graph = random_admg(generator, 9, 0.25, 0.05)
    x, y, *others = generator.sample(graph.nodes, 5)
    graph = graph.with_roles(latent=others[:2], selected=others[2:][: generator.random() < 0.3])
    return graph, x, y


def test_instruments_that_are_settled_together_are_those_found_one_by_one(monkeypatch):
    generator = random.Random(5)
    cases = [(*check_instruments(generator), effect) for effect in ("total", "direct") for _ in range(200)]
    alone = [graph.instruments(x, y, effect=effect) for graph, x, y, effect in cases]
    assert sum(map(len, alone)) > 100
    monkeypatch.setattr(instruments, "SEARCHED_TOGETHER", 1)
    assert [graph.instruments(x, y, effect=effect) for graph, x, y, effect in cases] == alone


def test_each_minimal_set_of_an_instrument_is_offered():
    generator = random.Random(6)
    for _ in range(60):
        graph = random_admg(generator, 7, 0.35, 0.05)
        x, y = sorted(generator.sample(graph.nodes, 2))
        cut = gw.Graph.from_edges([edge for edge in graph.edges() if edge != (x, "->", y)], graph.nodes)
        separated, usable = oracles.separation_in(cut), set(graph.nodes) - {x, y, *graph.descendants(y)}
        wanted = {
            (node, frozenset(W))
            for node in usable
            for W in oracles.minimal([W for W in oracles.subsets(usable - {node}) if separated(node, y, W)])
            if not separated(node, x, W)
        }
        assert {(node, frozenset(W)) for node, W in graph.instruments(x, y, effect="direct", sets="all")} == wanted


def test_a_lazy_listing_prints_its_first_sets_and_keeps_them():
    graph = gw.model("x -> y; " + "; ".join(f"x <- a{n} -> b{n} -> y" for n in range(30)))
    found = graph.adjust("x", "y")
    assert repr(found).startswith("<{a0, a1,") and repr(found).endswith("; ...>")
    assert next(found) == tuple(f"a{n}" for n in range(30))
    assert not any(a == b for a, b in combinations([next(found) for _ in range(8)], 2))


@pytest.mark.parametrize(
    ("model", "reason"),
    [("y -> m -> x", "x descends from y"), ("x -> y; x <-> y", "leaves some path open")],
)
def test_a_direct_effect_without_a_set_says_why(model, reason):
    assert reason in script(f"{model}; adjust x, y effect direct").out
