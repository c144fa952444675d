"""Feeds a script's tokens to the parser, settling what the grammar alone cannot.

That is: which words are keywords, which line ends separate, and what sort of statement begins.
"""

import re
import unicodedata
from collections import deque
from typing import Any

from grewrite.base import limits
from grewrite.base.errors import Source, Span
from grewrite.graph.marks import LETTER
from grewrite.graph.mixed import ROLES
from grewrite.syntax import circles, mistakes
from grewrite.syntax.machine import END_OF_INPUT, Machine, Token, token_pattern
from grewrite.syntax.plain import plain_run

_FORMULA_MARKS = {"~", "~~", "=~"}
_BRACKETS = {"(": ")", "{": "}"}
_AFTER_KEYWORDS = {"(", ")", "{", "}", ";", ">", "==", "|"}  # any other mark makes the word before it a name
_OPTIONS = {
    "as",
    "seed",
    "limit",
    "upto",
    "samples",
    "alpha",
    "missing",
    "over",
    "only",
    "effect",
    "sets",
    "rows",
    "from",
}
_BEFORE_EDGES = ("assert", "drop", "fixed", "equal")  # statements in which a model's notation may follow
_MODIFIERS = ("matrix", "numeric", "symbolic", "trace", "plan")
_HEAD_WORDS = {"mark", "new", "latent", "selected"}  # before a variable; and otherwise variables or relations
_QUERIES_OR_GRAPHS = ("pag", "mag", "pdag")
_IN_BRACES = r""""(?:[^"\\\n]|\\.)*+"|`[^`\n]*+`|#[^\n]*+|[{}]|(?P<sign>->|<-|--|@-|\[)"""
# These begin a statement, unless a transform has the name.
YIELDING = ("drop", "adjusted", "categorical", "continuous")
RELATIVES = ("pa", "ch", "an", "de")
_NUMERIC_NAME = re.compile(r"[\w.]+")


