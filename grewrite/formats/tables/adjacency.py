"""Adjacency matrices, in the codings of ggm, Marchetti, pcalg and causal-learn."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.kinds import kind_named
from grewrite.graph.marks import (
    ARROW,
    CIRCLE,
    DASHED,
    ENDS,
    HEAD,
    LINE,
    SPELLING,
    STORED,
    TAIL,
    WITH_A_CIRCLE,
    is_symmetric,
)
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.pairs import Ids

# What an arrow, a dashed edge and a line each add to an entry. In both, opposite arrows also mean a line.
_SUMS = {"ggm": {ARROW: 1, DASHED: 100, LINE: 10}, "marchetti": {ARROW: 1, DASHED: 2, LINE: 1}}
_CODES = {"ggm": (1, 10, 11, 100, 101, 110, 111), "marchetti": (1, 2, 3)}
# An entry [a, b] is one mark: pcalg's is at b, and causal-learn's at a.
_MARKS = {"pcalg": {CIRCLE: 1, HEAD: 2, TAIL: 3}, "causallearn": {TAIL: -1, HEAD: 1, CIRCLE: 2}}
CODINGS = ("ggm", "marchetti", "pcalg")  # that can be written
READINGS = (*CODINGS, "causallearn", "weights")
_IF_NUMBERS = (
    "if the entries are coefficients, load the matrix `as weights`, or `as lingam` if its rows are the effects"
)


class BadEntry(GrewriteError):
    """Has the number of its row, which the reader of a file turns into a place."""

    row = 0


class _Entries:
    """Those that are not zero, each with the one opposite."""

    def __init__(self, values: NDArray[Any], labels: Sequence[Label]) -> None:
        self.labels = labels
        self.rows, self.columns = (ends.astype(np.int32) for ends in values.nonzero())
        self.own = values[self.rows, self.columns]
        self.opposite = values[self.columns, self.rows]

    def pairs(self, chosen: NDArray[np.bool_]) -> tuple[Ids, Ids]:
        return self.rows[chosen], self.columns[chosen]

    def refuse(self, is_wrong: NDArray[np.bool_], complaint: str, advice: str) -> None:
        if is_wrong.any():
            first = is_wrong.argmax()
            pair = f"{code(self.labels[self.rows[first]])}, {code(self.labels[self.columns[first]])}"
            error = BadEntry(f"the entry for {pair} is {self.own[first]:g}, {complaint}", help=advice)
            error.row = int(self.rows[first])
            raise error

    def require_codes(self, coding: str, codes: Sequence[int]) -> None:
        self.refuse(~np.isin(self.own, codes), f"which is not one of {coding}'s codes for an edge", _IF_NUMBERS)

    def require_matched(self, is_matched: NDArray[np.bool_]) -> None:
        self.refuse(~is_matched, "but the opposite entry does not match", _IF_NUMBERS)

    def new_builder(self) -> GraphBuilder:
        builder = GraphBuilder()
        builder.nodes(self.labels)
        return builder


class _Summands(NamedTuple):
    """Which entries hold each sort of edge."""

    arrow: NDArray[np.bool_]
    dashed: NDArray[np.bool_]
    line: NDArray[np.bool_]


def _summands(sums: NDArray[Any], coding: str) -> _Summands:
    dashed, line = _SUMS[coding][DASHED], _SUMS["ggm"][LINE]  # Marchetti's lines are only opposite arrows
    return _Summands(arrow=sums % dashed % line == 1, dashed=sums >= dashed, line=sums % dashed >= line)


def _from_sums(entries: _Entries, coding: str) -> GraphBuilder:
    entries.require_codes(coding, _CODES[coding])
    own, opposite = _summands(entries.own, coding), _summands(entries.opposite, coding)
    entries.require_matched((own.dashed == opposite.dashed) & (own.line == opposite.line))
    builder = entries.new_builder()
    builder.edges("->", *entries.pairs(own.arrow & ~opposite.arrow))
    builder.edges("<->", *entries.pairs(own.dashed))
    builder.edges("--", *entries.pairs(own.line))
    builder.mutual.append(entries.pairs(own.arrow & opposite.arrow))
    return builder


def _from_marks(entries: _Entries, coding: str) -> GraphBuilder:
    """The kind is that which such a program gives: a PAG, or without circles a MAG or a partly directed graph."""
    number = _MARKS[coding]
    entries.require_codes(coding, list(number.values()))
    entries.require_matched(entries.opposite != 0)
    near, far = (entries.opposite, entries.own) if coding == "pcalg" else (entries.own, entries.opposite)
    builder = entries.new_builder()
    for letter in STORED:
        near_mark, far_mark = ENDS[letter]
        builder.edges(SPELLING[letter], *entries.pairs((near == number[near_mark]) & (far == number[far_mark])))
    letters = builder.build_edges().letters
    if WITH_A_CIRCLE.intersection(letters):
        return builder
    if coding == "pcalg" or DASHED in letters:
        builder.kind = "mag"
    elif LINE in letters:
        builder.kind = "pdag"
    return builder


def _from_pcalg(entries: _Entries) -> GraphBuilder:
    """With only 0 and 1, it is ggm's coding transposed."""
    if (entries.own != 1).any():
        return _from_marks(entries, "pcalg")
    entries.rows, entries.columns = entries.columns, entries.rows
    builder = _from_sums(entries, "ggm")
    builder.kind = "pdag" if entries.opposite.any() else None
    return builder


