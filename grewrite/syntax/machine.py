"""Runs LALR tables over tokens, calling a builder's method for each production."""

import re
import sys
from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

from grewrite.base.errors import Source, Span
from grewrite.syntax.tables import KEEP, SPLICE, tables

END_OF_INPUT = "$END"
WORDS = ("NAME", "NUMBER", "QUOTED")  # the types of token that can name a node


class Token(NamedTuple):
    type: str
    text: str
    start: int
    end: int


def as_list(span: Span, *parts: Any) -> list[Any]:
    """For a builder: a production that only gathers its parts."""
    return list(parts)


def as_text(span: Span, token: Token) -> str:
    """For a builder: a production that is one of several words or marks."""
    return token.text


@cache
def token_pattern(grammar: str) -> re.Pattern[str]:
    """Skips what the grammar ignores, then matches a terminal, a MARK, a NEWLINE, a STRAY or the EOF."""
    table = tables(grammar)
    marks = sorted((text for text in table.literals if not text.isalpha()), key=len, reverse=True)
    choices = {"MARK": "|".join(map(re.escape, marks)), **table.patterns, "NEWLINE": r"\n", "STRAY": r".", "EOF": r"\Z"}
    groups = "|".join(f"(?P<{name}>{pattern})" for name, pattern in choices.items())
    return re.compile(f"(?:{table.ignored})*+(?:{groups})")


class Machine:
    def __init__(self, grammar: str, builder: object, source: Source) -> None:
        self.tables = tables(grammar)
        self._builder = builder
        self._source = source
        self._match = token_pattern(grammar).match
        # The stack: a first state, and then for each symbol its state, its value, and where its text starts.
        self._states = [self.tables.first_state]
        self._values: list[Any] = []
        self._starts: list[int] = []
        self._end = 0  # of the last token

    def scan(self, position: int, end: int = sys.maxsize, literals: Mapping[str, str] = {}) -> Token:
        """The first token from there on. Its type is a group of `token_pattern`, unless `literals` has its text."""
        match = self._match(self._source.text, position, end)
        group = match and match.lastgroup
        assert match and group
        text = match[group]
        return Token(literals.get(text, group), text, match.start(group), match.end())

    def takes(self, terminal: str) -> bool:
        """Whether this terminal can come next."""
        actions, states = self.tables.actions, self._states
        if terminal not in actions[states[-1]]:
            return False
        # LALR merges lookaheads, so a reduction alone proves nothing: follow it to a shift.
        # The stack stays as it is, and `states[:depth] + pushed` is what it would become.
        depth = len(states)
        pushed: list[int] = []
        while (action := actions[pushed[-1] if pushed else states[depth - 1]].get(terminal)) is not None:
            if action >= 0:
                return True
            name, choices, _ = self.tables.productions[~action]
            if name == "start" and terminal == END_OF_INPUT:
                return True
            popped = min(len(choices), len(pushed))
            del pushed[len(pushed) - popped :]
            depth -= len(choices) - popped
            pushed.append(actions[pushed[-1] if pushed else states[depth - 1]][name])
        return False

    def expected(self) -> list[str]:
        return [symbol for symbol in self.tables.actions[self._states[-1]] if symbol.isupper() and self.takes(symbol)]

    def feed(self, token: Token) -> bool:
        """Take a token, or say that it cannot come next."""
        actions, states = self.tables.actions, self._states
        while (action := actions[states[-1]].get(token.type)) is not None:
            if action >= 0:
                states.append(action)
                self._values.append(token)
                self._starts.append(token.start)
                self._end = token.end
                return True
            self._reduce(~action, token)
            if token.type == END_OF_INPUT and states[-1] == self.tables.last_state:
                return True
        return False

    @property
    def result(self) -> Any:
        return self._values[-1]

    def _reduce(self, production: int, ahead: Token) -> None:
        name, choices, transparent = self.tables.productions[production]
        first = len(self._values) - len(choices)
        children: list[Any] = []
        for choice, value in zip(choices, self._values[first:], strict=True):
            if choice == KEEP:
                children.append(value)
            elif choice == SPLICE:
                if children:
                    children += value
                else:
                    children = value  # grown in place, or a long list would cost its square
        start = self._starts[first] if choices else ahead.start
        if name[0] == "_":
            built = children
        elif transparent and len(children) == 1:
            built = children[0]
        else:
            built = getattr(self._builder, name)(Span(self._source, start, self._end), *children)
        del self._states[first + 1 :]
        self._states.append(self.tables.actions[self._states[-1]][name])
        self._values[first:] = (built,)
        self._starts[first:] = (start,)