class Scanner:
    def __init__(self, source: Source, builder: object) -> None:
        self._source = source
        self._machine = Machine("script", builder, source)
        self._literals = self._machine.tables.literals
        self._match = token_pattern("script").match
        self._position = 0
        self._ahead: deque[Token] = deque()
        self._open: list[Token] = []
        self._statement: list[Token] = []  # as far as it has been fed
        self._most_nesting = limits.NESTING.value

    def parse(self) -> Any:
        while True:
            if not self._statement and self._machine.takes("PLAIN") and self._begin_statement():
                continue
            may_hold_edges = self._statement and self._statement[0].text in _BEFORE_EDGES
            if may_hold_edges and (self._machine.takes("_ARROWS") or self._machine.takes("_FORMULA")):
                self._announce()
            token = self._peek(0)
            self._ahead.popleft()
            if token.type == "EOF":
                self._feed(token._replace(type=END_OF_INPUT))
                return self._machine.result
            if token.type == "NEWLINE":
                if self._line_end_separates():
                    self._end_statement(token)
            elif token.type == "MARK":
                self._mark(token)
            else:
                self._word(token)

    def _peek(self, distance: int) -> Token:
        while len(self._ahead) <= distance:
            self._ahead.append(token := self._scan(self._position))
            self._position = token.end
        return self._ahead[distance]

    def _scan(self, position: int) -> Token:
        match = self._match(self._source.text, position)
        assert match and match.lastgroup
        token = Token(match.lastgroup, match[match.lastgroup], match.start(match.lastgroup), match.end())
        may_be_circle = token.type == "MARK" and "o" in token.text
        if may_be_circle and not circles.is_circle_edge(self._source.text, position, token.start, token.end):
            text = circles.first_part(token.text)
            return Token("NAME" if text == "o" else "MARK", text, token.start, token.start + len(text))
        return token

    def _skip_to(self, position: int) -> None:
        self._ahead.clear()
        self._position = position

    def _feed(self, token: Token) -> None:
        if not self._machine.feed(token):
            raise mistakes.unexpected(self._source, token, self._statement, self._open, self._machine.expected())
        self._statement.append(token)

    def _begin_statement(self) -> bool:
        """Announce a model statement. True if a whole run of them was taken at once."""
        first = self._peek(0)
        if not self._may_begin_a_model(first):
            return False
        if end := plain_run(self._source.text, first.start):
            self._feed(Token("PLAIN", "", first.start, end))
            self._skip_to(end)
            return True
        self._announce()
        return False

    def _announce(self) -> None:
        """Say that a formula or a chain of edges comes next, if one does."""
        first = self._peek(0)
        if first.type == "NAME" and self._is_keyword(first, self._peek(1), could_be_name=True):
            return
        if announced := self._notation_from(first):
            self._feed(Token(announced, "", first.start, first.start))

    def _notation_from(self, token: Token) -> str | None:
        depth, continues = 0, False
        while token.type != "EOF" and (token.type != "NEWLINE" or continues or depth):
            if token.type == "MARK":
                if token.text in _FORMULA_MARKS or token.text in LETTER:
                    return "_FORMULA" if token.text in _FORMULA_MARKS else "_ARROWS"
                depth += (token.text in _BRACKETS) - (token.text in _BRACKETS.values())
            if token.text in (";", "|", "==") or not 0 <= depth <= self._most_nesting:
                break
            continues = mistakes.continues(token) or (continues and token.type == "NEWLINE")
            token = self._scan(token.end)
        return None

    def _line_end_separates(self) -> bool:
        if (self._open and self._open[-1].type != "_BLOCK") or not self._statement:
            return False
        if mistakes.continues(self._statement[-1]):
            return False
        following = self._peek(0).text
        return following != "=>" and (following != "{" or not self._machine.takes("_BLOCK"))

    def _end_statement(self, token: Token) -> None:
        self._feed(token._replace(type="_END"))
        self._statement = []

    def _mark(self, token: Token) -> None:
        if token.text == "{" and self._machine.takes("DAGITTY"):
            from grewrite.syntax.dagitty import closing_brace

            end = closing_brace(self._source, token.start)
            self._feed(Token("DAGITTY", "", token.start, end))
            self._skip_to(end)
            return
        block = token.text == "{" and self._machine.takes("_BLOCK")
        token = Token("_BLOCK" if block else self._literals[token.text], *token[1:])
        self._feed(token)
        if token.text in _BRACKETS:
            self._open.append(token)
            if len(self._open) > self._most_nesting:
                raise limits.NESTING.refusal(len(self._open), "brackets are nested at least", self._span(token))
        elif token.text in _BRACKETS.values():
            self._open.pop()
        if block:
            self._statement = []

    def _word(self, token: Token) -> None:
        kind, text = token.type, token.text
        if text == ";":
            return self._end_statement(token)
        if kind == "NUMBER":
            if not self._machine.takes("NUMBER") and _NUMERIC_NAME.fullmatch(text):
                kind = "NAME"
        elif kind == "NAME":
            if not text.isascii():
                self._check_letters(token)
            elif text in RELATIVES and self._peek(0).text == "(" and self._machine.takes("RELATIVES"):
                kind = "RELATIVES"
            elif text in self._literals and self._is_keyword(token, self._peek(0), self._machine.takes("NAME")):
                kind = self._literals[text]
            if kind == "NAME" and self._peek(0).text == "(" and self._is_inside_a_set():
                kind = "FUNCTION"
        return self._feed(token if kind == token.type else Token(kind, *token[1:]))

    def _is_inside_a_set(self) -> bool:
        """Where a query could begin, `cov (A + B)` is that query. Only there can `chain` come."""
        return self._machine.takes("FUNCTION") and not self._machine.takes("CHAIN")

    def _is_keyword(self, word: Token, following: Token, could_be_name: bool) -> bool:
        if word.text not in self._literals or not self._machine.takes(self._literals[word.text]):
            return False
        if not could_be_name:
            return True
        if word.text in _OPTIONS:
            names_a_query = (
                word.text != "as" and self._statement[-1].text in _MODIFIERS and self._machine.takes("CHAIN")
            )
            return following.type in mistakes.WORDS and not names_a_query
        if word.text in ("fixed", "equal"):
            is_by = word.text == "fixed" and following.text == "by" and self._scan(following.end).type == "QUOTED"
            return is_by or (self._may_begin_a_model(following) and self._notation_from(following) is not None)
        if word.text == "by" and self._statement[-1].type == "FIXED":
            return following.type == "QUOTED"
        if word.text in YIELDING and self._machine.takes("CHAIN"):
            return word.text == "drop" and self._drops_more_than_nodes(following)  # see `Session`
        if self._statement and self._statement[-1].type == "DROP" and word.text in ROLES:
            return following.type in mistakes.WORDS or following.text == "{"
        if word.text in _HEAD_WORDS and self._machine.takes("NEW"):
            return following.type in mistakes.WORDS and following.text != "in"
        if word.text == "fact":
            is_name = following.type in mistakes.WORDS and following.text not in RELATIVES
            return is_name and self._scan(following.end).text == "("
        if word.text in ("relation", "holds"):  # or else the name of a kind
            compares = word.text == "holds" and re.compile(r"[^;\n:]*?==").match(self._source.text, word.end)
            return bool(compares) or (following.type in mistakes.WORDS and following.text not in ("on", "or"))
        if word.text == "details":
            return following.text.startswith('"%7B')
        if word.text == "dagify":
            return following.text == "(" and self._notation_from(self._scan(following.end)) == "_FORMULA"
        if word.text in ("dag", "DAG"):
            return following.text in _BRACKETS
        if word.text in _QUERIES_OR_GRAPHS:
            return following.text == "{" and self._holds_a_graph(following.start)
        return following.type != "MARK" or following.text in _AFTER_KEYWORDS

    @staticmethod
    def _may_begin_a_model(token: Token) -> bool:
        return token.type in mistakes.WORDS or token.text == "{"

    def _drops_more_than_nodes(self, following: Token) -> bool:
        if not self._may_begin_a_model(following):
            return False
        after = self._scan(following.end)
        is_role = following.text in ROLES and (after.type in mistakes.WORDS or after.text == "{")
        return is_role or self._notation_from(following) is not None

    def _holds_a_graph(self, brace: int) -> bool:
        """Whether the braces hold an edge or an attribute, which those of a set never do."""
        depth = 0
        for match in re.compile(_IN_BRACES).finditer(self._source.text, brace):
            depth += (match[0] == "{") - (match[0] == "}")
            if match["sign"] or not depth:
                return bool(match["sign"])
        return False

    def _check_letters(self, token: Token) -> None:
        for at, character in enumerate(token.text, token.start):
            joiner = character in "\u200c\u200d"  # part of ordinary spelling in Persian and Indic scripts
            if not (character.isascii() or joiner or unicodedata.category(character)[0] in "LMN"):
                raise mistakes.stray(self._source.span(at))

    def _span(self, token: Token) -> Span:
        return Span(self._source, token.start, token.end)
