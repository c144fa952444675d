"""Each function yields rows of the table."""

import compileall
import itertools
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from scipy import linalg

import grewrite as gw
from benchmarks import models, peers, programs
from benchmarks.data import data
from benchmarks.everyday import policy, small_graphs
from benchmarks.models import Model
from benchmarks.timing import Row, compared, require_same, timed
from benchmarks.user_rules import user_rules

ARROW, DASHED, LINE = range(3)


def edges_of(kind):
    return lambda graph: peers.graph_keys(graph, kind)


def list_keys(sources, lists, keep):
    second = np.fromiter(itertools.chain.from_iterable(lists), np.int64)
    first, inside = np.repeat(sources, list(map(len, lists))), np.isin(second, keep)
    return first[inside], second[inside]


def digraph(model):
    graph = nx.DiGraph(model.edges)
    graph.add_nodes_from(range(model.n))
    return graph


def _cov_peers(m):
    reach = peers.cifly(m, peers.CONNECTED)
    return {
        "scipy.sparse": (peers.Scipy(m).cov, lambda matrix: peers.matrix_keys(matrix, m.S, m.S)),
        "CIfly": (
            lambda: [reach(X=node, Z=m.C) for node in m.S],
            lambda lists: peers.keys(*list_keys(m.S, lists, m.S)),
        ),
    }


def cov():
    for task, m, target in (
        ("cov", Model(1000), 15),
        ("cov", Model(5000), 30),
        ("cov, deep DAG", Model(3000, models.deep), 100),
    ):
        yield compared(task, m.n, target, (lambda m=m: m.graph.cov(m.S, given=m.C), edges_of(DASHED)), _cov_peers(m))
    m, text = Model(5000), "\n".join(gw.run("rules cov"))
    copy = gw.parse_rules(re.sub(r"\b(cov|complete)\b", r"my_\1", text))["my_cov"]
    ours = (lambda: m.graph.apply(copy, m.S, given=m.C), edges_of(DASHED))
    yield compared("cov, a user's copy of the rules", m.n, 30, ours, _cov_peers(m))


_GGM = """suppressMessages(library(ggm)); A <- as.matrix(read.csv("model.csv", row.names = 1, check.names = FALSE))
S <- readLines("S"); C <- readLines("C")
cat(system.time(G <- inducedCovGraph(A, S, C))[["elapsed"]], which(G[S, S] != 0) - 1L)"""


def ggm():
    """Only where R has it. Its answer must hold ours, and any further edges are counted."""
    if not shutil.which("Rscript") or subprocess.run(["Rscript", "-e", "library(ggm)"], capture_output=True).returncode:
        return
    m = Model(1000)
    with tempfile.TemporaryDirectory() as folder:
        m.graph.save(Path(folder, "model.csv"), "ggm")
        for name in "SC":
            Path(folder, name).write_text("".join(f"{node}\n" for node in getattr(m, name)))
        printed = subprocess.run(["Rscript", "-e", _GGM], cwd=folder, capture_output=True, check=True).stdout.split()
    theirs = peers.keys(*(np.array(m.S)[ends] for ends in np.divmod(np.array(printed[1:], int), len(m.S))))
    seconds, result = timed(lambda: m.graph.cov(m.S, given=m.C))
    ours = peers.graph_keys(result, DASHED)
    require_same("cov", "ggm", ours, np.intersect1d(ours, theirs))
    yield Row("cov", m.n, seconds, f"ggm, with {(len(theirs) - len(ours)) // 2:,} false edges", float(printed[0]), 15)


def reg():
    m = Model(5000)
    reach = peers.cifly(m, peers.CONNECTED)

    def by_cifly():
        return [reach(X=node, Z=m.C[:at] + m.C[at + 1 :]) for at, node in enumerate(m.C)]

    others = {
        "scipy.sparse": (peers.Scipy(m).reg, lambda matrix: peers.matrix_keys(matrix, m.S, m.C)),
        "CIfly": (by_cifly, lambda lists: peers.keys(*list_keys(m.C, lists, m.S))),
    }
    yield compared("reg", m.n, 10, (lambda: m.graph.reg(m.S, given=m.C), edges_of(ARROW)), others)


