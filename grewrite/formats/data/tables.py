"""The cells of a data set, from a file or a frame."""

import os
import re
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.cells import SEPARATORS, name_in
from grewrite.base.errors import GrewriteError, Source, Span, code, did_you_mean, listed
from grewrite.base.files import read_source
from grewrite.formats.data.matching import positions
from grewrite.formats.tables import binary
from grewrite.formats.tables.delimited import TITLE_ROWS, Sheet, number_in
from grewrite.graph.matrix import Matrix
from grewrite.graph.nodes import Label


class Table(NamedTuple):
    header: Sequence[object]
    column: Callable[[int], Any]  # the cells at a position
    row_names: Sequence[object]  # or else the first column
    place: Callable[[int], Span | None] = lambda _: None  # of a row, where the header is row -1
    separator: str = ","
    value_labels: Mapping[Any, Mapping[float, str]] = {}

    def number(self, cell: str) -> float | None:
        return number_in(cell, self.separator)


def matched(table: Table, wanted: Sequence[Label], optional: Sequence[Label]) -> dict[Label, int]:
    """The position of each node's column."""
    found = positions(table.header, [*wanted, *optional])
    if absent := [label for label in wanted if label not in found]:
        unused = [name for n, name in enumerate(table.header) if [n] not in found.values()]
        advice = (
            did_you_mean(absent[0], unused)
            or f"the other columns are {listed(unused) or 'none'}; if it was not measured, mark it `latent`"
        )
        raise GrewriteError(f"the data have no column for {listed(absent)}", table.place(-1), advice)
    if repeated := [label for label, places in found.items() if len(places) > 1]:
        raise GrewriteError(f"the data have more than one column for {listed(repeated)}", table.place(-1))
    return {label: found[label][0] for label in (*wanted, *optional) if label in found}


def table_of(data: Any, wanted: Sequence[Label]) -> Table:
    if not isinstance(data, str | os.PathLike):
        return _of_frame(data)
    path = os.fspath(data)
    if binary.type_of(path) is None:
        return _of_text(read_source(path), wanted)
    if binary.type_of(path) != ".xlsx":
        frame, labels = binary.frame(path)
        return _of_frame(frame)._replace(value_labels=labels)
    return _of_workbook(path, wanted)


class _Header(NamedTuple):
    named: int  # how many of the wanted columns it names
    row: int
    cells: list[str]


def _header(sheet: Sheet, wanted: Sequence[Label]) -> _Header:
    """The first row that names most of the wanted columns."""
    best = _Header(0, 0, [])
    for number, row in enumerate(islice(sheet.rows(), TITLE_ROWS)):
        cells = list(map(name_in, row))
        named = len(positions(cells, wanted))
        if named > best.named or number == 0:
            best = _Header(named, number, cells)
        if named == len(wanted):
            break
    return best


def _of_workbook(path: str, wanted: Sequence[Label]) -> Table:
    sheets = {name: Sheet(source, ",") for name, source in binary.sheets(path).items()}
    named = {name: _header(sheet, wanted).named for name, sheet in sheets.items()}
    most = max(named.values())
    best = [name for name, count in named.items() if count == most]
    if len(best) > 1 and most == len(wanted):
        raise binary.several_sheets(path, best)
    return _of_sheet(sheets[best[0]], wanted)


def _of_text(source: Source, wanted: Sequence[Label]) -> Table:
    """If the likeliest separator leaves some columns unnamed, the one that names most."""
    source = source._replace(text=re.sub(r'\\"(?![,;\t\n])', '""', source.text))  # as R's write.table escapes
    sheet = Sheet(source)
    if _header(sheet, wanted).named < len(wanted):
        others = [Sheet(source, separator) for separator in SEPARATORS]
        sheet = max([sheet, *others], key=lambda each: _named_in(each, wanted))
    return _of_sheet(sheet, wanted)


def _named_in(sheet: Sheet, wanted: Sequence[Label]) -> int:
    try:
        return _header(sheet, wanted).named
    except GrewriteError:  # with the wrong separator, quotes fall anywhere
        return 0


def _of_sheet(sheet: Sheet, wanted: Sequence[Label]) -> Table:
    named, header_row, header = _header(sheet, wanted)
    first_row = header_row + 1

    def place(row: int) -> Span | None:
        return sheet.place_of(first_row + row) if header else None

    if named < len(wanted):  # `matched` will say which are missing
        return Table(header, lambda _: [], [], place)
    has_row_names = sheet.has_row_names(first_row, len(header))
    if has_row_names is None:
        raise GrewriteError(
            "each row has one cell more than the header: either the first is a row's name, or the last is spare",
            place(0),
            f"for row names, put `{sheet.separator}` before the header; otherwise put one after it",
        )
    margin = 1 if has_row_names else 0
    width = margin + len(header)
    cells = sheet.cells(first_row, width)
    return Table(header, lambda position: cells[margin + position :: width], cells[::width], place, sheet.separator)


def _of_frame(frame: Any) -> Table:
    """From anything that has named columns: a pandas or polars frame, a dict of arrays, or one of our matrices."""
    if isinstance(frame, Matrix):
        return Table(frame.columns, lambda position: frame.values[:, position], frame.rows)
    if hasattr(frame, "columns"):
        header = list(frame.columns)
    elif callable(getattr(frame, "keys", None)):
        header = list(frame.keys())
        _require_one_index([frame[name] for name in header])
    else:
        raise GrewriteError(f"data are a file's path, a data frame or a dict of columns, not {type(frame).__name__}")

    @cache
    def column(position: int) -> Any:
        name = header[position]
        cells = frame[name]
        is_flat = hasattr(cells, "__len__") and getattr(cells, "ndim", 1) == 1
        if not is_flat or isinstance(cells, str | Mapping | Set):
            raise GrewriteError(f"the column {code(name)} is a {type(cells).__name__}, not a list of values")
        return np.ma.filled(cells.astype(float), np.nan) if np.ma.is_masked(cells) else cells

    return Table(header, column, _row_names(frame))


def _require_one_index(columns: Sequence[Any]) -> None:
    """We pair the values by position, where pandas would pair those of its series by index."""
    indexes = [column.index for column in columns if hasattr(getattr(column, "index", None), "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise GrewriteError("the columns have different indexes", help="put them in one data frame, which aligns them")


def _row_names(frame: Any) -> list[object]:
    """The index of a pandas frame, unless it is whole numbers."""
    dtype = getattr(getattr(frame, "index", None), "dtype", None)
    return [] if getattr(dtype, "kind", "i") in "iu" else list(frame.index)
