"""`simulate`: Gaussian data from a model's numbers."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grewrite.base import limits
from grewrite.base.cells import table_lines
from grewrite.base.errors import GrewriteError
from grewrite.graph.marks import BACK, DASHED, LINE
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label, Nodes
from grewrite.graph.order import topological_order
from grewrite.graph.results import LongReport
from grewrite.numbers.parameters import groups, linear_system
from grewrite.numbers.sweeps import Array, is_whole_number
from grewrite.numbers.system import Induced, LinearSystem
from grewrite.queries import sets

_COPIES = 3  # of the data, that are alive at once


class Data(LongReport):
    """`values` has a row for each observation. `data["Y"]` is a column, and `dict(data)` suits pandas."""

    def __init__(self, columns: Sequence[Label], values: Array) -> None:
        self.columns, self.values = tuple(columns), values
        self._columns = Nodes(columns)

    def keys(self) -> tuple[Label, ...]:
        return self.columns

    def __getitem__(self, column: Label) -> Array:
        return self.values[:, self._columns.id(column)]

    def __repr__(self) -> str:
        return f"<data: {len(self.values):,} rows of {len(self.columns):,} variables>"

    def table(self, separator: str) -> Iterator[str]:
        return table_lines(self.columns, (map(repr, row.tolist()) for row in self.values), separator)

    def lines(self) -> Iterator[str]:
        return (line.removesuffix("\n") for line in self.table(","))

    def streamed_data(self) -> dict[str, Any]:
        rows = [str(row + 1) for row in range(len(self.values))]
        return {"rows": rows, "columns": list(map(str, self.columns)), "values": (row.tolist() for row in self.values)}


def _require_whole(name: str, value: Any, least: int) -> None:
    if not is_whole_number(value) or value < least:
        raise GrewriteError(f"the {name} must be a whole number of at least {least}, not {value!r}")


def _residuals(system: LinearSystem, rows: int, seed: int | None) -> Array:
    """A row of draws for each node."""
    graph = system.graph
    noise = np.random.default_rng(seed).standard_normal((len(graph.nodes), rows))
    values = noise * np.sqrt([system.residuals[node, node] for node in range(len(noise))])[:, None]
    for group in (*groups(graph, DASHED), *groups(graph, LINE)):
        lower = [[system.residuals.get((b, a), 0.0) for b in group.tolist()] for a in group.tolist()]
        values[group] = np.linalg.cholesky(lower) @ noise[group]  # which reads the lower triangle only
    return values


def simulate(graph: MixedGraph, rows: int, seed: int | None) -> Data:
    """Latent nodes are drawn and left out. Selected nodes are held at zero."""
    _require_whole("number of rows", rows, 1)
    if seed is not None:
        _require_whole("seed", seed, 0)
    system = linear_system(graph, "simulate")
    limits.MEMORY.check(8 * _COPIES * int(rows) * max(1, len(graph.nodes)), f"{rows:,} rows would take")
    values = _residuals(system, rows, seed)
    index = graph.edge_table.adjacency
    with np.errstate(all="ignore"):
        for node in topological_order(graph.edge_table).tolist():
            for parent in index.along(node, BACK).tolist():
                values[node] += system.coefficients[parent, node] * values[parent]
    if not np.isfinite(values).all():
        raise GrewriteError("the simulated values overflow floating point", help="use smaller coefficients")
    observed, selected = sets.observed(graph), sets.with_role(graph, "selected")
    if len(selected):
        induced = Induced(system, observed, selected)
        values[induced.nodes] -= induced.regression() @ values[selected]
    return Data(graph.node_table.named(observed), values[observed].T)
