"""Feeds a script's tokens to the parser, settling what the grammar alone cannot.

That is: which line ends separate, what sort of statement begins, and through `keywords.py` which words are keywords.
"""

import re
import unicodedata
from typing import Any

from grewrite.base import limits
from grewrite.base.errors import Source
from grewrite.syntax import mistakes
from grewrite.syntax.keywords import Keywords
from grewrite.syntax.machine import END_OF_INPUT, Machine, Token
from grewrite.syntax.plain import plain_run
from grewrite.syntax.tokens import CLOSING, OPENING, Tokens, may_begin_a_model

_BEFORE_EDGES = ("assert", "drop", "fixed", "equal")  # statements in which a model's notation may follow
_NUMERIC_NAME = re.compile(r"[\w.]+")
_JOINERS = "\u200c\u200d"  # part of ordinary spelling in Persian and Indic scripts


class Scanner:
    def __init__(self, source: Source, builder: object) -> None:
        self._source = source
        self._machine = Machine("script", builder, source)
        self._tokens = Tokens(source, self._machine)
        self._keywords = Keywords(self._tokens, self._machine)
        self._open: list[Token] = []  # brackets
        self._statement: list[Token] = []  # as far as it has been fed

    def parse(self) -> Any:
        while True:
            self._look_for_a_model()
            token = self._tokens.take()
            if token.type == "EOF":
                self._feed(token._replace(type=END_OF_INPUT))
                return self._machine.result
            if token.type == "NEWLINE":
                if self._line_end_separates():
                    self._end_statement(token)
            elif token.text == ";":
                self._end_statement(token)
            elif token.type == "MARK":
                self._mark(token)
            else:
                self._word(token)

    def _feed(self, token: Token) -> None:
        if not self._machine.feed(token):
            raise mistakes.unexpected(self._source, token, self._statement, self._open, self._machine.expected())
        self._statement.append(token)

    def _feed_whole(self, terminal: str, start: int, end: int) -> None:
        """A stretch of text that the builder reads by other means."""
        self._feed(Token(terminal, "", start, end))
        self._tokens.skip_to(end)

    def _previous(self) -> Token | None:
        return self._statement[-1] if self._statement else None

    def _look_for_a_model(self) -> None:
        takes, first = self._machine.takes, self._tokens.next
        if self._statement:
            if self._statement[0].text in _BEFORE_EDGES and (takes("_ARROWS") or takes("_FORMULA")):
                self._announce(first)
        elif may_begin_a_model(first) and takes("PLAIN"):
            if end := plain_run(self._source.text, first.start):
                self._feed_whole("PLAIN", first.start, end)
            else:
                self._announce(first)

    def _announce(self, first: Token) -> None:
        """Say that a formula or a chain of edges comes next, if one does."""
        keywords = self._keywords
        may_be_keyword = first.type == "NAME" and keywords.has_room_for(first)
        if may_be_keyword and keywords.is_meant(first, self._tokens.after(first), self._previous()):
            return
        if notation := self._tokens.notation_from(first):
            self._feed(Token(notation, "", first.start, first.start))

    def _line_end_separates(self) -> bool:
        is_in_brackets = self._open and self._open[-1].type != "_BLOCK"
        if is_in_brackets or not self._statement or mistakes.continues(self._statement[-1]):
            return False
        following = self._tokens.next.text
        opens_a_block = following == "{" and self._machine.takes("_BLOCK")
        return following != "=>" and not opens_a_block

    def _end_statement(self, token: Token) -> None:
        self._feed(token._replace(type="_END"))
        self._statement = []

    def _mark(self, token: Token) -> None:
        if token.text == "{" and self._machine.takes("DAGITTY"):
            from grewrite.syntax.dagitty import closing_brace  # few scripts need it

            self._feed_whole("DAGITTY", token.start, closing_brace(self._source, token.start))
            return
        opens_a_block = token.text == "{" and self._machine.takes("_BLOCK")
        token = Token("_BLOCK" if opens_a_block else self._machine.tables.literals[token.text], *token[1:])
        self._feed(token)
        if token.text in OPENING:
            self._open.append(token)
            if len(self._open) > self._tokens.deepest:
                place = self._source.span(token.start)
                raise limits.NESTING.refusal(len(self._open), "brackets are nested at least", place)
        elif token.text in CLOSING:
            self._open.pop()
        if opens_a_block:
            self._statement = []

    def _word(self, token: Token) -> None:
        terminal = token.type
        if terminal == "NUMBER":
            if not self._machine.takes("NUMBER") and _NUMERIC_NAME.fullmatch(token.text):
                terminal = "NAME"
        elif terminal == "NAME":
            if not token.text.isascii():
                self._check_letters(token)
            terminal = self._keywords.terminal_of(token, self._previous())
        self._feed(token if terminal == token.type else Token(terminal, *token[1:]))

    def _check_letters(self, token: Token) -> None:
        for position, character in enumerate(token.text, token.start):
            is_part_of_a_word = unicodedata.category(character)[0] in "LMN"  # letters, their marks, and digits
            if not (character.isascii() or is_part_of_a_word or character in _JOINERS):
                raise mistakes.stray(self._source.span(position))
