"""A matrix whose rows and columns have names."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grewrite.base.cells import cell_for, table_lines
from grewrite.base.errors import listed
from grewrite.base.latex import latex_text
from grewrite.base.text import display_width, spelled
from grewrite.graph.nodes import Label, Nodes
from grewrite.graph.results import Report

_ROUND_OFF = 1e-9  # of an entry
_MOST_AS_HTML = 100  # rows or columns


class Matrix(Report):
    """`matrix["Y", "X"]` is an entry, and `matrix.values` the numpy array."""

    def __init__(self, rows: Sequence[Label], columns: Sequence[Label], values: NDArray[Any], title: str = "") -> None:
        self._rows, self._columns = Nodes(rows), Nodes(columns)
        self.rows, self.columns = self._rows.labels, self._columns.labels
        self.values, self.title = values, title

    def __getitem__(self, cell: tuple[Label, Label]) -> Any:
        return self.values.item(self._rows.id(cell[0]), self._columns.id(cell[1]))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype, copy=copy)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Matrix):
            return NotImplemented
        return self.difference(other) is None

    def difference(self, other: "Matrix") -> str | None:
        """In words: the labels that only one has, or the first entry that differs by more than round-off."""
        if odd := (set(self.rows) ^ set(other.rows)) | (set(self.columns) ^ set(other.columns)):
            return f"only one of the matrices has a row or a column for {listed(sorted(odd, key=str))}"
        theirs = other.values[np.ix_(other._rows.ids(self.rows), other._columns.ids(self.columns))]
        sorts = {self.values.dtype.kind, theirs.dtype.kind}
        is_inexact = "f" in sorts and "O" not in sorts
        same = np.isclose(self.values, theirs, rtol=_ROUND_OFF, atol=0) if is_inexact else self.values == theirs
        if same.all():
            return None
        row, column = np.argwhere(~same)[0]
        cell = f"{spelled(self.rows[row])}, {spelled(self.columns[column])}"
        left, right = self.values[row, column], theirs[row, column]
        return f"the matrices differ: at {cell}, the left has {left} and the right {right}"

    def __repr__(self) -> str:
        return f"<{self.title or 'matrix'}: {len(self.rows)} x {len(self.columns)}>"

    def cells(self, row: int) -> list[str]:
        """One row's entries as text."""
        entries = self.values[row].tolist()
        return list(map("{:.6g}".format if self.values.dtype.kind == "f" else str, entries))

    def lines(self) -> Iterator[str]:
        if self.title:
            yield self.title
        names, header = list(map(spelled, self.rows)), list(map(spelled, self.columns))
        margin = max(map(display_width, names), default=0)
        widths = np.array(list(map(display_width, header)), int)
        for row in range(len(names)):
            widths = np.maximum(widths, list(map(len, self.cells(row))))
        sizes = (widths.astype(int) + 2).tolist()
        yield " " * margin + "".join(" " * (w - display_width(h)) + h for h, w in zip(header, sizes, strict=True))
        for row, name in enumerate(names):
            yield (name + " " * (margin - display_width(name)) + "".join(map(str.rjust, self.cells(row), sizes)))

    def data(self) -> dict[str, Any]:
        exact = self.values.dtype == object
        return {
            "rows": list(map(str, self.rows)),
            "columns": list(map(str, self.columns)),
            "values": [self.cells(row) for row in range(len(self.rows))] if exact else self.values.tolist(),
        }

    def table(self, separator: str) -> Iterator[str]:
        """As CSV, at full precision."""
        cell = cell_for if self.values.dtype == object else repr
        rows = ([cell_for(name), *map(cell, self.values[n].tolist())] for n, name in enumerate(self.rows))
        return table_lines(["", *self.columns], rows, separator)

    def latex_cells(self, row: int) -> list[str]:
        return self.cells(row)

    def latex(self) -> str:
        """An array for mathematics mode, with amsmath."""
        names = [rf"\text{{{latex_text(name)}}}" for name in (*self.rows, *self.columns)]
        rows = [["", *names[len(self.rows) :]], *([names[n], *self.latex_cells(n)] for n in range(len(self.rows)))]
        body = " \\\\\n".join(" & ".join(row) for row in rows)
        return f"\\begin{{array}}{{r|{'c' * len(self.columns)}}}\n{body}\n\\end{{array}}"

    def _repr_html_(self) -> str | None:
        from html import escape

        if max(self.values.shape) > _MOST_AS_HTML:
            return None

        def tagged(tag: str, texts: Sequence[object]) -> str:
            return "".join(f"<{tag}>{escape(str(text))}</{tag}>" for text in texts)

        rows = [tagged("th", ["", *self.columns])]
        rows += [tagged("th", [name]) + tagged("td", self.cells(row)) for row, name in enumerate(self.rows)]
        return f"<table>{tagged('caption', [self.title])}{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"
