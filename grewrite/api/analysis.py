"""A graph's methods that classify, list and explain."""

from collections.abc import Iterator
from typing import Literal, overload

from grewrite.api.rules import transform_named
from grewrite.api.sessions import warn
from grewrite.api.structure import StructureMethods
from grewrite.base.errors import GrewriteError, GrewriteWarning
from grewrite.engine.transform import Transform
from grewrite.explain import paths
from grewrite.explain.edges import why_edge
from grewrite.explain.explanation import Explanation
from grewrite.explain.runs import Trace, trace_of
from grewrite.explain.tuples import why_node, why_tuple
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label, Labels, label_list
from grewrite.graph.results import NodeSet
from grewrite.queries.applying import recipe
from grewrite.queries.causal.adjustment import Effect, Instrument
from grewrite.queries.equivalence.classes import Classification
from grewrite.queries.equivalence.difference import Difference, difference
from grewrite.queries.separation.independences import Independences, independences
from grewrite.queries.separation.separators import separators


class AnalysisMethods(StructureMethods):
    """X and Y default to the model's exposure and outcome."""

    def why_in(
        self, member: Label | tuple[Label, ...], transform: Transform, *sets: Labels, given: Labels | None = None
    ) -> Explanation:
        """Why a node is in the set that a transform returns, or a tuple in its relation; or why it is not."""
        made = recipe(self, transform, *self._arguments(sets, given))[0]
        if transform.linked.form == "graph":
            raise GrewriteError("this transform returns a graph", help="ask its result, with `why(a, mark, b)`")
        if transform.linked.form == "relation":
            return why_tuple(self, made, transform.name, label_list(member))
        return why_node(self, made, member)  # type: ignore[arg-type]

    def classify(self) -> Classification:
        """The model classes that the graph is in, with an offending V or edge for each of the others."""
        return Classification(self)

    def equivalent(self, other: MixedGraph) -> bool:
        """Whether the two imply the same independencies among their observed nodes."""
        return self.difference(other) is None

    def difference(self, other: MixedGraph) -> Difference | None:
        """The witness that two graphs are not equivalent: a `statement` that only one of them implies."""
        if not isinstance(other, MixedGraph):
            raise GrewriteError(f"a graph can be compared with a graph, not with {type(other).__name__}")
        return difference(self, other)

    def independences(self, which: Literal["pairs", "basis", "local"] = "pairs") -> Independences:
        """A sequence of (a, b, given): by default, a minimal separator for each separable observed pair."""
        return independences(self, which)

    def separators(self, a: Labels, b: Labels, given: Labels | None = None) -> Iterator[NodeSet]:
        """Each minimal set of observed nodes that, with `given`, separates `a` from `b`; lazily."""
        return separators(self, self._ids(a), self._ids(b), self._ids(given))

    def _effect(self, query: str, X: Labels | None, Y: Labels | None) -> Effect:
        return Effect(self, query, *(None if nodes is None else self._ids(nodes) for nodes in (X, Y)))

    @overload
    def adjust(self, X: Labels | None = None, Y: Labels | None = None) -> Iterator[NodeSet]: ...
    @overload
    def adjust(self, X: Labels | None = None, Y: Labels | None = None, *, given: Labels) -> bool: ...
    def adjust(
        self, X: Labels | None = None, Y: Labels | None = None, given: Labels | None = None
    ) -> Iterator[NodeSet] | bool:
        """The minimal adjustment sets for the total effect of X on Y, lazily; or whether `given` is valid."""
        effect = self._effect("adjust", X, Y)
        return effect.minimal_sets() if given is None else effect.is_valid(self._ids(given))

    def optimal(self, X: Labels | None = None, Y: Labels | None = None) -> NodeSet | None:
        """The valid adjustment set of least asymptotic variance, or None if no set is valid.

        Where there is no effect to estimate, it is None too, and a warning says so.
        """
        effect = self._effect("optimal", X, Y)
        if reason := effect.no_effect:
            warn(GrewriteWarning(reason))
        return effect.optimal_set()

    def instruments(self, X: Label | None = None, Y: Label | None = None) -> list[Instrument]:
        """Instruments for the total effect of X on Y, each as (node, given)."""
        return self._effect("instruments", X, Y).instruments()

    def why(self, a: Label, mark: str, b: Label) -> Explanation:
        """Why this graph has the edge, with a `proof`; or why it does not."""
        return why_edge(self, a, mark, b)

    def why_dsep(self, a: Labels, b: Labels, given: Labels | None = None) -> Explanation:
        """The verdict of `dsep`, with an open `path` or the `blockers`."""
        return paths.why_separated(self, self._ids(a), self._ids(b), self._ids(given))

    def why_adjust(self, X: Labels | None = None, Y: Labels | None = None, given: Labels | None = None) -> Explanation:
        """Whether `given` is valid for adjustment, with the forbidden node or the open `path`."""
        return paths.why_adjust(self._effect("adjust", X, Y), self._ids(given))

    def trace(self, transform: Transform | str, *sets: Labels, given: Labels | None = None) -> Trace:
        """What each rule of a transform, or of a built-in one by name, adds and drops in each round."""
        return trace_of(self, transform_named(transform), *self._arguments(sets, given))
