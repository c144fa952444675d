"""Which column belongs to which node, when a program may have changed the names."""

import re
import unicodedata
from collections.abc import Sequence

from grewrite.graph.nodes import Label


def _as_typed(name: object) -> str:
    return unicodedata.normalize("NFC", str(name))


def _folded(name: object) -> str:
    return _as_typed(name).casefold()


def _renamed(name: object) -> str:
    """As R's read.csv would have it."""
    return re.sub(r"\W", ".", re.sub(r"\A(?=[\W\d_])", "X", _as_typed(name))).casefold()


# Ever looser, for a node and for a column. Only one of the two is renamed, or x(t+1) would match x(t-1).
_COMPARISONS = ((_as_typed, _as_typed), (_folded, _folded), (_renamed, _folded), (_folded, _renamed))


def positions(header: Sequence[object], wanted: Sequence[Label]) -> dict[Label, list[int]]:
    """Those of each node that has any. A loose match counts only if no other node has it too."""
    found: dict[Label, list[int]] = {}
    for of_node, of_column in _COMPARISONS:
        if len(found) == len(wanted):
            break
        taken = {position for places in found.values() for position in places}
        columns: dict[str, list[int]] = {}
        for position, name in enumerate(header):
            if position not in taken and str(name):
                columns.setdefault(of_column(name), []).append(position)
        nodes: dict[str, list[Label]] = {}
        for label in wanted:
            if label not in found:
                nodes.setdefault(of_node(label), []).append(label)
        found |= {labels[0]: columns[key] for key, labels in nodes.items() if key in columns and len(labels) == 1}
    return found
