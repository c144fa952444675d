"""The errors for a model whose edges go round."""

from collections.abc import Sequence
from itertools import pairwise

from grewrite.base.errors import GrewriteError
from grewrite.base.text import clipped, spelled
from grewrite.graph.marks import ARROW, DASHED, SPELLING
from grewrite.graph.mixed import edge_text
from grewrite.graph.nodes import Label

_SHOWN = 10  # nodes at each end of a long cycle
_CYCLE_ADVICE = (
    "remove or reverse one of them; or if feedback is meant, say `kind cyclic` in the model, "
    '`kind cyclic; load "FILE"` for a file, `use NAME as cyclic` for a result, or `kind="cyclic"` in Python'
)
_ARCS_ADVICE = "If an edge list has two arcs for an undirected edge, as bnlearn's do, load it `as arcs`"
_LOOP_ADVICE = "no graph has an edge from a node to itself: leave it out, or give the variable one node for each time"


class CycleError(GrewriteError):
    """The arrows of a model go round."""

    arrows: Sequence[tuple[Label, Label]] = ()


def cycle_error(cycle: Sequence[Label]) -> CycleError:
    names = [clipped(spelled(label)) for label in (*cycle, cycle[0])]
    hidden = len(names) - 2 * _SHOWN
    shown = names if hidden <= 1 else [*names[:_SHOWN], f"({hidden:,} more)", *names[-_SHOWN:]]
    error = CycleError(
        f"the arrows form a directed cycle: {' -> '.join(shown)}",
        help={1: _LOOP_ADVICE, 2: f"{_CYCLE_ADVICE}. {_ARCS_ADVICE}"}.get(len(cycle), _CYCLE_ADVICE),
    )
    error.arrows = list(pairwise((*cycle, cycle[0])))
    return error


def loop_error(label: Label, letter: int) -> GrewriteError:
    if letter == ARROW:
        return cycle_error([label])
    advice = _LOOP_ADVICE
    if letter == DASHED:
        advice = f"leave it out; a residual variance is given as in `{spelled(label)} ~~ 2*{spelled(label)}`"
    return GrewriteError(f"`{edge_text((label, SPELLING[letter], label))}` joins a node to itself", help=advice)
