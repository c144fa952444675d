"""LALR tables, made by lark from grammar/ and kept in the user's cache folder.

Importing lark takes longer than a small script does, so it is needed only when the cache is cold.
"""

import marshal
import os
import sys
import zlib
from functools import cache
from typing import Any, NamedTuple

from grewrite.base.cache import cache_folder, keep, recalled
from grewrite.base.files import package_folder

DROP, KEEP, SPLICE = range(3)  # what becomes of each symbol of a production
# Its name, those choices, and whether a lone child replaces it. A plain tuple, since marshal stores no other.
Production = tuple[str, list[int], bool]


class ParseTables(NamedTuple):
    actions: list[dict[str, int]]  # by state and symbol: the next state, or ~production to reduce
    productions: list[Production]
    first_state: int
    last_state: int
    patterns: dict[str, str]  # terminals given by a regular expression, in order of priority
    literals: dict[str, str]  # from keywords and punctuation to their terminals
    ignored: str


@cache
def tables(grammar: str) -> ParseTables:
    with open(os.path.join(package_folder("grammar"), f"{grammar}.lark"), "rb") as file:
        text = file.read()
    version = zlib.crc32(text + repr((sys.version, os.stat(__file__).st_mtime_ns)).encode())
    path = os.path.join(cache_folder(), f"{grammar}-{version:08x}.tables")
    if stored := recalled(path):
        return ParseTables(*marshal.loads(stored))
    made = _make(text.decode())
    keep(path, marshal.dumps(tuple(made)))
    return made


def _make(text: str) -> ParseTables:
    from lark import Lark
    from lark.parsers.lalr_analysis import Shift

    lark = Lark(text, parser="lalr", lexer="basic")
    table = lark.parse_interactive("").parser_state.parse_conf.parse_table
    number = {rule: position for position, rule in enumerate(lark.rules)}
    actions = [
        {str(symbol): to if action is Shift else ~number[to] for symbol, (action, to) in row.items()}
        for _, row in sorted(table.states.items())
    ]
    productions = [
        (str(rule.origin.name), list(map(_choice, rule.expansion)), bool(rule.options.expand1)) for rule in lark.rules
    ]
    terminals = {str(each.name): each.pattern for each in sorted(lark.terminals, key=lambda each: -each.priority)}
    ignored = "|".join(terminals.pop(name).value for name in lark.ignore_tokens)
    patterns = {name: pattern.to_regexp() for name, pattern in terminals.items() if pattern.type == "re"}
    literals = {pattern.value: name for name, pattern in terminals.items() if pattern.type == "str"}
    first_state, last_state = table.start_states["start"], table.end_states["start"]
    return ParseTables(actions, productions, first_state, last_state, patterns, literals, ignored)


def _choice(symbol: Any) -> int:
    """As lark would build its tree: without punctuation, and with `_helper` rules dissolved into their parents."""
    if symbol.is_term:
        return DROP if symbol.filter_out else KEEP
    return SPLICE if symbol.name.startswith("_") else KEEP
