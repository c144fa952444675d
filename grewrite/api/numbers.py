"""A graph's methods that give numbers. Each imports its module when called, since SciPy is slow to load."""

from typing import TYPE_CHECKING, Any, Literal

from grewrite.api.analysis import AnalysisMethods, Which
from grewrite.graph.nodes import Label, Labels

if TYPE_CHECKING:
    from grewrite.numbers.effects import Effects
    from grewrite.numbers.estimating import Estimate
    from grewrite.numbers.fitting.report import Fit
    from grewrite.numbers.reports import Equations, ParameterMatrix
    from grewrite.numbers.simulation import Data
    from grewrite.numbers.symbolic import SymbolicMatrix
    from grewrite.numbers.testing.checks import Checks

MatrixQuery = Literal["cov", "con", "reg", "blockcon", "summary", "cud", "swt", "swp"]
Missing = Literal["refuse", "drop"]


class NumberMethods(AnalysisMethods):
    """`data` is a file's path, a data frame, or a dict of columns. With `rows`, it is a covariance matrix."""

    def numeric(
        self, query: MatrixQuery, S: Labels | None = None, given: Labels | None = None
    ) -> "ParameterMatrix | Equations":
        """The parameter matrix behind a graph, from the model's coefficients; for "summary", the equations."""
        from grewrite.numbers.numeric import numeric

        return numeric(self, query, *self._arguments([S], given))

    def symbolic(
        self, query: MatrixQuery, S: Labels | None = None, given: Labels | None = None
    ) -> "SymbolicMatrix | Equations":
        """`numeric` with a SymPy symbol for each parameter."""
        from grewrite.numbers.symbolic import symbolic

        return symbolic(self, query, *self._arguments([S], given))

    def simulate(self, rows: int, seed: int | None = None) -> "Data":
        """Gaussian data on the observed nodes."""
        from grewrite.numbers.simulation import simulate

        return simulate(self, rows, seed)

    def test(self, data: Any, alpha: float = 0.05, missing: Missing = "refuse", *, rows: int | None = None) -> "Checks":
        """Test each implied independence by the method that suits its columns, with Holm's adjustment."""
        from grewrite.numbers.sample import Source
        from grewrite.numbers.testing.checks import check_independences

        return check_independences(self, Source(data, missing, rows), alpha)

    def fit(self, data: Any, missing: Missing = "refuse", *, rows: int | None = None) -> "Fit":
        """The Gaussian maximum-likelihood fit. Its `graph` holds the estimates, for `effects` and `numeric`."""
        from grewrite.numbers.fitting.fit import fit
        from grewrite.numbers.sample import Source

        return fit(self, Source(data, missing, rows))

    def effects(self, X: Label | None = None, Y: Label | None = None) -> "Effects":
        """The `total`, `direct` and `indirect` effect by the model's numbers, each as (estimate, se)."""
        from grewrite.numbers.effects import effects

        return effects(self, *self._ends(X, Y))

    def estimate(
        self,
        X: Label | None = None,
        Y: Label | None = None,
        data: Any = None,
        missing: Missing = "refuse",
        *,
        rows: int | None = None,
        effect: Which = "total",
    ) -> "Estimate":
        """The effect of X on Y with its interval: by the best adjustment set, or else by an instrument."""
        from grewrite.numbers.estimating import estimate
        from grewrite.numbers.sample import Source

        return estimate(self, *self._ends(X, Y), Source(data, missing, rows), effect)
