"""Columns of numbers, from a CSV file or from a data frame."""

import re
from collections.abc import Callable, Mapping, Sequence, Set
from itertools import islice
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base.cells import SEPARATORS, name_in
from grewrite.base.errors import GrewriteError, Source, Span, code, did_you_mean, listed
from grewrite.formats.delimited import TITLE_ROWS, Sheet, number_in
from grewrite.graph.nodes import Label

_MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "nat", "."}
_LOGICAL = {"true": 1.0, "false": 0.0}


class Columns(NamedTuple):
    values: dict[Label, NDArray[np.float64]]  # NaN where missing
    place: Callable[[int], Span | None]  # of a row


def _keys(name: object) -> tuple[str, ...]:
    """Ever looser: as typed; in any case; and as R's read.csv would rename it."""
    text = str(name)
    return text, text.casefold(), re.sub(r"\W", ".", re.sub(r"\A(?=[\W\d_])", "X", text)).casefold()


def _positions(header: Sequence[object], wanted: Sequence[Label]) -> dict[Label, list[int]]:
    found: dict[Label, list[int]] = {}
    for level in range(3):
        taken, columns = {n for places in found.values() for n in places}, dict[str, list[int]]()
        for position, name in enumerate(header):
            if position not in taken and str(name):
                columns.setdefault(_keys(name)[level], []).append(position)
        for label in wanted:
            if label not in found and (key := _keys(label)[level]) in columns:
                found[label] = columns.pop(key)
    return found


def _matched(header: Sequence[object], wanted: Sequence[Label], optional: Sequence[Label]) -> dict[Label, int]:
    found = _positions(header, [*wanted, *optional])
    if absent := [label for label in wanted if label not in found]:
        unused = [name for n, name in enumerate(header) if [n] not in found.values()]
        advice = (
            did_you_mean(absent[0], unused)
            or f"the other columns are {listed(unused) or 'none'}; if it was not measured, mark it `latent`"
        )
        raise GrewriteError(f"the data have no column for {listed(absent)}", help=advice)
    if repeated := [label for label, places in found.items() if len(places) > 1]:
        raise GrewriteError(f"the data have more than one column for {listed(repeated)}")
    return {label: places[0] for label, places in found.items()}


def _numbers(
    label: Label, cells: Any, number: Callable[[str], float | None], place: Callable[[int], Span | None]
) -> NDArray[np.float64]:
    try:
        return np.array(cells, float)
    except (TypeError, ValueError):
        values = []
    for row, cell in enumerate(cells):
        text = str(cell).strip()
        value = np.nan if text.lower() in _MISSING else _LOGICAL.get(text.lower(), number(text))
        if value is None:
            advice = "write numbers without separators or units, and code a category as 0 and 1"
            raise GrewriteError(
                f"the column {code(label)} holds text: {code(text)} in row {row + 1}", place(row), advice
            )
        values.append(value)
    return np.array(values)


def _header(sheet: Sheet, wanted: Sequence[Label]) -> tuple[int, int, list[str]]:
    """The row that names most of the wanted columns: how many, its number, and its cells."""
    top = [list(map(name_in, row)) for row in islice(sheet.rows(), TITLE_ROWS)] or [[]]
    found = ((len(_positions(row, wanted)), number, row) for number, row in enumerate(top))
    return max(found, key=itemgetter(0))


def read_columns(source: Source, wanted: Sequence[Label], optional: Sequence[Label]) -> Columns:
    source = source._replace(text=re.sub(r'\\"(?![,;\t\n])', '""', source.text))  # as R's write.table escapes
    sheet = Sheet(source)
    named, start, header = _header(sheet, wanted)
    if named < len(wanted):
        sheet = max([sheet, *(Sheet(source, mark) for mark in SEPARATORS)], key=lambda each: _header(each, wanted)[0])
        _, start, header = _header(sheet, wanted)
    try:
        columns = _matched(header, wanted, optional)
    except GrewriteError as error:
        raise error.at(sheet.place_of(start) if header else None) from None
    if (shift := sheet.has_row_names(start + 1, len(header))) is None:
        raise GrewriteError(
            "each row has one cell more than the header: either the first is a row's name, or the last is spare",
            sheet.place_of(start + 1),
            f"for row names, put `{sheet.separator}` before the header; otherwise put one after it",
        )
    width = len(header) + shift
    cells = sheet.cells(start + 1, width)

    def place(row: int) -> Span:
        return sheet.place_of(start + 1 + row)

    texts = {label: cells[position + shift :: width] for label, position in columns.items()}
    _require_one_decimal_mark(texts, sheet.separator, place)
    return Columns({label: _numbers(label, column, sheet.number, place) for label, column in texts.items()}, place)


def _require_one_decimal_mark(texts: dict[Label, list[str]], separator: str, place: Callable[[int], Span]) -> None:
    """Where 1,055 or 1.055 could be a thousand, some other number must show that its mark is for decimals."""
    if separator == ",":
        return
    text = "\n".join(map("\n".join, texts.values()))
    marks = [mark for mark in ",." if re.search(rf"\d[{mark}]\d", text)]
    for mark in marks if "," in marks or separator == ";" else ():
        is_decimal = re.search(rf"[{mark}](?!\d{{3}}\b)\d|(?:\b0|\d{{4}})[{mark}]\d", text)
        if not is_decimal or (mark == "." and "," in marks):
            found = ((label, row, cell) for label, column in texts.items() for row, cell in enumerate(column))
            label, row, cell = next(each for each in found if mark in each[2])
            raise GrewriteError(
                f"in the column {code(label)}, the `{mark}` of {code(cell)} could mark decimals or thousands",
                place(row),
                "save the numbers without separators for thousands, and with one decimal mark",
            )


def frame_columns(frame: Any, wanted: Sequence[Label], optional: Sequence[Label]) -> Columns:
    """From anything that has named columns: a pandas or polars frame, or a dict of arrays."""
    if not hasattr(frame, "columns") and not callable(getattr(frame, "keys", None)):
        sort = type(frame).__name__
        raise GrewriteError(f"data are a CSV file's path, a data frame or a dict of columns, not {sort}")
    header = list(frame.columns if hasattr(frame, "columns") else frame.keys())
    columns = {label: frame[header[position]] for label, position in _matched(header, wanted, optional).items()}
    indexes = [column.index for column in columns.values() if hasattr(getattr(column, "index", None), "equals")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise GrewriteError("the columns have different indexes", help="put them in one data frame, which aligns them")
    values = {}
    for label, column in columns.items():
        if isinstance(column, str | Mapping | Set) or not hasattr(column, "__len__"):
            raise GrewriteError(f"the column {code(label)} is a {type(column).__name__}, not a list of numbers")
        if getattr(getattr(column, "dtype", None), "kind", "f") in "mM":
            raise GrewriteError(f"the column {code(label)} holds times", help="turn it into a number, such as of days")
        values[label] = _numbers(label, column, number_in, lambda _: None)
        if np.ma.is_masked(column):
            values[label][column.mask] = np.nan
    if len({column.shape for column in values.values()}) > 1 or any(column.ndim != 1 for column in values.values()):
        raise GrewriteError("the columns must be lists of numbers, all of one length")
    return Columns(values, lambda _: None)
