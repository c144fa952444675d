"""What a column holds: numbers, or the levels of a category."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grewrite.base.errors import GrewriteError, code
from grewrite.formats.data.tables import Table
from grewrite.graph.nodes import Label, factorised

_MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "nat", ".", "#div/0!", "#value!", "#num!", "#ref!"}
_MISSING_AMONG_NUMBERS = {*_MISSING, "none"}  # among words it is a level, as in none, some, much
_TRUTHS = {"false": 0.0, "true": 1.0}
# Whole numbers that are so few, and so often repeated, may be codes.
MOST_CODES = 10
ROWS_PER_CODE = 5


class Column(NamedTuple):
    values: NDArray[np.float64]  # NaN where missing
    levels: Sequence[str] | None = None  # if the values are the numbers of levels, from 0

    @property
    def may_be_codes(self) -> bool:
        present = self.values[~np.isnan(self.values)]
        if self.levels is not None or (present != np.rint(present)).any() or np.isinf(present).any():
            return False
        return are_few(len(np.unique(present)), len(present))

    def as_category(self, names: Mapping[Any, object] | None = None) -> "Column":
        if self.levels is not None:
            return self
        gaps = np.isnan(self.values)
        distinct = np.unique(self.values[~gaps])
        levels = [str((names or {}).get(value, f"{value:.15g}")) for value in distinct.tolist()]
        return Column(np.where(gaps, np.nan, distinct.searchsorted(self.values)), levels)


def are_few(values: int, rows: int) -> bool:
    return values <= MOST_CODES and rows >= ROWS_PER_CODE * values


def read_column(table: Table, label: Label, position: int, stated: str | None) -> Column:
    """`stated` is "categorical", "continuous" or None."""
    cells = table.column(position)
    dtype = getattr(cells, "dtype", None)
    if getattr(dtype, "kind", "f") in "mM":
        raise GrewriteError(f"the column {code(label)} holds times", help="turn it into a number, such as of days")
    is_category = str(dtype).lower().startswith(("categor", "enum", "bool"))
    if hasattr(cells, "cat") and hasattr(cells.cat, "codes") and stated != "continuous":
        codes = np.asarray(cells.cat.codes, float)
        levels = dict(enumerate(cells.cat.categories))
        return Column(np.where(codes < 0, np.nan, codes)).as_category(levels)
    column = _numbers(cells) or _from_text(table, label, cells, stated)
    names = table.value_labels.get(table.header[position], {})
    is_labelled = bool(names) and names.keys() >= set(column.values[~np.isnan(column.values)].tolist())
    if stated == "categorical" or (not stated and (is_category or is_labelled)):
        return column.as_category(names)
    return column


def _numbers(cells: Any) -> Column | None:
    if isinstance(cells, list) and cells and isinstance(cells[0], bool):
        return None
    try:
        values = np.array(cells.to_numpy() if hasattr(cells, "to_numpy") else cells, float)
    except (TypeError, ValueError):
        return None
    return Column(values) if values.ndim == 1 else None


def _from_text(table: Table, label: Label, cells: Any, stated: str | None) -> Column:
    cells = cells.tolist() if hasattr(cells, "tolist") else list(cells)
    try:
        distinct, which = factorised(cells)
    except TypeError:
        raise GrewriteError(f"the column {code(label)} is not a list of single values") from None
    texts = ["" if cell is None else str(cell).strip() for cell in distinct]
    words = [text.casefold() for text in texts]
    numbers = [np.nan if word in _MISSING_AMONG_NUMBERS else _TRUTHS.get(word, table.number(word)) for word in words]
    if None not in numbers:
        column = Column(np.array(numbers)[which])
        are_truths = _TRUTHS.keys() >= set(words) - _MISSING_AMONG_NUMBERS and stated != "continuous"
        return column.as_category({0: "false", 1: "true"}) if are_truths else column

    # Backwards, so that the first spelling of each level stays.
    spelling = {word: text for word, text in zip(words[::-1], texts[::-1], strict=True) if word not in _MISSING}
    if stated == "continuous" or (not stated and _looks_like_measurements(list(spelling), len(cells))):
        row = int((which == numbers.index(None)).argmax())
        raise GrewriteError(
            f"the column {code(label)} holds text: {code(texts[which[row]])} in row {row + 1}",
            table.place(row),
            "write numbers without separators or units, and NA for a gap; or mark the node `categorical`",
        )
    levels = sorted(spelling)
    number_of = {word: number for number, word in enumerate(levels)}
    values = np.array([number_of.get(word, np.nan) for word in words])[which]
    return Column(values, [spelling[word] for word in levels])


def _looks_like_measurements(levels: Sequence[str], rows: int) -> bool:
    """As do numbers with units, dates, or numbers with a stray word among them. "1", "2", "3+" are levels."""
    with_digits = sum(bool(re.match(r"\W*\d", level)) for level in levels)
    return len(levels) > 2 and with_digits > len(levels) / 2 and not are_few(len(levels), rows)


def require_one_decimal_mark(table: Table, found: dict[Label, int]) -> None:
    """Where 1,055 or 1.055 could be a thousand, some other number must show that its mark is for decimals."""
    if table.separator == ",":
        return
    texts = {label: table.column(position) for label, position in found.items()}
    text = "\n".join(map("\n".join, texts.values()))
    marks = [mark for mark in ",." if re.search(rf"(?m)^\W*\d+[{mark}]\d", text)]
    if "," not in marks and table.separator != ";":  # nothing suggests that a point is for thousands
        return
    for mark in marks:
        is_decimal = re.search(rf"[{mark}](?!\d{{3}}\b)\d|(?:\b0|\d{{4}})[{mark}]\d", text)  # 1.5, 0.055 or 1000.055
        is_point_among_commas = mark == "." and "," in marks
        if not is_decimal or is_point_among_commas:
            cells = ((label, row, cell) for label, column in texts.items() for row, cell in enumerate(column))
            label, row, cell = next(each for each in cells if re.search(rf"\d[{mark}]\d", each[2]))
            raise GrewriteError(
                f"in the column {code(label)}, the `{mark}` of {code(cell)} could mark decimals or thousands",
                table.place(row),
                "save the numbers without separators for thousands, and with one decimal mark",
            )
