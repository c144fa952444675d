"""lavaan's model syntax, with the constraints that it states and the covariances that `sem()` adds by default."""

import re
from itertools import product

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, listed
from grewrite.formats import saved
from grewrite.formats.lavaan.defaults import Defaults, Options, options_for
from grewrite.formats.lavaan.statements import Model, models_in, no_formula_error, sides_of, statements_in
from grewrite.formats.lavaan.terms import Term, arithmetic, names_in, split, terms_of
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.mixed import Edge


class _Reader:
    def __init__(self, options: Options) -> None:
        self._builder = GraphBuilder()
        self._defaults = Defaults(options)
        self._weights: dict[str, list[Edge]] = {}  # of each composite
        self._covaried: set[frozenset[str]] = set()
        self._labelled: dict[str, list[Edge]] = {}
        self._by_formula: dict[str, Edge | None] = {}  # a parameter without a label has a name such as "f=~x"
        self._equations: list[tuple[str, str, str]] = []
        self._intercept_labels: set[str] = set()

    def _other_constraint(self, text: str) -> None:
        self._builder.constraints.others[" ".join(text.split())] = None

    def statement(self, text: str) -> None:
        left, operator, right = sides_of(text)
        if operator == "==":
            self._equations.append((left, right, text))
        elif operator in ("~*~", "<", ">", "|"):  # scales, inequalities and thresholds
            self._other_constraint(text)
        elif operator != ":=":
            self._formula(left, operator, right, text)

    def _formula(self, left: str, operator: str, right: str, text: str) -> None:
        if re.search(r"\b(efa|rv)\s*+\(", text):
            raise GrewriteError("exploratory factors and random slopes have no fixed graph")
        lefts = [name for part in split(left, "+") for name in names_in(part)]
        terms = terms_of(right)
        limits.check_edges(len(lefts) * len(terms))
        self._builder.nodes(lefts)
        for name, term in product(lefts, terms):
            if term.is_unsupported:
                self._other_constraint(text)
            for other in term.names:
                self._parameter(name, operator, other, term)
            if not term.names and operator == "~":
                self._intercept(name, term, text)
        if operator in ("=~", "<~"):
            self._defaults.factors.update(dict.fromkeys(lefts))
        if operator == "<~":  # a composite has no error
            for name in lefts:
                self._builder.fix(name, "<->", name, 0)

    def _intercept(self, name: str, term: Term, text: str) -> None:
        """Means are left out, which is right as long as they are free."""
        self._defaults.modelled.add(name)
        is_constrained = term.value is not None or not self._intercept_labels.isdisjoint(term.labels)
        if is_constrained and name not in self._defaults.factors:
            self._other_constraint(text)
        self._intercept_labels.update(term.labels)

    def _parameter(self, left: str, operator: str, right: str, term: Term) -> None:
        builder = self._builder
        edge = self._noted_edge(left, operator, right, term)
        is_variance = operator == "~~" and left == right
        if not is_variance:
            builder.edge(*edge, term.value)
        elif term.value:
            builder.variance(left, term.value)
        if term.value is not None:
            builder.fix(*edge, term.value)
        if term.is_freed and builder.constraints.markers.get(left) == edge:
            del builder.constraints.markers[left]
        if term.value == 0 and not is_variance:  # there is no such edge
            return
        for label in term.labels:
            self._labelled.setdefault(label, []).append(builder.stored(*edge))
        if not term.labels:
            self._by_formula[f"{left}{operator}{right}"] = builder.stored(*edge)
        elif is_variance:
            self._by_formula[f"{left}~~{left}"] = None

    def _noted_edge(self, left: str, operator: str, right: str, term: Term) -> Edge:
        """The edge that a formula states, with a note of what it means for lavaan's defaults."""
        defaults = self._defaults
        if operator == "~~":
            defaults.modelled.update((left, right))
            self._covaried.add(frozenset((left, right)))
            return left, "<->", right
        if operator == "=~":
            is_marker = left not in defaults.factors and not term.is_freed and term.value is None
            if is_marker and defaults.options.fixes_first:
                self._builder.constraints.markers.setdefault(left, (left, "->", right))
            defaults.loading(left, right)
            return left, "->", right
        defaults.predictors[right] = None
        if operator == "~":
            defaults.responses[left] = None
        else:
            self._weights.setdefault(left, []).append((right, "->", left))
        return right, "->", left

    def _tie(self) -> None:
        constraints = self._builder.constraints
        variances = {f"{name}~~{name}": (name, "<->", name) for name in self._builder.index}
        by_formula = variances | self._by_formula
        for label, edges in self._labelled.items():
            named = by_formula.get(label)  # as by equal("f=~x")
            group = [*edges, named] if named else edges
            if len(group) > 1:
                constraints.tie(group)
        for left, right, text in self._equations:
            left, right = (left, right) if left in self._labelled else (right, left)
            if left in self._labelled and right in self._labelled:
                constraints.tie([*self._labelled[left], *self._labelled[right]])
            elif left in self._labelled and (value := arithmetic(right)):
                for edge in self._labelled[left]:
                    constraints.fix(edge, value)
            else:
                self._other_constraint(text)

    def _set_scales(self) -> None:
        constraints = self._builder.constraints
        for name in self._defaults.without_error():
            if frozenset([name]) not in self._covaried:
                self._builder.fix(name, "<->", name, 0)
        scaled = {end for edge, value in constraints.fixed.items() if value and edge[1] == "->" for end in edge[::2]}
        for composite in self._weights.keys() - scaled - constraints.markers.keys():
            constraints.markers[composite] = self._weights[composite][0]

    def loaded(self, name: str | None) -> Loaded:
        self._tie()
        self._set_scales()
        for factor in self._defaults.factors:
            self._builder.role(factor, "latent")
        added = [pair for pair in self._defaults.pairs() if frozenset(pair) not in self._covaried]
        self._builder.edge_list([(a, "<->", b) for a, b in added])
        if not added:
            return Loaded(self._builder, name)
        pairs = listed((f"{a} ~~ {b}" for a, b in added), 100)
        message = f"added the covariances that lavaan's sem() adds by default: {pairs}"
        advice = f"to leave one out, say `drop {' <-> '.join(added[0])}` after loading the file"
        return Loaded(self._builder, name, [GrewriteWarning(message, help=advice)])


def _read_model(source: Source, model: Model) -> Loaded:
    reader = _Reader(options_for(model.name, source))
    for span, text in statements_in(source, model):
        try:
            reader.statement(text)
        except GrewriteError as error:
            raise error.at(span) from None
    loaded = reader.loaded(model.name)
    for comment in re.finditer(rf"(?m)^# {saved.DETAILS}: (.*)", model.text):
        try:
            saved.add_packed_details(loaded.builder, comment[1])
        except GrewriteError as error:
            raise error.at(source.span(model.start + comment.start())) from None
    return loaded


def read(source: Source) -> list[Loaded]:
    models = [_read_model(source, model) for model in models_in(source)]
    if not models:
        raise no_formula_error(source)
    return models if len(models) > 1 else [models[0]._replace(name=None)]
