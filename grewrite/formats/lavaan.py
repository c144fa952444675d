"""lavaan's model syntax, with the covariances that `sem()` adds by default."""

import re
from collections.abc import Iterator
from itertools import combinations

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, Span, code, listed
from grewrite.formats.table import Loaded
from grewrite.graph.builder import GraphBuilder

_OPERATOR = re.compile(r"=\s*+~|<\s*+~|~\*~|~\s*+~|~|:=|==|<|>|\|")
_BLOCK = re.compile(r"\s*+(level|group|block|class)\s*+:(?!=)", re.IGNORECASE)
_NAME = re.compile(r"(?:[^\W\d]|\.(?!\d))[\w.]*+")
_NUMBER = re.compile(r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?")
_NO_EDGES = ("~*~", ":=", "==", "<", ">", "|")  # scales, definitions, constraints and thresholds


def _blanked(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def _statements(source: Source) -> Iterator[tuple[Span, str]]:
    """A line without an operator goes on from the one before."""
    text = re.sub(r"[#!][^\n]*+", _blanked, source.text)
    if wrapped := re.match(r"""(?s)(\s*+[\w.]++\s*+(?:<-|=)\s*+(['"]))(.*?)\2""", text):  # model <- '...'
        text = re.sub(r"[^\n]", " ", wrapped[1]) + wrapped[3]
    text = re.sub(r'"[^"\n]*+"', lambda match: "_" * len(match[0]), text)  # as in equal("f=~x")
    start = end = -1
    for line in re.finditer(r"[^\s;][^\n;]*+", text):
        if block := _BLOCK.match(line[0]):
            raise GrewriteError(
                f"`{block[1]}:` starts a model of several {block[1].lower()}s, and a graph has only one",
                source.span(*line.span()),
                f"put each {block[1].lower()} in a file of its own",
            )
        if _OPERATOR.search(line[0]):
            if start >= 0:
                yield source.span(start, end), text[start:end]
            start = line.start()
        end = line.end()
    if start < 0:
        raise GrewriteError(f"{code(source.name)} holds no lavaan formula", help="one is written `y ~ x1 + x2`")
    yield source.span(start, end), text[start:end]


def _split(text: str, separators: str) -> list[str]:
    """At separators outside brackets and exponents."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(rf"(?<![\w.])\d[\d.]*+[eE]\+\d|[(){separators}]", text):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if not depth and mark[0] in separators:
            parts.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*parts, text[start:].strip()]


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(":")]
    if not all(map(_NAME.fullmatch, names)):
        raise GrewriteError(f"expected a variable, found {code(text) if text else 'nothing'}")
    return names


def _fixed_value(modifiers: list[str]) -> float | None:
    """A number that holds in every group. Labels and starting values leave the parameter free."""
    for modifier in modifiers:
        values = re.sub(r"\A(?:c|fixed)?\((.*)\)\Z", r"\1", "".join(modifier.split())).split(",")
        if all(map(_NUMBER.fullmatch, values)) and len(set(map(float, values))) == 1:
            return float(values[0])
    return None


class _Reader:
    def __init__(self) -> None:
        self.builder = GraphBuilder()
        self._used: dict[str, dict[str, None]] = {use: {} for use in ("factor", "indicator", "response", "predictor")}
        self._covaried: set[frozenset[str]] = set()
        self._modelled: set[str] = set()  # a covariate with a stated mean or (co)variance stops being exogenous

    def statement(self, text: str) -> None:
        found = _OPERATOR.search(text)
        assert found
        operator = "".join(found[0].split())
        if operator in _NO_EDGES:
            return
        if re.search(r"\b(efa|rv)\s*+\(", text):
            raise GrewriteError("exploratory factors and random slopes have no fixed graph")
        lefts = [name for part in _split(text[: found.start()], "+") for name in _names(part)]
        terms = _split(text[found.end() :], "+")
        limits.check_edges(len(lefts) * len(terms))
        self.builder.nodes(lefts)
        for term in terms:
            *modifiers, variable = _split(term, "*")
            variable = _split(variable, "?")[-1]  # start?x
            if variable in ("1", "0") or operator == "~~":
                self._modelled.update([*lefts, variable])
            if variable not in ("1", "0"):
                for left, right in ((left, right) for left in lefts for right in _names(variable)):
                    self._parameter(left, operator, right, _fixed_value(modifiers))
        if operator in ("=~", "<~"):
            self._used["factor"].update(dict.fromkeys(lefts))

    def _parameter(self, left: str, operator: str, right: str, value: float | None) -> None:
        if operator == "=~":
            self.builder.edge(left, "->", right, value)
            self._used["indicator"][right] = None
        elif operator != "~~":
            self.builder.edge(right, "->", left, value)
            self._used["response"][left] = self._used["predictor"][right] = None
        elif left != right:
            self.builder.edge(left, "<->", right, value)
            self._covaried.add(frozenset((left, right)))
        elif value is not None:
            self.builder.variance(left, value)

    def add_defaults(self) -> list[str]:
        """Among exogenous factors, among exogenous covariates, and among purely dependent variables."""
        factors, indicators, responses, predictors = self._used.values()
        for factor in factors:
            self.builder.role(factor, "latent")
        not_exogenous = {*factors, *indicators, *responses, *self._modelled}
        groups = (
            [name for name in factors if name not in indicators and name not in responses],
            [name for name in predictors if name not in not_exogenous],
            [name for name in responses if name not in indicators and name not in predictors],
        )
        limits.check_edges(sum(len(group) ** 2 // 2 for group in groups))
        added = [pair for group in groups for pair in combinations(group, 2) if frozenset(pair) not in self._covaried]
        self.builder.edge_list([(a, "<->", b) for a, b in added])
        return [f"{a} ~~ {b}" for a, b in added]


def read(source: Source) -> list[Loaded]:
    reader = _Reader()
    for span, text in _statements(source):
        try:
            reader.statement(text)
        except GrewriteError as error:
            raise error.at(span) from None
    notes = []
    if added := reader.add_defaults():
        message = f"added the covariances that lavaan's sem() adds by default: {listed(added, 100)}"
        notes.append(GrewriteWarning(message, help=f"to leave one out, write `{added[0].replace('~~ ', '~~ 0*')}`"))
    return [Loaded(reader.builder, None, notes)]
