"""Columns of numbers, from a CSV file or from a data frame."""

import re
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base.cells import name_in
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
        advice = did_you_mean(absent[0], unused) or "if a variable was not measured, mark it `latent`"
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


def read_columns(source: Source, wanted: Sequence[Label], optional: Sequence[Label]) -> Columns:
    sheet = Sheet(source)
    top = [list(map(name_in, row)) for row in islice(sheet.rows(), TITLE_ROWS)] or [[]]
    start = max(range(len(top)), key=lambda n: len(_positions(top[n], wanted)))
    try:
        columns = _matched(top[start], wanted, optional)
    except GrewriteError as error:
        raise error.at(sheet.place_of(start) if top[0] else None) from None
    width, shift = len(top[start]), sheet.has_row_names(start + 1, len(top[start]))
    cells = sheet.cells(start + 1, width + shift)

    def place(row: int) -> Span:
        return sheet.place_of(start + 1 + row)

    values = {}
    for label, position in columns.items():
        column = cells[position + shift :: width + shift]
        _require_one_decimal_mark(label, column, sheet, place)
        values[label] = _numbers(label, column, sheet.number, place)
    return Columns(values, place)


def _require_one_decimal_mark(label: Label, column: list[str], sheet: Sheet, place: Callable[[int], Span]) -> None:
    text = "\n".join(column)
    if sheet.separator == "," or "," not in text:
        return
    thousands = sheet.separator != ";" and not re.search(r",(?!\d{3}\b)|\b0,|\d{4},", text)
    if thousands or re.search(r"\d\.\d", text):
        row = next(row for row, cell in enumerate(column) if "," in cell)
        raise GrewriteError(
            f"in the column {code(label)}, the comma of {code(column[row])} could mark decimals or thousands",
            place(row),
            "save the numbers without separators for thousands, and with one decimal mark",
        )


def frame_columns(frame: Any, wanted: Sequence[Label], optional: Sequence[Label]) -> Columns:
    """From anything that has named columns: a pandas or polars frame, or a dict of arrays."""
    if not hasattr(frame, "columns") and not hasattr(frame, "keys"):
        raise GrewriteError(
            f"data are a CSV file's path, a data frame or a dict of columns, not {type(frame).__name__}"
        )
    header = list(frame.columns if hasattr(frame, "columns") else frame.keys())
    values = {
        label: _numbers(label, frame[header[position]], number_in, lambda _: None)
        for label, position in _matched(header, wanted, optional).items()
    }
    if len({column.shape for column in values.values()}) > 1 or any(column.ndim != 1 for column in values.values()):
        raise GrewriteError("the columns must be lists of numbers, all of one length")
    return Columns(values, lambda _: None)
