"""Each query against its definition, on one graph and one split. Several kinds of test feed these."""

import random
from itertools import combinations, product

import networkx as nx
import pytest

import grewrite as gw
from tests.support import oracles
from tests.support.oracles import edge_set, minimal, separation_in, statements, subsets


def basic_graphs(graph, S, C, M):
    separated, R = separation_in(graph), {*S, *C}
    pairs, across = list(combinations(S, 2)), list(product(C, S))
    assert edge_set(graph.cov(S, C)) == edge_set((a, "<->", b) for a, b in pairs if not separated(a, b, C))
    assert edge_set(graph.con(S, C)) == edge_set((a, "--", b) for a, b in pairs if not separated(a, b, R - {a, b}))
    assert edge_set(graph.reg(S, C)) == {(a, "->", b) for a, b in across if not separated(a, b, set(C) - {a})}
    assert edge_set(graph.blockcon(S, C)) == {(a, "->", b) for a, b in across if not separated(a, b, R - {a, b})}


def completion(graph, S, C, M):
    """An edge for each walk, with the walk's outer marks."""
    steps = [(a, mark == "<->", mark != "--", b) for a, mark, b in graph.edges()]
    steps += [(b, at_b, at_a, a) for a, at_a, at_b, b in steps]
    walks = set(steps)
    while (
        longer := {
            (a, first, last, b)
            for (a, first, head_in, k), (start, head_out, last, b) in product(walks, steps)
            if k == start and k in (C if head_in and head_out else M + S[:2])
        }
        - walks
    ):
        walks |= longer
    marks = {(False, True): "->", (True, True): "<->", (False, False): "--"}
    expected = [(a, marks[first, last], b) for a, first, last, b in walks if a != b and (first, last) in marks]
    assert edge_set(graph.complete(M + S[:2], C)) == edge_set(expected)


def separations(graph, S, C, M):
    separated, pairs = separation_in(graph), list(combinations(S, 2))
    expected = [separated(a, b, C) for a, b in pairs]
    assert [graph.dsep(a, b, C) for a, b in pairs] == expected == list(graph.dsep_many((a, b, C) for a, b in pairs))
    assert graph.dsep(S, M, C) == (not S or not M or separated(S, M, C))


def ancestors_and_morals(graph, S, C, M):
    arrows = oracles.arrows_of(graph)
    paths = {
        (a, "->", b)
        for a, b in product(graph.nodes, repeat=2)
        if a != b and nx.has_path(arrows.subgraph({a, b, *S}), a, b)
    }
    assert edge_set(graph.ancestor(S)) == paths | edge_set(graph)
    leads = nx.compose(arrows, nx.Graph((a, b) for a, mark, b in graph.edges() if mark == "--").to_directed())
    A, separated = set(S).union(*(nx.ancestors(leads, node) for node in S)), separation_in(graph)
    moral = graph.moral(S)
    assert set(moral.nodes) == A
    assert edge_set(moral) == edge_set((a, "--", b) for a, b in combinations(A, 2) if not separated(a, b, A - {a, b}))
    assert set(graph.ancestors(S)) == set().union(*(nx.ancestors(arrows, node) for node in S))
    assert set(graph.children(S)) == {child for node in S for child in arrows[node]}


def mixed_results(graph, S, C, M):
    separated, questions = separation_in(graph), list(statements(S))
    results = [graph.summary(S, C), graph.ribbonless(S, C), graph.mag(S, C)]
    expected = [separated(a, b, {*Z, *C}) for a, b, Z in questions]
    for result in (*results, results[1].mag(), results[0].mag()):
        assert list(result.dsep_many(questions)) == expected
    assert list(graph.admg(S).dsep_many(questions)) == [separated(*question) for question in questions]
    assert edge_set(results[2]) == oracles.mag(graph, S, C)
    L = {*C, *graph.ancestors(C)}
    tidied = [
        (a, {(0, 0): mark, (0, 1): "<-" if mark == "<->" else "--", (1, 1): "--", (1, 0): "->"}[a in L, b in L], b)
        if mark != "--"
        else (a, mark, b)
        for a, mark, b in results[1].edges()
    ]
    assert edge_set(results[0]) == edge_set((b, "->", a) if mark == "<-" else (a, mark, b) for a, mark, b in tidied)


