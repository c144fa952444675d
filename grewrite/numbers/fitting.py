"""`fit`: Gaussian maximum likelihood for DAGs, concentration graphs, covariance graphs and ancestral graphs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import special

from grewrite.base.errors import GrewriteError, listed
from grewrite.base.text import spelled
from grewrite.graph.builder import edge_text
from grewrite.graph.marks import BACK, DASHED, LINE
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import FrozenDict, MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.graph.results import Report
from grewrite.numbers.parameters import groups
from grewrite.numbers.reports import equation_text
from grewrite.numbers.sample import Sample, collinear, sample_of
from grewrite.numbers.sweeps import Array, inverse
from grewrite.queries import reading
from grewrite.queries.offences import head_at_line
from grewrite.queries.stating import require_acyclic

MOST_ITERATIONS = 5000
_TOLERANCE = 1e-11  # on the scale of correlations


class Fit(Report):
    """`graph` is the model with its estimates, and `covariance` the matrix that they imply."""

    def __init__(self, graph: Any, sample: Sample, fitted: Array) -> None:
        size = len(fitted)
        self.graph, self.rows, self.notes = graph, sample.rows, sample.notes
        self.covariance = Matrix(graph.nodes, graph.nodes, fitted * np.outer(sample.deviations, sample.deviations))
        ratio = np.linalg.solve(fitted, sample.correlations)
        self.deviance = max(0.0, float(sample.rows * (np.trace(ratio) - np.linalg.slogdet(ratio)[1] - size)))
        self.df = size * (size - 1) // 2 - graph.edge_count
        self.p = float(special.chdtrc(self.df, self.deviance)) if self.df else None

    def _estimates(self) -> list[list[Any]]:
        details = self.graph.details
        return [[*edge, value] for edge, value in (details.coefficients | details.concentrations).items()]

    def lines(self) -> Iterator[str]:
        yield from self.notes
        verdict = "" if self.p is None else f", p = {self.p:.3g}"
        yield f"deviance {self.deviance:.6g} on {self.df} df{verdict}, from {self.rows:,} rows"
        terms: dict[Any, list[tuple[str, Any]]] = {label: [] for label in self.graph.details.variances}
        for a, _, b, value in (estimate for estimate in self._estimates() if estimate[1] == "->"):
            terms[b].append((f"{value:.6g}", a))
        for label, variance in self.graph.details.variances.items():
            yield f"  {equation_text(label, terms[label])},  var(e) = {variance:.6g}"
        for a, mark, b, value in (estimate for estimate in self._estimates() if estimate[1] != "->"):
            what = "residual covariance" if mark == "<->" else "concentration"
            yield f"  {spelled(a) if a == b else edge_text((a, mark, b))}: {what} {value:.6g}"

    def data(self) -> dict[str, Any]:
        return {
            **{"deviance": self.deviance, "df": self.df, "p": self.p, "n": self.rows},
            "estimates": [[str(a), mark, str(b), value] for a, mark, b, value in self._estimates()],
            "variances": {str(label): value for label, value in self.graph.details.variances.items()},
            "notes": list(self.notes),
            **self.covariance.data(),
        }


def _iterate(graph: MixedGraph, group: Ids, update: Callable[[int], float]) -> None:
    """Update each node of the group in turn until none changes."""
    for _ in range(MOST_ITERATIONS):
        if max([update(position) for position in range(len(group))]) < _TOLERANCE:
            return
    raise GrewriteError(
        f"the fit for {listed(graph.node_table.named(group))} did not converge in {MOST_ITERATIONS:,} iterations",
        help="the data may be nearly collinear, or far from the model",
    )


def _regression(design: Array, sample: Array, node: int) -> tuple[Array, float]:
    """Of a variable on linear combinations of all of them: the coefficients and the residual variance."""
    products = design @ sample
    coefficients = np.linalg.solve(products @ design.T, products[:, node])
    return coefficients, float(sample[node, node] - coefficients @ products[:, node])


def _fit_district(graph: MixedGraph, group: Ids, sample: Array, triangular: Array, residuals: Array) -> None:
    """Residual iterative conditional fitting (Drton, Eichler and Richardson 2009)."""
    index, identity = graph.edge_table.adjacency, np.eye(len(sample))

    def update(position: int) -> float:
        node, others = group[position], np.delete(group, position)
        parents, spouses = index.along(node, BACK), index.along(node, DASHED)
        among = others.searchsorted(spouses)
        weights = np.linalg.solve(residuals[np.ix_(others, others)], np.eye(len(others))[:, among]).T
        found, variance = _regression(np.vstack((identity[parents], weights @ triangular[others])), sample, node)
        slopes, covariances = found[: len(parents)], found[len(parents) :]
        before = np.concatenate((-triangular[node, parents], residuals[node, spouses]))
        triangular[node, parents] = -slopes
        residuals[node, spouses] = residuals[spouses, node] = covariances
        residuals[node, node] = variance + covariances @ weights[:, among] @ covariances
        return float(np.abs(found - before).max())

    _iterate(graph, group, update)


def _fit_lines(graph: MixedGraph, group: Ids, sample: Array) -> Array:
    """The covariance matrix that agrees with the sample on the lines, and whose inverse is zero off them."""
    observed = sample[np.ix_(group, group)]
    fitted = observed.copy()

    def update(position: int) -> float:
        partners = group.searchsorted(graph.edge_table.adjacency.along(group[position], LINE))
        column = fitted[:, partners] @ np.linalg.solve(fitted[np.ix_(partners, partners)], observed[partners, position])
        column[position] = observed[position, position]
        change = float(np.abs(column - fitted[position]).max())
        fitted[position] = fitted[:, position] = column
        return change

    _iterate(graph, group, update)
    return fitted


def _fittable(model: MixedGraph) -> MixedGraph:
    graph = reading.for_independence(model, "fit")
    if hidden := (*graph.details.latent, *graph.details.selected):
        raise GrewriteError(
            f"`fit` needs every node observed, and {listed(hidden)} is latent or selected",
            help="fit the graph that the observed nodes inherit: `let g = mag; use g`",
        )
    require_acyclic(graph)
    if head_at_line(graph):
        raise reading.refusal(graph, "fit", "an arrowhead meets a full line; fit its `mag` instead")
    arrows = {frozenset(edge[::2]) for edge in graph.edges() if edge[1] == "->"}
    for edge in (edge for edge in graph.edges() if edge[1] != "->" and frozenset(edge[::2]) in arrows):
        raise GrewriteError(
            f"`{edge_text(edge)}` lies beside an arrow, and the data may not tell the two apart", help="fit its `mag`"
        )
    return graph


def fit(model: MixedGraph, data: Any, missing: str = "refuse") -> Fit:
    graph = _fittable(model)
    sample, size, index = sample_of(graph, data, missing), len(graph.nodes), graph.edge_table.adjacency
    sample.require_rows(size + 1, f"fitting {size:,} variables")
    observed, triangular, residuals = sample.correlations, np.eye(size), np.eye(size)
    _require_full_rank(sample)
    for node in range(size):
        parents = index.along(node, BACK)
        slopes = np.linalg.solve(observed[np.ix_(parents, parents)], observed[parents, node])
        triangular[node, parents], residuals[node, node] = -slopes, 1 - slopes @ observed[parents, node]
    for group in groups(graph, DASHED):
        _fit_district(graph, group, observed, triangular, residuals)
    concentrations = np.zeros((size, size))
    for group in groups(graph, LINE):
        residuals[np.ix_(group, group)] = block = _fit_lines(graph, group, observed)
        concentrations[np.ix_(group, group)] = np.linalg.inv(block)
    solved = inverse(triangular)
    return Fit(
        _with_estimates(graph, sample.deviations, triangular, residuals, concentrations),
        sample,
        solved @ residuals @ solved.T,
    )


def _require_full_rank(sample: Sample) -> None:
    values, vectors = np.linalg.eigh(sample.correlations)
    if values[0] < 1e-12 * len(values):
        raise collinear([sample.labels[n] for n in np.flatnonzero(np.abs(vectors[:, 0]) > 1e-4).tolist()])


def _with_estimates(
    graph: MixedGraph, scale: Array, triangular: Array, residuals: Array, concentrations: Array
) -> MixedGraph:
    """Back in the data's own units."""
    by_mark = {
        "->": -triangular.T * np.outer(1 / scale, scale),
        "<->": residuals * np.outer(scale, scale),
        "--": concentrations / np.outer(scale, scale),
    }
    index, on_lines = graph.node_table.index, concentrations.diagonal() > 0
    edges = [*graph.edges(), *((label, "--", label) for label, node in index.items() if on_lines[node])]
    values = {(a, mark, b): float(by_mark[mark][index[a], index[b]]) for a, mark, b in edges}
    return graph.with_details(
        has_numbers=True,
        coefficients=FrozenDict({edge: value for edge, value in values.items() if edge[1] != "--"}),
        concentrations=FrozenDict({edge: value for edge, value in values.items() if edge[1] == "--"}),
        variances=FrozenDict({label: float(by_mark["<->"][n, n]) for label, n in index.items() if not on_lines[n]}),
    )
