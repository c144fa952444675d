"""The suite can fail: without any one rule of rules/, some query no longer meets its definition."""

import random
from itertools import combinations
from pathlib import Path
from unittest import mock

import pytest

import grewrite as gw
from grewrite.base.errors import Source
from grewrite.engine.transform import definitions_in
from grewrite.queries import library
from grewrite.queries.causal.instruments import _Search as Instruments
from tests.queries.causal import test_front_door, test_identification
from tests.queries.separation import test_paths
from tests.support import oracles, properties
from tests.support.rules import edited
from tests.support.samples import MAGS_AND_PAGS

# The first only saves work. Zhang's proof of completeness uses the other, but no graph is known to need it.
NO_KNOWN_CASE = ("off_every_cycle", "earlier")
FILES = [Source(f"rules/{path.name}", path.read_text("utf-8")) for path in sorted(Path(library.FOLDER).glob("*.rules"))]
RULES = [
    pytest.param(source, rule, id=f"{definition.name.text}.{rule.name.text}")
    for source in FILES
    for definition in definitions_in(source)
    for step in definition.steps
    for rule in getattr(step, "rules", None) or ()
    if rule.name.text not in NO_KNOWN_CASE
]
CHECKS = {
    "complete": [properties.completion],
    "induced": [properties.basic_graphs, properties.ancestors_and_morals],
    "mixed": [properties.mixed_results],
    "equivalence": [properties.essential_graphs, properties.equivalence],
    "classes": [properties.classes],
    "separation": [properties.chain_graphs, properties.separators, properties.chain_separation, properties.adjustment],
    "causal": [properties.adjustment],
    **{file: [] for file in ("pag", "cycles", "splitting", "amenability", "identification", "paths", "relatives")},
}
# Graphs that need a rule which random small ones seldom do.
INDUCING_PATHS = [
    "i <-> a <-> j; a -> i; j -> m -> i",
    "i <-> a <-> b <-> j; a -> i; b -> i",
    "i <-> a <-> b <- j; a -> i; b -> i",
    "i <-> a <-> b <-> j; a -> j; b -> i",
    "i <-> a <-> b <-> j; a -> m -> j; b -> n -> i",
    "i <-> a <-> b <-> c <-> j; a -> j; b -> j; c -> i",
    "i <-> a <-> b <-> c <-> d <-> j; a -> i; b -> j; c -> i; d -> j",
    "i <-> a <-> b <-> c <-> d <-> j; a -> j; b -> j; c -> i; d -> i",
]
# Whether some set is valid for the effect of x on y.
FIRST_EDGES = {
    "x -- y; kind pdag": False,
    "x -- a -- b -- y; kind pdag": False,
    "x -- a -> y; x -> y; kind pdag": False,
    "x -- a -- b -> {x, y}; kind pdag": True,
    "x -- y; kind essential": False,
    "x -- a -- b -- y; kind essential": False,
    "x -> a -> y; kind mag": False,
    "x o-o a o-o y": False,
    "z -> x -> y; kind mag": True,
}
FRONT_DOORS = [
    "x -> m -> n -> y; x <-> y",
    "x -> k -> m -> y; x <-> y; k <-> y",
    "x -> m -> y; x <-> m",
    "x -> m -> y; m <- u -> y; x <-> y",
    "x -> m -> y; m <- u <-> y; x <-> y",
    "x -> m -> y; m <-> w -> y; x <-> y",
    "x -> m -> y; m <- u -> w -> y; x <-> y",
    "x -> m -> y; m <- u -> y; u <-> y",
]
DISCRIMINATING_PATHS = ["x -> q <-> b <-> y; q -> y", "x -> q <-> r <-> b <-> y; q -> y; r -> y"]


def inducing_paths():
    for graph in map(gw.model, INDUCING_PATHS):
        assert oracles.edge_set(graph.mag()) == oracles.mag(graph, graph.nodes, [])
    properties.mixed_results(gw.model("a <-> b; a -> s; b -> t"), ["a", "b"], ["s", "t"], [])
    assert oracles.edge_set(gw.model("z -> a -> b -- c").as_kind("ribbonless").mag()) == oracles.edge_set(
        "z -- a, a -- b, b -- c"
    )
    with_cycle = gw.model("a -> b -> s -> d; a <-> s; a <-> d; d -> e")
    assert with_cycle.ribbonless(given="s").mag() == with_cycle.mag(given="s")


def discriminating_paths():
    for graph in map(gw.model, DISCRIMINATING_PATHS):
        for mark in ("->", "<-"):
            at = next(at for at, edge in enumerate(graph.edges()) if {*edge[::2]} == {"b", "y"})
            properties.compare_variant(graph, oracles.independence_model(graph), at, mark)


