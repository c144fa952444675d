"""Scripts that are parsed and not run."""

from grewrite.base.errors import Source
from grewrite.syntax.parser import parse


def parsed(text):
    return parse(Source("test", text))


def statement(text):
    (only,) = parsed(text)
    return only
