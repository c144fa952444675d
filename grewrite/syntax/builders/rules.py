"""Transforms, their steps and their rules."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from grewrite.base.errors import GrewriteError, Span
from grewrite.base.text import unquoted
from grewrite.syntax import tree
from grewrite.syntax.builders.sets import SetBuilder, all_of, as_name, one_of
from grewrite.syntax.machine import Token, as_list, as_text
from grewrite.syntax.tree import Atom, Name, SetExpression, Union


class _Arguments(NamedTuple):
    """Those of a new node."""

    names: Sequence[Name]
    is_unordered: bool


class RuleBuilder(SetBuilder):
    rules = parameters = staticmethod(as_list)
    stage_word = hiding_role = staticmethod(as_text)
    edge_pattern = staticmethod(as_name)

    def transform(self, span: Span, name: Name, *parts: Any) -> tree.Definition:
        parameters, *after_the_bar = all_of(parts, list)
        given = after_the_bar[0] if after_the_bar else []
        description = " ".join(unquoted(string.text) for string in all_of(parts, Token))
        steps = [part for part in parts if type(part) not in (list, Token)]
        parameters = [_required(parameter, parameters) for parameter in parameters]
        return tree.Definition(name, parameters, given, description, steps, span)

    def parameter(self, span: Span, name: Name, default: SetExpression | None = None) -> tree.Parameter:
        return tree.Parameter(name, default)

    def accepts(self, span: Span, *parts: Name | dict[str, Any]) -> tree.Accepts:
        fields = {key: value for part in all_of(parts, dict) for key, value in part.items()}
        return tree.Accepts(all_of(parts, Name), span, **fields)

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
        return tree.Stage(word == "once", one_of(parts, Name), parts[-1], span)

    def application(self, span: Span, name: Name, *parts: Union) -> tree.Application:
        return tree.Application(name, [item for part in parts for item in part.items], span)

    def graph_return(self, span: Span, *parts: Any) -> tree.Return:
        return tree.Return(all_of(parts, Name), one_of(parts, Union), one_of(parts, list), span)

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

    def in_order(self, span: Span, *names: Name) -> _Arguments:
        return _Arguments(names, is_unordered=False)

    def in_any_order(self, span: Span, *names: Name) -> _Arguments:
        return _Arguments(names, is_unordered=True)

    def new_node(self, span: Span, variable: Name, name: Name, arguments: _Arguments) -> list[Atom]:
        return [Atom("new", name.text, (variable, *arguments.names), span, is_unordered=arguments.is_unordered)]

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
