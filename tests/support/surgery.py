"""Graphs with edges cut, as the causal criteria define them."""

import grewrite as gw


def without(graph, unwanted):
    return gw.Graph.from_edges([edge for edge in graph.edges() if not unwanted(*edge)], graph.nodes)


def cut(graph, into=(), out_of=()):
    return without(graph, lambda a, mark, b: b in into or a in (into if mark == "<->" else out_of))
