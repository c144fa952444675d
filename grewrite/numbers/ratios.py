"""Rational functions whose denominators stay factored.

SymPy's own cancel by greatest common divisors, which can take minutes with thirty symbols. Here every
denominator is a pivot, so trial division is enough, and the work can be counted as it is done.
"""

from collections import Counter
from collections.abc import Iterable
from math import prod
from typing import Any

from grewrite.base import limits

Polynomial = Any  # an element of a SymPy polynomial ring
# A step is one operation on one term.
_STEPS_TO_CALL = 10  # what an operation costs, however few its terms
_STEPS_TO_CONVERT = 300  # a term, into a SymPy expression
_SYMBOLS_PER_STEP = 25  # a term holds a power for each symbol, and so many of them double the cost of a step


class Budget:
    def __init__(self, symbols: int) -> None:
        self._spent = 0.0
        self._weight = 1 + symbols / _SYMBOLS_PER_STEP
        self._most = limits.SYMBOLIC.value

    def spend(self, steps: float) -> None:
        self._spent += (steps + _STEPS_TO_CALL) * self._weight
        if self._spent > self._most:
            error = limits.SYMBOLIC.refusal(2 * self._spent, "the formulas are too large: they would take over")
            error.help = f"ask about fewer nodes, or use `numeric`; or, {error.help}"
            raise error


class Ratio:
    """`below` has each factor of the denominator, with its power."""

    def __init__(self, top: Polynomial, below: Counter[Polynomial], budget: Budget) -> None:
        self.top, self._budget = top, budget
        self.below = below if top else Counter()

    def _lifted(self, other: Any) -> "Ratio":
        return other if isinstance(other, Ratio) else Ratio(self.top.ring(other), Counter(), self._budget)

    def _times(self, top: Polynomial, factors: Iterable[Polynomial]) -> Polynomial:
        for factor in factors:
            self._budget.spend(len(top) * len(factor))
            top = top * factor
        return top

    def _reduced(self, top: Polynomial, below: Counter[Polynomial]) -> "Ratio":
        left: Counter[Polynomial] = Counter()
        for factor, power in below.items():
            while power and top and (quotient := self._quotient(top, factor)) is not None:
                top, power = quotient, power - 1
            left[factor] = power
        return Ratio(top, +left, self._budget)

    def _quotient(self, top: Polynomial, factor: Polynomial) -> Polynomial | None:
        """If the division is exact. Most fail at their first term."""
        ring = top.ring
        leading, coefficient = factor.LT
        if len(factor) == 1:
            self._budget.spend(len(top))
            return top.quo_term(factor.LT) if all(ring.monomial_div(term, leading) for term in top) else None
        quotient, rest = ring.zero, top.copy()
        while rest:
            self._budget.spend(len(rest) / 2 + len(factor))
            term, value = rest.LT
            if (shift := ring.monomial_div(term, leading)) is None:
                return None
            quotient[shift] = value / coefficient
            rest = rest - factor.mul_term((shift, value / coefficient))
        return quotient

    def __add__(self, other: Any) -> "Ratio":
        other = self._lifted(other)
        if not self.top or not other.top:
            return self if self.top else other
        below = self.below | other.below
        self._budget.spend(len(self.top) + len(other.top))
        mine, theirs = (self._times(part.top, (below - part.below).elements()) for part in (self, other))
        return self._reduced(mine + theirs, below)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.below, self._budget) if self.top else self

    def __sub__(self, other: Any) -> "Ratio":
        return self + -other

    def __rsub__(self, other: Any) -> "Ratio":
        return -self + other

    def __mul__(self, other: Any) -> "Ratio":
        other = self._lifted(other)
        if not self.top or not other.top:
            return other if self.top else self
        mine, theirs = self._reduced(self.top, other.below), self._reduced(other.top, self.below)
        return Ratio(self._times(mine.top, [theirs.top]), mine.below + theirs.below, self._budget)

    def __rtruediv__(self, other: Any) -> "Ratio":
        """The top goes below the line in two parts: the symbols that all its terms share, and the rest."""
        ring = self.top.ring
        powers = tuple(map(min, zip(*self.top, strict=True)))
        rest = self.top.quo_term((powers, self.top.LC))
        below = Counter(dict(zip(ring.gens, powers, strict=True)))
        if len(rest) > 1:
            below[rest] = 1
        top = self._times(ring.one / self.top.LC, self.below.elements())
        return Ratio(top, +below, self._budget) * other

    def __truediv__(self, other: "Ratio") -> "Ratio":
        return self * (1 / other) if self.top else self

    def __eq__(self, other: object) -> bool:
        return not (self - other).top

    __radd__, __rmul__ = __add__, __mul__

    def expression(self) -> Any:
        from sympy import Add, factor_terms

        self._budget.spend(_STEPS_TO_CONVERT * (len(self.top) + sum(map(len, self.below))))
        denominator = prod(factor.as_expr() ** power for factor, power in self.below.items())
        if all(len(factor) == 1 for factor in self.below):
            return Add(*(term / denominator for term in Add.make_args(self.top.as_expr())))
        return factor_terms(self.top.as_expr()) / denominator
