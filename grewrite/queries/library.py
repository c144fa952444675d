"""The built-in transforms. A file of rules/ is read when one of its transforms is first wanted."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache

from grewrite.base.errors import Source
from grewrite.base.files import package_folder
from grewrite.engine.transform import Transform, definitions_in, link

FOLDER = package_folder("rules")


@cache
def _sources() -> dict[str, Source]:
    """The file that defines each transform."""
    found = {}
    for name in sorted(name for name in os.listdir(FOLDER) if name.endswith(".rules")):
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            source = Source(f"rules/{name}", file.read())
        found.update(dict.fromkeys(re.findall(r"(?m)^[^#\"\n]*?\btransform\s+(\w+)\s*\(", source.text), source))
    return found


@cache
def _loaded(source: Source) -> dict[str, Transform]:
    return link(definitions_in(source), EVERY, built_in=True)


class _Library(Mapping[str, Transform]):
    """Names that begin with `_` are helpers, which users neither see nor collide with."""

    def __init__(self, private: bool) -> None:
        self._private = private

    def __contains__(self, name: object) -> bool:
        return name in _sources() and (self._private or not str(name).startswith("_"))

    def __getitem__(self, name: str) -> Transform:
        if name not in self:
            raise KeyError(name)
        return builtin(name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in _sources() if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def builtin(name: str) -> Transform:
    return _loaded(_sources()[name])[name]


EVERY: Mapping[str, Transform] = _Library(private=True)
PUBLIC: Mapping[str, Transform] = _Library(private=False)
