"""What is not an observation: a row of totals, or a whole table that is a covariance matrix."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from grewrite.base.cells import name_in
from grewrite.base.errors import GrewriteError, code
from grewrite.formats.data.columns import Column
from grewrite.formats.data.matching import positions
from grewrite.formats.data.tables import Table
from grewrite.formats.tables.delimited import TOTAL
from grewrite.graph.nodes import Label

_DEVIATION = r"s\.?d|st(?:d|andard)?\.? ?dev\w*|std"
_MEAN = r"(?:.*\b)?(?:mean|average|avg|mittelwert|durchschnitt|moyenne|promedio)\b.*"
_STATISTIC = rf"all|overall|{_MEAN}|median|{_DEVIATION}|min|max|count|n"
_LABEL = re.compile(rf"(?im)^\W*(?:(?:.*\b)?(?P<total>{TOTAL})\b.*|{_STATISTIC})\W*$")
_LAST_ROWS = 8  # where a spreadsheet's statistics stand
_LEAST_SUMMED = 3  # rows: with fewer, one may be the sum of the others by chance
_EXACT_SUM = 1e-4  # the share by which a sum may differ, if its parts are stated in full
_ROUNDED_SUM = 0.01  # the share by which a sum may differ from that of its rounded parts
_TOWERING = 3  # times the largest of its parts, where a sum is no chance
_LARGEST_ENTRY = 1e150  # its square must be a number too
_ROUNDING = 0.011  # of a correlation that was printed twice, to two places


def _columns_summed_at(numbers: Sequence[NDArray[np.float64]], row: int) -> int:
    """How many columns have the sum of all earlier rows there; or none, if any other has a number there."""
    stated = [values for values in numbers if not np.isnan(values[row])]
    if not all(abs(np.nansum(values[:row]) - values[row]) <= _EXACT_SUM * abs(values[row]) for values in stated):
        return 0
    return sum(int(np.count_nonzero(values[:row])) >= _LEAST_SUMMED for values in stated)


def row_of_totals(table: Table, columns: Mapping[Label, Column]) -> str | None:
    """The name of the last row, if it is the sum of the others. Any other row of statistics is an error."""
    numbers = [column.values for column in columns.values() if column.levels is None]
    size = len(next(iter(columns.values())).values)
    names = list(map(str, table.row_names))
    least_columns = 1 if names and _LABEL.match(names[-1]) else 2  # without a name, one sum may be chance
    if size and _columns_summed_at(numbers, size - 1) >= least_columns:
        last = names.pop().strip() if names else ""
        _require_no_statistics(table, names, [values[:-1] for values in numbers])
        return last if _LABEL.match(last) else f"row {size}"
    _require_no_statistics(table, names, numbers)
    for row, parts in _places_for_a_sum(size):
        if any(_is_their_sum(values[row], values[parts]) for values in numbers):
            raise GrewriteError(f"row {row + 1} looks like totals, not an observation", table.place(row), "take it out")
    return None


def _places_for_a_sum(size: int) -> list[tuple[int, slice]]:
    at_the_foot = [(row, slice(row)) for row in range(max(size - _LAST_ROWS, _LEAST_SUMMED), size)]
    return [(0, slice(1, None)), *at_the_foot] if at_the_foot else []


def _is_their_sum(value: float, parts: NDArray[np.float64]) -> bool:
    towers = abs(value) > _TOWERING * np.fmax.reduce(np.abs(parts))
    return bool(towers and abs(np.nansum(parts) - value) <= _ROUNDED_SUM * abs(value))


def require_no_code_for_gaps(table: Table, label: Label, values: NDArray[np.float64]) -> None:
    """Such as -99 or 9999, further from the other values than those are from each other."""
    for extreme in (np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)):
        if re.fullmatch(r"-?9{2,}", f"{extreme:.15g}"):
            others = values[np.abs(values - extreme) > 0]
            is_rare = len(others) > len(values) / 2
            if is_rare and np.abs(others - extreme).min() > np.ptp(others) > 0:
                raise GrewriteError(
                    f"in the column {code(label)}, {extreme:.0f} looks like a code for a missing value",
                    table.place(int((values == extreme).argmax())),
                    "write NA for it; or if it was measured, mark the node `continuous`",
                )


def _require_no_statistics(table: Table, names: list[str], numbers: Sequence[NDArray[np.float64]]) -> None:
    labels = {name: match for name in set(names) if not name.isdigit() and (match := _LABEL.match(name))}
    if not labels:
        return
    for row, name in enumerate(names):
        if name in labels:
            is_at_the_foot = row >= len(names) - _LAST_ROWS and names.count(name) == 1 and len(name) > 1
            is_subtotal = labels[name]["total"] and row > 1 and _closes_a_run(numbers, row)
            if is_at_the_foot or is_subtotal:
                message = f"the row {code(name.strip())} looks like a summary, not an observation"
                raise GrewriteError(message, table.place(row), "take it out; or if it is an observation, rename it")


def _closes_a_run(numbers: Sequence[NDArray[np.float64]], row: int) -> bool:
    """Whether it is the sum of some rows just above it."""
    fits = [np.isclose(np.nancumsum(values[row - 1 :: -1]), values[row], rtol=_EXACT_SUM)[1:] for values in numbers]
    return bool(fits) and bool(np.all(fits, axis=0).any())


def covariance_matrix(table: Table, found: Mapping[Label, int], is_expected: bool) -> NDArray[np.float64] | None:
    """Between the found columns, if the table is such a matrix: whole, or one triangle of it."""
    header = [position for position, name in enumerate(table.header) if str(name)]
    size = len(table.column(next(iter(found.values()))))
    if size > len(table.header) + _LAST_ROWS:
        return None
    named = positions([name_in(str(name)) for name in table.row_names], list(found))
    is_named = len(named) == len(found) and all(len(rows) == 1 for rows in named.values())
    if not is_named and size < len(header):
        return None
    rows = [named[label][0] if is_named else header.index(position) for label, position in found.items()]
    columns = [list(table.column(position)) for position in found.values()]
    matrix = _whole_matrix(table, rows, columns, is_expected)
    has_unit_diagonal = np.allclose(matrix.diagonal(), 1)
    if size == len(header):
        is_plausible = is_named or is_expected or len(found) > 1
    else:  # only correlations could not be the first few observations
        is_plausible = is_named or (has_unit_diagonal and 0 < np.abs(matrix - np.eye(len(matrix))).max() < 1)
    if is_plausible and _could_be_covariances(matrix):
        scale = _deviations(table, columns) if has_unit_diagonal else np.ones(len(matrix))
        return (matrix + matrix.T) / 2 * np.outer(scale, scale)
    if is_named and len(found) > 1:
        raise GrewriteError(
            "the rows are named like the columns, but these are no covariances or correlations",
            table.place(rows[0]),
            "such a matrix has numbers only, a positive diagonal, and two triangles that agree or one that is empty",
        )
    return None


def _whole_matrix(
    table: Table, rows: Sequence[int], columns: Sequence[Sequence[object]], is_expected: bool
) -> NDArray[np.float64]:
    """With an empty triangle filled from the other, and without the stars of significance."""
    matrix = np.array([[table.number(str(cells[row]).strip().rstrip("*")) for cells in columns] for row in rows], float)
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    matrix[np.abs(matrix) > _LARGEST_ENTRY] = np.nan
    has_zeros_opposite = not (matrix * matrix.T)[~np.eye(len(matrix), dtype=bool)].any()
    if is_expected and has_zeros_opposite:
        return matrix + matrix.T - np.diag(matrix.diagonal())
    return matrix


def _could_be_covariances(matrix: NDArray[np.float64]) -> bool:
    scale = np.sqrt(np.abs(np.outer(matrix.diagonal(), matrix.diagonal())))
    is_symmetric = (np.abs(matrix - matrix.T) <= _ROUNDING * scale).all()
    return bool(is_symmetric and (matrix.diagonal() > 0).all())


def _deviations(table: Table, columns: Sequence[Sequence[object]]) -> NDArray[np.float64]:
    """Papers print them in a row under the correlations."""
    for row, name in enumerate(table.row_names):
        is_further_row = row >= len(columns) and name not in table.header
        if is_further_row and re.fullmatch(rf"(?i)\W*(?:{_DEVIATION})\W*", str(name)):
            found = np.array([table.number(str(cells[row])) for cells in columns], float)
            if not ((found > 0) & (found < _LARGEST_ENTRY)).all():
                raise GrewriteError("a standard deviation is a positive number", table.place(row))
            return found
    return np.ones(len(columns))