def two_steps(graph, S, C, M):
    first = [*S, *C[1:], *M[1:]]
    assert graph.mag(first, C[:1]).mag(S, C[1:]).equivalent(graph.mag(S, C))
    assert graph.ribbonless(first, C[:1]).mag(S, C[1:]).equivalent(graph.mag(S, C))
    assert graph.summary(first, C[:1]).summary(S, C[1:]).equivalent(graph.summary(S, C))
    assert graph.ribbonless(first, C[:1]).summary(S, C[1:]).equivalent(graph.summary(S, C))
    assert graph.ribbonless(first, C[:1]).admg(S).equivalent(graph.summary(S, C[:1]))
    assert graph.admg([*S, *M[1:]]).admg(S) == graph.admg(S)


def chain_graphs(graph, S, C, M):
    separated = separation_in(graph)
    shuffled = random.Random(len(M)).sample(S, len(S))
    for kind in ("lwf", "amp", "mrg") if S else ():
        blocks = [shuffled[:1], shuffled[1:3], shuffled[3:]]
        result, expected, past = graph.chain(kind, blocks, C), [], []
        for block in blocks:
            for a, b in [*combinations(block, 2), *product(past, block)]:
                whole_block = kind == "lwf" or (kind == "amp" and a in block)
                if not separated(a, b, {*C, *past, *(block if whole_block else ())} - {a, b}):
                    expected.append((a, "->" if a in past else "<->" if kind == "mrg" else "--", b))
            past += block
        assert edge_set(result) == edge_set(expected)
        questions = list(statements(S))
        for (a, b, Z), holds in zip(questions, result.dsep_many(questions), strict=True):
            assert not holds or separated(a, b, {*Z, *C})
    if S:
        assert graph.reorder(shuffled, C) == graph.chain("mrg", shuffled, C)


