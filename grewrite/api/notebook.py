"""The `%%dag` cell magic, after `%load_ext grewrite`."""

from typing import Any

from grewrite.api.graph import Graph
from grewrite.api.sessions import new_session, text_source
from grewrite.base.errors import GrewriteError
from grewrite.graph.results import Report
from grewrite.script import rendering
from grewrite.script.loading import File


def load_ipython_extension(shell: Any) -> None:
    """Each cell is a script of its own, so running it twice changes nothing. `%%dag g` works on the Python
    variable g: it starts from that graph if the cell has no model, and stores the cell's model there."""
    from IPython.core.error import UsageError
    from IPython.display import display

    from grewrite.script.models import Model
    from grewrite.syntax import tree

    def dag(line: str, cell: str) -> None:
        session, name = new_session(Graph), line.strip()
        try:
            file = File(text_source(cell), is_on_disk=False)
            defines = not file.statements or any(isinstance(s, tree.Declaration | tree.Load) for s in file.statements)
            if isinstance(shell.user_ns.get(name), Graph) and not defines:
                session.workspace.models["main"] = Model(shell.user_ns[name])
            answers = list(session.run_file(file))
            session.finish()
        except GrewriteError as error:
            raise UsageError(str(error)) from None
        for answer in answers:
            if isinstance(answer.value, Graph | Report) and answer.text is None:
                display(answer.value)
            else:
                display({"text/plain": "".join(rendering.text(answer)).rstrip()}, raw=True)
        if not answers:
            display(session.workspace.graph)
        if name:
            shell.user_ns[name] = session.workspace.graph

    shell.register_magic_function(dag, "cell")
