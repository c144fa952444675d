"""A graph's methods that give numbers. Each imports its module when called, since SciPy is slow to load."""

from typing import TYPE_CHECKING, Any, Literal

from grewrite.api.analysis import AnalysisMethods
from grewrite.graph.nodes import Labels

if TYPE_CHECKING:
    from grewrite.numbers.checks import Checks
    from grewrite.numbers.fitting import Fit
    from grewrite.numbers.reports import Equations, ParameterMatrix
    from grewrite.numbers.simulation import Data
    from grewrite.numbers.symbolic import SymbolicMatrix

MatrixQuery = Literal["cov", "con", "reg", "blockcon", "summary", "cud", "swt", "swp"]
Missing = Literal["refuse", "drop"]


class NumberMethods(AnalysisMethods):
    """`data` is the path of a CSV file, a data frame, or a dict of columns."""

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

    def test(self, data: Any, alpha: float = 0.05, missing: Missing = "refuse") -> "Checks":
        """Test each implied independence by partial correlation, with Holm's adjustment."""
        from grewrite.numbers.checks import check_independences

        return check_independences(self, data, alpha, missing)

    def fit(self, data: Any, missing: Missing = "refuse") -> "Fit":
        """The Gaussian maximum-likelihood fit. Its `graph` holds the estimates, for `numeric` and `simulate`."""
        from grewrite.numbers.fitting import fit

        return fit(self, data, missing)