def meeks_fourth_rule():
    assert gw.model("a -- b -- c; a -> b").meek() == gw.model("a -> b -> c")
    assert ("i", "->", "j") in set(gw.model("i -- k -> l -> j; i -- l; i -- j").meek().edges())


def arrowheads_at_lines():
    properties.completion(gw.model("a -> k -- b; c <-> m -- d"), [], [], ["k", "m"])


def pags():
    for mag, pag in MAGS_AND_PAGS.items():
        assert gw.model(mag).pag() == gw.model(pag)
        assert gw.model(pag).as_kind("pag").extend().pag() == gw.model(pag)


def acyclification():
    assert gw.model("kind cyclic; x -> a -> b -> c -> a; c <-> z").acyclify() == gw.model(
        "x -> {a, b, c}; z <-> a <-> b <-> c <-> a; b <-> z <-> c"
    )


def new_nodes():
    assert len(gw.model("a -- b; c <-> d").canonical().nodes) == 6
    assert gw.model("x -> y; z ~ 1").swig(["x", "z"]) == gw.model("fixed_x -> y; x ~ 1; z ~ 1; fixed_z ~ 1")


def a_circle_behind_an_arrowhead():
    assert "unshielded" in gw.model("a o-> b o-o c").classify().offences["pag"]


def first_edges():
    for model, is_amenable in FIRST_EDGES.items():
        assert bool(gw.model(model).adjust("x", "y")) == is_amenable, model


def paths():
    test_paths.check_paths(gw.model("x -- s -- y"), "x", "y", ["s"])
    generator = random.Random(0)
    for _ in range(40):
        test_paths.check_random_paths(generator)


def identification():
    assert gw.model("x -> z -> y; x <-> z").identify("x", "y", "z")
    for question in test_identification.questions(150, 0):
        test_identification.check(*question)
    for model in FRONT_DOORS:
        test_front_door.check_front_door(gw.model(model), ["x"], ["y"])


def selection():
    for model in ("x -> y <- m <- s", "x -> y <-> s", "x -> y <- m <- u -> s"):
        assert "need not be" in repr(gw.model(f"{model}; selected s").adjust("x", "y"))


def instruments():
    graph = gw.model("; ".join(f"z{n} -> x" for n in range(70)) + "; x -> y <- p")
    graph = graph.with_edges([("z0", "p")])
    with mock.patch.object(Instruments, "_one_by_one", lambda *_: {}):
        assert graph.instruments("x", "y")[:1] == [("z0", ("p",))]


SPECIAL = {
    "amenability": first_edges,
    "identification": identification,
    "paths": paths,
    "relatives": lambda: test_paths.check_neighbourhoods(gw.model("a <-> b <-> c <- d; e -> a")),
    "causal": selection,
    "separation": instruments,
    "pag": pags,
    "cycles": acyclification,
    "splitting": new_nodes,
    "classes": a_circle_behind_an_arrowhead,
    "complete": arrowheads_at_lines,
    "mixed": inducing_paths,
    "equivalence": lambda: (discriminating_paths(), meeks_fourth_rule()),
}


def battery(file):
    SPECIAL.get(file, lambda: None)()
    generator = random.Random(file)
    for _ in range(150):
        for check in CHECKS[file]:
            nodes = [f"v{n}" for n in range(generator.randint(4, 6))]
            mixed = check not in properties.ON_DAGS and generator.random() < 0.6
            context = nodes[: generator.randint(0, 4) * (mixed and check in properties.ON_MIXED_GRAPHS)]
            edges = [
                (
                    a,
                    "--" if b in context else generator.choice(["->", "<->"] if mixed and a not in context else ["->"]),
                    b,
                )
                for a, b in combinations(nodes, 2)
                if generator.random() < 0.45
            ]
            parts = generator.choices("SSSCM", k=len(nodes))
            split = ([node for node, own in zip(nodes, parts, strict=True) if own == part] for part in "SCM")
            check(gw.Graph.from_edges(edges, nodes), *split)


def file_of(source):
    return source.name.removeprefix("rules/").removesuffix(".rules")


@pytest.mark.parametrize("file", CHECKS)
def test_the_checks_pass_with_every_rule(file):
    battery(file)


def never_matching(source, rule):
    """The rule stays, so the file still loads, but it gets a condition that is always false."""
    variable, end = rule.body[0].terms[0].text, rule.body[-1].span.end
    return f"{source.text[:end]}, {variable} in {{}}{source.text[end:]}"


@pytest.mark.parametrize(("source", "rule"), RULES)
def test_a_check_fails_if_the_rule_never_matches(source, rule):
    mutant = edited(lambda text: never_matching(source, rule) if text == source.text else text)
    with mutant, pytest.raises((AssertionError, gw.GrewriteError)):
        battery(file_of(source))
