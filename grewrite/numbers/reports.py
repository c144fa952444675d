"""Parameter matrices and systems of equations, as people read them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from grewrite.base.text import spelled
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import Edge, edge_text
from grewrite.graph.nodes import Label
from grewrite.graph.results import Report


class ParameterMatrix(Matrix):
    """`cancellations` are the edges whose value vanishes for these coefficients, though not for all."""

    cancellations: Sequence[Edge] = ()

    def lines(self) -> Iterator[str]:
        yield from super().lines()
        yield from _cancellation_lines(self.cancellations)

    def data(self) -> dict[str, Any]:
        return {**super().data(), "cancellations": [list(map(str, edge)) for edge in self.cancellations]}


def _cancellation_lines(edges: Iterable[Edge]) -> Iterator[str]:
    return (f"parametric cancellation: {edge_text(edge)} is zero for these numbers, but not for all" for edge in edges)


def equation_text(response: Label, terms: Iterable[tuple[str, Label]]) -> str:
    """From each cause's coefficient as text."""
    parts = [f"{f'({value})' if ' ' in value else value}*{spelled(cause)}" for value, cause in terms if value != "0"]
    right = "".join(
        f" - {part[1:]}" if part[0] == "-" else f" + {part}" for part in (*parts, f"e({spelled(response)})")
    )
    return f"{spelled(response)} = {'-' * (right[1] == '-')}{right[3:]}"


class Equations(Report):
    """The system after marginalising and conditioning.

    Each row of `coefficients` is an equation, whose residuals have the `residual_covariance`. The ancestors
    of the conditioning set have no equation, but a `concentration` matrix, and are uncorrelated with those.
    """

    def __init__(self, coefficients: Matrix, residual_covariance: Matrix, concentration: Matrix) -> None:
        self.coefficients, self.residual_covariance, self.concentration = (
            coefficients,
            residual_covariance,
            concentration,
        )

    @property
    def cancellations(self) -> list[Edge]:
        parts = (self.coefficients, self.residual_covariance, self.concentration)
        return [edge for part in parts for edge in getattr(part, "cancellations", ())]

    def lines(self) -> Iterator[str]:
        matrix = self.coefficients
        yield matrix.title + ": none" * (not matrix.rows)
        for row, response in enumerate(matrix.rows):
            yield "  " + equation_text(response, zip(matrix.cells(row), matrix.columns, strict=True))
        yield from _cancellation_lines(getattr(matrix, "cancellations", ()))
        for part in (self.residual_covariance, self.concentration):
            yield from part.lines() if part.rows else ()

    def data(self) -> dict[str, Any]:
        others = {"residual_covariance": self.residual_covariance.data(), "concentration": self.concentration.data()}
        return {**self.coefficients.data(), **others}

    def latex(self) -> str:
        parts = (self.coefficients, self.residual_covariance, self.concentration)
        return "\n".join(part.latex() for part in parts if part.rows)
