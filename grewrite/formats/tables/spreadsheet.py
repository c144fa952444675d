"""A model in CSV or TSV: finds the header, and tells an adjacency matrix from an edge list."""

import re
from itertools import islice

import numpy as np

from grewrite.base import limits
from grewrite.base.cells import name_in
from grewrite.base.errors import GrewriteError, Source, code
from grewrite.formats.registry import Loaded
from grewrite.formats.tables.adjacency import BadEntry, from_matrix
from grewrite.formats.tables.delimited import TITLE_ROWS, Sheet, is_total
from grewrite.formats.tables.edge_list import EdgeList, columns_of, is_mark
from grewrite.graph.builder import GraphBuilder

_WORDS = {"": 0.0, "false": 0.0, "true": 1.0, ".": 0.0}
_EFFECTS_IN_ROWS = r"(?i)(?:to|effect|child|target|response|outcome)\b\W+\w"  # a corner such as "to \ from"


def read(source: Source, reading: str | None = None, transposed: bool = False, arcs: bool = False) -> list[Loaded]:
    sheet = Sheet(source, has_comments=True)
    top = list(islice(sheet.rows(), TITLE_ROWS + 2))
    for number, (row, below) in enumerate(zip(top[:TITLE_ROWS], [*top[1:], [""]], strict=False)):
        columns, corner = columns_of(row), name_in(below[0])
        # A matrix may have nodes called `parent` and `child`. It then has named rows, or begins with its diagonal.
        has_named_rows = not row[0].strip() and corner in map(name_in, row[1:])
        may_be_matrix = not columns or has_named_rows or (corner == "0" and len(columns) < len(row))
        if may_be_matrix and (builder := _matrix(sheet, number, row, transposed, reading)):
            _require_titles(sheet, top[:number], len(row))
            return [Loaded(builder)]
        if len(row) == 3 and not row[0].strip() and all(row[1:]) and sheet.is_numbered(number + 1):
            columns = columns or {"from": 1, "to": 2}  # a data frame of two columns, whatever they are called
        if columns:
            _require_titles(sheet, top[:number], len(row))
            if transposed:
                columns["from"], columns["to"] = columns["to"], columns["from"]
            return [EdgeList(sheet, number + 1, columns, row).loaded(arcs)]
    if not top:
        raise GrewriteError(f"{code(source.name)} is empty")
    raise GrewriteError(
        "this is neither a square matrix with the nodes' names above it, nor an edge list with a header",
        sheet.place_of(next((n for n, row in enumerate(top) if sum(map(bool, row)) > 1), 0)),
        "add a first row with the names of a matrix's nodes, or `from,to` for an edge list; "
        "or load a list that has no header `as edges`",
    )


def _require_titles(sheet: Sheet, above: list[list[str]], width: int) -> None:
    """A title is some words. A row of single names that fills the table's width may be a part of it."""
    for number, row in enumerate(above):
        if sheet.separator != " " and len(row) == width > 1 and all(re.fullmatch(r"[\w.]+", cell) for cell in row):
            raise GrewriteError(
                "this row stands above the header", sheet.place_of(number), "move it below, or take it out"
            )


def read_bare_edges(source: Source) -> list[Loaded]:
    """Two names a row. A third cell may be a mark, a weight, or networkx's attributes."""
    sheet = Sheet(source, has_comments=True)
    top = list(islice(sheet.rows(), TITLE_ROWS))
    if any(map(columns_of, top)) or (top and not top[0][0].strip()):
        return read(source)
    header, (_, second, third) = ["from", "to"], next((row for row in top if len(row) == 3), ["", "", ""])
    if is_mark(second):
        header.insert(1, "type")
    elif sheet.number(third) is not None or is_mark(third) or third == "{}":
        header.append("type" if is_mark(third) else "" if third == "{}" else "coefficient")
    return [EdgeList(sheet, 0, columns_of(header) or {}, header).loaded()]


def _value(sheet: Sheet, cell: str) -> float | None:
    return _WORDS.get(cell.strip().lower(), sheet.number(cell))


