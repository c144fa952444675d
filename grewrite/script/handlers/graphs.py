"""Graphs that take more than one transform, and questions about whole graphs."""

import numpy as np

from grewrite.base.text import spelled
from grewrite.formats.tables.adjacency import CODINGS, adjacency_matrix
from grewrite.graph.kinds import kind_named
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS
from grewrite.graph.results import names_text
from grewrite.queries import ordering
from grewrite.queries.equivalence import members
from grewrite.queries.equivalence.classes import Classification
from grewrite.queries.equivalence.difference import difference
from grewrite.queries.induced import chains
from grewrite.script.answers import Answer
from grewrite.script.request import Request


def reorder(request: Request) -> Answer:
    return Answer(chains.reorder(request.graph, np.concatenate((NO_IDS, *request.sets)), request.given_or_empty))


def chain(request: Request) -> Answer:
    return Answer(chains.chain(request.graph, request.variant, request.sets, request.given_or_empty))


def extend(request: Request) -> Answer:
    return Answer(members.extend(request.graph))


def order(request: Request) -> Answer:
    nodes = ordering.order(request.graph)
    is_one_of_many = kind_named(request.graph.kind).has_members and not request.graph.has_only_arrows
    notes = ["this is an order of one member of the class; others may have another"] if is_one_of_many else []
    return Answer(nodes, text=[f"every arrow points forwards in: {names_text(nodes)}"], notes=notes)


def classify(request: Request) -> Answer:
    return Answer(Classification(request.graph))


def equivalent(request: Request) -> Answer:
    first, second = request.word(0), request.word(1)
    found = difference(*request.models)
    names = spelled(first.text), spelled(second.text)
    if not found:
        return Answer(True, f"{names[0]} and {names[1]} imply the same independencies")
    statement = found.statement.data() if found.statement else {"nodes": list(map(str, found.nodes))}
    return Answer(False, found.text(names), {"witness": {"model": (first, second)[found.holder].text, **statement}})


def matrix(request: Request) -> Answer:
    coding = request.choice("as", *CODINGS)
    graph = request.subject.answer().value if request.subject else request.graph
    if not isinstance(graph, MixedGraph):
        raise request.misuse("needs a query that gives a graph")
    if coding:
        return Answer(adjacency_matrix(graph, coding))
    return Answer(Matrix(graph.nodes, graph.nodes, graph.edge_matrix(), "edge matrix (columns are causes)"))
