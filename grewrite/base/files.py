"""Reading text, writing whole files or nothing, and the user's cache folder."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

from grewrite.base import limits
from grewrite.base.errors import GrewriteError, Source, code, did_you_mean

_MOST_LINKS = 40
FilePath = str | os.PathLike[str]


def source_of(name: str, text: str) -> Source:
    """Text as every parser wants it: no byte order mark, and line feeds only."""
    return Source(name, text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"))


def read_stream(name: str, stream: BinaryIO) -> Source:
    pieces, size = [], 0
    while piece := stream.read(4 * limits.MEGABYTE):
        size += len(piece)
        limits.FILE_SIZE.check(size, f"{code(name)} holds at least")
        pieces.append(piece)
    data = b"".join(pieces)
    advice = "save it as plain text in UTF-8"
    if b"\0" in data:
        raise GrewriteError(f"{code(name)} is binary, or text in UTF-16", help=advice)
    try:
        return source_of(name, data.decode())
    except UnicodeDecodeError as error:
        before = source_of(name, data[: error.start].decode())
        place = Source(name, before.text + "\ufffd").span(len(before.text))
        raise GrewriteError(f"{code(name)} is not UTF-8 text", place, advice) from None


def read_source(path: FilePath) -> Source:
    with opened(name := os.fspath(path)) as stream:
        return _unpacked(name, stream) if name.lower().endswith(".gz") else read_stream(name, stream)


def _unpacked(name: str, stream: BinaryIO) -> Source:
    import gzip
    import zlib

    try:
        return read_stream(name, cast(BinaryIO, gzip.GzipFile(fileobj=stream)))
    except (EOFError, zlib.error) as error:
        raise GrewriteError(f"cannot unpack {code(name)}: {reason(error)}") from None


@contextmanager
def opened(name: str) -> Iterator[BinaryIO]:
    try:
        with open(name, "rb") as stream:
            limits.FILE_SIZE.check(os.fstat(stream.fileno()).st_size, f"{code(name)} holds")
            yield stream
    except FileNotFoundError:
        folder, base = os.path.split(name)
        siblings = os.listdir(folder or ".") if os.access(folder or ".", os.R_OK) else []
        advice = "on the command line, statements go after -e" if " " in base and "." not in base else None
        raise GrewriteError(f"there is no file `{name}`", help=did_you_mean(base, siblings) or advice) from None
    except (OSError, ValueError) as error:
        raise GrewriteError(f"cannot read `{name}`: {reason(error)}") from None


def write_atomically(path: FilePath, pieces: Iterable[str | bytes]) -> None:
    """Stream the pieces to a file that appears whole, or stays as it was."""
    encoded = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    try:
        if _is_a_stream(path):
            _append(path, encoded)
        else:
            _replace(os.path.realpath(path), encoded)
    except (OSError, ValueError) as error:
        raise GrewriteError(f"cannot write `{os.fspath(path)}`: {reason(error)}") from None


def _is_a_stream(path: FilePath) -> bool:
    """A pipe or a device is written to, not replaced. So is /dev/stdout, although it may lead to a file."""
    name = os.path.abspath(path)
    for _ in range(_MOST_LINKS):
        if re.fullmatch(r"/dev/(?:stdout|stderr|fd/\d+)|/proc/\w+/fd/\d+", name):
            return True
        if not os.path.islink(name):
            break
        name = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return os.path.exists(path) and not os.path.isfile(path)


def _append(path: FilePath, pieces: Iterable[bytes]) -> None:
    """Our own standard output is written through its descriptor, or what follows would overwrite this."""
    is_our_output = sys.__stdout__ and os.path.samestat(os.stat(path), os.fstat(1))
    with open(os.dup(1), "wb") if is_our_output else open(path, "ab") as stream:
        stream.writelines(pieces)


def _replace(target: str, pieces: Iterable[bytes]) -> None:
    draft = os.path.join(os.path.dirname(target), f".grewrite-{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb") as stream:
            if os.path.exists(target):
                os.chmod(draft, os.stat(target).st_mode)
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    finally:
        if os.path.exists(draft):
            os.remove(draft)


def reason(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()


def package_folder(name: str) -> str:
    """`grammar` and `rules` lie inside the package once it is installed, and beside it in a clone."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    inside = os.path.join(package, name)
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), name)