def chain_separation(dag, S, C, M):
    """On the chain graph that comes of turning the arrows within three blocks into lines."""
    order = list(nx.topological_sort(oracles.arrows_of(dag)))
    block = {node: (at >= len(M)) + (at >= len(M) + len(S)) for at, node in enumerate(order)}
    typed = gw.Graph.from_edges([(a, "--" if block[a] == block[b] else "->", b) for a, _, b in dag.edges()], dag.nodes)
    questions = list(statements(dag.nodes))[:: 1 + len(dag.nodes) // 6 * 6]
    for kind in ("lwf", "amp"):
        separated = oracles.chain_separation(typed, kind)
        assert list(typed.as_kind(kind).dsep_many(questions)) == [separated(*question) for question in questions]


def essential_graphs(dag, S, C, M):
    members, essential = oracles.equivalence_class(dag), dag.essential()
    assert edge_set(essential) == oracles.shared_arrows(members)
    assert {(a, b) for a, _, b in essential.extend().edges()} in members
    assert essential.cov(S, C) == dag.cov(S, C)
    known = {(a, b) for a, _, b in dag.edges() if a in S and b not in M}
    informed = [
        (a, "->", b) if (a, b) in known else (b, "->", a) if (b, a) in known else (a, mark, b)
        for a, mark, b in essential.edges()
    ]
    assert edge_set(gw.Graph.from_edges(informed).meek()) == oracles.shared_arrows([m for m in members if known <= m])


def extension(dag, S, C, M):
    pdag = gw.Graph.from_edges([(a, "--" if a in S else "->", b) for a, _, b in dag.edges()], dag.nodes)
    if found := oracles.extensions(pdag):
        assert {(a, b) for a, _, b in pdag.extend().edges()} in found
    else:
        with pytest.raises(gw.GrewriteError, match="none exists"):
            pdag.extend()


def equivalence(graph, S, C, M):
    """Against the graphs that differ in one edge, which are the hard ones to tell apart."""
    edges, model = list(graph.edges()), oracles.independence_model(graph)
    for at, mark in random.Random(len(S)).sample(
        list(product(range(len(edges)), ("->", "<-", "<->", ""))), min(6, 4 * len(edges))
    ):
        compare_variant(graph, model, at, mark)


def compare_variant(graph, model, at, mark):
    edges = list(graph.edges())
    edges[at : at + 1] = [(edges[at][0], mark, edges[at][2])] if mark else []
    try:
        other = gw.Graph.from_edges(edges, graph.nodes[::-1])
        other.cov()
    except gw.GrewriteError:  # a cycle, or an arrowhead at a line
        return
    difference = graph.difference(other)
    assert (difference is None) == (model == oracles.independence_model(other))
    if difference:
        verdicts = [separation_in(each)(*difference.statement) for each in (graph, other)]
        assert verdicts == [difference.holder == 0, difference.holder == 1]


def classes(graph, S, C, M):
    found, arrows, edges = graph.classify(), oracles.arrows_of(graph), list(graph.edges())
    adjacent = {frozenset(edge[::2]) for edge in edges}
    heads = {end for a, mark, b in edges for end in {"->": [b], "<->": [a, b], "--": []}[mark]}
    ancestral = not any(
        (mark == "--" and {a, b} & heads)
        or (mark == "<->" and (nx.has_path(arrows, a, b) or nx.has_path(arrows, b, a)))
        for a, mark, b in edges
    )
    assert ("ancestral" in found) == ancestral
    if ancestral:
        assert ("maximal" in found) == (len(oracles.mag(graph, graph.nodes, [])) == len(edges))
    assert ("dag" in found) == (graph.kind == "dag")
    if graph.kind == "dag":
        cov, con, ancestor = (
            {frozenset(e[::2]) for e in g.edges()} for g in (graph.cov(), graph.con(), graph.ancestor())
        )
        assert ("decomposable" in found) == (con == adjacent)
        assert ("lattice" in found) == (ancestor == adjacent)
        assert ("ancestor-is-cov" in found) == (ancestor == cov)
        assert ("disjoint-cliques" in found) == (adjacent == cov == con == ancestor)
        assert ("essential" in found) == (len(oracles.equivalence_class(graph)) == 1)
        assert "essential" in graph.essential().classify()
        flagged = gw.Graph.from_edges([(a, "--" if a in S else "->", b) for a, _, b in edges])
        lined = {end for a, mark, b in flagged.edges() if mark == "--" for end in (a, b)}
        assert ("ancestral" in flagged.classify()) == lined.isdisjoint(
            b for _, mark, b in flagged.edges() if mark == "->"
        )


def separators(graph, S, C, M):
    model = gw.Graph.from_edges(graph.edges(), graph.nodes, latent=M, selected=C)
    separated, listed = separation_in(graph), {(*a, *b): given for a, b, given in model.independences()}
    for a, b in combinations(model.cov().nodes, 2):
        expected = minimal(Z for Z in subsets(set(S) - {a, b}) if separated(a, b, {*Z, *C}))
        assert sorted(map(sorted, model.separators(a, b))) == sorted(map(sorted, expected))
        assert frozenset(listed[a, b]) - set(C) in expected if expected else (a, b) not in listed


def adjustment(admg, S, C, M):
    if len(S) < 2:
        return
    order = [node for node in nx.topological_sort(oracles.arrows_of(admg)) if node in S]
    X, Y = (order[1:3], order[-1:]) if len(S) > 4 and len(M) % 2 else (order[len(S) // 3 :][:1], order[-1:])
    model, others = (gw.Graph.from_edges(admg.edges(), admg.nodes, latent=M[:2], selected=C[:1]), [*M[2:], *C[1:]])
    candidates = list(subsets({*S, *others} - {*X, *Y}))
    valid = [Z for Z in candidates if oracles.is_valid_adjustment(admg, X, Y, [*Z, *C[:1]])]
    assert sorted(map(sorted, model.adjust(X, Y))) == sorted(map(sorted, minimal(valid)))
    assert [Z for Z in candidates if model.adjust(X, Y, given=Z)] == valid
    assert edge_set(admg.do(X)) == edge_set(
        e for e in admg.edges() if e[2] not in X and not (e[1] == "<->" and e[0] in X)
    )
    if admg.kind == "dag" and len(X) == 1 and Y[0] in admg.descendants(X):
        causal = {*admg.descendants(X)} & {*Y, *admg.ancestors(Y)}
        assert set(admg.optimal(X, Y)) == set(admg.parents(causal)) - causal - set(X)


ON_MIXED_GRAPHS = [
    basic_graphs,
    completion,
    separations,
    ancestors_and_morals,
    mixed_results,
    two_steps,
    chain_graphs,
    equivalence,
    classes,
    separators,
]
ON_ADMGS = [adjustment]
ON_DAGS = [chain_separation, essential_graphs, extension]
