"""No word is reserved. Where the grammar has room for both a keyword and a name, what follows decides."""

import re

from grewrite.graph.mixed import ROLES
from grewrite.syntax.machine import WORDS, Machine, Token
from grewrite.syntax.tokens import OPENING, Tokens, may_begin_a_model

RELATIVES = ("pa", "ch", "an", "de")
# These begin a statement unless a transform has the name. Only a session knows that, so they are parsed as queries.
YIELDING = ("drop", "adjusted", "categorical", "continuous")
_AFTER_KEYWORDS = {"(", ")", "{", "}", ";", ">", "==", "|"}  # any other mark makes the word before it a name
_OPTIONS = "as seed limit upto samples alpha missing over only effect sets rows from"  # `option_word` in the grammar
_MODIFIERS = ("matrix", "numeric", "symbolic", "trace", "plan")
_HEAD_WORDS = {"mark", "new", "latent", "selected"}  # before a variable; and otherwise variables or relations
_PACKED_DETAILS = '"%7B'  # how they begin: with an escaped brace


class Keywords:
    def __init__(self, tokens: Tokens, machine: Machine) -> None:
        self._tokens = tokens
        self._machine = machine
        self._literals = machine.tables.literals

    def terminal_of(self, word: Token, previous: Token | None) -> str:
        """For the word that was taken last. `previous` is the token before it in its statement."""
        takes, following = self._machine.takes, self._tokens.next
        if word.text in RELATIVES and following.text == "(" and takes("RELATIVES"):
            return "RELATIVES"
        if self.has_room_for(word) and (not takes("NAME") or self.is_meant(word, following, previous)):
            return self._literals[word.text]
        # Where a query could begin, `cov (A + B)` is that query.
        is_a_function = following.text == "(" and takes("FUNCTION") and not self._query_may_begin()
        return "FUNCTION" if is_a_function else "NAME"

    def has_room_for(self, word: Token) -> bool:
        return word.text in self._literals and self._machine.takes(self._literals[word.text])

    def is_meant(self, word: Token, following: Token, previous: Token | None) -> bool:
        """Whether this is the keyword, where a name could stand too."""
        tokens = self._tokens
        match word.text:
            case "fixed" if following.text == "by" and tokens.after(following).type == "QUOTED":
                return True
            case "fixed" | "equal":
                return self._begins_edges(following)
            case "by":
                return following.type == "QUOTED"
            case "fact":  # fact near(a, b)
                is_name = following.type in WORDS and following.text not in RELATIVES
                return is_name and tokens.after(following).text == "("
            case "holds" if re.compile(r"[^;\n:]*?==").match(tokens.text, word.end):
                return True
            case "relation" | "holds":  # or else the name of a kind, as in `return relation on S`
                return following.type in WORDS and following.text not in ("on", "or")
            case "details":
                return following.text.startswith(_PACKED_DETAILS)
            case "dagify":
                return following.text == "(" and tokens.notation_from(tokens.after(following)) == "_FORMULA"
            case "dag" | "DAG":
                return following.text in OPENING
            case "pag" | "mag" | "pdag":  # or else a query, as in `mag {a, b}`
                return following.text == "{" and tokens.holds_a_graph(following)
            case text if text in _OPTIONS.split():
                follows_a_modifier = previous is not None and previous.text in _MODIFIERS and self._query_may_begin()
                names_a_query = follows_a_modifier and text != "as"
                return following.type in WORDS and not names_a_query
            case text if text in YIELDING and self._query_may_begin():
                return text == "drop" and (self._begins_a_role(following) or self._begins_edges(following))
            case text if text in ROLES and previous is not None and previous.type == "DROP":
                return may_begin_a_model(following)
            case text if text in _HEAD_WORDS and self._machine.takes("NEW"):
                return following.type in WORDS and following.text != "in"
        return following.type != "MARK" or following.text in _AFTER_KEYWORDS

    def _query_may_begin(self) -> bool:
        return self._machine.takes("CHAIN")  # which can come nowhere else

    def _begins_edges(self, token: Token) -> bool:
        return may_begin_a_model(token) and self._tokens.notation_from(token) is not None

    def _begins_a_role(self, token: Token) -> bool:
        return token.text in ROLES and may_begin_a_model(self._tokens.after(token))
