"""Scripts to syntax trees: one method for each production of grammar/script.lark."""

from collections.abc import Sequence
from itertools import product
from typing import Any, TypeVar

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, Span
from grewrite.base.text import unquoted
from grewrite.syntax import formulae, ggdag, tree
from grewrite.syntax.formulae import Number, Term
from grewrite.syntax.machine import Token
from grewrite.syntax.plain import plain_declaration
from grewrite.syntax.scanner import Scanner
from grewrite.syntax.tree import Atom, Call, Declaration, Name, SetExpression, Union, as_call, path_text

_Part = TypeVar("_Part")


def parse(source: Source) -> list[tree.Statement]:
    return Scanner(source, _Builder(source)).parse()


def _one(parts: Sequence[object], wanted: type[_Part]) -> _Part | None:
    return next((part for part in parts if type(part) is wanted), None)


class _Given(Union):
    """The sets after a bar."""


def _call(span: Span, name: Name, parts: Sequence[Any]) -> Call:
    sets = _one(parts, Union)
    options = [part for part in parts if type(part) is tuple]
    return Call(name, span, sets.items if sets else (), _one(parts, _Given), options)


class _Builder:
    def __init__(self, source: Source) -> None:
        self._source = source

    def _listed(self, span: Span, *parts: Any) -> list[Any]:
        return list(parts)

    def _text(self, span: Span, token: Token) -> str:
        return token.text

    def _word(self, span: Span, token: Token) -> Name:
        return Name(token.text, Span(self._source, token.start, token.end))

    start = conditional = group = rules = parameters = _listed
    formula_operator = sign = times = edge = role_word = set_operator = stage_word = hiding_role = dagitty_word = _text
    option_word = modifier = edge_pattern = _word

    def name(self, span: Span, token: Token) -> Name:
        if token.type != "QUOTED":
            return Name(token.text, span)
        if len(token.text) == 2:
            raise GrewriteError("a name cannot be empty", span)
        return Name(unquoted(token.text), span, quoted=True)

    # Models

    def term(self, span: Span, *parts: Any) -> Term:
        factors = [
            Number(float(part.text), Span(self._source, part.start, part.end)) if type(part) is Token else part
            for part in parts[0::2]
        ]
        return Term(factors, parts[1::2], span)

    def sum(self, span: Span, *parts: str | Term) -> list[Term]:
        terms, negative = [], False
        for part in parts:
            if isinstance(part, Term):
                terms.append(part._replace(negative=True) if negative else part)
            negative = isinstance(part, str) and negative != (part == "-")
        return terms

    def formula(self, span: Span, left: list[Term], operator: str, right: list[Term]) -> Declaration:
        return formulae.declaration(span, left, operator, right, from_r=False)

    def r_formula(self, span: Span, left: list[Term], right: list[Term]) -> Declaration:
        return formulae.declaration(span, left, "~", right, from_r=True)

    def r_option(self, span: Span, name: Name, _: Name) -> Declaration:
        if name.text != "order":
            raise GrewriteError("`DAG(...)` takes formulae, and `order=`", span)
        return Declaration(span)

    def r_call(self, span: Span, *parts: Declaration) -> Declaration:
        return Declaration(
            span,
            [node for part in parts for node in part.nodes],
            [edge for part in parts for edge in part.edges],
            [coefficient for part in parts for coefficient in part.coefficients],
        )

    def dagify_formula(self, span: Span, left: list[Term], operator: str, right: list[Term]) -> Declaration:
        if operator == "=~":
            raise GrewriteError("`dagify` takes `~` and `~~`", span)
        return formulae.declaration(span, left, operator, right, from_r=operator == "~")

    def r_argument(self, span: Span, name: Name, value: Any) -> ggdag.Argument:
        return ggdag.Argument(name, value)

    def r_number(self, span: Span, sign: str, number: Name) -> Name:
        return Name(sign + number.text, span)

    def r_vector(self, span: Span, function: Name, *items: Any) -> list[Any]:
        if function.text not in ("c", "list"):
            raise GrewriteError(
                "only R can run this function", function.span, "write its value, or leave the argument out"
            )
        return list(items)

    def dagify(self, span: Span, *parts: Declaration | ggdag.Argument) -> Declaration:
        return ggdag.declaration(span, parts)

    def arrows(self, span: Span, *parts: Any) -> Declaration:
        groups = [[name.text for name in group] for group in parts[0::2]]
        edges: list[tree.NamedEdge] = []
        for before, mark, after in zip(groups, parts[1::2], groups[1:], strict=False):
            limits.check_edges(len(before) * len(after), span)
            edges += product(before, [mark], after)
        return Declaration(span, [name for group in groups for name in group], edges)

    def dagitty(self, span: Span, word: str, braces: Token) -> Declaration:
        from grewrite.syntax.dagitty import parse_dagitty

        graph = parse_dagitty(Span(self._source, braces.start, braces.end))
        return graph if graph.kind or word == "dag" else graph._replace(kind=word)

    def plain(self, span: Span, _: Token) -> Declaration:
        return plain_declaration(span)

    def role(self, span: Span, role: str, nodes: Union) -> tree.Role:
        return tree.Role(role, nodes, span)

    def drop(self, span: Span, *parts: Any) -> tree.Drop:
        return tree.Drop(parts[-1], _one(parts, str), span)

    def fixed(self, span: Span, stated: Declaration | Name) -> Declaration:
        if isinstance(stated, Name):
            return Declaration(span, constraint=stated.text)
        if stated.edges or not (stated.coefficients or stated.variances):
            raise GrewriteError(
                "`fixed` needs a number for each term", span, "as in `fixed Y ~ 0.5*X` or `fixed F ~~ 1*F`"
            )
        fixed = [*stated.coefficients, *(((name, "<->", name), value) for name, value in stated.variances)]
        return Declaration(span, stated.nodes, roles=stated.roles, fixed=fixed)

    def equal(self, span: Span, *parts: Declaration) -> Declaration:
        edges = [edge for part in parts for edge in part.edges]
        if len(set(edges)) < 2:
            raise GrewriteError(
                "`equal` ties two edges or more", span, "as in `equal F -> a, G -> b`; a variance is `a <-> a`"
            )
        return Declaration(span, equal=edges)

    def number(self, span: Span, *parts: Any) -> float:
        return float(parts[-1].text) * (-1 if parts[0] == "-" else 1)

    def position(self, span: Span, name: Name, x: float, y: float) -> Declaration:
        return Declaration(span, positions=[(name.text, x, y)])

    def kind(self, span: Span, name: Name, *parts: Any) -> Declaration:
        given = [each.text for each in _one(parts, list) or ()]
        return Declaration(span, kind=name.text + (_one(parts, str) or ""), given=given)

    def made_from(self, span: Span, name: Name) -> str:
        return f" from {name.text}"

    def details(self, span: Span, packed: Name) -> Declaration:
        return Declaration(span, details=packed.text)

    def fact(self, span: Span, name: Name, *nodes: Name) -> Declaration:
        labels = [node.text for node in nodes]
        return Declaration(span, labels, facts=[(name.text, labels)])

    def model(self, span: Span, name: Name, *body: Declaration | tree.Role | tree.Drop | tree.Load) -> tree.Model:
        return tree.Model(name, body, span)

    def use(self, span: Span, name: Name, kind: Name | None = None) -> tree.Use:
        return tree.Use(name, kind, span)

    def load(self, span: Span, path: Name, format: Name | None = None) -> tree.Load:
        return tree.Load(_path(path), format, span)

    # Sets

    def sets(self, span: Span, *items: SetExpression) -> Union:
        return Union(items, span)

    def set(self, span: Span, first: SetExpression, *rest: Any) -> tree.Combination:
        return tree.Combination(first, list(zip(rest[0::2], rest[1::2], strict=True)), span)

    def union(self, span: Span, sets: Union | None = None) -> Union:
        return Union(sets.items if sets else (), span)

    def relatives(self, span: Span, function: Token, sets: Union) -> tree.Relatives:
        return tree.Relatives(function.text, sets, span)

    def invocation(self, span: Span, name: Token, *parts: Union) -> tree.Invocation:
        sets = _one(parts, Union)
        return tree.Invocation(self._word(span, name), sets.items if sets else (), _one(parts, _Given), span)

    # Queries

    def let(self, span: Span, name: Name, value: tree.Value) -> tree.Let:
        return tree.Let(name, value, span)

    def output(
        self, span: Span, value: tree.Value, path: Name | None = None, format: Name | None = None
    ) -> tree.Output:
        return tree.Output(as_call(value), path and _path(path), format, span)

    def negation(self, span: Span) -> bool:
        return True

    def assertion(self, span: Span, *parts: Any) -> tree.Assertion:
        negated = parts[0] is True
        return tree.Assertion(negated, parts[negated], parts[-1] if len(parts) > 1 + negated else None, span)

    def edge_assertion(self, span: Span, *parts: Any) -> tree.EdgeAssertion:
        return tree.EdgeAssertion(parts[0] is True, parts[-1], span)

    def literal(self, span: Span, *parts: Declaration) -> tree.Literal:
        return tree.Literal(parts, span)

    def given(self, span: Span, sets: Union) -> _Given:
        return _Given(*sets)

    def option(self, span: Span, word: Name, value: Any) -> tuple[Name, Name]:
        return word, self._word(span, value) if type(value) is Token else value

    def call(self, span: Span, name: Token, *parts: Any) -> Call:
        return _call(span, self._word(span, name), parts)

    def chain(self, span: Span, variant: Token, *parts: Any) -> Call:
        call = _call(span, Name("chain", Span(self._source, span.start, variant.end)), parts)
        return call._replace(arguments=[self._word(span, variant), *call.arguments])

    def independence(self, span: Span, left: Union, right: Union, given: Union | None = None) -> Call:
        return Call(Name("dsep", span), span, [left, right], given)

    def modified(self, span: Span, modifier: Name, *parts: Any) -> Call:
        if not parts or type(parts[0]) is tuple:
            return Call(modifier, span, options=parts)
        subject = as_call(parts[0])
        own = [option for option in subject.options if option[0].text == "as"]
        others = [option for option in subject.options if option[0].text != "as"]
        return Call(modifier, span, options=own, subject=subject._replace(options=others))

    def why(self, span: Span, *parts: Any) -> Call:
        name = Name("why", Span(self._source, span.start, span.start + 3))
        if len(parts) == 3:
            return Call(name, span, edge=(parts[0], parts[1], parts[2]))
        return Call(name, span, subject=as_call(parts[0]))

    def verify(self, span: Span, *parts: Any) -> Call:
        names = [part for part in parts if type(part) is Name]
        return Call(Name("verify", span), span, names, options=parts[len(names) :])

    # Rules

    def transform(self, span: Span, name: Name, *parts: Any) -> tree.Definition:
        parameters, given, *_ = [part for part in parts if type(part) is list] + [[]]
        description = " ".join(unquoted(part.text) for part in parts if type(part) is Token)
        steps = [part for part in parts if type(part) not in (list, Token)]
        parameters = [_required(parameter, parameters) for parameter in parameters]
        return tree.Definition(name, parameters, given, description, steps, span)

    def parameter(self, span: Span, name: Name, default: SetExpression | None = None) -> tree.Parameter:
        return tree.Parameter(name, default)

    def accepts(self, span: Span, *parts: Name | dict[str, Any]) -> tree.Accepts:
        terms = {key: value for part in parts if isinstance(part, dict) for key, value in part.items()}
        return tree.Accepts([part for part in parts if isinstance(part, Name)], span, **terms)

    def causal(self, span: Span) -> dict[str, Any]:
        return {"causal": True}

    def through(self, span: Span, name: Name) -> dict[str, Any]:
        return {"through": name}

    def condition(self, span: Span, *sides: SetExpression) -> dict[str, Any]:
        return {"condition": sides}

    def without(self, span: Span, role: str) -> dict[str, Any]:
        return {"without": role}

    def assignment(self, span: Span, name: Name, value: Union) -> tree.Assignment:
        return tree.Assignment(name, value, span)

    def stage(self, span: Span, word: str, *parts: Any) -> tree.Stage:
        return tree.Stage(word == "once", _one(parts, Name), parts[-1], span)

    def application(self, span: Span, name: Name, *parts: Union) -> tree.Application:
        return tree.Application(name, [item for part in parts for item in part.items], span)

    def graph_return(self, span: Span, *parts: Any) -> tree.Return:
        return tree.Return([part for part in parts if type(part) is Name], _one(parts, Union), _one(parts, list), span)

    def nodes_return(self, span: Span, nodes: Union) -> tree.Return:
        return tree.Return((), nodes, None, span, "nodes")

    def relation_return(self, span: Span, name: Name) -> tree.Return:
        return tree.Return((), None, None, span, "relation", name)

    def verdict_return(self, span: Span, nodes: SetExpression, other: SetExpression) -> tree.Return:
        return tree.Return((), nodes, None, span, "verdict", equal_to=other)

    def input(self, span: Span, name: Name, *places: Name) -> tree.Input:
        return tree.Input(name, len(places), span)

    def repeat(self, span: Span, *parts: Any) -> tree.Repeat:
        return tree.Repeat([part for part in parts if type(part) is not Token], span)

    def rule(self, span: Span, name: Name, body: list[Atom], head: list[Atom]) -> tree.Rule:
        return tree.Rule(name, body, head, span)

    def body(self, span: Span, *parts: list[Atom]) -> list[Atom]:
        return [atom for part in parts for atom in part]

    head = body

    def pattern(self, span: Span, *parts: Name) -> list[Atom]:
        links = zip(parts[0::2], parts[1::2], parts[2::2], strict=False)
        return [Atom("edge", marks.text, (a, b), a.span.to(b.span)) for a, marks, b in links]

    def relation(self, span: Span, name: Name, *terms: Name) -> list[Atom]:
        return [Atom("relation", name.text, terms, span)]

    def member(self, span: Span, variable: Name, nodes: SetExpression) -> list[Atom]:
        return [Atom("member", nodes, (variable,), span)]

    def outside(self, span: Span, variable: Name, nodes: SetExpression) -> list[Atom]:
        return [Atom("member", nodes, (variable,), span, positive=False)]

    def differ(self, span: Span, a: Name, b: Name) -> list[Atom]:
        return [Atom("differ", "!=", (a, b), span)]

    def denied(self, span: Span, atoms: list[Atom]) -> list[Atom]:
        if len(atoms) > 1:
            raise GrewriteError("`not` applies to one edge, not to a chain", span, "give each edge its own `not`")
        return [atoms[0]._replace(positive=False, span=span)]

    def marked(self, span: Span, atoms: list[Atom]) -> list[Atom]:
        return [atom._replace(form="mark") for atom in atoms]

    def in_order(self, span: Span, *names: Name) -> tuple[Sequence[Name], bool]:
        return names, False

    def in_any_order(self, span: Span, *names: Name) -> tuple[Sequence[Name], bool]:
        return names, True

    def new_node(self, span: Span, variable: Name, name: Name, arguments: tuple[Sequence[Name], bool]) -> list[Atom]:
        return [Atom("new", name.text, (variable, *arguments[0]), span, is_unordered=arguments[1])]

    def given_role(self, span: Span, role: str, variable: Name) -> list[Atom]:
        return [Atom("role", role, (variable,), span)]

    def dropped(self, span: Span, atoms: list[Atom]) -> list[Atom]:
        return [atom._replace(positive=False) for atom in atoms]


def _required(parameter: tree.Parameter, others: Sequence[tree.Parameter]) -> tree.Parameter:
    """`X = required` has no default, unless a parameter is called `required`."""
    says_so = isinstance(parameter.default, Name) and parameter.default.text == "required"
    if says_so and all(other.name.text != "required" for other in others):
        return tree.Parameter(parameter.name, None, is_required=True)
    return parameter


def _path(name: Name) -> Name:
    return name._replace(text=path_text(name))
