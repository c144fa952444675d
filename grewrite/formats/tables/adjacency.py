"""Adjacency matrices, in the codings of ggm, Marchetti, pcalg and causal-learn."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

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
    row = 0


class _Entries:
    """Those that are not zero, each with the one opposite."""

    def __init__(self, values: NDArray[Any], labels: Sequence[Label]) -> None:
        self.rows, self.columns = (ends.astype(np.int32) for ends in values.nonzero())
        self.own, self.opposite, self.labels = values[self.rows, self.columns], values[self.columns, self.rows], labels

    def refuse(self, wrong: NDArray[np.bool_], complaint: str, advice: str) -> None:
        for at in wrong.nonzero()[0][:1]:
            pair = f"{code(self.labels[self.rows[at]])}, {code(self.labels[self.columns[at]])}"
            error = BadEntry(f"the entry for {pair} is {self.own[at]:g}, {complaint}", help=advice)
            error.row = int(self.rows[at])
            raise error

    def builder(self, coding: str, codes: Sequence[int]) -> GraphBuilder:
        self.refuse(~np.isin(self.own, codes), f"which is not one of {coding}'s codes for an edge", _IF_NUMBERS)
        builder = GraphBuilder()
        builder.nodes(self.labels)
        return builder

    def require_matched(self, is_matched: NDArray[np.bool_]) -> None:
        self.refuse(~is_matched, "but the opposite entry does not match", _IF_NUMBERS)


def _from_sums(entries: _Entries, coding: str) -> GraphBuilder:
    builder, unit = entries.builder(coding, _CODES[coding]), _SUMS[coding][DASHED]
    (dashed, line, arrow), (dashed_back, line_back, arrow_back) = (
        (codes >= unit, codes % unit >= 10, codes % unit % 10 == 1) for codes in (entries.own, entries.opposite)
    )
    entries.require_matched((dashed == dashed_back) & (line == line_back))
    for mark, chosen in (("->", arrow & ~arrow_back), ("<->", dashed), ("--", line)):
        builder.edges(mark, entries.rows[chosen], entries.columns[chosen])
    builder.mutual.append((entries.rows[arrow & arrow_back], entries.columns[arrow & arrow_back]))
    return builder


def _from_marks(entries: _Entries, coding: str) -> GraphBuilder:
    """The kind is that which such a program gives: a PAG, or without circles a MAG or a partly directed graph."""
    number = _MARKS[coding]
    builder = entries.builder(coding, list(number.values()))
    entries.require_matched(entries.opposite != 0)
    near, far = (entries.opposite, entries.own) if coding == "pcalg" else (entries.own, entries.opposite)
    for letter in STORED:
        chosen = (near == number[ENDS[letter][0]]) & (far == number[ENDS[letter][1]])
        builder.edges(SPELLING[letter], entries.rows[chosen], entries.columns[chosen])
    letters = builder.build_edges().letters
    if not WITH_A_CIRCLE.intersection(letters):
        builder.kind = "mag" if coding == "pcalg" or DASHED in letters else "pdag" if LINE in letters else None
    return builder


def _from_pcalg(entries: _Entries, _: str) -> GraphBuilder:
    if (entries.own != 1).any():
        return _from_marks(entries, "pcalg")
    entries.rows, entries.columns = entries.columns, entries.rows
    builder = _from_sums(entries, "ggm")
    builder.kind = "pdag" if entries.opposite.any() else None
    return builder


_DECODERS: dict[str, Callable[[_Entries, str], GraphBuilder]] = {
    "ggm": _from_sums,
    "marchetti": _from_sums,
    "pcalg": _from_pcalg,
    "causallearn": _from_marks,
}


def _by_its_entries(entries: _Entries) -> GraphBuilder:
    if (entries.own == -1).any():
        return _from_marks(entries, "causallearn")
    if not np.isin(entries.own, (2, 3)).any() or (entries.own > 3).any():
        return _from_sums(entries, "ggm")
    if not entries.opposite.all():
        return _from_sums(entries, "marchetti")
    by_marks = _from_marks(entries, "pcalg")
    if ((entries.own > 1) != (entries.opposite > 1)).any():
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
    if reading not in (None, *READINGS):
        raise GrewriteError(f"there is no coding called {code(reading)}", help=f"the codings are {listed(READINGS)}")
    if len(set(labels)) < len(labels):
        raise GrewriteError(f"the matrix names {code(next(n for n in labels if labels.count(n) > 1))} twice")
    entries = _Entries(values, labels)
    diagonal = "load an edge matrix `as transposed`" if (values.diagonal() == 1).all() else "put 0 on the diagonal"
    entries.refuse(entries.rows == entries.columns, "and a node has no edge to itself", diagonal)
    if reading != "weights":
        return _DECODERS[reading](entries, reading) if reading else _by_its_entries(entries)
    builder = GraphBuilder()
    builder.nodes(labels)
    for row, column, value in zip(entries.rows.tolist(), entries.columns.tolist(), entries.own.tolist(), strict=True):
        builder.edge(labels[row], "->", labels[column], float(value))
    return builder


def _contributions(graph: MixedGraph, coding: str) -> dict[int, tuple[int, int]]:
    """What each letter adds to its entry, and to the opposite one."""
    if coding in _SUMS:
        return {letter: (value, value * is_symmetric(letter)) for letter, value in _SUMS[coding].items()}
    if set(graph.edge_table.letters) <= {ARROW, LINE} and not kind_named(graph.kind).tells_ancestry:
        return {ARROW: (0, 1), LINE: (1, 1)}
    return {letter: (_MARKS[coding][ENDS[letter][1]], _MARKS[coding][ENDS[letter][0]]) for letter in STORED}


def adjacency_matrix(graph: MixedGraph, coding: str = "ggm") -> Matrix:
    if coding not in CODINGS:
        raise GrewriteError(f"there is no coding called {code(coding)}", help=f"the codings are {listed(CODINGS)}")
    size, added = len(graph.node_table), _contributions(graph, coding)
    if set(graph.edge_table.letters) - added.keys():
        raise GrewriteError(f"the {coding} coding has no circle marks", help="pcalg's has")
    limits.MEMORY.check(4 * size * size, f"a matrix of {size:,} nodes would take")
    values = np.zeros((size, size), np.uint8)
    for letter, first, second in graph.edge_table.chunks():
        values[first, second] += added[letter][0]
        values[second, first] += added[letter][1]
    try:
        read_back = from_matrix(values, graph.nodes, coding)
        read_back.kind = graph.details.kind
        is_faithful = read_back.build_edges().same_as(graph.edge_table)
    except BadEntry:
        is_faithful = False
    if not is_faithful:
        raise GrewriteError(
            f"in the {coding} coding, this graph would read as another", help="an edge list can hold it"
        )
    meaning = (
        "rows are causes" if coding in _SUMS else "rows are effects" if len(added) == 2 else "marks at the columns"
    )
    return Matrix(graph.nodes, graph.nodes, values, f"adjacency matrix ({coding} coding; {meaning})")


def write(graph: MixedGraph, coding: str) -> Iterator[str]:
    return adjacency_matrix(graph, coding).table(",")
