"""Everything that a script has defined so far."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, code, did_you_mean
from grewrite.engine.transform import Transform
from grewrite.graph.mixed import MixedGraph
from grewrite.graph.pairs import NO_IDS, Ids, as_ids
from grewrite.queries import registry, sets
from grewrite.queries.applying import Recipe, outcome_of, recipe
from grewrite.queries.library import PUBLIC
from grewrite.queries.query import Query
from grewrite.script.models import EMPTY, UNKNOWN, Model
from grewrite.syntax.tree import Invocation, Name, SetExpression


class Unknowable(Exception):
    """Under `--check`, a statement needs the result of a query that was not run."""


class Run(NamedTuple):
    model: MixedGraph
    recipe: Recipe


class Workspace:
    def __init__(self, graph_type: type[MixedGraph]) -> None:
        self.graph_type = graph_type
        self.models: dict[str, Model] = {"main": EMPTY}
        self.current = "main"
        self.sets: dict[str, Sequence[str]] = {}  # by name, since a set outlives the model that it was made on
        self.values: dict[str, Any] = {}  # other named results
        self.transforms: dict[str, Transform] = {}
        self.unplaced: frozenset[str] = frozenset()  # under `--check`, further nodes that an unknown result may have
        self.last: MixedGraph | None = None  # the graph that `why` explains
        self.last_run: Run | None = None  # behind the last set, relation or verdict of a transform

    def copy(self) -> "Workspace":
        twin = copy.copy(self)
        twin.models, twin.sets, twin.values = dict(self.models), dict(self.sets), dict(self.values)
        return twin

    def defines_the_same(self, other: "Workspace") -> bool:
        return self._definitions() == other._definitions()

    def _definitions(self) -> tuple[object, ...]:
        results = list(map(id, self.values.values()))  # some cannot be compared
        return self.models, self.current, self.sets, self.transforms, results

    def switch_to(self, model: str) -> None:
        self.current = model
        self.last = None

    @property
    def graph(self) -> MixedGraph:
        return self._graph_of(self.current)

    def _graph_of(self, name: str) -> MixedGraph:
        if self.models[name] is UNKNOWN:
            raise Unknowable
        return self.models[name].graph(self.graph_type)

    def require_model(self, name: Name) -> None:
        if name.text in self.values or name.text in self.sets:
            raise GrewriteError(f"{code(name.text)} is a result, but not a graph", name.span)
        if name.text not in self.models:
            advice = did_you_mean(name.text, self.models) or f"define it with `model {name.text} {{ ... }}` or `let`"
            raise GrewriteError(f"there is no model {code(name.text)}", name.span, advice)

    def model(self, name: Name) -> MixedGraph:
        self.require_model(name)
        return self._graph_of(name.text)

    def query(self, name: str) -> Query | None:
        return registry.find(name, self.transforms)

    def transform(self, name: Name) -> Transform:
        query = self.query(name.text)
        if query and query.transform:
            return query.transform
        advice = (
            "that query is not a single transform" if query else did_you_mean(name.text, [*self.transforms, *PUBLIC])
        )
        raise GrewriteError(f"there is no transform {code(name.text)}", name.span, advice)

    def behind(self, name: Name, variant: str = "") -> list[Transform]:
        """The transforms that a query runs."""
        query = self.query(name.text)
        return (query.transforms(variant) if query else []) or [self.transform(name)]

    def require_knowable(self, names: Iterable[Name]) -> None:
        """An unknown result has no node that no model has, which is as far as its names can be checked."""
        if self.models[self.current] is not UNKNOWN:
            return
        known = {*self.sets, *self.models, *self.unplaced, "all"}
        for model in self.models:
            known.update(self.node_names(model))
        if name := next((name for name in names if name.text not in known), None):
            raise GrewriteError(f"there is no node or set {code(name.text)}", name.span, did_you_mean(name.text, known))
        raise Unknowable

    def node_names(self, model: str) -> Iterable[str]:
        """Of a model that may be unfinished."""
        return self.models[model].graph(self.graph_type, finished=False).node_table.by_name

    def set_unknown(self, name: str) -> None:
        if name in self.models:
            self.unplaced = self.unplaced.union(self.node_names(name))
        self.models[name] = UNKNOWN

    def is_result(self, name: str) -> bool:
        return name in self.models or name in self.values

    def is_set(self, name: str) -> bool:
        return name in self.sets or name in self.graph.node_table.by_name

    def forget(self, name: str) -> None:
        self.sets.pop(name, None)
        self.values.pop(name, None)
        if name != self.current:
            self.models.pop(name, None)

    def nodes(self, expression: SetExpression, excluded: Ids = NO_IDS) -> Ids:
        graph = self.graph
        index = graph.node_table.by_name

        def lookup(name: Name) -> Ids:
            if name.text in self.sets and name.text in index:
                raise set_named_like_a_node(name)
            if name.text in index:
                return as_ids([index[name.text]])
            if name.text not in self.sets:
                raise self._unknown(name, graph)
            try:
                return as_ids(list(map(index.__getitem__, self.sets[name.text])))
            except KeyError as absent:
                message = f"the set {code(name.text)} holds {code(absent.args[0])}, which is not a node of this model"
                raise GrewriteError(message, name.span) from None

        return sets.evaluate(expression, graph, lookup, excluded, self._invoked)

    def _invoked(self, call: Invocation) -> Ids:
        graph = self.graph
        transform = self.transform(call.name)
        if transform.linked.form != "nodes" or transform.linked.makes_nodes:
            raise GrewriteError(
                f"{code(transform.name)} does not return nodes of the model, so it is no set", call.span
            )
        asked = list(map(self.nodes, call.arguments))
        if len(transform.definition.parameters) == 1 and asked:
            asked = [sets.union(*asked)]
        try:
            made, conditioned = recipe(graph, transform, asked, self.nodes(call.given) if call.given else None)
            self.last_run = Run(graph, made)
            return graph.node_table.ids(outcome_of(graph, made, conditioned))
        except GrewriteError as error:
            raise error.at(call.span) from None

    def _unknown(self, name: Name, graph: MixedGraph) -> Exception:
        if self.models.get(name.text) is UNKNOWN:
            return Unknowable()
        advice = did_you_mean(name.text, [*self.sets, *graph.nodes])
        if name.text in self.models:
            advice = f"that is a model: say `use {name.text}` first"
        elif name.text in self.values:
            advice = "that is a named result, but not a single set"
        elif not graph.nodes:
            advice = "the model is empty: write a formula such as `Y ~ X`, or `load` a file"
        elif longer := [text for text in graph.node_table.by_name if text.startswith(name.text + "-")]:
            advice = f'a name with a hyphen needs quotes: "{longer[0]}"'
        return GrewriteError(f"there is no node or set {code(name.text)}", name.span, advice)


def set_named_like_a_node(name: Name) -> GrewriteError:
    return GrewriteError(f"{code(name.text)} would be both a set and a node", name.span, "give the set another name")