def sparse_graphs():
    for m in map(Model, (5000, 100_000)):
        g, scipy, every = m.graph, peers.Scipy(m), range(m.n)
        for task, job, kind, rows, columns in (
            ("con", lambda m=m, g=g: g.con(m.S, given=m.C), LINE, m.S, m.S),
            ("blockcon", lambda m=m, g=g: g.blockcon(m.S, given=m.C), ARROW, m.S, m.C),
            ("moral", g.moral, LINE, every, every),
        ):
            theirs = getattr(scipy, task), lambda matrix, r=rows, c=columns: peers.matrix_keys(matrix, r, c)
            yield compared(task, m.n, 2, (job, edges_of(kind)), {"scipy.sparse": theirs})
        other = igraph.Graph(m.n, m.edges, directed=True)
        theirs = (
            lambda other=other, m=m: other.neighborhood(order=m.n, mode="out", mindist=1),
            lambda lists, every=every: peers.keys(*list_keys(every, lists, every)),
        )
        yield compared("ancestor", m.n, 3, (g.ancestor, edges_of(ARROW)), {"igraph": theirs})


def _separations(task, m, questions, target, ours, peer):
    if peer == "CIfly":
        reach = peers.cifly(m, peers.CONNECTED)
        theirs = lambda: [b not in reach(X=a, Z=given) for a, b, given in questions]  # noqa: E731
    else:
        graph, asked = digraph(m), [(a, b, set(given)) for a, b, given in questions]
        theirs = lambda: [nx.is_d_separator(graph, *question) for question in asked]  # noqa: E731
    one_by_one = lambda: [m.graph.dsep(a, b, given) for a, b, given in questions]  # noqa: E731
    return compared(
        task, m.n, target, (ours or one_by_one, list), {peer: (theirs, list)}, 1 if ours else len(questions)
    )


def dsep():
    for m in map(Model, (1000, 5000, 100_000)):
        yield _separations("one dsep, a tenth given", m, [(a, b, m.C) for a, b in m.pairs(40)], 3, None, "CIfly")
    m = Model(1000)
    questions = m.questions(10_000)
    yield _separations("10,000 dsep, 0 to 10 given", m, questions, 10, lambda: m.graph.dsep_many(questions), "CIfly")
    for m in map(Model, (10, 100)):
        yield _separations("dsep in a loop", m, m.questions(1000, 4), 4, None, "networkx")


def _against_clingo(task, m, target, job, rules, shown):
    facts = {"e": m.edges, **{name.lower(): [[node] for node in getattr(m, name)] for name in "SCM"}}
    seconds, result = timed(job)
    runs = [peers.clingo_run(facts, rules, shown)]
    runs += [peers.clingo_run(facts, rules, []) for _ in range(4 if runs[0][0] < 0.5 else 0)]
    for kind, answer in zip(shown.values(), runs[0][1], strict=True):
        require_same(task, "clingo", peers.graph_keys(result, kind), answer)
    return Row(task, m.n, seconds, "clingo", float(np.median([run[0] for run in runs])), target)


def essential():
    for m in map(Model, (5000, 100_000)):
        yield _against_clingo("essential", m, 15, m.graph.essential, programs.ESSENTIAL, {"arrow": ARROW, "line": LINE})


def cascade():
    """Linear time: a node of a long chain costs what one of a short chain does."""
    chains = (gw.Graph.from_edges([(0, 1), *((n, "--", n + 1) for n in range(1, size))]) for size in (100_000, 10_000))
    long, short = (timed(graph.meek)[0] / graph.edge_count for graph in chains)
    yield Row("Meek cascade, for each node", 100_000, long, "the same at 10,000", short, 0.5)


def mag():
    for m in map(Model, (1000, 5000)):
        shown = {"arrow": ARROW, "dashed": DASHED, "line": LINE}
        yield _against_clingo("mag", m, 20, lambda m=m: m.graph.mag(m.S, given=m.C), programs.MAG, shown)


def pag():
    """The peer is grewrite's own `mag`, which `pag` may exceed tenfold. The two have the same adjacencies."""
    for m in map(Model, (1000, 10_000)):
        ours, plain = (partial(query, m.S, given=m.C) for query in (m.graph.pag, m.graph.mag))
        yield compared("pag", m.n, 0.1, (ours, _adjacencies), {"mag alone": (plain, _adjacencies)})


def _adjacencies(graph):
    return {frozenset((a, b)) for a, _, b in graph.edges()}


