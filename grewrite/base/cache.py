"""Files that only save time. One that is missing or damaged, or cannot be written, does no harm."""

import os
import sys
import zlib
from contextlib import suppress

from grewrite.base.errors import GrewriteError
from grewrite.base.files import write_atomically

_CHECKSUM_BYTES = 4


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def recalled(path: str) -> bytes | None:
    with suppress(OSError), open(path, "rb") as file:
        checksum, data = file.read(_CHECKSUM_BYTES), file.read()
        if data and checksum == _checksum(data):
            return data
    return None


def make_room_for(path: str) -> None:
    """The folders of a file in the cache, for this user alone."""
    for folder in (cache_folder(), os.path.dirname(path)):
        os.makedirs(folder, mode=0o700, exist_ok=True)


def keep(path: str, data: bytes) -> None:
    with suppress(OSError, GrewriteError):
        make_room_for(path)
        write_atomically(path, [_checksum(data), data])


def cache_folder() -> str:
    """Where parser tables and compiled loops are kept. It may be missing or read-only."""
    if chosen := os.environ.get("GREWRITE_CACHE_DIR"):
        return chosen
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME")
    return os.path.join(base or os.path.expanduser("~/.cache"), "grewrite")
