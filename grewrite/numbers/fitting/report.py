"""What `fit` found: the estimates with their uncertainty, and how well the model fits."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grewrite.base.errors import listed
from grewrite.base.lazy import lazy
from grewrite.base.text import spelled
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import Edge, FrozenDict, MixedGraph, Uncertainty, edge_text
from grewrite.graph.results import Report
from grewrite.numbers.fitting import cholesky, measures
from grewrite.numbers.fitting.information import covariance_of_estimates
from grewrite.numbers.fitting.model import FIXED, Implied, Model
from grewrite.numbers.moments import Moments
from grewrite.numbers.sample import Sample
from grewrite.numbers.sweeps import Array

_Z_95 = float(special.ndtri(0.975))


class Parameter(NamedTuple):
    """One that is fixed has an `se` of 0, and no `p`."""

    edge: Edge
    estimate: float
    se: float
    p: float | None
    lower: float
    upper: float
    standardised: float | None


class Fit(Report):
    """`graph` is the model with its estimates, and `covariance` the matrix that they imply."""

    def __init__(self, graph: MixedGraph, model: Model, implied: Implied, sample: Sample, moments: Moments) -> None:
        self._stated, self._model, self._implied, self._sample = graph, model, implied, sample
        self._spread = covariance_of_estimates(model, implied, moments.rows)
        self.deviance, self.df, self.p, self.aic, self.bic, self.cfi, self.rmsea = measures.of_fit(
            model, implied, moments
        )
        self.rows = moments.rows
        self.notes = [*sample.notes, *self._doubts()]

    def _doubts(self) -> Iterator[str]:
        residuals = self._implied.residuals
        if negative := [self._model.graph.nodes[node] for node in np.flatnonzero(residuals.diagonal() < 0).tolist()]:
            yield f"improper solution: the residual variance of {listed(negative)} is negative"
        elif self._model.has_latent:
            varying = np.flatnonzero(residuals.diagonal() > 0)
            if cholesky.factor_of(residuals[varying[:, None], varying]) is None:
                yield "improper solution: the residuals' covariance matrix is not positive definite"

    @lazy
    def parameters(self) -> list[Parameter]:
        model, values = self._model, self._implied.values
        errors = np.zeros(len(values))
        errors[model.varying] = np.sqrt(self._spread.diagonal())[model.slot[model.varying]]
        with np.errstate(all="ignore"):
            p = np.where(errors > 0, 2 * special.ndtr(-np.abs(values / errors)), np.nan)
            standardised = self._standardised()
        margins = _Z_95 * errors
        table = np.array((values, errors, p, values - margins, values + margins, standardised)).T
        rows = np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
        return [Parameter(edge, *row) for edge, row in zip(model.edges, rows, strict=True)]

    def _standardised(self) -> Array:
        """With every node at variance 1; a covariance becomes the correlation of the two residuals."""
        model, values = self._model, self._implied.values
        own, total = values[model.own], self._implied.everything.diagonal()
        found = values / np.sqrt(own[model.first] * own[model.second])
        found[model.arrows] = (values * np.sqrt(total[model.first] / total[model.second]))[model.arrows]
        found[model.own] = own / total
        found[model.own][model.on_lines] = 1
        return np.where(np.isfinite(found), found, np.nan)

    @lazy
    def covariance(self) -> Matrix:
        observed = self._model.observed
        labels = self._model.graph.node_table.named(observed)
        return Matrix(labels, labels, self._implied.everything[np.ix_(observed, observed)])

    @lazy
    def graph(self) -> Any:
        """The edges of a category with dummies have no one number."""
        model, known = self._model, self._stated.node_table.index
        estimates = zip(model.edges, self._implied.values.tolist(), strict=True)
        values = {(a, mark, b): value for (a, mark, b), value in estimates if a in known and b in known}
        coefficients = FrozenDict({(a, mark, b): x for (a, mark, b), x in values.items() if mark != "--" and a != b})
        slots = {edge: slot for edge, slot in zip(model.edges, model.slot.tolist(), strict=True) if slot != FIXED}
        return self._stated.with_details(
            has_numbers=True,
            coefficients=coefficients,
            concentrations=FrozenDict({edge: value for edge, value in values.items() if edge[1] == "--"}),
            variances=FrozenDict({a: value for (a, mark, b), value in values.items() if a == b and mark == "<->"}),
            uncertainty=Uncertainty(coefficients, self._stated.edge_count, slots, self._spread),
        )

    def lines(self) -> Iterator[str]:
        yield from (*self._sample.reading_lines(), *self.notes)
        verdict = " (the model is saturated, so it cannot be tested)" if self.p is None else f", p = {self.p:.3g}"
        yield f"deviance {self.deviance:.6g} on {self.df} df{verdict}, from {self.rows:,} rows"
        yield f"AIC {self.aic:.1f}, BIC {self.bic:.1f}, CFI {self.cfi:.3f}, RMSEA {self.rmsea:.3f}"
        names = [_name(parameter.edge) for parameter in self.parameters]
        width = max(map(len, names))
        yield f"  {'':{width}} {'estimate':>10} {'se':>10} {'p':>9} {'95% interval':>22} {'std.':>7}"
        for name, parameter in zip(names, self.parameters, strict=True):
            yield f"  {name:{width}} {_figures(parameter)}".rstrip()

    def records(self) -> list[dict[str, Any]]:
        return [{**parameter._asdict(), "edge": list(map(str, parameter.edge))} for parameter in self.parameters]

    def data(self) -> dict[str, Any]:
        details = self.graph.details
        estimates = (details.coefficients | details.concentrations).items()
        return {
            "deviance": self.deviance,
            "df": self.df,
            "p": self.p,
            "n": self.rows,
            "aic": self.aic,
            "bic": self.bic,
            "cfi": self.cfi,
            "rmsea": self.rmsea,
            "parameters": self.records(),
            "estimates": [[str(a), mark, str(b), value] for (a, mark, b), value in estimates],
            "variances": {str(label): value for label, value in details.variances.items()},
            "read_as": self._sample.readings,
            "notes": list(self.notes),
            **self.covariance.data(),
        }


def _name(edge: Edge) -> str:
    a, mark, b = edge
    if a != b:
        return edge_text(edge)
    return f"{'variance' if mark == '<->' else 'concentration'} of {spelled(a)}"


def _figures(parameter: Parameter) -> str:
    if parameter.p is None:
        spread = f"{'fixed':>10} {'':9} {'':22}"
    else:
        interval = f"{parameter.lower:.4g} to {parameter.upper:.4g}"
        spread = f"{parameter.se:10.4g} {parameter.p:9.2g} {interval:>22}"
    standardised = "" if parameter.standardised is None else f" {parameter.standardised:7.3f}"
    return f"{parameter.estimate:10.5g} {spread}{standardised}"