def own_walk():
    m, transform = Model(1000), gw.parse_rules(programs.OWN_WALK[0])["t"]
    yield _against_clingo(
        "a walk of one's own", m, 10, lambda: m.graph.apply(transform), programs.OWN_WALK[1], {"out": LINE}
    )


def explanations():
    """The peer is grewrite's own query, which `why` may exceed tenfold."""
    m = Model(100_000)
    for task, questions in (("0 to 10", m.questions(200)), ("a tenth", [(a, b, m.C) for a, b in m.pairs(20)])):
        ours, plain = (partial(_each, ask, questions) for ask in (m.graph.why_dsep, m.graph.dsep))
        verdicts = {"dsep alone": (plain, list)}
        yield compared(
            f"why dsep, {task} given", m.n, 0.1, (ours, lambda found: list(map(bool, found))), verdicts, len(questions)
        )


def _each(function, cases):
    return list(itertools.starmap(function, cases))


def reorder():
    m = Model(2000)
    order, reach = m.rng.permutation(m.n).tolist(), peers.cifly(m, peers.CONNECTED)

    def comparable(lists):
        later, earlier = list_keys(order, lists, order)
        rank = np.argsort(order)
        return peers.keys(*(ends[rank[earlier] < rank[later]] for ends in (earlier, later)))

    theirs = (lambda: [reach(X=node, Z=order[:at]) for at, node in enumerate(order)], comparable)
    yield compared("reorder", m.n, 10, (lambda: m.graph.reorder(order), edges_of(ARROW)), {"CIfly": theirs})


def analysis():
    m = Model(1000)
    graph, pairs = digraph(m), m.pairs(100)

    def minimal(found):  # separators are not unique, so each is checked
        return [
            z is not None and nx.is_minimal_d_separator(graph, a, b, set(z))
            for (a, b), z in zip(pairs, found, strict=True)
        ]

    theirs = lambda: [nx.find_minimal_d_separator(graph, a, b) for a, b in pairs]  # noqa: E731
    ours = lambda: [next(m.graph.separators(a, b), None) for a, b in pairs]  # noqa: E731
    yield compared("one minimal separator", m.n, 10, (ours, minimal), {"networkx": (theirs, minimal)}, len(pairs))

    small = Model(200)
    graph, every = digraph(small), list(itertools.combinations(range(small.n), 2))
    theirs = lambda: [(a, b) for a, b in every if nx.find_minimal_d_separator(graph, a, b) is not None]  # noqa: E731
    ours = small.graph.independences, lambda statements: [(*a, *b) for a, b, _ in statements]
    yield compared("independences", small.n, 20, ours, {"networkx": (theirs, list)})
    yield _validity(Model(5000))


def _validity(m, essential=False):
    graph = m.graph.essential() if essential else m.graph
    cases = []
    for x, _ in m.pairs(400):
        if below := m.graph.descendants(x):
            given = m.graph.parents(x) if len(cases) % 2 else set(m.C) - {below[-1]}
            cases.append((x, below[-1], list(given)))

    by_cifly = peers.validity_in_a_class(graph) if essential else peers.validity(m)
    ours = lambda: [graph.adjust(x, y, given=given) for x, y, given in cases]  # noqa: E731
    theirs = {"CIfly": (lambda: list(itertools.starmap(by_cifly, cases)), list)}
    task = "validity on an essential graph" if essential else "validity of an adjustment set"
    return compared(task, m.n, 2, (ours, list), theirs, len(cases))


def effects():
    yield _validity(Model(1000), essential=True)
    for size, target in ((100, 10), (1000, 100)):
        yield _identification(Model(size, models.deep), target)


