"""What `fit` found: the estimates with their uncertainty, and how well the model fits."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from grewrite.base.errors import listed
from grewrite.base.text import spelled
from grewrite.graph.marks import ARROW, BACK, DASHED
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import Edge, FrozenDict, MixedGraph, Uncertainty, edge_text
from grewrite.graph.results import Report
from grewrite.numbers.fitting import likelihood
from grewrite.numbers.fitting.model import Model, positive_inverse
from grewrite.numbers.sample import Moments, Sample
from grewrite.numbers.sweeps import Array

Z_95 = float(special.ndtri(0.975))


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

    def __init__(self, graph: MixedGraph, model: Model, values: Array, sample: Sample, moments: Moments) -> None:
        implied, rows, size = model.implied(values), moments.rows, len(model.observed)
        assert implied
        self._stated, self._model, self._values, self._implied, self._sample = graph, model, values, implied, sample
        self._spread = likelihood.covariance_of_estimates(model, implied, rows) if model.free else np.zeros((0, 0))
        self.rows, self.notes = rows, [*sample.notes, *self._doubts()]

        discrepancy = likelihood.discrepancy(implied, moments.covariances)
        unrelated = -float(np.linalg.slogdet(moments.correlations)[1])
        saturated = (2 * float(np.log(moments.deviations).sum()) - unrelated + size) / 2
        self.df = size * (size + 1) // 2 - model.free
        self.deviance = 2 * rows * (discrepancy - saturated) if discrepancy - saturated > 1e-13 else 0.0
        self.p = float(special.chdtrc(self.df, self.deviance)) if self.df else None
        misfit = rows * (2 * discrepancy + size * float(np.log(2 * np.pi)))
        self.aic, self.bic = misfit + 2 * model.free, misfit + float(np.log(rows)) * model.free
        excess = max(self.deviance - self.df, 0.0)
        self.rmsea = (excess / self.df / rows) ** 0.5 if self.df else 0.0
        covariates = self._covariates()
        unrelated += float(np.linalg.slogdet(moments.correlations[np.ix_(covariates, covariates)])[1])
        baseline_df = (size * (size - 1) - len(covariates) * (len(covariates) - 1)) // 2
        self.cfi = 1 - excess / max(rows * unrelated - baseline_df, excess) if excess else 1.0

    def _covariates(self) -> list[int]:
        """Among the observed nodes, those whose covariances the baseline of the CFI leaves free, as in lavaan."""
        index, observed = self._model.graph.edge_table.adjacency, self._model.observed.tolist()
        causes = {node for node in observed if len(index.along(node, ARROW)) and not len(index.along(node, BACK))}
        return [
            at
            for at, node in enumerate(observed)
            if node in causes and causes.issuperset(index.along(node, DASHED).tolist())
        ]

    def _doubts(self) -> Iterator[str]:
        residuals = self._implied.residuals
        if negative := [self._model.graph.nodes[node] for node in np.flatnonzero(residuals.diagonal() < 0).tolist()]:
            yield f"improper solution: the residual variance of {listed(negative)} is negative"
        elif len(self._model.observed) < self._model.size:
            varying = np.flatnonzero(residuals.diagonal() > 0)
            if not positive_inverse(residuals[varying[:, None], varying]):
                yield "improper solution: the residuals' covariance matrix is not positive definite"

    @cached_property
    def parameters(self) -> list[Parameter]:
        model, values = self._model, self._values
        errors = np.zeros(len(values))
        errors[model.varying] = np.sqrt(self._spread.diagonal())[model.slot[model.varying]]
        with np.errstate(all="ignore"):
            p, standardised = 2 * special.ndtr(-np.abs(values / errors)), self._standardised()
        columns = (
            values,
            errors,
            np.where(errors > 0, p, np.nan),
            values - Z_95 * errors,
            values + Z_95 * errors,
            standardised,
        )
        table = np.array(columns).T
        rows = np.where(np.isnan(table), None, table).tolist()  # type: ignore[call-overload]
        return [Parameter(edge, *row) for edge, row in zip(model.edges, rows, strict=True)]

    def _standardised(self) -> Array:
        """With every node at variance 1; a covariance becomes the correlation of the two residuals."""
        model, values, total = self._model, self._values, self._implied.everything.diagonal()
        own = values[-model.size :]
        found = values / np.sqrt(own[model.first] * own[model.second])
        found[model.arrows] = (values * np.sqrt(total[model.first] / total[model.second]))[model.arrows]
        found[-model.size :] = own / total
        found[len(values) - model.size + model.on_lines] = 1
        return np.where(np.isfinite(found), found, np.nan)

    @cached_property
    def covariance(self) -> Matrix:
        labels, observed = self._model.graph.node_table.named(self._model.observed), self._model.observed
        return Matrix(labels, labels, self._implied.everything[np.ix_(observed, observed)])

    @cached_property
    def graph(self) -> Any:
        """The edges of a category with dummies have no one number."""
        known, model = self._stated.node_table.index, self._model
        values = {
            e: x for e, x in zip(model.edges, self._values.tolist(), strict=True) if e[0] in known and e[2] in known
        }
        coefficients = FrozenDict({e: x for e, x in values.items() if e[1] != "--" and e[0] != e[2]})
        slots = {edge: slot for edge, slot in zip(model.edges, model.slot.tolist(), strict=True) if slot >= 0}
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
        for name, (_, estimate, se, p, lower, upper, standardised) in zip(names, self.parameters, strict=True):
            spread = (
                f"{'fixed':>10}{'':33}" if p is None else f"{se:10.4g} {p:9.2g} {f'{lower:.4g} to {upper:.4g}':>22}"
            )
            last = "" if standardised is None else f" {standardised:7.3f}"
            yield f"  {name:{width}} {estimate:10.5g} {spread}{last}".rstrip()

    def records(self) -> list[dict[str, Any]]:
        return [{**parameter._asdict(), "edge": list(map(str, parameter.edge))} for parameter in self.parameters]

    def data(self) -> dict[str, Any]:
        details = self.graph.details
        estimates = (details.coefficients | details.concentrations).items()
        return {
            **{"deviance": self.deviance, "df": self.df, "p": self.p, "n": self.rows},
            **{"aic": self.aic, "bic": self.bic, "cfi": self.cfi, "rmsea": self.rmsea},
            "parameters": self.records(),
            "estimates": [[str(a), mark, str(b), value] for (a, mark, b), value in estimates],
            "variances": {str(label): value for label, value in details.variances.items()},
            "read_as": self._sample.readings,
            "notes": list(self.notes),
            **self.covariance.data(),
        }


def _name(edge: Edge) -> str:
    if edge[0] != edge[2]:
        return edge_text(edge)
    return f"{'variance' if edge[1] == '<->' else 'concentration'} of {spelled(edge[0])}"
