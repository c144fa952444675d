"""A model as lavaan's syntax, such that `sem()` adds nothing to it."""

from collections.abc import Iterator

from grewrite.base.errors import GrewriteError, code
from grewrite.formats import saved
from grewrite.formats.lavaan.defaults import Defaults, Options
from grewrite.formats.lavaan.terms import NAME
from grewrite.graph.constraints import of_unit_variance
from grewrite.graph.mixed import Edge, MixedGraph, edge_text

_R_WORDS = "NA NULL TRUE FALSE NaN Inf if else for in while repeat break next function"
_NATIVE = {"latent", "fixed", "equal"}


def _is_a_name_in_r(text: str) -> bool:
    return NAME.fullmatch(text) is not None and not text.startswith("_") and text not in _R_WORDS.split()


def _require_writable(graph: MixedGraph) -> None:
    for label in graph.nodes:
        if not _is_a_name_in_r(str(label)):
            advice = "its names begin with a letter, and hold letters, digits, `.` and `_`"
            raise GrewriteError(f"lavaan cannot have the name {code(label)}", help=advice)
    for edge in graph.edges():
        if edge[1] not in ("->", "<->"):
            advice = "for a class of graphs, `extend` first"
            raise GrewriteError(f"lavaan has no edge like `{edge_text(edge)}`", help=advice)


class _Writer:
    def __init__(self, graph: MixedGraph) -> None:
        self._graph = graph
        self._fixed = graph.details.fixed
        self._defaults = Defaults(Options())
        self._labels = {edge: f"tie{number}" for number, tie in enumerate(graph.details.equal, 1) for edge in tie}

    def _term(self, edge: Edge, name: object, is_first_loading: bool = False) -> str:
        """lavaan fixes a first loading at 1 unless it is freed. A term takes one modifier, so it may be repeated."""
        value = self._fixed.get(edge)
        modifiers = []
        if value is not None and not (is_first_loading and value == 1):
            modifiers.append(repr(value))
        elif value is None and is_first_loading:
            modifiers.append("NA")
        if edge in self._labels:
            modifiers.append(self._labels[edge])
        return " + ".join(f"{modifier}*{name}" for modifier in modifiers) or str(name)

    def lines(self) -> Iterator[str]:
        """In this order, since the arrows settle what lavaan would add."""
        yield from self._arrows()
        yield from self._covariances()
        yield from self._variances()

    def _arrows(self) -> Iterator[str]:
        defaults = self._defaults
        loadings: dict[object, list[Edge]] = {label: [] for label in self._graph.details.latent}
        regressions: dict[object, list[Edge]] = {}
        for edge in self._edges("->"):
            cause, _, effect = edge
            if cause in loadings:
                loadings[cause].append(edge)
                defaults.loading(str(cause), str(effect))
            else:
                regressions.setdefault(effect, []).append(edge)
                defaults.predictors[str(cause)] = None
                defaults.responses[str(effect)] = None
        for factor, edges in loadings.items():
            defaults.factors[str(factor)] = None
            edges.sort(key=lambda edge: self._fixed.get(edge) != 1)  # the marker first
            terms = [self._term(edge, edge[2], is_first_loading=edge is edges[0]) for edge in edges]
            yield f"{factor} =~ {' + '.join(terms) or 0}"
        for response, edges in regressions.items():
            yield f"{response} ~ {' + '.join(self._term(edge, edge[0]) for edge in edges)}"

    def _edges(self, mark: str) -> list[Edge]:
        return [edge for edge in self._graph.edges() if edge[1] == mark]

    def _covariances(self) -> Iterator[str]:
        dashed = self._edges("<->")
        yield from (f"{edge[0]} ~~ {self._term(edge, edge[2])}" for edge in dashed)
        covaried = {frozenset((str(a), str(b))) for a, _, b in dashed}
        yield from (f"{a} ~~ 0*{b}" for a, b in self._defaults.pairs() if {a, b} not in covaried)

    def _variances(self) -> Iterator[str]:
        graph = self._graph
        joined = {end for a, _, b in graph.edges() for end in (a, b)}
        unit = set(of_unit_variance(graph.details))
        without_error = set(self._defaults.without_error())
        for label in graph.nodes:
            variance = label, "<->", label
            is_constrained = variance in self._fixed or variance in self._labels
            would_be_lost = label not in joined or str(label) in without_error
            if is_constrained or would_be_lost:
                yield f"{label} ~~ {self._term(variance, label)}"
            if label in unit:
                yield f"{label} ~~ 1*{label}"


def write(graph: MixedGraph) -> Iterator[str]:
    _require_writable(graph)
    yield from (line + "\n" for line in _Writer(graph).lines())
    if packed := saved.packed_details(graph, but=_NATIVE):
        yield f"# {saved.DETAILS}: {packed}\n"
