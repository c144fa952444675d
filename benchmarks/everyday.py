"""Costs that a warm process with a loaded graph never shows: of a small graph, and of a fresh process."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import ciflypy
import networkx as nx

import grewrite as gw
from benchmarks import peers
from benchmarks.models import Model, deep, random_dag
from benchmarks.timing import compared

_GRAPHS = 200


def small_graphs():
    """As in a simulation: each graph is built from its list of edges, and asked once."""
    table = ciflypy.Ruletable(peers.CONNECTED, table_as_string=True)
    for size in (10, 20, 50):
        models = [Model(size, seed=seed) for seed in range(_GRAPHS)]
        yield _dsep([(m.edges, range(size), *m.questions(1, 3)[0]) for m in models])
        yield _cov([(m.edges, range(size), m.S, m.C) for m in models], table)


def _dsep(cases):
    def by_networkx(edges, nodes, a, b, given):
        graph = nx.DiGraph()
        graph.add_nodes_from(nodes)
        graph.add_edges_from(edges)
        return nx.is_d_separator(graph, a, b, set(given))

    def ours():
        return [gw.Graph.from_edges(edges, nodes).dsep(a, b, given) for edges, nodes, a, b, given in cases]

    theirs = {"networkx": (lambda: [by_networkx(*case) for case in cases], list)}
    return compared("build a graph, and one dsep", len(cases[0][1]), 2, (ours, list), theirs, len(cases))


def _cov(cases, table):
    def by_cifly(edges, nodes, S, C):
        graph = ciflypy.Graph({"-->": [*edges, (len(nodes), len(nodes) + 1)]}, table)
        return [ciflypy.reach(graph, {"X": node, "Z": C}, table) for node in S]

    def their_pairs(answers):
        return [
            {(a, b) for a, reached in zip(case[2], lists, strict=True) for b in reached if a < b and b in case[2]}
            for case, lists in zip(cases, answers, strict=True)
        ]

    def ours():
        return [gw.Graph.from_edges(edges, nodes).cov(S, C) for edges, nodes, S, C in cases]

    def our_pairs(graphs):
        return [{edge[::2] for edge in graph.edges()} for graph in graphs]

    theirs = {"CIfly": (lambda: [by_cifly(*case) for case in cases], their_pairs)}
    return compared("build a graph, and one cov", len(cases[0][1]), 1, (ours, our_pairs), theirs, len(cases))


def policy():
    """The command on one file, with its loops in the cache, against the better of always and never compiling."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.csv")

        def command(mode, query):
            words = [str(Path(sys.executable).with_name("grewrite")), path, "-e", query]
            settings = os.environ | {"GREWRITE_COMPILE": mode}
            return lambda: subprocess.run(words, env=settings, capture_output=True, check=True).stdout, bytes.splitlines

        for query, size, shape in (
            ("essential", 1000, random_dag),
            ("essential", 5000, random_dag),
            ("essential", 30_000, random_dag),
            ("mag", 5000, random_dag),
            ("con", 5000, random_dag),
            ("pag", 1000, random_dag),
            ("instruments 0, 1", 5000, deep),
        ):
            Model(size, shape).graph.save(path)
            fixed = {mode: command(mode, query) for mode in ("always", "never")}
            yield compared(f"a fresh process, {query.split()[0]}", size, 0.8, command("auto", query), fixed)