def _from_weights(entries: _Entries) -> GraphBuilder:
    builder, labels = entries.new_builder(), entries.labels
    for row, column, value in zip(entries.rows.tolist(), entries.columns.tolist(), entries.own.tolist(), strict=True):
        builder.edge(labels[row], "->", labels[column], float(value))
    return builder


def _by_its_entries(entries: _Entries) -> GraphBuilder:
    if (entries.own == -1).any():
        return _from_marks(entries, "causallearn")
    if not np.isin(entries.own, (2, 3)).any() or (entries.own > 3).any():
        return _from_sums(entries, "ggm")
    if not entries.opposite.all():  # among marks, each has one opposite
        return _from_sums(entries, "marchetti")
    by_marks = _from_marks(entries, "pcalg")
    if ((entries.own > 1) != (entries.opposite > 1)).any():  # for Marchetti, half of a dashed edge
        return by_marks
    by_sums = _from_sums(entries, "marchetti")
    if not by_sums.build_edges().same_as(by_marks.build_edges()):
        raise GrewriteError(
            "this matrix is one graph in pcalg's coding, and another in Marchetti's",
            help="load it `as pcalg`, where 2 is an arrowhead, or `as marchetti`, where 2 is a dashed edge",
        )
    return by_sums


def from_matrix(values: NDArray[Any], labels: Sequence[Label], reading: str | None = None) -> GraphBuilder:
    """Without a reading, the entries tell the coding, and rows are causes."""
    if reading is not None:
        _require_coding(reading, READINGS)
    if len(set(labels)) < len(labels):
        repeated = next(label for label in labels if labels.count(label) > 1)
        raise GrewriteError(f"the matrix names {code(repeated)} twice")
    entries = _Entries(values, labels)
    advice = "load an edge matrix `as transposed`" if (values.diagonal() == 1).all() else "put 0 on the diagonal"
    entries.refuse(entries.rows == entries.columns, "and a node has no edge to itself", advice)
    if reading is None:
        return _by_its_entries(entries)
    if reading == "weights":
        return _from_weights(entries)
    if reading == "pcalg":
        return _from_pcalg(entries)
    return _from_sums(entries, reading) if reading in _SUMS else _from_marks(entries, reading)


def _require_coding(name: str, choices: Sequence[str]) -> None:
    if name not in choices:
        raise GrewriteError(f"there is no coding called {code(name)}", help=f"the codings are {listed(choices)}")


def _contributions(graph: MixedGraph, coding: str) -> tuple[dict[int, tuple[int, int]], str]:
    """What each letter adds to its entry and to the opposite one; and how to read the matrix, in words."""
    if coding in _SUMS:
        sums = {letter: (value, value if is_symmetric(letter) else 0) for letter, value in _SUMS[coding].items()}
        return sums, "rows are causes"
    if set(graph.edge_table.letters) <= {ARROW, LINE} and not kind_named(graph.kind).tells_ancestry:
        return {ARROW: (0, 1), LINE: (1, 1)}, "rows are effects"
    number = _MARKS[coding]
    return {letter: (number[ENDS[letter][1]], number[ENDS[letter][0]]) for letter in STORED}, "marks at the columns"


def adjacency_matrix(graph: MixedGraph, coding: str = "ggm") -> Matrix:
    _require_coding(coding, CODINGS)
    added, meaning = _contributions(graph, coding)
    if set(graph.edge_table.letters) - added.keys():
        raise GrewriteError(f"the {coding} coding has no circle marks", help="pcalg's has")
    size = len(graph.node_table)
    limits.MEMORY.check(4 * size * size, f"a matrix of {size:,} nodes would take")
    values = np.zeros((size, size), np.uint8)
    for letter, first, second in graph.edge_table.chunks():
        own, opposite = added[letter]
        values[first, second] += own
        values[second, first] += opposite
    if not _reads_back(values, graph, coding):
        message = f"in the {coding} coding, this graph would read as another"
        raise GrewriteError(message, help="an edge list can hold it")
    return Matrix(graph.nodes, graph.nodes, values, f"adjacency matrix ({coding} coding; {meaning})")


def _reads_back(values: NDArray[np.uint8], graph: MixedGraph, coding: str) -> bool:
    try:
        builder = from_matrix(values, graph.nodes, coding)
    except BadEntry:
        return False
    builder.kind = graph.details.kind
    return builder.build_edges().same_as(graph.edge_table)


def write(graph: MixedGraph, coding: str) -> Iterator[str]:
    return adjacency_matrix(graph, coding).table(",")
