"""The data for a model's nodes, checked: typed columns, or a covariance matrix with its number of rows."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from grewrite.base.errors import GrewriteError, code, listed
from grewrite.base.text import counted, spelled
from grewrite.formats.data import summaries
from grewrite.formats.data.columns import Column, read_column, require_one_decimal_mark
from grewrite.formats.data.tables import Table, matched, table_of
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label
from grewrite.graph.results import names_text
from grewrite.numbers.sweeps import SWP, Array, ZeroPivot, exchanged

_FEWEST_ROWS = 3
_LEVELS_SHOWN = 6


class Source(NamedTuple):
    """What a query is told about its data."""

    data: Any
    missing: str = "refuse"
    rows: int | None = None


class Variable(NamedTuple):
    """A node's numbers, or the dummy for one of its levels."""

    node: Label
    level: str | None = None

    @property
    def name(self) -> Label:
        return self.node if self.level is None else f"{self.node}={self.level}"


class Moments(NamedTuple):
    variables: list[Variable]
    rows: int
    correlations: Array
    deviations: Array  # by maximum likelihood, so with the divisor n

    @property
    def covariances(self) -> Array:
        return self.correlations * np.outer(self.deviations, self.deviations)

    def require_rows(self, least: int, purpose: str) -> None:
        if self.rows < least:
            raise GrewriteError(f"too few rows: {purpose} needs at least {least:,}, and the data have {self.rows:,}")

    def require_full_rank(self) -> None:
        values, vectors = np.linalg.eigh(self.correlations)
        if values[0] < 1e-12 * len(values):
            raise collinear([self.variables[n].name for n in np.flatnonzero(np.abs(vectors[:, 0]) > 1e-4).tolist()])

    def given_the_last(self, count: int) -> "Moments":
        """Of the other variables, by regression."""
        if not count:
            return self
        kept = len(self.variables) - count
        try:
            left = exchanged(self.correlations, np.arange(kept, kept + count), SWP)[:kept, :kept]
        except ZeroPivot:
            raise collinear([each.name for each in self.variables[kept:]]) from None
        if left.diagonal().min() < 1e-12:
            raise collinear([each.name for each in (self.variables[left.diagonal().argmin()], *self.variables[kept:])])
        shares = np.sqrt(left.diagonal())
        return Moments(
            self.variables[:kept], self.rows, left / np.outer(shares, shares), self.deviations[:kept] * shares
        )


def collinear(labels: Sequence[Label]) -> GrewriteError:
    return GrewriteError(f"the columns {listed(labels)} are collinear", help="one is a linear function of the others")


