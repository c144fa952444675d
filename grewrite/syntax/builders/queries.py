"""Queries and assertions."""

from collections.abc import Sequence
from typing import Any

from grewrite.base.errors import Span
from grewrite.syntax import tree
from grewrite.syntax.builders.sets import Given, SetBuilder, all_of, as_name, as_path, one_of
from grewrite.syntax.machine import Token
from grewrite.syntax.tree import Call, Declaration, Name, Option, Union, as_call


def _call(span: Span, name: Name, parts: Sequence[Any]) -> Call:
    sets = one_of(parts, Union)
    return Call(name, span, sets.items if sets else (), one_of(parts, Given), all_of(parts, Option))


class QueryBuilder(SetBuilder):
    option_word = modifier = staticmethod(as_name)

    def let(self, span: Span, name: Name, value: tree.Value) -> tree.Let:
        return tree.Let(name, value, span)

    def output(
        self, span: Span, value: tree.Value, path: Name | None = None, format: Name | None = None
    ) -> tree.Output:
        return tree.Output(as_call(value), path and as_path(path), format, span)

    def negation(self, span: Span) -> bool:
        return True

    def assertion(self, span: Span, *parts: Any) -> tree.Assertion:
        negated = parts[0] is True
        left, *right = parts[1:] if negated else parts
        return tree.Assertion(negated, left, right[0] if right else None, span)

    def edge_assertion(self, span: Span, *parts: Any) -> tree.EdgeAssertion:
        return tree.EdgeAssertion(parts[0] is True, parts[-1], span)

    def literal(self, span: Span, *parts: Declaration) -> tree.Literal:
        return tree.Literal(parts, span)

    def option(self, span: Span, word: Name, value: Name | Token) -> Option:
        return Option(word, as_name(span, value) if isinstance(value, Token) else value)

    def call(self, span: Span, name: Token, *parts: Any) -> Call:
        return _call(span, as_name(span, name), parts)

    def chain(self, span: Span, variant: Token, *parts: Any) -> Call:
        call = _call(span, Name("chain", Span(span.source, span.start, variant.end)), parts)
        return call._replace(arguments=[as_name(span, variant), *call.arguments])

    def independence(self, span: Span, left: Union, right: Union, given: Union | None = None) -> Call:
        return Call(Name("dsep", span), span, [left, right], given)

    def modified(self, span: Span, modifier: Name, *parts: Any) -> Call:
        if not parts or isinstance(parts[0], Option):
            return Call(modifier, span, options=parts)
        subject = as_call(parts[0])
        # In `matrix cov as ggm`, the parser gives `as` to `cov`, but it is about the matrix.
        own = [option for option in subject.options if option.word.text == "as"]
        others = [option for option in subject.options if option.word.text != "as"]
        return Call(modifier, span, options=own, subject=subject._replace(options=others))

    def why(self, span: Span, *parts: Any) -> Call:
        name = Name("why", Span(span.source, span.start, span.start + len("why")))
        if len(parts) == 3:
            return Call(name, span, edge=(parts[0], parts[1], parts[2]))
        return Call(name, span, subject=as_call(parts[0]))

    def verify(self, span: Span, *parts: Any) -> Call:
        return Call(Name("verify", span), span, all_of(parts, Name), options=all_of(parts, Option))
