"""The statements that make up a model."""

from itertools import product
from typing import Any

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Span
from grewrite.syntax import tree
from grewrite.syntax.builders import formulae, ggdag
from grewrite.syntax.builders.formulae import Number, Term
from grewrite.syntax.builders.sets import SetBuilder, as_path, one_of
from grewrite.syntax.machine import Token, as_list, as_text
from grewrite.syntax.plain import plain_declaration
from grewrite.syntax.tree import Declaration, Name, Union


class ModelBuilder(SetBuilder):
    group = conditional = staticmethod(as_list)
    formula_operator = sign = times = edge = role_word = dagitty_word = staticmethod(as_text)

    def term(self, span: Span, *parts: Any) -> Term:
        factors = [
            Number(float(part.text), Span(span.source, part.start, part.end)) if type(part) is Token else part
            for part in parts[0::2]
        ]
        return Term(factors, parts[1::2], span)

    def sum(self, span: Span, *parts: str | Term) -> list[Term]:
        terms = []
        is_negative = False
        for part in parts:
            if isinstance(part, Term):
                terms.append(part._replace(negative=True) if is_negative else part)
                is_negative = False
            elif part == "-":
                is_negative = not is_negative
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
        return formulae.joined(span, parts)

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
        from grewrite.syntax.dagitty import parse_dagitty  # few scripts need it

        graph = parse_dagitty(Span(span.source, braces.start, braces.end))
        return graph if graph.kind or word == "dag" else graph._replace(kind=word)

    def plain(self, span: Span, _: Token) -> Declaration:
        return plain_declaration(span)

    def role(self, span: Span, role: str, nodes: Union) -> tree.Role:
        return tree.Role(role, nodes, span)

    def drop(self, span: Span, *parts: Any) -> tree.Drop:
        return tree.Drop(parts[-1], one_of(parts, str), span)

    def fixed(self, span: Span, stated: Declaration | Name) -> Declaration:
        if isinstance(stated, Name):
            return Declaration(span, constraint=stated.text)
        if stated.edges or not (stated.coefficients or stated.variances):
            raise GrewriteError(
                "`fixed` needs a number for each term", span, "as in `fixed Y ~ 0.5*X` or `fixed F ~~ 1*F`"
            )
        variances = [((name, "<->", name), value) for name, value in stated.variances]
        return Declaration(span, stated.nodes, roles=stated.roles, fixed=[*stated.coefficients, *variances])

    def equal(self, span: Span, *parts: Declaration) -> Declaration:
        edges = [edge for part in parts for edge in part.edges]
        if len(set(edges)) < 2:
            raise GrewriteError(
                "`equal` ties two edges or more", span, "as in `equal F -> a, G -> b`; a variance is `a <-> a`"
            )
        return Declaration(span, equal=edges)

    def number(self, span: Span, *parts: Any) -> float:
        size = float(parts[-1].text)
        return -size if parts[0] == "-" else size

    def position(self, span: Span, name: Name, x: float, y: float) -> Declaration:
        return Declaration(span, positions=[(name.text, x, y)])

    def kind(self, span: Span, name: Name, *parts: Any) -> Declaration:
        given = [each.text for each in one_of(parts, list) or ()]
        made_from = one_of(parts, str) or ""
        return Declaration(span, kind=name.text + made_from, given=given)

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
        return tree.Load(as_path(path), format, span)
