"""Names and sets, which every sort of statement has."""

from collections.abc import Sequence
from typing import Any, TypeVar

from grewrite.base.errors import GrewriteError, Span
from grewrite.base.text import unquoted
from grewrite.syntax import tree
from grewrite.syntax.machine import Token, as_text
from grewrite.syntax.tree import Name, SetExpression, Union, path_text

_Part = TypeVar("_Part")


class Given(Union):
    """The sets after a bar."""


def all_of(parts: Sequence[object], wanted: type[_Part]) -> list[_Part]:
    """A production's optional parts have no fixed places, so they are told by their exact types."""
    return [part for part in parts if type(part) is wanted]


def one_of(parts: Sequence[object], wanted: type[_Part]) -> _Part | None:
    return next((part for part in parts if type(part) is wanted), None)


def as_name(around: Span, token: Token) -> Name:
    return Name(token.text, Span(around.source, token.start, token.end))


def as_path(name: Name) -> Name:
    return name._replace(text=path_text(name))


class SetBuilder:
    set_operator = staticmethod(as_text)

    def name(self, span: Span, token: Token) -> Name:
        if token.type != "QUOTED":
            return Name(token.text, span)
        if len(token.text) == 2:
            raise GrewriteError("a name cannot be empty", span)
        return Name(unquoted(token.text), span, quoted=True)

    def sets(self, span: Span, *items: SetExpression) -> Union:
        return Union(items, span)

    def set(self, span: Span, first: SetExpression, *rest: Any) -> tree.Combination:
        return tree.Combination(first, list(zip(rest[0::2], rest[1::2], strict=True)), span)

    def union(self, span: Span, sets: Union | None = None) -> Union:
        return Union(sets.items if sets else (), span)

    def relatives(self, span: Span, function: Token, sets: Union) -> tree.Relatives:
        return tree.Relatives(function.text, sets, span)

    def invocation(self, span: Span, name: Token, *parts: Union) -> tree.Invocation:
        sets = one_of(parts, Union)
        return tree.Invocation(as_name(span, name), sets.items if sets else (), one_of(parts, Given), span)

    def given(self, span: Span, sets: Union) -> Given:
        return Given(*sets)
