"""Formulas in the observed distribution: a tree of four forms, and its text, LaTeX and JSON."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from grewrite.base import limits
from grewrite.base.latex import latex_text
from grewrite.base.text import spelled
from grewrite.graph.nodes import Label


class Formula:
    """`free` are the nodes, by number, that no sum within it binds. `size` counts the names that it writes."""

    def __init__(self, free: frozenset[int], size: int) -> None:
        limits.FORMULA.check(size, "the effect is identified, but its formula would have at least")
        self.free, self.size = free, size


class Probability(Formula):
    def __init__(self, of: Iterable[int], given: Iterable[int]) -> None:
        self.of, self.given = sorted(of), sorted(given)
        super().__init__(frozenset((*self.of, *self.given)), len(self.of) + len(self.given))


class Sum(Formula):
    def __init__(self, over: Iterable[int], of: Formula) -> None:
        self.over, self.of = sorted(over), of
        super().__init__(of.free.difference(self.over), len(self.over) + of.size)


class Product(Formula):
    def __init__(self, factors: Sequence[Formula]) -> None:
        self.factors = factors
        super().__init__(frozenset().union(*(f.free for f in factors)), sum(f.size for f in factors))


class Ratio(Formula):
    def __init__(self, top: Formula, bottom: Formula) -> None:
        self.top, self.bottom = top, bottom
        super().__init__(top.free | bottom.free, top.size + bottom.size)


def _parts(formulas: Iterable[Formula]) -> tuple[list[Formula], list[Formula]]:
    """The factors of their product, above the line and below it."""
    above: list[Formula] = []
    below: list[Formula] = []
    for formula in formulas:
        if isinstance(formula, Ratio):
            above += _parts([formula.top])[0]
            below += _parts([formula.bottom])[0]
        else:
            above += formula.factors if isinstance(formula, Product) else [formula]
    return above, below


def product(factors: Iterable[Formula], divisors: Iterable[Formula] = ()) -> Formula:
    """With one line at most, and without a factor that is both above and below it."""
    above, below = _parts(factors)
    also_below, also_above = _parts(divisors)
    above += also_above
    below += also_below
    for common in set(above).intersection(below):
        above.remove(common)
        below.remove(common)
    top, bottom = (side[0] if len(side) == 1 else Product(side) for side in (above, below))
    return Ratio(top, bottom) if below else top


def summed(over: Iterable[int], of: Formula) -> Formula:
    over = list(over)
    return Sum(over, of) if over else of


def data(formula: Formula, labels: Sequence[Label]) -> dict[str, Any]:
    def names(nodes: Iterable[int]) -> list[str]:
        return [str(labels[node]) for node in nodes]

    if isinstance(formula, Probability):
        return {"p": names(formula.of), "given": names(formula.given)}
    if isinstance(formula, Sum):
        return {"sum": names(formula.over), "of": data(formula.of, labels)}
    if isinstance(formula, Ratio):
        return {"ratio": [data(side, labels) for side in (formula.top, formula.bottom)]}
    assert isinstance(formula, Product)
    return {"product": [data(factor, labels) for factor in formula.factors]}


class Notation(NamedTuple):
    name: Callable[[Label], str]
    bar: str
    do: str
    sum: str
    ratio: str
    bracketed: str


TEXT = Notation(name=spelled, bar=" | ", do="do({})", sum="sum_{{{}}} {}", ratio="[{}] / [{}]", bracketed="[{}]")
LATEX = Notation(
    name=lambda label: rf"\text{{{latex_text(label)}}}",
    bar=r" \mid ",
    do=r"\mathrm{{do}}({})",
    sum=r"\sum_{{{}}} {}",
    ratio=r"\frac{{{}}}{{{}}}",
    bracketed=r"\left[{}\right]",
)


class Writer:
    """A name that is bound while it already has a meaning gets a prime."""

    def __init__(self, labels: Sequence[Label], notation: Notation) -> None:
        self._labels, self._notation = labels, notation

    def names(self, nodes: Iterable[int], primes: Mapping[int, int] = {}) -> str:
        return ", ".join(self._notation.name(self._labels[node]) + "'" * primes.get(node, 0) for node in nodes)

    def effect(self, x: Sequence[int], y: Sequence[int], given: Sequence[int]) -> str:
        conditions = filter(None, [self._notation.do.format(self.names(x)), self.names(given)])
        return f"P({self.names(y)}{self._notation.bar}{', '.join(conditions)})"

    def written(self, formula: Formula, primes: Mapping[int, int]) -> str:
        """`primes` has each name that has a meaning here, with the number of its primes."""
        notation = self._notation
        if isinstance(formula, Probability):
            sides = (self.names(nodes, primes) for nodes in (formula.of, formula.given) if nodes)
            return f"P({notation.bar.join(sides)})"
        if isinstance(formula, Sum):
            inner = {**primes, **{node: primes.get(node, -1) + 1 for node in formula.over}}
            return notation.sum.format(self.names(formula.over, inner), self.written(formula.of, inner))
        if isinstance(formula, Ratio):
            return notation.ratio.format(self.written(formula.top, primes), self.written(formula.bottom, primes))
        assert isinstance(formula, Product)
        others = [self.written(factor, primes) for factor in formula.factors if not isinstance(factor, Sum)]
        sums = [self.written(factor, primes) for factor in formula.factors if isinstance(factor, Sum)]
        # A sum reaches to the end of its line or bracket, so only the last needs none.
        return " ".join([*others, *map(notation.bracketed.format, sums[:-1]), *sums[-1:]])