def _identification(m, target):
    """Effects at two times, halfway down a deep graph with a dashed edge for every fifth node."""
    from y0.algorithm.identify import identify_outcomes
    from y0.dsl import Variable
    from y0.graph import NxMixedGraph

    starts = m.rng.integers(m.n - 10, size=m.n // 5)
    dashed = m.order[np.stack((starts, starts + m.rng.integers(1, 10, len(starts))), axis=1)].tolist()
    graph = m.graph.with_edges([(a, "<->", b) for a, b in dashed])
    outcomes = m.order[-3:].tolist()
    above = [[node for node in m.order[m.n // 2 :].tolist() if node in set(graph.ancestors(y))] for y in outcomes]
    cases = [([nodes[0], nodes[len(nodes) // 2]], y) for nodes, y in zip(above, outcomes, strict=True)]
    name = [Variable(f"v{node}") for node in range(m.n)]
    directed, undirected = ([(name[a], name[b]) for a, b in pairs] for pairs in (m.edges, dashed))
    other = NxMixedGraph.from_edges(name, directed, undirected)
    ours = lambda: [graph.identify(X, y).formula is not None for X, y in cases]  # noqa: E731
    theirs = lambda: [identify_outcomes(other, {name[x] for x in X}, name[y]) is not None for X, y in cases]  # noqa: E731
    return compared("identify, with its formula", m.n, target, (ours, list), {"y0": (theirs, list)}, len(cases))


def numbers():
    m = Model(5000)
    weights = m.rng.uniform(-1, 1, len(m.edges))
    graph = gw.Graph.from_edges(dict(zip(m.edges, weights.tolist(), strict=True)), nodes=range(m.n))
    S, C, rank = sorted(m.order[-20:].tolist()), sorted(m.order[-40:-20].tolist()), np.argsort(m.order)

    def dense(query):
        A = np.eye(m.n)
        A[rank[m.arrows[:, 1]], rank[m.arrows[:, 0]]] = -weights
        B = linalg.lapack.dtrtri(A, lower=1, unitdiag=1)[0]
        sigma = (B @ B.T)[np.ix_(rank[S + C], rank[S + C])]
        slopes = np.linalg.solve(sigma[20:, 20:], sigma[20:, :20]).T
        return slopes if query == "reg" else sigma[:20, :20] - slopes @ sigma[20:, :20]

    def rounded(matrix):
        return np.round(np.asarray(matrix), 7)

    for query in ("cov", "reg"):
        ours = lambda query=query: graph.numeric(query, S, given=C), rounded
        yield compared(
            f"numeric {query}, 20 given 20", m.n, 10, ours, {"dense numpy": (lambda q=query: dense(q), rounded)}
        )

    root = m.rng.standard_normal((1000, 2000))
    matrix, half = root @ root.T / 2000, list(range(500))

    def by_lapack():
        inverse = linalg.lapack.dpotri(linalg.lapack.dpotrf(matrix[:500, :500])[0])[0]
        inverse = inverse + np.triu(inverse, 1).T
        slopes = linalg.blas.dgemm(1, matrix[500:, :500], inverse)
        return np.block(
            [[-inverse, slopes.T], [slopes, linalg.blas.dgemm(-1, slopes, matrix[:500, 500:], 1, matrix[500:, 500:])]]
        )

    yield compared(
        "swp on half the indices", 1000, 0.5, (lambda: gw.swp(matrix, half), rounded), {"LAPACK": (by_lapack, rounded)}
    )


def reading():
    m = Model(500_000)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        path.write_text("from,to\n" + "".join(f"v{a},v{b}\n" for a, b in m.edges))
        size, m = m.n, None

        def by_networkx():
            with path.open("rb") as file:
                next(file)
                return nx.read_edgelist(file, delimiter=",", create_using=nx.DiGraph, data=False)

        ours = lambda: gw.load(path), lambda graph: {(a, b) for a, _, b in graph.edges()}
        yield compared(
            "read a million edges from CSV", size, 2, ours, {"networkx": (by_networkx, lambda g: set(g.edges))}
        )


def start_up():
    compileall.compile_dir(Path(gw.__file__).parent, quiet=1)  # as pip does, and did for networkx

    def output(*command):
        return lambda: subprocess.run(command, capture_output=True, text=True, check=True).stdout

    question = "import networkx as nx; print(nx.is_d_separator(nx.DiGraph(['XY', 'UY', 'ZX', 'UX']), 'Z', 'U', {'Y'}))"
    ours = output(str(Path(sys.executable).with_name("grewrite")), "-e", "Y ~ X + U; X ~ Z + U; dsep Z, U | Y")
    theirs = {"networkx": (output(sys.executable, "-c", question), lambda text: text.lower()[:4])}
    yield compared("a fresh process", 4, 1.25, (ours, lambda text: text[:4]), theirs)


TASKS = [cov, ggm, reg, sparse_graphs, dsep, essential, cascade, mag, pag, own_walk, user_rules, explanations, reorder]
TASKS += [analysis, effects, numbers, data, reading, small_graphs, start_up, policy]
