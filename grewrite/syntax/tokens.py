"""A script's tokens, and what can be told by looking ahead in them."""

import re

from grewrite.base import limits
from grewrite.base.errors import Source
from grewrite.graph.marks import LETTER
from grewrite.syntax import mistakes
from grewrite.syntax.machine import WORDS, Machine, Token

OPENING = ("(", "{")
CLOSING = (")", "}")
_FORMULA_MARKS = {"~", "~~", "=~"}
_IN_BRACES = r""""(?:[^"\\\n]|\\.)*+"|`[^`\n]*+`|#[^\n]*+|[{}]|(?P<sign>->|<-|--|@-|\[)"""


def may_begin_a_model(token: Token) -> bool:
    return token.type in WORDS or token.text == "{"


class Tokens:
    def __init__(self, source: Source, machine: Machine) -> None:
        self.text = source.text
        self.deepest = limits.NESTING.value
        self._scan_plainly = machine.scan
        self.next = self._scan(0)

    def _scan(self, position: int) -> Token:
        token = self._scan_plainly(position)
        may_be_circle = token.type == "MARK" and "o" in token.text
        if not may_be_circle:
            return token
        from grewrite.syntax import circles  # few scripts need it

        if circles.is_circle_edge(self.text, position, token.start, token.end):
            return token
        text = circles.first_part(token.text)
        return Token("NAME" if text == "o" else "MARK", text, token.start, token.start + len(text))

    def take(self) -> Token:
        token = self.next
        self.next = self._scan(token.end)
        return token

    def skip_to(self, position: int) -> None:
        self.next = self._scan(position)

    def after(self, token: Token) -> Token:
        return self._scan(token.end)

    def notation_from(self, token: Token) -> str | None:
        """The terminal that announces a formula or a chain of edges, if one begins with this token."""
        depth = 0
        line_goes_on = False
        while token.type != "EOF" and (token.type != "NEWLINE" or line_goes_on or depth):
            if token.type == "MARK":
                if token.text in _FORMULA_MARKS:
                    return "_FORMULA"
                if token.text in LETTER:
                    return "_ARROWS"
                depth += (token.text in OPENING) - (token.text in CLOSING)
            if token.text in (";", "|", "==") or not 0 <= depth <= self.deepest:
                return None
            if token.type != "NEWLINE":
                line_goes_on = mistakes.continues(token)
            token = self._scan(token.end)
        return None

    def holds_a_graph(self, brace: Token) -> bool:
        """Whether these braces hold an edge or an attribute, which those of a set never do."""
        depth = 0
        for match in re.compile(_IN_BRACES).finditer(self.text, brace.start):
            depth += (match[0] == "{") - (match[0] == "}")
            if match["sign"] or not depth:
                return bool(match["sign"])
        return False
