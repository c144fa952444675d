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


def _require_writable(graph: MixedGraph) -> None:
    for label in graph.nodes:
        if not NAME.fullmatch(str(label)) or str(label).startswith("_") or label in _R_WORDS.split():
            advice = "its names begin with a letter, and hold letters, digits, `.` and `_`"
            raise GrewriteError(f"lavaan cannot have the name {code(label)}", help=advice)
    for edge in (edge for edge in graph.edges() if edge[1] not in ("->", "<->")):
        raise GrewriteError(
            f"lavaan has no edge like `{edge_text(edge)}`", help="for a class of graphs, `extend` first"
        )


class _Writer:
    def __init__(self, graph: MixedGraph) -> None:
        self._graph, self._fixed, self._defaults = graph, graph.details.fixed, Defaults(Options())
        self._labels = {edge: f"tie{number}" for number, tie in enumerate(graph.details.equal, 1) for edge in tie}

    def _term(self, edge: Edge, name: object, is_first_loading: bool = False) -> str:
        """lavaan fixes a first loading at 1 unless it is freed. A term takes one modifier, so it may be repeated."""
        value, modifiers = self._fixed.get(edge), []
        if value is not None and not (is_first_loading and value == 1):
            modifiers.append(repr(value))
        elif value is None and is_first_loading:
            modifiers.append("NA")
        modifiers += filter(None, [self._labels.get(edge)])
        return " + ".join(f"{modifier}*{name}" for modifier in modifiers) or str(name)

    def lines(self) -> Iterator[str]:
        graph, defaults = self._graph, self._defaults
        loadings: dict[object, list[Edge]] = {label: [] for label in graph.details.latent}
        regressions: dict[object, list[Edge]] = {}
        for edge in (edge for edge in graph.edges() if edge[1] == "->"):
            if edge[0] in loadings:
                loadings[edge[0]].append(edge)
                defaults.loading(str(edge[0]), str(edge[2]))
            else:
                regressions.setdefault(edge[2], []).append(edge)
                defaults.predictors[str(edge[0])] = defaults.responses[str(edge[2])] = None
        for factor, edges in loadings.items():
            defaults.factors[str(factor)] = None
            edges.sort(key=lambda edge: self._fixed.get(edge) != 1)
            yield f"{factor} =~ {' + '.join(self._term(e, e[2], e is edges[0]) for e in edges) or 0}"
        for response, edges in regressions.items():
            yield f"{response} ~ {' + '.join(self._term(edge, edge[0]) for edge in edges)}"
        dashed = [edge for edge in graph.edges() if edge[1] == "<->"]
        yield from (f"{edge[0]} ~~ {self._term(edge, edge[2])}" for edge in dashed)
        covaried = {frozenset(map(str, edge[::2])) for edge in dashed}
        yield from (f"{a} ~~ 0*{b}" for a, b in defaults.pairs() if {a, b} not in covaried)
        yield from self._variances()

    def _variances(self) -> Iterator[str]:
        graph = self._graph
        joined, unit = {end for edge in graph.edges() for end in edge[::2]}, set(of_unit_variance(graph.details))
        alone = set(self._defaults.without_error())
        for label in graph.nodes:
            own = label, "<->", label
            if own in self._fixed or own in self._labels or label not in joined or str(label) in alone:
                yield f"{label} ~~ {self._term(own, label)}"
            if label in unit:
                yield f"{label} ~~ 1*{label}"


def write(graph: MixedGraph) -> Iterator[str]:
    _require_writable(graph)
    yield from (line + "\n" for line in _Writer(graph).lines())
    if packed := saved.packed_details(graph, but=_NATIVE):
        yield f"# {saved.DETAILS}: {packed}\n"
