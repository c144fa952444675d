"""Models and results from text and from files."""

from typing import Any, cast

from grewrite.api.graph import Graph
from grewrite.api.sessions import new_session, results_of, text_source
from grewrite.base.files import FilePath
from grewrite.graph.kinds import require_known
from grewrite.script.loading import File
from grewrite.script.models import Model
from grewrite.script.workspace import Workspace
from grewrite.syntax.tree import Declaration


def _defined_by(file: File, kind: str | None = None) -> Workspace:
    session = new_session(Graph, "define")
    if kind:
        require_known(kind)
        session.workspace.models["main"] = Model(Declaration(file.source.span(0), kind=kind))
    for _ in session.run_file(file):
        pass
    session.finish()
    return session.workspace


def model(text: str, format: str | None = None, *, kind: str | None = None) -> Graph:
    """The model that some formulae, or a text in another format, define."""
    return cast(Graph, _defined_by(File(text_source(text), format, is_on_disk=False), kind).graph)


def load(path: FilePath, format: str | None = None, *, kind: str | None = None) -> Graph:
    """The model in a file. A script's outputs and assertions are passed over."""
    return cast(Graph, _defined_by(File.on_disk(path, format), kind).graph)


def load_all(path: FilePath, format: str | None = None) -> dict[str, Graph]:
    """Every model in a file, by name."""
    file = File.on_disk(path, format)
    models = _defined_by(file).models
    wanted = (name for name, found in models.items() if not found.is_empty and (file.statements or name != "main"))
    return {name: cast(Graph, models[name].graph(Graph)) for name in wanted}


def run(text: str) -> list[Any]:
    """The results of a script, in order. An `assert` gives True or False."""
    return results_of(new_session(Graph), text)
