"""The words of a script that are not queries."""

from grewrite.queries import registry
from grewrite.syntax.keywords import YIELDING

STATEMENTS = {
    "Y ~ X + U": "A formula: arrows into Y. Also `A -> B`, `A <-> B`, `A -- B`, `A o-> B` and `F =~ a + b`.",
    "latent U": "A role. The others are `selected`, `exposure`, `outcome` and `adjusted`.",
    "drop A -> B": "Take an edge out of the model. Also `drop A` for a node, and `drop latent U` for a role.",
    "categorical A": "How a node's column of data is to be read. The other way is `continuous`.",
    "fixed Y ~ 1*X": "A value that `fit` must keep.",
    "equal F -> a, G -> b": "Parameters that `fit` must keep equal.",
    "kind cyclic": "How the model is to be read. This kind allows directed cycles.",
    "fact calls(a, b)": "A labelled fact, which a transform reads with `input`.",
    "let S = X, Y": "Name a set, or the result of a query.",
    "model g { ... }": "Define a further model, and make it current.",
    "use g [as KIND]": "Switch to a model or a result, and say how it is to be read.",
    'load "file" [as FORMAT]': "Run a script, define rules, or read a model.",
    "transform name(S | C) { ... }": "Define a query by rules.",
    "assert QUERY [== QUERY]": "Check a result. Also `assert not QUERY`, and `assert A -> B` for an edge.",
    'QUERY > "file"': "Write a result, in the format of the extension.",
}

# The grammar reads these in its own way, so a transform of such a name could never be called.
KEYWORDS = (
    *("assert", "let", "load", "model", "use", "transform", "position", "kind"),
    *("latent", "selected", "exposure", "outcome"),
    *("chain", "matrix", "numeric", "symbolic", "trace", "plan", "why", "verify"),
    *("all", "pa", "ch", "an", "de"),
)


def known() -> list[str]:
    """All that can begin a statement or stand for a query, in alphabetical order."""
    return sorted({*KEYWORDS, *YIELDING, "fixed", "equal", *registry.SWEEPS, *registry.built_in()})
