"""Syntax errors in the user's words, with advice for the common ones."""

import re
from collections.abc import Sequence

from grewrite.base.errors import GrewriteError, Source, Span, code, did_you_mean
from grewrite.base.text import clipped
from grewrite.syntax.machine import END_OF_INPUT, WORDS, Token
from grewrite.syntax.tables import tables

_OPERATOR_STARTS = tuple("~=<>-+*&|,:!⊥⫫")
_CIRCLE_EDGE = re.compile(r"o-[>o*-]|[<*-]-o")
_MOST_LISTED = 6  # of what could come next; among more, the marks are called "an operator"
_LOOKING_BACK = 200  # characters of a statement in which a habit is looked for
_LONGEST_WORD = 30  # that advice quotes
_KEYWORD_LIKENESS = 0.8  # stricter than for names, since any query or node could begin a statement
_MODEL_STATEMENTS = ("_FORMULA", "_ARROWS", "DAG")  # by their first terminals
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
    if len(words) > _MOST_LISTED:
        words = [word for word in words if word[0] != "`"] + ["an operator"]
    return f"{', '.join(words[:-1])} or {words[-1]}" if len(words) > 1 else "".join(words)


def _advice(
    source: Source, token: Token, statement: Sequence[Token], brackets: Sequence[Token], expected: Sequence[str]
) -> str | None:
    if not statement:
        return _advice_on_a_beginning(token, expected)
    first, last = statement[0], statement[-1]
    if brackets and brackets[-1].type != "_BLOCK" and "\n" in source.text[brackets[-1].start : token.start]:
        return f"the `{brackets[-1].text}` on line {source.span(brackets[-1].start).line} is still open"
    circle_starts = token.start, max(last.start - len("--"), 0)  # the `o` of `--o` may have been taken for a node
    if any(_CIRCLE_EDGE.match(source.text, start) for start in circle_starts):
        return "an edge with a circle stands between two names on one line, with a space beside its `o`: `a o-> b`"
    if list(expected) == ["COLON"]:
        return "every rule starts with its name, as in `chain: i -> k -> j => i -> j`"
    so_far = source.text[max(first.start, token.start - _LOOKING_BACK) : token.end]
    for pattern, advice in _HABITS.items():
        if re.search(pattern, so_far):
            return advice
    return (
        _advice_on_a_mark(source, token, statement, brackets)
        or _missing_separator(token, statement)
        or _misspelt(first)
    )


def _advice_on_a_beginning(token: Token, expected: Sequence[str]) -> str | None:
    if token.text in ("+", "-", ",", "|", "->", "<-", "~", "&"):
        return f"to continue a statement, put the `{token.text}` at the end of the line before"
    if "STAGE" in expected:
        return "rules go inside `stage { ... }` or `once { ... }`"
    if "PLAIN" in expected and "LET" not in expected:
        return "queries and definitions go after the model's closing brace"
    return None


def _advice_on_a_mark(source: Source, mark: Token, statement: Sequence[Token], brackets: Sequence[Token]) -> str | None:
    sort, last = statement[0].type, statement[-1]
    in_model = sort in _MODEL_STATEMENTS
    is_second = len(statement) == (2 if in_model else 1)  # a model's statement begins with its announcement
    match mark.text:
        case "(" if sort == "_FORMULA" and last.type not in WORDS:
            return "a formula has no brackets: write each parent out, as in `Y ~ A + B`"
        case "(" if in_model:
            call = clipped(source.text[last.start : source.text.find(")", mark.start) + 1] or last.text)
            return f'a graph has no transformed terms: name the variable itself, or quote it as "{call}"'
        case "+" if sort == "_ARROWS":
            return "group nodes as in `Y <- {A, B}`, or write the formula `Y ~ A + B`"
        case "-" if last.type in WORDS and last.end == mark.start:
            return f'a name with a hyphen needs quotes, as in "{last.text}-{_word_at(source, mark.end)}"'
        case "," if sort == "_FORMULA":
            return "join the terms of a formula with `+`, and separate statements with `;`"
        case "," if sort == "_ARROWS":
            return "separate statements with `;`, and group nodes as in `A -> {B, C}`"
        case "=" if sort == "ASSERT":
            return "compare with `==`"
        case "=" | "=>" | ">" if is_second and sort != "ASSERT":
            return "write `Y ~ X` or `X -> Y` for an arrow, and `let S = ...` to name a set"
        case "=" if sort == "NAME":
            return "a query takes nodes without values, and options without `=`, as in `seed 1`"
        case "|" if sort == "_FORMULA":
            return "a formula has no `|`: list the parents with `+`"
        case "|" if brackets and not in_model:
            return "a query needs no brackets, as in `cov X, Y | Z`"
    return None


def _missing_separator(token: Token, statement: Sequence[Token]) -> str | None:
    last = statement[-1]
    if not {last.type, token.type} <= {"NAME", "NUMBER"}:
        return None
    separator = "an operator" if statement[0].type in _MODEL_STATEMENTS else "a comma"
    joined = clipped(f"{last.text} {token.text}")
    return f'put {separator} between them, or quote a name with a space: "{joined}"'


def _misspelt(first: Token) -> str | None:
    keywords = [text for text in tables("script").literals if text.isalpha() and len(text) > 2]
    if first.type != "NAME" or first.text in keywords:
        return None
    return did_you_mean(first.text, keywords, _KEYWORD_LIKENESS)


def _word_at(source: Source, start: int) -> str:
    return (source.text[start : start + _LONGEST_WORD].replace(";", " ").split() or [""])[0]
