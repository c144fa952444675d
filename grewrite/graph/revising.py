"""Taking edges, nodes and roles out of a model. What is not there cannot be taken."""

from collections.abc import Iterable, Sequence

import numpy as np

from grewrite.base.errors import GrewriteError, code
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.edges import Edges, distinct_pairs
from grewrite.graph.marks import LETTER, LETTERS, MIRROR, SPELLING, STORED, as_stored, letter_of
from grewrite.graph.mixed import Edge, edge_text
from grewrite.graph.nodes import Label, Nodes
from grewrite.graph.pairs import PairList, as_ids, mask_of


def _id(builder: GraphBuilder, label: Label) -> int:
    if label not in builder.index:
        raise Nodes(builder.index).unknown(label)
    return builder.index[label]


def edges_between(edges: Edges, nodes: Nodes, a: Label, b: Label) -> list[Edge]:
    first, second = nodes.id(a), nodes.id(b)
    return [(a, SPELLING[letter], b) for letter in LETTERS if second in edges.adjacency.along(first, letter)]


def what_joins(edges: Edges, nodes: Nodes, a: Label, b: Label) -> str:
    stored = (
        edge if LETTER[edge[1]] in STORED else (b, SPELLING[MIRROR[LETTER[edge[1]]]], a)
        for edge in edges_between(edges, nodes, a, b)
    )
    found = " and ".join(f"`{edge_text(edge)}`" for edge in stored)
    return f"the model has {found}" if found else f"no edge joins {code(a)} and {code(b)}"


def drop_edges(builder: GraphBuilder, unwanted: Iterable[Edge]) -> None:
    edges, by_letter = builder.build_edges(), dict[int, dict[tuple[int, int], Edge]]()
    for a, mark, b in unwanted:
        first, letter, second = as_stored(_id(builder, a), letter_of(mark), _id(builder, b))
        by_letter.setdefault(letter, {})[first, second] = a, mark, b
    labels, left = list(builder.index), {}
    for letter, stated in by_letter.items():
        keys, doomed = edges.of(letter).keys(), PairList(*map(as_ids, zip(*stated, strict=True))).keys()
        if len(absent := np.flatnonzero(~np.isin(doomed, keys))):
            a, _, b = edge = list(stated.values())[absent[0]]
            raise GrewriteError(f"there is no edge `{edge_text(edge)}`", help=what_joins(edges, Nodes(labels), a, b))
        stays = ~np.isin(keys, doomed)
        left[letter] = distinct_pairs(letter, *(ends[stays] for ends in edges.of(letter).coordinates()))
        builder.forget_edges((labels[first], SPELLING[letter], labels[second]) for first, second in stated)
    builder.replace_edges(edges.replaced(left))


def drop_nodes(builder: GraphBuilder, labels: Sequence[Label]) -> None:
    stays = ~mask_of(as_ids([_id(builder, label) for label in labels]), len(builder.index))
    gone, edges = set(labels), builder.build_edges().restricted(stays)
    builder.index = {label: n for n, label in enumerate(label for label in builder.index if label not in gone)}
    builder.replace_edges(edges)
    builder.given = tuple(label for label in builder.given if label not in gone)
    builder.forget_edges([edge for edge in builder.numbered_edges() if not gone.isdisjoint(edge[::2])])
    for label in gone:
        builder.positions.pop(label, None)
        builder.variances.pop(label, None)
        for members in builder.roles.values():
            members.pop(label, None)
    left = {name: dict.fromkeys(filter(gone.isdisjoint, rows)) for name, rows in builder.facts.items()}
    builder.facts = {name: rows for name, rows in left.items() if rows}


def drop_role(builder: GraphBuilder, role: str, labels: Sequence[Label]) -> None:
    for label in dict.fromkeys(labels):
        _id(builder, label)
        if label not in builder.roles[role]:
            raise GrewriteError(f"{code(label)} is not marked `{role}`")
        del builder.roles[role][label]
