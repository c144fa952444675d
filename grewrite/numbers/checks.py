"""`test`: each implied independence against the data, by its partial correlation."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grewrite.base.cells import cell_for, table_lines
from grewrite.base.errors import GrewriteError
from grewrite.base.text import counted
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.results import Independence, Report, names_text
from grewrite.numbers.sample import Sample, collinear, sample_of
from grewrite.numbers.sweeps import Array
from grewrite.queries import reading
from grewrite.queries.separation.independences import independences

_CELLS_AT_A_TIME = 1 << 22


class Check(NamedTuple):
    statement: Independence
    correlation: float
    p: float
    adjusted: float  # by Holm's method


class Shipley(NamedTuple):
    statistic: float
    df: int
    p: float


class Checks(Report):
    """`checks`, those of them `rejected`, and for a DAG `shipley`. True if none is rejected."""

    def __init__(self, sample: Sample, checks: Sequence[Check], shipley: Shipley | None, alpha: float) -> None:
        self.rows, self.notes, self.checks, self.shipley, self.alpha = (
            sample.rows,
            sample.notes,
            checks,
            shipley,
            alpha,
        )
        self.rejected = [check for check in checks if check.adjusted < alpha]

    def __bool__(self) -> bool:
        return not self.rejected

    def reasons_for_verdict(self) -> list[str]:
        if not self.rejected:
            return [f"none of {counted(len(self.checks), 'independence')} is rejected at {self.alpha:g}"]
        worst = sorted(self.rejected, key=lambda check: check.adjusted)
        return [f"{check.statement} is rejected (Holm p = {check.adjusted:.3g})" for check in worst]

    def lines(self) -> Iterator[str]:
        yield from self.notes
        if not self.checks:
            yield "the model implies no independence, so there is nothing to test"
            return
        yield f"{'r':>7} {'p':>9} {'Holm p':>9}"
        for statement, correlation, p, adjusted in self.checks:
            yield f"{correlation:7.3f} {p:9.3g} {adjusted:9.3g}  {statement}" + "    rejected" * (adjusted < self.alpha)
        total = counted(len(self.checks), "independence")
        yield f"{len(self.rejected):,} of {total} rejected at {self.alpha:g}, from {self.rows:,} rows"
        if self.shipley:
            yield "Shipley's test of the whole DAG: C = {:.4g} on {} df, p = {:.3g}".format(*self.shipley)

    def table(self, separator: str) -> Iterator[str]:
        names = (map(cell_for, (*a, *b, names_text(given))) for (a, b, given), *_ in self.checks)
        rows = ([*cells, *map(repr, check[1:])] for cells, check in zip(names, self.checks, strict=True))
        return table_lines(["a", "b", "given", *Check._fields[1:]], rows, separator)

    def data(self) -> dict[str, Any]:
        return {
            "value": (
                {**check._asdict(), **check.statement.data(), "statement": str(check.statement)}
                for check in self.checks
            ),
            "rejected": len(self.rejected),
            "shipley": self.shipley and self.shipley._asdict(),
            "n": self.rows,
            "notes": list(self.notes),
        }


def _tested(sample: Sample, statements: Sequence[Independence]) -> tuple[Array, Array]:
    """Partial correlations, and the two-sided p values of their t tests."""
    column = {label: position for position, label in enumerate(sample.labels)}
    variables = [[column[label] for label in (*given, *a, *b) if label in column] for a, b, given in statements]
    sizes, correlations = np.array(list(map(len, variables)), int), np.empty(len(statements))
    sample.require_rows(int(sizes.max(initial=0)) + 1, "the largest test")
    for size in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == size)
        for part in np.array_split(alike, 1 + len(alike) * size * size // _CELLS_AT_A_TIME):
            chosen = np.array([variables[n] for n in part])
            # The ridge keeps the factorisation going, so that a collinear set can be named.
            factors = np.linalg.cholesky(
                sample.correlations[chosen[:, :, None], chosen[:, None]] + 1e-13 * np.eye(size)
            )
            for row in np.flatnonzero(factors.diagonal(axis1=1, axis2=2).min(axis=1) < 3e-6)[:1]:
                raise collinear([sample.labels[n] for n in chosen[row]])
            correlations[part] = factors[:, -1, -2] / np.hypot(factors[:, -1, -2], factors[:, -1, -1])
    df = sample.rows - sample.conditioned - sizes
    return correlations, 2 * special.stdtr(df, -np.abs(correlations) * np.sqrt(df / (1 - correlations**2)))


def _holm(p: Array) -> Array:
    order, adjusted = np.argsort(p), np.empty_like(p)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


def check_independences(graph: MixedGraph, data: Any, alpha: float = 0.05, missing: str = "refuse") -> Checks:
    if not isinstance(alpha, float) or not 0 < alpha < 1:
        raise GrewriteError(f"`alpha` must lie between 0 and 1, not {alpha!r}")
    readable = reading.for_independence(graph, "test")
    sample, statements = sample_of(graph, data, missing), list(independences(graph))
    correlations, p = _tested(sample, statements)
    checks = list(map(Check, statements, correlations.tolist(), p.tolist(), _holm(p).tolist()))
    shipley = None
    if statements and readable.has_only_arrows and len(sample.labels) == len(graph.nodes):
        p = _tested(sample, list(independences(graph, "basis")))[1]
        statistic = float(-2 * np.log(np.maximum(p, np.finfo(float).tiny)).sum())
        shipley = Shipley(statistic, 2 * len(p), float(special.chdtrc(2 * len(p), statistic)))
    return Checks(sample, checks, shipley, alpha)
