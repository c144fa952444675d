"""The cells of a data set, from a file or a frame, and which column belongs to which node."""

import os
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.cells import SEPARATORS, name_in
from grewrite.base.errors import GrewriteError, Source, Span, code, did_you_mean, listed
from grewrite.base.files import read_source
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
        """Beside another separator, a comma is a decimal mark."""
        return number_in(cell if self.separator == "," else cell.replace(",", "."))


def _as_typed(name: object) -> str:
    return unicodedata.normalize("NFC", str(name))


def _folded(name: object) -> str:
    return _as_typed(name).casefold()


def _renamed(name: object) -> str:
    """As R's read.csv would have it."""
    return re.sub(r"\W", ".", re.sub(r"\A(?=[\W\d_])", "X", _as_typed(name))).casefold()


# Ever looser, for a node and for a column. Only one of the two is renamed, or x(t+1) would match x(t-1).
_COMPARISONS = ((_as_typed, _as_typed), (_folded, _folded), (_renamed, _folded), (_folded, _renamed))


def positions(header: Sequence[object], wanted: Sequence[Label]) -> dict[Label, list[int]]:
    """A loose match counts only if no other node has it too."""
    found: dict[Label, list[int]] = {}
    for of_node, of_column in _COMPARISONS:
        if len(found) == len(wanted):
            break
        taken, columns = {n for places in found.values() for n in places}, dict[str, list[int]]()
        for position, name in enumerate(header):
            if position not in taken and str(name):
                columns.setdefault(of_column(name), []).append(position)
        nodes: dict[str, list[Label]] = {}
        for label in (label for label in wanted if label not in found):
            nodes.setdefault(of_node(label), []).append(label)
        found |= {labels[0]: columns[key] for key, labels in nodes.items() if key in columns and len(labels) == 1}
    return found


def matched(table: Table, wanted: Sequence[Label], optional: Sequence[Label]) -> dict[Label, int]:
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
    sheets = {name: Sheet(source, ",") for name, source in binary.sheets(path).items()}
    named = {name: _header(sheet, wanted)[0] for name, sheet in sheets.items()}
    best = [name for name, count in named.items() if count == max(named.values())]
    if len(best) > 1 and named[best[0]] == len(wanted):
        raise binary.several_sheets(path, best)
    return _of_sheet(sheets[best[0]], wanted)


def _header(sheet: Sheet, wanted: Sequence[Label]) -> tuple[int, int, list[str]]:
    """The row that names most of the wanted columns: how many, its number, and its cells."""
    best = 0, 0, list[str]()
    for number, row in enumerate(islice(sheet.rows(), TITLE_ROWS)):
        cells = list(map(name_in, row))
        if (named := len(positions(cells, wanted))) > best[0] or not number:
            best = named, number, cells
        if named == len(wanted):
            break
    return best


def _of_text(source: Source, wanted: Sequence[Label]) -> Table:
    source = source._replace(text=re.sub(r'\\"(?![,;\t\n])', '""', source.text))  # as R's write.table escapes
    sheet = Sheet(source)
    if (named := _header(sheet, wanted)[0]) < len(wanted):
        others = (Sheet(source, mark) for mark in SEPARATORS)
        sheet = max([(named, sheet), *((_named_in(each, wanted), each) for each in others)], key=itemgetter(0))[1]
    return _of_sheet(sheet, wanted)


def _named_in(sheet: Sheet, wanted: Sequence[Label]) -> int:
    try:
        return _header(sheet, wanted)[0]
    except GrewriteError:  # with the wrong separator, quotes fall anywhere
        return 0


def _of_sheet(sheet: Sheet, wanted: Sequence[Label]) -> Table:
    named, start, header = _header(sheet, wanted)

    def place(row: int) -> Span | None:
        return sheet.place_of(start + 1 + row) if header else None

    if named < len(wanted):
        return Table(header, lambda _: [], [], place)
    if (shift := sheet.has_row_names(start + 1, len(header))) is None:
        raise GrewriteError(
            "each row has one cell more than the header: either the first is a row's name, or the last is spare",
            place(0),
            f"for row names, put `{sheet.separator}` before the header; otherwise put one after it",
        )
    width = len(header) + shift
    cells = sheet.cells(start + 1, width)
    return Table(header, lambda position: cells[position + shift :: width], cells[::width], place, sheet.separator)


def _of_frame(frame: Any) -> Table:
    """From anything that has named columns: a pandas or polars frame, a dict of arrays, or one of our matrices."""
    if isinstance(frame, Matrix):
        return Table(frame.columns, lambda position: frame.values[:, position], frame.rows)
    if not hasattr(frame, "columns") and not callable(getattr(frame, "keys", None)):
        sort = type(frame).__name__
        raise GrewriteError(f"data are a file's path, a data frame or a dict of columns, not {sort}")
    header = list(frame.columns if hasattr(frame, "columns") else frame.keys())
    indexes = [] if hasattr(frame, "columns") else [getattr(frame[name], "index", None) for name in header]
    indexes = [index for index in indexes if hasattr(index, "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):  # type: ignore[union-attr]
        raise GrewriteError("the columns have different indexes", help="put them in one data frame, which aligns them")

    @cache
    def column(position: int) -> Any:
        cells = frame[name := header[position]]
        if isinstance(cells, str | Mapping | Set) or not hasattr(cells, "__len__") or getattr(cells, "ndim", 1) != 1:
            raise GrewriteError(f"the column {code(name)} is a {type(cells).__name__}, not a list of values")
        return np.ma.filled(cells.astype(float), np.nan) if np.ma.is_masked(cells) else cells

    index = getattr(frame, "index", None)
    has_names = getattr(getattr(index, "dtype", None), "kind", "i") not in "iu"
    return Table(header, column, list(index) if has_names else [])  # type: ignore[arg-type]