class Sample:
    """`labels` are the nodes that were asked for, and then the `conditioned` ones that vary in the data."""

    def __init__(self, graph: MixedGraph, labels: Sequence[Label], source: Source, coded: Sequence[Label] = ()) -> None:
        """Among the `coded` nodes, a few whole numbers are the levels of a category."""
        if source.missing not in ("refuse", "drop"):
            raise GrewriteError(f"`missing` is `refuse` or `drop`, not {code(source.missing)}")
        if not labels:
            raise GrewriteError("the model has no observed nodes")
        fixed = [label for label in (*graph.given, *graph.details.selected) if label not in labels]
        table = table_of(source.data, labels)
        found = matched(table, labels, fixed)
        self.notes: list[str] = []
        self.columns: dict[Label, Column] = {}
        self._matrix = summaries.covariance_matrix(table, found, source.rows is not None)
        if self._matrix is not None or source.rows is not None:
            self._take_matrix(graph, list(found), source.rows)
        else:
            self._take_columns(graph, table, found, {*coded, *fixed} if coded else set())
            self._check_columns(table, labels, source.missing)
        self.conditioned = self.labels[len(labels) :]
        if assumed := [label for label in fixed if label not in self.conditioned]:
            self.notes.append(f"the rows are taken to be selected on {names_text(assumed)}")
        if self.conditioned:
            self.notes.append(f"given {names_text(self.conditioned)}, which varies in the data")

    def _take_matrix(self, graph: MixedGraph, labels: list[Label], rows: int | None) -> None:
        if self._matrix is None:
            raise GrewriteError(
                "`rows` is for a covariance or correlation matrix, and these data are none",
                help="such a matrix is square and symmetric, under the names; for observations, leave `rows` out",
            )
        if rows is None:
            raise GrewriteError(
                "these data are a covariance or correlation matrix, which does not say how many rows it came from",
                help="add the sample size, as in `rows 684`, or `rows=684` in Python",
            )
        if isinstance(rows, bool) or not isinstance(rows, int | np.integer) or rows < _FEWEST_ROWS:
            raise GrewriteError(f"`rows` is a whole number of at least {_FEWEST_ROWS}, not {rows!r}")
        if categories := [label for label in labels if label in graph.details.categorical]:
            raise GrewriteError(
                f"{listed(categories)} is `categorical`, and a covariance matrix does not have its levels"
            )
        scale = np.sqrt(self._matrix.diagonal())
        if np.linalg.eigvalsh(self._matrix / np.outer(scale, scale))[0] < -1e-9:
            raise GrewriteError(
                "the matrix is not positive definite, so no data have it", help="look for a mistyped entry"
            )
        self.labels, self.rows = labels, int(rows)
        is_standardised = np.allclose(scale, 1)
        self.notes.append(
            "read as a " + ("correlation matrix, so each variance is 1" if is_standardised else "covariance matrix")
        )

    def _take_columns(self, graph: MixedGraph, table: Table, found: dict[Label, int], coded: set[Label]) -> None:
        require_one_decimal_mark(table, found)
        stated = {label: role for role in ("categorical", "continuous") for label in graph.roles.get(role, ())}
        columns = {label: read_column(table, label, position, stated.get(label)) for label, position in found.items()}
        if len({len(column.values) for column in columns.values()}) > 1:
            raise GrewriteError("the columns must all be of one length")
        if total := summaries.row_of_totals(table, columns):
            self.notes.append(f"left out {code(total)}, which is the sum of the other rows")
            shorter = table._replace(column=lambda position: table.column(position)[:-1])
            columns = {label: read_column(shorter, label, at, stated.get(label)) for label, at in found.items()}
        for label, column in columns.items():
            are_codes = label in coded and label not in stated and column.may_be_codes
            self.columns[label] = column.as_category() if are_codes else column
            if label not in stated and self.columns[label].levels is None:
                summaries.require_no_code_for_gaps(table, label, column.values)

    def _check_columns(self, table: Table, needed: Sequence[Label], missing: str) -> None:
        names, values = list(self.columns), np.array([column.values for column in self.columns.values()])
        self.rows, gaps = values.shape[1], np.isnan(values)
        for column, row in np.argwhere(np.isinf(values))[:1]:
            raise GrewriteError(f"the column {code(names[column])} is infinite in row {row + 1}", table.place(row))
        self.has_gaps = bool(gaps.any())
        if self.has_gaps and missing != "drop":
            incomplete = gaps.any(axis=0)
            raise GrewriteError(
                f"values of {listed(names[n] for n in np.flatnonzero(gaps.any(axis=1)))} are missing in "
                f"{counted(int(incomplete.sum()), 'row')}, first in row {incomplete.argmax() + 1}",
                table.place(int(incomplete.argmax())),
                'to leave those rows out, add `missing drop`, or `missing="drop"` in Python',
            )
        _require_some(self.rows)
        varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
        _require_varying([label for label, moves in zip(needed, varies, strict=False) if not moves])
        self.labels = [label for label, moves in zip(names, varies.tolist(), strict=True) if moves]
        self.columns = {label: self.columns[label] for label in self.labels}

    has_gaps = False

    def levels(self, label: Label) -> Sequence[str] | None:
        return self.columns[label].levels if self.columns else None

    @property
    def readings(self) -> dict[str, str]:
        return {str(label): "categorical" if self.levels(label) else "continuous" for label in self.labels}

    def reading_lines(self) -> list[str]:
        """How each column was read."""
        categories = []
        for label in self.labels:
            if levels := self.levels(label):
                shown = names_text(levels) if len(levels) <= _LEVELS_SHOWN else f"{len(levels):,} levels"
                categories.append(f"{spelled(label)} ({shown})")
        numbers = names_text(label for label in self.labels if not self.levels(label))
        return [
            f"{sort}: {names}"
            for sort, names in (("categorical", ", ".join(categories)), ("continuous", numbers))
            if names
        ]

    def moments(self) -> Moments:
        """Of the complete rows. Two levels are 0 and 1, and more are a dummy for each but the first."""
        if self._matrix is not None:
            scale = np.sqrt(self._matrix.diagonal())
            deviations = scale * np.sqrt((self.rows - 1) / self.rows)
            return Moments(
                list(map(Variable, self.labels)), self.rows, self._matrix / np.outer(scale, scale), deviations
            )
        table = np.array([column.values for column in self.columns.values()])
        if self.has_gaps:
            table = table[:, ~np.isnan(table).any(axis=0)]
            self.notes.append(f"left out {counted(self.rows - table.shape[1], 'row')} with missing values")
            _require_some(table.shape[1])
            _require_varying([label for label, row in zip(self.labels, table, strict=True) if row.min() == row.max()])
        variables, rows = list[Variable](), []
        for label, values in zip(self.labels, table, strict=True):
            levels = self.levels(label) or ()
            occurring = np.unique(values).astype(int).tolist() if len(levels) > 2 else []
            if len(occurring) > table.shape[1] / 2:
                raise GrewriteError(
                    f"too few rows: {code(label)} has {len(occurring):,} levels in {table.shape[1]:,} rows"
                )
            variables += [Variable(label, levels[level]) for level in occurring[1:]] or [Variable(label)]
            rows += [values == level for level in occurring[1:]] or [values]
        centred = np.array(rows, float)
        centred -= centred.mean(axis=1, keepdims=True)
        scale = np.abs(centred).max(axis=1)  # so that squares neither overflow nor vanish
        centred /= scale[:, None]
        products = centred @ centred.T / centred.shape[1]
        deviations = np.sqrt(products.diagonal())
        return Moments(variables, centred.shape[1], products / np.outer(deviations, deviations), deviations * scale)


def _require_some(rows: int) -> None:
    if rows < _FEWEST_ROWS:
        raise GrewriteError(
            f"too few rows: the data have {rows}, and nothing can be estimated from under {_FEWEST_ROWS}"
        )


def _require_varying(constant: Sequence[Label]) -> None:
    if constant:
        advice = "if the rows were chosen by it, mark it `selected`"
        raise GrewriteError(f"{listed(constant)} is constant in the data", help=advice)
