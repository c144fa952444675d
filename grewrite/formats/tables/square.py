"""A square matrix among the cells of a sheet: its names, its numbers, and the order of its rows."""

import re

import numpy as np
from numpy.typing import NDArray

from grewrite.base import limits
from grewrite.base.cells import name_in
from grewrite.base.errors import GrewriteError, code
from grewrite.formats.tables.adjacency import BadEntry, from_matrix
from grewrite.formats.tables.delimited import Sheet, is_blank, is_total, padded, trimmed
from grewrite.graph.builder import GraphBuilder

_WORDS = {"": 0.0, "false": 0.0, "true": 1.0, ".": 0.0}
_EFFECTS_IN_ROWS = r"(?i)(?:to|effect|child|target|response|outcome)\b\W+\w"  # a corner such as "to \ from"
_SPARE_ROWS = 8  # are read beyond those of a square: to pass blank ones, and to see that a table is longer


def square_under(sheet: Sheet, header_row: int, header: list[str]) -> "Square | None":
    """The matrix under this header, if there is one."""
    titles = trimmed(list(map(name_in, header)))
    rows = [row for row in sheet.some_rows(header_row + 1, len(titles) + _SPARE_ROWS) if not is_blank(row)]
    if len(rows) > 2 and is_total(rows[-1][0]) and name_in(rows[-1][0]) not in titles:
        raise _totals_error(sheet, header_row + len(rows))
    if not 0 < len(rows) <= len(titles):
        return None
    corner, names = titles[: -len(rows)], titles[-len(rows) :]
    is_a_row_of_entries = len(titles) > 2 and {sheet.number(title) for title in titles} <= {0, 1}
    if not all(names) or any(corner[:-1]) or is_a_row_of_entries:
        return None
    square = Square(sheet, header_row + 1, corner, names, rows)
    return square if square.is_plausible() else None


class Square:
    """A row for each name. The corner is what the header has before the names."""

    def __init__(
        self, sheet: Sheet, first_row: int, corner: list[str], names: list[str], rows: list[list[str]]
    ) -> None:
        self._sheet = sheet
        self._first_row = first_row
        self._rows = rows
        self._corner = corner[-1] if corner else ""
        self._size = size = len(names)
        # R's write.table leaves out the corner above the row names.
        rows_are_longer = all(len(row) > size and row[size].strip() for row in rows)
        self._margin = margin = len(corner) or int(rows_are_longer)  # cells of a row before its entries
        self._entries = [padded(row[margin:], size) for row in rows]
        distinct = {cell for row in self._entries for cell in row}
        self._value_of = {cell: _WORDS.get(cell.strip().lower(), sheet.number(cell)) for cell in distinct}
        self._row_names = [name_in(row[margin - 1]) for row in rows] if 0 < margin <= min(map(len, rows)) else names
        self._names = _spelled_as(self._row_names, names)

    def is_plausible(self) -> bool:
        """Whether these cells are meant as a matrix, even if some entries are bad."""
        words = [self._value_of[cell] for cell in self._entries[0]].count(None)
        if not self._margin:
            return words <= self._size // 3  # under nothing but names, a stray word is a bad entry
        if sorted(self._row_names) == sorted(self._names):
            return not (words and self._corner)
        could_be_edge_list = self._size < 3 and self._corner
        return not (words or could_be_edge_list)

    def builder(self, reading: str | None, transposed: bool) -> GraphBuilder:
        limits.MEMORY.check(8 * self._size**2, f"a matrix of {self._size:,} nodes would take")
        self._require_numbers()
        order = self._row_order()
        matrix = np.array([list(map(self._value_of.__getitem__, row)) for row in self._entries], float)[order]
        if is_total(self._names[-1]) and _ends_in_sums(matrix):
            raise _totals_error(self._sheet, self._first_row + order[-1])
        corner_says_transposed = reading in (None, "weights") and re.match(_EFFECTS_IN_ROWS, self._corner)
        if transposed or corner_says_transposed:
            matrix = matrix.T
            if (matrix.diagonal() == 1).all():  # as in an edge matrix
                np.fill_diagonal(matrix, 0)
        try:
            return from_matrix(matrix, self._names, reading)
        except BadEntry as error:
            raise error.at(None if transposed else self._sheet.place_of(self._first_row + order[error.row])) from None

    def _require_numbers(self) -> None:
        width = self._margin + self._size
        words = {cell for cell, value in self._value_of.items() if value is None}
        for number, (row, entries) in enumerate(zip(self._rows, self._entries, strict=True), self._first_row):
            if len(row) < width or not is_blank(row[width:]):
                raise GrewriteError(f"this row should have {self._size} entries", self._sheet.place_of(number))
            if words and not words.isdisjoint(entries):
                raise self._sheet.not_a_number(next(cell for cell in entries if cell in words), number)

    def _row_order(self) -> list[int]:
        """Each column's row: by name, or else in order if the rows are merely numbered."""
        names, row_names = self._names, self._row_names
        if sorted(row_names) == sorted(names):
            row_of = {name: row for row, name in enumerate(row_names)}
            return [row_of[name] for name in names]
        if row_names in ([str(first + row) for row in range(self._size)] for first in (0, 1)):
            return list(range(self._size))
        odd = next(row for row, name in enumerate(row_names) if name not in names or name in row_names[:row])
        raise GrewriteError(
            f"the row {code(row_names[odd])} matches no column of its own",
            self._sheet.place_of(self._first_row + odd),
            "rows and columns need the same names; in R, read the matrix with `check.names = FALSE`",
        )


def _spelled_as(row_names: list[str], names: list[str]) -> list[str]:
    """The header's names as the rows have them, if only letter case differs."""
    by_case = {name.casefold(): name for name in row_names}
    respelled = [by_case.get(name.casefold(), "") for name in names]
    return respelled if sorted(respelled) == sorted(row_names) and len(by_case) == len(names) else names


def _ends_in_sums(matrix: NDArray[np.float64]) -> bool:
    return len(matrix) > 2 and bool(matrix[-1].any()) and np.allclose(matrix[:-1, :-1].sum(axis=0), matrix[-1, :-1])


def _totals_error(sheet: Sheet, row: int) -> GrewriteError:
    return GrewriteError("this row looks like totals, not a node", sheet.place_of(row), "take the totals out")
