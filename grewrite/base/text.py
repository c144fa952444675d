"""A user's text, made safe and legible for a terminal or a script."""

import re
import unicodedata

_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_UNESCAPES = {escape[1]: character for character, escape in _ESCAPES.items()}
_BARE = re.compile(r"(?!_\Z)[^\W\d][\w.]*\Z|[0-9]+\Z")


def _escape(character: str) -> str:
    # Other spaces are harmless; controls and direction overrides could rewrite the screen.
    if character.isprintable() or unicodedata.category(character) == "Zs":
        return character
    return _ESCAPES.get(character) or f"\\u{{{ord(character):x}}}"


def printable(text: str) -> str:
    """The text with control characters spelled out."""
    return text if text.isprintable() else "".join(map(_escape, text))


def quoted(text: str) -> str:
    """The text in double quotes, as scripts read it."""
    return '"' + printable(text.replace("\\", "\\\\").replace('"', '\\"')) + '"'


def unquoted(literal: str) -> str:
    """The inverse of `quoted`. In backticks, and before any other letter, a backslash is itself."""

    def unescape(match: re.Match[str]) -> str:
        return chr(int(match[1], 16)) if match[1] else _UNESCAPES[match[2]]

    if literal[0] == "`":
        return literal[1:-1]
    return re.sub(r'\\(?:u\{((?:10|[0-9a-f])?[0-9a-f]{1,4})\}|([\\"nrt]))', unescape, literal[1:-1])


def spelled(name: object) -> str:
    """A node's name as it is typed in an arrow or a query."""
    text = str(name)
    return text if _BARE.match(text) and text != "all" else quoted(text)


def clipped(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def display_width(text: str) -> int:
    """The number of terminal columns that the text takes."""
    if text.isascii():
        return len(text)
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
