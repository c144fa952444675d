"""Cyclic models: sigma-separation against its definition by paths."""

import random
from itertools import combinations, pairwise, permutations, product

import networkx as nx
import pytest

import grewrite as gw
from tests.support.command import objects, script


def is_open(nodes, marks, given, arrows):
    component = {node: part for part in nx.strongly_connected_components(arrows) for node in part}
    for at, (before, after) in enumerate(pairwise(marks), 1):
        node = nodes[at]
        if before[-1] == ">" and after[0] == "<":
            if not given & {node, *nx.descendants(arrows, node)}:
                return False
        elif node in given:
            pointed_at = [nodes[at - 1]] * (before == "<-") + [nodes[at + 1]] * (after == "->")
            if any(other not in component[node] for other in pointed_at):
                return False
    return True


def sigma_separated(edges, size, a, b, given):
    arrows = nx.DiGraph([(i, j) for i, mark, j in edges if mark == "->"])
    arrows.add_nodes_from(range(size))
    steps = {*edges, *((j, "<-" if mark == "->" else mark, i) for i, mark, j in edges)}
    for path in nx.all_simple_paths(nx.compose(nx.empty_graph(size), nx.Graph([edge[::2] for edge in edges])), a, b):
        choices = [[mark for mark in ("->", "<-", "<->") if (i, mark, j) in steps] for i, j in pairwise(path)]
        if any(is_open(path, marks, given, arrows) for marks in product(*choices)):
            return False
    return True


@pytest.mark.parametrize("seed", range(40))
def test_separation_meets_its_definition(seed):
    generator, size = random.Random(seed), 6
    pairs = generator.sample(list(permutations(range(size), 2)), generator.randint(5, 9))
    edges = [(a, generator.choice(["->"] * 5 + ["<->"]), b) for a, b in pairs]
    graph = gw.Graph.from_edges(edges, range(size), kind="cyclic")
    for a, b in combinations(range(size), 2):
        given = {node for node in range(size) if node not in (a, b) and generator.random() < 0.5}
        expected = sigma_separated(edges, size, a, b, given)
        assert graph.dsep(a, b, given) == expected
        assert (graph.mag([a, b], given).edge_count == 0) == expected


LOOP = "kind cyclic; x -> a -> b -> a; "


@pytest.mark.parametrize("query", ["dsep x, b", "cov", "independences", "pag", "why dsep x, b", "separators x, b"])
def test_a_query_says_that_it_went_through_the_acyclification(query):
    assert "acyclification" in script(LOOP + query).out
    assert objects(LOOP + query)[0]["through"] == "acyclify"


@pytest.mark.parametrize("query", ["adjust x, b", "do x", "instruments a, b", "let g = acyclify; use g; adjust x, b"])
def test_causal_queries_are_refused(query):
    assert "does not apply" in script(LOOP + query).err


def test_a_cyclic_graph_from_a_file(tmp_path):
    expected = gw.model("kind cyclic; a -> b -> a")
    for name, text in (("edges.csv", "from,to\na,b\nb,a\n"), ("matrix.csv", ",a,b\na,0,1\nb,1,0\n")):
        (tmp_path / name).write_text(text)
        assert gw.load(tmp_path / name, kind="cyclic") == expected
        assert gw.run(f'kind cyclic; load "{tmp_path / name}"; show') == [expected]


def test_a_users_rules_keep_it_cyclic():
    assert gw.run(LOOP + "transform t() { once { r: i -> j => j -> i } }; t")[0].kind == "cyclic"
