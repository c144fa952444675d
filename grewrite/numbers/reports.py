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


def _equation_text(response: Label, terms: Iterable[tuple[str, Label]]) -> str:
    """From each cause's coefficient as text."""
    products = [f"{_as_factor(value)}*{spelled(cause)}" for value, cause in terms if value != "0"]
    first, *others = (*products, f"e({spelled(response)})")
    rest = "".join(f" - {term[1:]}" if term.startswith("-") else f" + {term}" for term in others)
    return f"{spelled(response)} = {first}{rest}"


def _as_factor(value: str) -> str:
    return f"({value})" if " " in value else value


class Equations(Report):
    """The system after marginalising and conditioning.

    Each row of `coefficients` is an equation, whose residuals have the `residual_covariance`. The ancestors
    of the conditioning set have no equation, but a `concentration` matrix, and are uncorrelated with those.
    """

    def __init__(self, coefficients: Matrix, residual_covariance: Matrix, concentration: Matrix) -> None:
        self.coefficients = coefficients
        self.residual_covariance = residual_covariance
        self.concentration = concentration

    @property
    def _parts(self) -> tuple[Matrix, ...]:
        return self.coefficients, self.residual_covariance, self.concentration

    @property
    def cancellations(self) -> list[Edge]:
        return [edge for part in self._parts for edge in getattr(part, "cancellations", ())]

    def lines(self) -> Iterator[str]:
        matrix = self.coefficients
        yield matrix.title if matrix.rows else f"{matrix.title}: none"
        for row, response in enumerate(matrix.rows):
            yield "  " + _equation_text(response, zip(matrix.cells(row), matrix.columns, strict=True))
        yield from _cancellation_lines(getattr(matrix, "cancellations", ()))
        for part in (self.residual_covariance, self.concentration):
            if part.rows:
                yield from part.lines()

    def data(self) -> dict[str, Any]:
        others = {"residual_covariance": self.residual_covariance.data(), "concentration": self.concentration.data()}
        return {**self.coefficients.data(), **others}

    def latex(self) -> str:
        return "\n".join(part.latex() for part in self._parts if part.rows)
