"""What someone may have meant by a word that is no query."""

from grewrite.base.errors import GrewriteError, code, did_you_mean
from grewrite.formats.registry import by_extension
from grewrite.queries import registry
from grewrite.script import words
from grewrite.script.workspace import Workspace
from grewrite.syntax.keywords import YIELDING
from grewrite.syntax.tree import Name

# In lower case. Most are the names of other tools.
_ALSO_CALLED = {
    "cpdag": "essential",
    "covariance": "cov",
    "concentration": "con",
    "regression": "reg",
    "print": "show",
    "adjustmentsets": "adjust",
    "isadjustmentset": "adjust",
    "instrumentalvariables": "instruments",
    "impliedconditionalindependencies": "independences",
    "dseparated": "dsep",
    "equivalenceclass": "essential",
    "markovblanket": "blanket",
    "localtests": "test",
}


def _advice(word: str, workspace: Workspace) -> str:
    if word in registry.SWEEPS:
        return f"write `numeric {word} ...` or `symbolic {word} ...`"
    if word in YIELDING:
        return f"it is a statement of its own, as in `{word} A`"
    if word == "c":
        return "a set goes in braces, as in `{X, Y}`"
    if word == "rswp":
        return "it undoes a sweep of a given matrix, so it is in Python only: `gw.rswp`"
    if word in ("undo", "reload", "save", "quit", "exit"):
        return "that is a command of the REPL, on a line of its own"
    if by_extension(word):
        return f'to read a file, write `load "{word}"`, or `gw.load` in Python'
    if workspace.is_set(word):
        return f"to see a node or a set, write `show {word}`"
    meant = _ALSO_CALLED.get(word.lower(), word)
    return did_you_mean(meant, [*workspace.transforms, *words.known()]) or "`help` lists the queries"


def unknown_query(name: Name, workspace: Workspace) -> GrewriteError:
    return GrewriteError(f"there is no query {code(name.text)}", name.span, _advice(name.text, workspace))
