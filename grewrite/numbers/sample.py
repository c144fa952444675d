"""The data for a model's nodes, checked: typed columns, or a covariance matrix with its number of rows."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, code, listed
from grewrite.base.text import counted, spelled
from grewrite.formats.data import summaries
from grewrite.formats.data.columns import Column, read_column, require_one_decimal_mark
from grewrite.formats.data.tables import Table, matched, table_of
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.results import names_text
from grewrite.numbers.moments import Moments, Variable, moments_of, standardised
from grewrite.numbers.sweeps import Array, is_whole_number
from grewrite.queries import sets

FEWEST_ROWS = 3
_BYTES_PER_CELL = 24  # at the peak of working out the moments
_LEVELS_SHOWN = 6
_ROUND_OFF = 1e-9  # by which an eigenvalue of a correlation matrix may be negative


class Source(NamedTuple):
    """What a query is told about its data."""

    data: Any
    missing: str = "refuse"
    rows: int | None = None


class Sample(ABC):
    """`labels` are the nodes that were asked for, and then the `conditioned` ones that vary in the data."""

    def __init__(self, labels: list[Label], rows: int, columns: Mapping[Label, Column], notes: list[str]) -> None:
        """A covariance matrix has no `columns`."""
        self.labels, self.rows, self.columns, self.notes = labels, rows, columns, notes
        self.conditioned: list[Label] = []

    @abstractmethod
    def moments(self) -> Moments:
        """Of the complete rows. Two levels are 0 and 1, and more are a dummy for each but the first."""

    def levels(self, label: Label) -> Sequence[str]:
        """Empty, unless it is a category."""
        return (self.columns[label].levels or ()) if self.columns else ()

    @property
    def readings(self) -> dict[str, str]:
        return {str(label): "categorical" if self.levels(label) else "continuous" for label in self.labels}

    def reading_lines(self) -> Iterator[str]:
        """How each column was read."""
        if categories := [self._category_text(label) for label in self.labels if self.levels(label)]:
            yield f"categorical: {', '.join(categories)}"
        if numbers := [label for label in self.labels if not self.levels(label)]:
            yield f"continuous: {names_text(numbers)}"

    def _category_text(self, label: Label) -> str:
        levels = self.levels(label)
        shown = names_text(levels) if len(levels) <= _LEVELS_SHOWN else f"{len(levels):,} levels"
        return f"{spelled(label)} ({shown})"


class _Covariances(Sample):
    def __init__(self, graph: MixedGraph, labels: list[Label], matrix: Array, rows: int | None) -> None:
        if rows is None:
            raise GrewriteError(
                "these data are a covariance or correlation matrix, which does not say how many rows it came from",
                help="add the sample size, as in `rows 684`, or `rows=684` in Python",
            )
        if not is_whole_number(rows) or rows < FEWEST_ROWS:
            raise GrewriteError(f"`rows` is a whole number of at least {FEWEST_ROWS}, not {rows!r}")
        if categories := [label for label in labels if label in graph.details.categorical]:
            raise GrewriteError(
                f"{listed(categories)} is `categorical`, and a covariance matrix does not have its levels"
            )
        self._correlations, self._deviations = standardised(matrix)
        if np.linalg.eigvalsh(self._correlations)[0] < -_ROUND_OFF:
            raise GrewriteError(
                "the matrix is not positive definite, so no data have it", help="look for a mistyped entry"
            )
        is_standardised = np.allclose(self._deviations, 1)
        reading = "correlation matrix, so each variance is 1" if is_standardised else "covariance matrix"
        super().__init__(labels, int(rows), {}, [f"read as a {reading}"])

    def moments(self) -> Moments:
        deviations = self._deviations * np.sqrt((self.rows - 1) / self.rows)
        return Moments(list(map(Variable, self.labels)), self.rows, self._correlations, deviations)


class _Observations(Sample):
    def __init__(
        self, table: Table, columns: dict[Label, Column], needed: Collection[Label], missing: str, notes: list[str]
    ) -> None:
        """A column that is not `needed` may be constant, and is then left out."""
        labels = list(columns)
        values = np.array([column.values for column in columns.values()])
        _require_finite(table, labels, values)
        if missing != "drop":
            _require_complete(table, labels, values)
        _require_some(values.shape[1])
        constant = _constant(labels, values)
        _require_varying([label for label in constant if label in needed])
        varying = {label: column for label, column in columns.items() if label not in constant}
        super().__init__(list(varying), values.shape[1], varying, notes)

    def moments(self) -> Moments:
        complete = self._complete_rows()
        rows = complete.shape[1]
        variables, columns = [], []
        for label, values in zip(self.labels, complete, strict=True):
            levels = self.levels(label)
            if len(levels) <= 2:
                variables.append(Variable(label))
                columns.append(values)
                continue
            occurring = np.unique(values).astype(int).tolist()
            if len(occurring) > rows / 2:
                raise GrewriteError(f"too few rows: {code(label)} has {len(occurring):,} levels in {rows:,} rows")
            variables += [Variable(label, levels[level]) for level in occurring[1:]]
            needed = _BYTES_PER_CELL * rows * len(variables)
            limits.MEMORY.check(needed, f"with the dummies of {code(label)}, the data would take")
            columns += [values == level for level in occurring[1:]]
        return moments_of(variables, columns)

    def _complete_rows(self) -> Array:
        values = np.array([column.values for column in self.columns.values()])
        is_incomplete = np.isnan(values).any(axis=0)
        if is_incomplete.any():
            values = values[:, ~is_incomplete]
            self.notes.append(f"left out {counted(int(is_incomplete.sum()), 'row')} with missing values")
            _require_some(values.shape[1])
            _require_varying(_constant(self.labels, values))
        return values


def observed_labels(graph: MixedGraph) -> Sequence[Label]:
    if not (labels := graph.node_table.named(sets.observed(graph))):
        raise GrewriteError("the model has no observed nodes")
    return labels


def read_sample(graph: MixedGraph, labels: Sequence[Label], source: Source, coded: Sequence[Label] = ()) -> Sample:
    """Among the `coded` nodes, a few whole numbers are the levels of a category."""
    if source.missing not in ("refuse", "drop"):
        raise GrewriteError(f"`missing` is `refuse` or `drop`, not {code(source.missing)}")
    conditions = [label for label in (*graph.given, *graph.details.selected) if label not in labels]
    table = table_of(source.data, labels)
    positions = matched(table, labels, conditions)
    matrix = summaries.covariance_matrix(table, positions, source.rows is not None)
    sample: Sample
    if matrix is not None:
        sample = _Covariances(graph, list(positions), matrix, source.rows)
    elif source.rows is None:
        columns, notes = _read_columns(graph, table, positions, {*coded, *conditions} if coded else ())
        sample = _Observations(table, columns, labels, source.missing, notes)
    else:
        raise GrewriteError(
            "`rows` is for a covariance or correlation matrix, and these data are none",
            help="such a matrix is square and symmetric, under the names; for observations, leave `rows` out",
        )
    sample.conditioned = sample.labels[len(labels) :]
    if assumed := [label for label in conditions if label not in sample.conditioned]:
        sample.notes.append(f"the rows are taken to be selected on {names_text(assumed)}")
    if sample.conditioned:
        sample.notes.append(f"given {names_text(sample.conditioned)}, which varies in the data")
    return sample


def _read_columns(
    graph: MixedGraph, table: Table, positions: dict[Label, int], coded: Collection[Label]
) -> tuple[dict[Label, Column], list[str]]:
    """With notes on what was left out."""
    require_one_decimal_mark(table, positions)
    stated = {label: role for role in ("categorical", "continuous") for label in graph.roles.get(role, ())}

    def columns_of(cells: Table) -> dict[Label, Column]:
        return {label: read_column(cells, label, position, stated.get(label)) for label, position in positions.items()}

    columns = columns_of(table)
    if len({len(column.values) for column in columns.values()}) > 1:
        raise GrewriteError("the columns must all be of one length")
    notes = []
    if total := summaries.row_of_totals(table, columns):
        notes.append(f"left out {code(total)}, which is the sum of the other rows")
        columns = columns_of(table._replace(column=lambda position: table.column(position)[:-1]))
    for label, column in columns.items():
        if label in stated or column.levels is not None:
            continue
        if label in coded and column.may_be_codes:
            columns[label] = column.as_category()
        else:
            summaries.require_no_code_for_gaps(table, label, column.values)
    return columns, notes


def _require_finite(table: Table, labels: Sequence[Label], values: Array) -> None:
    if (is_infinite := np.isinf(values)).any():
        column, row = np.argwhere(is_infinite)[0].tolist()
        raise GrewriteError(f"the column {code(labels[column])} is infinite in row {row + 1}", table.place(row))


def _require_complete(table: Table, labels: Sequence[Label], values: Array) -> None:
    if (gaps := np.isnan(values)).any():
        names = listed(labels[at] for at in np.flatnonzero(gaps.any(axis=1)).tolist())
        rows = np.flatnonzero(gaps.any(axis=0)).tolist()
        raise GrewriteError(
            f"values of {names} are missing in {counted(len(rows), 'row')}, first in row {rows[0] + 1}",
            table.place(rows[0]),
            'to leave those rows out, add `missing drop`, or `missing="drop"` in Python',
        )


def _require_some(rows: int) -> None:
    if rows < FEWEST_ROWS:
        raise GrewriteError(
            f"too few rows: the data have {rows}, and nothing can be estimated from under {FEWEST_ROWS}"
        )


def _constant(labels: Sequence[Label], values: Array) -> list[Label]:
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    return [labels[at] for at in np.flatnonzero(~varies).tolist()]


def _require_varying(constant: Sequence[Label]) -> None:
    if constant:
        advice = "if the rows were chosen by it, mark it `selected`"
        raise GrewriteError(f"{listed(constant)} is constant in the data", help=advice)
