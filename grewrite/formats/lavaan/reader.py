"""lavaan's model syntax, with the constraints that it states and the covariances that `sem()` adds by default."""

import re
from collections.abc import Iterator
from itertools import product

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, Span, code, listed
from grewrite.formats import saved
from grewrite.formats.lavaan.defaults import Defaults, Options, options_for
from grewrite.formats.lavaan.terms import Term, arithmetic, names_in, split, terms_of
from grewrite.formats.registry import Loaded
from grewrite.graph.builder import GraphBuilder
from grewrite.graph.mixed import Edge

_OPERATOR = re.compile(r"=\s*+~|<\s*+~|~\*~|~\s*+~|~|:=|==|<|>|\|")
_BLOCK = re.compile(r"\s*+(level|group|block|class)\s*+:(?!=)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*+([\w.]++)\s*+(?:<-|=)\s*+(['"])""")  # model <- '...'
_COMMENT = r"[#!][^\n]*+"
_COMPUTED = r"(?m)^[ \t]*+[\w.]++\s*+(?:<-|=)\s*+[\w.:]++\s*+\("  # model <- paste(
_ONE_STRING = "write the model as one string, as in `model <- 'y ~ x; z ~ y'`"


def _blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def _models(source: Source) -> Iterator[tuple[str | None, int, str]]:
    """Each one's name, start and text. In R code, they are the strings with a formula that are given a name."""
    text, position = source.text.replace("\u02dc", "~"), 0  # lavaan takes the small tilde, which PDFs give, for one
    if not _ASSIGNMENT.search(text):
        if computed := re.search(_COMPUTED, text):
            raise GrewriteError("cannot tell what this R code makes", source.span(*computed.span()), _ONE_STRING)
        yield None, 0, text
    while match := _ASSIGNMENT.search(text, position):
        if (end := text.find(match[2], match.end())) < 0:
            raise GrewriteError("this quote is never closed", source.span(match.start(2)))
        _require_no_formula(source, position, match.start())
        if "~" in text[match.end() : end]:
            yield match[1], match.end(), text[match.end() : end].replace("\\n", " \n")
        position = end + 1
    _require_no_formula(source, position or len(text), len(text))


def _require_no_formula(source: Source, start: int, end: int) -> None:
    if (at := re.sub(r"#[^\n]*+", lambda match: _blanked(match[0]), source.text[start:end]).find("~")) >= 0:
        raise GrewriteError("this formula stands outside the model's quotes", source.span(start + at), _ONE_STRING)


def _statements(source: Source, offset: int, text: str) -> Iterator[tuple[Span, str]]:
    """A statement goes on in the next line after a `+` or an operator, or before one."""
    text = re.sub(_COMMENT, lambda match: _blanked(match[0]), text)
    masked = re.sub(r'"[^"\n]*+"', lambda match: "_" * len(match[0]), text)  # as in equal("f=~x")
    pieces: list[list[int]] = []
    for line in re.finditer(r"[^\s;][^\n;]*+", masked):
        if block := _BLOCK.match(line[0]):
            raise GrewriteError(
                f"`{block[1]}:` starts a model of several {block[1].lower()}s, and a graph has only one",
                source.span(offset + line.start(), offset + line.end()),
                f"put each {block[1].lower()} in a file of its own",
            )
        before = masked[pieces[-1][1] - 1] if pieces else ""
        if pieces and (before in "+-*~(,=" or re.match(r"[-+*~)]|=~", line[0])):
            pieces[-1][1] = line.start() + len(line[0].rstrip())
        else:
            pieces.append([line.start(), line.start() + len(line[0].rstrip())])
    has_begun = False
    for start, end in pieces:
        is_title = (
            not has_begun
            and not _OPERATOR.search(masked, start, end)
            and not re.search(r"[^\w\s,.:'()-]", text[start:end])
        )
        if not is_title:
            has_begun = True
            yield source.span(offset + start, offset + end), text[start:end]
    if not has_begun:
        raise GrewriteError(f"{code(source.name)} holds no lavaan formula", help="one is written `y ~ x1 + x2`")


