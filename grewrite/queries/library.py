"""The built-in transforms. Each is parsed when it is first wanted."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise

from grewrite.base.errors import Source
from grewrite.base.files import package_folder
from grewrite.engine.transform import Transform, definitions_in, link

FOLDER = package_folder("rules")
_HEADING = re.compile(r"(?m)^[ \t]*transform\s+(\w+)\s*\(")


@cache
def _sources() -> dict[str, Source]:
    """Each transform's own stretch of its file, on the lines where it stands there."""
    found = {}
    for name in sorted(name for name in os.listdir(FOLDER) if name.endswith(".rules")):
        with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
            text = file.read()
        starts = {heading[1]: heading.start() for heading in _HEADING.finditer(text)}
        for transform, (start, end) in zip(starts, pairwise([*starts.values(), len(text)]), strict=True):
            lines_before = "\n" * text.count("\n", 0, start)
            found[transform] = Source(f"rules/{name}", lines_before + text[start:end])
    return found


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
    return link(definitions_in(_sources()[name]), EVERY, built_in=True)[name]


EVERY: Mapping[str, Transform] = _Library(private=True)
PUBLIC: Mapping[str, Transform] = _Library(private=False)
