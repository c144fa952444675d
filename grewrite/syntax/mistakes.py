"""Syntax errors in the user's words, with advice for the common ones."""

import re
from collections.abc import Sequence

from grewrite.base.errors import GrewriteError, Source, Span, code, did_you_mean
from grewrite.base.text import clipped
from grewrite.syntax.machine import END_OF_INPUT, Token
from grewrite.syntax.tables import tables

_OPERATOR_STARTS = tuple("~=<>-+*&|,:!⊥⫫")
_CIRCLE_EDGE = re.compile(r"o-[>o*-]|[<*-]-o")
WORDS = ("NAME", "NUMBER", "QUOTED")
_DESCRIPTIONS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "_END": "the end of the statement",
    "_BLOCK": "`{`",
    "DAGITTY": "`{`",
}
_STRAYS = {
    "'": "names and paths go in double quotes or backticks",
    "“”‘’„": 'use plain double quotes: "',
    "→←↔⟶": "type edges as `->`, `<-`, `<->` and `--`",
    "–—−": "use the plain hyphen: -",
    "∼˜～": "use the plain tilde: ~",
    "[]": "sets go in braces, as in `{X, Y}`",
    "!": "negation is written `not`, and inequality `!=`",
    "<": "nodes have no order; for inequality, write `!=`",
    "@": "outside `pag { ... }`, a circle is typed `o`, as in `a o-> b`",
    "?": "`help` lists the queries",
    "^": "write each parent out, as in `Y ~ A + B`",
}
# What people bring from R and from print, by how the statement reads up to the mistake.
_HABITS = {
    r"(<-|=)\s*(DAG|dagify)\($": "paste the call alone; to name it, write `model g { DAG(...) }`",
    r"\bc\($": "a set goes in braces, as in `{X, Y}`",
    r"\sgiven$": "the conditioning set goes after a bar, as in `dsep A, B | C`",
    r"\stype =?\s*\w+$|\seffect\s*=$": "for a direct effect, end the query in `effect direct`",
    r"_\|_ \S+$": "independence is written `_||_`",
    r"^(reg|blockcon) \S+$": "this is a query, written `reg Y | X, Z`; a formula stands alone",
    r"^chain\s*\{$": "the kind comes first: `chain lwf`, `chain amp` or `chain mrg`",
    r"(?s):.*\s(and|AND|&)$": "conditions are separated by commas",
    r"=>.*\bnot \S+$": "a head removes with `drop`, not with `not`",
    r"(?s)^\w+:.*[^=]=$": "for equality, use one variable in both places",
    r"(?s):.*:$": "a rule is written `name: body => head`",
    r"-->$|---$|<--$": "the edges are `->`, `<-`, `<->` and `--`",
}


class Unfinished(GrewriteError):
    """The text ended inside a statement. More lines could complete it."""


def continues(token: Token) -> bool:
    """Whether a line that ends in this token goes on: it does after an operator or a comma."""
    return token.text == "_||_" or token.text.startswith(_OPERATOR_STARTS)


def stray(span: Span) -> GrewriteError:
    character = span.text
    if character in '"`':
        return GrewriteError("this quote is never closed", span, f"add a {character} before the end of the line")
    advice = next((advice for marks, advice in _STRAYS.items() if character in marks), None)
    return GrewriteError(
        f"unexpected character {code(character)}", span, advice or "if it is part of a name, put the name in quotes"
    )


def unexpected(
    source: Source,
    token: Token,
    statement: Sequence[Token],
    brackets: Sequence[Token],
    expected: Sequence[str],
    grammar: str = "script",
) -> GrewriteError:
    span = Span(source, token.start, token.end)
    if token.type == "STRAY":
        return stray(span)
    wanted = _expectation(expected, grammar)
    if token.type == END_OF_INPUT:
        if brackets:
            opened = brackets[-1]
            return Unfinished(f"this `{opened.text}` is never closed", source.span(opened.start))
        last = statement[-1]
        error = Unfinished if continues(last) else GrewriteError
        return error(f"expected {wanted} after {code(last.text)}", Span(source, last.start, last.end))
    found = "the end of the line" if token.text == "\n" else code(token.text)
    advice = _advice(source, token, statement, brackets, expected) if grammar == "script" else None
    return GrewriteError(f"expected {wanted}, found {found}", span, advice)