class _Reader:
    def __init__(self, options: Options) -> None:
        self.builder, self._defaults = GraphBuilder(), Defaults(options)
        self._weights: dict[str, list[Edge]] = {}  # of each composite
        self._covaried: set[frozenset[str]] = set()
        self._labelled: dict[str, list[Edge]] = {}
        self._names: dict[str, Edge | None] = {}  # one without a label goes by its formula, such as "f=~x"
        self._equations: list[tuple[str, str, str]] = []
        self._intercept_labels: set[str] = set()

    def _other_constraint(self, text: str) -> None:
        self.builder.constraints.others[" ".join(text.split())] = None

    def statement(self, text: str) -> None:
        if not (found := _OPERATOR.search(re.sub(r'"[^"\n]*+"', lambda match: "_" * len(match[0]), text))):
            raise GrewriteError(
                "expected a formula", help="a line that goes on from another needs a `+`; a comment needs `#`"
            )
        operator, left, right = "".join(found[0].split()), text[: found.start()].strip(), text[found.end() :].strip()
        if operator == "==":
            self._equations.append((left, right, text))
        elif operator in ("~*~", "<", ">", "|"):  # scales, inequalities and thresholds
            self._other_constraint(text)
        elif operator != ":=":
            self._formula(left, operator, right, text)

    def _formula(self, left: str, operator: str, right: str, text: str) -> None:
        if re.search(r"\b(efa|rv)\s*+\(", text):
            raise GrewriteError("exploratory factors and random slopes have no fixed graph")
        lefts, terms = [name for part in split(left, "+") for name in names_in(part)], terms_of(right)
        limits.check_edges(len(lefts) * len(terms))
        self.builder.nodes(lefts)
        for name, term in product(lefts, terms):
            if term.is_beyond_us:
                self._other_constraint(text)
            if term.names:
                for other in term.names:
                    self._parameter(name, operator, other, term)
            else:
                self._intercept(name, operator, term, text)
        if operator in ("=~", "<~"):
            self._defaults.factors.update(dict.fromkeys(lefts))
        for name in lefts if operator == "<~" else ():
            self.builder.fix(name, "<->", name, 0)

    def _intercept(self, name: str, operator: str, term: Term, text: str) -> None:
        """Means are left out, which is right as long as they are free."""
        if operator == "~":
            self._defaults.modelled.add(name)
            is_constrained = term.value is not None or not self._intercept_labels.isdisjoint(term.labels)
            if is_constrained and name not in self._defaults.factors:
                self._other_constraint(text)
            self._intercept_labels.update(term.labels)

    def _parameter(self, left: str, operator: str, right: str, term: Term) -> None:
        builder, defaults = self.builder, self._defaults
        edge = {"=~": (left, "->", right), "~~": (left, "<->", right)}.get(operator, (right, "->", left))
        if operator == "=~":
            is_marker = left not in defaults.factors and not term.is_freed and term.value is None
            if is_marker and defaults.options.fixes_first:
                builder.constraints.markers.setdefault(left, edge)
            defaults.loading(left, right)
        elif operator == "~~":
            defaults.modelled.update((left, right))
            self._covaried.add(frozenset((left, right)))
        else:
            defaults.predictors[right] = None
            if operator == "~":
                defaults.responses[left] = None
            else:
                self._weights.setdefault(left, []).append(edge)
        if left != right or operator != "~~":
            builder.edge(*edge, term.value)
        elif term.value:
            builder.variance(left, term.value)
        if term.value is not None:
            builder.fix(*edge, term.value)
        if term.is_freed and builder.constraints.markers.get(left) == edge:
            del builder.constraints.markers[left]
        if term.value != 0 or left == right:
            if not term.labels:
                self._names[f"{left}{operator}{right}"] = builder.stored(*edge)
            elif left == right:
                self._names[f"{left}~~{left}"] = None
            for label in term.labels:
                self._labelled.setdefault(label, []).append(builder.stored(*edge))

    def _tie(self) -> None:
        constraints = self.builder.constraints
        self._names = {f"{name}~~{name}": (name, "<->", name) for name in self.builder.index} | self._names
        for label, edges in self._labelled.items():
            if len(group := [*edges, *filter(None, [self._names.get(label)])]) > 1:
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
        constraints = self.builder.constraints
        for name in self._defaults.without_error():
            if frozenset([name]) not in self._covaried:
                self.builder.fix(name, "<->", name, 0)
        scaled = {end for edge, value in constraints.fixed.items() if value and edge[1] == "->" for end in edge[::2]}
        for composite in self._weights.keys() - scaled - constraints.markers.keys():
            constraints.markers[composite] = self._weights[composite][0]

    def loaded(self, name: str | None) -> Loaded:
        self._tie()
        self._set_scales()
        for factor in self._defaults.factors:
            self.builder.role(factor, "latent")
        added = [pair for pair in self._defaults.pairs() if frozenset(pair) not in self._covaried]
        self.builder.edge_list([(a, "<->", b) for a, b in added])
        if not added:
            return Loaded(self.builder, name)
        pairs = listed((f"{a} ~~ {b}" for a, b in added), 100)
        message = f"added the covariances that lavaan's sem() adds by default: {pairs}"
        advice = f"to leave one out, say `drop {added[0][0]} <-> {added[0][1]}` after loading the file"
        return Loaded(self.builder, name, [GrewriteWarning(message, help=advice)])


def read(source: Source) -> list[Loaded]:
    models = []
    for name, offset, model in _models(source):
        reader = _Reader(options_for(name, source))
        for span, text in _statements(source, offset, model):
            try:
                reader.statement(text)
            except GrewriteError as error:
                raise error.at(span) from None
        models.append(reader.loaded(name))
        for comment in re.compile(rf"(?m)^# {saved.DETAILS}: (.*)").finditer(model):
            try:
                saved.add_packed_details(reader.builder, comment[1])
            except GrewriteError as error:
                raise error.at(source.span(offset + comment.start())) from None
    if not models:
        raise GrewriteError(f"{code(source.name)} holds no lavaan formula", help="one is written `y ~ x1 + x2`")
    return models if len(models) > 1 else [models[0]._replace(name=None)]
