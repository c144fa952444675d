"""`test`: each implied independence against the data."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grewrite.base.errors import GrewriteError
from grewrite.base.text import counted
from grewrite.formats.pictures.chart import Dot, chart
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.results import Independence, LongReport
from grewrite.numbers.sample import Sample, Source, observed_labels, read_sample
from grewrite.numbers.sweeps import Array
from grewrite.numbers.testing.choosing import Tester
from grewrite.numbers.testing.outcome import Outcome
from grewrite.queries import reading
from grewrite.queries.separation.independences import independences


class Check(NamedTuple):
    """A statement that cannot be tested has no `p`, and its `method` says why."""

    statement: Independence
    correlation: float | None  # of a t test
    p: float | None
    adjusted: float | None  # by Holm's method
    method: str
    statistic: float | None
    df: int | None
    df2: int | None
    effect: float | None
    n: int


class Shipley(NamedTuple):
    statistic: float
    df: int
    p: float


class Checks(LongReport):
    """`checks`, those of them `rejected`, and for a DAG `shipley`. True if some were tested, and none is rejected."""

    columns = ("a", "b", "given", *Check._fields[1:])

    def __init__(self, sample: Sample, checks: Sequence[Check], shipley: Shipley | None, alpha: float) -> None:
        self._sample, self.checks, self.shipley, self.alpha = sample, checks, shipley, alpha
        self.rows, self.notes = sample.rows, sample.notes
        self._tested = [check for check in checks if check.p is not None]
        self.rejected = list(filter(self._is_rejected, checks))

    def _is_rejected(self, check: Check) -> bool:
        return check.adjusted is not None and check.adjusted < self.alpha

    def __bool__(self) -> bool:
        return bool(self._tested) and not self.rejected

    @property
    def _why_untested(self) -> str:
        if self.checks:
            return "no statement can be tested on these data"
        return "there is nothing to test: the model implies no independence; `fit` tests whatever else it implies"

    def reasons_for_verdict(self) -> list[str]:
        if not self._tested:
            return [self._why_untested]
        if not self.rejected:
            return [f"none of {counted(len(self._tested), 'independence')} is rejected at {self.alpha:g}"]
        return [f"{each.statement} is rejected (Holm p = {each.adjusted:.3g})" for each in _worst_first(self.rejected)]

    def lines(self) -> Iterator[str]:
        yield from (*self._sample.reading_lines(), *self.notes)
        if self._tested:
            yield from self._table()
        yield from (f"cannot test {check.statement}: {check.method}" for check in self.checks if check.p is None)
        if not self._tested:
            yield self._why_untested
            return
        yield f"{len(self.rejected):,} of {counted(len(self._tested), 'independence')} rejected at {self.alpha:g}"
        if self.shipley:
            yield "Shipley's test of the whole DAG: C = {:.4g} on {} df, p = {:.3g}".format(*self.shipley)
        if linear := sorted({check.method for check in self._tested} & {"t", "F"}, reverse=True):
            yield f"(the {' and '.join(linear)} tests assume linear means and equal variances)"

    def _table(self) -> Iterator[str]:
        methods = list(map(_method_text, self._tested))
        width = max(map(len, methods))
        yield f"{'method':{width}} {'rows':>7} {'effect':>7} {'p':>9} {'Holm p':>9}"
        for method, check in zip(methods, self._tested, strict=True):
            figures = f"{method:{width}} {check.n:7} {check.effect:7.3f} {check.p:9.3g} {check.adjusted:9.3g}"
            yield f"{figures}  {check.statement}{'    rejected' if self._is_rejected(check) else ''}"

    def _entries(self) -> Iterator[dict[str, Any]]:
        return ({**each.statement.data(), **each._asdict(), "statement": str(each.statement)} for each in self.checks)

    def records(self) -> list[dict[str, Any]]:
        return [{key: value for key, value in entry.items() if key != "statement"} for entry in self._entries()]

    def streamed_data(self) -> dict[str, Any]:
        return {
            "value": self._entries(),
            "rejected": len(self.rejected),
            "shipley": self.shipley and self.shipley._asdict(),
            "n": self.rows,
            "read_as": self._sample.readings,
            "notes": list(self.notes),
        }

    def picture(self, format: str) -> bytes:
        """Each effect size, with the worst statement first."""
        if not self._tested:
            raise GrewriteError(self._why_untested)
        dots = [
            Dot(str(check.statement), check.effect or 0, f"Holm p = {check.adjusted:.2g}", self._is_rejected(check))
            for check in _worst_first(self._tested)
        ]
        return chart(dots, f"effect size; red is rejected at {self.alpha:g}", format)


def _method_text(check: Check) -> str:
    degrees = ", ".join(str(df) for df in (check.df, check.df2) if df)
    return f"{check.method}({degrees})"


def _worst_first(checks: Sequence[Check]) -> list[Check]:
    return sorted(checks, key=lambda check: (check.p, -abs(check.effect or 0)))


def _holm(p: Array) -> Array:
    order = np.argsort(p)
    adjusted = np.empty_like(p)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)))
    return adjusted


def _checks(statements: Sequence[Independence], outcomes: Sequence[Outcome]) -> Iterator[Check]:
    adjusted = iter(_holm(np.array([outcome.p for outcome in outcomes if outcome.p is not None])).tolist())
    for statement, outcome in zip(statements, outcomes, strict=True):
        yield Check(
            statement,
            correlation=outcome.effect if outcome.method == "t" else None,
            adjusted=None if outcome.p is None else next(adjusted),
            **outcome._asdict(),
        )


def _shipley(graph: MixedGraph, tester: Tester) -> Shipley:
    """Fisher's combination of the tests of a DAG's basis, which are independent for Gaussian data."""
    p = np.array([outcome.p for outcome in tester.outcomes(list(independences(graph, "basis")))])
    statistic = float(-2 * np.log(np.maximum(p, np.finfo(float).tiny)).sum())
    df = 2 * len(p)
    return Shipley(statistic, df, float(special.chdtrc(df, statistic)))


def check_independences(graph: MixedGraph, source: Source, alpha: float = 0.05) -> Checks:
    if not isinstance(alpha, float) or not 0 < alpha < 1:
        raise GrewriteError(f"`alpha` must lie between 0 and 1, not {alpha!r}")
    readable = reading.for_independence(graph, "test")
    labels = observed_labels(graph)
    sample = read_sample(graph, labels, source, coded=labels)
    statements = list(independences(graph))
    tester = Tester(sample)
    checks = list(_checks(statements, tester.outcomes(statements)))
    if tester.has_gaps:
        sample.notes.append("each test leaves out the rows that lack one of its own columns")
    is_whole_dag = readable.has_only_arrows and len(labels) == len(graph.nodes)
    shipley = _shipley(graph, tester) if statements and is_whole_dag and tester.is_plain else None
    return Checks(sample, checks, shipley, alpha)