def _expectation(expected: Sequence[str], grammar: str) -> str:
    if "PLAIN" in expected:
        return "a statement" if "LET" in expected else "a formula, an edge or a role"
    spelling = {terminal: f"`{text}`" for text, terminal in tables(grammar).literals.items()} | _DESCRIPTIONS
    if "NAME" in expected:  # keywords would only crowd the list
        expected = [terminal for terminal in expected if not spelling.get(terminal, "").strip("`").isalpha()]
    words = sorted({spelling[t] for t in expected if t in spelling}, key=lambda word: (word[0] == "`", word))
    if len(words) > 6:
        words = [word for word in words if word[0] != "`"] + ["an operator"]
    return " or ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def _advice(
    source: Source, token: Token, statement: Sequence[Token], brackets: Sequence[Token], expected: Sequence[str]
) -> str | None:
    if not statement:
        if token.text in ("+", "-", ",", "|", "->", "<-", "~", "&"):
            return f"to continue a statement, put the `{token.text}` at the end of the line before"
        if "STAGE" in expected:
            return "rules go inside `stage { ... }` or `once { ... }`"
        if "PLAIN" in expected and "LET" not in expected:
            return "queries and definitions go after the model's closing brace"
        return None
    first, last = statement[0], statement[-1]
    in_model = first.type in ("_FORMULA", "_ARROWS", "DAG")
    if brackets and "\n" in source.text[brackets[-1].start : token.start] and brackets[-1].type != "_BLOCK":
        return f"the `{brackets[-1].text}` on line {source.span(brackets[-1].start).line} is still open"
    if _CIRCLE_EDGE.match(source.text, token.start) or _CIRCLE_EDGE.match(source.text, max(last.start - 2, 0)):
        return "an edge with a circle stands between two names on one line, with a space beside its `o`: `a o-> b`"
    if list(expected) == ["COLON"]:
        return "every rule starts with its name, as in `chain: i -> k -> j => i -> j`"
    for pattern, advice in _HABITS.items():
        if re.search(pattern, source.text[max(first.start, token.start - 200) : token.end]):
            return advice
    if token.text == "(" and last.type not in WORDS and first.type == "_FORMULA":
        return "a formula has no brackets: write each parent out, as in `Y ~ A + B`"
    if token.text == "+" and first.type == "_ARROWS":
        return "group nodes as in `Y <- {A, B}`, or write the formula `Y ~ A + B`"
    if token.text == "(" and in_model:
        call = clipped(source.text[last.start : source.text.find(")", token.start) + 1] or last.text)
        return f'a graph has no transformed terms: name the variable itself, or quote it as "{call}"'
    if token.text == "-" and last.type in WORDS and last.end == token.start:
        return f'a name with a hyphen needs quotes, as in "{last.text}-{_word_at(source, token.end)}"'
    if token.text == "," and first.type == "_FORMULA":
        return "join the terms of a formula with `+`, and separate statements with `;`"
    if token.text == "," and first.type == "_ARROWS":
        return "separate statements with `;`, and group nodes as in `A -> {B, C}`"
    if token.text in ("=", "=>", ">") and first.type != "ASSERT" and len(statement) == 1 + in_model:
        return "write `Y ~ X` or `X -> Y` for an arrow, and `let S = ...` to name a set"
    if token.text == "=" and first.type == "ASSERT":
        return "compare with `==`"
    if token.text == "=" and first.type == "NAME":
        return "a query takes nodes without values, and options without `=`, as in `seed 1`"
    if token.text == "|" and first.type == "_FORMULA":
        return "a formula has no `|`: list the parents with `+`"
    if token.text == "|" and brackets and not in_model:
        return "a query needs no brackets, as in `cov X, Y | Z`"
    keywords = [text for text in tables("script").literals if text.isalpha() and len(text) > 2]
    misspelt = first.type == "NAME" and first.text not in keywords and did_you_mean(first.text, keywords, 0.8)
    return _spaces(token, last, in_model) or misspelt or None


def _spaces(token: Token, last: Token, in_model: bool) -> str | None:
    if token.type not in WORDS or last.type not in WORDS:
        return None
    if "QUOTED" in (token.type, last.type):
        return None
    joined = clipped(f"{last.text} {token.text}")
    return f'put {"an operator" if in_model else "a comma"} between them, or quote a name with a space: "{joined}"'


def _word_at(source: Source, start: int) -> str:
    return (source.text[start : start + 30].replace(";", " ").split() or [""])[0]
