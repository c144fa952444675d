"""LALR tables, made by lark from grammar/ and kept in the user's cache folder.

Importing lark takes longer than a small script does, so it is needed only when the cache is cold.
"""

import marshal
import os
import sys
import zlib
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from grewrite.base.errors import GrewriteError
from grewrite.base.files import cache_folder, package_folder, write_atomically

DROP, KEEP, SPLICE = range(3)  # what becomes of each symbol of a production
Production = tuple[str, list[int], bool]  # its name, those choices, and whether a lone child replaces it


class Tables(NamedTuple):
    actions: list[dict[str, int]]  # by state and symbol: the next state, or ~production to reduce
    productions: list[Production]
    first_state: int
    last_state: int
    patterns: dict[str, str]  # terminals given by a regular expression, in order of priority
    literals: dict[str, str]  # from keywords and punctuation to their terminals
    ignored: str


@cache
def tables(grammar: str) -> Tables:
    with open(os.path.join(package_folder("grammar"), f"{grammar}.lark"), "rb") as file:
        text = file.read()
    version = zlib.crc32(text + repr((sys.version, os.stat(__file__).st_mtime_ns)).encode())
    path = os.path.join(cache_folder(), f"{grammar}-{version:08x}.tables")
    with suppress(OSError), open(path, "rb") as file:
        checksum, stored = file.read(4), file.read()
        if stored and checksum == _checksum(stored):
            return Tables(*marshal.loads(stored))
    made = _make(text.decode())
    stored = marshal.dumps(tuple(made))
    with suppress(OSError, GrewriteError):
        os.makedirs(cache_folder(), mode=0o700, exist_ok=True)
        write_atomically(path, [_checksum(stored), stored])
    return made


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)


def _make(text: str) -> Tables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(text, parser="lalr", lexer="basic")
    table = lark.parse_interactive("").parser_state.parse_conf.parse_table
    number = {rule: position for position, rule in enumerate(lark.rules)}
    productions = []
    for rule in lark.rules:
        choices = [
            (DROP if getattr(symbol, "filter_out", False) else KEEP)
            if symbol.is_term
            else (SPLICE if symbol.name.startswith("_") else KEEP)
            for symbol in rule.expansion
        ]
        productions.append((str(rule.origin.name), choices, bool(rule.options.expand1)))
    terminals = {str(t.name): t.pattern for t in sorted(lark.terminals, key=lambda t: -t.priority)}
    ignored = "|".join(terminals.pop(name).value for name in lark.ignore_tokens)
    return Tables(
        [
            {str(symbol): to if action is Shift else ~number[to] for symbol, (action, to) in row.items()}
            for _, row in sorted(table.states.items())
        ],
        productions,
        table.start_states["start"],
        table.end_states["start"],
        {name: pattern.to_regexp() for name, pattern in terminals.items() if pattern.type == "re"},
        {pattern.value: name for name, pattern in terminals.items() if pattern.type == "str"},
        ignored,
    )
