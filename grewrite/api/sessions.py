"""Scripts run from Python, where a note is a warning."""

import warnings
from typing import Any

from grewrite.base.errors import GrewriteError, GrewriteWarning, Source
from grewrite.base.files import source_of
from grewrite.graph.mixed import MixedGraph
from grewrite.script.loading import File
from grewrite.script.session import Mode, Session


def warn(warning: GrewriteWarning) -> None:
    warnings.warn(warning, stacklevel=2)


def new_session(graph_type: type[MixedGraph], mode: Mode = "run") -> Session:
    return Session(graph_type, warn, mode)


def text_source(text: str) -> Source:
    if not isinstance(text, str):
        raise GrewriteError(f"expected text, not {type(text).__name__}", help="`load` and `load_rules` read files")
    return source_of("<text>", text)


def results_of(session: Session, text: str) -> list[Any]:
    results = [answer.value for answer in session.run_file(File(text_source(text), "dag", is_on_disk=False))]
    session.finish()
    return results
