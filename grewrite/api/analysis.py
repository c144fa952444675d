"""A graph's methods that classify, list and explain."""

from typing import Literal, overload

from grewrite.api.rules import transform_named
from grewrite.api.sessions import warn
from grewrite.api.structure import StructureMethods
from grewrite.base.errors import GrewriteError, GrewriteWarning, code
from grewrite.engine.transform import Transform
from grewrite.explain import paths
from grewrite.explain.edges import why_edge
from grewrite.explain.explanation import Explanation
from grewrite.explain.membership import why_node
from grewrite.explain.runs import Trace, trace_of
from grewrite.explain.tuples import why_tuple
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.nodes import Label, Labels, label_list
from grewrite.graph.pairs import Ids
from grewrite.graph.results import Lazy, NodeSet
from grewrite.queries.applying import recipe
from grewrite.queries.causal import front_door
from grewrite.queries.causal.adjustment import Adjustment
from grewrite.queries.causal.effect import Effect
from grewrite.queries.causal.identification import Identification, identify
from grewrite.queries.causal.instruments import Instrument, Instruments, instruments
from grewrite.queries.equivalence.classes import Classification
from grewrite.queries.equivalence.difference import Difference, difference
from grewrite.queries.separation.independences import Independences, independences
from grewrite.queries.separation.paths import Path
from grewrite.queries.separation.paths import paths as all_paths
from grewrite.queries.separation.separators import separators

Which = Literal["total", "direct"]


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

    def separators(self, a: Labels, b: Labels, given: Labels | None = None) -> Lazy[NodeSet]:
        """Each minimal set of observed nodes that, with `given`, separates `a` from `b`; lazily."""
        return separators(self, self._ids(a), self._ids(b), self._ids(given))

    def _ends(self, X: Labels | None, Y: Labels | None) -> tuple[Ids | None, Ids | None]:
        ids = self.node_table.ids
        return None if X is None else ids(X), None if Y is None else ids(Y)

    def paths(
        self,
        X: Label | None = None,
        Y: Label | None = None,
        given: Labels | None = None,
        only: Literal["open", "biasing", "causal"] | None = None,
    ) -> Lazy[Path]:
        """Each path from X to Y as (path, open, causal); shortest first, and lazily."""
        return Lazy(all_paths(self, *self._ends(X, Y), self._ids(given), only))

    @overload
    def adjust(self, X: Labels | None = None, Y: Labels | None = None, *, effect: Which = "total") -> Lazy[NodeSet]: ...
    @overload
    def adjust(
        self, X: Labels | None = None, Y: Labels | None = None, *, given: Labels, effect: Which = "total"
    ) -> bool: ...
    def adjust(
        self, X: Labels | None = None, Y: Labels | None = None, given: Labels | None = None, *, effect: Which = "total"
    ) -> Lazy[NodeSet] | bool:
        """The minimal adjustment sets for the effect of X on Y, lazily; or whether `given` is valid."""
        adjustment = Adjustment(self, "adjust", *self._ends(X, Y), effect)
        return adjustment.minimal_sets() if given is None else adjustment.is_valid(self._ids(given))

    def optimal(self, X: Labels | None = None, Y: Labels | None = None) -> NodeSet | None:
        """The valid adjustment set of least asymptotic variance, or None if no set is valid.

        Where there is no effect to estimate, it is None too, and a warning says so.
        """
        effect = Adjustment(self, "optimal", *self._ends(X, Y))
        found = effect.optimal_set()
        if reason := effect.no_effect:
            warn(GrewriteWarning(reason))
        return found

    @overload
    def instruments(
        self, X: Label | None = None, Y: Label | None = None, *, effect: Which = "total"
    ) -> Instruments: ...
    @overload
    def instruments(
        self, X: Label | None = None, Y: Label | None = None, *, effect: Which = "total", sets: Literal["all"]
    ) -> Lazy[Instrument]: ...
    def instruments(
        self, X: Label | None = None, Y: Label | None = None, *, effect: Which = "total", sets: str = "nearest"
    ) -> Instruments | Lazy[Instrument]:
        """Instruments for the effect of X on Y, each as (node, given): with one minimal set, or lazily with all."""
        if sets not in ("nearest", "all"):
            raise GrewriteError(f"`sets` is `nearest` or `all`, not {code(sets)}")
        asked = Effect(self, "instruments", *self._ends(X, Y), effect)
        found = instruments(asked, every_set=sets == "all")
        return Lazy(found, asked.notes) if sets == "all" else Instruments(found)

    def frontdoor(
        self, X: Labels | None = None, Y: Labels | None = None, given: Labels | None = None
    ) -> NodeSet | bool | None:
        """One minimal front-door set, or None; or whether `given` is one."""
        effect = front_door.effect_for(self, "frontdoor", *self._ends(X, Y))
        if given is not None:
            return front_door.objection(effect, self._ids(given)) is None
        found = front_door.minimal_set(self, effect.x, effect.y)
        return None if found is None else effect.named(found)

    def identify(self, X: Labels | None = None, Y: Labels | None = None, given: Labels | None = None) -> Identification:
        """True, with a `formula`, if P(Y | do(X), given) follows from the observed distribution; or has a `hedge`."""
        return identify(self, *self._ends(X, Y), self._ids(given))

    def why(self, a: Label, mark: str, b: Label) -> Explanation:
        """Why this graph has the edge, with a `proof`; or why it does not."""
        return why_edge(self, a, mark, b)

    def why_dsep(self, a: Labels, b: Labels, given: Labels | None = None) -> Explanation:
        """The verdict of `dsep`, with an open `path` or the `blockers`."""
        return paths.why_separated(self, self._ids(a), self._ids(b), self._ids(given))

    def why_adjust(
        self, X: Labels | None = None, Y: Labels | None = None, given: Labels | None = None, *, effect: Which = "total"
    ) -> Explanation:
        """Whether `given` is valid for adjustment, with the forbidden node or the open `path`."""
        return paths.why_adjust(Adjustment(self, "adjust", *self._ends(X, Y), effect), self._ids(given))

    def trace(self, transform: Transform | str, *sets: Labels, given: Labels | None = None) -> Trace:
        """What each rule of a transform, or of a built-in one by name, adds and drops in each round."""
        return trace_of(self, transform_named(transform), *self._arguments(sets, given))
