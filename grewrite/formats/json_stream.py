"""JSON in pieces, for results that are too long or too deep for `json.dumps`."""

import json
from collections.abc import Iterator
from itertools import islice
from types import GeneratorType
from typing import Any

_BATCH = 2000  # items of a generator that are encoded at once


class Encoded(str):
    """Text that is JSON already."""


def encoded(value: Any) -> Iterator[str]:
    """A generator is a list that is streamed. There is no recursion, so depth is no limit."""
    waiting: list[Iterator[Any]] = [iter([value])]
    while waiting:
        for item in waiting[-1]:
            if isinstance(item, Encoded):
                yield item
            elif isinstance(item, dict):
                waiting.append(_object_parts(item))
                break
            elif isinstance(item, GeneratorType):
                yield from _streamed(item)
            elif isinstance(item, list) and item and isinstance(item[0], dict):
                waiting.append(_list_parts(item))
                break
            else:
                yield json.dumps(item)
        else:
            waiting.pop()


def _object_parts(entries: dict[str, Any]) -> Iterator[Any]:
    for number, (key, value) in enumerate(entries.items()):
        before = ", " if number else "{"
        yield Encoded(f"{before}{json.dumps(key)}: ")
        yield value
    yield Encoded("}" if entries else "{}")


def _list_parts(items: list[Any]) -> Iterator[Any]:
    for number, item in enumerate(items):
        yield Encoded(", " if number else "[")
        yield item
    yield Encoded("]")


def _streamed(items: Iterator[Any]) -> Iterator[str]:
    opening = "["
    for item in items:
        yield opening + (item if isinstance(item, Encoded) else json.dumps([item, *islice(items, _BATCH)])[1:-1])
        opening = ", "
    yield "[]" if opening == "[" else "]"