def _spelled_as(row_names: list[str], names: list[str]) -> list[str]:
    """The header's names as the rows have them, if only letter case differs."""
    by_case = {name.casefold(): name for name in row_names}
    respelled = [by_case.get(name.casefold(), "") for name in names]
    return respelled if sorted(respelled) == sorted(row_names) and len(by_case) == len(names) else names


def _matrix(sheet: Sheet, number: int, header: list[str], transposed: bool, reading: str | None) -> GraphBuilder | None:
    """The matrix under this header, if there is one."""
    cells = list(map(name_in, header))
    while cells and not cells[-1]:
        cells.pop()
    rows = [row for row in islice(sheet.rows(), number + 1, number + len(cells) + 9) if "".join(row).strip()]
    if len(rows) > 2 and is_total(rows[-1][0]) and name_in(rows[-1][0]) not in cells:
        raise _totals(sheet, number + len(rows))
    size = len(rows)
    names, corner = cells[len(cells) - size :], cells[: len(cells) - size]
    only_entries = len(cells) > 2 and {sheet.number(cell) for cell in cells} <= {0, 1}
    if not 0 < size <= len(cells) or not all(names) or any(corner[:-1]) or only_entries:
        return None
    # R's write.table leaves out the corner above the row names.
    left = len(corner) or int(all(len(row) > size and row[size].strip() for row in rows))
    body = [(row[left:] + [""] * size)[:size] for row in rows]
    values = {cell: _value(sheet, cell) for cell in {cell for row in body for cell in row}}
    row_names = [name_in(row[left - 1]) for row in rows] if left and min(map(len, rows)) >= left else names
    names = _spelled_as(row_names, names)
    has_named_rows = bool(left) and sorted(row_names) == sorted(names)
    # Under nothing but names, a stray word among numbers is a bad entry.
    is_text = [values[cell] for cell in body[0]].count(None) > (0 if left else size // 3)
    could_be_edge_list = size < 3 and any(corner)
    if (is_text and any(corner)) if has_named_rows else (is_text or could_be_edge_list):
        return None
    limits.MEMORY.check(8 * size * size, f"a matrix of {size:,} nodes would take")

    for position, (row, whole) in enumerate(zip(body, rows, strict=True)):
        if "".join(whole[left + size :]).strip() or len(whole) < left + size:
            raise GrewriteError(f"this row should have {size} entries", sheet.place_of(number + 1 + position))
        for cell in (cell for cell in row if values[cell] is None) if None in values.values() else ():
            sheet.required_number(cell, number + 1 + position)
    order = _row_order(sheet, number + 1, row_names if left else names, names)
    matrix = np.array([list(map(values.__getitem__, row)) for row in body], float)[order]
    if (
        size > 2
        and is_total(names[-1])
        and matrix[-1].any()
        and np.allclose(matrix[:-1, :-1].sum(axis=0), matrix[-1, :-1])
    ):
        raise _totals(sheet, number + 1 + order[-1])
    if transposed or (corner and re.match(_EFFECTS_IN_ROWS, corner[-1]) and reading in (None, "weights")):
        matrix = matrix.T - np.eye(size) * (matrix.diagonal() == 1).all()
    try:
        return from_matrix(matrix, names, reading)
    except BadEntry as error:
        raise error.at(None if transposed else sheet.place_of(number + 1 + order[error.row])) from None


def _totals(sheet: Sheet, row: int) -> GrewriteError:
    return GrewriteError("this row looks like totals, not a node", sheet.place_of(row), "take the totals out")


def _row_order(sheet: Sheet, first_row: int, row_names: list[str], names: list[str]) -> list[int]:
    """Each column's row: by name, or else in order if the rows are merely numbered."""
    size = len(names)
    if sorted(row_names) == sorted(names):
        return list(map({name: n for n, name in enumerate(row_names)}.__getitem__, names))
    if row_names in ([str(n + first) for n in range(size)] for first in (0, 1)):
        return list(range(size))
    odd = next(n for n, name in enumerate(row_names) if name not in names or name in row_names[:n])
    raise GrewriteError(
        f"the row {code(row_names[odd])} matches no column of its own",
        sheet.place_of(first_row + odd),
        "rows and columns need the same names; in R, read the matrix with `check.names = FALSE`",
    )
