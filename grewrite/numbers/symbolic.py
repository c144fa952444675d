"""`symbolic`: the matrices with a symbol for each parameter."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from grewrite.base import limits
from grewrite.base.errors import missing_extra
from grewrite.base.latex import latex_text
from grewrite.base.text import spelled
from grewrite.graph.marks import ARROW, DASHED
from grewrite.graph.matrix import Matrix
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import Ids
from grewrite.numbers.matrices import SWEEPS, arguments, blocks
from grewrite.numbers.parameters import require_linear
from grewrite.numbers.ratios import Budget, Ratio
from grewrite.numbers.reports import Equations
from grewrite.numbers.system import LinearSystem, Pair
from grewrite.queries import sets

LEGEND = "b_Y_X is the coefficient of X in Y's equation, d_Y a residual variance, and w_A_B a residual covariance"


class SymbolicMatrix(Matrix):
    """Its entries are SymPy expressions."""

    def lines(self) -> Iterator[str]:
        yield self.title
        symmetric = self.rows == self.columns and np.array_equal(self.values, self.values.T)
        for row, name in enumerate(self.rows):
            cells = list(self.cells(row))
            for column in range(row if symmetric else 0, len(cells)):
                yield f"  [{spelled(name)}, {spelled(self.columns[column])}] = {cells[column]}"

    def latex_cells(self, row: int) -> list[str]:
        from sympy import latex

        return [
            latex(entry, symbol_names={s: _latex_name(s.name) for s in entry.free_symbols})
            for entry in self.values[row]
        ]

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"

    def _repr_html_(self) -> None:
        return None


def _latex_subscript(name: str) -> str:
    return rf"\mathrm{{{name}}}" if name.isascii() else rf"\text{{{latex_text(name)}}}"


def _latex_name(symbol: str) -> str:
    letter, *nodes = symbol.split("_")
    greek = {"b": r"\beta", "d": r"\delta", "w": r"\omega"}[letter]
    return greek + "_{" + ",".join(map(_latex_subscript, nodes)) + "}"


def _subscripts(graph: MixedGraph, nodes: Sequence[int]) -> dict[int, str]:
    """Each name's letters and digits, with the node's number if that is not enough."""
    plain = {node: "".join(filter(str.isalnum, str(graph.nodes[node]))) for node in nodes}
    counts = Counter(plain.values())
    names = {node: name if name and counts[name] == 1 else f"{name}v{node + 1}" for node, name in plain.items()}
    return names if len(set(names.values())) == len(names) else {node: f"v{node + 1}" for node in nodes}


def _pairs_within(graph: MixedGraph, letter: int, nodes: Ids) -> list[Pair]:
    ends = graph.edge_table.of(letter).coordinates()
    return np.stack(ends, axis=1)[np.isin(ends, nodes).all(axis=0)].tolist()


def _system_of_symbols(graph: MixedGraph, nodes: Ids) -> LinearSystem:
    """With the parameters of those nodes alone."""
    arrows, dashed = _pairs_within(graph, ARROW, nodes), _pairs_within(graph, DASHED, nodes)
    limits.SYMBOLS.check(len(nodes) + len(arrows) + len(dashed), "the formulas would have")
    try:
        from sympy import QQ, Symbol, ring
    except ImportError:
        raise missing_extra("`symbolic`", "symbolic", "sympy") from None

    name = _subscripts(graph, nodes.tolist())
    coefficients = {(a, b): f"b_{name[b]}_{name[a]}" for a, b in arrows}
    residuals = {(a, a): f"d_{name[a]}" for a in name} | {(a, b): f"w_{name[a]}_{name[b]}" for a, b in dashed}
    names = [*coefficients.values(), *residuals.values()] or ["d"]  # a ring needs a symbol
    polynomials, *generators = ring(list(map(Symbol, names)), QQ)
    budget = Budget(len(names))
    symbols = {text: Ratio(generator, Counter(), budget) for text, generator in zip(names, generators, strict=True)}
    one = Ratio(polynomials.one, Counter(), budget)
    return LinearSystem(graph, coefficients, residuals).mapped(symbols.__getitem__, one)


def symbolic(graph: MixedGraph, query: str, asked: Sequence[Ids], given: Ids | None) -> SymbolicMatrix | Equations:
    nodes, conditioned = arguments(graph, query, asked, given)
    require_linear(graph, "symbolic")
    kept = sets.every_node(graph) if query in SWEEPS else sets.union(nodes, conditioned)
    system = _system_of_symbols(graph, sets.union(kept, sets.searched(graph, "_an", kept)))
    as_expressions = np.frompyfunc(lambda entry: (system.one * entry).expression(), 1, 1)  # an entry may be an int
    named = graph.node_table.named
    matrices = [
        SymbolicMatrix(named(block.rows), named(block.columns), as_expressions(block.values), block.title)
        for block in blocks(system, query, nodes, conditioned)
    ]
    return Equations(*matrices) if len(matrices) > 1 else matrices[0]
