"""Files, and the models that they bring into a workspace."""

import os
import re
from collections.abc import Iterator, Sequence

from grewrite.base.errors import GrewriteError, GrewriteWarning, Source, code, listed
from grewrite.base.files import FilePath, read_source
from grewrite.engine.transform import definitions_in
from grewrite.formats import registry as formats
from grewrite.formats.tables import binary
from grewrite.queries.stating import checked
from grewrite.script.detection import format_of, require_readable_type
from grewrite.script.models import EMPTY, Model
from grewrite.script.workspace import Workspace
from grewrite.syntax import tree
from grewrite.syntax.parser import parse


class File:
    """A file that is read, and parsed if it is a script, but not yet run."""

    def __init__(self, source: Source, format: str | None = None, is_on_disk: bool = True) -> None:
        self.source, self.is_on_disk = source, is_on_disk
        self.format = formats.require(format or format_of(source), formats.READABLE, "read")
        self.statements: Sequence[tree.Statement] = ()
        if self.format in formats.SCRIPTS:
            self.statements = parse(source) if self.format == "dag" else definitions_in(source)

    @classmethod
    def on_disk(cls, path: FilePath, format: str | None = None) -> "File":
        name = os.fspath(path)
        if binary.type_of(name):
            return cls(binary.as_csv(name), format or "csv")
        if not format and os.path.exists(name):
            require_readable_type(name)
        return cls(read_source(name), format)


def _free_name(wanted: str, workspace: Workspace) -> str:
    while workspace.models.get(wanted, EMPTY) is not EMPTY:
        wanted += "_"
    return wanted


def add_models(workspace: Workspace, file: File) -> Iterator[GrewriteWarning]:
    """Each is named by its header or after the file. The first fills the current model, if that is empty.

    If all that it has is a `kind`, they get that kind.
    """
    source = file.source
    stem = re.sub(r"\W", "_", os.path.splitext(os.path.basename(source.name).removesuffix(".gz"))[0])
    kind = workspace.models[workspace.current].lone_kind
    was_empty = workspace.models[workspace.current] is EMPTY or bool(kind)
    doubts: list[GrewriteWarning] = []
    try:
        found = formats.read(source, file.format)
        if kind:
            for loaded in found:
                loaded.builder.state_kind(kind)
        graphs = [checked(loaded.builder.build(workspace.graph_type), doubts.append) for loaded in found]
    except GrewriteError as error:
        if not error.span and source.name not in error.message:
            error.message = f"in `{source.name}`, {error.message}"
        raise
    yield from doubts
    names = []
    for number, (loaded, graph) in enumerate(zip(found, graphs, strict=True), 1):
        yield from loaded.notes
        after_the_file = stem if len(found) == 1 else f"{stem}_{number}"
        name = _free_name(loaded.name or after_the_file, workspace)
        workspace.models[name] = Model(graph)
        names.append(name)
    workspace.last = None
    if was_empty:
        workspace.models[workspace.current] = workspace.models[names[0]]
    else:
        message = f"{code(source.name)} is now the current model, called {code(names[0])}"
        yield GrewriteWarning(message, help=f"`use {workspace.current}` goes back to the one before")
        workspace.current = names[0]
    if len(names) > 1:
        message = f"{code(source.name)} holds {len(names)} models: {listed(names)}"
        yield GrewriteWarning(message, help=f"the first is current; switch as in `use {names[1]}`")
