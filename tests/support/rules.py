"""The built-in rules with an edit."""

from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest import mock

from grewrite.queries import library


def _forget():
    for cached in (library.builtin, library._sources):
        cached.cache_clear()


@contextmanager
def edited(edit):
    """`edit` is given the text of each file. All of them must still load."""
    with TemporaryDirectory() as folder:
        texts = {path.name: path.read_text(encoding="utf-8") for path in Path(library.FOLDER).glob("*.rules")}
        changed = {name: edit(text) for name, text in texts.items()}
        assert changed != texts
        for name, text in changed.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        try:
            with mock.patch.object(library, "FOLDER", folder):
                _forget()
                list(library.EVERY.values())
                yield
        finally:
            _forget()
