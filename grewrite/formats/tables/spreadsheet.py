"""A model in CSV or TSV: finds the header, and tells an adjacency matrix from an edge list."""

import re

from grewrite.base.cells import name_in
from grewrite.base.errors import GrewriteError, Source, code
from grewrite.formats.registry import Loaded
from grewrite.formats.tables.delimited import TITLE_ROWS, Sheet
from grewrite.formats.tables.edge_list import Columns, EdgeList, columns_of, is_mark
from grewrite.formats.tables.square import square_under


def read(source: Source, reading: str | None = None, transposed: bool = False, arcs: bool = False) -> list[Loaded]:
    sheet = Sheet(source, has_comments=True)
    top = sheet.some_rows(0, TITLE_ROWS + 2)
    for number, (row, below) in enumerate(zip(top[:TITLE_ROWS], [*top[1:], [""]], strict=False)):
        columns = columns_of(row)
        may_be_matrix = not columns or _begins_like_a_matrix(row, below, columns)
        if may_be_matrix and (square := square_under(sheet, number, row)):
            builder = square.builder(reading, transposed)
            _require_titles(sheet, top[:number], len(row))
            return [Loaded(builder)]
        if _heads_a_frame_of_pairs(sheet, number, row):
            columns = columns or {"from": 1, "to": 2}
        if columns:
            _require_titles(sheet, top[:number], len(row))
            if transposed:
                columns["from"], columns["to"] = columns["to"], columns["from"]
            return [EdgeList(sheet, number + 1, columns, row).loaded(arcs)]
    if not top:
        raise GrewriteError(f"{code(source.name)} is empty")
    first_of_several_cells = next((number for number, row in enumerate(top) if sum(map(bool, row)) > 1), 0)
    raise GrewriteError(
        "this is neither a square matrix with the nodes' names above it, nor an edge list with a header",
        sheet.place_of(first_of_several_cells),
        "add a first row with the names of a matrix's nodes, or `from,to` for an edge list; "
        "or load a list that has no header `as edges`",
    )


def _begins_like_a_matrix(header: list[str], below: list[str], columns: Columns) -> bool:
    """A matrix may have nodes called `parent` and `child`, and so the header of an edge list."""
    first = name_in(below[0])
    has_named_rows = not header[0].strip() and first in map(name_in, header[1:])
    begins_with_a_diagonal = first == "0" and len(columns) < len(header)
    return has_named_rows or begins_with_a_diagonal


def _heads_a_frame_of_pairs(sheet: Sheet, number: int, row: list[str]) -> bool:
    """As R and pandas write two columns, whatever those are called: after the numbers of the rows."""
    return len(row) == 3 and not row[0].strip() and all(row[1:]) and sheet.is_numbered(number + 1)


def _require_titles(sheet: Sheet, above: list[list[str]], width: int) -> None:
    """A title is some words. A row of single names that fills the table's width may be a part of it."""
    if sheet.separator == " ":
        return
    for number, row in enumerate(above):
        if len(row) == width > 1 and all(re.fullmatch(r"[\w.]+", cell) for cell in row):
            advice = "move it below, or take it out"
            raise GrewriteError("this row stands above the header", sheet.place_of(number), advice)


def read_bare_edges(source: Source) -> list[Loaded]:
    """An edge list that need not have a header."""
    sheet = Sheet(source, has_comments=True)
    top = sheet.some_rows(0, TITLE_ROWS)
    has_empty_corner = bool(top) and not top[0][0].strip()
    if has_empty_corner or any(map(columns_of, top)):
        return read(source)
    header = _implied_header(sheet, top)
    return [EdgeList(sheet, 0, columns_of(header), header).loaded()]


def _implied_header(sheet: Sheet, rows: list[list[str]]) -> list[str]:
    """Two names a row. A third cell may be a mark, a weight, or networkx's attributes."""
    _, second, third = next((row for row in rows if len(row) == 3), ["", "", ""])
    if is_mark(second):
        return ["from", "type", "to"]
    if is_mark(third):
        return ["from", "to", "type"]
    if sheet.is_number(third):
        return ["from", "to", "coefficient"]
    return ["from", "to", "attributes"] if third == "{}" else ["from", "to"]
