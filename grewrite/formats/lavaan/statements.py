"""Finds the models in a file, which may be R code, and cuts each into statements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grewrite.base.errors import GrewriteError, Source, Span, code

_OPERATOR = re.compile(r"=\s*+~|<\s*+~|~\*~|~\s*+~|~|:=|==|<|>|\|")
_BLOCK = re.compile(r"\s*+(level|group|block|class)\s*+:(?!=)", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""(?m)^[ \t]*+([\w.]++)\s*+(?:<-|=)\s*+(['"])""")  # model <- '...'
_COMPUTED = r"(?m)^[ \t]*+[\w.]++\s*+(?:<-|=)\s*+[\w.:]++\s*+\("  # model <- paste(
_COMMENT = r"[#!][^\n]*+"
_R_COMMENT = r"#[^\n]*+"
_QUOTED = r'"[^"\n]*+"'  # may hold an operator, as in equal("f=~x")
_ONE_STRING = "write the model as one string, as in `model <- 'y ~ x; z ~ y'`"


class Model(NamedTuple):
    name: str | None
    start: int  # in the source
    text: str


def _covered(pattern: str, filler: str, text: str) -> str:
    """With each match overwritten, so that all else keeps its place."""
    return re.sub(pattern, lambda match: filler * len(match[0]), text)


def no_formula_error(source: Source) -> GrewriteError:
    return GrewriteError(f"{code(source.name)} holds no lavaan formula", help="one is written `y ~ x1 + x2`")


def models_in(source: Source) -> Iterator[Model]:
    """In R code, they are the strings with a formula that are given a name."""
    text = source.text.replace("\u02dc", "~")  # lavaan takes the small tilde, which PDFs give, for one
    if not _ASSIGNMENT.search(text):
        if computed := re.search(_COMPUTED, text):
            raise GrewriteError("cannot tell what this R code makes", source.span(*computed.span()), _ONE_STRING)
        yield Model(None, 0, text)
        return
    position = 0
    while match := _ASSIGNMENT.search(text, position):
        name, quote = match.groups()
        if (end := text.find(quote, match.end())) < 0:
            raise GrewriteError("this quote is never closed", source.span(match.start(2)))
        _require_no_formula(source.span(position, match.start()))
        string = text[match.end() : end]
        if "~" in string:
            yield Model(name, match.end(), string.replace("\\n", " \n"))
        position = end + 1
    _require_no_formula(source.span(position, len(text)))


def _require_no_formula(r_code: Span) -> None:
    if (tilde := _covered(_R_COMMENT, " ", r_code.text).find("~")) >= 0:
        place = r_code.source.span(r_code.start + tilde)
        raise GrewriteError("this formula stands outside the model's quotes", place, _ONE_STRING)


def statements_in(source: Source, model: Model) -> Iterator[tuple[Span, str]]:
    """Each one's place, and its text without comments. Titles above the first are passed over."""
    text = _covered(_COMMENT, " ", model.text)
    masked = _covered(_QUOTED, "_", text)
    has_begun = False
    for start, end in _bounds(source, model.start, masked):
        is_prose = not _OPERATOR.search(masked, start, end) and re.fullmatch(r"[\w\s,.:'()-]*", text[start:end])
        if has_begun or not is_prose:
            has_begun = True
            yield source.span(model.start + start, model.start + end), text[start:end]
    if not has_begun:
        raise no_formula_error(source)


def _bounds(source: Source, offset: int, text: str) -> list[tuple[int, int]]:
    """A statement goes on in the next line after a `+` or an operator, or before one."""
    bounds: list[tuple[int, int]] = []
    is_unfinished = False
    for line in re.finditer(r"[^\s;][^\n;]*+", text):
        if block := _BLOCK.match(line[0]):
            raise _blocks_error(block[1], source.span(offset + line.start(), offset + line.end()))
        start, end = line.start(), line.start() + len(line[0].rstrip())
        if bounds and (is_unfinished or re.match(r"[-+*~)]|=~", line[0])):
            start, _ = bounds.pop()
        bounds.append((start, end))
        is_unfinished = text[end - 1] in "+-*~(,="
    return bounds


def _blocks_error(word: str, span: Span) -> GrewriteError:
    one = word.lower()
    several = "classes" if one == "class" else f"{one}s"
    message = f"`{word}:` starts a model of several {several}, and a graph has only one"
    return GrewriteError(message, span, f"put each {one} in a file of its own")


def sides_of(statement: str) -> tuple[str, str, str]:
    """What is left of the operator, the operator, and what is right of it."""
    found = _OPERATOR.search(_covered(_QUOTED, "_", statement))
    if not found:
        advice = "a line that goes on from another needs a `+`; a comment needs `#`"
        raise GrewriteError("expected a formula", help=advice)
    return statement[: found.start()].strip(), "".join(found[0].split()), statement[found.end() :].strip()
